"""The four ways to write a table in reStructuredText."""

import csv
import re
from collections.abc import Iterator
from itertools import islice, pairwise

from docutils.parsers.rst import tableparser
from docutils.statemachine import StringList

from ingest.content import Block
from ingest.formats.characters import one_line
from ingest.formats.lines import Lines
from ingest.formats.table import Row, table_blocks

_GRID_RULE = re.compile(r"\s*\+[-=+]+\+\s*")
_SIMPLE_RULE = re.compile(r"\s*=+(?: +=+)+\s*")
_DIRECTIVE = re.compile(r"\s*\.\. +(list|csv)-table::(.*)")
_OPTION = re.compile(r"\s*:([\w-]+):(.*)")

Rows = list[tuple[int, list[str]]]
"""Each row's first line, and its cells."""


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def table_at(lines: Lines, first: int, last: int) -> tuple[list[Block], int] | None:
    """The blocks of the well-formed table that begins with these lines, and its end. It may hold blank lines."""
    if directive := _DIRECTIVE.match(lines.lines[first]):
        return _from_directive(lines, first, last, directive[1], directive[2])
    if _GRID_RULE.fullmatch(lines.lines[first]):
        return _drawn(lines, first, last, tableparser.GridTableParser())
    if _SIMPLE_RULE.fullmatch(lines.lines[first]):
        rules = (number for number in range(first + 1, len(lines.lines)) if _SIMPLE_RULE.fullmatch(lines.lines[number]))
        # One rule may lie under the header. The closing one has a blank line after it.
        end = next((n + 1 for n in islice(rules, 2) if not "".join(lines.lines[n + 1 : n + 2]).strip()), last)
        return _drawn(lines, first, end, tableparser.SimpleTableParser())
    return None


def _drawn(lines: Lines, first: int, last: int, parser: tableparser.TableParser) -> tuple[list[Block], int] | None:
    if last - first < 3 or not _is_rule(lines.lines[last - 1]):
        return None
    block = StringList([line[indent_of(lines.lines[first]) :].rstrip() for line in lines.lines[first:last]])
    block.pad_double_width(parser.double_width_pad_char)
    try:
        _, head, body = parser.parse(block)
    except tableparser.TableMarkupError, IndexError:  # The second is for a line that is too short.
        return None
    rows = [
        (first + min(cell[2] for cell in row if cell), [" ".join(cell[3]) if cell else "" for cell in row])
        for row in (*head, *body)
        if any(row)
    ]
    return _blocks(lines, rows, last, "", headed=bool(head))


def _from_directive(lines: Lines, first: int, body: int, kind: str, caption: str) -> tuple[list[Block], int] | None:
    indent, source = indent_of(lines.lines[first]), lines.lines
    outside = (each for each in range(body, len(source)) if source[each].strip() and indent_of(source[each]) <= indent)
    last = next(outside, len(source))
    options = {found[1]: (each, found[2]) for each in range(first, body) if (found := _OPTION.match(source[each]))}
    filled = [each for each in range(body, last) if source[each].strip()]
    if not filled or "delim" in options:
        return None
    rows = list(_list_rows(source, filled) if kind == "list" else _csv_rows(source, filled[0], last))
    if rows and (header := options.get("header")):
        rows.insert(0, (header[0], next(csv.reader([header[1]], skipinitialspace=True))))
    return _blocks(lines, rows, last, caption, headed=bool(options.keys() & {"header", "header-rows"}))


def _list_rows(source: list[str], filled: list[int]) -> Rows:
    """A list of rows, each a list of cells. There are none if the lines are anything else."""
    if not (opening := re.match(r" *[-*+] +(?=[-*+](?: |$))", source[filled[0]])):
        return []
    rows: Rows = []
    for number in filled:
        row_mark, text = source[number][: opening.end()], source[number][opening.end() :]
        opens_cell = text[:2].rstrip() in ("-", "*", "+")
        if not opens_cell and (row_mark + text[:1]).strip():
            return []
        if row_mark.strip():
            rows.append((number, []))
        if opens_cell:
            rows[-1][1].append("")
        rows[-1][1][-1] += text[1:]
    return rows


def _csv_rows(source: list[str], first: int, last: int) -> Iterator[tuple[int, list[str]]]:
    reader, done = csv.reader((f"{line.strip()}\n" for line in source[first:last]), skipinitialspace=True), 0
    for cells in reader:
        if cells:
            yield first + done, cells
        done = reader.line_num


def _is_rule(line: str) -> bool:
    return bool(_GRID_RULE.fullmatch(line) or _SIMPLE_RULE.fullmatch(line))


def _blocks(lines: Lines, found: Rows, last: int, caption: str, headed: bool) -> tuple[list[Block], int] | None:
    rows: list[Row] = []
    for (start, cells), (end, _) in pairwise([*found, (last, [])]):
        if end - start > 1 and _is_rule(lines.lines[end - 1]):
            end -= 1
        rows.append(Row([one_line(cell) for cell in cells], *lines.span(start, end), len(rows) + 1))
    return (blocks, last) if (blocks := table_blocks(rows, caption=caption, headed=headed)) else None
