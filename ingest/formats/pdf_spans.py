"""Tells which characters of a line in a PDF are raised, lowered or struck out."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from ingest.formats.office.symbols import in_font
from ingest.formats.pdf_glyphs import Box, Glyphs, holds
from ingest.formats.runs import Position

_LETTER_AND_DIGIT = re.compile(r"[^\W\d]\W?\d|\d\W?[^\W\d]")
_TRAILING = ".,;:)]"
_SYMBOL = re.compile("[\uf020-\uf0ff]|^[\x6f-\x72\x78\xa3\xa8\xfb-\xfePQRST]$")
"""What a box or a tick is stored as, in a symbol font that does not say what it shows."""
_SYMBOL_FONT = re.compile(r"(symbol|wingdings|webdings)[ -]?([23])?", re.IGNORECASE)
_LONGEST_SHIFT = 30


@dataclass(slots=True)
class Span:
    """A word, or the part of one that is set in one way. One that was not in the text layer has no `index`."""

    text: str
    index: int | None
    box: Box
    spaced: bool = True
    """Whether a space goes before it."""
    follows_break: bool = False
    """Whether PDFium starts a line with it."""
    position: Position = ""
    struck: bool = False


def spans_of(glyphs: Glyphs, word: re.Match[str], turn: int) -> Iterator[Span]:
    """Looks at each character only where the word's ends differ, or where it may be a formula."""
    text, start = word.group(), word.start()
    if _SYMBOL.search(text):
        text = "".join(
            _shown(glyphs, each, index) if _SYMBOL.match(each) else each for index, each in enumerate(text, start)
        )
    first = last = glyphs.box(start, turn)
    is_even = True
    if len(text) > 1:
        last = glyphs.box(word.end() - 1, turn)
        is_even = first[1::2] == last[1::2] and (text.isalpha() or not _LETTER_AND_DIGIT.search(text))
        if is_even and text[-1] in _TRAILING and (core := len(text.rstrip(_TRAILING))) > 1:
            is_even = glyphs.box(start + core - 1, turn)[1::2] == first[1::2]
    whole = Span(text, start, (min(first[0], last[0]), first[1], max(first[2], last[2]), first[3]))
    if is_even:
        yield whole
        return
    for _, run in groupby(_characters(glyphs, whole, turn), lambda span: span.box[1::2]):
        head, *rest = run
        edges = [edge for span in (head, *rest) for edge in span.box[::2]]
        head.text += "".join(span.text for span in rest)
        head.box = (min(edges), head.box[1], max(edges), head.box[3])
        yield head


def mark_shifted(glyphs: Glyphs, spans: Sequence[Span], turn: int) -> None:
    """Sets the position of the spans that stand above or below the text that they touch."""
    if all(span.box[1::2] == spans[0].box[1::2] for span in spans):
        return
    settings: dict[tuple[float, ...], tuple[float, float]] = {}
    for span in spans:
        if span.index is not None and span.box[1::2] not in settings:
            settings[span.box[1::2]] = glyphs.setting(span.index)[1], glyphs.baseline(span.index, turn)
    if len(set(settings.values())) < 2:
        return
    # Backwards as well, for a mark that opens a line or a word, as in a footnote.
    for order in (spans, spans[::-1]):
        base, previous = order[0], order[0]
        run: list[Span] = []
        for span in order[1:]:
            size, baseline = settings[base.box[1::2]]
            gap = max(span.box[0] - previous.box[2], previous.box[0] - span.box[2])
            position = _position(*settings[span.box[1::2]], size, baseline, gap) if gap < size / 2 else ""
            previous = span
            is_opening = not span.position and position == "super" and settings[span.box[1::2]][0] < size
            if position and (order is spans or is_opening):
                span.position = position
                run.append(span)
                continue
            _keep_short(run)
            base, run = span, []
        _keep_short(run)


def _position(size: float, baseline: float, base_size: float, base_baseline: float, gap: float) -> Position:
    rise = (base_baseline - baseline) / base_size
    if 0.45 < size / base_size < 0.9:  # Smaller still is the text beside a drop capital.
        return "super" if 0.15 < rise < 0.8 else "sub" if -0.5 < rise < -0.05 else ""
    return "super" if size == base_size and 0.25 < rise < 0.6 and gap < base_size / 10 else ""


def _keep_short(run: Sequence[Span]) -> None:
    """A long stretch of smaller type is other text that stands beside this."""
    if sum(len(span.text) for span in run) > _LONGEST_SHIFT:
        for span in run:
            span.position = ""


def with_strikes(
    glyphs: Glyphs, spans: list[Span], turn: int, rules: Sequence[Box], areas: Sequence[Box]
) -> list[Span]:
    """The spans, cut where a rule drawn through them, or an area marked as struck out, begins and ends."""
    reaches = [box[::2] for box in (*rules, *areas)]
    cut: list[Span] = []
    for span in spans:
        is_reached = any(left < span.box[2] and span.box[0] < right for left, right in reaches)
        cut += _characters(glyphs, span, turn) if is_reached else [span]
    for area in areas:
        for span in cut:
            span.struck = span.struck or holds(area, span.box)
    for rule in rules:
        for span in _crossed(glyphs, cut, turn, rule):
            span.struck = True
    return cut


def _crossed(glyphs: Glyphs, spans: Iterable[Span], turn: int, rule: Box) -> list[Span]:
    """A rule that runs on past the text is a border or a chart's line, and one that is too low underlines it."""
    left, top, right, bottom = rule
    crossed, size = [], 0.0
    for span in spans:
        if span.index is not None and left <= (span.box[0] + span.box[2]) / 2 <= right:
            own = glyphs.setting(span.index)[1]
            if 0.12 < (glyphs.baseline(span.index, turn) - (top + bottom) / 2) / own < 0.5 and bottom - top < own / 3:
                crossed.append(span)
                size = own
    edges = [edge for span in crossed for edge in span.box[::2]]
    return crossed if edges and min(edges) - left < size and right - max(edges) < size else []


def _characters(glyphs: Glyphs, span: Span, turn: int) -> Iterator[Span]:
    if span.index is None:
        yield span
        return
    for index, character in enumerate(span.text, span.index):
        part = replace(span, text=character, index=index, box=glyphs.box(index, turn))
        yield part if index == span.index else replace(part, spaced=False, follows_break=False)


def _shown(glyphs: Glyphs, character: str, index: int) -> str:
    font = _SYMBOL_FONT.search(glyphs.font(index))
    if not font or (font[1].lower() == "symbol" and character < "\uf000"):
        return character
    shown = in_font(character, " ".join(filter(None, font.groups())))
    return shown if font[1].lower() == "symbol" or shown in "☐☑☒✓✔✗✘🗸🗶🗴" else character
