"""Counts the items of numbered lists, and spells their numbers as a word processor or a browser does."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from string import ascii_lowercase

from ingest.formats.flow import BULLET

_ALPHABETS = {
    "letter": ascii_lowercase,
    "alpha": ascii_lowercase,
    "greek": "αβγδεζηθικλμνξοπρστυφχψω",
    "russian": "абвгдежзиклмнопрстуфхцчшщыэюя",
    "hebrew": "אבגדהוזחטיכלמנסעפצקרשת",
    "arabic": "أبتثجحخدذرزسشصضطظعغفقكلمنهوي",
    "abjad": "أبجدهوزحطيكلمنسعفصقرشتثخذضظغ",
    "katakana": "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン",
    "ganada": "가나다라마바사아자차카타파하",
    "asterisk": "*†‡§",
    "stems": "甲乙丙丁戊己庚辛壬癸",
}
_WORDS = {
    "circled": "① ② ③ ④ ⑤ ⑥ ⑦ ⑧ ⑨ ⑩ ⑪ ⑫ ⑬ ⑭ ⑮ ⑯ ⑰ ⑱ ⑲ ⑳",
    "cardinal word": "One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve Thirteen Fourteen Fifteen "
    "Sixteen Seventeen Eighteen Nineteen Twenty",
    "ordinal word": "First Second Third Fourth Fifth Sixth Seventh Eighth Ninth Tenth Eleventh Twelfth Thirteenth "
    "Fourteenth Fifteenth Sixteenth Seventeenth Eighteenth Nineteenth Twentieth",
}
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10, "ix": 9}
_ROMAN |= {"v": 5, "iv": 4, "i": 1}
_CHINESE = ("", *"一二三四五六七八九")
_LARGEST = 3999
_PLACEHOLDER = re.compile(r"%(10|[1-9])")


def numeral(number: int, style: str) -> str:
    """Spells a number, or gives its digits where the style has no way to.

    A style is "roman", "chinese", "ordinal", "padded", "none", or a key of `_ALPHABETS` or `_WORDS`. "upper " before it
    asks for capitals. After z, "letter" goes on with aa and bb, and "alpha" with aa and ab.
    """
    if style.startswith("upper "):
        return numeral(number, style.removeprefix("upper ")).upper()
    if style == "none":
        return ""
    if style == "padded":
        return f"{number:02}"
    if not 0 < number <= _LARGEST:
        return str(number)
    if alphabet := _ALPHABETS.get(style):
        rounds, index = divmod(number - 1, len(alphabet))
        return (numeral(rounds, style) if style == "alpha" and rounds else alphabet[index] * rounds) + alphabet[index]
    if number <= len(words := _WORDS.get(style, "").split()):
        return words[number - 1]
    if style == "roman":
        letters, value = next((letters, value) for letters, value in _ROMAN.items() if value <= number)
        return letters + (numeral(number - value, style) if number > value else "")
    if style == "chinese" and number < 100:
        tens, units = divmod(number, 10)
        return (_CHINESE[tens] if tens > 1 else "") + ("十" if tens else "") + _CHINESE[units]
    if style == "ordinal":
        return f"{number}{'th' if number % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
    return str(number)


@dataclass(frozen=True)
class Level:
    """How one depth of a list is labelled."""

    template: str = BULLET
    """Such as "%1.%2", in which %1 is the number at the outermost depth."""
    style: str = "decimal"
    start: int = 1
    legal: bool = False
    """Whether the numbers of outer depths are in digits here, whatever their own style."""
    restarts_within: int | None = None
    """Items at a lesser depth than this restart the count. By default all that lie further out do."""


@dataclass
class ListCounter:
    """Where one list stands, whatever lies between its items."""

    counts: dict[int, int] = field(default_factory=dict)

    def label(self, levels: Mapping[int, Level], depth: int, restart: int | None = None) -> str:
        """Counts an item and returns its label. `restart` is the number that it is to have."""
        level = levels.get(depth, Level())
        for inner in [inner for inner in self.counts if inner > depth]:
            limit = levels.get(inner, level).restarts_within
            if limit is None or depth < limit:
                del self.counts[inner]
        for outer in range(depth):  # A depth that was skipped counts as begun.
            self.counts.setdefault(outer, levels.get(outer, level).start)
        self.counts[depth] = self.counts.get(depth, level.start - 1) + 1 if restart is None else restart

        def number(placeholder: re.Match[str]) -> str:
            index = int(placeholder[1]) - 1
            style = levels.get(index, Level()).style
            in_digits = level.legal and style not in ("padded", "none")
            return numeral(self.counts[index], "decimal" if in_digits else style) if index <= depth else ""

        return _PLACEHOLDER.sub(number, level.template).strip()
