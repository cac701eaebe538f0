"""Calculates the formulas that a program saved without their results, and those of conditional formats."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import count, islice
from pathlib import Path

import formualizer

from ingest.formats.number_format import shown
from ingest.formats.workbooks.conditions import Rule
from ingest.formats.workbooks.sheet import Sheet

_FUNCTION = re.compile(r""""[^"]*"|'[^']*'|([\w.]+)\(""")
_NUMBER = re.compile(r"\s*[-+]?\d+(?:\.\d+)?\s*")
_ERRORS = {"Div": "#DIV/0!", "Na": "#N/A", "Num": "#NUM!"}
"""Any other error may only mean that Excel can do more, so its cell stays uncalculated."""
_UNKNOWN = ("Name", "NImpl")
_MOST_COVERED, _MOST_CONDITIONS = 500_000, 50_000
"""Cells times the rules on them, and the formulas that differ among these."""
_SPARE_COLUMNS = 30
"""A rule may look at empty cells to the right of the filled ones."""
_REFUSALS = (
    formualizer.FormualizerHostError,
    formualizer.ExcelEvaluationError,
    formualizer.ParserError,
    formualizer.TokenizerError,
    OSError,
    RuntimeError,
    ValueError,
)

_Cell = tuple[int, int]
_Condition = tuple[int, str]
"""A row, and a rule's formula for a cell in it."""


def calculate(path: Path, sheets: Sequence[Sheet]) -> None:
    """Fills in the uncalculated cells that it can be sure of. Other workbooks that formulas refer to are not opened."""
    with suppress(*_REFUSALS):
        book = _opened(path)
        cells = [(sheet, row, column) for sheet in sheets for row, column in sheet.uncalculated]
        if not _are_known(book.get_formula(sheet.name, row + 1, column + 1) or "" for sheet, row, column in cells):
            return
        book.evaluate_all()
        for sheet, row, column in cells:
            value = book.get_value(sheet.name, row + 1, column + 1)
            value = _ERRORS.get(value.get("kind", "")) if isinstance(value, dict) else value
            if isinstance(value, int | float | str):
                sheet.put(row, column, sheet.uncalculated.pop((row, column)).show(value))


def holding(path: Path, sheet: Sheet, rules: Sequence[Rule]) -> dict[_Cell, list[Rule]] | None:
    """The rules that hold for each cell, or None if it cannot be sure of them."""
    cells = sorted({(row, column) for row, own in sheet.rows.items() for column in own}.union(sheet.uncalculated))
    covered = list(islice(_covered(cells, rules), _MOST_COVERED + 1))
    at_stake = {cell for cell, rule in covered if rule.changes_text}
    trials = [(cell, rule, rule.formula_at(*cell)) for cell, rule in covered if cell in at_stake]
    conditions = {(row, formula) for (row, _), _, formula in trials}
    if len(covered) > _MOST_COVERED or len(conditions) > _MOST_CONDITIONS:
        return None
    true = _true(path, sheet.name, conditions, max(column for _, column in cells)) if conditions else set()
    if true is None:
        return None
    found: dict[_Cell, list[Rule]] = {}
    for cell, rule, formula in trials:
        if (cell[0], formula) in true:
            found.setdefault(cell, []).append(rule)
    return found


def _true(path: Path, sheet: str, conditions: set[_Condition], last_column: int) -> set[_Condition] | None:
    """Tries each in a free cell of its own row, for which its references and ROW() are meant."""
    with suppress(*_REFUSALS):
        if not all(formula for _, formula in conditions) or not _are_known(formula for _, formula in conditions):
            return None
        book, free = _opened(path), {row: count(last_column + _SPARE_COLUMNS) for row, _ in conditions}
        places = {(row, formula): (sheet, row + 1, next(free[row])) for row, formula in sorted(conditions)}
        for (_, formula), place in places.items():
            book.set_formula(*place, f"={formula}")
        values = dict(zip(places, book.evaluate_cells([*places.values()]), strict=True))
        if not any(isinstance(value, dict) and value.get("kind") in _UNKNOWN for value in values.values()):
            return {condition for condition, value in values.items() if isinstance(value, int | float) and value}
    return None


def _covered(cells: Sequence[_Cell], rules: Sequence[Rule]) -> Iterator[tuple[_Cell, Rule]]:
    """Each of the cells, which are in order, with each rule that lies on it."""
    for rule in rules:
        for top, left, bottom, right in rule.areas:
            between = cells[bisect_left(cells, (top, left)) : bisect_right(cells, (bottom, right))]
            yield from ((cell, rule) for cell in between if left <= cell[1] <= right)


def _opened(path: Path) -> formualizer.Workbook:
    book = formualizer.load_workbook_bytes(path.read_bytes())
    book.set_temporal_egress("serial")
    # The engine's own TEXT drops a currency that is written as "[$¥-411]".
    book.register_function("TEXT", _text, min_args=2, max_args=2, allow_override_builtin=True)
    return book


def _are_known(formulas: Iterable[str]) -> bool:
    """IFERROR would turn an unknown function into a value that looks right."""
    return all(map(_is_known, {name for formula in formulas for name in _FUNCTION.findall(formula) if name}))


def _text(value: object, code: str) -> str:
    """TEXT takes an empty cell for zero, and text that spells a number for that number."""
    is_number = isinstance(value, str) and _NUMBER.fullmatch(value)
    return shown(float(str(value)) if is_number else 0 if value is None else value, code)


def _is_known(function: str) -> bool:
    trial = formualizer.Workbook()
    trial.add_sheet("trial")
    trial.set_formula("trial", 1, 1, f"={function}()")
    result = trial.evaluate_cell("trial", 1, 1)
    return not (isinstance(result, dict) and result.get("kind") in _UNKNOWN)
