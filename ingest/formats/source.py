"""Source code and configuration, in blocks that start at the left margin after a blank line."""

from pathlib import Path

from ingest.content import Block, Content
from ingest.formats.characters import decode
from ingest.formats.lines import Lines

_MOST_LINES = 25


def read(path: Path) -> Content:
    lines = Lines(decode(path.read_bytes()))
    ranges: list[tuple[int, int]] = []
    for first, last in lines.runs():
        if ranges and lines.lines[first][0].isspace() and last - ranges[-1][0] <= _MOST_LINES:
            ranges[-1] = ranges[-1][0], last
        else:
            ranges += ((start, min(start + _MOST_LINES, last)) for start in range(first, last, _MOST_LINES))
    blocks = (Block(*lines.span(first, last), "code", place=f"line {first + 1}") for first, last in ranges)
    return Content(lines.text, tuple(blocks))
