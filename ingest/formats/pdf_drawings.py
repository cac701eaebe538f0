"""The drawings on a PDF page that change what its text says: lines through words, borders and check boxes."""

import ctypes
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from ingest.formats.pdf_glyphs import Box, holds

_THICKEST_RULE = 5
_SMALLEST_BOX, _LARGEST_BOX = 6.5, 20
_MOST_BOXES = 500
"""More squares than this are a chart or a grid."""
_DEEPEST_FORM = 8


class Drawings(NamedTuple):
    rules: list[Box]
    squares: list[Box]
    marks: list[Box]
    """Small shapes and pictures, such as ticks."""

    def check_boxes(self, more_marks: Sequence[Box]) -> Iterator[tuple[Box, bool]]:
        """Each square that stands alone, and whether it has a mark in it. A row of squares is for writing in."""
        squares = self.squares if len(self.squares) <= _MOST_BOXES else []
        for square in dict.fromkeys(squares):
            side = square[2] - square[0]
            if any(
                side / 2 < abs(other[0] - square[0]) < 1.3 * side and abs(other[1] - square[1]) < 1 for other in squares
            ):
                continue
            middle = (square[0] + side / 5, square[1] + side / 5, square[2] - side / 5, square[3] - side / 5)
            marks = (mark for mark in (*self.marks, *more_marks) if holds(middle, mark))
            yield square, any(max(mark[2] - mark[0], mark[3] - mark[1]) > side / 4 for mark in marks)


def drawings(page: pypdfium2.PdfPage) -> Drawings:
    found = Drawings([], [], [])
    items = (pdfium.FPDFPage_GetObject(page.raw, index) for index in range(pdfium.FPDFPage_CountObjects(page.raw)))
    for item, box, is_path in _shapes(items, None, 0):
        short, long = sorted((box[2] - box[0], box[3] - box[1]))
        if is_path and short < _THICKEST_RULE and long > 1.5 * short:
            found.rules.append(box)
        elif is_path and long > _LARGEST_BOX and _draw_mode(item)[1] and _is_rectangle(item):
            left, bottom, right, top = box
            found.rules.extend((x, bottom, x, top) for x in (left, right))
            found.rules.extend((left, y, right, y) for y in (bottom, top))
        if long > _LARGEST_BOX * 1.5 or short < long / 4:
            continue
        if not (is_path and short > 0.85 * long and _is_rectangle(item) and _is_blank(item)):
            found.marks.append(box)
        elif _SMALLEST_BOX < long < _LARGEST_BOX and _draw_mode(item)[1]:
            found.squares.append(box)
    return found


def _shapes(items: Iterator[Any], matrix: pypdfium2.PdfMatrix | None, depth: int) -> Iterator[tuple[Any, Box, bool]]:
    """The paths and pictures, with their bounds on the page. Through the raw API, as a page can have thousands."""
    edges = [ctypes.c_float() for _ in range(4)]
    for item in items:
        kind = pdfium.FPDFPageObj_GetType(item)
        if kind in (pdfium.FPDF_PAGEOBJ_PATH, pdfium.FPDF_PAGEOBJ_IMAGE) and pdfium.FPDFPageObj_GetBounds(item, *edges):
            box = (edges[0].value, edges[1].value, edges[2].value, edges[3].value)
            yield item, matrix.on_rect(*box) if matrix else box, kind == pdfium.FPDF_PAGEOBJ_PATH
        elif kind == pdfium.FPDF_PAGEOBJ_FORM and depth < _DEEPEST_FORM:
            pdfium.FPDFPageObj_GetMatrix(item, raw := pdfium.FS_MATRIX())
            own = pypdfium2.PdfMatrix.from_raw(raw)
            inner = (pdfium.FPDFFormObj_GetObject(item, at) for at in range(pdfium.FPDFFormObj_CountObjects(item)))
            yield from _shapes(inner, own.multiply(matrix) if matrix else own, depth + 1)


def _is_rectangle(path: Any) -> bool:
    count, points = pdfium.FPDFPath_CountSegments(path), []
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(count if 4 <= count <= 6 else 0):
        pdfium.FPDFPathSegment_GetPoint(pdfium.FPDFPath_GetPathSegment(path, index), x, y)
        points.append((x.value, y.value))
    return bool(points) and all(min(abs(a[0] - b[0]), abs(a[1] - b[1])) < 0.01 for a, b in pairwise(points))


def _draw_mode(path: Any) -> tuple[bool, bool]:
    """Whether it is filled, and whether it is outlined."""
    filled, outlined = ctypes.c_int(), ctypes.c_int()
    pdfium.FPDFPath_GetDrawMode(path, filled, outlined)
    return bool(filled.value), bool(outlined.value)


def _is_blank(path: Any) -> bool:
    """A square of colour is a chart's legend, or the mark in a box."""
    colour = [ctypes.c_uint() for _ in range(4)]
    pdfium.FPDFPageObj_GetFillColor(path, *colour)
    return not _draw_mode(path)[0] or min(part.value for part in colour[:3]) > 200
