"""Web pages, without their menus, sidebars and footers."""

import re
from collections import Counter
from copy import deepcopy
from pathlib import Path

from lxml.html import HtmlElement

from ingest.content import Content
from ingest.formats.characters import decode, one_line
from ingest.formats.markup import parse_html, write_markup
from ingest.formats.writer import Writer

_MENUS = "//nav | //*[@role='navigation' or @role='search']"
_MARGINS = """
    //footer[not(ancestor::article or ancestor::blockquote)] | //*[@role='banner' or @role='contentinfo']
"""
"""These are a site's own where there is a menu. An invoice has its address and its terms in them."""
_FEWEST_LINKS = 15
"""A page with fewer links is a document, and all of it is kept."""
_MOST_ELEMENTS = 30_000
"""So is a larger one, on which trafilatura is slow."""
_MAIN_SHARE = 0.95
_SIDE_CLASS = re.compile(r"\b(?:sidebar|navbox|breadcrumbs?|toc|headerlink|editsection)\b")


def read(path: Path) -> Content:
    root = parse_html(decode(path.read_bytes()))
    menus = root.xpath(_MENUS)
    margins = root.xpath(_MARGINS) if menus or _has_many_links(root) else []
    for element in dict.fromkeys([*menus, *margins, *root.xpath("//*[@role='dialog']")]):
        if element.tag not in ("html", "body"):
            element.drop_tree()
    title = root.findtext("head/title") or ""
    is_site = _has_many_links(root) and root.xpath("count(//*)") <= _MOST_ELEMENTS
    main = _main_element(root) if is_site else root
    writer = Writer()
    if main.find(".//h1") is None:
        writer.heading(next((one_line(heading.text_content()) for heading in root.iter("h1")), "") or title)
    write_markup(writer, main)
    return writer.content()


def _has_many_links(root: HtmlElement) -> bool:
    return len(root.xpath("//a[@href]")) >= _FEWEST_LINKS


def _main_element(root: HtmlElement) -> HtmlElement:
    """The element around what trafilatura takes for the content, whose own output loses spans and short blocks."""
    import trafilatura

    extract = trafilatura.extract(deepcopy(root), include_comments=False, favor_recall=True, fast=True) or ""
    openings = {_opening(line) for line in extract.split("\n")} - {""}
    weights: Counter[HtmlElement] = Counter()
    for element in root.iter("p", "li", "pre", "dd", "tr"):
        text = element.text_content()
        if len(text) > 30 and _opening(text) in openings:
            weights.update(dict.fromkeys(element.iterancestors(), len(text)))
    main = root
    while inner := [child for child in main if weights[child] > _MAIN_SHARE * weights[root]]:
        main = inner[0]
    if main.tag not in ("article", "main"):
        main = next(main.iterancestors("article", "main"), main)
    if main.tag in ("table", "thead", "tbody", "tr", "ul", "ol"):
        main = next(main.iterancestors("div", "section", "body"), root)
    for menu in main.xpath(".//ul[not(ancestor::table)]"):
        linked = sum(len(one_line(link.text_content())) for link in menu.iter("a"))
        extracted = any(_opening(item.text_content()) in openings for item in menu)
        if not extracted and linked > 0.8 * len(one_line(menu.text_content())):
            menu.drop_tree()
    for box in main.xpath(".//*[@class]"):
        if _SIDE_CLASS.search(box.get("class")) and weights[box] < weights[main] / 2:
            box.drop_tree()
    return main


def _opening(text: str) -> str:
    return "".join(filter(str.isalnum, text[:500]))[:25]
