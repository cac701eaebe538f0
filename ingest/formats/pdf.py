"""PDF: the text layer where a page has one, OCR where it has none, and what is filled into forms."""

import ctypes
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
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
                pages.append(replace(_page(page), notes=tuple(_notes(page))))
            limits.on_page.get()()
    return compose(pages)


def _page(page: pypdfium2.PdfPage) -> Page:
    layer = text_layer(page)
    text = "".join(line.text for line in layer.lines)
    garbled = 3 * len(_UNMAPPED.findall(text)) > len(text)
    if not garbled and (len(text) > _STAMP_LENGTH or not _is_picture(page, bool(text))):
        return layer
    scale = min(ocr.LONGEST_SIDE / max(page.get_size()), 4)
    scan = ocr.recognise(page.render(scale=scale).to_pil())
    return scan if garbled or sum(len(line.text) for line in scan.lines) > 1.2 * len(text) else layer


def _is_picture(page: pypdfium2.PdfPage, has_text: bool) -> bool:
    covered, shapes = 0.0, 0
    for item in page.get_objects():
        shapes += item.type == pdfium.FPDF_PAGEOBJ_PATH
        if item.type == pdfium.FPDF_PAGEOBJ_IMAGE:
            # An image within a form object is measured in that object's own space.
            while item.container is not None:
                item = item.container
            left, bottom, right, top = item.get_bounds()
            covered += (right - left) * (top - bottom)
    if has_text:
        return bool(covered > 0.4 * page.get_width() * page.get_height())
    return covered > 0 or shapes > _OUTLINED_LETTERS


def _notes(page: pypdfium2.PdfPage) -> Iterator[str]:
    """Filled form fields, each after its name, and text typed onto the page."""
    form, seen = page.formenv, set()
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        subtype, note = pdfium.FPDFAnnot_GetSubtype(annotation), ""
        if subtype in (pdfium.FPDF_ANNOT_FREETEXT, pdfium.FPDF_ANNOT_TEXT):
            note = _string(partial(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents"))
        elif subtype == pdfium.FPDF_ANNOT_WIDGET and form:
            value = _string(partial(pdfium.FPDFAnnot_GetFormFieldValue, form, annotation))
            label = _string(partial(pdfium.FPDFAnnot_GetFormFieldAlternateName, form, annotation))
            name = label or _string(partial(pdfium.FPDFAnnot_GetFormFieldName, form, annotation))
            note = f"{name.rstrip(':')}: {value}" if value not in ("", "Off") else ""
        pdfium.FPDFPage_CloseAnnot(annotation)
        if note not in seen:  # Each button of a radio group repeats the group's value.
            seen.add(note)
            yield note


def _string(getter: Callable[[object, int], int]) -> str:
    length = getter(None, 0)
    buffer = ctypes.create_string_buffer(length)
    getter(ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), length)
    return buffer.raw.decode("utf-16-le", "replace").rstrip("\0").strip()
