"""PDF."""

from pathlib import Path

import pypdfium2

from ingest.content import Content
from ingest.formats.writer import Writer


def read(path: Path) -> Content:
    writer = Writer()
    with pypdfium2.PdfDocument(path) as document:
        for number, page in enumerate(document, 1):
            writer.page = number
            writer.paragraph(" ".join(page.get_textpage().get_text_range().replace("\ufffe", "").split()))
    return writer.content()
