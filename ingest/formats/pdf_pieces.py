"""Joins the spans of a PDF's lines into pieces of text, which end at wide gaps and at the edges of a table's cells."""

import re
import unicodedata
from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ingest.formats.layout.page import Piece
from ingest.formats.pdf_glyphs import Glyphs
from ingest.formats.pdf_spans import Span
from ingest.formats.runs import Run, joined

_LIGATURE = re.compile("[\ufb00-\ufdff\ufe70-\ufefc]+")
_SYMBOL_BULLET = re.compile("^[\x01-\x08\uf000-\uf8ff](?= |$)")
_CONTROL = re.compile("[\0-\x1f\ufffe]")
_WORD = re.compile(r"[^\W\d_]{2}")
CELL_GAP = 0.95
"""In font sizes. Justified text seldom has spaces this wide."""

Groups = list[list[Span]]


def grouped(spans: Sequence[Span], widest_space: float, borders: Sequence[float]) -> Groups:
    groups = [[spans[0]]]
    for before, span in pairwise(spans):
        is_joined = span.box[0] - before.box[2] < widest_space or (before.text == "$" and len(groups[-1]) == 1)
        if borders and len({bisect(borders, (each.box[0] + each.box[2]) / 2) for each in (before, span)}) > 1:
            is_joined = False
        if is_joined or not span.spaced:
            groups[-1].append(span)
        else:
            groups.append([span])
    return groups


def pieces_of(lines: Sequence[Groups], glyphs: Glyphs) -> Iterator[tuple[Piece, ...]]:
    """A figure set to the right may nearly touch the next cell's text. Other rows show that they are two cells."""
    cells = [group for groups in lines if len(groups) > 1 for group in groups]
    starts, ends = {round(group[0].box[0]) for group in cells}, {round(group[-1].box[2]) for group in cells}

    def are_cells(before: Span, span: Span) -> bool:
        closes, opens = round(before.box[2]) in ends and before.text[-1].isdigit(), round(span.box[0]) in starts
        if closes == opens:
            return closes
        return bool(span.index and _WORD.match(glyphs.text, span.index) and glyphs.is_placed_anew(span.index))

    for groups in lines:
        found = []
        for group in groups:
            cuts = [
                index
                for index, (before, span) in enumerate(pairwise(group if len(groups) > 1 else ()), 1)
                if span.spaced and are_cells(before, span)
            ]
            found += [_piece(group[start:end]) for start, end in pairwise([0, *cuts, len(group)])]
        yield tuple(found)


def _piece(spans: Sequence[Span]) -> Piece:
    """One that is struck out stays, without text, so that its table keeps its shape."""
    text = " ".join(joined(_runs(spans)).split())
    return Piece(text and _cleaned(text), min([span.box[0] for span in spans]), max([span.box[2] for span in spans]))


def _runs(spans: Sequence[Span]) -> Iterator[Run]:
    if not any(span.position or span.struck or span.follows_break for span in spans):
        yield Run("".join([f" {span.text}" if span.spaced else span.text for span in spans]))
        return
    for before, span in zip([spans[0], *spans], spans, strict=False):
        # Digits that PDFium has on two lines, such as a fraction's, are not one number.
        collide = span.follows_break and span.position == before.position and (before.text[-1] + span.text[0]).isalnum()
        is_after_note_mark = (
            before.position == "super" and before.spaced and not span.position and span.text[0].isalpha()
        )
        if span.spaced or collide or is_after_note_mark:
            yield Run(" ", span.position if span.position == before.position else "")
        yield Run(span.text, span.position, span.struck)


def _cleaned(text: str) -> str:
    text = (
        _SYMBOL_BULLET.sub("•", text).replace("\x02", "-").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    )
    text = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match.group()), text)
    return _CONTROL.sub("\ufffd", text).strip() or "\ufffd"
