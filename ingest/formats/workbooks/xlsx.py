"""Excel workbooks in XML. Formulas that were saved without results are calculated."""

import datetime
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from lxml import etree

from ingest import limits
from ingest.formats.container import xml_elements
from ingest.formats.number_format import BUILT_IN, GENERAL, serial
from ingest.formats.office.package import Member
from ingest.formats.runs import Position
from ingest.formats.workbooks.conditions import Rule, restyled, rules_of
from ingest.formats.workbooks.overlays import add_overlays, elements, sheet_part
from ingest.formats.workbooks.sheet import Comment, Font, RichText, Sheet, Style, area_of, column_of, position

_ESCAPE = re.compile(r"_x([\dA-Fa-f]{4})_")
_POSITIONS: dict[str | None, Position] = {"superscript": "super", "subscript": "sub"}
_TRUE = ("1", "true")


def sheets(workbook: Member, path: Path) -> list[Sheet]:
    found = list(_Workbook(workbook).sheets(path))
    if any(sheet.uncalculated for sheet in found):
        from ingest.formats.workbooks.calculation import calculate

        calculate(path, found)
    return found


class _Workbook:
    def __init__(self, part: Member) -> None:
        self._part, self._root = part, part.root
        self._from_1904 = self._is_set("workbookPr", "date1904")
        # Programs that cannot calculate write 0 for each result, and ask Excel to calculate on opening.
        self._no_result = (None, "", "0") if self._is_set("calcPr", "fullCalcOnLoad") else (None, "")
        self._styles = dict(self._read_styles())
        self._looks = [*next(elements(part, "styles", "dxfs"), ())]
        strings = part.by_kind("sharedStrings")
        self._strings = [*map(_string, xml_elements(part.archive, strings.name, "{*}si"))] if strings else []

    def sheets(self, path: Path) -> Iterator[Sheet]:
        for entry in self._root.iterfind("{*}sheets/{*}sheet"):
            if link := next((value for key, value in entry.items() if key.endswith("}id")), ""):
                yield self._sheet(_unescaped(entry.get("name", "")), sheet_part(self._part, link), path)
                limits.on_page.get()()

    def _sheet(self, name: str, part: Member, path: Path) -> Sheet:
        """Conditional formats are stored after the cells, so a sheet whose text they change is read twice."""
        rules = self._fill(sheet := Sheet(name), part, {})
        if any(rule.changes_text for rule in rules):
            from ingest.formats.workbooks.calculation import holding

            if applied := holding(path, sheet, rules):
                self._fill(sheet := Sheet(name), part, applied)
            sheet.has_unapplied_rules = applied is None
        _add_notes(sheet, part)
        add_overlays(sheet, part, self._part)
        return sheet

    def _is_set(self, tag: str, attribute: str) -> bool:
        return any(element.get(attribute) in _TRUE for element in self._root.iterfind(f"{{*}}{tag}"))

    def _read_styles(self) -> Iterator[tuple[str, Style]]:
        for root in elements(self._part, "styles", "styleSheet"):
            codes = {str(number): code for number, code in BUILT_IN.items()}
            codes |= {one.get("numFmtId", ""): one.get("formatCode", "") for one in root.iterfind("{*}numFmts/*")}
            fonts = {str(index): _font(font) for index, font in enumerate(root.iterfind("{*}fonts/{*}font"))}
            for index, style in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
                code, font = codes.get(style.get("numFmtId", ""), GENERAL), fonts.get(style.get("fontId", ""), Font())
                yield str(index), Style(code, font, self._from_1904)

    def _fill(self, sheet: Sheet, part: Member, applied: Mapping[tuple[int, int], list[Rule]]) -> list[Rule]:
        """Puts the cells in, each under the rules `applied` to it, and returns all of the sheet's rules."""
        row, plain = -1, Style()
        rules: list[Rule] = []
        for element in xml_elements(part.archive, part.name, "{*}row", "{*}mergeCell", "{*}conditionalFormatting"):
            if str(element.tag).endswith("conditionalFormatting"):
                rules += rules_of(element, self._looks)
                continue
            if corners := element.get("ref"):
                sheet.merged.append(area_of(corners))
                continue
            row, column = int(element.get("r") or row + 2) - 1, -1
            for cell in element:
                reference = cell.get("r")
                column = column_of(reference.rstrip("0123456789")) if reference else column + 1
                if not len(cell):
                    continue
                value, style = self._value(cell), self._styles.get(cell.get("s", "0"), plain)
                if applied and (row, column) in applied:
                    style = restyled(style, applied[row, column])
                if value is None:
                    sheet.uncalculated[row, column] = style
                    for array in cell.iterfind("{*}f[@t='array'][@ref]"):  # Its result fills cells without a formula.
                        sheet.uncalculated |= dict.fromkeys(sheet.cells_in(area_of(array.get("ref", ""))), style)
                elif (row, column) in sheet.uncalculated:
                    sheet.uncalculated[row, column] = style
                else:
                    sheet.put(row, column, style.show(value))
        return rules

    def _value(self, cell: etree._Element) -> float | str | RichText | None:
        """None for a formula without a result."""
        kind, text, is_formula = cell.get("t"), None, False
        for child in cell:
            tag = str(child.tag)
            if tag.endswith("v"):
                text = child.text or ""
            elif tag.endswith("is"):
                return _string(child)
            elif tag.endswith("f"):
                is_formula = True
        if is_formula and text in self._no_result and not (kind == "str" and text == ""):
            return None
        if not text:
            return ""
        if kind == "s":
            return self._strings[int(text)]
        if kind == "b":
            return text in _TRUE
        try:
            if kind == "d":
                return serial(datetime.datetime.fromisoformat(text), from_1904=self._from_1904)
            return _unescaped(text) if kind in ("str", "e", "inlineStr") else float(text)
        except ValueError:
            return text


def _add_notes(sheet: Sheet, part: Member) -> None:
    for root in elements(part, "comments", "comments"):
        authors = {str(index): one.text or "" for index, one in enumerate(root.iter("{*}author"))}
        for note in root.iter("{*}comment"):
            text = "".join(Style().show(_string(body)) for body in note.iterfind("{*}text"))
            author = authors.get(note.get("authorId", ""), "")
            sheet.comments[position(note.get("ref", "A1"))] = [Comment(text, author)]


def _font(element: etree._Element) -> Font:
    values = {etree.QName(child).localname: child.get("val", "1") for child in element.iterchildren("{*}*")}
    return Font(values.get("strike") in _TRUE, _POSITIONS.get(values.get("vertAlign"), ""), values.get("b") in _TRUE)


def _string(item: etree._Element) -> str | RichText:
    """Without the phonetic guide that may follow Japanese text."""
    if len(item) == 1 and str(item[0].tag).endswith("t"):
        return _unescaped(item[0].text or "")
    return [
        (_unescaped(run.findtext("{*}t", "")), next(map(_font, run.iterchildren("{*}rPr")), None))
        for run in (item, *item.iterchildren("{*}r"))
    ]


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text
