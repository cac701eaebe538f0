"""Reads HTML, which web pages, books, mail and notebooks hold."""

import re
from collections.abc import Callable, Iterator

from lxml import etree, html
from lxml.html import HtmlElement

from ingest.formats.characters import cleaned
from ingest.formats.elements import integer
from ingest.formats.flow import BULLET, Cell, Paragraph, Part, Table, as_item, as_line, write_flow
from ingest.formats.numbering import numeral
from ingest.formats.rendering import NUMERALS, OWN_NUMBER, render
from ingest.formats.runs import Position, Run, joined
from ingest.formats.writer import Writer
from qa.errors import ReadError

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_UNREAD = {"head", "script", "style", "template", "svg", "button", "iframe", "video", "audio", "datalist", "rt", "rp"}
_BLOCKS = {
    *_HEADINGS,
    *("p", "div", "section", "article", "main", "header", "footer", "aside", "nav", "body", "blockquote", "center"),
    *("ul", "ol", "li", "dl", "dt", "dd", "table", "caption", "tr", "td", "th", "pre", "hr", "form", "fieldset"),
    *("figure", "figcaption", "details", "summary", "address", "legend", "dialog", "noscript"),
}
_POSITIONS: dict[str, Position] = {"sup": "super", "sub": "sub"}
_CELLS = etree.XPath("td | th | *[not(self::td or self::th)]/*[self::td or self::th]")
"""Also those that a form or a font is put around."""
_SPACE = re.compile(r"\s\s+|[^\S ]")
_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")


def parse_html(text: str, linked: Callable[[str], str] = lambda address: "") -> HtmlElement:
    """The tree without what a browser does not show. `linked` gives the style sheet at an address."""
    parser = html.HTMLParser(remove_comments=True, remove_pis=True, huge_tree=True)
    root = html.document_fromstring("<html>" + _DECLARATION.sub("", cleaned(text)), parser)
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise ReadError("it is nested too deeply")
    render(root, linked)
    return root


def write_markup(writer: Writer, element: HtmlElement) -> None:
    """Writes the element's contents."""
    write_flow(writer, _contents(element, 0))


def _contents(element: HtmlElement, depth: int) -> list[Part]:
    """`depth` is the number of lists around the element's children."""
    parts: list[Part] = []
    runs: list[Run] = []
    labels = _labels(element) if element.tag in ("ul", "ol") else {}

    def end_paragraph() -> None:
        if runs and any(run.text.strip() for run in runs):
            parts.append(Paragraph(joined(runs), bold=element.tag == "p" and _is_bold(element)))
        runs.clear()

    def write(text: str | None, position: Position) -> None:
        if text and (runs or not text.isspace()):
            runs.append(Run(_SPACE.sub(" ", text), position))

    def gather(parent: HtmlElement, position: Position) -> None:
        write(parent.text, position)
        for child in parent:
            if (tag := str(child.tag)) in _BLOCKS:
                end_paragraph()
                block = _block(child, depth)
                parts.extend(as_item(block, labels[child], depth - 1) if child in labels else block)
            elif tag == "br":
                runs.append(Run("\n"))
            elif tag not in _UNREAD:
                gather(child, _POSITIONS.get(tag, position))
            write(child.tail, position)

    gather(element, "")
    end_paragraph()
    return parts


def _block(element: HtmlElement, depth: int) -> list[Part]:
    if element.tag in _HEADINGS:
        return [Paragraph(as_line(_contents(element, 0)), heading=_HEADINGS[element.tag])]
    if element.tag == "pre":
        for line_break in element.iter("br"):
            line_break.text = "\n"
        text = joined(_preformatted(element, "")) if element.xpath(".//sup | .//sub") else element.text_content()
        return [Paragraph(text.strip("\n") + "\n", code=True)]
    if element.tag == "table" and (rows := element.xpath("tr | */tr")):
        rows.sort(key=lambda row: row.getparent().tag == "tfoot")
        caption = as_line(part for each in element.findall("caption") for part in _contents(each, 0))
        stray = element.xpath("*[not(self::tr or self::caption or tr)] | */*[../tr and not(self::tr)]")
        is_data = bool(element.xpath("tr/th | */tr/th"))
        cells = [[_cell(cell, is_data) for cell in _CELLS(row)] for row in rows]
        table = Table(cells, caption, layout=element.get("role") == "presentation")
        return [*(part for each in stray if each.tag not in _UNREAD for part in _block(each, 0)), table]
    return _contents(element, depth + (element.tag in ("ul", "ol")))


def _preformatted(element: HtmlElement, position: Position) -> Iterator[Run]:
    yield Run(element.text or "", position)
    for child in element:
        yield from _preformatted(child, _POSITIONS.get(str(child.tag), position))
        yield Run(child.tail or "", position)


def _cell(cell: HtmlElement, is_data: bool) -> Cell:
    """In a table of data, a cell that holds only a picture, such as a tick, reads as the picture's own words."""
    columns, rows = integer(cell, "colspan", 1), integer(cell, "rowspan", 1)
    if rows == 0:  # It reaches to the end of its group of rows.
        rows = 1 + int(cell.xpath("count(../following-sibling::tr)"))
    if not (parts := _contents(cell, 0)) and is_data:
        parts = [Paragraph(each.get("alt", "")) for each in cell.iter("img")]
    return Cell(parts, columns, rows, header=cell.tag == "th", bold=_is_bold(cell))


def _labels(listing: HtmlElement) -> dict[HtmlElement, str]:
    for wrapper in listing.xpath("*[li and not(self::li or self::ul or self::ol)]"):
        wrapper.drop_tag()
    items = listing.findall("li")
    step = -1 if "reversed" in listing.attrib else 1
    number = integer(listing, "start", len(items) if step < 0 else 1)
    labels = {}
    for item in items:
        number = integer(item, "value", number)
        kind = item.get("type") or listing.get("type") or ("1" if listing.tag == "ol" else "")
        if kind != OWN_NUMBER:
            labels[item] = f"{numeral(number, NUMERALS[kind])}." if kind in NUMERALS else BULLET
        number += step
    return labels


def _is_bold(block: HtmlElement) -> bool:
    if len(block) != 1 or block[0].tag not in ("b", "strong"):
        return False
    return not (block.text or "").strip() and not (block[0].tail or "").strip()
