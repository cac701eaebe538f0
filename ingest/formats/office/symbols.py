"""Characters of the Symbol and Wingdings fonts, which are stored as the letters that they replace."""

from functools import cache

from ingest.formats.flow import BULLET
from ingest.formats.office.symbol_fonts import CHARACTERS, FIRST
from ingest.formats.runs import check_box

_PRIVATE = 0xF000
_BOXES = dict.fromkeys("🞎🞏🞐□", check_box(False)) | dict.fromkeys("🗷🗹🗵⌧⮽☑", check_box(True))


def in_font(text: str, font: str) -> str:
    """The characters that the text shows as. An "m" in Symbol is the μ of "5 μg"."""
    return text.translate(table) if (table := _table(font)) else text


def is_symbolic(font: str) -> bool:
    return font.lower() in CHARACTERS


def is_private(text: str) -> bool:
    """Whether the text begins with a character that only a symbol font gives a meaning."""
    return "\uf000" <= text[:1] <= "\uf0ff"


def bullet(character: str, font: str) -> str:
    """The label of an item that has this bullet. Only a check box says more than any other."""
    shown = in_font(character, font)
    return shown if shown in ("☐", "☑", "☒") else BULLET


@cache
def _table(font: str) -> dict[int, str]:
    shown = enumerate(CHARACTERS.get(font.lower(), ""), FIRST)
    table = {base + code: _BOXES.get(each, each) for code, each in shown for base in (0, _PRIVATE)}
    table.pop(ord("\xa0"), None)  # A no-break space stays one, in any font.
    return table
