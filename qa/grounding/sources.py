"""Finds the sources that should support a claim."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qa.config import EMBEDDER
from qa.grounding.claims import Source
from qa.grounding.figures import Figure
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
        self.numbers: dict[float, list[Figure]] = defaultdict(list)
        for figure in (figure for each in self.whole for figure in each.figures):
            self.numbers[figure.written].append(figure)
        self._in_own, self._in_whole = _holders(self.own), _holders(self.whole)
        self._lengths = np.array([len(each.stems) for each in self.own])
        self._vectors: dict[int, NDArray[np.float32]] = {}

    def weight(self, roots: Collection[str]) -> float:
        """A word that few sources hold says more about which one is meant."""
        return sum(1 / math.sqrt(self.counts[root] or 1) for root in roots)

    def copied_from(self, claim: Statement) -> list[int]:
        """A copy that leaves a negation or a magnitude behind is none."""
        rarest = min((self._in_own.get(word.stem, []) for word in claim.words if word.is_content), key=len, default=[])
        return [
            index
            for index in rarest
            if claim.spelled in (own := self.own[index]).spelled
            and claim.negations == own.negations
            and all(any(map(each.is_given_by, own.figures)) for each in claim.figures)
        ]

    def match(self, claim: Statement, topic: Collection[str], among: Sequence[int] = ()) -> Match:
        """`topic` holds the terms of the question, which decide between sources that are otherwise as near."""
        wanted, numbers = set(claim.terms), {word.stem for word in claim.words if word.figure}
        total, scores = self.weight(wanted) + 0.5 * self.weight(numbers) or 1, -1e-4 * self._lengths
        for roots, holders, part in (
            (wanted, self._in_whole, 1),
            (wanted, self._in_own, 0.3),
            (numbers, self._in_own, 0.5),
        ):
            for root in sorted(roots):
                scores[holders.get(root, [])] += part * self.weight([root]) / total
        for root in topic:
            scores[self._in_whole.get(root, [])] += 0.02
        pool = np.array(among or range(len(scores)), dtype=int)
        ranked: list[int] = pool[np.argsort(-scores[pool], kind="stable")[:_COMPARED]].tolist()
        similarity = 1.0
        if not ranked:
            return Match([], [], 0, 0)
        if not among and self.weight(wanted & self.whole[ranked[0]].stems) < 0.75 * self.weight(wanted):
            nearness = self._nearness(claim, pool.tolist() if len(scores) <= _MOST_EMBEDDED else ranked)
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


def _holders(statements: Sequence[Statement]) -> dict[str, list[int]]:
    holders = defaultdict(list)
    for index, statement in enumerate(statements):
        for root in statement.stems:
            holders[root].append(index)
    return holders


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
