"""The context: the passages near the best one, as plain sentences in their documents' order."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from qa.index.index import Index
from qa.index.records import Passage
from qa.models.encoders import Reranker
from qa.overview import overview
from qa.planted import is_planted
from qa.retrieval import Retrieved
from qa.sentences import Sentence, sentences_of
from qa.text import stems, terms

BUDGET = 450
"""Tokens. Reading them is most of the time of an answer that the generator quotes for."""
OFF_TOPIC = -10.5
"""The reranker gives about -11 to a passage that has nothing to do with the question."""
_UNRELATED = -9.5
WITHIN = 7
"""Reranker logits. A passage further behind the best one next to never holds the answer."""
_THIN = 200
"""Tokens. A context of fewer often lacks the answer, so it takes passages from further behind."""
_NEARBY = 4
_LONGEST_SECTION = 200
"""Passages. No more of a section is looked at to find a passage's neighbours."""


@dataclass(frozen=True)
class Context:
    question: str
    sentences: tuple[Sentence, ...]
    """What fits the budget. Empty if nothing is near the question."""
    nearby: tuple[Sentence, ...]
    """Those, and the sentences of any other of the best few passages, which only the small models read."""
    candidates: tuple[Passage, ...]
    """All that was retrieved, best first."""
    is_overview: bool = False
    planted_in: tuple[str, ...] = ()
    """The documents from which a sentence was left out, as it gives orders to a model."""

    def coverage(self, text: str) -> float:
        """How much of the question a text speaks of. A word that most candidates hold counts for little."""
        held, present = [stems(each.searchable) for each in self.candidates], stems(text)
        weights = {
            term: 0.3 + math.log((len(held) + 1) / (0.5 + sum(term in each for each in held)))
            for term in sorted(terms(self.question))
        }
        return sum(weight for term, weight in weights.items() if term in present) / (sum(weights.values()) or 1)


def build_context(found: Retrieved, index: Index, reranker: Reranker) -> Context:
    if typical := tuple(each for each in overview(found, index, reranker) if not is_planted(each.text)):
        return Context(found.question, typical, typical, found.passages, is_overview=True)
    best = found.passages[0].score if found.passages else -math.inf
    if best < OFF_TOPIC and not (found.scope and found.passages):
        return Context(found.question, (), (), found.passages)
    related = [each for each in found.passages if each.score >= min(_UNRELATED, best - 2)]
    near = [each for each in related if each.score >= best - WITHIN]
    sections = _Sections(index)
    wanted = _unique([near[0], *sections.rest_of(near[0]), *near[1:2], *_linked(near[0], found, index), *near[2:]])
    kept, used = list[Passage](), 0
    for passage in _unique([*wanted, *related[:_NEARBY]]):
        if passage not in wanted and used >= _THIN:
            break
        size = reranker.count(" ".join(each.text for each in sections.sentences(passage)))
        if not kept or used + size <= BUDGET:
            kept.append(passage)
            used += size
    shown, nearby = (
        tuple(each for passage in _in_order(passages) for each in sections.sentences(passage))
        for passages in (kept, _unique([*kept, *near[:_NEARBY]]))
    )
    return Context(found.question, shown, nearby, found.passages, planted_in=tuple(sections.planted_in))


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


class _Sections:
    """Passages seen in their sections, each of which is read once."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._sections: dict[tuple[str, int], list[Passage]] = {}
        self.planted_in: dict[str, None] = {}
        self._sentences: dict[Passage, list[Sentence]] = {}

    def _around(self, passage: Passage) -> tuple[list[Passage], list[Passage]]:
        key = passage.document, passage.section
        if key not in self._sections:
            self._sections[key] = self._index.store.passages(*key, limit=_LONGEST_SECTION)
        section = self._sections[key]
        if (stored := replace(passage, score=0)) not in section:
            return [], []
        return section[: section.index(stored)], section[section.index(stored) + 1 :]

    def sentences(self, passage: Passage) -> list[Sentence]:
        if passage not in self._sentences:
            every = sentences_of(passage, () if passage.cells else self._around(passage)[0])
            self._sentences[passage] = [each for each in every if not is_planted(each.text)]
            if self._sentences[passage] != every:
                self.planted_in[passage.document] = None
        return self._sentences[passage]

    def rest_of(self, passage: Passage) -> Iterator[Passage]:
        """The other passages of a list, a block of code or a small table that this one is part of, or leads into."""
        before, after = ([replace(e, score=passage.score - 1) for e in side] for side in self._around(passage))
        if passage.cells:
            if sum(len(each.text) for each in before + after) < 2 * BUDGET:
                yield from before + after
            return
        for side, step in ((after, 1), (before[::-1], -1)):
            for pair in zip([passage, *side], side[:3], strict=False):
                first, second = map(self.sentences, pair[::step])
                if not (first and second and runs_on(first[-1], second[0])):
                    break
                yield pair[1]


def runs_on(first: Sentence, second: Sentence) -> bool:
    """Whether the second is the rest of what the first begins."""
    return second.kind in ("item", "code") or first.text.endswith((":", "："))


def _linked(best: Passage, found: Retrieved, index: Index) -> Iterator[Passage]:
    """A passage of another document that the best one names by its title, for a question that needs both."""
    missing = terms(found.question) - stems(best.searchable)
    if len(missing) < 2:
        return
    for passage in (*found.passages, *index.candidates(best.text, 8, found.scope)):
        title = passage.title.partition(" (")[0]
        named = len(title) > 3 and title != best.title and title in best.text
        if named and missing & stems(passage.searchable):
            yield passage if passage in found.passages else replace(passage, score=best.score - WITHIN)
            return


def _unique(passages: Sequence[Passage]) -> list[Passage]:
    """Each at its first place, with its last score, which is the reranker's if it has one."""
    return list({(each.document, each.start, each.text): each for each in passages}.values())


def _in_order(passages: Sequence[Passage]) -> list[Passage]:
    """Documents by their best passage, and each from its start."""
    documents = list(dict.fromkeys(each.document for each in passages))
    return sorted(passages, key=lambda each: (documents.index(each.document), each.start))
