"""PowerPoint's automatic numbers, which count within one text box."""

import re

from ingest.formats.numbering import numeral

_SCHEME = re.compile(r"(.*?)(ParenBoth|ParenR|Period|Plain|Minus|)")
_STYLES = {
    "alphaLc": "letter",
    "alphaUc": "upper letter",
    "romanLc": "roman",
    "romanUc": "upper roman",
    "circleNumDb": "circled",
    "circleNumWdWhite": "circled",
    "circleNumWdBlack": "circled",
    "ea1Chs": "chinese",
    "ea1Cht": "chinese",
    "ea1JpnChsDb": "chinese",
}
_TEMPLATES = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}.", "Minus": "{}-"}


class SlideNumbers:
    """A count goes on past deeper paragraphs, and ends at any other that is not numbered alike."""

    def __init__(self) -> None:
        self._last: dict[int, tuple[str, int, int]] = {}

    def label(self, depth: int, scheme: str = "", start: int = 1) -> str:
        """Call it for each paragraph that has text. `scheme` is such as "alphaLcParenR", or "" for no number."""
        last = self._last.get(depth)
        number = last[2] + 1 if last and last[:2] == (scheme, start) else start
        self._last = {outer: state for outer, state in self._last.items() if outer < depth}
        self._last[depth] = scheme, start, number
        if not scheme or not (parts := _SCHEME.fullmatch(scheme)):
            return ""
        return _TEMPLATES.get(parts[2], "{}").format(numeral(number, _STYLES.get(parts[1], "decimal")))
