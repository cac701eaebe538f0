"""PDF: the text layer where a page has one, OCR where it has none, and what is filled into forms."""

import re
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import pypdfium2
import pypdfium2.raw as pdfium

from ingest import limits
from ingest.content import Content
from ingest.formats import ocr
from ingest.formats.container import LOCKED
from ingest.formats.layout.compose import compose
from ingest.formats.layout.page import Page
from ingest.formats.pdf_lines import text_layer
from ingest.formats.pdf_objects import PageObjects, page_objects
from ingest.formats.pdf_visibility import may_be_scan
from qa.errors import ReadError

_PDFIUM = threading.RLock()
"""PDFium is not thread-safe, even across documents."""
_STAMP_LENGTH = 200
"""A scan may carry this much real text, such as a fax line or a serial number."""
_OUTLINED_LETTERS = 200
_UNMAPPED = re.compile("[\ufffd\ue000-\uf8ff]")


@contextmanager
def opened(path: Path) -> Iterator[pypdfium2.PdfDocument]:
    """The document, with PDFium held for this thread."""
    with _PDFIUM, path.open("rb") as file:
        try:
            document = pypdfium2.PdfDocument(file)
        except pypdfium2.PdfiumError as error:
            locked = error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY)
            raise ReadError(LOCKED if locked else "it is damaged, cut short, or not really a PDF file") from error
        with closing(document):
            document.init_forms()
            yield document


def read(path: Path) -> Content:
    pages = []
    with opened(path) as document:
        if len(document) > limits.PAGES:
            raise ReadError(f"it has more than the limit of {limits.PAGES:,} pages; split it")
        for page in document:
            with closing(page):
                pages.append(_page(page))
            limits.on_page.get()()
    return compose(pages)


def _page(page: pypdfium2.PdfPage) -> Page:
    objects = page_objects(page)
    layer = text_layer(page, objects)
    text = "".join(line.text for line in layer.lines)
    garbled = 3 * len(_UNMAPPED.findall(text)) > len(text)
    if not garbled and (len(text) > _STAMP_LENGTH or not _is_picture(page, objects, bool(text))):
        return layer
    scale = min(ocr.LONGEST_SIDE / max(page.get_size()), 4)
    scan = ocr.recognise(page.render(scale=scale).to_pil())
    length = sum(len(line.text) for line in scan.lines)
    if garbled or length > 1.2 * len(text):
        return replace(scan, notes=layer.notes)
    # What the OCR cannot read may be no more than the text layer, set over a picture.
    return replace(layer, unread=scan.unread if length + scan.unread > 2 * len(text) else 0)


def _is_picture(page: pypdfium2.PdfPage, objects: PageObjects, has_text: bool) -> bool:
    if has_text:
        return may_be_scan(page, objects)
    return objects.picture_area() > 0 or len(objects.shapes) > _OUTLINED_LETTERS
