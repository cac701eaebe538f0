"""PowerPoint 97-2003 presentations."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from struct import unpack_from

from ingest.content import Content
from ingest.formats import slides
from ingest.formats.flow import Cell, Comment, Part, Table
from ingest.formats.office.compound import streams
from ingest.formats.office.deck import Slide, deck_content
from ingest.formats.office.grid import grid_lines
from ingest.formats.office.ppt_records import Kind, Record, live_records
from ingest.formats.office.ppt_text import Text, texts
from ingest.formats.office.shapes import Box, Shape, arranged

_SLIDES, _NOTES = 0, 2
_FURNITURE = (7, 8, 9, 10)
"""The placeholders of the date, the slide's number, the footer and the header."""
_TABLE_OPTION, _GROUP_OPTIONS, _HIDDEN_SHAPE, _HIDDEN_SLIDE = 0x39F, 0x3BF, 0x20002, 4
_ALIGNED = 8
"""Units of 1/576 inch within which two edges are one."""


@dataclass
class _Page:
    """A slide, or its notes."""

    record: Record
    outline: list[Text]
    """The text of its placeholders, which PowerPoint stores apart from it."""
    fonts: list[str]


def read(path: Path) -> Content:
    with path.open("rb") as file:
        if file.read(2) == b"PK":
            return slides.read(path)
    document, records = live_records(*streams(path, "PowerPoint Document", "Current User"))
    pages, notes = (_pages(document, records, kind) for kind in (_SLIDES, _NOTES))
    return deck_content(_slide(page, notes) for page in pages.values())


def _pages(document: Record, records: dict[int, Record], kind: int) -> dict[int, _Page]:
    """The slides or the pages of notes, in order, by their ids."""
    fonts = [font.text[:32].partition("\0")[0] for font in document.all(Kind.FONT)]
    listed: dict[tuple[int, int], list[Record]] = {}
    following: list[Record] = []
    for record in (r for each in document.all(Kind.SLIDE_LIST) if each.instance == kind for r in each.children):
        if record.kind == Kind.SLIDE_PERSIST:
            reference, key = unpack_from("<I8xI", record.data)
            following = listed[reference, key] = []
        following.append(record)
    pages = {key: _Page(records[reference], texts(each), fonts) for (reference, key), each in listed.items()}
    for header, numbers in pairwise(document.all(Kind.OUTLINE_TEXT_HEADER_9, Kind.TEXT_STYLE_9)):
        if header.kind == Kind.OUTLINE_TEXT_HEADER_9 and (page := pages.get(unpack_from("<I", header.data)[0])):
            for text in page.outline[header.instance :][:1]:
                text.numbers = bytes(numbers.data)
    return pages


def _slide(page: _Page, notes: dict[int, _Page]) -> Slide:
    slide = Slide(hidden=any(flags & _HIDDEN_SLIDE for flags in page.record.numbers(Kind.SLIDE_SHOW_INFO, "<10xH")))
    slide.body = arranged(_shapes(page.record, page, slide.title))
    for remark in page.record.all(Kind.COMMENT):
        fields = {each.instance: each.text for each in remark.all(Kind.STRING)}
        slide.body.append(Comment(fields.get(1, ""), fields.get(0, "")))
    for key in page.record.numbers(Kind.SLIDE_ATOM, "<16xI"):
        if key in notes:
            body = arranged(_shapes(notes[key].record, notes[key], slide.notes))
            slide.notes += body
    return slide


def _shapes(container: Record, page: _Page, title: list[Part]) -> Iterator[Shape]:
    """A group is one shape. The first title goes to `title`."""
    for record in container.all(Kind.GROUP, Kind.SHAPE):
        shape = next(record.all(Kind.SHAPE), record)  # A group's first shape stands for the group.
        options, box = shape.options(), _box(shape)
        if options.get(_GROUP_OPTIONS, 0) & _HIDDEN_SHAPE == _HIDDEN_SHAPE:
            continue
        if record.kind == Kind.GROUP and options.get(_TABLE_OPTION, 0) & 1:
            yield Shape(box, [_table(record, page)])
        elif record.kind == Kind.GROUP:
            yield Shape(box, arranged(_shapes(record, page, title)))
        elif not set(record.numbers(Kind.PLACEHOLDER, "<4xB")).intersection(_FURNITURE):
            for text in _texts(record, page):
                if text.is_title and not title:
                    title += text.parts(page.fonts)
                else:
                    yield Shape(box, text.parts(page.fonts))


def _box(shape: Record) -> Box:
    for anchor in shape.all(Kind.CLIENT_ANCHOR):
        top, left, right, bottom = unpack_from("<4h" if len(anchor.data) < 16 else "<4i", anchor.data)
        return left, top, right, bottom
    return shape.numbers(Kind.CHILD_ANCHOR, "<4i")


def _texts(shape: Record, page: _Page) -> list[Text]:
    for index in shape.numbers(Kind.OUTLINE_TEXT_REFERENCE, "<I"):
        return page.outline[index : index + 1]
    found = texts(record for box in shape.all(Kind.TEXT_BOX) for record in box.children)
    for text, numbers in zip(found, shape.all(Kind.TEXT_STYLE_9), strict=False):
        text.numbers = bytes(numbers.data)
    return found


def _table(group: Record, page: _Page) -> Table:
    """A table is a group of rectangles, and of the lines between them."""
    boxes = {
        box: [part for text in _texts(shape, page) for part in text.parts(page.fonts)]
        for shape in list(group.all(Kind.SHAPE))[1:]
        if (box := shape.numbers(Kind.CHILD_ANCHOR, "<4i")) and min(box[2] - box[0], box[3] - box[1]) > _ALIGNED
    }
    across, down = (grid_lines([edge for box in boxes for edge in box[side::2]], _ALIGNED) for side in (0, 1))
    rows: list[list[Cell]] = [[] for _ in down[1:]]
    for (left, top, right, bottom), parts in sorted(boxes.items(), key=lambda item: item[0]):
        row = bisect_left(down, top)
        columns = bisect_left(across, right) - bisect_left(across, left)
        rows[min(row, len(rows) - 1)].append(Cell(parts, columns, bisect_left(down, bottom) - row))
    return Table(rows)
