"""Evidence: the few sentences that an answer rests on, with their exact place."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from qa.index.records import Passage
from qa.text import ITEM, sentences, stems

Route = Literal["fact", "table", "verdict", "steps", "explanation", "summary", "foreign"]
"""How an answer is made. Each route has its own signals and its own calibration."""

_LOOKS_BACK = re.compile(
    r"\W*(?:(?:however|but|and|so|thus|then|also|therefore|instead|in addition|moreover|as a result),? )?"
    r"(?:it|its|they|their|them|he|his|she|her|this|these|those|that|such|both|the (?:former|latter))\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Excerpt:
    """`passage.text[start:end]`."""

    passage: Passage
    start: int
    end: int

    @classmethod
    def whole(cls, passage: Passage) -> "Excerpt":
        return cls(passage, 0, len(passage.text))

    @property
    def text(self) -> str:
        return self.passage.text[self.start : self.end]

    @property
    def quote(self) -> str:
        """The document's own characters. For a table, the whole row."""
        return self.passage.quote if self.passage.cells else self.text

    @property
    def looks_back(self) -> bool:
        """Whether it opens with a word such as "it" or "these", whose meaning lies in the sentence before."""
        return bool(_LOOKS_BACK.match(self.text))

    @property
    def is_in_list(self) -> bool:
        return bool(ITEM.match(self.widened().text))

    def overlaps(self, other: "Excerpt") -> bool:
        return self.passage == other.passage and self.start < other.end and other.start < self.end

    def sentences(self) -> list["Excerpt"]:
        """The whole sentences that it touches."""
        return [each for each in sentences_of(self.passage) if each.overlaps(self)] or [self]

    def widened(self, before: int = 0, after: int = 0) -> "Excerpt":
        """Out to whole sentences, and then by this many more within the passage."""
        every = sentences_of(self.passage)
        touched = [index for index, each in enumerate(every) if each.overlaps(self)]
        if not touched:
            return self
        first, last = every[max(0, touched[0] - before)], every[min(len(every) - 1, touched[-1] + after)]
        return Excerpt(self.passage, first.start, last.end)


def sentences_of(passage: Passage) -> list[Excerpt]:
    if passage.cells:
        return [Excerpt.whole(passage)]
    return [Excerpt(passage, start, end) for start, end in sentences(passage.text)]


def in_reading_order(excerpts: Iterable[Excerpt]) -> tuple[Excerpt, ...]:
    """Documents in the order of their first mention, each from its start, with overlaps joined."""
    given = list(excerpts)
    documents = list(dict.fromkeys(each.passage.document for each in given))
    joined: list[Excerpt] = []
    for each in sorted(given, key=lambda e: (documents.index(e.passage.document), e.passage.start, e.start)):
        last = joined[-1] if joined else None
        if last and last.passage == each.passage and not last.passage.text[last.end : each.start].strip():
            joined[-1] = Excerpt(each.passage, last.start, max(last.end, each.end))
        else:
            joined.append(each)
    return tuple(joined)


@dataclass(frozen=True)
class Evidence:
    route: Route
    excerpts: tuple[Excerpt, ...]
    signals: dict[str, float] = field(default_factory=dict)
    """What is known of its strength before the generator runs."""
    proposal: str = ""
    """The span or cell that is likely to be the answer."""
    focus: Excerpt | None = None
    """Where the proposal stands, if it is marked for the generator."""
    rivals: tuple[Excerpt, ...] = ()
    """Places in other documents that say something else."""
    computed: bool = False
    """True if the answer comes from comparing or working on figures, and so stands in no document."""
    context: tuple[Passage, ...] = ()
    """Whole passages that a strong generator is shown in place of the excerpts."""

    @property
    def is_span(self) -> bool:
        """Whether the proposal is a reader's."""
        return bool(self.proposal) and self.route in ("fact", "foreign")


class Coverage:
    """How much of a question a text speaks of. A word that most candidates hold counts for little."""

    def __init__(self, terms: set[str], candidates: Sequence[Passage]) -> None:
        held = [stems(passage.searchable) for passage in candidates]
        self._weights = {
            term: 0.3 + math.log((len(held) + 1) / (0.5 + sum(term in each for each in held))) for term in sorted(terms)
        }

    def __call__(self, text: str) -> float:
        present = stems(text)
        total = sum(self._weights.values())
        return sum(weight for term, weight in self._weights.items() if term in present) / total if total else 0.0


def lead_over(passage: Passage, candidates: Sequence[Passage]) -> float:
    """How far the reranker puts a passage ahead of the best other one."""
    return min(8.0, passage.score - max((each.score for each in candidates if each != passage), default=-11.0))
