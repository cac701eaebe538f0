"""Puts a slide's shapes in reading order, so that a label stays beside its value."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from ingest.formats.flow import Part, as_line, leaves

Box = tuple[float, ...]
"""Left, top, right and bottom. It is empty where the file does not say."""

_ACROSS, _DOWN = 0, 1
_LONGEST_LABEL = 60


class Shape(NamedTuple):
    box: Box
    parts: Sequence[Part]


def arranged(shapes: Iterable[Shape]) -> list[Part]:
    """Takes the shapes as they are stacked, which is also their order if one of them has no position."""
    filled = [shape for shape in shapes if shape.parts]
    return [part for shape in (_ordered(filled) if all(box for box, _ in filled) else filled) for part in shape.parts]


def around(boxes: Iterable[Box]) -> Box:
    edges = zip((min, min, max, max), zip(*filter(None, boxes), strict=True), strict=False)
    return tuple(outermost(values) for outermost, values in edges)


def _ordered(shapes: list[Shape]) -> list[Shape]:
    bands = _split(shapes, _DOWN)
    if len(bands) > 1:
        grids: list[list[list[list[Shape]]]] = []
        for row in (_split(band, _ACROSS) for band in bands):
            if grids and _lines_up(grids[-1][-1], row):
                grids[-1].append(row)
            else:
                grids.append([row])
        lines = (line for grid in grids for line in (zip(*grid, strict=True) if _reads_down(grid) else grid))
        return [shape for line in lines for cell in line for shape in _ordered(cell)]
    if len(columns := _split(shapes, _ACROSS)) > 1:
        return [shape for column in columns for shape in _ordered(column)]
    return sorted(shapes, key=lambda shape: (shape.box[_DOWN], shape.box[_ACROSS]))


def _split(shapes: list[Shape], axis: int) -> list[list[Shape]]:
    """Cuts wherever no shape lies in the way. Boxes are larger than their text, and often overlap a little."""
    slack = min((box[axis + 2] - box[axis] for box, _ in shapes), default=0) / 2
    groups: list[list[Shape]] = []
    reach = float("-inf")
    for shape in sorted(shapes, key=lambda shape: shape.box[axis]):
        if shape.box[axis] > reach - slack:
            groups.append([])
        groups[-1].append(shape)
        reach = max(reach, shape.box[axis + 2])
    return groups


def _lines_up(above: list[list[Shape]], below: list[list[Shape]]) -> bool:
    return len(above) == len(below) == len(_split([shape for cell in (*above, *below) for shape in cell], _ACROSS))


def _reads_down(grid: list[list[list[Shape]]]) -> bool:
    """Labels are alike, and so are values, so a grid reads the way in which its neighbours differ, or the short way."""
    if len(grid) < 2 or len(grid[0]) < 2:
        return False
    rows = [[_kind(cell) for cell in row] for row in grid]
    across, down = _variety(rows), _variety(zip(*rows, strict=True))
    return down > across if down != across else len(grid) < len(grid[0])


def _kind(cell: list[Shape]) -> tuple[bool, bool, bool]:
    """Whether it is prose, a figure, or a label with a colon. A short label may hold a number, as "Phase 2" does."""
    parts = [part for shape in cell for part in shape.parts]
    text = as_line(parts)
    if len(text) > _LONGEST_LABEL or len(list(leaves(parts))) > 1:
        return True, False, False
    return False, any(map(str.isdigit, text.partition(" ")[0])) and not text[0].isalpha(), text.endswith(":")


def _variety(lines: Iterable[Sequence[object]]) -> float:
    differences = [first != second for line in lines for first, second in pairwise(line)]
    return sum(differences) / len(differences)
