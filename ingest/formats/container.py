"""Opens the ZIP archives that Office, OpenDocument and EPUB files are."""

from collections.abc import Iterator
from pathlib import Path
from zipfile import ZipFile, ZipInfo

import olefile
from lxml import etree

from ingest.formats.allowance import charge
from qa.errors import ReadError

LOCKED = "it needs a password; save a copy without one"


def is_locked(member: ZipInfo) -> bool:
    return bool(member.flag_bits & 1)


def refuse_encrypted(path: Path) -> None:
    """Office saves a document that has a password as an OLE file around the encrypted archive."""
    if olefile.isOleFile(str(path)):
        with olefile.OleFileIO(str(path)) as storage:
            if storage.exists("EncryptedPackage"):
                raise ReadError(LOCKED)


def open_container(path: Path) -> ZipFile:
    """Refuses an archive that is locked or unpacks past the limit. `zipfile` holds each member to its stated size."""
    refuse_encrypted(path)
    archive = ZipFile(path)
    try:
        members = archive.infolist()
        charge(sum(member.file_size for member in members))
        manifest = "META-INF/manifest.xml"
        if any(map(is_locked, members)) or (
            manifest in archive.namelist() and b"encryption-data" in archive.read(manifest)
        ):
            raise ReadError(LOCKED)
    except BaseException:
        archive.close()
        raise
    return archive


def xml_member(archive: ZipFile, name: str) -> etree._Element:
    """Parses a member without expanding entities, which could name other files or grow without bound."""
    return etree.fromstring(archive.read(name), etree.XMLParser(resolve_entities=False, remove_comments=True))


def xml_elements(archive: ZipFile, name: str, *tags: str) -> Iterator[etree._Element]:
    """A large member's elements of these tags, as each ends. One is emptied when the next is asked for."""
    with archive.open(name) as file:
        for _, element in etree.iterparse(file, tag=tags, resolve_entities=False, remove_comments=True):
            yield element
            element.clear()
