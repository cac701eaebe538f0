"""Whether each figure and name of a claim belongs to the thing claimed, and whether the sources agree on it."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from qa.grounding.comparisons import bound
from qa.grounding.figures import Figure
from qa.grounding.sources import Match, Sources
from qa.grounding.statements import Place, Statement, Word
from qa.models.encoders import Entailer
from qa.text import share

_ROUGHLY = re.compile(r"(?i)(?:about|around|roughly|approximately|nearly|almost|some|~) ?\Z")
_LABEL = re.compile(r"\b(?!In|On|At|By|From)[A-Z]\w+ #?\d\Z|[={}]|\w\(| --?[a-z]")
"""The number in "Route 12" says which thing is meant, and one in code is an example."""
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_CURRENCIES = {"$", "€", "£", "¥", "₹", "chf"}
_NEAREST = 6
_MOST = 24
"""Facts of one sentence. Those of a longer run meet no others, as their order says little and costs much."""


@dataclass(frozen=True)
class Binding:
    """A figure or name of a claim, against the other fact of the sources that fits its place best."""

    fact: Word
    spelling: str | None
    """How the sources write it. None if they do not give it."""
    asked: bool
    """Whether the question gives it."""
    lead: float = -1
    """From -1 to 1: how much better the other fact's surroundings match the claim than its own do."""
    compatible: bool = False
    """Whether both can hold: "6" and the limit "under 8", or "1952" in "1932, not 1952"."""
    corrected: float = 0
    """The chance that the claim would be entailed with the other fact put in."""


def gives(other: Statement, claim: Statement, fact: Word) -> list[Word]:
    """Where `other` gives the fact. A claim may round a figure, if it says so."""
    if not (figure := fact.figure):
        return [word for word in other.words if word.stems & fact.stems] if fact.stems <= other.stems else []
    signs = bound(claim.text, figure)
    rough = _ROUGHLY.search(claim.text, max(0, figure.start - 15), figure.start)

    def rounds(exact: Figure) -> bool:
        gap = exact.value - figure.value
        near = exact.kind == figure.kind not in ("year", "date", "clock") and abs(gap) <= 0.1 * abs(exact.value)
        return near and bool(rough or (gap > 0) - (gap < 0) in signs) and not bound(other.text, exact)

    return [each for each in other.words if each.figure and (figure.is_given_by(each.figure) or rounds(each.figure))]


def bind(fact: Word, claim: Statement, sources: Sources, match: Match, entailer: Callable[[], Entailer]) -> Binding:
    asked, crowded = bool(gives(sources.asked, claim, fact)), len(claim.of(fact.kind)) > _MOST
    weights = dict.fromkeys(sources.asked.terms, 0.2)
    weights |= {root: 0.4 + 0.6 * _nearness(fact, places, claim) for root, places in claim.terms.items()}
    others = [each for each in claim.of("figure") if each is not fact][:_NEAREST]

    def surroundings(source: Statement, found: Word) -> Counter[str]:
        """How near to `found` each of the claim's other words and figures stands."""
        roots = weights.keys() & source.terms.keys() - fact.stems
        near = {e: weights[e] * sources.weight([e]) * _nearness(found, source.terms[e], source) for e in roots}
        for each in others:
            near[each.text] = 0.7 * _nearness(found, [one.place for one in gives(source, claim, each)], source)
        return Counter(near)

    ours, theirs = [], []
    for rank, source in enumerate(sources.whole[index] for index in match.ranked[: 3 if crowded else None]):
        given = gives(source, claim, fact)[:_NEAREST]
        ours += [(surroundings(source, each), each.text) for each in given]
        for other in source.of(fact.kind)[:_MOST] if rank < _NEAREST and not crowded else ():
            is_candidate = other.figure.step if other.figure else not other.stems & claim.stems
            if is_candidate and _alike(fact, other) and other not in given:
                theirs.append((surroundings(source, other), source, other))
    mine, spelling = max(ours, key=lambda each: each[0].total(), default=(Counter(), None))
    if not fact.figure and fact.stems <= sources.holders.keys():
        spelling = fact.text
    best, source, other = max(theirs, key=lambda each: each[0].total(), default=(Counter(), claim, fact))
    if not best.total():
        return Binding(fact, spelling, asked)
    # What stands near both, such as the subject, tells nothing.
    better, worse = (best - mine).total(), (mine - best).total()
    limit = other.figure and fact.figure and bound(source.text, other.figure) and not bound(claim.text, fact.figure)
    lead = (better - worse) / (better + worse + 0.3)
    text = claim.text[: fact.start] + other.text + claim.text[fact.end :]
    corrected = entailer().judge([(source.text, text)])[0].entailed if lead > 0 else 0
    return Binding(fact, spelling, asked, lead, bool(limit or gives(claim, source, other)), corrected)


