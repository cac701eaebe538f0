"""Documents of other formats that a DOCX file holds, for Word to convert when it opens the file."""

from dataclasses import replace
from pathlib import PurePosixPath

from ingest.content import Content
from ingest.formats.enclosing import EnclosingWriter
from ingest.formats.office.package import Member

_ENDINGS = {b"PK": ".docx", b"{\\rtf": ".rtf", b"MIME-Version": ".eml"}
"""By how the file begins, as programs often give it no ending of its own. A web archive is a mail message."""


def imported(member: Member) -> Content:
    """Its blocks have no place of their own, as whoever reads the document sees no seam."""
    data, name = member.archive.read(member.name), PurePosixPath(member.name)
    usual = ".txt" if name.suffix == ".txt" else ".html"
    ending = next((ending for opening, ending in _ENDINGS.items() if data.lstrip().startswith(opening)), usual)
    writer = EnclosingWriter()
    writer.enclose_file("part", name.stem + ending, lambda: data)
    content = writer.content()
    blocks = content.blocks[1:] if content.blocks and content.blocks[0].kind == "heading" else content.blocks
    start = blocks[0].start if blocks else len(content.text)
    moved = (replace(block, start=block.start - start, end=block.end - start, place=None) for block in blocks)
    return replace(content, text=content.text[start:], blocks=tuple(moved))
