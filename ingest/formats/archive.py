"""ZIP archives: each file in them is read as it would be in a folder."""

from functools import partial
from pathlib import Path, PurePosixPath
from zipfile import ZipFile, ZipInfo

from ingest.content import Content
from ingest.formats import reading
from ingest.formats.allowance import charge
from ingest.formats.container import LOCKED, is_locked
from ingest.formats.enclosing import EnclosingWriter
from qa.errors import ReadError

_UTF_8 = 0x800
_LINK = 0o12


def read(path: Path) -> Content:
    writer = EnclosingWriter()
    with ZipFile(path) as archive:
        files = [(_name(member), member) for member in archive.infolist() if member.external_attr >> 28 != _LINK]
        files = [(name, member) for name, member in files if not name.endswith("/") and not _is_hidden(name)]
        known = [member for name, member in files if reading.supports(Path(name))]
        if not known:
            return Content("", ())
        if all(map(is_locked, known)):
            raise ReadError(LOCKED)
        charge(sum(member.file_size for member in known), files=len(files))
        for name, member in files:
            writer.enclose_file("file", name, partial(_unpacked, archive, member, Path(name)))
    content = writer.content()
    if not any(block.kind == "heading" for block in content.blocks):
        raise ReadError(f"none of its files can be read: {content.problems[0]}")
    return content


def _name(member: ZipInfo) -> str:
    """Archives from macOS and Linux often hold UTF-8 names without saying so."""
    name = member.filename.replace("\\", "/")
    try:
        return name if member.flag_bits & _UTF_8 else name.encode("cp437").decode()
    except UnicodeError:
        return name


def _is_hidden(name: str) -> bool:
    return any(part != ".." and part.startswith((".", "~$", "__MACOSX")) for part in PurePosixPath(name).parts)


def _unpacked(archive: ZipFile, member: ZipInfo, name: Path) -> bytes:
    if is_locked(member):
        raise ReadError(LOCKED)
    reading.require_size(name, member.file_size)
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)  # Without a size, all that the stream holds is unpacked at once.
    except NotImplementedError as error:
        raise ReadError("it is packed by a method that Candor does not know; unpack the archive") from error
