"""Scans and photographs of text."""

from pathlib import Path

from PIL import Image, ImageOps, UnidentifiedImageError

from ingest import limits
from ingest.content import Content
from ingest.formats import ocr
from ingest.formats.layout.compose import compose
from qa.errors import ReadError

_TOO_LARGE = f"it has more than the limit of {limits.PIXELS:,} pixels; scale it down"


def read(path: Path) -> Content:
    """A TIFF of several frames has pages. Of any other picture the first frame is read."""
    pages = []
    try:
        with Image.open(path, formats=("PNG", "JPEG", "TIFF", "BMP", "WEBP")) as image:
            count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
            if count > limits.PAGES:
                raise ReadError(f"it has more than the limit of {limits.PAGES:,} pages; split it")
            for index in range(count):
                image.seek(index)
                if image.width * image.height > limits.PIXELS:
                    raise ReadError(_TOO_LARGE)
                pages.append(ocr.recognise(_on_paper(ImageOps.exif_transpose(image))))
                limits.on_page.get()()
    except Image.DecompressionBombError as error:
        raise ReadError(_TOO_LARGE) from error
    except UnidentifiedImageError as error:
        raise ReadError("it is damaged, or not really a picture") from error
    return compose(pages, numbered=len(pages) > 1)


def _on_paper(image: Image.Image) -> Image.Image:
    """Plain conversion to RGB turns transparency black, and 16-bit greys white."""
    if image.mode.startswith("I;16"):
        return image.convert("I").point(lambda value: value / 256).convert("L")
    if image.has_transparency_data:
        return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image
