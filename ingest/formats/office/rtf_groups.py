"""Parses RTF into its nested groups of control words and text."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import NamedTuple

from qa.errors import ReadError

_LAYOUT = (
    rb"a?fs|af|cf|fcs|kerning|a?lang(?:fe)?(?:np)?|(?:ltr|rtl|lo|hi|db)ch|(?:ins|char|para)rsid|ltrpar|widctlpar|hyphpar"
    rb"|q[lrcj]|s[abl]|slmult|[flr]in?|(?:cl|tr)?brdr[a-z]+|(?:cl|tr)pad[a-z]+"
)
"""Most of a file's control words are these, which have no bearing on its text."""
_TOKEN = re.compile(
    rb"(?:\\(?:%b)(?![a-zA-Z])(?:-?\d+)? ?)*+"
    rb"(?:\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|((?:[^\\{}]++|\\'[0-9a-fA-F]{2}|\\[\\{}])++)|\\(.)|([{}]))" % _LAYOUT,
    re.DOTALL,
)
_ESCAPED = re.compile(rb"\\'(..)|\\(.)|[\r\n\0]")
_SYMBOLS = {b"~": "\xa0", b"_": "-"}
_DATA = {"pict", "objdata", "themedata", "datastore", "colorschememapping", "latentstyles", "rsidtbl", "datafield"}
_CODE_PAGES = {77: 10000, 128: 932, 129: 949, 130: 1361, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258}
_CODE_PAGES |= {177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250, 254: 437, 255: 850, 2: 28591}
"""By a font's character set."""
_DOCUMENT_PAGES = {"mac": 10000, "pc": 437, "pca": 850}
_CODECS = {10000: "mac_roman", 28591: "latin-1", 65001: "utf-8"}


class Word(NamedTuple):
    name: str
    value: int | None = None


@dataclass(slots=True)
class Group:
    items: list[Group | Word | str] = field(default_factory=list)
    optional: bool = False
    """Whether a reader that does not know the group is to skip it."""

    @property
    def name(self) -> str:
        return self.items[0].name if self.items and isinstance(self.items[0], Word) else ""

    @property
    def text(self) -> str:
        """The text that lies in no inner group."""
        return "".join(item for item in self.items if isinstance(item, str))

    @property
    def words(self) -> dict[str, int | None]:
        return {item.name: item.value for item in self.items if isinstance(item, Word)}

    def groups(self, *names: str) -> Iterator[Group]:
        """The groups of these names, at any depth, that lie in no other such. Without names, the nearest."""
        for item in self.items:
            if isinstance(item, Group):
                yield from [item] if not names or item.name in names else item.groups(*names)


def parse_groups(data: bytes) -> Group:
    """The group that the data opens with, with its text decoded and without its pictures."""
    root, last_brace = Group(), data.rfind(b"}")
    stack = [(root, 0, 1)]
    # `fallback` is how many characters follow a Unicode one, for readers that do not know it.
    group, font, fallback = stack[0]
    pages: dict[int, int] = {}
    western: set[int] = set()
    document_page, default_font, skip, position = 1252, 0, 0, 1
    while token := _TOKEN.match(data, position):
        position = token.end()
        word, number, text, symbol, brace = token.groups()
        if word:
            name, value = parsed = _word(word, number)
            if name == "u" and value is not None:
                _append_unit(group, value & 0xFFFF)
                skip = fallback
                continue
            if name != "uc":  # It may stand between two surrogates.
                group.items.append(parsed)
            if name == "f" or name == "plain":
                font = default_font if value is None else value
            elif name == "uc":
                fallback = max(value or 0, 0)
            elif name == "bin":
                position += max(value or 0, 0)
            elif name == "deff":
                font = default_font = value or 0
            elif name == "ansicpg" or name in _DOCUMENT_PAGES:
                document_page = value or _DOCUMENT_PAGES.get(name, document_page)
            elif name == "fcharset" and value in _CODE_PAGES:
                pages[font] = _CODE_PAGES[value]
            elif name == "fcharset" and value == 0:
                western.add(font)
        elif text and not (group.items and group.name in _DATA):
            raw = _ESCAPED.sub(
                lambda escape: bytes.fromhex(escape[1].decode()) if escape[1] else escape[2] or b"", text
            )
            # A program that names no other character set calls every font Western, whatever it writes in it.
            page = 1252 if font in western and document_page in pages.values() else pages.get(font, document_page)
            if raw[skip:]:
                group.items.append(raw[skip:].decode(_codec(page), "replace"))
            skip = max(skip - len(raw), 0)
        elif symbol:
            if symbol == b"*":
                group.optional = group.optional or not group.items
            elif symbol in b"\r\n":
                group.items.append(Word("par"))
            elif not skip:
                group.items.append(_SYMBOLS.get(symbol, ""))
            skip = 0
        elif brace == b"{":
            stack.append((group, font, fallback))
            group.items.append(inner := Group())
            group, skip = inner, 0
        elif brace and len(stack) > 1:
            (group, font, fallback), skip = stack.pop(), 0
        elif brace and position > last_brace:
            return root
    # Scripts write a brace too many or too few, and the text is whole all the same.
    if not data.rstrip(b"\0\x1a \t\r\n").endswith(b"}"):
        raise ReadError("it is cut short")
    return root


@lru_cache(maxsize=4096)
def _word(name: bytes, number: bytes | None) -> Word:
    return Word(name.decode(), int(number) if number else None)


def _append_unit(group: Group, unit: int) -> None:
    """RTF writes a character beyond 16 bits as two surrogates."""
    last = group.items[-1] if group.items else ""
    if 0xDC00 <= unit <= 0xDFFF and isinstance(last, str) and "\ud800" <= last <= "\udbff":
        group.items[-1] = (last + chr(unit)).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    else:
        group.items.append(chr(unit))


@cache
def _codec(page: int) -> str:
    try:
        return codecs.lookup(_CODECS.get(page, f"cp{page}")).name
    except LookupError:
        raise ReadError(f"it is in code page {page}, which is not known; save it as .docx") from None
