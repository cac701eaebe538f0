"""Rich Text Format."""

import re
from pathlib import Path

from striprtf.striprtf import rtf_to_text

from ingest.content import Content
from ingest.formats.layout.paragraphs import LIST_ITEM
from ingest.formats.plain import is_heading
from ingest.formats.writer import Writer
from qa.errors import ReadError

_LONGEST_HEADING = 60
# striprtf ends a cell with a bar and a row with a newline, which text has too. These marks pass through it.
_IN_TABLE, _CELL, _ROW = "\x1d", "\x1f", "\x1e"
_MARKS = {"intbl": _IN_TABLE, "cell": _CELL, "row": _ROW, "nestcell": " "}
_TABLE_WORD = re.compile(r"\\\\|\\(intbl|cell|row|nestcell)(?![a-z]) ?")


def read(path: Path) -> Content:
    source = path.read_text("latin-1")  # The file names its own code page, for the escapes that striprtf decodes.
    if "{\\rtf" not in source[:20]:
        raise ReadError("it is not really an RTF file")
    if not source.rstrip("\0\x1a \t\n").endswith("}"):
        raise ReadError("it is cut short")
    source = _TABLE_WORD.sub(lambda word: "{}" + _MARKS[word[1]] if word[1] else word[0], source)
    source = re.sub("[\x80-\xff]", lambda byte: f"\\'{ord(byte[0]):02x}", source)
    text = rtf_to_text(source, errors="replace")  # type: ignore[no-untyped-call]
    # RTF writes a character beyond 16 bits as two surrogates.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    writer = Writer()
    grid: list[list[str]] = []
    for stretch in text.split(_ROW):
        marks = [position for mark in (_IN_TABLE, _CELL) if (position := stretch.find(mark)) >= 0]
        start = stretch.rfind("\n", 0, min(marks)) + 1 if marks else len(stretch)
        if stretch[:start].strip():
            writer.table(grid)
            grid = []
            _write_prose(writer, stretch[:start])
        grid.append(stretch[start:].split(_CELL))
    writer.table(grid)
    return writer.content()


def _write_prose(writer: Writer, text: str) -> None:
    groups: list[list[str]] = []
    for line in filter(None, (" ".join(line.split()) for line in text.split("\n"))):
        if groups and LIST_ITEM.match(line) and LIST_ITEM.match(groups[-1][-1]):
            groups[-1].append(line)
        else:
            groups.append([line])
    short = [len(group) == 1 and len(group[0]) <= _LONGEST_HEADING and is_heading(group[0]) for group in groups]
    for index, group in enumerate(groups):
        # Every paragraph is a line here, so a run of short ones is an address or a list and not a run of headings.
        if short[index] and short[index + 1 : index + 2] == [False]:
            writer.heading(group[0], 2)
        else:
            writer.paragraph("\n".join(group))
