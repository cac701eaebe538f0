"""OpenDocument spreadsheets, which hold each cell's text as it is shown."""

from collections.abc import Iterator
from copy import deepcopy
from functools import cache
from zipfile import ZipFile

from lxml import etree

from ingest import limits
from ingest.formats.container import xml_elements, xml_member
from ingest.formats.elements import attribute
from ingest.formats.number_format import shown
from ingest.formats.office.odf_styles import Styles
from ingest.formats.workbooks.sheet import Area, Comment, Font, Sheet, Style

_OFFICE, _TABLE, _TEXT = (f"{{urn:oasis:names:tc:opendocument:xmlns:{n}:1.0}}" for n in ("office", "table", "text"))
_LAST_COLUMN = 16_384

_Applied = tuple[tuple[str, str], ...]
"""The family and name of each style that text is under."""


def sheets(archive: ZipFile) -> Iterator[Sheet]:
    common = [xml_member(archive, "styles.xml")] if "styles.xml" in archive.namelist() else []
    reader = _Reader(Styles(common))
    tags = (_TABLE + name for name in ("shapes", "table-column", "table-row", "table"))
    for element in xml_elements(archive, "content.xml", f"{_OFFICE}automatic-styles", *tags):
        if element.tag == f"{_OFFICE}automatic-styles":
            reader = _Reader(Styles([*common, deepcopy(element)]))
        elif element.tag == f"{_TABLE}shapes":
            reader.add_shapes(element)
        elif element.tag == f"{_TABLE}table-column":
            reader.add_columns(element)
        elif element.tag == f"{_TABLE}table-row":
            reader.add_rows(element)
        else:
            yield reader.finish(element.get(f"{_TABLE}name", ""))
            limits.on_page.get()()


class _Reader:
    def __init__(self, styles: Styles) -> None:
        self._styles = styles
        self._may_be_struck = cache(self._has_striking_rule)
        self._sheet, self._row = Sheet(""), 0
        self._column_styles: list[str | None] = []

    def finish(self, name: str) -> Sheet:
        sheet = self._sheet
        sheet.name, self._sheet, self._row, self._column_styles = name, Sheet(""), 0, []
        return sheet

    def add_columns(self, column: etree._Element) -> None:
        count = min(_count(column, "columns-repeated"), _LAST_COLUMN - len(self._column_styles))
        self._column_styles += [column.get(f"{_TABLE}default-cell-style-name")] * count

    def add_shapes(self, holder: etree._Element) -> None:
        for shape in holder:
            if shape.tag not in (f"{_TEXT}p", f"{_OFFICE}annotation"):
                self._sheet.text_boxes.append(self._text(shape.iter(f"{_TEXT}p"), ()))

    def add_rows(self, row: etree._Element) -> None:
        top, height, left = self._row, _count(row, "rows-repeated"), 0
        self._row += height
        for cell in row:
            width = _count(cell, "columns-repeated")
            if cell.tag == f"{_TABLE}table-cell":
                inherited = row.get(f"{_TABLE}default-cell-style-name") or next(
                    iter(self._column_styles[left : left + 1]), None
                )
                style = (("table-cell", cell.get(f"{_TABLE}style-name", inherited) or ""),)
                self._add_cells(cell, style, Area(top, left, top + height - 1, left + width - 1))
            left += width

    def _add_cells(self, cell: etree._Element, style: _Applied, area: Area) -> None:
        sheet, (top, left, bottom, _) = self._sheet, area
        if paragraphs := cell.findall(f"{_TEXT}p"):
            text = self._text(iter(paragraphs), style)
        elif (value := _value(cell)) is not None:
            text = Style(font=self._font(style)).show(value)
        else:
            text = ""
            if cell.get(f"{_TABLE}formula"):
                sheet.uncalculated[top, left] = Style()
        if text.strip():
            sheet.has_unapplied_rules |= self._may_be_struck(style[0][1])
            for row, column in sheet.cells_in(area):
                sheet.put(row, column, text)
            rows, columns = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
            if rows * columns > 1:
                sheet.merged += (Area(row, left, row + rows - 1, left + columns - 1) for row in range(top, bottom + 1))
        for note in cell.iterfind(f"{_OFFICE}annotation"):
            sheet.comments[top, left] = [
                Comment(self._text(note.iter(f"{_TEXT}p"), ()), note.findtext("{*}creator", ""))
            ]
        self.add_shapes(cell)

    def _has_striking_rule(self, name: str) -> bool:
        rules = (rule for style in self._styles.lineage("table-cell", name) for rule in style.iterfind("{*}map"))
        return any(self._font((("table-cell", attribute(rule, "apply-style-name")),)).struck for rule in rules)

    def _font(self, style: _Applied) -> Font:
        look = self._styles.look(style)
        return Font(look.gone, look.position, look.bold)

    def _text(self, paragraphs: Iterator[etree._Element], style: _Applied) -> str:
        stretches = [run for paragraph in paragraphs for run in (("\n", None), *self._stretches(paragraph, style))]
        return Style(font=self._font(style)).show(stretches[1:])

    def _stretches(self, element: etree._Element, style: _Applied) -> Iterator[tuple[str, Font]]:
        if name := element.get(f"{_TEXT}style-name"):
            style = (*style, ("paragraph" if element.tag == f"{_TEXT}p" else "text", name))
        font = self._font(style)
        yield " " if element.tag in (f"{_TEXT}s", f"{_TEXT}tab", f"{_TEXT}line-break") else element.text or "", font
        for child in element:
            yield from self._stretches(child, style)
            yield child.tail or "", font


def _count(element: etree._Element, name: str) -> int:
    return max(int(element.get(f"{_TABLE}number-{name}", 1)), 1)


def _value(cell: etree._Element) -> str | None:
    """For the programs that save a value without its text."""
    if (number := cell.get(f"{_OFFICE}value")) is not None:
        if cell.get(f"{_OFFICE}value-type") == "percentage":
            return f"{shown(100 * float(number))}%"
        return f"{shown(float(number))} {cell.get(f'{_OFFICE}currency', '')}".strip()
    values = (cell.get(f"{_OFFICE}{kind}-value") for kind in ("string", "date", "time", "boolean"))
    return next((value for value in values if value is not None), None)
