"""Finds the sources that should support a claim."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qa.config import EMBEDDER
from qa.grounding.claims import Source
from qa.grounding.statements import Statement
from qa.models.encoders import Embedder
from qa.text import ITEM

_LEANING = re.compile(r"(?i)(?:\w+ ){0,3}?(?:it|its|he|his|she|her|they|their|them|this|these)\b")
_MOST_EMBEDDED = 400
_COMPARED = 40


@dataclass(frozen=True)
class Match:
    ranked: list[int]
    """The nearest sources, best first."""
    chosen: list[int]
    """The best, and up to two that hold words of the claim that it lacks."""
    best: Statement
    coverage: float
    """How much of the claim's terms the best one holds."""


class Sources:
    def __init__(self, sources: Sequence[Source], asked: Statement) -> None:
        self.given, self.asked, self.own = sources, asked, [Statement(each.text) for each in sources]
        self.whole = [
            Statement(f"{lead} {own.text}") if (lead := _lead(sources, index)) else own
            for index, own in enumerate(self.own)
        ]
        """Each source behind the words that say what it is about."""
        self.names = frozenset(root for each in self.whole for word in each.of("name") for root in word.stems)
        self.holders: dict[str, list[int]] = {}
        for index, each in enumerate(self.whole):
            for root in each.stems:
                self.holders.setdefault(root, []).append(index)
        self._lengths = np.array([len(each.stems) for each in self.whole])
        self._vectors: dict[int, NDArray[np.float32]] = {}

    def weight(self, roots: Collection[str]) -> float:
        """A word that few sources hold says more about which one is meant."""
        return sum(1 / math.sqrt(len(self.holders.get(root, ())) or 1) for root in roots)

    def copied_from(self, claim: Statement) -> list[int]:
        """A copy that leaves a negation or a magnitude behind is none."""
        rarest = min((self.holders.get(root, []) for root in claim.stems), key=len, default=[])
        return [
            index
            for index in rarest
            if claim.spelled in (own := self.own[index]).spelled
            and len(claim.of("negation")) == len(own.of("negation"))
            and all(any(map(each.is_given_by, own.figures)) for each in claim.figures)
        ]

    def match(self, claim: Statement, copies: Sequence[int]) -> Match:
        """`copies` come first. The question decides between sources that are otherwise as near."""
        if not self.own:
            return Match([], [], Statement(""), 0)
        wanted, numbers = set(claim.terms), {root for word in claim.of("figure") for root in word.stems}
        total, scores = self.weight(wanted) + 0.5 * self.weight(numbers) or 1, -1e-4 * self._lengths
        for root in sorted(wanted | numbers):
            scores[self.holders.get(root, [])] += (1.3 if root in wanted else 0.5) * self.weight([root]) / total
        for root in self.asked.terms:
            scores[self.holders.get(root, [])] += 0.02
        scores[list(copies)] += 10
        ranked = np.argsort(-scores, kind="stable")[:_COMPARED].tolist()
        if self._coverage(wanted, ranked[0]) < 0.75 and not copies:
            nearness = self._nearness(claim, range(len(scores)) if len(scores) <= _MOST_EMBEDDED else ranked)
            ranked = sorted(nearness, key=lambda index: -scores[index] - 1.5 * nearness[index])[:_COMPARED]
        chosen, missing = ranked[:1], (wanted | numbers) - self.whole[ranked[0]].stems
        while len(chosen) < 3 and any(missing & self.own[index].stems for index in ranked):
            chosen.append(max(ranked, key=lambda index: len(missing & self.own[index].stems)))
            missing -= self.own[chosen[-1]].stems
        return Match(ranked, chosen, self.whole[ranked[0]], self._coverage(wanted, ranked[0]))

    def _coverage(self, wanted: set[str], index: int) -> float:
        return self.weight(wanted & self.whole[index].stems) / self.weight(wanted) if wanted else 1

    def _nearness(self, claim: Statement, indexes: Sequence[int]) -> dict[int, float]:
        new = [index for index in indexes if index not in self._vectors]
        new = new[: max(1, _MOST_EMBEDDED - len(self._vectors))]
        *vectors, vector = Embedder.load(EMBEDDER).embed_passages([*(self.whole[at].text for at in new), claim.text])
        self._vectors |= zip(new, vectors, strict=True)
        return {index: float(self._vectors[index] @ vector) for index in indexes if index in self._vectors}


def _lead(sources: Sequence[Source], index: int) -> str:
    """The title and heading, and the sentence that holds a pronoun's subject or opens the list."""
    source, subject = sources[index], ""
    before = sources[max(0, index - 12) : index]
    near = [each.text for each in before if (each.about, each.document) == (source.about, source.document)]
    if ITEM.match(source.text):
        subject = next((text for text in reversed(near) if not ITEM.match(text)), "")
        subject = subject if subject.endswith(":") else ""
    elif near and (near[-1].endswith(":") or _LEANING.match(source.text)):
        subject = " ".join(near[-2:]) if _LEANING.match(near[-1]) else near[-1]
    return f"{' '.join(source.about.split())}{':' * bool(source.about)} {subject}".strip()
