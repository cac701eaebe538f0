"""The structures of a Word 97-2003 file that hold its characters and their formatting. [MS-DOC] names them."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import accumulate, pairwise
from struct import unpack_from
from typing import NamedTuple

from ingest.formats.container import LOCKED
from qa.errors import ReadError

Properties = dict[int, bytes]
"""The operand of each property, by its code."""

STORIES = ("body", "footnotes", "margins", "macros", "comments", "endnotes", "boxes", "margin boxes")
_TABLES = {"Stshf": 1, "PlcffndRef": 2, "PlcffndTxt": 3, "PlcfandRef": 4, "PlcfandTxt": 5, "PlcfSed": 6, "PlcfHdd": 11}
_TABLES |= {"PlcfBteChpx": 12, "PlcfBtePapx": 13, "SttbfFfn": 15, "Dop": 31, "Clx": 33, "GrpXstAtnOwners": 36}
_TABLES |= {"PlcSpaMom": 40, "PlcfendRef": 46, "PlcfendTxt": 47, "PlcftxbxTxt": 56, "PlcfHdrtxbxTxt": 58}
_TABLES |= {"PlfLst": 73, "PlfLfo": 74}
_WORD_97, _ENCRYPTED, _SECOND_TABLE, _ONE_BYTE = 0xC0, 0x100, 0x200, 0x40000000
_PAGE = 512
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, 0, 3)
"""By the top bits of a property's code. Where it is 0, the operand begins with its size."""
_STORED_APART = (0x6646, 0x646B)
_SHORT_CODES = {0x0C: 0x260A, 0x18: 0x2416, 0x19: 0x2417, 0x41: 0x0800, 0x55: 0x0835, 0x57: 0x0837, 0x5C: 0x083C}
_SHORT_CODES |= {0x68: 0x2A48, 0x73: 0x2A53}
"""A fast save may attach one property to a piece of text, under a shorter code."""

TABLE_DEFINITION = 0xD608


class Stretch(NamedTuple):
    """Characters that are formatted alike."""

    position: int
    text: str
    width: int
    """Bytes to a character."""
    offset: int
    properties: Properties
    amended: Properties
    """What a fast save changed, of the characters or of a paragraph that ends in them."""


