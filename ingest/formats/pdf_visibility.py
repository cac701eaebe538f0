"""Finds the text that a PDF page holds but does not show: painted over, or in the colour of what lies behind it.

Places and colours say which text is in doubt. Rendering the page with and without that text decides.
"""

from bisect import bisect
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium
from PIL import Image, ImageChops

from ingest.formats.pdf_glyphs import Box, Glyphs, address
from ingest.formats.pdf_objects import Colour, PageObjects, Shape

_SCAN_SHARE = 0.4
"""Pictures that fill more of a page than this may be a scan of it."""
_PAPER = (255, 255, 255, 255)
_FAINTEST = 6
"""Of 255. The eye does not make out a smaller difference."""
_THINNEST_COVER = 3
_TALLEST_LINE = 15
"""Points. A cover may miss the middle of anything taller, such as a line that runs up the page."""
_BLANKS = frozenset(map(ord, " \xa0\t\r\n\x02"))
"""Spaces and line ends. PDFium's mark for a hyphen at the end of a line is one too."""
_SLIVER = 0.1
"""A letter that changes less of its box than this only peeps out from under its cover."""
_SCALE, _LONGEST_SIDE = 2, 5000
_LEAST_PIXELS = 5
"""Across a letter. A smaller mark, such as a decimal point, is kept if there is any trace of it."""


class _Text(NamedTuple):
    handle: Any
    box: Box
    fill: Colour
    layer: int


def visible_glyphs(page: pypdfium2.PdfPage, objects: PageObjects, overlays: Sequence[Box]) -> tuple[Glyphs, list[Box]]:
    """The characters that show, and where the others are. `overlays` are the annotations that may cover text."""
    doubtful = _doubtful(objects, overlays, is_scan=may_be_scan(page, objects))
    if not doubtful:
        return Glyphs(page.get_textpage()), []
    ink = _Ink(page, doubtful)
    unseen = [text for text in doubtful if not ink.reaches(text.box)]
    _set_active(unseen, False)  # Or PDFium takes the same words, written again on the cover, for a duplicate.
    text_page = page.get_textpage()
    partly_seen = {address(text.handle) for text in doubtful} - {address(text.handle) for text in unseen}
    letters = (
        (index, text_page.get_charbox(index))
        for index in range(text_page.count_chars() if partly_seen else 0)
        if address(pdfium.FPDFText_GetTextObject(text_page.raw, index)) in partly_seen
        and pdfium.FPDFText_GetUnicode(text_page.raw, index) not in _BLANKS
    )
    hidden = {index: box for index, box in letters if not ink.shows(box)}
    return Glyphs(text_page, hidden), [*(text.box for text in unseen), *hidden.values()]


def may_be_scan(page: pypdfium2.PdfPage, objects: PageObjects) -> bool:
    return bool(objects.picture_area() > _SCAN_SHARE * page.get_width() * page.get_height())


def _doubtful(objects: PageObjects, overlays: Sequence[Box], *, is_scan: bool) -> list[_Text]:
    """Text that is invisible by design, or lies under a scan, spells out what a picture shows, and is not in doubt."""
    shapes = [*objects.shapes, *(Shape(None, True, box, _PAPER) for box in overlays)]
    covers = [(layer, shape) for layer, shape in enumerate(shapes) if not shape.handle or _may_cover(shape)]
    grounds = {_PAPER, *(cover.fill for _, cover in covers if cover.is_path)}
    blending = {fill for fill in {each.fill for each in objects.writings} if any(_blends(fill, one) for one in grounds)}
    texts = [
        _Text(handle, box, writing.fill, writing.layer)
        for writing in objects.writings
        if writing.fill[3] and (writing.fill in blending or (covers and writing.layer <= covers[-1][0]))
        for handle, box in writing.boxes()
    ]
    texts.sort(key=_height)
    tall = [index for index, text in enumerate(texts) if text.box[3] - text.box[1] > _TALLEST_LINE]
    behind: dict[int, Colour | None] = {}
    covered: set[int] = set()
    scanned: set[int] = set()
    for layer, cover in covers:
        left, bottom, right, top = cover.box
        for index in (*range(bisect(texts, bottom, key=_height), bisect(texts, top, key=_height)), *tall):
            box = texts[index].box
            if box[0] + 1 < right and left < box[2] - 1 and box[1] < top and bottom < box[3]:
                if layer < texts[index].layer:
                    behind[index] = cover.fill if cover.is_path else None
                else:
                    (scanned if is_scan and not cover.is_path else covered).add(index)
    return [
        text
        for index, text in enumerate(texts)
        if (index in covered or (text.fill in blending and _blends(text.fill, behind.get(index, _PAPER))))
        and index not in scanned
        and pdfium.FPDFTextObj_GetTextRenderMode(text.handle) != pdfium.FPDF_TEXTRENDERMODE_INVISIBLE
    ]


def _height(text: _Text) -> float:
    return (text.box[1] + text.box[3]) / 2


def _may_cover(shape: Shape) -> bool:
    left, bottom, right, top = shape.box
    return min(right - left, top - bottom) > _THINNEST_COVER and (not shape.is_path or shape.draw_mode()[0])


def _blends(colour: Colour, ground: Colour | None) -> bool:
    return ground is not None and all(abs(colour[part] - ground[part]) <= _FAINTEST for part in range(3))


class _Ink:
    """The pixels that some of a page's text changes."""

    def __init__(self, page: pypdfium2.PdfPage, texts: Sequence[_Text]) -> None:
        scale = min(_SCALE, _LONGEST_SIDE / max(page.get_size()))
        self._shown: Image.Image = page.render(scale=scale).to_pil()
        _set_active(texts, False)
        self._without: Image.Image = page.render(scale=scale).to_pil()
        _set_active(texts, True)
        self._position = pypdfium2.PdfPosConv(page, (0, 0, *self._shown.size, 0))

    def reaches(self, box: Box) -> bool:
        """Whether any of them lies in a box or next to it."""
        left, top, right, bottom = self._pixels(box)
        return self._share((left - 1, top - 1, right + 1, bottom + 1)) > 0

    def shows(self, letter: Box) -> bool:
        left, top, right, bottom = part = self._pixels(letter)
        return self.reaches(letter) if min(right - left, bottom - top) < _LEAST_PIXELS else self._share(part) > _SLIVER

    def _pixels(self, box: Box) -> Box:
        corners = self._position.to_bitmap(*box[:2]), self._position.to_bitmap(*box[2:])
        (left, right), (top, bottom) = (
            sorted(min(max(end, 0), side) for end in ends)
            for *ends, side in zip(*corners, self._shown.size, strict=True)
        )
        return left, top, right, bottom

    def _share(self, part: Box) -> float:
        levels = ImageChops.difference(self._shown.crop(part), self._without.crop(part)).convert("L").histogram()
        return sum(levels[_FAINTEST:]) / sum(levels)


def _set_active(texts: Iterable[_Text], is_active: bool) -> None:
    for text in texts:
        pdfium.FPDFPageObj_SetIsActive(text.handle, is_active)
