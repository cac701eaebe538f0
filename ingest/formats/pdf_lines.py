"""The text layer of a PDF page, as placed lines that say what the page shows."""

import math
import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import pypdfium2

from ingest.formats.layout.lattice import Border, Lattice, lattices, with_ruled_rows
from ingest.formats.layout.page import RIGHT_TO_LEFT, Line, Page
from ingest.formats.pdf_annotations import Annotations, Insertion, annotations
from ingest.formats.pdf_drawings import Drawings, drawings
from ingest.formats.pdf_glyphs import Box, Glyphs, holds, turned
from ingest.formats.pdf_objects import PageObjects, page_objects
from ingest.formats.pdf_pieces import CELL_GAP, Groups, grouped, pieces_of
from ingest.formats.pdf_spans import Span, mark_shifted, spans_of, with_strikes
from ingest.formats.pdf_visibility import visible_glyphs
from ingest.formats.runs import check_box

# PDFium marks a hyphen at the end of a line with U+0002, and leaves out the line break after it.
_LINE = re.compile(r"[^\r\n][^\r\n\x02]*\x02?")
_WORD = re.compile(r"[^\s\0]+")
_BOLD = re.compile(r"bold|black|heavy|demi|-medi\b|bx\d", re.IGNORECASE)
_MONOSPACE = re.compile(r"mono(?!type)|courier|consol|menlo|nimbusmon|tt\d\d?$", re.IGNORECASE)
_TICKS = frozenset("xX×✓✔✕✖✗✘🗸🗶🗴■●")
_BOXES = frozenset("☐☑☒□❏❐❑❒○◯")
_SIDE_MARGIN = 0.08


@dataclass
class _Draft:
    """A line before its spans are joined. `turn` is by how many quarter turns it is rotated."""

    spans: list[Span]
    turn: int
    top: float
    bottom: float
    size: float
    bold: bool
    monospace: bool
    has_both_directions: bool


def text_layer(page: pypdfium2.PdfPage, objects: PageObjects) -> Page:
    """The lines in the order drawn, which is nearly always the order read. Stamps along the margin are left out."""
    added, drawn = annotations(page), drawings(objects.shapes)
    glyphs, drafts = _drafts(page, objects, added, drawn)
    turns: Counter[int] = Counter()
    for draft in drafts:
        turns[draft.turn] += len(draft.spans)
    upright = max(turns, key=turns.__getitem__, default=0)
    notes = [*added.notes, *_insert_all([draft for draft in drafts if draft.turn == upright], added, drawn)]
    bounds = page.get_bbox()
    drafts = [draft for draft in drafts if draft.spans and _is_on_page(draft, bounds, upright)]
    _, head, _, foot = turned(bounds, upright)
    tables = _lattices(drawn.rules, upright, head)
    lines = []
    groups = [_grouped(draft, tables if draft.turn == upright else [], head) for draft in drafts]
    for draft, pieces in zip(drafts, pieces_of(groups, glyphs), strict=True):
        top = turned(bounds, draft.turn)[1]
        lines.append(Line(pieces, draft.top - top, draft.bottom - top, draft.size, draft.bold, draft.monospace))
    # The place of a line that is turned another way cannot be compared with the rules.
    for table in tables if all(draft.turn == upright for draft in drafts) else ():
        lines = with_ruled_rows(lines, table)
    # Each button of a radio group repeats the group's value.
    return Page(lines, foot - head, notes=tuple(dict.fromkeys(filter(None, notes))))


def current_characters(page: pypdfium2.PdfPage) -> tuple[Glyphs, list[tuple[str, int]]]:
    """The page's glyphs, and those that show and are not struck out, each with its index among them."""
    objects = page_objects(page)
    glyphs, drafts = _drafts(page, objects, annotations(page), drawings(objects.shapes))
    return glyphs, [
        (character, index)
        for draft in drafts
        for span in draft.spans
        if span.index is not None and not span.struck
        for index, character in enumerate(span.text, span.index)
    ]


