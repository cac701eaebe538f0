"""A sheet's cells as they are shown, and the styles that decide how."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from typing import NamedTuple

from ingest import limits
from ingest.formats.cells import Merged, Strong
from ingest.formats.characters import one_line
from ingest.formats.number_format import GENERAL, shown
from ingest.formats.runs import Position, Run, joined
from qa.errors import ReadError


class Font(NamedTuple):
    struck: bool = False
    position: Position = ""
    bold: bool = False


RichText = Sequence[tuple[str, Font | None]]
"""Stretches of text, each with its font if that is not the cell's."""


@dataclass(frozen=True, slots=True)
class Style:
    code: str = GENERAL
    font: Font = Font()  # noqa: RUF009 - a tuple
    from_1904: bool = False

    def show(self, value: float | str | RichText) -> str:
        if isinstance(value, int | float | str):
            text = "" if self.font.struck else shown(value, self.code, from_1904=self.from_1904)
        else:
            fonts = ((text, font or self.font) for text, font in value)
            text = joined(Run(text, font.position, font.struck) for text, font in fonts)
            text = text and shown(text, self.code)
        return Strong(text) if self.font.bold else text


class Comment(NamedTuple):
    text: str
    author: str


class Area(NamedTuple):
    """Rows and columns count from 0, and the last of each is part of it."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass
class Sheet:
    name: str
    rows: dict[int, dict[int, str]] = field(default_factory=dict)
    merged: list[Area] = field(default_factory=list)
    comments: dict[tuple[int, int], list[Comment]] = field(default_factory=dict)
    text_boxes: list[str] = field(default_factory=list)
    uncalculated: dict[tuple[int, int], Style] = field(default_factory=dict)
    """The formulas whose results the file does not hold."""
    has_unapplied_rules: bool = False
    """Whether conditional formats that may change what its cells say could not be applied."""
    _count: int = 0

    def put(self, row: int, column: int, text: str) -> None:
        if text and not text.isspace():
            self.rows.setdefault(row, {})[column] = text
            self._count += 1
            self.require_room(self._count)

    def get(self, row: int, column: int) -> str:
        return self.rows.get(row, {}).get(column, "")

    def require_room(self, cells: int) -> None:
        if cells > limits.CELLS:
            raise ReadError(f"its sheet {one_line(self.name)} has over {limits.CELLS:,} cells; split it")

    def cells_in(self, area: Area) -> Iterator[tuple[int, int]]:
        self.require_room((area.bottom - area.top + 1) * (area.right - area.left + 1))
        return product(range(area.top, area.bottom + 1), range(area.left, area.right + 1))

    def grid(self) -> dict[int, list[str]]:
        """The filled rows in order, by their numbers from 1, without the columns that are empty throughout."""
        rows, columns = sorted(self.rows), sorted({column for cells in self.rows.values() for column in cells})
        self.require_room(len(rows) * len(columns))
        grid = {row + 1: [self.rows[row].get(column, "") for column in columns] for row in rows}
        for top, left, bottom, right in self.merged:
            text = self.get(top, left)
            first, last = bisect_left(columns, left), bisect_right(columns, right)
            for row in rows[bisect_left(rows, top) : bisect_right(rows, bottom)] if first < last else ():
                grid[row + 1][first:last] = [text] + [Merged(text)] * (last - first - 1)
        return grid


def position(reference: str) -> tuple[int, int]:
    """The row and column of "B12", from 0."""
    letters = reference.rstrip("0123456789")
    return int(reference[len(letters) :] or 1) - 1, column_of(letters)


def area_of(reference: str) -> Area:
    """That of "B2:C5", or of "B2"."""
    corners = reference.split(":")
    return Area(*position(corners[0]), *position(corners[-1]))


@cache
def column_of(letters: str) -> int:
    column = 0
    for letter in letters.replace("$", "").upper():
        column = 26 * column + ord(letter) - ord("A") + 1
    return column - 1


def address(row: int, column: int) -> str:
    """Such as "B12"."""
    letters, column = "", column + 1
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{row + 1}"


def rich_text(text: str, changes: Sequence[tuple[int, Font]]) -> str | RichText:
    """Binary workbooks hold a text whole, with the UTF-16 offsets at which its font changes."""
    return list(_stretches(text.encode("utf-16-le", "surrogatepass"), changes)) if changes else text


def _stretches(data: bytes, changes: Sequence[tuple[int, Font]]) -> Iterator[tuple[str, Font | None]]:
    ends = [*(offset for offset, _ in changes), len(data)]
    for (start, font), end in zip([(0, None), *changes], ends, strict=True):
        yield data[2 * start : 2 * end].decode("utf-16-le", "replace"), font


def binary_font(struck: bool, escapement: int, weight: int) -> Font:
    positions: dict[int, Position] = {1: "super", 2: "sub"}
    return Font(struck, positions.get(escapement, ""), weight > 500)
