"""Comparisons of numbers and dates that a sentence states. Code decides whether they are true."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from qa.grounding.figures import Figure
from qa.text import NEGATION, WORD, is_content

_ORDERS = {
    r"at least|(?:equal to or (?:more|greater) than|(?:more|greater) than or equal to)|on or after|≥|>=": {0, 1},
    r"at most|up to|(?:equal to or less than|less than or equal to)|on or before|within|inside|between|≤|<=": {-1, 0},
    r"(?:more|greater|higher|larger|bigger|longer|later|older|heavier|taller) than"
    r"|over|above|after|beyond|past|exceeds?|outside|>": {1},
    r"(?:less|fewer|lower|smaller|shorter|earlier|younger|lighter|cheaper) than|under|below|before|short of|<": {-1},
    r"equal to|equals|the same as|=": {0},
}
"""For each wording, the signs of left minus right that make it true."""
_RELATION = re.compile("|".join(rf"(?<!\w)({words})(?![\w=])" for words in _ORDERS), re.IGNORECASE)
_LINK = re.compile(r"(?:\b(?:is|was|are|were|does|do|falls?|comes?|lies)(?:n['’]t)?|['’]s)(?: \w+){0,2} \Z")
_FILLERS = {"old", "ago", "long", "well", "still", "already", "far", "falls", "fall", "comes", "lies", "therefore"}


@dataclass(frozen=True)
class Comparison:
    start: int
    end: int
    true: bool


def bound(text: str, figure: Figure) -> set[int]:
    """On which sides of `figure` the words before it put the real value: {-1} for "under 8". Empty if on none."""
    before = text[max(0, figure.start - 30) : figure.start].rstrip()
    return next((_signs(found) for found in _RELATION.finditer(before) if found.end() == len(before)), set())


def comparisons(text: str, figures: Sequence[Figure]) -> Iterator[Comparison]:
    """Those in which a figure is the subject: "6, which is under 8", but not "6 children under 8"."""
    plain = [each for at, each in enumerate(figures) if not (at and each.kind == "year" and figures[at - 1].year)]
    for index, (left, right) in enumerate(pairwise(plain)):
        between = re.sub(r"\A,? \d{4}\b", "", text[left.end : right.start])
        if re.search(r"\n|[.!?] (?!Th(?:at|is)\b)", between):
            continue
        if left.kind != right.kind and ((left.kind and right.kind) or "date" in (left.kind, right.kind)):
            continue
        if not (relation := _RELATION.search(between)):
            if left.kind and right.kind and left.size != right.size and between in (" is ", ", which is "):
                yield Comparison(left.start, right.end, right.is_given_by(left))
            continue
        lead, rest, word = between[: relation.start()], between[relation.end() :], relation[0].lower()
        if not _is_subject(lead, word) or len(rest.split()) > 6 or re.search(r"[,;]|\b(?:and|but|so|for|by)\b", rest):
            continue
        true, end = _order(left, right) in _signs(relation), next(iter(plain[index + 2 :]), None)
        if word in ("within", "inside", "between", "outside"):
            if end and re.fullmatch(r"(?:,? \d{4})? ?(?:[-–]|to|and|through) ?", text[right.end : end.start]):
                after_start, before_end = _order(left, right) >= 0, _order(left, end) <= 0
                inside = after_start and before_end if _order(right, end) <= 0 else after_start or before_end
                true, right = inside != (word == "outside"), end
            elif word == "between":
                continue
        if word in ("older than", "younger than") and left.kind in ("year", "date"):
            true = _order(right, left) in _signs(relation)
        yield Comparison(left.start, right.end, true != any(NEGATION.fullmatch(each) for each in WORD.findall(lead)))


def _is_subject(lead: str, relation: str) -> bool:
    """Whether nothing but a link, and at most the noun that it counts, stands between a figure and a relation."""
    words = WORD.findall(lead)
    others = [at for at, word in enumerate(words) if is_content(word) and not NEGATION.fullmatch(word)]
    others = [at for at in others if words[at] not in _FILLERS]
    if relation.startswith(("exceed", "equals")) or not relation[0].isalpha():
        return others in ([], [0]) and not {"must", "should", "can", "cannot", "may"}.intersection(words)
    counted = others == [0] and lead[1:].startswith(words[0]) and words[1:2] not in (["are"], ["were"])
    return bool(_LINK.search(lead)) and (counted or not others) and not {"if", "when", "who"}.intersection(words)


def _signs(relation: re.Match[str]) -> set[int]:
    return list(_ORDERS.values())[(relation.lastindex or 1) - 1]


def _order(left: Figure, right: Figure) -> int:
    """A bare number takes the other's unit, and a date without a year the other's year."""
    bare = any(not each.kind and each.size == 1 for each in (left, right)) and left.kind != right.kind
    gap = left.written - right.written if bare else left.value - right.value
    if left.year and right.year and left.year != right.year:
        gap = left.year - right.year
    elif left.is_given_by(right) or right.is_given_by(left):
        gap = gap if left.kind not in ("date", "time") else 0
    return (gap > 1e-9) - (gap < -1e-9)