def rivals(claim: Statement, sources: Sources, match: Match, entailer: Callable[[], Entailer]) -> dict[int, Word]:
    """Each source that, given one figure of the claim, says neither more nor less than it, with that figure."""
    best, first, found = sources.own[match.chosen[0]], sources.given[match.chosen[0]], {}
    named = Statement(first.about).terms.keys() & (sources.asked.terms.keys() | claim.terms.keys())
    for index in match.ranked[:_NEAREST]:
        rival, own, source = sources.whole[index], sources.own[index], sources.given[index]
        ours, theirs = [each for each in _lacking(own, claim) if gives(best, claim, each)], _lacking(best, own)
        if len(ours) != 1 or len(theirs) != 1 or not _alike(ours[0], theirs[0]) or not named <= rival.stems:
            continue
        # A document seldom disagrees with itself, so there the wording has to be closer, and the heading counts.
        inside, years = source.document == first.document, {*_YEAR.findall(first.about), *_YEAR.findall(source.about)}
        close = share(set(own.terms), best.stems) >= (0.5 if inside else 0.2)
        if (
            close
            and (len(years) < 2 or first.about == source.about)
            and not _LABEL.search(claim.text, 0, ours[0].start + 1)
        ):
            lead, (figure,), (other,) = rival.text.removesuffix(own.text), ours, theirs
            agreeing = lead + own.text[: other.start] + figure.text + own.text[other.end :]
            said = agreeing if inside else agreeing.removeprefix(f"{source.about}: ")
            pairs = [(agreeing, claim.text), (f"{sources.asked.text} {match.best.text}".strip(), said)]
            if all(each.entailed > 0.7 for each in entailer().judge(pairs)):
                found[index] = figure
    return found


def _lacking(other: Statement, claim: Statement) -> list[Word]:
    """The claim's figures that `other` does not give. A date with its year is one, and so is "$5 a day"."""
    found = [each for each in claim.of("figure") if not gives(other, claim, each)]
    found = [each for each in found if each.figure and each.figure.step] or found
    if len(found) == 2 and found[0].figure and found[0].figure.year and found[1].start - found[0].end <= 2:
        return [replace(found[0], end=found[1].end, text=claim.text[found[0].start : found[1].end])]
    return found


def _alike(fact: Word, other: Word) -> bool:
    """Whether one of two figures, or of two names, could stand in the other's place."""
    kinds = {each.figure.kind if each.figure else "name" for each in (fact, other)}
    return len(kinds) == 1 or kinds <= _CURRENCIES or ("" in kinds and not kinds & {"date", "year", "weekday", "clock"})


def _nearness(fact: Word, places: Sequence[Place], within: Statement) -> float:
    """A word of another clause says little if that clause has a fact of its own, and least if it comes later."""
    (clause, own), taken = fact.place, {each.place[0] for each in within.of(fact.kind) if _alike(fact, each)}
    inside = [0.5 + 0.5 * 0.6 ** max(0, abs(own - at) - 1) for pauses, at in places if pauses == clause]
    outside = (0.5 if pauses not in taken else 0.4 if at < own else 0.15 for pauses, at in places)
    return max(inside or outside, default=0)
