"""Finds the tables that are ruled both ways, whose borders tell the cells however their text wraps or is aligned."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, Self

from ingest.formats.cells import Merged, Strong
from ingest.formats.header import kind
from ingest.formats.layout.page import Line, Piece
from ingest.formats.layout.paragraphs import flow, vocabulary

_NEAR = 3.0
"""Points. Rules this close together are one border."""
_MOST_BORDERS = 1000
_TALLEST_CELL = 25
"""Lines. More make a column of the page."""

_Cell = tuple[int, int]


class Border(NamedTuple):
    at: float
    start: float
    end: float

    def reaches(self, point: float) -> bool:
        return self.start - _NEAR <= point <= self.end + _NEAR


@dataclass(frozen=True)
class Lattice:
    across: list[Border]
    down: list[Border]


@dataclass(frozen=True)
class _Table:
    rows: list[float]
    columns: list[float]
    owners: dict[_Cell, _Cell]
    """For each place in the grid, the top left one of the cell that it is part of."""
    cells: dict[_Cell, list[Line]]
    before: list[Line]
    after: list[Line]

    @classmethod
    def of(cls, lines: list[Line], lattice: Lattice) -> Self:
        rows, columns = _edges(lattice.across, lattice.down), _edges(lattice.down, lattice.across)
        table = cls(rows, columns, _owners(lattice, rows, columns), {}, [], [])
        for line in lines:
            row, rest = bisect(rows, (line.top + line.bottom) / 2) - 1, []
            for piece in line.pieces:
                column = bisect(columns, piece.left + min(line.size, piece.right - piece.left) / 2) - 1
                if not line.ruled and (owner := table.owners.get((row, column))):
                    table.cells.setdefault(owner, []).append(replace(line, pieces=(piece,)))
                else:
                    rest.append(piece)
            if rest:
                (table.after if table.cells else table.before).append(replace(line, pieces=tuple(rest)))
        return table


def lattices(across: Sequence[Border], down: Sequence[Border]) -> list[Lattice]:
    """The groups of rules that touch one another."""
    across, down = _joined(across), _joined(down)
    found: list[Lattice] = []
    for upright in down if len(across) + len(down) <= _MOST_BORDERS else ():
        crossing = {level for level in across if level.reaches(upright.at) and upright.reaches(level.at)}
        touched = [lattice for lattice in found if crossing.intersection(lattice.across)]
        found = [lattice for lattice in found if lattice not in touched]
        levels = crossing.union(*(lattice.across for lattice in touched))
        found.append(Lattice(sorted(levels), [upright, *(border for lattice in touched for border in lattice.down)]))
    return [lattice for lattice in found if len(lattice.across) > 1]


def with_ruled_rows(lines: list[Line], lattice: Lattice) -> list[Line]:
    """The lines, with those in the table replaced by one for each row, which has a piece for each column."""
    table = _Table.of(lines, lattice)
    if unruled := list(_unruled_borders(table)):
        table = _Table.of(lines, Lattice([*lattice.across, *unruled], lattice.down))
    return [*table.before, *_rows(table), *table.after] if _is_table(table) else lines


def _joined(rules: Sequence[Border]) -> list[Border]:
    """Many programs draw each side of each cell apart."""
    snapped, at = [], float("-inf")
    for rule in sorted(rules):
        at = at if rule.at - at < _NEAR else rule.at
        snapped.append(Border(at, rule.start, rule.end))
    borders: list[Border] = []
    for rule in sorted(snapped):
        if borders and borders[-1].at == rule.at and borders[-1].reaches(rule.start):
            borders[-1] = Border(rule.at, borders[-1].start, max(borders[-1].end, rule.end))
        else:
            borders.append(rule)
    return [border for border in borders if border.end - border.start > 2 * _NEAR]


def _edges(borders: Sequence[Border], crossing: Sequence[Border]) -> list[float]:
    """A table may be open at its sides, or where a page ends."""
    ends = (min(border.start for border in crossing), max(border.end for border in crossing))
    edges: list[float] = []
    for edge in sorted({*ends, *(border.at for border in borders)}):
        if not edges or edge - edges[-1] > 2 * _NEAR:
            edges.append(edge)
    return edges


def _owners(lattice: Lattice, rows: Sequence[float], columns: Sequence[float]) -> dict[_Cell, _Cell]:
    owners: dict[_Cell, _Cell] = {}
    lefts = [[border for border in lattice.down if abs(border.at - edge) <= 2 * _NEAR] for edge in columns]
    for row, (top, bottom) in enumerate(pairwise(rows)):
        tops = [border for border in lattice.across if abs(border.at - top) <= 2 * _NEAR]
        for column, (left, right) in enumerate(pairwise(columns)):
            owners[row, column] = row, column
            if column and not any(border.reaches((top + bottom) / 2) for border in lefts[column]):
                owners[row, column] = owners[row, column - 1]
            elif row and not any(border.reaches((left + right) / 2) for border in tops):
                owners[row, column] = owners[row - 1, column]
    return owners


def _unruled_borders(table: _Table) -> Iterator[Border]:
    """Figures above one another in one cell, as in the body of an invoice, are rows with no rule between them."""
    stacks: dict[int, list[float]] = {}
    for (row, _), lines in table.cells.items():
        tops = sorted(line.top for line in lines if kind(line.text) == "figure")
        if 2 * len(tops) > len(lines) and len(tops) > len(stacks.get(row, ())):
            stacks[row] = tops
    return (Border(top, table.columns[0], table.columns[-1]) for tops in stacks.values() for top in tops[1:])


def _is_table(table: _Table) -> bool:
    """Not a chart, a form or a page's frame, nor a table of words that is ruled only under its header."""
    cells, count = table.cells, len(set(table.owners.values()))
    filled = Counter(row for row, _ in cells)
    if sum(own > 1 for own in filled.values()) < min(2, len(table.rows) - 1) or not cells:
        return False
    if len(cells) < 0.3 * count or count < 0.6 * len(table.owners) or max(map(len, cells.values())) > _TALLEST_CELL:
        return False
    return len(filled) > 2 or min(len(lines) for (row, _), lines in cells.items() if row == max(filled)) < 3


def _rows(table: _Table) -> Iterator[Line]:
    cells = table.cells
    words = vocabulary([line for lines in cells.values() for line in lines])
    current = {cell: [line for line in lines if line.text] for cell, lines in cells.items()}
    texts = {cell: " ".join(flow(lines, words).split()) for cell, lines in current.items() if lines}
    size = min(line.size for lines in cells.values() for line in lines)
    for row, (top, bottom) in enumerate(pairwise(table.rows)):
        pieces = []
        for column, (left, right) in enumerate(pairwise(table.columns)):
            owner = table.owners[row, column]
            text = texts.get(owner, "")
            is_strong = bool(text) and all(line.bold for line in current[owner])
            cell = Merged(text) if owner[1] < column else Strong(text) if is_strong else text
            pieces.append(Piece(cell, left + 1, right - 1))
        bold = all(isinstance(piece.text, Strong | Merged) for piece in pieces if piece.text)
        yield Line(tuple(pieces), top, bottom, size, bold, ruled=True)