def _drafts(
    page: pypdfium2.PdfPage, objects: PageObjects, added: Annotations, drawn: Drawings
) -> tuple[Glyphs, list[_Draft]]:
    glyphs, gaps = visible_glyphs(page, objects, added.overlays)
    drafts: list[_Draft] = []
    for stretch in _LINE.finditer(glyphs.text):
        if words := list(_WORD.finditer(glyphs.text, *stretch.span())):
            draft = _draft(glyphs, words, gaps)
            drafts.append(_extended(drafts.pop(), draft) if drafts and _continues(drafts[-1], draft) else draft)
    drafts = _with_corrections(drafts, gaps) if gaps else drafts
    for turn in {draft.turn for draft in drafts}:
        level = (box for rule in drawn.rules if (box := turned(rule, turn))[2] - box[0] > box[3] - box[1])
        rules, areas = sorted(level, key=_middle), [turned(area, turn) for area in added.struck]
        for draft in (draft for draft in drafts if draft.turn == turn):
            if not draft.has_both_directions:
                mark_shifted(glyphs, draft.spans, turn)
            # Where a line through the text may lie, clear of a table's borders and of underlines.
            low, high = (draft.top + share * (draft.bottom - draft.top) for share in (0.15, 0.75))
            through = rules[bisect(rules, low, key=_middle) : bisect(rules, high, key=_middle)]
            marked = [area for area in areas if area[1] < draft.bottom and draft.top < area[3]]
            if through or marked:
                draft.spans = with_strikes(glyphs, draft.spans, turn, through, marked)
    return glyphs, drafts


def _with_corrections(drafts: Sequence[_Draft], gaps: Sequence[Box]) -> list[_Draft]:
    """What is written where text was painted over is drawn last, and belongs in the line that it corrects."""
    lines: list[_Draft] = []
    for draft in drafts:
        opening = draft.spans[0].box
        line = None
        if any(_overlaps(opening, turned(gap, draft.turn)) for gap in gaps):
            level = (one for one in lines if one.turn == draft.turn and one.top < _middle(opening) < one.bottom)
            line = _nearest(list(level), opening)
        if line and (spans := _interleaved(line.spans + draft.spans)):
            line.spans = spans
        else:
            lines.append(draft)
    return lines


def _interleaved(spans: Sequence[Span]) -> list[Span]:
    """The spans from left to right, or none if one is written over another."""
    ordered = sorted(spans, key=lambda span: span.box[0])
    return [] if any(holds(before.box, span.box) for before, span in pairwise(ordered)) else ordered


def _overlaps(one: Box, other: Box) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < _middle(other) < one[3]


def _nearest(drafts: Sequence[_Draft], box: Box) -> _Draft | None:
    def distance(draft: _Draft) -> float:
        return min(max(span.box[0] - box[2], box[0] - span.box[2]) for span in draft.spans)

    return min(drafts, key=distance, default=None)


def _is_on_page(draft: _Draft, bounds: Box, upright: int) -> bool:
    """Not in a part that is cropped away, nor a stamp along the side margin."""
    _, top, _, bottom = turned(bounds, draft.turn)
    margin = 0 if draft.turn == upright else _SIDE_MARGIN * (bottom - top)
    return top + margin < (draft.top + draft.bottom) / 2 < bottom - margin


def _grouped(draft: _Draft, tables: Sequence[Lattice], head: float) -> Groups:
    middle = (draft.top + draft.bottom) / 2 - head
    borders = sorted(one.at for table in tables for one in table.down if one.start < middle < one.end)
    # Words of mixed direction are not in the order of their positions, so their gaps mean nothing.
    return grouped(draft.spans, math.inf if draft.has_both_directions else draft.size * CELL_GAP, borders)


def _lattices(rules: Sequence[Box], turn: int, head: float) -> list[Lattice]:
    across, down = [], []
    for left, top, right, bottom in (turned(rule, turn) for rule in rules):
        if right - left > bottom - top:
            across.append(Border((top + bottom) / 2 - head, left, right))
        else:
            down.append(Border((left + right) / 2, top - head, bottom - head))
    return lattices(across, down)


def _middle(box: Box) -> float:
    return (box[1] + box[3]) / 2


