"""Finds the header among a table's first rows, and gives each column one name."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from ingest.formats.cells import Strong, is_strong

Cells = Sequence[str]

_DEEPEST_HEADER = 5
_SAMPLE = 30
_LONGEST_NAME = 200
_LONGEST_FORM = 15

_YEAR = re.compile(r"(?:19|20)\d\d(?: ?[-/–] ?\d\d(?:\d\d)?)?(?: ?\^?\(\w\)|\*+|\^\w\w?)?")
_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}(?:[ T][\d:.+Z-]+)?")
_FIGURE = re.compile(
    r"(?!\W*000\W*$)(?:[A-Z]{2,3} ?[$ ])?[\s(+\-−–$€£¥₹<>~]*\.?\d[\d.,'’:\s]*"
    r"[\s)%$€£¥*]*(?:bps|pts?|[kmx]|bn|million|billion|years?|days?|EUR|USD|GBP|CHF)?[\s)]*(?:\^?\(\w\)|\^-?\w\w?)?"
)
_NIL = re.compile(r"[$€£ ]*[-–—−?]+ ?%?|n/?[am]|null|none|nan|nil|tb[acd]", re.IGNORECASE)
_ADDRESS = re.compile(r"https?://\S+|[^\s@]+@[^\s@]+")
_CODE = re.compile(r"^\d+ [A-Z]|[^\W\d][-/]?\d{3}")
"""A house number, or a reference such as INV-2041."""
_UNIT = re.compile(r"\(.*\)|\[.*\]|.{0,3}[$€£¥%].{0,10}|.{0,4}000.?")


def kind(cell: str) -> str:
    """Sorts a cell into "" (empty or nil), "date" (years too), "figure", "address" or "text"."""
    if len(cell) > 60:
        return "text"
    if not cell or _NIL.fullmatch(cell):
        return ""
    if _YEAR.fullmatch(cell) or _DATE.fullmatch(cell):
        return "date"
    if _FIGURE.fullmatch(cell):
        return "figure"
    return "address" if _ADDRESS.fullmatch(cell) else "text"


def names_year(cell: str) -> bool:
    return kind(cell) != "figure" and bool(_YEAR.search(cell))


def column_kinds(rows: Sequence[Cells]) -> list[str]:
    """The commonest kind of cell in each column, judged by the first rows."""
    columns = ([found for cell in column if (found := kind(cell))] for column in zip(*rows[:_SAMPLE], strict=True))
    return [max(("figure", "date", "address", "text"), key=kinds.count) if kinds else "" for kinds in columns]


def header_depth(rows: Sequence[Cells]) -> int:
    """How many of the rows, which are equally wide, are the header. Zero where the first row is data."""
    if len(rows) < 2 or _opens_with_data(rows):
        return 0
    if not _opens_header(rows[0], column_kinds(rows[1 : _SAMPLE + 1])):
        return int(_is_scale(rows[0]) and not is_strong(rows[1]))
    depth = 1
    while depth < min(_DEEPEST_HEADER, len(rows) - 1) and _continues_header(
        rows[depth - 1], rows[depth], column_kinds(rows[depth + 1 : depth + _SAMPLE + 1])
    ):
        depth += 1
    return depth


def column_names(header: Sequence[Cells]) -> list[str]:
    """Joins a header's rows, top to bottom, repeating a merged cell over the columns that it spans."""
    rows = [list(row) for row in header]
    for index in reversed(range(len(rows))):
        filled = [cell for cell in rows[index][1:] if cell]
        if len(rows) > 1 and len(filled) == 1 and filled[0].lower().startswith(("(in ", "(dollars", "(unaudited")):
            rows[index][1:] = filled * (len(rows[index]) - 1)
    for index in reversed(range(len(rows) - 1)):
        rows[index] = _spread(rows[index], rows[index + 1])
    return [" ".join(" ".join(dict.fromkeys(column)).split()) for column in zip(*rows, strict=True)]


def _opens_header(row: Cells, below: list[str]) -> bool:
    if any(len(cell) > _LONGEST_NAME for cell in row):
        return False
    pairs = [(kind(cell), column) for cell, column in zip(row, below, strict=True)]
    like_data = sum(own in ("figure", "date", "address") and own == column for own, column in pairs)
    like_name = sum(own == "text" and column in ("figure", "date", "address") for own, column in pairs)
    # An empty corner over row labels marks a header even where the names are numbers.
    corner = not row[0] and below[0] == "text" and all(row[1:])
    labels = len(row) == 2 and row[0].endswith(":")
    return not labels and (corner or not like_data or like_name >= like_data)


def _is_scale(row: Cells) -> bool:
    """Whether a row in bold counts upwards, as do the sizes, weeks or quantities that head a list of prices."""
    if len(row) < 4 or not is_strong(row) or not all(cell.isdecimal() and len(cell) < 7 for cell in row[1:]):
        return False
    return all(int(left) < int(right) for left, right in pairwise(row[1:]))


