"""Writes pages of placed lines as headings, paragraphs, code and tables."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from ingest.content import Content
from ingest.formats.layout.continuation import OpenTable, continuation, last_table
from ingest.formats.layout.furniture import without_furniture
from ingest.formats.layout.grids import Grid, split_grids
from ingest.formats.layout.page import Line, Page, usual_size
from ingest.formats.layout.paragraphs import LIST_ITEM, flow, paragraphs, vocabulary
from ingest.formats.writer import Writer
from qa.errors import ReadError

_UNREAD = "illegible, or in a script that the OCR reads only where Tesseract and its language are installed"
_LONGEST_HEADING = 150
_LARGER = 1.13
_TABLE_TITLE = re.compile(r"(?:Table|Tabelle|Tableau|Tabla|表) ?\d", re.IGNORECASE)
_NO_HEADING = re.compile(r"[.,;]$|。|^[^\w§]|^[a-z]+ ")


@dataclass(frozen=True)
class _Type:
    """How a document is set, against which its headings and code stand out."""

    body_size: float
    heading_sizes: list[int]
    """Largest first."""
    bold_marks: bool
    monospace_marks: bool

    @classmethod
    def of(cls, lines: list[Line]) -> Self:
        body_size = usual_size(lines)
        sizes = sorted({round(line.size) for line in lines if line.size > body_size * _LARGER}, reverse=True)
        # In a document typed wholly in one such face, the face marks nothing.
        bold, monospace = sum(line.bold for line in lines), sum(line.monospace for line in lines)
        return cls(body_size, sizes, bold < 0.7 * len(lines), monospace < 0.8 * len(lines))

    def heading_level(self, lines: list[Line], text: str) -> int:
        """Zero for lines that are no heading."""
        if len(lines) > 3 or len(text) > _LONGEST_HEADING or not re.search(r"[^\W\d_]{2}", text):
            return 0
        if _NO_HEADING.search(text) or _TABLE_TITLE.match(text):
            return 0
        size = lines[0].size
        if size > self.body_size * _LARGER:
            return min(self.heading_sizes.index(round(size)) + 1, 5)
        bold = self.bold_marks and all(line.bold for line in lines)
        marked = bold or (len(lines) == 1 and _is_capitals(text))
        return self.lowest_level if marked and size > self.body_size * 0.85 else 0

    @property
    def lowest_level(self) -> int:
        return min(len(self.heading_sizes) + 1, 6)


def compose(pages: Sequence[Page], *, numbered: bool = True) -> Content:
    """`numbered` is false for a lone picture, which has no page to cite."""
    typeset = _Type.of([line for page in pages if not page.scanned for line in page.lines])
    words = vocabulary([line for page in pages for line in page.lines])
    writer, table = Writer(), OpenTable([], "", False)
    for number, page in enumerate(without_furniture(pages, typeset.body_size), 1):
        writer.page = number if numbered else None
        table = _write_page(writer, page, _Type.of(page.lines) if page.scanned else typeset, words, table)
    content = writer.content()
    unread = [number for number, page in enumerate(pages, 1) if page.unread]
    if unread and not content.blocks:
        raise ReadError(f"its text is {_UNREAD}")
    places = (f" on page {number}" * numbered for number in unread)
    return replace(content, problems=tuple(f"text{place} is not read: it is {_UNREAD}" for place in places))


def _write_page(writer: Writer, page: Page, style: _Type, words: set[str], table: OpenTable) -> OpenTable:
    """Takes the table that the page before ends with, and returns the one that this page does."""
    if carried := continuation(table, page.lines, style.body_size):
        start, rest = carried
        parts = [*paragraphs(page.lines[:start]), rest, *_parts(page.lines[start + len(rest.lines) :])]
    else:
        parts = _parts(page.lines)
    text = caption = ""
    for part in parts:
        if isinstance(part, Grid):
            caption = table.caption if part.headed else text if _TABLE_TITLE.match(text) and len(text) < 200 else ""
            writer.table(part.rows, caption=caption, headed=part.headed)
            continue
        if page.scanned and _opens_with_heading(part):
            writer.heading(part[0].text, style.lowest_level)
            part = part[1:]
        text = flow(part, words)
        if style.monospace_marks and all(line.monospace for line in part):
            writer.code(_listing(part))
        elif level := style.heading_level(part, text):
            writer.heading(text, level)
        else:
            writer.paragraph(text)
    writer.paragraph("\n".join(page.notes))
    lines, is_cut = last_table(page, [part for part in parts if isinstance(part, Grid)])
    return OpenTable(table.lines if carried and lines is carried[1].lines else lines, caption, is_cut)


def _parts(lines: Sequence[Line]) -> list[Grid | list[Line]]:
    """The paragraphs and tables in order. A table drawn after the text below it is moved up to where it stands."""
    parts: list[Grid | list[Line]] = []
    for part in split_grids(lines):
        if not isinstance(part, Grid):
            parts += paragraphs(part)
            continue
        index, first = len(parts), part.lines[0]
        while index and _is_below(parts[index - 1], first):
            index -= 1
        parts.insert(index, part)
    return parts


def _is_below(part: Grid | list[Line], other: Line) -> bool:
    line = part.lines[0] if isinstance(part, Grid) else part[0]
    return line.top > other.bottom and line.left < other.right and other.left < line.right + 5 * line.size


def _opens_with_heading(lines: list[Line]) -> bool:
    """OCR does not tell bold type, so a heading shows only as a short first line over full ones."""
    if len(lines) < 3 or LIST_ITEM.match(lines[0].text) or _NO_HEADING.search(lines[0].text):
        return False
    short = lines[0].right - lines[0].left < 0.75 * (lines[1].right - lines[1].left)
    return short and lines[0].text[-1].isalnum() and lines[1].text[0].isupper() and len(lines[1].text) > 40


def _is_capitals(text: str) -> bool:
    return text.isupper() and 2 * sum(map(str.isupper, text)) > len(text) > 5


def _listing(lines: list[Line]) -> str:
    left = min(line.left for line in lines)
    return "\n".join(" " * min(round((line.left - left) / (0.6 * line.size)), 40) + line.text for line in lines)
