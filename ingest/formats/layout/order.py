"""Puts loose lines in reading order: down each column of prose, but across the rows of a table."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import median

from ingest.formats.layout.page import RIGHT_TO_LEFT, Line, Piece

_PROSE_WIDTH = 11
"""In letter heights. Columns narrower than this are a table's."""


def reading_order(lines: Sequence[Line]) -> list[Line]:
    """Pieces that share a row of a table come back as one line."""
    ordered: list[Line] = []
    stretch: list[Line] = []
    # Bands of the page are gathered for as long as a gutter runs through all of them.
    for band in _split(lines, lambda line: (line.top + line.size / 4, line.bottom - line.size / 4)):
        if stretch and _closes_gutter(stretch[-60:], band):
            ordered += _down_columns(stretch)
            stretch = []
        stretch += band
    return ordered + _down_columns(stretch)


def _closes_gutter(above: list[Line], band: list[Line]) -> bool:
    def wide_columns(lines: list[Line]) -> int:
        columns = _split(lines, _across)
        return sum(any(line.right - line.left > _PROSE_WIDTH * line.size for line in column) for column in columns)

    both = [*above, *band]
    return len(_split(both, _across)) == 1 or wide_columns(both) < max(wide_columns(above), wide_columns(band))


def _down_columns(lines: list[Line]) -> list[Line]:
    columns = _split(lines, _across)
    prose = [column for column in columns if _is_prose(column)]
    strays = [line for column in columns if not _is_prose(column) for line in column]  # Such as a page number.
    if len(prose) > 1 and len(strays) <= 2:
        return [line for column in prose for line in reading_order(column)] + strays
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.top + line.bottom):
        if rows and (line.top + line.bottom - rows[-1][0].top - rows[-1][0].bottom) < line.size:
            rows[-1].append(line)
        else:
            rows.append([line])
    return [_joined(row) for row in rows]


def _across(line: Line) -> tuple[float, float]:
    return line.left + line.size / 8, line.right - line.size / 8


def _is_prose(column: list[Line]) -> bool:
    return len(column) > 2 and median((line.right - line.left) / line.size for line in column) > _PROSE_WIDTH


def _split(lines: Sequence[Line], extent: Callable[[Line], tuple[float, float]]) -> list[list[Line]]:
    """Groups the lines whose extents overlap."""
    groups: list[list[Line]] = []
    reach = float("-inf")
    for line in sorted(lines, key=extent):
        start, end = extent(line)
        if start > reach:
            groups.append([])
        groups[-1].append(line)
        reach = max(reach, end)
    return groups


def _joined(row: list[Line]) -> Line:
    pieces: list[Piece] = []
    for piece in sorted((piece for line in row for piece in line.pieces), key=lambda piece: piece.left):
        if pieces and piece.left - pieces[-1].right < row[0].size * 0.6:
            texts = [pieces[-1].text, piece.text]
            text = " ".join(reversed(texts) if any(map(RIGHT_TO_LEFT.match, texts)) else texts)
            pieces[-1] = Piece(text.strip(), pieces[-1].left, piece.right)
        else:
            pieces.append(piece)
    return replace(row[0], pieces=tuple(pieces))
