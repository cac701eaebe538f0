"""Writes a tree of HTML elements, which several formats are or are turned into."""

import re
from collections.abc import Iterator

from lxml import html
from lxml.html import HtmlElement

from ingest import limits
from ingest.formats.characters import cleaned, one_line
from ingest.formats.writer import Merged, Writer
from qa.errors import ReadError

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_UNREAD = {"head", "script", "style", "template", "svg", "select", "button", "iframe", "annotation", "rt"}
_BLOCKS = {
    *_HEADINGS,
    *("p", "div", "section", "article", "main", "header", "footer", "aside", "nav", "body", "blockquote", "center"),
    *("ul", "ol", "li", "dl", "dt", "dd", "table", "caption", "tr", "td", "th", "pre", "hr", "form", "fieldset"),
    *("figure", "figcaption", "details", "summary", "address"),
}
_HIDDEN = re.compile(r"display\s*:\s*none")
_SPACE = re.compile(r"\s+")
_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")
_LONGEST_BOLD_HEADING = 80
_WIDEST_SPAN = 1000


def parse_html(text: str) -> HtmlElement:
    """The tree without what a browser does not show."""
    parser = html.HTMLParser(remove_comments=True, remove_pis=True, huge_tree=True)
    root = html.document_fromstring("<html>" + _DECLARATION.sub("", cleaned(text)), parser)
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise ReadError("it is nested too deeply")
    for formula in root.xpath("//math[@alttext]"):
        source = formula.get("alttext")
        formula.clear(keep_tail=True)
        formula.text = source
    for element in root.xpath("//*[@hidden or @style]"):
        hidden = element.get("hidden") == "" or _HIDDEN.search(element.get("style", ""))
        if hidden and element.tag not in ("html", "body") and element.find("math") is None:
            element.drop_tree()
    return root


def write_markup(writer: Writer, element: HtmlElement) -> None:
    """Writes the element's contents."""
    inline = [_SPACE.sub(" ", element.text or "")]

    def flush() -> None:
        writer.paragraph("\n".join(map(one_line, "".join(inline).split("\n"))))
        inline.clear()

    for child in element:
        if child.tag in _UNREAD:
            pass
        elif child.tag in _BLOCKS or next(child.iterdescendants(*_BLOCKS), None) is not None:
            flush()
            _write_block(writer, child)
        else:
            inline.append(_text(child))
        inline.append(_SPACE.sub(" ", child.tail or ""))
    flush()


def _write_block(writer: Writer, element: HtmlElement) -> None:
    if element.tag in _HEADINGS:
        writer.heading(_text(element), _HEADINGS[element.tag])
    elif element.tag == "p" and _is_bold_heading(element):
        writer.heading(_text(element), 6)
    elif element.tag == "pre":
        for line_break in element.iter("br"):
            line_break.text = "\n"
        writer.code(element.text_content())
    elif element.tag in ("ul", "ol") and not element.xpath(".//table | .//pre | .//h1 | .//h2 | .//h3"):
        writer.paragraph("\n".join(_items(element, 0)))
    elif element.tag == "table" and not _is_layout(element):
        caption = " ".join(map(_text, element.findall("caption")))
        writer.paragraph(caption)
        first = _rows(element)[0]
        writer.table(_grid(element), caption=caption, headed=first.find("td") is None and len(first) > 1)
    else:
        write_markup(writer, element)


def _is_bold_heading(paragraph: HtmlElement) -> bool:
    if len(paragraph) != 1 or paragraph[0].tag not in ("b", "strong"):
        return False
    text = one_line(paragraph.text_content())
    bold = one_line(paragraph[0].text_content())
    return text == bold and len(text) <= _LONGEST_BOLD_HEADING and not text.endswith((".", ",", ";", "!"))


def _text(element: HtmlElement, skipped: tuple[str, ...] = ()) -> str:
    if element.tag in _UNREAD:
        return ""
    parts = [_SPACE.sub(" ", element.text or "")]
    for child in element:
        parts += ("" if child.tag in skipped else _text(child), _SPACE.sub(" ", child.tail or ""))
    text = "".join(parts)
    if element.tag == "sup" and text.strip("-−").isdigit():
        return f"^{text}"  # Else 10 to the power of 6 reads as 106.
    return f"\n{text}\n" if element.tag in _BLOCKS or element.tag == "br" else text


def _items(element: HtmlElement, depth: int) -> Iterator[str]:
    number = _number(element, "start")
    yield one_line(element.text or "")
    for item in element:
        if item.tag in ("ul", "ol"):
            yield from _items(item, depth + 1)
        else:
            if text := one_line(_text(item, skipped=("ul", "ol"))):
                yield "  " * depth + (f"{number}. " if element.tag == "ol" else "- ") + text
                number += 1
            for inner in item.iterchildren("ul", "ol"):
                yield from _items(inner, depth + 1)
        yield one_line(item.tail or "")


def _rows(table: HtmlElement) -> list[HtmlElement]:
    return list(table.xpath("tr | */tr"))


def _is_layout(table: HtmlElement) -> bool:
    """Whether the table only arranges other things on the page."""
    rows = _rows(table)
    if table.get("role") == "presentation" or len(rows) < 2 or all(len(row) < 2 for row in rows):
        return True
    return not table.xpath("tr/th | */tr/th") and bool(table.xpath(".//table | .//h1 | .//h2 | .//pre"))


def _grid(table: HtmlElement) -> Iterator[list[str]]:
    hanging: dict[int, tuple[str, int]] = {}  # For each column, a cell from above and the last row that it reaches.
    size = 0
    for number, row in enumerate(_rows(table)):
        cells: list[str] = []
        for cell in [*row.iterchildren("td", "th"), None]:
            while (above := hanging.get(len(cells))) and above[1] >= number:
                cells.append(above[0])
            if cell is not None:
                text = _text(cell)
                for value in [text] + [Merged(text)] * (min(_number(cell, "colspan"), _WIDEST_SPAN) - 1):
                    hanging[len(cells)] = value, number + _number(cell, "rowspan") - 1
                    cells.append(value)
        if (size := size + len(cells)) > limits.CELLS:
            raise ReadError(f"it has a table of over {limits.CELLS:,} cells; split it")
        yield cells


def _number(element: HtmlElement, attribute: str) -> int:
    value = element.get(attribute, "").strip()
    return int(value) if value.isdecimal() else 1
