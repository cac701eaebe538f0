"""The drawings on a PDF page that change what its text says: lines through words, borders and check boxes."""

import ctypes
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import pypdfium2.raw as pdfium

from ingest.formats.pdf_glyphs import Box, holds
from ingest.formats.pdf_objects import Shape

_THICKEST_RULE = 5
_SMALLEST_BOX, _LARGEST_BOX = 6.5, 20
_MOST_BOXES = 500
"""More squares than this are a chart or a grid."""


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


def drawings(shapes: Sequence[Shape]) -> Drawings:
    found = Drawings([], [], [])
    for item in shapes:
        box, is_path = item.box, item.is_path
        short, long = sorted((box[2] - box[0], box[3] - box[1]))
        if is_path and short < _THICKEST_RULE and long > 1.5 * short:
            found.rules.append(box)
        elif is_path and long > _LARGEST_BOX and item.draw_mode()[1] and _is_rectangle(item):
            left, bottom, right, top = box
            found.rules.extend((x, bottom, x, top) for x in (left, right))
            found.rules.extend((left, y, right, y) for y in (bottom, top))
        if long > _LARGEST_BOX * 1.5 or short < long / 4:
            continue
        if not (is_path and short > 0.85 * long and _is_rectangle(item) and _is_blank(item)):
            found.marks.append(box)
        elif _SMALLEST_BOX < long < _LARGEST_BOX and item.draw_mode()[1]:
            found.squares.append(box)
    return found


def _is_rectangle(path: Shape) -> bool:
    count, points = pdfium.FPDFPath_CountSegments(path.handle), []
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(count if 4 <= count <= 6 else 0):
        pdfium.FPDFPathSegment_GetPoint(pdfium.FPDFPath_GetPathSegment(path.handle, index), x, y)
        points.append((x.value, y.value))
    return bool(points) and all(min(abs(a[0] - b[0]), abs(a[1] - b[1])) < 0.01 for a, b in pairwise(points))


def _is_blank(path: Shape) -> bool:
    """A square of colour is a chart's legend, or the mark in a box."""
    return not path.draw_mode()[0] or min(path.fill[:3]) > 200
