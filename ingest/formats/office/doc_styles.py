"""The styles, fonts and numbering of a Word 97-2003 file."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from struct import unpack_from
from typing import NamedTuple

from ingest.formats.numbering import Level, ListCounter
from ingest.formats.office.doc_file import Properties, WordFile, counted, number, strings
from ingest.formats.office.story import Look, position_at
from ingest.formats.office.symbols import bullet
from ingest.formats.runs import Position

DELETED, HIDDEN = 0x0800, 0x083C
_BOLD, _STRUCK, _DOUBLY_STRUCK, _SHIFT, _RISE, _STYLE, _FONT = 0x0835, 0x0837, 0x2A53, 0x2A48, 0x4845, 0x4A30, 0x4A4F
_LIST, _LIST_DEPTH = 0x460B, 0x260A
_AS_STYLE, _UNLIKE_STYLE = 0x80, 0x81
_POSITIONS: dict[int, Position] = {1: "super", 2: "sub"}
_BULLETED = 23
NUMERALS = {1: "upper roman", 2: "roman", 3: "upper letter", 4: "letter", 5: "ordinal", 6: "cardinal word"}
NUMERALS |= {7: "ordinal word", 12: "katakana", 18: "circled", 20: "katakana", 22: "padded", 24: "ganada"}
NUMERALS |= {28: "circled", 30: "stems", 46: "arabic", 47: "hebrew", 48: "abjad", 58: "russian", 59: "upper russian"}
NUMERALS |= dict.fromkeys((11, 33, 35, 37, 39), "chinese") | {9: "asterisk", 255: "none"}


class Style(NamedTuple):
    name: str = ""
    paragraph: Properties = {}  # noqa: RUF012
    characters: Properties = {}  # noqa: RUF012


class Styles:
    def __init__(self, file: WordFile) -> None:
        self._file = file
        sheet = file.table("Stshf")
        count, self._header_size = unpack_from("<2x2H", sheet)
        self._stored = list(_records(sheet, 2 + len(counted(sheet, 0)), count))
        self.fonts = list(_fonts(file.table("SttbfFfn")))
        self.style = cache(self._style)

    def font(self, index: int) -> str:
        return self.fonts[index] if 0 <= index < len(self.fonts) else ""

    def look(self, own: Properties, paragraph_style: int) -> Look:
        of_run = self.style(number(own, _STYLE)).characters if _STYLE in own else {}
        found = _over(_over(self.style(paragraph_style).characters, of_run), own)
        return Look(
            gone=any(number(found, code) for code in (DELETED, HIDDEN, _STRUCK, _DOUBLY_STRUCK)),
            position=_POSITIONS.get(number(found, _SHIFT), position_at(number(own, _RISE))),
            bold=bool(number(found, _BOLD)) and (_BOLD in own or _BOLD in of_run),
            font=self.font(number(found, _FONT, -1)),
        )

    def _style(self, index: int, depth: int = 0) -> Style:
        """A style with what it inherits."""
        if not 0 <= index < len(self._stored) or not (stored := self._stored[index]) or depth > 20:
            return Style()
        (packed,) = unpack_from("<2xH", stored)
        kind, base = packed & 0xF, self.style(packed >> 4, depth + 1)
        name, at = next(strings(stored, self._header_size, gap=2), ("", 0))
        first, second = _records(stored, at, 2)
        paragraph, characters = {1: (first[2:], second), 2: (b"", first)}.get(kind, (b"", b""))
        # The built-in styles have fixed numbers, and names in the author's language.
        built_in = unpack_from("<H", stored)[0] & 0xFFF
        name = "title" if built_in == 62 else "toc 1" if 19 <= built_in <= 27 else name
        name = f"heading {built_in}" if 1 <= built_in <= 9 else name
        properties = self._file.properties
        return Style(name, base.paragraph | properties(paragraph), _over(base.characters, properties(characters)))


def _over(below: Properties, above: Properties) -> Properties:
    """A switch may be stored as "like the style" or "unlike the style"."""
    found = below | above
    for code in (_BOLD, _STRUCK, HIDDEN, DELETED):
        if (value := number(above, code)) in (_AS_STYLE, _UNLIKE_STYLE):
            found[code] = bytes([bool(number(below, code)) ^ (value == _UNLIKE_STYLE)])
    return found


def _records(data: bytes, at: int, count: int) -> Iterator[bytes]:
    for _ in range(count):
        yield (record := counted(data, at))
        at += 2 + len(record) + len(record) % 2


def _fonts(table: bytes) -> Iterator[str]:
    at = 4
    while at < len(table):
        yield table[at + 40 : at + 1 + table[at]].decode("utf-16-le", "replace").partition("\0")[0]
        at += 1 + table[at]


class _List(NamedTuple):
    key: int
    """Lists with one key count on together."""
    levels: dict[int, Level]
    restarts: dict[int, int]
    """Those that are yet to happen, by depth."""


class Numbering:
    def __init__(self, file: WordFile, styles: Styles) -> None:
        self._file, self._styles = file, styles
        self._lists = list(self._read_lists()) if file.table("PlfLst") and file.table("PlfLfo") else []
        self._counters: defaultdict[int, ListCounter] = defaultdict(ListCounter)

    def label(self, properties: Properties) -> tuple[str, int]:
        """The label of the next paragraph, and its depth."""
        if not 0 < (index := abs(number(properties, _LIST))) <= len(self._lists):
            return "", 0
        found, depth = self._lists[index - 1], min(number(properties, _LIST_DEPTH), 8)
        return self._counters[found.key].label(found.levels, depth, found.restarts.pop(depth, None)), depth

    def _read_lists(self) -> Iterator[_List]:
        data, (start, _) = self._file.tables, self._file.place("PlfLst")
        (count,) = unpack_from("<H", data, start)
        definitions: defaultdict[int, dict[int, Level]] = defaultdict(dict)
        at = start + 2 + 28 * count
        for index in range(count):
            key, flags = unpack_from("<i22xB", data, start + 2 + 28 * index)
            for depth in range(1 if flags & 1 else 9):
                definitions[key][depth], at = self._level(at)
        start, _ = self._file.place("PlfLfo")
        (count,) = unpack_from("<I", data, start)
        at = start + 4 + 16 * count
        for index in range(count):
            key, overrides = unpack_from("<i8xB", data, start + 4 + 16 * index)
            levels, restarts, at = dict(definitions[key]), {}, at + 4
            for _ in range(overrides):
                first, flags = unpack_from("<iB", data, at)
                depth, at = flags & 0xF, at + 8
                if flags & 0x20:
                    levels[depth], at = self._level(at)
                    first = levels[depth].start
                if flags & 0x10:
                    restarts[depth] = first
            yield _List(key, levels, restarts)

    def _level(self, at: int) -> tuple[Level, int]:
        """The level that is stored at an offset, and the offset after it."""
        data = self._file.tables
        start, kind, flags, characters, paragraph, limit = unpack_from("<i2B18x3B", data, at)
        at += 28 + paragraph + characters
        font = self._styles.font(number(self._file.properties(data[at - characters : at]), _FONT, -1))
        template, at = next(strings(data, at), ("", at))
        if kind == _BULLETED:
            return Level(bullet(template, font), "none"), at
        template = template.translate({depth: f"%{depth + 1}" for depth in range(9)})
        return Level(template, NUMERALS.get(kind, "decimal"), start, bool(flags & 4), limit if flags & 8 else None), at
