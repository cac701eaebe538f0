"""Excel 97 to 2003 workbooks."""

import io
from collections.abc import Iterator
from pathlib import Path

import xlrd

from ingest import limits
from ingest.formats.container import LOCKED
from ingest.formats.number_format import BUILT_IN, GENERAL
from ingest.formats.workbooks.sheet import Area, Comment, Font, Sheet, Style, binary_font, rich_text
from qa.errors import ReadError

_SHORT_DATES = (14, 22)
"""Files spell these out in their author's way, but Excel shows them in the reader's."""


def sheets(path: Path) -> Iterator[Sheet]:
    try:
        book = xlrd.open_workbook(
            file_contents=path.read_bytes(),
            logfile=io.StringIO(),
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise ReadError(LOCKED) from error
        raise
    with book:
        fonts = {
            index: binary_font(bool(font.struck_out), font.escapement, font.weight)
            for index, font in enumerate(book.font_list)
        }
        codes = {key: one.format_str for key, one in book.format_map.items() if one.format_str}
        codes = BUILT_IN | codes | {key: BUILT_IN[key] for key in _SHORT_DATES}
        styles = {
            index: Style(codes.get(one.format_key, GENERAL), fonts.get(one.font_index, Font()), bool(book.datemode))
            for index, one in enumerate(book.xf_list)
        }
        for index in range(book.nsheets):
            yield _sheet(book.sheet_by_index(index), styles, fonts)
            book.unload_sheet(index)
            limits.on_page.get()()


def _sheet(source: xlrd.sheet.Sheet, styles: dict[int, Style], fonts: dict[int, Font]) -> Sheet:
    sheet = Sheet(source.name)
    for row in range(source.nrows):
        for column, (kind, value) in enumerate(zip(source.row_types(row), source.row_values(row), strict=True)):
            if kind in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
                continue
            if kind == xlrd.XL_CELL_BOOLEAN:
                value = bool(value)
            elif kind == xlrd.XL_CELL_ERROR:
                value = xlrd.error_text_from_code.get(value, "#N/A")
            elif changes := source.rich_text_runlist_map.get((row, column)):
                value = rich_text(value, [(offset, fonts.get(font, Font())) for offset, font in changes])
            sheet.put(row, column, styles.get(source.cell_xf_index(row, column), Style()).show(value))
    sheet.merged = [Area(top, left, bottom - 1, right - 1) for top, bottom, left, right in source.merged_cells]
    for cell, note in source.cell_note_map.items():
        sheet.comments[cell] = [Comment(note.text, note.author)]
    return sheet
