"""OpenDocument text and presentations, whose elements map one to one onto HTML's."""

from dataclasses import dataclass
from pathlib import Path

from lxml import etree, html

from ingest.content import Content
from ingest.formats.container import open_container, xml_member
from ingest.formats.markup import write_markup
from ingest.formats.writer import Writer
from qa.errors import ReadError

_TAGS = {
    "p": "p",
    "list": "ul",
    "list-item": "li",
    "list-header": "li",
    "table": "table",
    "table-row": "tr",
    "table-cell": "td",
    "line-break": "br",
    "text-box": "div",
}
_UNREAD = {"tracked-changes", "annotation", "table-of-content", "note-citation", "binary-data", "covered-table-cell"}


@dataclass(frozen=True)
class _Styles:
    """The names of the styles that number a list, and of those that make a paragraph the title."""

    numbered: set[str]
    titles: set[str]


def read(path: Path) -> Content:
    with open_container(path) as archive:
        root = xml_member(archive, "content.xml")
        sheets = [root, xml_member(archive, "styles.xml")] if "styles.xml" in archive.namelist() else [root]
    if root.find("{*}body/{*}text") is None and root.find("{*}body/{*}presentation") is None:
        raise ReadError(f"it is not really a {path.suffix} file")
    numbered = {
        _attributes(style).get("name", "")
        for sheet in sheets
        for style in sheet.iter("{*}list-style")
        if len(style) and etree.QName(style[0]).localname == "list-level-style-number"
    }
    titles = {_attributes(style)["name"] for style in root.iter("{*}style") if "Title" in _attributes(style).values()}
    styles = _Styles(numbered, titles | {"Title"})
    writer = Writer()
    for number, slide in enumerate(root.iterfind("{*}body/{*}presentation/{*}page"), 1):
        writer.place = f"slide {number}"
        write_markup(writer, _as_html(slide, styles))
    for text in root.iterfind("{*}body/{*}text"):
        write_markup(writer, _as_html(text, styles))
    return writer.content()


def _as_html(element: etree._Element, styles: _Styles) -> html.HtmlElement:
    name, attributes = etree.QName(element).localname, _attributes(element)
    node = html.Element(_TAGS.get(name, "span"))
    node.tail = element.tail
    if name in _UNREAD:
        return node
    node.text = " " if name in ("s", "tab") else element.text
    node.extend(_as_html(child, styles) for child in element.iterchildren("{*}*"))
    if name == "h":
        node.tag = f"h{min(max(int(attributes.get('outline-level', 1)), 1), 6)}"
    elif (name == "p" and attributes.get("style-name") in styles.titles) or attributes.get("class") == "title":
        node.tag = "h1"
    elif name == "list" and attributes.get("style-name") in styles.numbered:
        node.tag = "ol"
    elif name == "table-cell":
        node.set("colspan", attributes.get("number-columns-spanned", "1"))
        node.set("rowspan", attributes.get("number-rows-spanned", "1"))
    elif name == "note":  # In brackets where it is called, so that its sentence stays whole.
        for paragraph in node.iter("p"):
            paragraph.tag, paragraph.tail = "span", " "
        note = node.text_content().strip()
        node.clear(keep_tail=True)
        node.text = f" [{note}]"
    return node


def _attributes(element: etree._Element) -> dict[str, str]:
    return {etree.QName(key).localname: str(value) for key, value in element.attrib.items()}
