"""EPUB books: the chapters in reading order."""

import posixpath
import re
from functools import partial
from pathlib import Path
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

from ingest.content import Content
from ingest.formats.characters import decode
from ingest.formats.container import open_container, xml_member
from ingest.formats.markup import parse_html, write_markup
from ingest.formats.writer import Writer
from qa.errors import ReadError

_IMPORT = re.compile(r"""@import\s*(?:url\(\s*)?["']?([^"'()\s;]+)["']?\s*\)?\s*;""")


def read(path: Path) -> Content:
    writer = Writer()
    with open_container(path) as archive:
        package_name = _values(xml_member(archive, "META-INF/container.xml"), "rootfile", "full-path")[0]
        package = xml_member(archive, package_name)
        names = {
            item.get("id"): _resolved(package_name, item.get("href", ""))
            for item in package.iter("{*}item")
            if "html" in item.get("media-type", "") and "nav" not in item.get("properties", "").split()
        }
        chapters = dict.fromkeys(names[key] for key in _values(package, "itemref", "idref") if key in names)
        if "META-INF/encryption.xml" in archive.namelist():
            # Books that anyone can open list their fonts here too.
            encrypted = _values(xml_member(archive, "META-INF/encryption.xml"), "CipherReference", "URI")
            if any(unquote(name) in chapters for name in encrypted):
                raise ReadError("it is copy-protected and needs a password or key; use a copy without protection")
        for name in chapters:
            write_markup(writer, parse_html(decode(archive.read(name)), partial(_style_sheet, archive, name)))
    return writer.content()


def _resolved(base: str, address: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), unquote(address)))


def _style_sheet(archive: ZipFile, chapter: str, address: str) -> str:
    """With the sheets that it imports."""
    sheets: dict[str, str] = {}
    waiting = [_resolved(chapter, address)]
    while waiting:
        if (name := waiting.pop()) not in sheets and name in archive.NameToInfo:
            sheets[name] = archive.read(name).decode("utf-8-sig", "replace")
            waiting += (_resolved(name, each) for each in _IMPORT.findall(sheets[name]))
    return "\n".join(reversed(sheets.values()))


def _values(root: etree._Element, tag: str, attribute: str) -> list[str]:
    return [element.get(attribute, "") for element in root.iter(f"{{*}}{tag}")]
