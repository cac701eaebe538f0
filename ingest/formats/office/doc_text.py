"""Reads the stories of a Word 97-2003 file."""

import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from struct import unpack_from

from ingest.content import Content
from ingest.formats.flow import Comment, Part, as_line
from ingest.formats.office.doc_file import TABLE_DEFINITION, Properties, Stretch, WordFile, counted, number, strings
from ingest.formats.office.doc_styles import DELETED, HIDDEN, NUMERALS, Numbering, Styles
from ingest.formats.office.grid import RowShape, TableStack
from ingest.formats.office.margins import Margins
from ingest.formats.office.story import BODY_TEXT, Form, Look, Story

_IN_TABLE, _ROW_END, _TABLE_DEPTH, _INNER_CELL_END, _INNER_ROW_END = 0x2416, 0x2417, 0x6649, 0x244B, 0x244C
_OUTLINE, _HEADER_ROW, _OWN_FIRST_PAGE = 0x2640, 0x3404, 0x300A
_SYMBOL, _DATA_OFFSET, _HOLDS_DATA = 0x6A09, 0x6A03, 0x0806
_NOTE_PROPERTIES = ((0x5040, 0x503F, 0x303C), (0x5042, 0x5041, 0x303E))
"""A section's number format, start and restart, for footnotes and for endnotes."""
_NOTE_OFFSETS = ((492, 2), (494, 52))
"""Where the document's own format lies, and its start with its restart."""
_PIECE = re.compile(r"[\x00-\x1f]|[^\x00-\x1f]+")
_CHARACTERS = {"\t": "\t", "\x0b": "\n", "\x0c": "\n", "\x0e": "\n", "\x1e": "-"}
_SEPARATORS = 6
"""The stories that come before those of the first section's headers and footers."""
_UNSET = 25
"""The result of a form field that has its default value."""

Range = tuple[int, int]


class Document:
    def __init__(self, file: WordFile) -> None:
        self.file, self.styles, self.margins = file, Styles(file), Margins()
        self.numbering = Numbering(file, self.styles)
        self._authors = [author for author, _ in strings(file.table("GrpXstAtnOwners"))]
        self.remarks = {
            position: (story, record, text)
            for story, kind, size in (("footnotes", "fnd", 2), ("endnotes", "end", 2), ("comments", "and", 30))
            for (position, _, record), (text, _) in zip(
                file.entries(f"Plcf{kind}Ref", size), self._ranges(story, f"Plcf{kind}Txt"), strict=False
            )
        }
        """The notes and comments that have not been called yet, by the position of the call."""
        self._shapes = {position: record[:4] for position, _, record in file.entries("PlcSpaMom", 26)}
        self._boxes = dict(self._text_boxes("boxes", "PlcftxbxTxt"))
        self._sections = [
            (start, file.properties(counted(file.main, at)) if (at := unpack_from("<2xi", record)[0]) > 0 else {})
            for start, _, record in file.entries("PlcfSed", 12)
        ]
        self._sections_ahead = deque(self._sections)

    def content(self) -> Content:
        body = self.read(self.file.stories["body"])
        for box in list(self._boxes.values()):  # Those in a group of shapes have no anchor of their own.
            body += self.read(box)
        for place, text in self._margin_stories():
            self.margins.add(place, self.read(text, margin=True))
        return self.margins.around(body)

    def read(self, text: Range, margin: bool = False) -> list[Part]:
        return _Reader(self, margin).parts(text)

    def reach(self, position: int) -> None:
        """Numbers notes as the section at this position does."""
        while self._sections_ahead and self._sections_ahead[0][0] <= position:
            _, section = self._sections_ahead.popleft()
            self.margins.begin_section()
            both = self.margins.footnotes, self.margins.endnotes
            for series, (style, start, restart), offsets in zip(both, _NOTE_PROPERTIES, _NOTE_OFFSETS, strict=True):
                usual, packed = (int.from_bytes(self.file.table("Dop")[at : at + 2], "little") for at in offsets)
                series.style = NUMERALS.get(number(section, style, usual), "decimal")
                series.start = number(section, start, packed >> 2 or 1)
                series.restarts = number(section, restart, packed & 3) == 1

    def box_at(self, position: int) -> Range | None:
        return self._boxes.pop(self._shapes.get(position, b""), None)

    def author(self, record: bytes) -> str:
        return "".join(self._authors[unpack_from("<20xH", record)[0] :][:1])

    def _ranges(self, story: str, table: str, size: int = 0) -> Iterator[tuple[Range, bytes]]:
        base, limit = self.file.stories[story]
        for start, end, record in self.file.entries(table, size):
            yield (base + start, min(base + end, limit)), record

    def _text_boxes(self, story: str, table: str) -> Iterator[tuple[bytes, Range]]:
        """Each with its shape's id. The last entry, and those that are free for reuse, are no boxes."""
        return ((record[14:18], text) for text, record in list(self._ranges(story, table, 22))[:-1] if not record[8])

    def _margin_stories(self) -> Iterator[tuple[str, Range]]:
        """Word keeps the header of first or even pages, with its old text, after they are told to have none."""
        even = bool(int.from_bytes(self.file.table("Dop")[:1]) & 1)
        first = any(number(section, _OWN_FIRST_PAGE) for _, section in self._sections)
        kinds = [("header", even), ("header", True), ("footer", even), ("footer", True)]
        kinds += [("header", first), ("footer", first)]
        for index, (text, _) in enumerate(islice(self._ranges("margins", "PlcfHdd"), _SEPARATORS, None)):
            place, shown = kinds[index % len(kinds)]
            if shown:
                yield place, text
        yield from (("header", text) for _, text in self._text_boxes("margin boxes", "PlcfHdrtxbxTxt"))


