"""The text, paths and pictures on a PDF page. Through the raw API, as a page can have thousands."""

import ctypes
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from ingest.formats.pdf_glyphs import Box, unchecked

_DEEPEST_FORM = 8
_get_type = unchecked(pdfium.FPDFPageObj_GetType)
_get_bounds = unchecked(pdfium.FPDFPageObj_GetBounds)
_get_fill = unchecked(pdfium.FPDFPageObj_GetFillColor)

Colour = tuple[int, ...]
"""Red, green, blue and opacity, each up to 255."""


class Shape(NamedTuple):
    """A path or a picture."""

    handle: Any
    is_path: bool
    box: Box
    fill: Colour

    def draw_mode(self) -> tuple[bool, bool]:
        """Whether the path is filled, and whether it is outlined."""
        filled, outlined = ctypes.c_int(), ctypes.c_int()
        pdfium.FPDFPath_GetDrawMode(self.handle, filled, outlined)
        return bool(filled.value), bool(outlined.value)


class Writing(NamedTuple):
    """Text objects of one colour that follow one another. Some programs make one for each letter."""

    handles: list[Any]
    fill: Colour
    layer: int
    """How many shapes are painted before it."""
    matrix: pypdfium2.PdfMatrix | None

    def boxes(self) -> Iterator[tuple[Any, Box]]:
        return _bounds(self.handles, self.matrix)


@dataclass
class PageObjects:
    """Each kind in the order in which it is painted."""

    shapes: list[Shape] = field(default_factory=list)
    writings: list[Writing] = field(default_factory=list)

    def picture_area(self) -> float:
        boxes = (shape.box for shape in self.shapes if not shape.is_path)
        return sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)


def page_objects(page: pypdfium2.PdfPage) -> PageObjects:
    found, count = PageObjects(), pdfium.FPDFPage_CountObjects(page.raw)
    _collect(found, map(partial(pdfium.FPDFPage_GetObject, page.raw), range(count)), None, 0)
    return found


def _collect(found: PageObjects, handles: Iterable[Any], matrix: pypdfium2.PdfMatrix | None, depth: int) -> None:
    colour = (ctypes.c_uint * 4)()
    red, green, blue, opacity = (ctypes.byref(colour, at * ctypes.sizeof(ctypes.c_uint)) for at in range(4))

    def fill(handle: Any) -> Colour:
        return tuple(colour[:]) if _get_fill(handle, red, green, blue, opacity) else (0, 0, 0, 255)

    for kind, run in groupby(handles, _get_type):
        if kind == pdfium.FPDF_PAGEOBJ_TEXT:
            found.writings += (Writing([*same], own, len(found.shapes), matrix) for own, same in groupby(run, fill))
        elif kind in (pdfium.FPDF_PAGEOBJ_PATH, pdfium.FPDF_PAGEOBJ_IMAGE):
            is_path = kind == pdfium.FPDF_PAGEOBJ_PATH
            found.shapes += (Shape(handle, is_path, box, fill(handle)) for handle, box in _bounds(run, matrix))
        elif kind == pdfium.FPDF_PAGEOBJ_FORM and depth < _DEEPEST_FORM:
            for form in run:
                pdfium.FPDFPageObj_GetMatrix(form, raw := pdfium.FS_MATRIX())
                inner = map(partial(pdfium.FPDFFormObj_GetObject, form), range(pdfium.FPDFFormObj_CountObjects(form)))
                placing = pypdfium2.PdfMatrix.from_raw(raw)
                _collect(found, inner, placing.multiply(matrix) if matrix else placing, depth + 1)


def _bounds(handles: Iterable[Any], matrix: pypdfium2.PdfMatrix | None) -> Iterator[tuple[Any, Box]]:
    """Each object with its bounds on the page."""
    edges = [ctypes.c_float() for _ in range(4)]
    pointers = [*map(ctypes.byref, edges)]
    for handle in handles:
        if _get_bounds(handle, *pointers):
            box = (edges[0].value, edges[1].value, edges[2].value, edges[3].value)
            yield handle, matrix.on_rect(*box) if matrix else box
