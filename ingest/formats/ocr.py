"""Reads the text in a picture, with the models that come inside the RapidOCR package, or else with Tesseract."""

import math
import re
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from itertools import islice
from statistics import fmean, median
from typing import Any

from PIL import Image

from ingest import limits
from ingest.formats import ink, tesseract
from ingest.formats.layout.order import reading_order
from ingest.formats.layout.page import Line, Page, Piece
from qa.errors import ReadError

LONGEST_SIDE = 2000
"""In pixels. RapidOCR scales anything larger down to this."""
_LEGIBLE = 0.5
_PLAUSIBLE = 0.75
"""Even blurred text scores above this, and letters of an unknown script that are taken for Latin ones mostly below."""
_DOUBTFUL = 0.82
"""The same, for the mean of a page."""
_SURE = 0.985
_LEAST_SHARE = 0.45
_UPRIGHT = 0.85
"""Text the right way up gets a higher mean score than this."""
_LARGER = 1.4
"""Boxes around lines of one size differ by less than this."""
_LETTERS_PER_INK = 3
"""About how many Latin letters fill a stretch of ink as long as its line is high."""
_A_SIGNATURE = 16
"""Letters' worth of ink. This much may go unread on a page of legible text."""
_WIDE = re.compile("[\u2e80-\u9fff\uf900-\ufaff\uff01-\uff60]")
_OTHER_SCRIPT = re.compile(r"[^\W\0-\x7f].*[^\W\0-\x7f]")
_HALF_KNOWN = re.compile("[ơư\u1ea0-\u1ef9]|\\bđ[ồi]|(?:[α-ωµ]{3}.*){2}")
"""Vietnamese and Greek. The model knows only some of their letters, and confidently leaves out the rest."""


@dataclass(frozen=True)
class _Found:
    text: str
    score: float
    corners: list[complex]
    """Clockwise from the top left."""
    picture: Image.Image
    """The line alone, and level."""
    letters: float
    """How many its ink suggests."""
    by_tesseract: bool = False
    """Whether Tesseract has read it too, and corrected it where it is in another script."""

    @property
    def share(self) -> float:
        """How much of its ink the text accounts for. The model passes over letters that it does not know."""
        return (len(self.text.replace(" ", "")) + 2 * len(_WIDE.findall(self.text)) + 1) / (self.letters + 1)

    @property
    def is_unread(self) -> bool:
        if self.by_tesseract:
            return self.score < _LEGIBLE
        is_partial = self.share < _LEAST_SHARE or bool(_HALF_KNOWN.search(self.text))
        return self.letters > 1 and (self.score < _PLAUSIBLE or is_partial)

    @property
    def is_sure(self) -> bool:
        return not self.is_unread and (self.by_tesseract or (self.score > _SURE and self.share > 0.7))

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
        if _is_upright(found):
            break
        turned = image.rotate(angle, expand=True)
        found = _find(turned)
        attempts.append((found, turned.height))
    if not _is_sideways(attempts[0][0]) and not _is_upright(found):
        del attempts[1:]  # An unknown script often passes for Latin better upside down.
    found, height = max(attempts, key=lambda attempt: _merit(attempt[0]))
    kept = _trusted(found)
    unread = sum(item.letters for item in found) - sum(item.letters for item in kept) if _is_foreign(found) else 0
    return Page(reading_order(_lines(kept)), height, scanned=True, unread=round(unread))


def _unread_share(found: list[_Found]) -> float:
    return sum(item.letters for item in found if item.is_unread) / (sum(item.letters for item in found) or 1)


def _is_foreign(found: list[_Found]) -> bool:
    """Whether there is more unread text than a signature or a smudge makes, or all of it is in doubt."""
    own = [item for item in found if not item.by_tesseract and item.letters > 5]
    mean = fmean([item.score for item in own], [item.letters for item in own]) if 2 * len(own) > len(found) else 1.0
    unread = sum(item.letters for item in found if item.is_unread)
    return mean < _DOUBTFUL or unread > _A_SIGNATURE or (unread > 5 and _unread_share(found) > 0.3)


def _trusted(found: list[_Found]) -> list[_Found]:
    """Beside an unknown script, what looks like Latin may be more of it, and figures have lost their words."""
    if not _is_foreign(found):
        return [item for item in found if not item.is_unread and (item.score >= _LEGIBLE or not item.text)]
    sure = [item for item in found if item.is_sure]
    has_words = sum(item.letters for item in sure if re.search(r"[^\W\d]{2}", item.text)) > _A_SIGNATURE
    return sure if has_words or _unread_share(found) < 0.5 else []


def _is_upright(found: list[_Found]) -> bool:
    scores = [
        1.0 if item.by_tesseract and item.is_sure else item.score * (item.share > _LEAST_SHARE)
        for item in found
        if item.letters > 1
    ]
    has_much_text = sum(item.letters for item in found if item.is_sure) > 6 * _A_SIGNATURE
    return (not scores or fmean(scores) > _UPRIGHT or has_much_text) and not _is_sideways(found)


def _is_sideways(found: list[_Found]) -> bool:
    return 2 * sum(item.height > 2 * abs(item.along) for item in found) > len(found)


def _merit(found: list[_Found]) -> tuple[bool, float]:
    return not _is_sideways(found), sum(len(item.text) * item.score**4 for item in found if not item.is_unread)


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
    boxes, crops = _detect(image)
    if not crops:
        return []
    parts = [ink.current_parts(crop) for crop in crops]
    pictures = [part for each in parts for part in each]
    result = _engine().recognize_txt(pictures) if pictures else None
    readings = zip(result.txts, result.scores, strict=True) if result else iter(())
    found = []
    for box, crop, current in zip(boxes, crops, parts, strict=True):
        read = list(islice(readings, len(current)))
        text = " ".join(word for words, _ in read for word in words.split())
        score = fmean([score for _, score in read], [part.shape[1] for part in current]) if read else 1.0
        letters = _LETTERS_PER_INK * sum(map(ink.length, current))
        corners = [complex(x, y) for x, y in box]
        found.append(_Found(text, score, corners, Image.fromarray(crop).convert("L"), letters))
    limits.on_page.get()()
    return _read_again(found) if _is_foreign(found) and not _is_sideways(found) else found


def _detect(image: Image.Image) -> tuple[Any, list[ink.Picture]]:
    """Each line's corners and picture. Called as a whole, RapidOCR would not tell of the lines that it cannot read."""
    engine = _engine()
    from rapidocr.main import RapidOCRError
    from rapidocr.utils.process_img import map_boxes_to_original

    scaled, changes = engine.preprocess_img(engine.load_img(image))
    try:
        crops, detected = engine.detect_and_crop(scaled, changes)
    except RapidOCRError:
        return [], []
    return map_boxes_to_original(detected.boxes, changes, image.height, image.width), crops


def _read_again(found: list[_Found]) -> list[_Found]:
    """Gives Tesseract the lines that are in doubt, if it has their language."""
    unread = sorted(found, key=lambda item: (item.is_unread, not item.is_sure, item.letters), reverse=True)
    languages = tesseract.languages_of([item.picture for item in unread[:3] if not item.is_sure])
    if not languages:
        return found
    doubtful = [index for index, item in enumerate(found) if not item.is_sure or item.share < 1]
    again = list(found)
    readings = tesseract.read([found[index].picture for index in doubtful], languages)
    for index, (text, score) in zip(doubtful, readings, strict=True):
        item = found[index]
        if item.is_unread or _OTHER_SCRIPT.search(text):
            item = replace(item, text=text, score=score)
        again[index] = replace(item, by_tesseract=True)
    return again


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
