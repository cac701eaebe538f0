"""Finds sources that give another figure for the same thing."""

import re
from collections.abc import Callable, Iterator, Sequence

from qa.grounding.facts import alike, gives
from qa.grounding.sources import Sources
from qa.grounding.statements import Fact, Statement
from qa.models.encoders import Verdict
from qa.text import share

Judge = Callable[[Sequence[tuple[str, str]]], list[Verdict]]

_ROW_KEY = re.compile(r"[^:;]+: [^;]+;")
_LABEL = re.compile(r"\b(?!In|On|At|By|From)[A-Z]\w+ #?\d\Z")
"""The number in "Route 12" says which thing is meant."""
_CODE = re.compile(r"[={}]|\w\(| --?[a-z]")


def disputes(
    claim: Statement, sources: Sources, ranked: Sequence[int], topic: set[str], judge: Judge
) -> Iterator[tuple[Fact, int]]:
    """Each figure of the claim with a source that would say the same as the best one, but for that figure."""
    first, best = ranked[0], sources.own[ranked[0]]
    named = Statement(sources.given[first].about).terms.keys() & (topic | claim.terms.keys())
    for index in ranked[1:6]:
        rival = sources.own[index]
        ours = [e for e in claim.facts if e.figure and gives(best, claim, e) and not gives(rival, claim, e)]
        if ours and ours[0].figure and ours[0].figure.year and len(ours) == 2:
            del ours[1]
        theirs = [each for each in rival.facts if ours and alike(ours[0], each) and not gives(best, rival, each)]
        if (
            len(ours) != 1
            or _LABEL.search(claim.text, 0, ours[0].start + 1)
            or not theirs
            or not named <= sources.whole[index].stems
            or _CODE.search(rival.text)
        ):
            continue
        # A document seldom disagrees with itself, so there the wording has to be closer.
        alike_enough = 0.5 if sources.given[index].document == sources.given[first].document else 0.2
        if _other_subject(sources, first, index, ours[0]) or share(set(rival.terms), best.stems) < alike_enough:
            continue
        agreeing = rival.text[: theirs[0].start] + claim.text[ours[0].start : ours[0].end] + rival.text[theirs[0].end :]
        pairs = [(f"{sources.given[index].about} {agreeing}".strip(), claim.text), (sources.premise([first]), agreeing)]
        same_words = rival.terms.keys() == best.terms.keys() and rival.negations == best.negations
        if same_words or all(verdict.entailed > 0.7 for verdict in judge(pairs)):
            yield ours[0], index


def _other_subject(sources: Sources, first: int, second: int, fact: Fact) -> bool:
    """Whether they are rows of different items, or each has a name or a year that the other lacks."""
    keys, subjects, stems = set(), [], []
    for index in (first, second):
        whole, title = sources.whole[index], len(sources.given[index].about)
        keys.update(_ROW_KEY.findall(sources.own[index].text)[:1])
        # Two documents on one thing have different titles, so only a title's year counts.
        dated = fact.figure and (fact.figure.kind == "year" or fact.figure.year)
        years = [e for e in whole.words if e.figure and e.figure.kind == "year" and (e.start < title or not dated)]
        subjects.append({word.stem for word in whole.words if word in years or (word.is_name and word.start > title)})
        stems.append(whole.stems)
    return len(keys) == 2 or bool(subjects[0] - stems[1] and subjects[1] - stems[0])
