"""Decides whether an answer says what a labelled answer says, by their words."""

import re
from collections import Counter
from collections.abc import Iterable

_PIECE = re.compile(r"(?P<number>(?:(?<![\w-])-)?\d+(?:[.,]\d+)*)|[\u4e00-\u9fff]|[^\W\d\u4e00-\u9fff]+")
_SHORT = 3
_SPARE_WORDS = 25


def counted_words(text: str) -> list[str]:
    """Lower case, without articles or thousands separators, with "n't" spelled out."""
    pieces = _PIECE.finditer(re.sub(r"n['’]t", " not", text.lower()))
    return [piece[0].replace(",", "") for piece in pieces if piece[0] not in {"a", "an", "the"}]


def is_right(answer: str, labelled: Iterable[str], question: str) -> bool:
    said, asked = counted_words(answer), set(counted_words(question))
    return any(_states(said, counted_words(each), asked) for each in labelled)


def _states(said: list[str], label: list[str], asked: set[str]) -> bool:
    if label in (["yes"], ["no"]):
        return said[:1] == label
    if _changes_the_fact(set(said) - asked, set(label) - asked, label):
        return False
    common = (Counter(said) & Counter(label)).total()
    mostly_the_same = 4 * common >= len(said) + len(label)
    within_a_sentence = 5 * common >= 4 * len(label) and len(said) - len(label) <= _SPARE_WORDS
    return common > 0 and (mostly_the_same or within_a_sentence)


def _changes_the_fact(said: set[str], wanted: set[str], label: list[str]) -> bool:
    """A changed number always does. In a short label, so does a swapped word, a negation, or several more numbers."""
    lost, gained = wanted - said, said - wanted
    if len(label) > _SHORT:
        return bool(_count_numbers(lost) and _count_numbers(gained))
    hedged = _count_numbers(label) and _count_numbers(gained) >= 2
    return bool(_count_numbers(lost) or (lost and gained) or hedged or gained & {"not", "never", "cannot"})


def _count_numbers(words: Iterable[str]) -> int:
    return sum(word[-1].isdigit() for word in words)
