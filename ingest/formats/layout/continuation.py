"""Carries a table's column names over to its rows on the next page."""

from collections.abc import Sequence
from dataclasses import dataclass

from ingest.formats.header import column_kinds, header_depth, kind
from ingest.formats.layout.grids import Grid, columns_of, is_last_wrap, is_row, region_end, rows_of
from ingest.formats.layout.page import Line, Page, Piece

_MOST_BETWEEN = 3
"""Lines on either side of the page break, such as "continued" or a footnote."""
_LOW = 0.7
"""A table that ends further down its page than this may have run out of room."""


@dataclass(frozen=True)
class OpenTable:
    """The table that a page ends with."""

    lines: Sequence[Line]
    """Those on the page where it begins."""
    caption: str
    is_cut: bool
    """Whether it reaches the foot of the page."""


def last_table(page: Page, grids: Sequence[Grid]) -> tuple[Sequence[Line], bool]:
    """The lines of the table that the page ends with, if only its header, and whether it reaches the foot."""
    lines = grids[-1].lines if grids else []
    bottom = max((line.bottom for line in lines), default=0.0)
    below = [line for line in page.lines if line.top > bottom]
    loose = [line for line in below[-2:] if is_row(line)]
    stands_alone = len(below) > _MOST_BETWEEN or not lines
    if loose and stands_alone and loose[-1] is below[-1] and loose[-1].bottom > _LOW * page.height:
        return loose, True
    is_cut = bottom > _LOW * page.height
    return (lines if len(below) <= _MOST_BETWEEN * is_cut else []), is_cut


def continuation(table: OpenTable, lines: Sequence[Line], body_size: float) -> tuple[int, Grid] | None:
    """Where among a page's lines the table goes on, and its rows there, under its header."""
    for start, line in enumerate(lines[: _MOST_BETWEEN + 1] if table.lines else ()):
        above = [other for other in lines if other.bottom <= line.top]
        if len(above) > _MOST_BETWEEN or any(other.size > 1.13 * body_size for other in above):
            continue
        if is_row(line) and (grid := _rest(table, lines[start:], follows_at_once=not above)):
            return start, grid
        if region_end(lines, start) > start + 1:  # Another table. A lone row may be a running header.
            break
    return None


def _stand_in(lines: Sequence[Line], columns: Sequence[Piece]) -> bool:
    """Whether nearly every piece stands in one column."""
    pieces = [piece for line in lines for piece in line.pieces]
    counts = [sum(map(piece.overlaps, columns)) for piece in pieces]
    return counts.count(1) >= 0.8 * len(counts)


def _shared_columns(before: Sequence[Line], after: Sequence[Line]) -> tuple[list[Piece], list[Piece]] | None:
    """The columns on either page, if they are the same ones."""
    old, new = columns_of(before), columns_of(after)
    width = len(old) or max(len(line.pieces) for line in before)
    if before[0].ruled or after[0].ruled:
        return (old, new) if before[0].ruled == after[0].ruled and len(new) == width else None
    if len(both := columns_of([*before, *after])) == width and _stand_in(after, old or both):
        return both, both
    return (old, new) if width == len(old) == len(new) else None  # The margins of facing pages differ.


def _rest(table: OpenTable, lines: Sequence[Line], *, follows_at_once: bool) -> Grid | None:
    end = region_end(lines, 0)
    if not (columns := _shared_columns(table.lines, lines[:end])):
        return None
    while end < len(lines) and is_last_wrap(lines[end - 1], lines[end], columns[1]):
        end += 1
    above, rows = rows_of(table.lines, columns[0]), rows_of(lines[:end], columns[1])
    depth = header_depth([*above, *rows])
    is_set_off = lines[0].bold and not table.lines[-1].bold and len(rows) > 1
    if not 0 < depth <= len(above) or rows[0] == above[0] or is_set_off or _names_figures(rows):
        return None
    kinds = [pair for pair in zip(column_kinds(above[depth:]), column_kinds(rows), strict=False) if all(pair)]
    if len(rows) > 2 and any((before == "text") != (after == "text") for before, after in kinds):
        return None
    # Among words, a header does not show, and only the page break speaks for one table.
    if set(column_kinds(rows)) <= {"text", ""} and not (table.is_cut and follows_at_once):
        return None
    return Grid([*above[:depth], *rows], lines[:end], headed=True)


def _names_figures(rows: list[list[str]]) -> bool:
    """Whether the first row is a header of their own."""
    pairs = zip(map(kind, rows[0]), column_kinds(rows[1:]), strict=False)
    return header_depth(rows) > 0 and any(
        own not in ("", column) and column not in ("", "text") for own, column in pairs
    )
