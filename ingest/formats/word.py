"""Word documents, with their tables, text boxes, notes, headers and footers."""

import re
from pathlib import Path
from zipfile import ZipFile

import mammoth

from ingest.content import Content
from ingest.formats.container import open_container, xml_member
from ingest.formats.markup import parse_html, write_markup
from ingest.formats.writer import Writer

_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='List Bullet'] => ul > li:fresh
p[style-name='List Number'] => ol > li:fresh
p[style-name='Source Code'] => pre:separator('\\n')
p[style-name='HTML Preformatted'] => pre:separator('\\n')
p[style-name^='toc '] => !
"""
_MARGIN_PART = re.compile(r"word/(header|footer)\d*\.xml")


def read(path: Path) -> Content:
    writer = Writer()
    with open_container(path) as archive, path.open("rb") as file:
        converted = mammoth.convert_to_html(
            file, style_map=_STYLES, include_embedded_style_map=False, convert_image=lambda image: []
        )
        root = parse_html(converted.value)
        for link_back in root.xpath("//a[contains(@href, 'note-ref-')]"):
            link_back.drop_tree()
        write_markup(writer, root)
        # Each is stored once, not on every page, and may hold the only copy of a reference or an address.
        for place, text in _margins(archive):
            writer.place = place
            writer.paragraph(text)
    return writer.content()


def _margins(archive: ZipFile) -> list[tuple[str, str]]:
    found = {
        (part[1], "".join(run.text or " " for run in paragraph.iter("{*}t", "{*}tab", "{*}br"))): None
        for name in sorted(archive.namelist())
        if (part := _MARGIN_PART.fullmatch(name))
        for paragraph in xml_member(archive, name).iter("{*}p")
        if paragraph.find(".//{*}p") is None
    }
    return [(place, text) for place, text in found if not re.fullmatch(r"(?:page|of|[\W\d])*", text.lower())]
