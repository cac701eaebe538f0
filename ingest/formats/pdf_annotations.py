"""What is filled into a PDF page's form, and what reviewers have put on the page."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from ingest.formats.pdf_glyphs import Box
from ingest.formats.runs import check_box, comment

_UNSEEN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
_BUTTONS = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_LISTS = (pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX)
_MARKS = (pdfium.FPDF_ANNOT_INK, pdfium.FPDF_ANNOT_STAMP, pdfium.FPDF_ANNOT_FREETEXT)
_OVERLAYS = (*_MARKS, pdfium.FPDF_ANNOT_SQUARE, pdfium.FPDF_ANNOT_CIRCLE, pdfium.FPDF_ANNOT_POLYGON)


class Insertion(NamedTuple):
    """Text that belongs in the line where it stands."""

    box: Box
    text: str
    note: str = ""
    """What to say of it where no line stands beside it."""


@dataclass
class Annotations:
    notes: list[str] = field(default_factory=list)
    struck: list[Box] = field(default_factory=list)
    insertions: list[Insertion] = field(default_factory=list)
    marks: list[Box] = field(default_factory=list)
    """Anything that may tick a printed box."""
    overlays: list[Box] = field(default_factory=list)
    """Anything that may cover text."""


def annotations(page: pypdfium2.PdfPage) -> Annotations:
    found = Annotations()
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        kind = pdfium.FPDFAnnot_GetSubtype(annotation)
        if (
            kind not in (pdfium.FPDF_ANNOT_LINK, pdfium.FPDF_ANNOT_POPUP)
            and not pdfium.FPDFAnnot_GetFlags(annotation) & _UNSEEN
        ):
            if kind != pdfium.FPDF_ANNOT_WIDGET:
                _add_remark(found, annotation, kind)
            elif page.formenv:
                _add_field(found, annotation, page.formenv)
        pdfium.FPDFPage_CloseAnnot(annotation)
    return found


def _add_remark(found: Annotations, annotation: Any, kind: int) -> None:
    text, author = (_string(partial(pdfium.FPDFAnnot_GetStringValue, annotation, key)) for key in (b"Contents", b"T"))
    if kind == pdfium.FPDF_ANNOT_STRIKEOUT:
        found.struck += _marked_areas(annotation) or [_rectangle(annotation)]
    elif kind in _MARKS:
        found.marks.append(_rectangle(annotation))
    if kind in _OVERLAYS:
        found.overlays.append(_rectangle(annotation))
    if kind == pdfium.FPDF_ANNOT_CARET and text:
        found.insertions.append(Insertion(_rectangle(annotation), " ".join(text.split()), comment(text, author)))
    else:
        found.notes.append(text if kind == pdfium.FPDF_ANNOT_FREETEXT else comment(text, author))


def _add_field(found: Annotations, annotation: Any, form: Any) -> None:
    def ask(getter: Callable[..., int], *arguments: int) -> str:
        return _string(partial(getter, form, annotation, *arguments))

    kind, value = pdfium.FPDFAnnot_GetFormFieldType(form, annotation), ask(pdfium.FPDFAnnot_GetFormFieldValue)
    name = (ask(pdfium.FPDFAnnot_GetFormFieldAlternateName) or ask(pdfium.FPDFAnnot_GetFormFieldName)).rstrip(":")
    if kind in _BUTTONS:
        state = _string(partial(pdfium.FPDFAnnot_GetStringValue, annotation, b"AS"))
        box = check_box(state != "Off" if state else bool(pdfium.FPDFAnnot_IsChecked(form, annotation)))
        is_radio = kind == pdfium.FPDF_FORMFIELD_RADIOBUTTON
        found.insertions.append(Insertion(_rectangle(annotation), box, "" if is_radio else f"{box} {name}"))
        value = value if is_radio and value != "Off" else ""
    elif kind in _LISTS:  # A list stores a code, and shows its label.
        options = range(pdfium.FPDFAnnot_GetOptionCount(form, annotation))
        chosen = (index for index in options if pdfium.FPDFAnnot_IsOptionSelected(form, annotation, index))
        value = ", ".join(ask(pdfium.FPDFAnnot_GetOptionLabel, index) for index in chosen) or value
    if value:
        found.notes.append(f"{name}: {value}")


def _rectangle(annotation: Any) -> Box:
    pdfium.FPDFAnnot_GetRect(annotation, box := pdfium.FS_RECTF())
    return min(box.left, box.right), min(box.bottom, box.top), max(box.left, box.right), max(box.bottom, box.top)


def _marked_areas(annotation: Any) -> list[Box]:
    areas = []
    for index in range(pdfium.FPDFAnnot_CountAttachmentPoints(annotation)):
        pdfium.FPDFAnnot_GetAttachmentPoints(annotation, index, quad := pdfium.FS_QUADPOINTSF())
        across, up = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        areas.append((min(across), min(up), max(across), max(up)))
    return areas


def _string(getter: Callable[[object, int], int]) -> str:
    length = getter(None, 0)
    buffer = ctypes.create_string_buffer(length)
    getter(ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), length)
    return buffer.raw.decode("utf-16-le", "replace").rstrip("\0").strip()
