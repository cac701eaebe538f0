"""A picture of a PDF page with a quote marked on it."""

import io
import unicodedata
from collections.abc import Iterator
from pathlib import Path

import pypdfium2
from PIL import Image, ImageChops, ImageDraw

from ingest.formats.pdf import opened
from ingest.formats.pdf_glyphs import Box
from ingest.formats.pdf_lines import current_characters
from qa.errors import ReadError

_LONGEST_SIDE = 1400
_MARKER = (255, 235, 110)


def render(path: Path, page: int, quote: str) -> bytes:
    """Returns a PNG of the page, counted from 1. A quote that its text layer lacks, as on a scan, is not marked."""
    try:
        with opened(path) as document:
            if not 1 <= page <= len(document):
                raise ReadError(f"it has no page {page}; it may have changed since it was read")
            sheet = document[page - 1]
            bitmap = sheet.render(scale=_LONGEST_SIDE / max(sheet.get_size()))
            image = bitmap.to_pil().convert("RGB")
            position = bitmap.get_posconv(sheet)
            corners = [
                (position.to_bitmap(left, top), position.to_bitmap(right, bottom))
                for left, bottom, right, top in _boxes(sheet, quote)
            ]
            bitmap.close()
    except (OSError, pypdfium2.PdfiumError) as error:
        raise ReadError(f"its page cannot be shown: {error}") from error
    ink = Image.new("RGB", image.size, "white")
    for (x0, y0), (x1, y1) in corners:
        ImageDraw.Draw(ink).rectangle((min(x0, x1) - 2, min(y0, y1) - 2, max(x0, x1) + 2, max(y0, y1) + 2), _MARKER)
    output = io.BytesIO()
    ImageChops.multiply(image, ink).save(output, "PNG")
    return output.getvalue()


def _boxes(page: pypdfium2.PdfPage, quote: str) -> Iterator[Box]:
    glyphs, characters = current_characters(page)
    text_page = glyphs.text_page
    letters = [(letter, index) for character, index in characters for letter in _key(character)]
    text = "".join(letter for letter, _ in letters)
    # The rows of a table, or its header and a row, need not follow one another on the page.
    for part in [quote] if _key(quote) in text else quote.split("\n"):
        wanted = _key(part)
        if wanted and (start := text.find(wanted)) >= 0:
            first, last = letters[start][1], letters[start + len(wanted) - 1][1]
            yield from map(text_page.get_rect, range(text_page.count_rects(first, last - first + 1)))


def _key(text: str) -> str:
    """Letters and digits alone, which joining lines and cells leaves as they are."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text)))