class WordFile:
    def __init__(self, main: bytes, data: bytes, tables: list[bytes]) -> None:
        """Takes the streams. The file says which of the two `tables` holds."""
        self.main, self.data = main, data
        version, flags = unpack_from("<2xH6xH", self.main)
        if flags & _ENCRYPTED:
            raise ReadError(LOCKED)
        if version < _WORD_97:
            raise ReadError("it is from Word 95 or earlier; save it as .docx")
        self.tables = tables[bool(flags & _SECOND_TABLE)]
        edges = [0, *accumulate(unpack_from("<8i", self.main, 76))]
        self.stories = dict(zip(STORIES, pairwise(edges), strict=True))
        self.properties = cache(self._properties)
        self._pieces, self._amendments = self._piece_table()
        self._characters = list(self._formatting("PlcfBteChpx", 1))
        self._paragraphs = list(self._formatting("PlcfBtePapx", 13))

    def place(self, table: str) -> tuple[int, int]:
        offset, size = unpack_from("<2I", self.main, 154 + 8 * _TABLES[table])
        return offset, size

    def table(self, table: str) -> bytes:
        offset, size = self.place(table)
        return self.tables[offset : offset + size]

    def entries(self, table: str, size: int = 0) -> list[tuple[int, int, bytes]]:
        """A table of ranges: the start and end of each, and its record of `size` bytes."""
        return _ranges(self.table(table), size)

    def stretches(self, start: int, end: int) -> Iterator[Stretch]:
        """The text between two positions, cut wherever its formatting or its place in the file changes."""
        first = max(bisect_right(self._pieces, start, key=lambda piece: piece[0]) - 1, 0)
        for index in range(first, len(self._pieces)):
            piece_start, piece_end, record = self._pieces[index]
            if piece_start >= end:
                return
            address, amendment = unpack_from("<2xIH", record)
            width, base = (1, (address ^ _ONE_BYTE) // 2) if address & _ONE_BYTE else (2, address)
            offset, stop = (base + (at - piece_start) * width for at in (max(start, piece_start), min(end, piece_end)))
            if stop > len(self.main):
                raise ReadError("it is cut short")
            amended = self._amendment(amendment)
            while offset < stop:
                limit, stored = _covering(self._characters, offset)
                limit = min(limit + (limit - offset) % width, stop) if limit else stop
                position, properties = piece_start + (offset - base) // width, self.properties(stored) | amended
                text = self.main[offset:limit].decode("cp1252" if width == 1 else "utf-16-le", "replace")
                yield Stretch(position, text, width, offset, properties, amended)
                offset = limit

    def paragraph(self, offset: int) -> tuple[int, Properties]:
        """The style and properties of the paragraph whose mark lies at this offset."""
        _, stored = _covering(self._paragraphs, offset)
        return int.from_bytes(stored[:2], "little"), self.properties(stored[2:])

    def is_last_of_paragraph(self, character: Stretch) -> bool:
        return _covering(self._paragraphs, character.offset)[0] <= character.offset + character.width

    def _properties(self, stored: bytes) -> Properties:
        found: Properties = {}
        at = 0
        while at + 2 < len(stored):
            code, at = unpack_from("<H", stored, at)[0], at + 2
            if code == TABLE_DEFINITION:
                size, at = max(int.from_bytes(stored[at : at + 2], "little") - 1, 0), at + 2
            elif not (size := _OPERAND_SIZES[code >> 13]):
                size, at = stored[at], at + 1
            found[code], at = stored[at : at + size], at + size
            if code in _STORED_APART:
                found |= self.properties(counted(self.data, number(found, code)))
        return found

    def _piece_table(self) -> tuple[list[tuple[int, int, bytes]], list[bytes]]:
        table, at, amendments = self.table("Clx"), 0, []
        while table[at] == 1:
            amendments.append(counted(table, at + 1))
            at += 3 + len(amendments[-1])
        return _ranges(table[at + 5 :], 8), amendments

    def _amendment(self, code: int) -> Properties:
        if code & 1:
            return self.properties(self._amendments[code >> 1])
        short = code >> 1 & 0x7F
        return {_SHORT_CODES[short]: bytes([code >> 8])} if short in _SHORT_CODES else {}

    def _formatting(self, table: str, size: int) -> Iterator[tuple[int, bytes]]:
        """Where each formatted range of the file ends, and its stored properties."""
        for _, _, record in self.entries(table, 4):
            start = (int.from_bytes(record, "little") & 0x3FFFFF) * _PAGE
            page = self.main[start : start + _PAGE]
            for _, end, entry in _ranges(page[: 4 + page[-1] * (4 + size)], size):
                at = 2 * entry[0]
                if at and size > 1 and not page[at]:
                    yield end, page[at + 2 : at + 2 + 2 * page[at + 1]]
                else:
                    yield end, page[at + 1 : at + (2 * page[at] if size > 1 else 1 + page[at])] if at else b""


def number(properties: Properties, code: int, default: int = 0) -> int:
    operand = properties.get(code)
    return int.from_bytes(operand, "little", signed=len(operand) > 1) if operand else default


def counted(data: bytes, at: int, width: int = 1) -> bytes:
    """What follows a 16-bit count of units that are `width` bytes long."""
    return data[at + 2 : at + 2 + width * int.from_bytes(data[at : at + 2], "little")]


def strings(data: bytes, at: int = 0, gap: int = 0) -> Iterator[tuple[str, int]]:
    """Counted strings, one after another, each with the offset after it."""
    while at < len(data):
        stored = counted(data, at, 2)
        at += 2 + len(stored) + gap
        yield stored.decode("utf-16-le", "replace"), at


def _ranges(data: bytes, size: int) -> list[tuple[int, int, bytes]]:
    if (count := (len(data) - 4) // (4 + size)) < 1:
        return []
    edges, records = unpack_from(f"<{count + 1}i", data), data[4 * (count + 1) :]
    return [(*span, records[index * size : (index + 1) * size]) for index, span in enumerate(pairwise(edges))]


def _covering(ranges: list[tuple[int, bytes]], offset: int) -> tuple[int, bytes]:
    index = bisect_right(ranges, offset, key=lambda each: each[0])
    return ranges[index] if index < len(ranges) else (0, b"")