def _draft(glyphs: Glyphs, words: list[re.Match[str]], gaps: Sequence[Box]) -> _Draft:
    longest = max(words, key=lambda word: len(word.group()))
    sample = (longest.start() + longest.end() - 1) // 2
    turn, size = glyphs.setting(sample)
    _, top, _, bottom = glyphs.box(sample, turn)
    fonts = {glyphs.font(index) for index in (words[0].start(), sample, words[-1].start())}
    bold, monospace = (all(map(face.search, fonts)) for face in (_BOLD, _MONOSPACE))
    spans = [span for word in words for span in spans_of(glyphs, word, turn)]
    if spans[0].box[1] != spans[-1].box[1] and glyphs.is_slanted(sample):
        spans = [Span(" ".join(word.group() for word in words), None, glyphs.box(sample, turn))]
    mixed = bool(RIGHT_TO_LEFT.search(glyphs.text, words[0].start(), words[-1].end()))
    if not mixed and any(span.box[2] < before.box[0] for before, span in pairwise(spans)):
        is_corrected = any(_overlaps(span.box, turned(gap, turn)) for gap in gaps for span in spans)
        spans = (is_corrected and _interleaved(spans)) or _as_placed(spans, size)
    return _Draft(spans, turn, top, bottom, size, bold, monospace, mixed)


def _as_placed(spans: list[Span], size: float) -> list[Span]:
    """Some programs draw a line font by font, so that all its check boxes come before all their labels."""
    ordered = sorted(spans, key=lambda span: span.box[0])
    gaps = [span.box[0] - before.box[2] for before, span in pairwise(ordered)]
    if min(gaps) < -size / 4:
        return spans
    for span, gap in zip(ordered, [size, *gaps], strict=True):
        span.spaced = gap > size / 8
    return ordered


def _continues(line: _Draft, rest: _Draft) -> bool:
    """PDFium also starts a line at a superscript or a subscript and after one, and at a cell of one character."""
    overlap = min(line.bottom, rest.bottom) - max(line.top, rest.top)
    gap = rest.spans[0].box[0] - line.spans[-1].box[2]
    size = max(line.size, rest.size)
    is_cell = 1 in (len(line.spans[-1].text), len(rest.spans[0].text)) and abs(line.bottom - rest.bottom) < size / 5
    is_beside = line.turn == rest.turn and overlap > 0.4 * min(line.size, rest.size) and gap > -size / 2
    return is_beside and (gap < size * CELL_GAP or is_cell)


def _extended(line: _Draft, rest: _Draft) -> _Draft:
    rest.spans[0].spaced = rest.spans[0].box[0] - line.spans[-1].box[2] > line.size / 6
    rest.spans[0].follows_break = True
    main = max(line, rest, key=lambda part: part.size * min(sum(len(span.text) for span in part.spans[:10]), 10))
    main.spans = line.spans + rest.spans
    return main


def _insert_all(drafts: Sequence[_Draft], added: Annotations, drawn: Drawings) -> Iterator[str]:
    """Puts check boxes and inserted words into the lines beside them. Yields the notes of those that have none."""
    for insertion in added.insertions:
        if insertion.text in _BOXES:  # A form's field lies over the box that is printed for it.
            _take(drafts, insertion.box, _BOXES)
        if not _insert(drafts, insertion):
            yield insertion.note
    for square, is_marked in drawn.check_boxes(added.marks):
        if not any(holds(insertion.box, square) for insertion in added.insertions):
            is_ticked = _take(drafts, square, _TICKS) or is_marked
            if not any(holds(turned(square, draft.turn), span.box) for draft in drafts for span in draft.spans):
                _insert(drafts, Insertion(square, check_box(is_ticked)))


def _take(drafts: Sequence[_Draft], box: Box, texts: frozenset[str]) -> bool:
    """Removes any of these characters from within a box, and says whether there was one."""
    count = sum(len(draft.spans) for draft in drafts)
    for draft in drafts:
        draft.spans = [
            span for span in draft.spans if not (span.text in texts and holds(turned(box, draft.turn), span.box))
        ]
    return sum(len(draft.spans) for draft in drafts) < count


def _insert(drafts: Sequence[_Draft], insertion: Insertion) -> bool:
    box = turned(insertion.box, drafts[0].turn) if drafts else insertion.box
    beside = [draft for draft in drafts if draft.spans and draft.top - 2 < _middle(box) < draft.bottom + 2]
    if not (line := _nearest(beside, box)):
        return False
    before = [(span.box[0] + span.box[2] < box[0] + box[2]) != line.has_both_directions for span in line.spans]
    line.spans.insert(at := sum(before), Span(insertion.text, None, box))
    for span in line.spans[at + 1 : at + 2]:
        span.spaced = span.spaced or span.text[0].isalnum()
    return True
