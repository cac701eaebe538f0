"""Turns a grid of cells, from any format, into row blocks that carry their column names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median_high

from ingest import limits
from ingest.content import Block
from ingest.formats.cells import is_strong
from ingest.formats.characters import one_line
from ingest.formats.header import column_kinds, column_names, header_depth, kind, names_year, reads_as_value
from qa.errors import ReadError

_LONGEST_CAPTION = 200
_LONGEST_PREAMBLE = 20
_FIELD = re.compile(r"[^\W\d][^:]{0,25}: .*\d")
"""A label with its value, such as "Due: 3 April"."""
_TOTAL = re.compile(r"(sub)?total\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Row:
    """A row of a grid, and where it stands in the document's text. Its cells have no white space around them."""

    cells: Sequence[str]
    start: int
    end: int
    number: int
    """As a spreadsheet shows it: from 1, counting the header and empty rows."""


def table_blocks(
    rows: Sequence[Row], *, caption: str = "", page: int | None = None, place: str | None = None, headed: bool = False
) -> list[Block]:
    """Returns a block for each filled row but the header's. Titles, labels and notes are paragraphs.

    `place` may hold "{row}", for the row's number, or "{item}", for its number when the first row is not counted.
    `headed` says that the format itself makes the first row a header.
    """

    caption, place = one_line(caption), place and one_line(place)

    def where(row: Row) -> str | None:
        return place and place.replace("{row}", str(row.number)).replace("{item}", str(row.number - 1))

    def paragraph(row: Row) -> Block:
        return Block(row.start, row.end, page=page, place=where(row))

    blocks: list[Block] = []
    tables = list(_tables(rows))
    if len(tables) > 1 and not headed and _is_letterhead(tables[0], tables[1]):
        blocks += map(paragraph, tables.pop(0))
    for table in tables:
        lead = 0 if headed else _preamble_length(table)
        blocks += map(paragraph, table[:lead])
        titles = [text for row in table[:lead] if 0 < len(text := _lone_text(row.cells)) <= _LONGEST_CAPTION]
        title = "; ".join(titles[:3]) or caption
        end = _end_of_rows(table, lead)
        body = _squared(table[lead:end])
        if not body:
            continue
        grid = [row.cells for row in body]
        depth = max(header_depth(grid), headed and len(grid) > 1)
        names = column_names(grid[:depth]) if depth else [""] * len(grid[0])
        kinds = column_kinds([cells for cells in grid[depth : depth + 100] if cells[0]])
        statement = _is_statement(names, grid[depth:])
        if depth == 1 and not headed and _may_be_data(grid):
            blocks.append(paragraph(body[0]))
            names = [
                "" if _FIELD.match(name) and _FIELD.match(cell) else name
                for name, cell in zip(names, grid[1], strict=True)
            ]
        label = ""
        for row in body[depth:]:
            if _is_label(row.cells, statement):
                label = _lone_text(row.cells)
                blocks.append(paragraph(row))
            elif depth and row.cells == grid[0]:
                blocks.append(paragraph(row))  # The header again, as on each page of a printout.
            else:
                cells = _named(row.cells, names, kinds)
                under = f"{title}; {label}" if title and label else title or label
                blocks.append(Block(row.start, row.end, "row", 0, page, where(row), cells, under))
                if label and (_TOTAL.match(row.cells[0]) or (statement and _is_bare_sum(row.cells))):
                    label = ""
        blocks += map(paragraph, table[end:])
    return blocks


def _named(cells: Sequence[str], names: list[str], kinds: list[str]) -> tuple[tuple[str, str], ...]:
    """A label such as "Subtotal" that only stands in a column of figures to be beside its amount has no name."""
    named = [(name, value) for name, value in zip(names, cells, strict=True) if value]
    is_pair = not cells[0] and len(named) == 2 and [kind(value) for _, value in named] == ["text", "figure"]
    if is_pair and kinds and kinds[cells.index(named[0][1])] == "figure":
        named[0] = "", named[0][1]
    return tuple(named)


def _is_letterhead(rows: list[Row], following: list[Row]) -> bool:
    """Whether rows above a wider table are addresses and particulars, as on an invoice or a statement."""
    if len(rows) > _LONGEST_PREAMBLE or max(map(_width, rows)) >= max(map(_width, following[:_LONGEST_PREAMBLE])):
        return False
    first = _squared([row for row in rows if _width(row) > 1] or rows)[0].cells
    if len(first) == 2 and all(first):
        return not is_strong(first) and reads_as_value(first[1])
    return not all(first[1:]) and not _starts_table(rows)


def _tables(rows: Sequence[Row]) -> Iterator[list[Row]]:
    """Leaves out empty rows, and starts another table at each new header."""
    filled = [row for row in rows if any(row.cells)]
    start, figures, wide = 0, False, 0
    for index, row in enumerate(filled):
        above = filled[index - 1]
        if figures:
            may_start = _follows_gap(row, above) or (_is_unlabelled(row) and any(map(names_year, row.cells)))
        else:  # The rows so far may be the top of one header.
            is_set_off = _follows_gap(row, above) or is_strong(row.cells) > is_strong(above.cells)
            may_start = wide > 1 and is_set_off and not _is_unlabelled(row, _indent(filled[start]))
        if may_start and _starts_table(filled[index : index + 8]):
            yield filled[start:index]
            start, figures, wide = index, False, 0
        if not figures:
            figures, wide = any(kind(cell) == "figure" for cell in row.cells[1:]), wide + (_width(row) > 1)
    yield filled[start:]


