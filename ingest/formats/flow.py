"""The paragraphs, lists, tables and comments that a formatted document is read into, and how they are written."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from ingest import limits
from ingest.content import Content
from ingest.formats.cells import Merged, Strong
from ingest.formats.characters import one_line
from ingest.formats.runs import comment
from ingest.formats.writer import Writer
from qa.errors import ReadError
from qa.text import ITEM

BULLET = "-"

_LONGEST_BOLD_HEADING = 80
_STATEMENT = re.compile(r"[.,;!]$|: \S*\d|[$€£¥☐☒]")
"""A sentence, a total or a choice is bold for emphasis."""
_LONGEST_SUBJECT = 80
_WIDEST_SPAN = 1000


@dataclass(frozen=True, slots=True)
class Paragraph:
    text: str
    label: str = ""
    """The number or bullet before it."""
    depth: int = 0
    """How many lists lie around its own."""
    heading: int = 0
    """A heading's level, from 1."""
    bold: bool = False
    """Whether it is bold throughout, as a heading is that was made by hand."""
    code: bool = False


@dataclass(frozen=True, slots=True)
class Comment:
    text: str
    author: str = ""


@dataclass(frozen=True, slots=True)
class Cell:
    parts: Sequence[Part] = ()
    columns: int = 1
    rows: int = 1
    continues: bool = False
    """Whether it is the lower part of the cell above, in the formats that do not count a cell's rows."""
    header: bool = False
    bold: bool = False


@dataclass(frozen=True, slots=True)
class Table:
    rows: Sequence[Sequence[Cell]]
    caption: str = ""
    layout: bool = False
    """Whether the format says that it only arranges things on the page."""


Part = Paragraph | Comment | Table | Content
"""A Content is another document that lies within this one."""


def write_flow(writer: Writer, parts: Iterable[Part]) -> None:
    """Neighbouring items of a list, and lines of code, become one block."""
    items: list[str] = []
    code: list[str] = []

    def flush() -> None:
        writer.paragraph("\n".join(items))
        writer.code("\n".join(code))
        items.clear()
        code.clear()

    for part in _unwrapped(parts):
        if isinstance(part, Table):
            flush()
            _write_table(writer, part)
        elif isinstance(part, Comment):
            flush()
            writer.paragraph(comment(part.text, part.author))
        elif isinstance(part, Content):
            flush()
            writer.include(part)
        elif part.code:
            if items:
                flush()
            code.append(part.text)
        elif part.text.strip():
            line = one_line(f"{part.label} {part.text}")
            level = part.heading or 6 * _is_bold_heading(part)
            # Only a blank line ends the sentence before a label such as "2.1" or "(a)".
            if code or level or not (part.label and ITEM.match(line)):
                flush()
            if level:
                writer.heading(_labelled(part), level)
            elif part.label:
                items.append("  " * part.depth + line)
            else:
                writer.paragraph("\n".join(map(one_line, part.text.split("\n"))))
        elif " " in (label := one_line(part.label)):  # Such as "Schedule A", which is a heading by itself.
            flush()
            writer.heading(label, part.heading or 6)
    flush()


def as_line(parts: Iterable[Part]) -> str:
    """The text of the parts on one line, without their comments."""
    paragraphs = [part for part in leaves(parts) if isinstance(part, Paragraph)]
    return one_line(" ".join(map(_labelled, paragraphs))) or _lone_number(paragraphs)


def as_item(parts: Sequence[Part], label: str, depth: int = 0) -> list[Part]:
    """Puts a label before the first paragraph that has text, unless that has its own."""
    for index, part in enumerate(parts):
        if isinstance(part, Paragraph) and part.text.strip():
            first = part if part.label else replace(part, label=label, depth=depth)
            return [*parts[:index], first, *parts[index + 1 :]]
    return list(parts)


def leaves(parts: Iterable[Part]) -> Iterator[Paragraph | Comment]:
    """The paragraphs and comments, those in tables too."""
    for part in parts:
        if isinstance(part, Table):
            yield from leaves(inner for row in part.rows for cell in row for inner in cell.parts)
        else:
            yield Paragraph(part.text) if isinstance(part, Content) else part


def _labelled(paragraph: Paragraph) -> str:
    """Leaves out a bullet, which before a figure in a cell would read as a minus sign."""
    unlabelled = paragraph.label == BULLET or not paragraph.text.strip()
    return paragraph.text if unlabelled else f"{paragraph.label} {paragraph.text}"


