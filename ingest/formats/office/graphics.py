"""The text, tables, charts and SmartArt that Office draws alike on a slide and in a document."""

from collections.abc import Sequence

from ingest.formats.elements import Element, attribute, children, integer, name, outermost
from ingest.formats.equations import office_equation
from ingest.formats.flow import Cell, Paragraph, Part, Table, as_line
from ingest.formats.number_format import GENERAL, shown
from ingest.formats.office.package import Member
from ingest.formats.office.slide_numbers import SlideNumbers
from ingest.formats.office.story import Look, Story
from ingest.formats.office.symbols import bullet, is_private

_BULLETS = ("buNone", "buChar", "buBlip", "buAutoNum")


def text_parts(body: Element | None, inherited: Sequence[Element | None] = ()) -> list[Part]:
    """The paragraphs of a text body. `inherited` are the list styles that it falls back on, nearest first."""
    if body is None:
        return []
    story, numbers = Story(), SlideNumbers()
    styles = [children(style) for style in (body.find("{*}lstStyle"), *inherited)]
    for paragraph in body.iterchildren("{*}p"):
        own = paragraph.find("{*}pPr")
        depth = min(max(integer(own, "lvl"), 0), 8)
        levels = [children(style.get(f"lvl{depth + 1}pPr")) for style in styles]
        has_text = False
        for element in outermost(paragraph, "r", "fld", "br", "oMath"):
            if name(element) == "oMath":
                text, look = office_equation(element), Look()
            else:
                text = element.findtext("{*}t", " ")
                look = _look([element.find("{*}rPr"), *(level.get("defRPr") for level in levels)], text)
            story.write(text, look)
            has_text = has_text or bool(text.strip())
        story.end_paragraph(label=_label([children(own), *levels], numbers, depth) if has_text else "", depth=depth)
    return story.take()


def graphic_parts(element: Element, member: Member) -> list[Part]:
    """What a `tbl`, a `chart` or a diagram's `relIds` shows. `member` is the part that it stands in."""
    if name(element) == "tbl":
        return [Table([_row(row) for row in element.iterchildren("{*}tr")])]
    if chart := member.by_id(attribute(element, "id")):
        return _chart(chart.root)
    if diagram := member.by_id(attribute(element, "dm")):
        return [part for body in diagram.root.iterfind(".//{*}pt/{*}t") for part in text_parts(body)]
    return []


def _look(properties: list[Element | None], text: str) -> Look:
    found = {key: value for each in reversed(properties) if each is not None for key, value in each.items()}
    baseline = found.get("baseline", "").strip("0.%")
    font = children(properties[0]).get("sym" if is_private(text) else "latin")
    return Look(
        gone=found.get("strike", "noStrike") != "noStrike",
        position="sub" if baseline.startswith("-") else "super" if baseline else "",
        font=attribute(font, "typeface"),
    )


def _label(levels: list[dict[str, Element]], numbers: SlideNumbers, depth: int) -> str:
    kind, level = next(((kind, level) for level in levels for kind in _BULLETS if kind in level), ("buNone", {}))
    number = numbers.label(depth, attribute(level.get("buAutoNum"), "type"), integer(level.get(kind), "startAt", 1))
    if kind in ("buChar", "buBlip"):
        return bullet(attribute(level[kind], "char"), attribute(level.get("buFont"), "typeface"))
    return number


def _row(row: Element) -> list[Cell]:
    return [
        Cell(text_parts(cell.find("{*}txBody")), integer(cell, "gridSpan", 1), integer(cell, "rowSpan", 1))
        for cell in row.iterchildren("{*}tc")
        if not {cell.get("hMerge"), cell.get("vMerge")} & {"1", "true"}
    ]


def _chart(root: Element) -> list[Part]:
    """A table for each plot, with a row for each category and a column for each series."""
    # An axis's title often holds the unit of the values.
    titles = (*root.iterfind("{*}chart/{*}title"), *root.iterfind("{*}chart/{*}plotArea/*/{*}title"))
    title = "; ".join(filter(None, map(_title, titles)))
    tables: list[Part] = []
    for plot in root.iterfind("{*}chart/{*}plotArea/*[{*}ser]"):
        groups: dict[tuple[tuple[int, str], ...], list[tuple[str, dict[int, str]]]] = {}
        for series in map(children, plot.iterchildren("{*}ser")):
            label = " ".join(value.text or "" for value in series["tx"].iter("{*}v")) if "tx" in series else ""
            categories = tuple(_points(series.get("cat", series.get("xVal"))).items())
            groups.setdefault(categories, []).append((label, _points(series.get("val", series.get("yVal")))))
        for categories, columns in groups.items():
            labels = dict(categories)
            rows = [[Cell([Paragraph(text)], header=True) for text in ("", *(label for label, _ in columns))]]
            for index in sorted({index for _, values in columns for index in values}):
                texts = labels.get(index, str(index + 1)), *(values.get(index, "") for _, values in columns)
                rows.append([Cell([Paragraph(text)]) for text in texts])
            tables.append(Table(rows, title))
    return tables or [Paragraph(title)]


def _title(title: Element) -> str:
    """Typed in, or taken from a cell."""
    return as_line(text_parts(title.find("{*}tx/{*}rich"))) or title.findtext(".//{*}v") or ""


def _points(source: Element | None) -> dict[int, str]:
    """The values that a chart last showed, by index. Outer levels of categories lead the inner."""
    if source is None:
        return {}
    code = source.findtext(".//{*}formatCode") or GENERAL
    numeric = source.find(".//{*}numCache") is not None or source.find("{*}numLit") is not None
    inner, *outer = (
        {integer(point, "idx"): point.findtext("{*}v") or "" for point in level.iter("{*}pt")}
        for level in source.findall(".//{*}lvl") or [source]
    )
    if numeric:
        return {index: _number(text, code) for index, text in inner.items()}
    for level in outer:
        group = ""
        for index in sorted(inner):
            group = level.get(index, group)
            inner[index] = f"{group} {inner[index]}"
    return inner


def _number(text: str, code: str) -> str:
    try:
        return shown(float(text), code)
    except ValueError:  # Such as #N/A.
        return text