def _opens_with_data(rows: Sequence[Cells]) -> bool:
    """Whether a first row of words is like those below it, as in a list of labels and their values."""
    first, below = rows[0], rows[1 : _SAMPLE + 1]
    if not first[0] or not any(first[1:]) or is_strong(first):
        return False
    if all(isinstance(row[0], Strong) or row[0].endswith(":") for row in (first, *below)):
        return True
    columns = list(zip(*(row for row in below if row != first), strict=True))[1:]
    if not columns:
        return False
    if len(first) == 2 and len(rows) <= _LONGEST_FORM and reads_as_value(first[1]):
        texts = [cell for cell in columns[0] if kind(cell) == "text"]
        is_mixed = any(kind(cell) in ("figure", "date") for cell in columns[0])
        has_labels = all(kind(row[0]) == "text" and not any(map(str.isdigit, row[0])) for row in rows)
        if texts and has_labels and (is_mixed or 2 * sum(map(reads_as_value, texts)) >= len(texts)):
            return True
        if has_labels and any(map(_DATE.fullmatch, columns[0])) and "figure" in map(kind, columns[0]):
            return True
    # A name does not come again among its own values, but it does in the second row of a header.
    repeats = [name in column[1:] for name, column in zip(first[1:], columns, strict=True) if name]
    return 2 * sum(repeats) >= len(repeats) and set(column_kinds(below)) <= {"text", ""}


def reads_as_value(cell: str) -> bool:
    """A proper name, an address, a measure or a sentence, where a column's name would be a plain word or two."""
    words = cell.split()
    is_name = len(words) > 1 and all(word[0].isupper() for word in words) and not cell.isupper()
    return is_name or len(words) > 5 or (cell[0].isdigit() and not names_year(cell)) or kind(cell) == "address"


def _continues_header(above: Cells, row: Cells, below: list[str]) -> bool:
    filled = [(cell, column) for cell, column in zip(row[1:], below[1:], strict=True) if cell]
    if not filled or any(
        kind(cell) in ("figure", "address") or kind(cell) == column == "date" for cell, column in filled
    ):
        return False
    if kind(row[0]) in ("figure", "date") or not any(kind(cell) for cell, _ in filled):
        return False
    merged = any(left and left == right for left, right in pairwise(above))
    no_label = not row[0] or row[0] == above[0]
    over_figures = 2 * sum(column == "figure" for _, column in filled) >= len(filled)
    if all(cell[0] + cell[-1] in ("()", "[]") for cell in row if cell):
        return True
    if not over_figures:
        if row[0] and not merged and any(map(_CODE.search, row)):
            return False
        return (merged and no_label) or (not row[0] and not all(above[1:])) or _names_groups(above, row, below)
    units = all(_UNIT.fullmatch(cell) for cell, _ in filled)
    has_gap = not above[0] or any(not name and column for name, column in zip(above, below, strict=True))
    return merged or no_label or units or has_gap


def _names_groups(above: Cells, row: Cells, below: list[str]) -> bool:
    """Whether a row of words names the single columns, under names that each span several."""
    spanned = [not right or left == right for left, right in pairwise(above)]
    if not any(spanned) or any(kind(cell) != "text" for cell, wide in zip(row[1:], spanned, strict=True) if wide):
        return False
    groups = sum(wide for wide, _ in groupby(spanned))
    if is_strong(row):
        return True
    # One gap may be a column without a name, so it takes values of another kind to tell.
    return groups > 1 or any(kind(cell) == "text" != column != "" for cell, column in zip(row, below, strict=True))


def _spread(row: list[str], below: list[str]) -> list[str]:
    """Fills the gaps that merged cells leave in a row, going by the names below them."""
    labels = [index for index in range(1, len(row)) if row[index]]
    named = [index for index in range(1, len(row)) if below[index]]
    spread = row.copy()
    opens_group = bool(labels and row[0]) and below[0] not in ("", row[0]) and not row[0].startswith("(")
    if len(labels) > 1 and named and len(named) % len(labels) == 0:
        # Each label stands somewhere over its own run of the same names, often centred.
        size = len(named) // len(labels)
        runs = [named[start : start + size] for start in range(0, len(named), size)]
        are_alike = not opens_group or len({tuple(below[index] for index in run) for run in runs}) == 1
        if are_alike and all(label in run for label, run in zip(labels, runs, strict=True)):
            for label, run in zip(labels, runs, strict=True):
                for index in run:
                    spread[index] = row[label]
            return spread
    if opens_group:
        labels.insert(0, 0)
    for label in (label for label in labels if row[label] != below[label]):  # That one is merged downwards.
        for step in (1, -1) if len(labels) == 1 else (1,):
            index = label + step
            while 0 < index < len(row) and not spread[index] and _siblings(below[label], below[index]):
                spread[index] = row[label]
                index += step
    return spread


def _siblings(name: str, other: str) -> bool:
    return bool(name and other) and names_year(name) == names_year(other)
