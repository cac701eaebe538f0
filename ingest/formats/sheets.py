"""Spreadsheets: every sheet, with values as last calculated."""

import datetime
import re
from collections.abc import Iterator
from pathlib import Path
from zipfile import is_zipfile

from python_calamine import CalamineSheet, CalamineWorkbook, MergedCellsNotSupported, PasswordError

from ingest import limits
from ingest.content import Content
from ingest.formats.characters import one_line
from ingest.formats.container import LOCKED, open_container, refuse_encrypted, xml_member
from ingest.formats.writer import Merged, Writer
from qa.errors import ReadError

Cell = tuple[int, int]
"""A row and a column, from 0."""

_BUILT_IN_PERCENT = {"9": "0%", "10": "0.00%"}
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*]')


def read(path: Path) -> Content:
    refuse_encrypted(path)
    percentages = _percentages(path) if is_zipfile(path) else {}
    writer = Writer()
    try:
        # Given a file and not a name, calamine goes by the contents, so an XLSX named .xls is read too.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            for name in workbook.sheet_names:
                try:
                    sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
                    merged = sheet.merged_cell_ranges
                except MergedCellsNotSupported:
                    sheet, merged = workbook.get_sheet_by_name(name, load_merged_cells=False), []
                if sheet.end is None:
                    continue
                writer.place = f"sheet {one_line(name)}"
                writer.heading(name)
                grid = _grid(sheet, merged, percentages.get(name, set()))
                writer.table(grid, place=f"{writer.place}, row {{row}}")
    except PasswordError as error:
        raise ReadError(LOCKED) from error
    return writer.content()


def shown(value: object) -> str:
    """A cell's value without the noise of its storage: 3 for 3.0, 0.3 for 0.1 + 0.2, a date without midnight."""
    match value:
        case None:
            return ""
        case bool():
            return "TRUE" if value else "FALSE"
        case float():
            return f"{value:.15g}"
        case datetime.datetime():
            return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
        case _:
            return str(value)


def _grid(sheet: CalamineSheet, merged: list[tuple[Cell, Cell]], percentages: set[Cell]) -> list[list[str]]:
    if (sheet.total_height + 1) * (sheet.total_width + 1) > limits.CELLS:
        raise ReadError(f"its sheet {one_line(sheet.name)} spans over {limits.CELLS:,} cells; split it")
    values = sheet.to_python(skip_empty_area=False)
    grid = [[shown(value) for value in row] for row in values]
    for row, column in percentages:
        if isinstance(value := values[row][column], int | float):
            grid[row][column] = f"{value * 100:.10g}%"
    for (top, left), (bottom, right) in merged:
        if top < len(grid) and left < len(grid[top]) and (text := grid[top][left]):
            for cells in grid[top : bottom + 1]:
                cells[left : right + 1] = [text] + [Merged(text)] * (min(right + 1, len(cells)) - left - 1)
    return grid


def _percentages(path: Path) -> dict[str, set[Cell]]:
    """Each sheet's cells that show 0.05 as 5%. Calamine gives no formats, and openpyxl is slow, so it runs seldom."""
    with open_container(path) as archive:
        if "xl/styles.xml" not in archive.namelist():
            return {}
        styles = xml_member(archive, "xl/styles.xml")
    codes = _BUILT_IN_PERCENT | {one.get("numFmtId", ""): one.get("formatCode", "") for one in styles.iter("{*}numFmt")}
    if not any(_is_percent(codes.get(style.get("numFmtId", ""), "")) for style in styles.iterfind("{*}cellXfs/{*}xf")):
        return {}
    return dict(_percent_cells(path))


def _percent_cells(path: Path) -> Iterator[tuple[str, set[Cell]]]:
    from openpyxl import load_workbook

    with path.open("rb") as file:
        for sheet in load_workbook(file, read_only=True, data_only=True, keep_links=False).worksheets:
            sheet.reset_dimensions()  # The stated extent is often wrong.
            numbers = (cell for row in sheet.iter_rows() for cell in row if isinstance(cell.value, int | float))
            yield sheet.title, {(cell.row - 1, cell.column - 1) for cell in numbers if _is_percent(cell.number_format)}


def _is_percent(code: str) -> bool:
    return "%" in code and "%" in _LITERAL.sub("", code)
