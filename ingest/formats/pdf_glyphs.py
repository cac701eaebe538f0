"""The characters of a PDF page's text layer, and where and how each is set."""

import ctypes
import math
import re
import sys
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

Box = tuple[float, float, float, float]

_ALEF_LAM = re.compile("[اأإآ]ل")


def unchecked(function: Any) -> Callable[..., int]:
    """A PDFium function that takes its pointers as they come. Checking them costs more than a call for one letter."""
    bare = ctypes.PYFUNCTYPE(function.restype)(address(function) or 0)
    bare.argtypes = None  # type: ignore[assignment]
    return bare


def address(handle: Any) -> int | None:
    """What tells one of PDFium's objects from another."""
    return ctypes.cast(handle, ctypes.c_void_p).value


_get_unicode = unchecked(pdfium.FPDFText_GetUnicode)
_get_box = unchecked(pdfium.FPDFText_GetLooseCharBox)


class Glyphs:
    """Each character of `text` stands at PDFium's index for it, with NUL for one that is hidden.

    A `turn` counts the quarter turns of a line.
    """

    def __init__(self, text_page: pypdfium2.PdfTextPage, hidden: Iterable[int] = ()) -> None:
        self.text_page, self._raw, self._rectangle = text_page, text_page.raw, pdfium.FS_RECTF()
        self._to_rectangle = ctypes.byref(self._rectangle)
        codes = map(partial(_get_unicode, self._raw), range(text_page.count_chars()))
        text = [chr(code) if code <= sys.maxunicode else "\ufffd" for code in codes]
        # PDFium reverses right-to-left text letter by letter, also the two letters of one lam-alef glyph.
        for match in _ALEF_LAM.finditer("".join(text)):
            index = match.start()
            if text_page.get_charbox(index) == text_page.get_charbox(index + 1):
                text[index : index + 2] = match.group()[::-1]
        for index in hidden:
            text[index] = "\0"
        self.text = "".join(text)

    def box(self, index: int, turn: int) -> Box:
        """As high as the font, not the letter, and as `turned` gives it."""
        _get_box(self._raw, index, self._to_rectangle)
        box = self._rectangle
        return turned((box.left, box.bottom, box.right, box.top), turn)

    def baseline(self, index: int, turn: int) -> float:
        x, y = ctypes.c_double(), ctypes.c_double()
        pdfium.FPDFText_GetCharOrigin(self._raw, index, x, y)
        return turned((x.value, y.value, x.value, y.value), turn)[1]

    def setting(self, index: int) -> tuple[int, float]:
        """The character's turn and size."""
        pdfium.FPDFText_GetMatrix(self._raw, index, matrix := pdfium.FS_MATRIX())
        turn = round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) % 4
        size = abs(pdfium.FPDFText_GetFontSize(self._raw, index)) * math.hypot(matrix.c, matrix.d)
        if size <= 2:
            _, top, _, bottom = self.box(index, turn)
            size = bottom - top
        return turn, max(round(size, 1), 1.0)

    def is_slanted(self, index: int) -> bool:
        """Whether it runs across the page at an angle, as a watermark does."""
        pdfium.FPDFText_GetMatrix(self._raw, index, matrix := pdfium.FS_MATRIX())
        low, high = sorted((abs(matrix.a), abs(matrix.b)))
        return bool(low > high / 6)

    def is_placed_anew(self, index: int) -> bool:
        """Whether a word is set apart from the one before it by its position alone, with no space typed between."""
        if pdfium.FPDFText_IsGenerated(self._raw, index - 1) != 1:
            return False
        before, first, second = (address(pdfium.FPDFText_GetTextObject(self._raw, index + at)) for at in (-2, 0, 1))
        return before != first == second  # Some programs place every letter so.

    def font(self, index: int) -> str:
        name = ctypes.create_string_buffer(256)
        pdfium.FPDFText_GetFontInfo(self._raw, index, name, len(name), None)
        return name.value.decode("latin-1")


def turned(box: Box, turn: int) -> Box:
    """PDF's (left, bottom, right, top) as (left, top, right, bottom) for someone reading text turned that way."""
    left, bottom, right, top = box
    if turn % 2:
        return (bottom, left, top, right) if turn == 1 else (-top, -right, -bottom, -left)
    return (-right, bottom, -left, top) if turn else (left, -top, right, -bottom)


def holds(outer: Box, inner: Box) -> bool:
    """Whether the middle of one box lies in another."""
    return outer[0] <= (inner[0] + inner[2]) / 2 <= outer[2] and outer[1] <= (inner[1] + inner[3]) / 2 <= outer[3]
