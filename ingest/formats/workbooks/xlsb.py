"""Excel's binary workbooks, whose parts are streams of numbered records, as [MS-XLSB] describes them."""

import struct
from collections.abc import Iterator
from enum import IntEnum

from xlrd import error_text_from_code

from ingest import limits
from ingest.formats.number_format import BUILT_IN, GENERAL
from ingest.formats.office.package import Member
from ingest.formats.workbooks.overlays import add_overlays, sheet_part
from ingest.formats.workbooks.sheet import Area, Comment, Font, RichText, Sheet, Style, binary_font, rich_text


class _Record(IntEnum):
    ROW = 0
    SHARED_STRING = 19
    FONT = 43
    FORMAT = 44
    STYLE = 47
    PROPERTIES = 153
    SHEET = 156
    MERGED = 176
    CELL_STYLES = 617
    AUTHOR = 632
    COMMENT = 635
    COMMENT_TEXT = 637


_CONSTANTS = ("blank", "packed", "error", "bool", "number", "text", "shared")
_CELLS = dict(enumerate((*_CONSTANTS, "text", "number", "bool", "error"), 1)) | {62: "rich"}
_NEXT_CELLS = dict(enumerate(_CONSTANTS, 12))
"""These name no column, and follow the cell before them."""


def sheets(workbook: Member) -> Iterator[Sheet]:
    book = _Workbook(workbook)
    for kind, data in _records(workbook):
        if kind == _Record.SHEET:
            link, end = _string(data, 8)
            if link:
                yield book.sheet(_string(data, end)[0], sheet_part(workbook, link))
                limits.on_page.get()()


class _Workbook:
    def __init__(self, part: Member) -> None:
        self._part = part
        self._fonts: list[Font] = []
        self._styles: list[Style] = []
        self._read_styles()
        records = _records(part.by_kind("sharedStrings"))
        self._strings = [self._rich(data) for kind, data in records if kind == _Record.SHARED_STRING]

    def sheet(self, name: str, part: Member) -> Sheet:
        sheet, row, column = Sheet(name), 0, -1
        for kind, data in _records(part):
            if kind == _Record.ROW:
                row, column = _integer(data), -1
            elif kind == _Record.MERGED:
                top, bottom, left, right = struct.unpack_from("<4I", data)
                sheet.merged.append(Area(top, left, bottom, right))
            elif holds := _CELLS.get(kind) or _NEXT_CELLS.get(kind):
                column, data = (_integer(data), data[4:]) if kind in _CELLS else (column + 1, data)
                index = _integer(data) & 0xFFFFFF
                style = self._styles[index] if index < len(self._styles) else Style()
                sheet.put(row, column, style.show(self._value(holds, data[4:])))
        self._add_comments(sheet, part)
        add_overlays(sheet, part, self._part)
        return sheet

    def _read_styles(self) -> None:
        codes, for_cells = dict(BUILT_IN), False
        from_1904 = any(kind == _Record.PROPERTIES and data[0] & 1 for kind, data in _records(self._part))
        for kind, data in _records(self._part.by_kind("styles")):
            if kind == _Record.FORMAT:
                codes[struct.unpack_from("<H", data)[0]] = _string(data, 2)[0]
            elif kind == _Record.FONT:
                _, flags, weight, escapement = struct.unpack_from("<4H", data)
                self._fonts.append(binary_font(bool(flags & 8), escapement, weight))
            elif kind == _Record.CELL_STYLES:
                for_cells = True
            elif kind == _Record.STYLE and for_cells:
                _, code, font = struct.unpack_from("<3H", data)
                self._styles.append(Style(codes.get(code, GENERAL), self._font(font), from_1904))

    def _add_comments(self, sheet: Sheet, part: Member) -> None:
        authors: list[str] = []
        author, row, column = "", 0, 0
        for kind, data in _records(part.by_kind("comments")):
            if kind == _Record.AUTHOR:
                authors.append(_string(data, 0)[0])
            elif kind == _Record.COMMENT:
                index, row, _, column = struct.unpack_from("<4I", data)
                author = "".join(authors[index : index + 1])
            elif kind == _Record.COMMENT_TEXT:
                sheet.comments[row, column] = [Comment(Style().show(self._rich(data)), author)]

    def _font(self, index: int) -> Font:
        return self._fonts[index] if index < len(self._fonts) else Font()

    def _value(self, holds: str, data: bytes) -> float | str | RichText:
        match holds:
            case "packed":
                (bits,) = struct.unpack_from("<i", data)
                number: float = bits >> 2 if bits & 2 else struct.unpack("<d", struct.pack("<4xi", bits & ~3))[0]
                return number / 100 if bits & 1 else number
            case "number":
                return float(struct.unpack_from("<d", data)[0])
            case "shared":
                return self._strings[_integer(data)]
            case "text":
                return _string(data, 0)[0]
            case "rich":
                return self._rich(data)
            case "bool":
                return bool(data[0])
            case "error":
                return str(error_text_from_code.get(data[0], "#N/A"))
        return ""

    def _rich(self, data: bytes) -> str | RichText:
        text, end = _string(data, 1)
        runs = data[end + 4 : end + 4 + 4 * _integer(data[end:])] if data[0] & 1 else b""
        return rich_text(text, [(offset, self._font(font)) for offset, font in struct.iter_unpack("<2H", runs)])


def _records(part: Member | None) -> Iterator[tuple[int, bytes]]:
    data, at = part.archive.read(part.name) if part else b"", 0
    while at < len(data):
        kind, at = _varint(data, at)
        size, at = _varint(data, at)
        yield kind, data[at : at + size]
        at += size


def _varint(data: bytes, at: int) -> tuple[int, int]:
    number = 0
    for count, byte in enumerate(data[at : at + 4]):
        number |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return number, at + count + 1
    raise ValueError("a record is cut short")


def _integer(data: bytes) -> int:
    return int.from_bytes(data[:4], "little")


def _string(data: bytes, at: int) -> tuple[str, int]:
    """A string, and where it ends."""
    length = max(struct.unpack_from("<i", data, at)[0], 0)
    return data[at + 4 : (end := at + 4 + 2 * length)].decode("utf-16-le", "replace"), end
