"""Calculates the formulas that a program saved without their results, and those of conditional formats."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import count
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


def holding(path: Path, sheet: Sheet, rules: Sequence[Rule]) -> dict[tuple[int, int], list[Rule]] | None:
    """The rules that hold for each cell, or None if it cannot be sure of them."""
    cells = {(row, column) for row, columns in sheet.rows.items() for column in columns}.union(sheet.uncalculated)
    trials = [(cell, rule) for cell in cells for rule in rules if rule.covers(*cell)]
    found: dict[tuple[int, int], list[Rule]] = {}
    if not trials:
        return found
    with suppress(*_REFUSALS):
        if not all(rule.formula for _, rule in trials) or not _are_known(rule.formula for rule in rules):
            return None
        # Each is tried in a free cell of its own row, for which its references and ROW() are meant.
        book, free = _opened(path), defaultdict(partial(count, max(column for _, column in cells) + _SPARE_COLUMNS))
        places = [(sheet.name, row + 1, next(free[row])) for (row, _), _ in trials]
        for place, (cell, rule) in zip(places, trials, strict=True):
            book.set_formula(*place, f"={rule.formula_at(*cell)}")
        for (cell, rule), value in zip(trials, book.evaluate_cells(places), strict=True):
            if isinstance(value, dict) and value.get("kind") in _UNKNOWN:
                return None
            if isinstance(value, int | float) and value:
                found.setdefault(cell, []).append(rule)
        return found
    return None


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
