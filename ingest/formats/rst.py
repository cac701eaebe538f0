"""reStructuredText. The blocks point into the source, whose offsets a docutils tree does not keep."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ingest.content import Block, Content
from ingest.formats.characters import decode
from ingest.formats.edits import Edit, edited, removed, shifted
from ingest.formats.lines import Lines
from ingest.formats.numbering import Level, ListCounter
from ingest.formats.rst_tables import indent_of, table_at
from ingest.formats.runs import Position

_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1{2,}\s*")
_CODE = re.compile(r"\.\. +(?:code|code-block|sourcecode|math)::")
_FORMULA = re.compile(r"\.\. +math::\s*[^\s:]")
_UNSHOWN = re.compile(r"\.\. +(?:(?:meta|sectnum|toctree|index|contents|image|highlight|include|raw|role)::|_[^:]+:)")
_COMMENT = re.compile(r"\.\.(?:\s*$| ++(?![\[|_]|[\w:.+-]+ ?::))")
_INLINE = re.compile(
    r"``(?:[^`]|`(?!`))+``+"
    r"|(?:\\ )?(?::(?P<role>[\w-]+):`(?P<text>[^`\0]+)`|(?<!\.\. )\|(?P<name>[^\s|][^|\n]*)\|)(?:\\ )?"
)
_POSITIONS: dict[str, Position] = {"sup": "super", "superscript": "super", "sub": "sub", "subscript": "sub"}
_STRIKES = ("del", "s", "strike", "strikeout", "strikethrough", "line-through")
_STRIKING_ROLE = re.compile(rf"\.\. +role:: *([\w-]+).*\n +:class: +(?:{'|'.join(_STRIKES)})\s")
_SUBSTITUTION = re.compile(r"\.\. +\|([^|\n]+)\| replace::((?:.|\n {3,}(?=[^\s.]))+)")
_ENUMERATOR = re.compile(r"^( *)(?:\(?(#|\d{1,9})[.)][ \xa0])?", re.MULTILINE)


def read(path: Path) -> Content:
    lines = Lines(decode(path.read_bytes()))
    blocks: list[Block] = []
    styles: list[tuple[str, int]] = []
    opened, opener_indent = "", 0  # What the lines indented under a directive or a "::" are.
    done = 0  # The end of the last table.
    for start, last in _stretches(lines):
        if (first := max(start, done)) >= last:
            continue
        line = lines.lines[first]
        indent = indent_of(line)
        if opened and indent > opener_indent:
            if opened == "code":
                blocks.append(Block(*lines.span(first, last), "code"))
            continue
        opened, opener_indent = "", indent
        if _UNSHOWN.match(line, indent) or _COMMENT.match(line, indent):
            opened = "unshown"
        elif _CODE.match(line, indent):
            opened = "code"
            if _FORMULA.match(lines.text, *lines.span(first, last)):
                blocks.append(Block(*lines.span(first, last), "code"))
        elif table := table_at(lines, first, last):
            rows, done = table
            blocks += rows
        else:
            blocks += _prose(lines, first, last, styles)
            if lines.lines[last - 1].rstrip().endswith("::") and not line.startswith("..", indent):
                opened = "code"
    content = Content(lines.text, tuple(blocks))
    strikes = {*_STRIKES, *_STRIKING_ROLE.findall(lines.text)}
    substitutions = {name: " ".join(text.split()) for name, text in _SUBSTITUTION.findall(lines.text)}
    find = partial(_inline_edits, strikes, substitutions)
    return edited(content, find, [*_item_numbers(content), *_section_numbers(content)])


def _stretches(lines: Lines) -> Iterator[tuple[int, int]]:
    """The ranges of lines between blank ones. A directive or a comment also ends where its indentation does."""
    for first, last in lines.runs():
        for number in range(first + 1, last):
            opener = lines.lines[first]
            if opener.lstrip().startswith(".. ") and indent_of(lines.lines[number]) <= indent_of(opener):
                yield first, number
                first = number
        yield first, last


def _inline_edits(strikes: set[str], substitutions: dict[str, str], text: str) -> Iterator[Edit]:
    for found in _INLINE.finditer(text):
        if found["role"] in _POSITIONS:
            yield shifted(text, *found.span(), found["text"], _POSITIONS[found["role"]])
        elif found["role"] in strikes:
            yield removed(text, *found.span())
        elif found["name"] in substitutions:
            yield Edit(*found.span(), substitutions[found["name"]])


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