def _lone_number(parts: Sequence[Part]) -> str:
    """That of a cell which holds an automatic number and nothing else."""
    match parts:
        case [Paragraph(text, label)] if not text.strip():
            return label
    return ""


def _is_bold_heading(paragraph: Paragraph) -> bool:
    if not paragraph.bold or paragraph.label == BULLET:
        return False
    text = one_line(paragraph.text)
    return len(text) <= _LONGEST_BOLD_HEADING and not _STATEMENT.search(text)


def _unwrapped(parts: Iterable[Part]) -> Iterator[Part]:
    """Replaces each table that only arranges other things on the page with those things."""
    for part in parts:
        if not isinstance(part, Table) or not _is_layout(part):
            yield part
            continue
        yield Paragraph(part.caption)
        for row in part.rows:
            filled = [cell.parts for cell in row if cell.parts]
            if len(filled) > 1 and (number := _lone_number(filled[0])):
                filled[:2] = [as_item(filled[1], number)]
            if len(filled) > 1 and all(len(parts) == 1 and _is_prose(parts[0]) for parts in filled):
                yield Paragraph(" | ".join(filter(None, map(as_line, filled))))  # Such as a label and its value.
            else:
                yield from _unwrapped(inner for parts in filled for inner in parts)


def _is_layout(table: Table) -> bool:
    if table.layout or len(table.rows) < 2 or all(len(row) < 2 for row in table.rows):
        return True
    cells = [cell for row in table.rows for cell in row]
    pages = [cell for cell in cells if not all(isinstance(part, Comment) or _is_prose(part) for part in cell.parts)]
    return bool(pages) and not any(cell.header for cell in cells) and 2 * _length(pages) > _length(cells)


def _is_prose(part: Part) -> bool:
    return isinstance(part, Paragraph) and not part.code and part.heading not in (1, 2)


def _length(cells: Iterable[Cell]) -> int:
    return sum(len(part.text) for cell in cells for part in leaves(cell.parts))


def _write_table(writer: Writer, table: Table) -> None:
    writer.paragraph(table.caption)
    headed = len(table.rows[0]) > 1 and all(cell.header for cell in table.rows[0])
    writer.table(_without_slivers(list(_grid(table))), caption=table.caption, headed=headed)
    for row in table.rows:
        for cell in row:
            for part in _unwrapped(cell.parts):
                if isinstance(part, Table):
                    _write_table(writer, part)
                elif isinstance(part, Comment):  # It comes after the table, so it has to name its cell.
                    subject = " | ".join(dict.fromkeys(filter(None, (_cell_text(row[0]), _cell_text(cell)))))
                    writer.paragraph(comment(part.text, part.author, subject[:_LONGEST_SUBJECT]))


def _cell_text(cell: Cell) -> str:
    """Without the tables in it, which come after their own so as to keep their column names."""
    parts = [part for part in _unwrapped(cell.parts) if isinstance(part, Paragraph | Content)]
    strong = cell.header or cell.bold or all(isinstance(part, Paragraph) and part.bold for part in parts)
    return Strong(as_line(parts)) if strong and parts else as_line(parts)


def _without_slivers(grid: list[list[str]]) -> list[list[str]]:
    """Leaves out the columns in which no text begins. They only make room for edges that do not line up."""
    used = {index for row in grid for index, text in enumerate(row) if text and not isinstance(text, Merged)}
    return [[text for index, text in enumerate(row) if index in used] for row in grid]


def _grid(table: Table) -> Iterator[list[str]]:
    hanging: dict[int, tuple[str, int]] = {}  # For each column, a cell from above and the last row that it reaches.
    # Rows that all have as many cells are read column by column, even where their edges were dragged apart.
    even = len(set(map(len, table.rows))) == 1 and all(cell.rows < 2 for row in table.rows for cell in row)
    widest, size = 1 if even else _WIDEST_SPAN, 0
    for number, row in enumerate(table.rows):
        cells: list[str] = []
        for cell in [*row, None]:
            while (above := hanging.get(len(cells))) and above[1] >= number:
                cells.append(above[0])
            if cell is not None:
                text = above[0] if cell.continues and above else _cell_text(cell)
                for value in [text] + [Merged(text)] * (min(cell.columns, widest) - 1):
                    hanging[len(cells)] = value, number + cell.rows - 1
                    cells.append(value)
        if (size := size + len(cells)) > limits.CELLS:
            raise ReadError(f"it has a table of over {limits.CELLS:,} cells; split it")
        yield cells
