"""Reads the text in a picture, with the models that come inside the RapidOCR package."""

import math
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from statistics import fmean, median
from typing import Any

from PIL import Image

from ingest.formats.layout.order import reading_order
from ingest.formats.layout.page import Line, Page, Piece
from qa.errors import ReadError

LONGEST_SIDE = 2000
"""In pixels. RapidOCR scales anything larger down to this."""
_LEGIBLE = 0.5
_UPRIGHT = 0.85
"""Text the right way up gets a higher mean score than this."""
_LARGER = 1.4
"""Boxes around lines of one size differ by less than this."""


@dataclass(frozen=True)
class _Found:
    text: str
    score: float
    corners: list[complex]
    """Clockwise from the top left."""

    @property
    def along(self) -> complex:
        return self.corners[1] - self.corners[0]

    @property
    def height(self) -> float:
        return max(abs(self.corners[3] - self.corners[0]), 1.0)


def recognise(image: Image.Image) -> Page:
    """The picture's lines in reading order. It may be skewed, sideways or upside down."""
    image = image.convert("RGB")
    if max(image.size) > 20 * min(image.size):  # RapidOCR cannot scale a sliver.
        padded = Image.new("RGB", [max(side, max(image.size) // 20) for side in image.size], "white")
        padded.paste(image)
        image = padded
    attempts = [(_find(image), image.height)]
    found = attempts[0][0]
    for angle in (270, 90) if _is_sideways(found) else (180,):
        if not _is_sideways(found) and (not found or fmean(item.score for item in found) > _UPRIGHT):
            break
        turned = image.rotate(angle, expand=True)
        found = _find(turned)
        attempts.append((found, turned.height))
    found, height = max(attempts, key=lambda attempt: _merit(attempt[0]))
    return Page(reading_order(_lines([item for item in found if item.score >= _LEGIBLE])), height, scanned=True)


def _is_sideways(found: list[_Found]) -> bool:
    return 2 * sum(item.height > 2 * abs(item.along) for item in found) > len(found)


def _merit(found: list[_Found]) -> tuple[bool, float]:
    return not _is_sideways(found), sum(len(item.text) * item.score**4 for item in found)


def _lines(found: list[_Found]) -> list[Line]:
    if not found:
        return []
    longer = sorted(found, key=lambda item: abs(item.along))[len(found) // 2 :]
    skew = median(math.atan2(item.along.imag, item.along.real) for item in longer)
    level = complex(math.cos(skew), -math.sin(skew))
    usual = median(item.height for item in longer)
    lines = []
    for item in found:
        corners = [corner * level for corner in item.corners]
        middle = fmean(corner.imag for corner in corners)
        size = item.height if item.height > usual * _LARGER else usual
        piece = Piece(item.text, min(corner.real for corner in corners), max(corner.real for corner in corners))
        lines.append(Line((piece,), middle - size / 2, middle + size / 2, size))
    return lines


def _find(image: Image.Image) -> list[_Found]:
    result = _engine()(image)
    if not getattr(result, "txts", None):
        return []
    return [
        _Found(text.strip(), float(score), [complex(x, y) for x, y in box])
        for text, score, box in zip(result.txts, result.scores, result.boxes, strict=True)
    ]


@cache
def _engine() -> Any:
    try:
        from rapidocr import RapidOCR
    except ImportError as error:
        raise ReadError(f"it needs OCR, which does not load ({error}); reinstall rapidocr") from error

    # Given paths, RapidOCR never looks for a download.
    models = files("rapidocr") / "models"
    return RapidOCR(
        params={
            "Det.model_path": str(models / "PP-OCRv6_det_small.onnx"),
            "Rec.model_path": str(models / "PP-OCRv6_rec_small.onnx"),
            "Global.use_cls": False,
            "Global.text_score": 0.0,
            "Global.log_level": "critical",
        }
    )
