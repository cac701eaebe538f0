"""Citations, made from the documents' own sentences and never from what the generator wrote."""

from collections.abc import Sequence

from qa.answer import Citation
from qa.grounding.claims import Grounding
from qa.sentences import Sentence
from qa.writing import Draft


def cite(draft: Draft, grounding: Grounding, sources: Sequence[Sentence]) -> tuple[Citation, ...]:
    """Each claim's source, then any other quote as bearing on the whole, then whatever says something else."""
    claims = grounding.claims
    found = [(sources[each], claim.start, claim.end) for claim in claims for each in claim.sources[:2]]
    used = {sentence for sentence, _, _ in found}
    found += [(each, 0, len(draft.text)) for each in draft.quotes.sentences if each not in used]
    rivals = {sources[each]: (claim.start, claim.end) for claim in claims for each in claim.rivals}
    return (
        *(_citation(*each, disputes=False) for each in found if each[0] not in rivals),
        *(_citation(each, *claim, disputes=True) for each, claim in rivals.items()),
    )


def _citation(sentence: Sentence, start: int, end: int, *, disputes: bool) -> Citation:
    passage = sentence.passage
    place = passage.place or passage.heading or None
    return Citation(passage.document, passage.page, sentence.quote, place, start, end, disputes)
