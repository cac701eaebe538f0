"""Whether each figure and name of a claim belongs to the thing claimed, and whether the sources agree on it."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from qa.grounding.comparisons import bound
from qa.grounding.figures import Figure
from qa.grounding.sources import Sources
from qa.grounding.statements import Fact, Place, Statement
from qa.logistic import Signals

_ROUGHLY = re.compile(r"(?i)(?:about|around|roughly|approximately|nearly|almost|some|~) ?\Z")
_CURRENCIES = {"$", "€", "£", "¥", "₹", "chf"}
_NEAREST = 6
_MOST = 24
"""Facts of one sentence. Those of a longer run are only looked up, as their order says little and costs much."""


@dataclass(frozen=True)
class Binding:
    """A fact of a claim, against the other fact of the sources that fits its place best."""

    fact: Fact
    spelling: str | None
    """How the sources write it. None if they do not give it."""
    lead: float = -1
    """From -1 to 1: how much better the other fact's surroundings match the claim than its own do."""
    correction: tuple[str, str] | None = None
    """The other fact's source, and the claim with that fact put in."""
    compatible: bool = False
    """Whether both can hold: "6" and the limit "under 8", or "1952" in "1932, not 1952"."""
    signals: Signals = field(default_factory=dict, compare=False)


def gives(other: Statement, claim: Statement, fact: Fact) -> list[Fact]:
    """Where `other` gives the fact. A claim may round a figure, if it says so."""
    if not (figure := fact.figure):
        roots = {word.stem for word in fact.words}
        words = other.words if roots <= other.stems else ()
        return [Fact(word.start, word.end, (word,), None) for word in words if word.stem in roots]
    signs = bound(claim.text, figure)
    rough = _ROUGHLY.search(claim.text, max(0, figure.start - 15), figure.start)

    def rounds(exact: Figure) -> bool:
        gap = exact.value - figure.value
        near = exact.kind == figure.kind not in ("year", "date", "clock") and abs(gap) <= 0.1 * abs(exact.value)
        return near and bool(rough or (gap > 0) - (gap < 0) in signs) and not bound(other.text, exact)

    return [each for each in other.facts if each.figure and (figure.is_given_by(each.figure) or rounds(each.figure))]


def bind(fact: Fact, claim: Statement, sources: Sources, ranked: Sequence[int], topic: set[str]) -> Binding:
    own, written = {word.stem for word in fact.words}, claim.text[fact.start : fact.end]
    weights = dict.fromkeys(topic - own, 0.2)
    weights |= {
        root: 0.4 + 0.6 * _nearness(fact, places, claim) for root, places in claim.terms.items() if root not in own
    }
    others = [each for each in claim.facts if each.figure and each is not fact][:_NEAREST]

    def surroundings(source: Statement, found: Fact) -> Counter[str | Fact]:
        """How near to `found` each of the claim's other words and figures stands."""
        near: dict[str | Fact, float] = {
            root: weights[root] * sources.weight([root]) * _nearness(found, source.terms[root], source)
            for root in weights.keys() & source.terms.keys()
        }
        for each in others:
            near[each] = 0.7 * _nearness(found, [one.words[0].place for one in gives(source, claim, each)], source)
        return Counter(near)

    ours, theirs = [], []
    for rank, source in enumerate(sources.whole[index] for index in ranked if len(claim.facts) <= _MOST):
        given = gives(source, claim, fact)[:_NEAREST]
        ours += [(surroundings(source, each), source.text[each.start : each.end]) for each in given]
        for other in source.facts[:_MOST] if rank < _NEAREST else ():
            same = any(word in other.words for each in given for word in each.words)
            if alike(fact, other) and not same and (fact.figure or not {e.stem for e in other.words} & claim.stems):
                theirs.append((surroundings(source, other), source, other))
    mine, spelling = max(ours, key=lambda each: each[0].total(), default=(Counter(), None))
    if not fact.figure:
        spelling = written if all(sources.counts[root] for root in own) else None
    elif not spelling and any(map(fact.figure.is_given_by, sources.numbers[fact.figure.written])):
        spelling = written
    best, source, other = max(theirs, key=lambda each: each[0].total(), default=(Counter(), claim, fact))
    if not best.total():
        return Binding(fact, spelling)
    # What stands near both, such as the subject, tells nothing.
    better, worse = (best - mine).total(), (mine - best).total()
    corrected = claim.text[: fact.start] + source.text[other.start : other.end] + claim.text[fact.end :]
    limit = other.figure and fact.figure and bound(source.text, other.figure) and not bound(claim.text, fact.figure)
    lead, answered = (better - worse) / (better + worse + 0.3), bool(gives(claim, source, other))
    signals = {
        "lead": max(lead, -0.3),
        "sharpest": max((best - mine).values(), default=0) - max((mine - best).values(), default=0),
        "answered": answered,
        "same_shape": len(fact.words) == len(other.words),
        "crowd": math.log(sum(alike(fact, each) for each in source.facts)),
    }
    return Binding(fact, spelling, lead, (source.text, corrected), bool(limit) or answered, signals)


def alike(fact: Fact, other: Fact) -> bool:
    """Whether one could stand in the other's place."""
    if not (fact.figure and other.figure):
        return fact.figure is other.figure
    if not other.figure.step:
        return False
    kinds = {fact.figure.kind, other.figure.kind}
    return len(kinds) == 1 or kinds <= _CURRENCIES or ("" in kinds and not kinds & {"date", "year", "weekday", "clock"})


def _nearness(fact: Fact, places: Sequence[Place], within: Statement) -> float:
    """A word of another clause says little if that clause has a fact of its own, and least if it comes later."""
    (clause, first), (_, last) = fact.words[0].place, fact.words[-1].place
    taken = {each.words[0].place[0] for each in within.facts[:_MOST] if alike(fact, each)}
    inside = [0.5 + 0.5 * 0.6 ** max(0, first - at - 1, at - last - 1) for pauses, at in places if pauses == clause]
    outside = (0.5 if pauses not in taken else 0.4 if at < first else 0.15 for pauses, at in places)
    return max(inside or outside, default=0)
