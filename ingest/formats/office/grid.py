"""Builds tables from the marks that end cells and rows in DOC and RTF, where a cell has edges and no column."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from ingest.formats.flow import Cell, Part, Table

_ALIGNED = 120
"""Twips, about 2 mm, within which two edges are one."""
_DEEPEST = 50


@dataclass
class RowShape:
    edges: list[int] = field(default_factory=lambda: [0])
    """The row's left edge, and the right edge of each cell."""
    joins_left: set[int] = field(default_factory=set)
    """The cells that are merged with the one before."""
    joins_above: set[int] = field(default_factory=set)
    header: bool = False


@dataclass
class _Open:
    rows: list[tuple[list[list[Part]], RowShape]] = field(default_factory=list)
    cells: list[list[Part]] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)


class TableStack:
    """The body, at depth 0, and the tables that are open within it."""

    def __init__(self) -> None:
        self._open = [_Open()]

    @property
    def in_row(self) -> bool:
        """Whether a row has begun and not ended."""
        return len(self._open) > 1 and bool(self._open[1].cells)

    def add(self, parts: Sequence[Part], depth: int) -> None:
        self._at(depth).parts += parts

    def end_cell(self, depth: int) -> None:
        table = self._at(max(depth, 1))
        table.cells.append(table.parts)
        table.parts = []

    def end_row(self, depth: int, shape: RowShape) -> None:
        table = self._at(max(depth, 1))
        if table.parts:
            self.end_cell(depth)
        table.rows.append((table.cells, shape))
        table.cells = []

    def finish(self) -> list[Part]:
        return self._at(0).parts

    def _at(self, depth: int) -> _Open:
        depth = min(max(depth, 0), _DEEPEST)
        while len(self._open) > depth + 1:
            table = self._open.pop()
            self._open[-1].parts += [_table(table.rows)] if table.rows else []
            self._open[-1].parts += (part for cell in (*table.cells, table.parts) for part in cell)
        self._open += (_Open() for _ in range(depth + 1 - len(self._open)))
        return self._open[depth]


def _table(rows: list[tuple[list[list[Part]], RowShape]]) -> Table:
    lines = grid_lines([edge for _, shape in rows for edge in shape.edges], _ALIGNED)
    built = []
    for cells, shape in rows:
        places = [bisect_left(lines, edge) for edge in shape.edges]
        spans = [max(right - left, 1) for left, right in pairwise(places)]
        row = [Cell(columns=places[0])] if spans and places[0] else []
        for index, parts in enumerate(cells):
            columns = spans[index] if index < len(spans) else 1
            if index in shape.joins_left and row:
                row[-1] = replace(row[-1], parts=[*row[-1].parts, *parts], columns=row[-1].columns + columns)
            else:
                row.append(Cell(parts, columns, continues=index in shape.joins_above, header=shape.header))
        built.append(row)
    return Table(built)


def grid_lines(edges: Sequence[int], tolerance: int) -> list[int]:
    """The greatest of each cluster of edges, so that `bisect_left` gives an edge's line."""
    ordered = sorted(set(edges))
    return [edge for edge, following in pairwise(ordered) if following - edge > tolerance] + ordered[-1:]
