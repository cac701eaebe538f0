"""The characters of a PDF page's text layer, and where and how each is set."""

import ctypes
import math
import re
import sys
from functools import partial

import pypdfium2
import pypdfium2.raw as pdfium

Box = tuple[float, float, float, float]

_ALEF_LAM = re.compile("[اأإآ]ل")


class Glyphs:
    """Each character of `text` stands at PDFium's index for it. A `turn` counts the quarter turns of a line."""

    def __init__(self, text_page: pypdfium2.PdfTextPage) -> None:
        self._page, self._raw, self._rectangle = text_page, text_page.raw, pdfium.FS_RECTF()
        codes = map(partial(pdfium.FPDFText_GetUnicode, self._raw), range(text_page.count_chars()))
        text = [chr(code) if code <= sys.maxunicode else "\ufffd" for code in codes]
        # PDFium reverses right-to-left text letter by letter, also the two letters of one lam-alef glyph.
        for match in _ALEF_LAM.finditer("".join(text)):
            index = match.start()
            if text_page.get_charbox(index) == text_page.get_charbox(index + 1):
                text[index : index + 2] = match.group()[::-1]
        self.text = "".join(text)

    def box(self, index: int, turn: int) -> Box:
        """As high as the font, not the letter, and as `turned` gives it."""
        pdfium.FPDFText_GetLooseCharBox(self._raw, index, box := self._rectangle)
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
