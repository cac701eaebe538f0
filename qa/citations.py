"""Citations, made from the evidence's offsets and never from what the generator wrote."""

from qa.answer import Citation
from qa.evidence.excerpts import Evidence, Excerpt
from qa.text import WORD


def cite(evidence: Evidence, text: str, quoted: bool) -> tuple[Citation, ...]:
    """A quoted answer is cited sentence by sentence, and any other as a whole. The deciding place comes first."""
    citations, position = [], 0
    focus = evidence.focus
    for excerpt in sorted(evidence.excerpts, key=lambda each: not (focus and each.overlaps(focus))):
        if not quoted or evidence.proposal or evidence.route == "verdict":
            citations.append(_citation(excerpt, 0, len(text)))
            continue
        for sentence in excerpt.sentences():
            start = text.find(sentence.text, position)
            if start < 0 and text[position:].strip() and sentence.text.startswith(text[position:].strip()):
                start = text.index(text[position:].strip(), position)
            if start >= 0 and WORD.search(sentence.text):
                position = min(start + len(sentence.text), len(text))
                citations.append(_citation(sentence, start, position))
    citations = citations or [_citation(excerpt, 0, len(text)) for excerpt in evidence.excerpts]
    return (*citations, *(_citation(rival, 0, len(text), disputes=True) for rival in evidence.rivals))


def _citation(excerpt: Excerpt, start: int, end: int, *, disputes: bool = False) -> Citation:
    passage = excerpt.passage
    place = passage.place or passage.heading or None
    return Citation(passage.document, passage.page, excerpt.quote, place, start, end, disputes)
