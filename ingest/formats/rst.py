"""reStructuredText. The blocks point into the source, whose offsets a docutils tree does not keep."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from docutils.parsers.rst import tableparser
from docutils.statemachine import StringList

from ingest.content import Block, Content
from ingest.formats.characters import decode, one_line
from ingest.formats.lines import Lines
from ingest.formats.table import Row, table_blocks

_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1{2,}\s*")
_CODE = re.compile(r"\.\. (?:code|code-block|sourcecode|math)::")
_UNSHOWN = re.compile(r"\.\. (?:(?:meta|toctree|index|contents|image|highlight|include|raw)::|_[^:]+:)")
_GRID_RULE = re.compile(r"\+[-=+]+\+\s*")
_SIMPLE_RULE = re.compile(r"=+(?: +=+)+\s*")


def read(path: Path) -> Content:
    lines = Lines(decode(path.read_bytes()))
    blocks: list[Block] = []
    styles: list[tuple[str, int]] = []
    opened, opener_indent = "", 0  # What the lines indented under a directive or a "::" are.
    for first, last in lines.runs():
        line = lines.lines[first]
        indent = len(line) - len(line.lstrip())
        if opened and indent > opener_indent:
            if opened == "code":
                blocks.append(Block(*lines.span(first, last), "code"))
            continue
        opened, opener_indent = "", indent
        if _UNSHOWN.match(line, indent):
            opened = "unshown"
        elif _CODE.match(line, indent):
            opened = "code"
        elif rows := _table(lines, first, last):
            blocks += table_blocks(rows)
        else:
            blocks += _prose(lines, first, last, styles)
            if lines.lines[last - 1].rstrip().endswith("::") and not line.startswith("..", indent):
                opened = "code"
    return Content(lines.text, tuple(blocks))


def _prose(lines: Lines, first: int, last: int, styles: list[tuple[str, int]]) -> Iterator[Block]:
    """A heading's level is the order in which its style of adornment first appears."""
    title = first + bool(_ADORNMENT.fullmatch(lines.lines[first]))
    if title + 1 < last and (underline := _ADORNMENT.fullmatch(lines.lines[title + 1])):
        style = underline[1], title - first
        if style not in styles:
            styles.append(style)
        yield Block(*lines.span(title, title + 1), "heading", styles.index(style) + 1)
        first = title + 2
    if first < last:
        yield Block(*lines.span(first, last))


def _table(lines: Lines, first: int, last: int) -> list[Row]:
    """The rows of a grid table or a simple table, or none if the lines are no well-formed table."""
    indent = len(lines.lines[first]) - len(lines.lines[first].lstrip())
    source = [line[indent:].rstrip() for line in lines.lines[first:last]]
    rule = next((rule for rule in (_GRID_RULE, _SIMPLE_RULE) if rule.fullmatch(source[0])), None)
    if rule is None or len(source) < 3 or not rule.fullmatch(source[-1]):
        return []
    block = StringList(source)
    block.pad_double_width(tableparser.TableParser.double_width_pad_char)
    parser = tableparser.GridTableParser() if rule is _GRID_RULE else tableparser.SimpleTableParser()
    try:
        _, head, body = parser.parse(block)
    except tableparser.TableMarkupError:
        return []
    grid = [row for row in (*head, *body) if any(row)]
    starts = [first + min(cell[2] for cell in row if cell) for row in grid]
    rows = []
    for number, (row, (start, end)) in enumerate(zip(grid, pairwise([*starts, last]), strict=True), 1):
        if end - start > 1 and rule.fullmatch(source[end - 1 - first]):
            end -= 1
        rows.append(Row([one_line(" ".join(cell[3])) if cell else "" for cell in row], *lines.span(start, end), number))
    return rows