def _follows_gap(row: Row, above: Row) -> bool:
    return row.number > above.number + 1


def _is_unlabelled(row: Row, column: int = 0) -> bool:
    return _indent(row) > column or row.cells[_indent(row)].startswith("(")


def _starts_table(rows: list[Row]) -> bool:
    """Whether the rows open with names over figures, or with names in bold."""
    grid = [row.cells for row in _squared(rows[_preamble_length(rows) :])]
    if len(grid) < 2 or len(grid[0]) < 2 or not (depth := header_depth(grid)):
        return False
    columns = zip(column_names(grid[:depth]), column_kinds(grid[depth:]), strict=True)
    names = [name for name, column in columns if column == "figure"]
    if not names and is_strong(grid[0]) and not is_strong(grid[depth]) and len(set(grid[0])) > 1:
        return all(kind(name) == "text" for name in grid[0])
    return bool(names) and all(kind(name) in ("text", "date") for name in names)


def _preamble_length(rows: list[Row]) -> int:
    """Counts the titles and notes above the header."""
    sample = rows[: _LONGEST_PREAMBLE * 3]
    counts = [*map(_width, sample)]
    if max(counts, default=0) < 2:
        return 0
    usual = median_high(count for count in counts if count > 1)
    left = min(_indent(row) for row, count in zip(sample, counts, strict=True) if count > 1)
    length = 0
    for index, row in enumerate(sample[: min(_LONGEST_PREAMBLE, len(sample) - 1)]):
        set_apart = _follows_gap(sample[index + 1], row)
        if counts[index] == 1 and index == length and (_indent(row) <= left or set_apart):
            length = index + 1
        elif counts[index] >= usual or counts[index] > 2 or _indent(row) > left:
            break
        elif set_apart or row.cells[_indent(row)].endswith(":"):
            length = index + 1  # Such as "Exported by:", "Ann".
    return length


def _end_of_rows(rows: list[Row], start: int) -> int:
    """Where the notes begin that follow a table of several columns, after a gap."""
    last = next((index for index in reversed(range(start + 1, len(rows))) if _width(rows[index]) > 1), len(rows))
    notes = (index for index in range(last + 1, len(rows)) if _follows_gap(rows[index], rows[index - 1]))
    return next((index for index in notes if _is_note(rows[index], rows[start])), len(rows))


def _is_note(row: Row, header: Row) -> bool:
    return _indent(row) <= _indent(header) and " " in _lone_text(row.cells)


def _width(row: Row) -> int:
    return 1 if _lone_text(row.cells) else sum(map(bool, row.cells))


def _indent(row: Row) -> int:
    return next(index for index, cell in enumerate(row.cells) if cell)


def _squared(rows: list[Row]) -> list[Row]:
    """Makes the rows equally wide, without the columns that are empty throughout."""
    used = sorted({index for row in rows for index, cell in enumerate(row.cells) if cell})
    if len(used) * len(rows) > limits.CELLS:
        raise ReadError(f"it has a table of over {limits.CELLS:,} cells; split it")
    return [
        Row([row.cells[index] if index < len(row.cells) else "" for index in used], row.start, row.end, row.number)
        for row in rows
    ]


def _lone_text(cells: Sequence[str]) -> str:
    """The text of a row that has only one cell, perhaps merged across the row."""
    values = set(cells) - {""}
    return values.pop() if len(values) == 1 else ""


def _may_be_data(grid: Sequence[Sequence[str]]) -> bool:
    """Whether nothing but its place makes the first row a header, so that its words should be found as well."""
    return len(grid[0]) > 1 and not is_strong(grid[0]) and set(column_kinds(grid[1:])) <= {"text", ""}


def _is_statement(names: list[str], body: Sequence[Sequence[str]]) -> bool:
    """Whether the table sets out figures under labels, as accounts do, and is not a list of records."""
    if not names[0] or names[0].startswith("("):
        return True
    kinds = column_kinds(body)
    if kinds[0] != "text" or kinds[1:].count("figure") <= kinds[1:].count("text"):
        return False
    opens_with_label = len(names) > 2 and not any(body[0][1:])
    return opens_with_label or any(_TOTAL.match(cells[0]) for cells in body[:-1])


def _is_bare_sum(cells: Sequence[str]) -> bool:
    return not cells[0] and all(kind(cell) in ("figure", "") for cell in cells)


def _is_label(cells: Sequence[str], in_statement: bool) -> bool:
    """Tells a label for the rows below from a record whose other cells happen to be empty."""
    text = _lone_text(cells)
    if len(cells) < 2 or not 0 < len(text) <= _LONGEST_CAPTION or kind(text) in ("figure", ""):
        return False
    if not cells[0]:
        return in_statement and kind(text) == "text" and names_year(text)
    if any(cells[1:]):
        return len(cells) > 2 and all(cells)
    return in_statement or text.endswith(":")