class _Reader:
    """Reads one story."""

    def __init__(self, document: Document, margin: bool) -> None:
        self._document, self._story, self._tables = document, Story(margin), TableStack()

    def parts(self, text: Range) -> list[Part]:
        paragraph: list[Stretch] = []
        file = self._document.file
        for stretch in file.stretches(*text):
            for piece in _pieces(stretch):
                paragraph.append(piece)
                # One character stands for a page break within a paragraph, and for the end of a section.
                if piece.text in "\r\x07" or (piece.text == "\x0c" and file.is_last_of_paragraph(piece)):
                    self._paragraph(paragraph)
                    paragraph = []
        if paragraph:
            self._paragraph(paragraph)
        self._tables.add(self._story.take(), 0)
        return self._tables.finish()

    def _paragraph(self, pieces: list[Stretch]) -> None:
        mark, styles = pieces[-1], self._document.styles
        index, own = self._document.file.paragraph(mark.offset)
        style = styles.style(index)
        properties = style.paragraph | own | mark.amended
        for piece in pieces:
            self._write(piece, styles.look(piece.properties, index))
        depth = number(properties, _TABLE_DEPTH, number(properties, _IN_TABLE))
        if number(properties, _ROW_END) or number(properties, _INNER_ROW_END):
            self._tables.end_row(depth, _row_shape(properties))
            return
        ends_cell = mark.text == "\x07" or number(properties, _INNER_CELL_END)
        unseen = number(mark.properties, DELETED) or number(mark.properties, HIDDEN) or mark.text == "\x0c"
        if self._story.has_text or not unseen:
            label, list_depth = self._document.numbering.label(properties)
            self._story.end_paragraph(style.name, number(properties, _OUTLINE, BODY_TEXT), label, list_depth)
        self._tables.add(self._story.take(), depth)
        if ends_cell:
            self._tables.end_cell(depth)

    def _write(self, piece: Stretch, look: Look) -> None:
        story, text = self._story, piece.text
        if piece.position in self._document.remarks:
            self._remark(piece, look)
        if symbol := piece.properties.get(_SYMBOL):
            font, code = unpack_from("<2H", symbol)
            story.write(chr(code) * len(text), look._replace(font=self._document.styles.font(font)))
        elif text >= " " or text in _CHARACTERS:
            in_code = story.fields and not story.fields[-1].in_result and not number(piece.properties, DELETED)
            story.write(_CHARACTERS.get(text, text), Look() if in_code else look)
        elif text == "\x13":
            story.begin_field()
        elif text == "\x14":
            story.begin_result()
        elif text == "\x15":
            story.end_field(look)
        elif text == "\x01" and _awaits_form(story) and number(piece.properties, _HOLDS_DATA):
            story.fields[-1].form = _form(self._document.file.data, number(piece.properties, _DATA_OFFSET))
        elif text == "\x08" and (box := self._document.box_at(piece.position)) and not look.gone:
            story.anchor(self._document.read(box))

    def _remark(self, call: Stretch, look: Look) -> None:
        story, record, text = self._document.remarks.pop(call.position)
        if number(call.properties, DELETED):
            return
        parts = self._document.read(text)
        if story == "comments":
            self._story.anchor([Comment(as_line(parts), self._document.author(record))])
        else:
            self._document.reach(call.position)
            mark = self._document.margins.note(parts, story == "endnotes", call.text == "\x02", look.gone)
            self._story.write(mark, Look(bold=True))


def _pieces(stretch: Stretch) -> Iterator[Stretch]:
    """Sets each control character apart."""
    position, offset = stretch.position, stretch.offset
    for text in _PIECE.findall(stretch.text):
        yield stretch._replace(position=position, text=text, offset=offset)
        count = len(text.encode("utf-16-le")) // 2
        position, offset = position + count, offset + count * stretch.width


def _row_shape(properties: Properties) -> RowShape:
    definition = properties.get(TABLE_DEFINITION) or bytes(3)
    count = definition[0]
    cells = definition[3 + 2 * count :]
    flags = [cells[at] for at in range(0, len(cells), 20)]
    return RowShape(
        list(unpack_from(f"<{count + 1}h", definition, 1)),
        {index for index, each in enumerate(flags) if each & 3 == 2},
        {index for index, each in enumerate(flags) if each >> 5 & 3 == 1},
        bool(number(properties, _HEADER_ROW)),
    )


def _awaits_form(story: Story) -> bool:
    """Other fields, such as links, have data of other kinds."""
    return bool(story.fields) and story.fields[-1].kind in ("FORMCHECKBOX", "FORMDROPDOWN")


def _form(data: bytes, at: int) -> Form:
    size, header = unpack_from("<IH", data, at)
    stored = data[at + header : at + size]
    (bits,) = unpack_from("<4xH", stored)
    _, at = next(strings(stored, 10, gap=2))
    (default,) = unpack_from("<H", stored, at)
    *_, (_, at) = islice(strings(stored, at + 2, gap=2), 5)
    choices = [choice for choice, _ in strings(stored, at + 6)]
    return Form(default if (result := bits >> 2 & 0x1F) == _UNSET else result, choices)
