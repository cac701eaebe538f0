"""What a reader may know of a table's cell besides its text, and how a row of cells is written."""

from collections.abc import Sequence

_LONGEST_REPEATED = 80


class Merged(str):
    """A cell's text, repeated in a further column that the cell spans."""


class Strong(str):
    """The text of a cell that is set off, as by bold type. It tells names from values in a table of words."""


def is_single(cells: Sequence[str]) -> bool:
    """Whether a row has one filled cell, which may span several columns."""
    return sum(bool(cell) and not isinstance(cell, Merged) for cell in cells) < 2


def is_strong(cells: Sequence[str]) -> bool:
    """Whether a whole row is set off."""
    return all(isinstance(cell, Strong) for cell in cells if cell)


def line(cells: Sequence[str], in_columns: bool) -> str:
    """A filled row with every value under its own column. A title above the columns, or a label, is only its text."""
    if (cells[0] or not in_columns) and is_single(cells):
        return max(cells, key=len)
    shown = ["" if isinstance(cell, Merged) and len(cell) > _LONGEST_REPEATED else cell for cell in cells]
    while len(shown) > 1 and not shown[-1]:
        shown.pop()
    return " | ".join(shown).strip()
