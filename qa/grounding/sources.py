"""Finds the sources that should support a claim."""

import math
import re
from collections import Counter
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
    coverage: float
    """How much of the claim's terms the best one holds."""
    similarity: float
    """Of the nearest in meaning, or 1 if shared words leave no doubt."""


class Sources:
    def __init__(self, sources: Sequence[Source]) -> None:
        self.given, self.own = sources, [Statement(each.text) for each in sources]
        self.whole = [
            Statement(f"{lead} {own.text}") if (lead := _lead(sources, index)) else own
            for index, own in enumerate(self.own)
        ]
        """Each source behind the words that say what it is about."""
        self.counts = Counter(root for each in self.whole for root in each.stems)
        self.names = frozenset(word.stem for each in self.whole for word in each.words if word.is_name)
        self.numbers = {figure.written: figure for each in self.whole for figure in each.figures}
        self._vectors: dict[int, NDArray[np.float32]] = {}

    def weight(self, roots: Collection[str]) -> float:
        """A word that few sources hold says more about which one is meant."""
        return sum(1 / math.sqrt(self.counts[root] or 1) for root in roots)

    def copied_from(self, claim: Statement) -> list[int]:
        """A copy that leaves a negation or a magnitude behind is none."""
        return [
            index
            for index, own in enumerate(self.own)
            if claim.spelled in own.spelled
            and claim.negations == own.negations
            and all(any(each.is_given_by(other) for other in own.figures) for each in claim.figures)
        ]

    def match(self, claim: Statement, topic: Collection[str], among: Sequence[int] = ()) -> Match:
        """`topic` holds the terms of the question, which decide between sources that are otherwise as near."""
        wanted, numbers = set(claim.terms), {word.stem for word in claim.words if word.figure}
        total, scores = self.weight(wanted) + 0.5 * self.weight(numbers) or 1, {}
        for index in among or range(len(self.own)):
            own, whole = self.own[index].stems, self.whole[index].stems
            held = self.weight(wanted & whole) + 0.3 * self.weight(wanted & own) + 0.5 * self.weight(numbers & own)
            scores[index] = held / total + 0.02 * len(whole.intersection(topic)) - 1e-4 * len(own)
        ranked, similarity = sorted(scores, key=lambda index: -scores[index])[:_COMPARED], 1.0
        if not ranked:
            return Match([], [], 0, 0)
        if not among and self.weight(wanted & self.whole[ranked[0]].stems) < 0.75 * self.weight(wanted):
            nearness = self._nearness(claim, list(scores) if len(scores) <= _MOST_EMBEDDED else ranked)
            ranked = sorted(nearness, key=lambda index: -scores[index] - 1.5 * nearness[index])[:_COMPARED]
            similarity = max(nearness.values())
        chosen, missing = ranked[:1], (wanted | numbers) - self.whole[ranked[0]].stems
        while len(chosen) < 3:
            best = max(ranked, key=lambda index: len(missing & self.own[index].stems))
            if not missing & self.own[best].stems:
                break
            chosen, missing = [*chosen, best], missing - self.own[best].stems
        coverage = self.weight(wanted & self.whole[ranked[0]].stems) / self.weight(wanted) if wanted else 1
        return Match(ranked, chosen, coverage, similarity)

    def premise(self, indexes: Sequence[int]) -> str:
        """The sources in reading order, with no lead said twice."""
        text = ""
        for index in sorted(indexes):
            whole, own = self.whole[index].text, self.own[index].text
            lead = whole.removesuffix(own).strip()
            text += f" {own if all(part in text for part in lead.split(': ')) else whole}"
        return text.strip()

    def _nearness(self, claim: Statement, indexes: list[int]) -> dict[int, float]:
        new = [index for index in indexes if index not in self._vectors]
        new = new[: max(1, _MOST_EMBEDDED - len(self._vectors))]
        *vectors, vector = Embedder.load(EMBEDDER).embed_passages([*(self.whole[at].text for at in new), claim.text])
        self._vectors |= zip(new, vectors, strict=True)
        return {index: float(self._vectors[index] @ vector) for index in indexes if index in self._vectors}


def _lead(sources: Sequence[Source], index: int) -> str:
    """The title and heading, and the sentence that holds a pronoun's subject or opens the list."""
    source, subject = sources[index], ""
    near = [each.text for each in sources[max(0, index - 12) : index] if each == Source(each.text, *_place(source))]
    if ITEM.match(source.text):
        subject = next((text for text in reversed(near) if not ITEM.match(text)), "")
        subject = subject if subject.endswith(":") else ""
    elif near and (near[-1].endswith(":") or _LEANING.match(source.text)):
        subject = " ".join(near[-2:]) if _LEANING.match(near[-1]) else near[-1]
    return f"{' '.join(source.about.split())}{':' * bool(source.about)} {subject}".strip()


def _place(source: Source) -> tuple[str, str]:
    return source.about, source.document
