"""The records of a PowerPoint 97-2003 file. [MS-PPT] and [MS-ODRAW] name them."""

from collections.abc import Iterator
from enum import IntEnum
from struct import iter_unpack, unpack_from
from typing import NamedTuple

from ingest.formats.container import LOCKED
from qa.errors import ReadError

_ENCRYPTED = 0xF3D1C4DF
_CONTAINER = 0xF


class Kind(IntEnum):
    SLIDE_ATOM = 0x03EF
    SLIDE_PERSIST = 0x03F3
    SLIDE_SHOW_INFO = 0x03F9
    FONT = 0x0FB7
    PLACEHOLDER = 0x0BC3
    OUTLINE_TEXT_REFERENCE = 0x0F9E
    TEXT_HEADER = 0x0F9F
    TEXT_CHARS = 0x0FA0
    TEXT_STYLE = 0x0FA1
    TEXT_BYTES = 0x0FA8
    TEXT_STYLE_9 = 0x0FAC
    OUTLINE_TEXT_HEADER_9 = 0x0FAF
    STRING = 0x0FBA
    SLIDE_LIST = 0x0FF0
    TAG_DATA = 0x138B
    COMMENT = 0x2EE0
    GROUP = 0xF003
    SHAPE = 0xF004
    OPTIONS = 0xF00B
    TEXT_BOX = 0xF00D
    CHILD_ANCHOR = 0xF00F
    CLIENT_ANCHOR = 0xF010
    MORE_OPTIONS = 0xF122


class Record(NamedTuple):
    kind: int
    instance: int
    data: memoryview
    holds_records: bool

    @classmethod
    def at(cls, stream: memoryview, offset: int) -> Record:
        packed, kind, size = unpack_from("<2HI", stream, offset)
        holds_records = packed & 0xF == _CONTAINER or kind in (Kind.TAG_DATA, Kind.TEXT_BOX)
        return cls(kind, packed >> 4, stream[offset + 8 : offset + 8 + size], holds_records)

    @property
    def children(self) -> Iterator[Record]:
        offset = 0
        while self.holds_records and offset + 8 <= len(self.data):
            yield (child := Record.at(self.data, offset))
            offset += 8 + len(child.data)

    @property
    def text(self) -> str:
        return str(self.data, "latin-1" if self.kind == Kind.TEXT_BYTES else "utf-16-le", "replace")

    def all(self, *kinds: Kind) -> Iterator[Record]:
        """The records of these kinds, at any depth, that lie in no other such."""
        for child in self.children:
            yield from [child] if child.kind in kinds else child.all(*kinds)

    def numbers(self, kind: Kind, layout: str) -> tuple[int, ...]:
        """The fields of the first record of a kind, or none."""
        return next((unpack_from(layout, record.data) for record in self.all(kind)), ())

    def options(self) -> dict[int, int]:
        """A shape's properties."""
        tables = self.all(Kind.OPTIONS, Kind.MORE_OPTIONS)
        return {key & 0x3FFF: value for t in tables for key, value in iter_unpack("<HI", t.data[: 6 * t.instance])}


def live_records(stream: bytes, current_user: bytes) -> tuple[Record, dict[int, Record]]:
    """The document, and the records that it refers to. Each save appends to the file, where the old ones stay."""
    token, edit = unpack_from("<12x2I", current_user)
    if token == _ENCRYPTED:
        raise ReadError(LOCKED)
    if edit >= len(stream):
        raise ReadError("it is cut short, or from PowerPoint 95 or earlier; save it as .pptx")
    view, records, seen = memoryview(stream), dict[int, Record](), set()
    (document,) = unpack_from("<24xI", view, edit)
    while edit and edit not in seen:
        seen.add(edit)
        edit, directory = unpack_from("<16x2I", view, edit)
        entries = (value for (value,) in iter_unpack("<I", Record.at(view, directory).data))
        for entry in entries:
            for key, offset in zip(range(entry & 0xFFFFF, (entry & 0xFFFFF) + (entry >> 20)), entries, strict=False):
                if key not in records:
                    records[key] = Record.at(view, offset)
    return records[document], records
