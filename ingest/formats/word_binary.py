"""Word 97-2003 documents, and the other formats that programs save under their name."""

from pathlib import Path

from ingest.content import Content
from ingest.formats import mail, rtf, web, word
from ingest.formats.office.compound import streams
from ingest.formats.office.doc_file import WordFile
from ingest.formats.office.doc_text import Document


def read(path: Path) -> Content:
    with path.open("rb") as file:
        opening = file.read(4096).lower()
    if opening.startswith(b"pk\3\4"):
        return word.read(path)
    if b"{\\rtf" in opening[:20]:
        return rtf.read(path)
    if b"mime-version:" in opening:
        return mail.read(path)
    if b"<html" in opening or b"<table" in opening:
        return web.read(path)
    main, data, *tables = streams(path, "WordDocument", "Data", "0Table", "1Table")
    return Document(WordFile(main, data, tables)).content()
