"""OpenDocument texts and presentations."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ingest.content import Content
from ingest.formats.container import open_container, xml_member
from ingest.formats.elements import Element, attribute, name
from ingest.formats.flow import Paragraph, Part
from ingest.formats.office.deck import Slide, deck_content
from ingest.formats.office.margins import Margins
from ingest.formats.office.odf_styles import Styles
from ingest.formats.office.odf_text import TextReader
from ingest.formats.office.shapes import Box, Shape, around, arranged
from qa.errors import ReadError

_FURNITURE = ("page-number", "footer", "header", "date-time")
_POINTS = {"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "pt": 1, "pc": 12, "px": 0.75}
_LENGTH = re.compile(rf"(-?\d*\.?\d+)({'|'.join(_POINTS)})")


def read(path: Path) -> Content:
    with open_container(path) as archive:
        root = xml_member(archive, "content.xml")
        shared = [xml_member(archive, "styles.xml")] if "styles.xml" in archive.namelist() else []
        styles = Styles([*shared, root])
        reader = TextReader(archive, root, styles)
        if (pages := root.find("{*}body/{*}presentation")) is not None:
            footers = {attribute(each, "name"): each.text or "" for each in pages.iterchildren("{*}footer-decl")}
            return deck_content(_slide(page, reader, styles, footers) for page in pages.iterchildren("{*}page"))
        if (text := root.find("{*}body/{*}text")) is None:
            raise ReadError(f"it is not really a {path.suffix} file")
        body, margins = reader.parts(text), Margins()
        for sheet in shared:
            reader = TextReader(archive, sheet, Styles([sheet]), margin=True)
            for page in _master_pages(sheet, text, styles):
                for margin in page:
                    if (place := name(margin).partition("-")[0]) in ("header", "footer"):
                        margins.add(place, [] if attribute(margin, "display") == "false" else reader.parts(margin))
    return margins.around(body)


def _slide(page: Element, reader: TextReader, styles: Styles, footers: dict[str, str]) -> Slide:
    settings = [each for style in styles.lineage("drawing-page", attribute(page, "style-name")) for each in style]
    slide = Slide(hidden=any(attribute(each, "visibility") == "hidden" for each in settings))
    if not any(attribute(each, "display-footer") == "false" for each in settings):
        slide.footer.append(Paragraph(footers.get(attribute(page, "use-footer-name"), "")))
    slide.body = arranged(_shapes((each for each in page if name(each) != "annotation"), reader, slide.title))
    slide.body += (part for each in page.iterchildren("{*}annotation") for part in reader.parts(each))
    notes = arranged(_shapes(page.iterfind("{*}notes/*"), reader, slide.notes))
    slide.notes += notes
    return slide


def _shapes(elements: Iterable[Element], reader: TextReader, title: list[Part]) -> Iterator[Shape]:
    """A group is one shape. The first title goes to `title`."""
    for shape in elements:
        if (role := attribute(shape, "class")) == "title" and not title:
            title += reader.parts(shape)
        elif name(shape) == "g" and attribute(shape, "display") != "none":
            yield Shape(_box(shape), arranged(_shapes(shape, reader, title)))
        elif role not in _FURNITURE:
            yield Shape(_box(shape), reader.parts(shape))


def _box(shape: Element) -> Box:
    """A shape that is turned has its position in its transform, and a line has two ends."""
    if name(shape) in ("g", "a"):
        return around(map(_box, shape))
    moved = attribute(shape, "transform").partition("translate")[2]
    match _lengths(moved + " ".join(attribute(shape, key) for key in ("x", "y", "width", "height"))):
        case [left, top, width, height]:
            return left, top, left + width, top + height
    ends = (_lengths(attribute(shape, f"x{end}") + attribute(shape, f"y{end}")) for end in "12")
    return around((*end, *end) for end in ends if len(end) == 2)


def _lengths(text: str) -> list[float]:
    return [float(number) * _POINTS[unit] for number, unit in _LENGTH.findall(text)]


def _master_pages(sheet: Element, text: Element, styles: Styles) -> Iterator[Element]:
    """The page styles that the text uses. A template brings others, with their own headers."""
    pages = {attribute(page, "name"): page for page in sheet.iter("{*}master-page")}
    used = dict.fromkeys(
        ("table" if name(block) == "table" else "paragraph", attribute(block, "style-name"))
        for block in text.iter("{*}p", "{*}h", "{*}table")
    )
    names = [attribute(next(styles.lineage(*key), None), "master-page-name") for key in used]
    for key in names if names[:1] != [""] else ["Standard", *names]:
        while (page := pages.pop(key, None)) is not None:
            yield page
            key = attribute(page, "next-style-name")
