"""OpenDocument texts and presentations."""

from collections.abc import Iterator
from pathlib import Path

from ingest.content import Content
from ingest.formats.container import open_container, xml_member
from ingest.formats.elements import Element, attribute, name
from ingest.formats.flow import Paragraph
from ingest.formats.office.deck import Slide, deck_content
from ingest.formats.office.margins import Margins
from ingest.formats.office.odf_styles import Styles
from ingest.formats.office.odf_text import TextReader
from qa.errors import ReadError

_FURNITURE = ("page-number", "footer", "header", "date-time")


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
    for shapes, parts in ((page, slide.body), (page.iterfind("{*}notes/*"), slide.notes)):
        for shape in shapes:
            if (role := attribute(shape, "class")) not in _FURNITURE:
                (slide.title if role == "title" and not slide.title else parts).extend(reader.parts(shape))
    return slide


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
