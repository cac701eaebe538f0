"""Changes the text of a format whose blocks point into its source, where the source is not what a reader sees."""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

from ingest.content import Content
from ingest.formats.characters import one_line
from ingest.formats.runs import Position, Run, joined
from qa.text import trimmed


class Edit(NamedTuple):
    start: int
    end: int
    text: str = ""


def removed(source: str, start: int, end: int) -> Edit:
    """Takes one of the two spaces around the text with it."""
    spaced = source[start - 1 : start] == source[end : end + 1] in (" ", "\xa0")
    return Edit(start, end + spaced)


def shifted(source: str, start: int, end: int, text: str, position: Position) -> Edit:
    """Replaces some markup with the raised or lowered text that it stands for."""
    before, after = source[start - 1 : start] or " ", source[end : end + 1]
    return Edit(start, end, joined([Run(before), Run(text, position), Run(after)])[1:].removesuffix(after))


def edited(content: Content, find: Callable[[str], Iterable[Edit]], more: Iterable[Edit] = ()) -> Content:
    """Makes the edits that `find` finds in the prose and in each cell, and `more`. Blocks left empty go."""
    code = [
        Edit(each.start, each.end, "\0" * (each.end - each.start)) for each in content.blocks if each.kind == "code"
    ]
    edits = _disjoint([*find(_applied(content.text, code)), *more])
    if not edits:
        return content
    text, starts, shifts = _applied(content.text, edits), [edit.start for edit in edits], [0]
    for edit in edits:
        shifts.append(shifts[-1] + len(edit.text) - (edit.end - edit.start))

    def moved(offset: int) -> int:
        count = bisect_right(starts, offset - 1)
        return max(offset, edits[count - 1].end) + shifts[count] if count else offset

    def shown(cell: str) -> str:
        found = _disjoint(find(cell))
        return one_line(_applied(cell, found)) if found else cell

    blocks = []
    for block in content.blocks:
        start, end = trimmed(text, moved(block.start), moved(block.end))
        cells = tuple((shown(name), new) for name, value in block.cells if (new := shown(value)))
        if start < end and (cells or not block.cells):
            blocks.append(replace(block, start=start, end=end, cells=cells, caption=shown(block.caption)))
    return Content(text, tuple(blocks))


def _disjoint(edits: Iterable[Edit]) -> list[Edit]:
    kept: list[Edit] = []
    for edit in sorted(edits, key=lambda edit: (edit.start, -edit.end)):
        if not kept or edit.start >= kept[-1].end:
            kept.append(edit)
    return kept


def _applied(text: str, edits: list[Edit]) -> str:
    parts: list[str] = []
    done = 0
    for edit in edits:
        parts += text[done : edit.start], edit.text
        done = edit.end
    return "".join(parts) + text[done:]
