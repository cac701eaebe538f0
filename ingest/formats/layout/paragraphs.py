"""Joins hard-wrapped lines into paragraphs."""

import re
from collections.abc import Iterator, Sequence, Set
from itertools import pairwise
from statistics import median_low

from ingest.formats.layout.page import Line

LIST_ITEM = re.compile(r"[•◦▪▫■□●○‣⁃►▶➢✓·☐☑☒]|(?:[-–*]|\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})[.)])\s|\w\)[A-Z]")
_SENTENCE_END = re.compile(r"[.!?:。！？：؟][\"'”’)\]]*\^?\d{0,2}$")
_UNSPACED = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_BROKEN = re.compile(r"([^\W\d_]+)[-‐\xad]$")
_FIELD = re.compile(r"[A-ZÄÖÜÉ][\w -]{1,25}: ")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")


def vocabulary(lines: Sequence[Line]) -> set[str]:
    """The words of a document, which tell a hyphen that belongs to a word from one that only breaks it."""
    return {word for line in lines for word in _WORD.findall(line.text.lower())}


def paragraphs(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """Splits lines at a change of type, extra space or an indented first line."""
    steps = [step for above, line in pairwise(lines) if 0.8 < (step := (line.bottom - above.bottom) / line.size) < 2.6]
    # Few lines say little about their own spacing.
    pitch = sorted(steps)[len(steps) // 4] if len(steps) > 3 else 1.25
    current: list[Line] = []
    for above, line in zip([*lines[:1], *lines], lines, strict=False):
        if current and _breaks(above, line, pitch):
            yield current
            current = []
        if line.text:
            current.append(line)
    if current:
        yield current


def flow(lines: Sequence[Line], words: Set[str]) -> str:
    """A paragraph's text. Only list items, and lines that end early on purpose, keep their line breaks."""
    width = median_low(sorted(line.right - line.left for line in lines)[len(lines) // 2 :])
    parts = [lines[0].text]
    for above, line in pairwise(lines):
        before, text = parts[-1], line.text
        room = width - (above.right - above.left)
        first_word = min(len(text.split(" ")[0]), 12) * line.size * 0.6
        early = room > first_word + 3 * line.size or width < 12 * line.size
        if (broken := _BROKEN.search(before[-40:])) and (rest := _WORD.match(text)):
            head, tail = broken[1].lower(), rest.group().lower()
            compound = f"{head}-{tail}" in words or (text[0].isupper() and not before.isupper())
            if tail in ("and", "or", "und", "oder") and head + tail not in words:
                parts.append(" ")
            elif head + tail in words or not compound:
                parts[-1] = before[:-1]
        elif (
            LIST_ITEM.match(text) or (early and not text[0].islower()) or (_FIELD.match(before) and _FIELD.match(text))
        ):
            parts.append("\n")
        elif not (_UNSPACED.match(before[-1]) and _UNSPACED.match(text)) and not re.search(r"\w-$", before[-2:]):
            parts.append(" ")
        parts.append(text)
    return "".join(parts).replace("\xad", "")


def _breaks(above: Line, line: Line, pitch: float) -> bool:
    ended = bool(_SENTENCE_END.search(above.text[-8:]))
    runs_on = not ended and line.text[:1].islower() and not LIST_ITEM.match(line.text)
    if abs(line.size - above.size) > 0.12 * above.size:
        return True
    step = (line.bottom - above.bottom) / line.size
    if step < -0.5:  # The top of the next column.
        return not runs_on
    if (line.bold, line.monospace) != (above.bold, above.monospace) and not (runs_on and not line.monospace):
        return True
    if LIST_ITEM.match(line.text) and not line.bold:
        return step > pitch + 1.2
    if step > pitch + (1.0 if runs_on else 0.35):
        return True
    indented = 0.7 * line.size < line.left - above.left < 5 * line.size
    return ended and indented and not line.monospace and not LIST_ITEM.match(above.text)
