"""reStructuredText. The blocks point into the source, whose offsets a docutils tree does not keep."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from docutils.parsers.rst import tableparser
from docutils.statemachine import StringList

from ingest.content import Block, Content
from ingest.formats.characters import decode, one_line
from ingest.formats.edits import Edit, edited, removed, shifted
from ingest.formats.lines import Lines
from ingest.formats.numbering import Level, ListCounter
from ingest.formats.table import Row, table_blocks

_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1{2,}\s*")
_CODE = re.compile(r"\.\. (?:code|code-block|sourcecode|math)::")
_UNSHOWN = re.compile(r"\.\. (?:(?:meta|sectnum|toctree|index|contents|image|highlight|include|raw)::|_[^:]+:)")
_COMMENT = re.compile(r"\.\.(?:\s*$| +(?![\[|_]|[\w:.+-]+ ?::))")
_ROLE = re.compile(
    r"``(?:[^`]|`(?!`))+``+"
    r"|(?:\\ )?:(?:(?P<super>sup|superscript)|(?P<sub>sub|subscript)|del|s|strike|strikeout|strikethrough):"
    r"`(?P<text>[^`\0]+)`(?:\\ )?"
)
_ENUMERATOR = re.compile(r"^( *)(?:\(?(#|\d{1,9})[.)][ \xa0])?", re.MULTILINE)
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
        if _UNSHOWN.match(line, indent) or _COMMENT.match(line, indent):
            opened = "unshown"
        elif _CODE.match(line, indent):
            opened = "code"
        elif rows := _table(lines, first, last):
            blocks += rows
        else:
            blocks += _prose(lines, first, last, styles)
            if lines.lines[last - 1].rstrip().endswith("::") and not line.startswith("..", indent):
                opened = "code"
    content = Content(lines.text, tuple(blocks))
    return edited(content, _roles, [*_item_numbers(content), *_section_numbers(content)])


def _roles(text: str) -> Iterator[Edit]:
    for role in _ROLE.finditer(text):
        if role["super"] or role["sub"]:
            yield shifted(text, *role.span(), role["text"], "super" if role["super"] else "sub")
        elif role["text"]:
            yield removed(text, *role.span())


def _item_numbers(content: Content) -> Iterator[Edit]:
    """Counts the items that are numbered "#."."""
    counts: dict[int, int] = {}  # By indentation.
    for block in content.blocks if "#" in content.text else ():
        start = content.text.rfind("\n", 0, block.start) + 1
        for line in _ENUMERATOR.finditer(content.text, start, block.end) if block.kind != "code" else ():
            indent, mark = len(line[1]), line[2]
            counts = {outer: count for outer, count in counts.items() if outer < indent + bool(mark)}
            if mark:
                counts[indent] = counts.get(indent, 0) + 1 if mark == "#" else int(mark)
            if mark == "#":
                yield Edit(*line.span(2), str(counts[indent]))


def _section_numbers(content: Content) -> Iterator[Edit]:
    """Those that the `sectnum` directive asks for. A lone heading at the top is the title, which has none."""
    headings = [block for block in content.blocks if block.kind == "heading"]
    titled = sum(heading.level == 1 for heading in headings) == 1
    counter = ListCounter()
    for heading in headings[titled:] if re.search(r"(?m)^\.\. sectnum::", content.text) else ():
        depth = heading.level - 1 - titled
        label = counter.label({depth: Level(".".join(f"%{n + 1}" for n in range(depth + 1)))}, depth)
        yield Edit(heading.start, heading.start + 1, f"{label} {content.text[heading.start]}")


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


def _table(lines: Lines, first: int, last: int) -> list[Block]:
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
    return table_blocks(rows, headed=bool(head))
