"""Makes the table in an OpenDocument chart read as the chart shows it."""

import re
from collections.abc import Iterator

from ingest.formats.elements import Element, attribute, integer, name
from ingest.formats.number_format import shown

_OWN_RANGE = re.compile(r"local-table\.\$?([A-Z]+)\$?(\d+)(?::\.\$?([A-Z]+)\$?(\d+))?")
_NUMBER_STYLES = ("{*}number-style", "{*}percentage-style", "{*}currency-style")


def show_values(root: Element) -> None:
    """The table has bare numbers, "NaN" for a gap, and a count of days for each date on an axis."""
    rows = [row.findall("{*}table-cell") for row in root.iterfind(".//{*}chart/{*}table//{*}table-row")]
    dated = any(attribute(axis, "axis-type") == "date" for axis in root.iter("{*}axis"))
    styles = {attribute(each, "name"): each for each in root.iter("{*}style", *_NUMBER_STYLES)}
    formats = {
        cell: style
        for series in root.iter("{*}series")
        if (style := _number_style(series, styles)) is not None
        for cell in _cells(attribute(series, "values-cell-range-address"), rows)
    }
    for cell in (cell for row in rows for cell in row):
        if (value := attribute(cell, "value")) == "NaN":
            del cell[:]
        for line in cell.iterchildren("{*}p") if value else ():
            if cell in formats:
                line.text = _figure(float(value), formats[cell])
            elif dated and value.isdecimal() and cell.getprevious() is None:
                line.text = shown(int(value), "yyyy-mm-dd")


def _number_style(series: Element, styles: dict[str, Element]) -> Element | None:
    """The series' own or else its axis's, unless that shows each value's share of a stack."""
    owners = [series]
    for plot in series.iterancestors("{*}plot-area"):
        if not any(attribute(each, "percentage") == "true" for each in styles.get(attribute(plot, "style-name"), ())):
            axis = attribute(series, "attached-axis", "primary-y")
            owners += (each for each in plot.iterchildren("{*}axis") if attribute(each, "name") == axis)
    for owner in owners:
        style = styles.get(attribute(styles.get(attribute(owner, "style-name")), "data-style-name"))
        if style is not None:  # Of a style with conditions, the first is for positive numbers.
            style = styles.get(attribute(style.find("{*}map"), "apply-style-name"), style)
            if attribute(style.find("{*}number"), "decimal-places") or len(style) > 1:  # It is not General.
                return style if style.find("{*}number") is not None else None
    return None


def _cells(address: str, rows: list[list[Element]]) -> Iterator[Element]:
    """A range of the chart's own table. One of another table is copied to a column, which names it."""
    if found := _OWN_RANGE.fullmatch(address):
        first, last = (_column(letters) for letters in (found[1], found[3] or found[1]))
        for row in rows[int(found[2]) - 1 : int(found[4] or found[2])]:
            yield from row[first - 1 : last]
    else:
        columns = {at for row in rows for at, cell in enumerate(row) if cell.findtext(".//{*}desc") == address}
        yield from (cell for row in rows for at, cell in enumerate(row) if at in columns)


def _column(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _figure(value: float, style: Element) -> str:
    """It is never rounded, as an axis has fewer places than its values."""
    number = style.find("{*}number")
    size = abs(value) * (100 if name(style) == "percentage-style" else 1) / (integer(number, "display-factor") or 1)
    places = min(max(integer(number, "decimal-places"), len(f"{size:.9f}".rstrip("0").partition(".")[2])), 9)
    digits = f"{size:{',' * (attribute(number, 'grouping') == 'true')}.{places}f}"
    return "-" * (value < 0) + "".join(digits if each is number else each.text or "" for each in style).strip()
