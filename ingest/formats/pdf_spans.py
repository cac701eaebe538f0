"""Tells which characters of a line in a PDF are raised, lowered or struck out."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ingest.formats.office.symbols import in_font
from ingest.formats.pdf_glyphs import Box, Glyphs, holds
from ingest.formats.runs import Position

_LETTER_AND_DIGIT = re.compile(r"[^\W\d]\W?\d|\d\W?[^\W\d]")
_TRAILING = ".,;:)]"
_SYMBOL = re.compile("[\uf020-\uf0ff]|^[\x6f-\x72\x78\xa3\xa8\xfb-\xfePQRST]$")
"""What a box or a tick is stored as, in a symbol font that does not say what it shows."""
_SYMBOL_FONT = re.compile(r"^(?:\w{6}\+)?(symbol|wingdings|webdings)[ -]?([23])?", re.IGNORECASE)
_USUAL_BOXES = "\uf06f\uf0a8\uf0fd\uf0fe"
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
        is_even = is_even and last[0] - first[2] < (len(text) - 1.5) * (first[3] - first[1])
        if is_even and text[-1] in _TRAILING and (core := len(text.rstrip(_TRAILING))) > 1:
            is_even = glyphs.box(start + core - 1, turn)[1::2] == first[1::2]
    if is_even:
        yield Span(text, start, (min(first[0], last[0]), first[1], max(first[2], last[2]), first[3]))
        return
    (left, top, right, bottom), begin, spaced = first, 0, True
    for at in range(1, len(text)):
        box = glyphs.box(start + at, turn)
        is_apart = box[0] - right > (bottom - top) / 2  # Letters may be spread over a table's columns.
        if is_apart or box[1] != top or box[3] != bottom:
            yield Span(text[begin:at], start + begin, (left, top, right, bottom), spaced)
            (left, top, right, bottom), begin, spaced = box, at, is_apart
        else:
            left, right = min(left, box[0]), max(right, box[2])
    yield Span(text[begin:], start + begin, (left, top, right, bottom), spaced)


def mark_shifted(glyphs: Glyphs, spans: Sequence[Span], turn: int) -> None:
    """Sets the position of the spans that stand above or below the text that they touch."""
    if all(span.box[1::2] == spans[0].box[1::2] for span in spans):
        return
    known: dict[tuple[float, ...], tuple[float, float]] = {}
    settings = []
    for span in spans:
        if (extent := span.box[1::2]) not in known:
            known[extent] = glyphs.setting(span.index or 0)[1], glyphs.baseline(span.index or 0, turn)
        settings.append((span, *known[extent]))
    if len(set(known.values())) > 1:
        _mark(settings, forwards=True)
        _mark(settings[::-1], forwards=False)


def _mark(settings: Sequence[tuple[Span, float, float]], *, forwards: bool) -> None:
    """Each span comes with its size and baseline. Going backwards finds a mark that opens a word, as a footnote's."""
    previous, base_size, base_line = settings[0]
    run: list[Span] = []
    for span, size, baseline in settings[1:]:
        position: Position = ""
        if baseline != base_line:
            gap = span.box[0] - previous.box[2] if forwards else previous.box[0] - span.box[2]
            position = _position(size, baseline, base_size, base_line, gap) if gap < base_size / 2 else ""
        previous = span
        if position and (forwards or (position == "super" and size < base_size and not span.position)):
            span.position = position
            run.append(span)
            continue
        if run:
            _keep_short(run)
        base_size, base_line, run = size, baseline, []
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
        opens, box = index == span.index, glyphs.box(index, turn)
        yield Span(character, index, box, span.spaced and opens, span.follows_break and opens, span.position)


def _shown(glyphs: Glyphs, character: str, index: int) -> str:
    font = _SYMBOL_FONT.search(glyphs.font(index))
    if not font and character in _USUAL_BOXES:  # The font that stands in for Wingdings keeps its codes.
        return in_font(character, "Wingdings")
    if not font and character >= "\uf000" and glyphs.text[index + 1 : index + 2].strip():  # Not a bullet.
        return in_font(character, "Symbol") if "OpenSymbol" in glyphs.font(index) else character
    if not font or (font[1].lower() == "symbol" and character < "\uf000"):
        return character
    shown = in_font(character, " ".join(filter(None, font.groups())))
    return shown if font[1].lower() == "symbol" or shown in "☐☑☒✓✔✗✘🗸🗶🗴" else character
