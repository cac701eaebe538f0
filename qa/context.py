"""The context: the plain sentences that fit the question best, in their documents' order."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby, pairwise

from qa.index.index import Index
from qa.index.records import Passage
from qa.models.encoders import Reranker
from qa.overview import overview
from qa.planted import is_planted
from qa.retrieval import Retrieved, ranked
from qa.sections import Sections
from qa.sentences import Sentence, runs
from qa.text import stems, terms

BUDGET = 450
"""Tokens. Reading them is most of the time of an answer that the generator quotes for."""
OFF_TOPIC = -10.5
"""The reranker gives about -11 to a passage that has nothing to do with the question."""
_ALIKE = 0.3
"""The cosine of two embeddings on one subject."""
WITHIN = 7
"""Reranker logits. A passage further behind the best one next to never holds the answer."""
_RELEVANT = 6.0
"""The same for a sentence."""
_THIN = 200
"""Tokens. A context of fewer often lacks the answer, so it takes sentences from further behind."""
_PASSAGES = 12
_BEST = 4
"""Passages that the small models always read."""


@dataclass(frozen=True)
class Context:
    question: str
    sentences: tuple[Sentence, ...]
    """The most relevant ones that fit the budget. Empty if nothing is near the question."""
    nearby: tuple[Sentence, ...]
    """All the sentences of the best passages, which only the small models read."""
    candidates: tuple[Passage, ...]
    """All that was retrieved, best first."""
    relevance: Mapping[Sentence, float] = field(default_factory=dict)
    """In reranker logits, with 0 for the best."""
    is_overview: bool = False
    planted_in: tuple[str, ...] = ()
    """The documents from which a sentence was left out, as it gives orders to a model."""

    @cached_property
    def _weights(self) -> dict[str, float]:
        held = [stems(each.searchable) for each in self.candidates]
        return {
            term: 0.3 + math.log((len(held) + 1) / (0.5 + sum(term in each for each in held)))
            for term in sorted(terms(self.question))
        }

    def coverage(self, text: str) -> float:
        """How much of the question a text speaks of. A word that most candidates hold counts for little."""
        present = stems(text)
        return sum(own for term, own in self._weights.items() if term in present) / (sum(self._weights.values()) or 1)


def build_context(found: Retrieved, index: Index, reranker: Reranker) -> Context:
    if typical := overview(found, index, reranker):
        return _without_orders(Context(found.question, typical, typical, found.passages, is_overview=True))
    if not found.passages or _is_off_topic(found, index):
        return Context(found.question, (), (), found.passages)
    sections, best = Sections(index), found.passages[0]
    close = [each for each in found.passages[:_PASSAGES] if each.score >= best.score - WITHIN]
    near = list(dict.fromkeys([*found.passages[:_BEST], *close]))
    needed = [*sections.table_of(best), *_linked(best, found, index)]
    beside = [other for each in close[:3] for other in sections.beside(each)]
    known = {replace(each, score=0) for each in near}
    further = [each for each in dict.fromkeys([*needed, *beside]) if each not in known]
    passages = _in_order([*near, *ranked(found.question, further, reranker)])
    every = [each for passage in passages for each in sections.sentences(passage)]
    scores = _relevance(found.question, every, index, reranker)
    scores |= {each: max(scores[each], -2) for each in every if replace(each.passage, score=0) in needed}
    kept = _most_relevant(scores, reranker)
    used = {*near[:_BEST], *(each.passage for each in kept)}
    nearby = tuple(each for each in every if each.passage in used)
    return _without_orders(Context(found.question, kept, nearby, found.passages, scores))


def _is_off_topic(found: Retrieved, index: Index) -> bool:
    """The reranker alone gives up on a question that is all in the asker's own words."""
    unrelated = found.passages[0].score < OFF_TOPIC and not found.scope
    return unrelated and max(index.similarities(found.question, found.passages)) < _ALIKE


def _without_orders(context: Context) -> Context:
    planted = [each for each in context.nearby if is_planted(each.text)]
    kept, nearby = (tuple(e for e in part if e not in planted) for part in (context.sentences, context.nearby))
    return replace(context, sentences=kept, nearby=nearby, planted_in=tuple(e.passage.document for e in planted))


def _relevance(question: str, sentences: Sequence[Sentence], index: Index, reranker: Reranker) -> dict[Sentence, float]:
    """The answer often shares no word with the question, and follows the sentence that does, or lies in its section.

    The weights were fitted to find the sentences that answer model-labelled questions.
    """
    fits = reranker.score(question, [f"{each.about}\n{each.text}" for each in sentences])
    passages = list(dict.fromkeys(each.passage for each in sentences))
    nearness = dict(zip(passages, index.similarities(question, passages), strict=True))
    section = {each.about: each.passage.score for each in sorted(sentences, key=lambda each: each.passage.score)}
    scores = {}
    for at, each in enumerate(sentences):
        lead = max(fits[at - 1 : at + 1]) if at and sentences[at - 1].about == each.about else fits[at]
        scores[each] = 0.46 * fits[at] + 0.27 * (lead + section[each.about]) + 13.5 * nearness[each.passage]
    for run in runs(sentences):
        for first, second in pairwise(run):
            scores[second] = max(scores[second], scores[first] - 0.2)
        # An item can mean the opposite without the sentence that opens its list.
        scores[run[0]] = max(scores[each] for each in run)
    highest = max(scores.values(), default=0)
    return {each: score - highest for each, score in scores.items()}


def _most_relevant(scores: dict[Sentence, float], reranker: Reranker) -> tuple[Sentence, ...]:
    kept, used = list[Sentence](), 0
    for sentence in sorted(scores, key=lambda each: -scores[each]):
        size = reranker.count(sentence.text + f" [{sentence.about}]" * all(e.about != sentence.about for e in kept))
        if not kept or used + size <= (BUDGET if scores[sentence] >= -_RELEVANT else _THIN):
            kept.append(sentence)
            used += size
    return tuple(each for each in scores if each in kept)


def as_text(sentences: Iterable[Sentence], *, numbered: bool = False) -> str:
    """Each run of sentences stands under its document and heading."""
    blocks = []
    for (_, about), run in groupby(enumerate(sentences, 1), lambda pair: (pair[1].passage.document, pair[1].about)):
        parts = (
            f"\n({number}) {each.text}" if numbered else ("\n" if each.opens_line or not index else " ") + each.text
            for index, (number, each) in enumerate(run)
        )
        blocks.append(f"[{about}]{''.join(parts)}")
    return "\n\n".join(blocks)


def _linked(best: Passage, found: Retrieved, index: Index) -> Iterator[Passage]:
    """A passage of another document that the best one names by its title, for a question that needs both."""
    missing = terms(found.question) - stems(best.searchable)
    if len(missing) < 2:
        return
    for passage in (*found.passages, *index.candidates(best.text, 8, found.scope)):
        title = passage.title.partition(" (")[0]
        named = len(title) > 3 and title != best.title and title in best.text
        if named and missing & stems(passage.searchable):
            yield replace(passage, score=0)
            return


def _in_order(passages: Sequence[Passage]) -> list[Passage]:
    """Documents by their best passage, and each from its start."""
    documents = list(dict.fromkeys(each.document for each in passages))
    return sorted(passages, key=lambda each: (documents.index(each.document), each.start))
