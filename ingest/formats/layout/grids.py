"""Finds tables among a page's lines, by pieces that stand in columns."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median_low

from ingest.formats.cells import Strong
from ingest.formats.header import kind
from ingest.formats.layout.order import reading_order
from ingest.formats.layout.page import Line, Piece

_LONGEST_BREAK = 4
"""Lines of one piece, such as labels and wrapped cells, that may stand between two rows."""
_WIDEST_GAP = 4
"""In font sizes, for an empty row."""
_MARKER = re.compile(r"\W|\(?\w{1,3}[.)]|\[\d+\]")
_INTRODUCTION = re.compile(r"(?:\S+ ){10,}\S+:")
"""A sentence that announces another table, where a label would be shorter."""
_VALUE = re.compile(r"[^\W_]|[☐☑☒]|^$")


@dataclass(frozen=True)
class Grid:
    rows: list[list[str]]
    lines: Sequence[Line]
    headed: bool = False
    """Whether the rows begin with the header of the table that they carry on."""


def split_grids(lines: Sequence[Line]) -> Iterator[Grid | list[Line]]:
    """Yields the tables and the stretches of other lines, in order."""
    prose: list[Line] = []
    index = 0
    while index < len(lines):
        end = region_end(lines, index)
        region = lines[index:end]
        columns = columns_of(region)
        if not columns:
            prose += region
        elif _is_prose(region, columns):
            prose += reading_order([replace(line, pieces=(piece,)) for line in region for piece in line.pieces])
        else:
            while end < len(lines) and is_last_wrap(lines[end - 1], lines[end], columns):
                end += 1
            yield prose
            yield Grid(rows_of(lines[index:end], columns), lines[index:end])
            prose = []
        index = end
    yield prose


def is_row(line: Line) -> bool:
    return line.ruled or len(line.pieces) > 2 or (len(line.pieces) == 2 and not _MARKER.fullmatch(line.pieces[0].text))


def region_end(lines: Sequence[Line], start: int) -> int:
    end = start + 1
    if lines[start].ruled:
        while end < len(lines) and lines[end].ruled and lines[end].top == lines[end - 1].bottom:
            end += 1
    elif is_row(lines[start]):
        left, right = lines[start].left, lines[start].right
        for index in range(end, len(lines)):
            line, above = lines[index], lines[index - 1]
            gap = (line.top - above.bottom) / line.size
            if line.ruled or index - end > _LONGEST_BREAK or not -8 < gap < _WIDEST_GAP:
                break
            if gap >= 2 and not (index == end and _goes_on(lines[start:end], lines[index : index + 2])):
                break
            if (gap > 1.5 or line.bold > above.bold) and _follows_letterhead(lines[start:end], line):
                break
            if is_row(line):
                end, left, right = index + 1, min(left, line.left), max(right, line.right)
            elif (
                line.size > lines[start].size * 1.15
                or (gap > 1 and _INTRODUCTION.fullmatch(line.text))
                or (line.left < left + 3 * line.size and line.right - line.left > 0.7 * (right - left))
            ):
                break
    return end


def _follows_letterhead(region: Sequence[Line], line: Line) -> bool:
    """Whether a line names more columns than the addresses and particulars above it fill."""
    widths = [len(each.pieces) for each in region if is_row(each)]
    if len(widths) < 2 or len(line.pieces) <= max(widths):
        return False
    return abs(line.left - region[0].left) < 3 * line.size and all(kind(piece.text) == "text" for piece in line.pieces)


def _goes_on(region: Sequence[Line], following: Sequence[Line]) -> bool:
    """Whether the figures after an empty row, and perhaps a label, end where those above them do."""
    row = next(filter(is_row, following), None)
    if row is None or row.ruled:
        return False
    values = [piece for piece in row.pieces[1:] if kind(piece.text) != "text"]
    ends = [piece.right for line in region[-5:] for piece in line.pieces if kind(piece.text) == "figure"]
    is_aligned = all(any(abs(piece.right - end) < 1 for end in ends) for piece in values)
    return is_aligned and 2 * len(values) >= len(row.pieces) and any(kind(piece.text) == "figure" for piece in values)


def columns_of(region: Sequence[Line]) -> list[Piece]:
    """The extents of the columns, or none where the pieces do not line up."""
    rows = [line for line in region if is_row(line)]
    if rows and all(line.ruled for line in rows):
        return list(rows[0].pieces)
    if len(rows) < 2:
        return []
    usual = median_low(len(line.pieces) for line in rows)
    most = max(len(line.pieces) for line in rows)
    # A heading over several columns would fuse them, so the fullest rows decide when the others disagree.
    columns = max((_extents([line for line in rows if len(line.pieces) >= n]) for n in (usual, most)), key=len)
    columns = _under_their_names(columns, rows) if len(columns) > most else columns
    filled = sum(bool(_VALUE.search(piece.text)) for line in rows for piece in line.pieces)
    aligned = len(columns) >= usual and filled >= max(6, 0.4 * len(rows) * len(columns))
    return columns if aligned else []


def _under_their_names(columns: list[Piece], rows: list[Line]) -> list[Piece]:
    """A name need not touch its values, as when it is set to the left and they to the right. They are one column."""
    has_figures = (any(kind(piece.text) == "figure" for piece in line.pieces) for line in rows)
    depth = max(next((index for index, found in enumerate(has_figures) if found), 1), 1)

    def is_used(column: Piece, lines: list[Line]) -> bool:
        return any(piece.text and column.overlaps(piece) for line in lines for piece in line.pieces)

    def uses(column: Piece) -> tuple[Piece, bool, bool]:
        has_values = is_used(column, rows[depth:])  # A name further up may span several columns.
        return column, is_used(column, rows[depth - 1 if has_values else 0 : depth]), has_values

    def are_apart(left: Piece, right: Piece, row: Line) -> bool:
        spans_both = any(left.overlaps(piece) and right.overlaps(piece) for piece in row.pieces)
        return is_used(left, [row]) and is_used(right, [row]) and not spans_both

    joined = [*map(uses, columns)]
    name, values, both = (True, False), (False, True), (True, True)
    for sides in ([name, values], [values, name], [both, values]):
        for index in reversed(range(len(joined) - 1)):
            left, right = joined[index][0], joined[index + 1][0]
            if [each[1:] for each in joined[index : index + 2]] == sides and not any(
                are_apart(left, right, row) for row in rows
            ):
                joined[index : index + 2] = [(Piece("", left.left, right.right), *both)]
    return [column for column, _, _ in joined]


def _extents(rows: list[Line]) -> list[Piece]:
    extents: list[Piece] = []
    for piece in sorted((piece for line in rows for piece in line.pieces), key=lambda piece: piece.left):
        if extents and piece.left < extents[-1].right:
            extents[-1] = Piece("", extents[-1].left, max(extents[-1].right, piece.right))
        else:
            extents.append(piece)
    return extents


def _is_prose(region: Sequence[Line], columns: list[Piece]) -> bool:
    """Columns of running text that were drawn a line of each at a time."""
    return (
        not region[0].ruled
        and len(columns) <= 3
        and all(median_low(len(line.pieces[side].text) for line in region) > 30 for side in (0, -1))
    )


def is_last_wrap(above: Line, line: Line, columns: list[Piece]) -> bool:
    return (
        not above.ruled
        and abs(line.top - above.bottom) < line.size / 2
        and line.left > columns[0].right
        and not is_row(line)
    )


def rows_of(region: Sequence[Line], columns: list[Piece]) -> list[list[str]]:
    if region[0].ruled:
        return [[piece.text for piece in line.pieces] for line in region]
    borders = [(column.right + following.left) / 2 for column, following in pairwise(columns)]
    figures = _columns_of_figures(region, columns)
    rows: list[list[str]] = []
    levels: list[float] = []
    last, bottom = len(columns), 0.0
    for line in region:
        places = _places(line, columns, borders, figures)
        row = None
        if line.bottom < bottom - line.size:  # A cell may be drawn after the rows below it.
            level = (row for row, at in zip(rows, levels, strict=True) if abs(at - line.bottom) < line.size / 3)
            row = next((row for row in level if not any(row[place] for place in places)), None)
        text = line.pieces[0].text
        beside = places[0] > last and line.top < bottom - line.size / 3
        wrapped = places[0] == last and line.top < bottom + line.size / 2 and kind(text) != "figure"
        if row is None and not beside and not (wrapped and (last > 0 or text[:1].islower())):
            rows.append([""] * len(columns))
            levels.append(bottom := line.bottom)
        row = rows[-1] if row is None else row
        for place, piece in zip(places, line.pieces, strict=True):
            row[place] = f"{row[place]} {piece.text}".strip()
            row[place] = Strong(row[place]) if line.bold else row[place]
        last, bottom = places[-1], max(bottom, line.bottom)
    return rows


def _columns_of_figures(region: Sequence[Line], columns: list[Piece]) -> set[int]:
    """Those whose figures end at their right edge."""
    ends = [piece.right for line in region[:40] for piece in line.pieces if kind(piece.text) in ("figure", "date")]
    return {index for index, column in enumerate(columns) if sum(abs(end - column.right) < 4 for end in ends) > 1}


def _places(line: Line, columns: list[Piece], borders: list[float], figures: set[int]) -> list[int]:
    """The column of each piece."""
    places = []
    for piece in line.pieces:
        place = (
            0 if piece.left <= columns[0].left + line.size else bisect_right(borders, (piece.left + piece.right) / 2)
        )
        # A name that begins where one column has ended is set to the left in the next, over figures set to the right.
        is_past = piece.left > columns[place].right - line.size / 4 and place + 1 in figures
        places.append(place + is_past)
    return places
