"""Calculates the formulas that a program saved without their results."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import formualizer

from ingest.formats.number_format import shown
from ingest.formats.workbooks.sheet import Sheet

_FUNCTION = re.compile(r""""[^"]*"|'[^']*'|([\w.]+)\(""")
_ERRORS = {"Div": "#DIV/0!", "Na": "#N/A", "Num": "#NUM!"}
"""Any other error may only mean that Excel can do more, so its cell stays uncalculated."""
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
        book = formualizer.load_workbook_bytes(path.read_bytes())
        cells = [(sheet, row, column) for sheet in sheets for row, column in sheet.uncalculated]
        formulas = (book.get_formula(sheet.name, row + 1, column + 1) or "" for sheet, row, column in cells)
        # IFERROR would turn an unknown function into a value that looks right.
        if not all(map(_is_known, {name for formula in formulas for name in _FUNCTION.findall(formula) if name})):
            return
        book.set_temporal_egress("serial")
        # The engine's own TEXT knows few format codes, and passes over the rest.
        book.register_function("TEXT", shown, min_args=2, max_args=2, allow_override_builtin=True)
        book.evaluate_all()
        for sheet, row, column in cells:
            value = book.get_value(sheet.name, row + 1, column + 1)
            value = _ERRORS.get(value.get("kind", "")) if isinstance(value, dict) else value
            if isinstance(value, int | float | str):
                sheet.put(row, column, sheet.uncalculated.pop((row, column)).show(value))


def _is_known(function: str) -> bool:
    trial = formualizer.Workbook()
    trial.add_sheet("trial")
    trial.set_formula("trial", 1, 1, f"={function}()")
    result = trial.evaluate_cell("trial", 1, 1)
    return not (isinstance(result, dict) and result.get("kind") in ("Name", "NImpl"))
