"""The paragraphs of a text box in a PowerPoint 97-2003 file."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from io import BytesIO
from itertools import pairwise

from ingest.formats.flow import BULLET, Part
from ingest.formats.office.ppt_records import Kind, Record
from ingest.formats.office.slide_numbers import SlideNumbers
from ingest.formats.office.story import Look, Story
from ingest.formats.office.symbols import is_private

# The fields that a mask may announce, in their stored order: the mask's bits for each, and its size.
_BULLET_FLAGS, _TABS, _STYLE_FLAGS, _FONT, _SYMBOL_FONT, _POSITION = 0xF, 1 << 20, 0xFFFF, 1 << 16, 1 << 23, 1 << 19
_PARAGRAPH_FIELDS = {_BULLET_FLAGS: 2, 1 << 7: 2, 1 << 4: 2, 1 << 6: 2, 1 << 5: 4, 1 << 11: 2, 1 << 12: 2, 1 << 13: 2}
_PARAGRAPH_FIELDS |= {1 << 14: 2, 1 << 8: 2, 1 << 10: 2, 1 << 15: 2, _TABS: 2, 1 << 16: 2, 7 << 17: 2, 1 << 21: 2}
_CHARACTER_FIELDS = {_STYLE_FLAGS: 2, _FONT: 2, 1 << 21: 2, 1 << 22: 2, _SYMBOL_FONT: 2, 1 << 17: 2, 1 << 18: 4}
_CHARACTER_FIELDS |= {_POSITION: 2}
_MASK, _DEPTH = 0, -1
_HAS_NUMBER, _SCHEME = 1 << 25, 1 << 24
_NUMBER_FIELDS = {1 << 23: 2, _HAS_NUMBER: 2, _SCHEME: 4}
_LATER_FIELDS = ({1 << 20: 4}, {1: 2, 2: 2, 4: 2, 1 << 6: 2, 1 << 5: 4})
_SCHEMES = (
    *("alphaLcPeriod", "alphaUcPeriod", "arabicParenR", "arabicPeriod", "romanLcParenBoth", "romanLcParenR"),
    *("romanLcPeriod", "romanUcPeriod", "alphaLcParenBoth", "alphaLcParenR", "alphaUcParenBoth", "alphaUcParenR"),
    *("arabicParenBoth", "arabicPlain", "romanUcParenBoth", "romanUcParenR"),
)
_USUAL_SCHEME = 1 << 16 | 3
"""From 1, as "1."."""
_FIELDS = (0x0FD8, 0x0FF7, 0x0FF8, 0x0FF9, 0x0FFA)
"""The records that put a slide's number, a date, the header or the footer in place of an asterisk."""
_TITLES, _BODIES = (0, 6), (1, 7, 8)


@dataclass
class Text:
    """A text box's records."""

    kind: int
    characters: str = ""
    style: bytes = b""
    numbers: bytes = b""

    @property
    def is_title(self) -> bool:
        return self.kind in _TITLES

    def parts(self, fonts: Sequence[str]) -> list[Part]:
        units = self.characters.encode("utf-16-le")  # Lengths count these.
        stream, length = BytesIO(self.style), len(units) // 2
        paragraphs = _Runs.read(stream, length, _PARAGRAPH_FIELDS, 2)
        runs = _Runs.read(stream, length, _CHARACTER_FIELDS, 0)
        schemes = list(_schemes(self.numbers))
        story, numbers, start = Story(), SlideNumbers(), 0
        for line in self.characters.split("\r"):
            end = start + len(line.encode("utf-16-le")) // 2
            for first, last in pairwise([start, *runs.ends_within(start, end), end]):
                text = units[2 * first : 2 * last].decode("utf-16-le", "replace").replace("\v", " ")
                story.write(text, _look(runs.at(first), text, fonts))
            paragraph, index = paragraphs.at(start), runs.at(start).get(_STYLE_FLAGS, 0) >> 10 & 0xF
            bulleted = paragraph[_BULLET_FLAGS] & 1 if paragraph.get(_MASK, 0) & 1 else self.kind in _BODIES
            scheme = schemes[index] if bulleted and index < len(schemes) else ("", 1)
            depth = min(paragraph.get(_DEPTH, 0), 8)
            label = numbers.label(depth, *scheme) if line.strip() else ""
            story.end_paragraph(label=label or (BULLET if bulleted else ""), depth=depth)
            start = end + 1
        return story.take()


def texts(records: Iterable[Record]) -> list[Text]:
    """The texts in a sequence of records, where each begins at its header."""
    found: list[Text] = []
    for record in records:
        if record.kind == Kind.TEXT_HEADER:
            found.append(Text(record.data[0]))
        elif found and record.kind in (Kind.TEXT_CHARS, Kind.TEXT_BYTES):
            found[-1].characters = record.text
        elif found and record.kind == Kind.TEXT_STYLE:
            found[-1].style = bytes(record.data)
        elif found and record.kind in _FIELDS:
            text, at = found[-1].characters, int.from_bytes(record.data[:4], "little")
            found[-1].characters = text[:at] + text[at : at + 1].replace("*", " ") + text[at + 1 :]
    return found


@dataclass
class _Runs:
    """The stretches of a text that are formatted alike."""

    ends: list[int] = field(default_factory=list)
    values: list[dict[int, int]] = field(default_factory=list)

    @classmethod
    def read(cls, stream: BytesIO, length: int, fields: dict[int, int], depth_size: int) -> _Runs:
        runs, end = cls(), 0
        while end <= length and (count := _number(stream, 4)) > 0:
            runs.ends.append(end := end + count)
            runs.values.append({_DEPTH: _number(stream, depth_size)} | _masked(stream, fields))
        return runs

    def at(self, position: int) -> dict[int, int]:
        index = bisect_right(self.ends, position)
        return self.values[index] if index < len(self.values) else {}

    def ends_within(self, start: int, end: int) -> list[int]:
        return self.ends[bisect_right(self.ends, start) : bisect_right(self.ends, end)]


def _number(stream: BytesIO, size: int) -> int:
    return int.from_bytes(stream.read(size), "little")


def _masked(stream: BytesIO, fields: dict[int, int]) -> dict[int, int]:
    found = {_MASK: _number(stream, 4)}
    for bits, size in fields.items():
        if found[_MASK] & bits:
            found[bits] = _number(stream, size)
            if fields is _PARAGRAPH_FIELDS and bits == _TABS:
                stream.read(4 * found[bits])
    return found


def _schemes(data: bytes) -> Iterator[tuple[str, int]]:
    """PowerPoint 2000 added numbered lists, in records of their own that the runs refer to."""
    stream = BytesIO(data)
    while stream.tell() < len(data):
        found = _masked(stream, _NUMBER_FIELDS)
        for fields in _LATER_FIELDS:
            _masked(stream, fields)
        start, scheme = divmod(found.get(_SCHEME, _USUAL_SCHEME), 1 << 16)
        yield (_SCHEMES[scheme if scheme < len(_SCHEMES) else 3] if found.get(_HAS_NUMBER) else ""), start


def _look(values: dict[int, int], text: str, fonts: Sequence[str]) -> Look:
    font = values.get(_SYMBOL_FONT if is_private(text) else _FONT, len(fonts))
    rise = values.get(_POSITION, 0)
    return Look(
        position="sub" if rise >= 0x8000 else "super" if rise else "",
        font=fonts[font] if font < len(fonts) else "",
    )
