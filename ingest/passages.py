"""Cuts a document into passages at headings and sentences, each within the embedder's window."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from ingest.content import Block, Content
from qa.index.records import Passage
from qa.models.encoders import Embedder
from qa.text import Range, sentences, trimmed

_LONGEST = 750
"""Characters. Longer passages cost the reranker and the reader more than they add."""
_STANDS_ALONE = 350
"""A passage of this many characters is not extended into the next paragraph."""
_ENCLOSED = re.compile(r"^(?:message \d+|file [^,]*)")
"""How a place starts in a mailbox or an archive, whose documents each have a title of their own."""


def split(document: str, content: Content, embedder: Embedder) -> Iterator[Passage]:
    for number, (title, heading, blocks) in enumerate(_titled_sections(content, embedder)):
        base = Passage(document, "", "", title=title, section=number)
        if heading:
            base = replace(base, heading=_label(content.text, heading, embedder))
        room = embedder.window - embedder.count(base.lead)
        for (page, place), run in groupby(blocks, lambda block: (block.page, block.place)):
            placed, same_place = replace(base, page=page, place=place), list(run)
            if same_place[0].kind == "row":
                for row in same_place:
                    yield from _row(placed, content.text, row, room, embedder)
                continue
            for start, end in _prose(content.text, same_place, room, embedder):
                yield replace(placed, text=content.text[start:end], quote=content.text[start:end], start=start)


def refit(passage: Passage, embedder: Embedder) -> Iterator[Passage]:
    """A stored passage, in parts if it is too long for this embedder."""
    if embedder.count(passage.searchable) <= embedder.window:
        yield passage
        return
    passage = replace(passage, title=_clip(passage.title, embedder), heading=_clip(passage.heading, embedder))
    room = embedder.window - embedder.count(passage.lead)
    for start, end in _prose(passage.text, [Block(0, len(passage.text))], room, embedder):
        part = replace(passage, text=passage.text[start:end])
        yield part if passage.cells else replace(part, quote=part.text, start=passage.start + start)


def _label(text: str, heading: Block, embedder: Embedder) -> str:
    written = text[heading.start : min(heading.end, heading.start + _LONGEST)]
    return _clip(" ".join(written.lstrip("#=-~ \n").rstrip("=-~ \n").split()), embedder)


def _clip(words: str, embedder: Embedder) -> str:
    """Cuts a title or heading so that the two leave most of the window to the text."""
    starts, limit = embedder.token_starts(words), embedder.window // 6
    return words[: starts[limit]].rstrip() if len(starts) > limit else words


def _titled_sections(content: Content, embedder: Embedder) -> Iterator[tuple[str, Block | None, list[Block]]]:
    for _, run in groupby(content.blocks, lambda block: _ENCLOSED.findall(block.place or "")):
        blocks = tuple(run)
        title = _label(content.text, blocks[0], embedder) if blocks[0].kind == "heading" else ""
        for heading, section in _sections(blocks, content.text, embedder):
            yield title, heading, section


def _sections(blocks: tuple[Block, ...], text: str, embedder: Embedder) -> Iterator[tuple[Block | None, list[Block]]]:
    """Runs of prose, or of table rows, with the heading above them.

    A heading that no passage would carry whole is indexed as text, so that no words are lost.
    """
    heading = None
    run: list[Block] = []
    for index, block in enumerate(blocks):
        if run and (block.kind == "heading" or (block.kind == "row") != (run[-1].kind == "row")):
            yield heading, run
            run = []
        if block.kind != "heading":
            run.append(block)
            continue
        following = blocks[index + 1] if index + 1 < len(blocks) else None
        carried = following is not None and (index == 0 or following.kind != "heading")
        if not carried or embedder.count(text[block.start : block.end]) > embedder.window // 6 + block.level:
            yield None, [block]
        heading = block
    if run:
        yield heading, run


def _prose(text: str, blocks: list[Block], room: int, embedder: Embedder) -> Iterator[Range]:
    start = end = tokens = 0
    for block in blocks:
        body = text[block.start : block.end]
        # Even parts, so that a long paragraph does not end in a scrap.
        aim = len(body) / math.ceil(len(body) / _LONGEST) if body else 0
        for index, (first, last, count) in enumerate(_units(body, block.kind == "code", room, embedder)):
            first, last = first + block.start, last + block.start
            size = end - start
            if index == 0:
                full = size >= _STANDS_ALONE or (size >= _STANDS_ALONE / 2 and block.end - start > _LONGEST)
                # Only blank space may lie between blocks that share a passage: other text there is left out on purpose.
                full = full or bool(size and text[end:first].strip())
            else:
                full = (
                    len(body) > _LONGEST and size + (last - first) / 2 > aim and block.end - first > _STANDS_ALONE / 2
                )
            if size and (full or tokens + count > room or last - start > _LONGEST * 1.2):
                yield start, end
                size = 0
            if not size:
                start, tokens = first, 0
            end, tokens = last, tokens + count
    if end > start:
        yield start, end


def _units(text: str, is_code: bool, room: int, embedder: Embedder) -> Iterator[tuple[int, int, int]]:
    """Sentences, or lines of code, with their token counts. One that is too long comes in parts."""
    for start, end in _lines(text) if is_code else sentences(text):
        while start < end:
            stop = min(end, start + int(_LONGEST * 1.2))
            while True:
                if stop < end:
                    middle = (start + stop) // 2
                    breaks = (text.rfind(mark, middle, stop) for mark in ("\n", "; ", ", ", "，", " "))
                    stop = next((at + 1 for at in breaks if at >= 0), stop)
                starts = embedder.token_starts(text[start:stop])
                if len(starts) <= room:
                    break
                stop = start + min(max(starts[room], 1), stop - start - 1)
            first, last = trimmed(text, start, stop)
            if first < last:
                yield first, last, len(starts)
            start = stop


def _lines(text: str) -> Iterator[Range]:
    start = 0
    for line in text.split("\n"):
        yield start, start + len(line)
        start += len(line) + 1


def _row(base: Passage, text: str, row: Block, room: int, embedder: Embedder) -> Iterator[Passage]:
    """A row with its column names. One too wide for the window comes in parts, each led by the row's first cell.

    A part quotes only its own stretch of the row, or a wide row would be stored many times over.
    """
    if not row.cells:
        return
    base = replace(base, quote=text[row.start : row.end], start=row.start)
    written = [f"{column}: {value}" if column else value for column, value in row.cells]
    caption = [row.caption.rstrip(":")] if row.caption else []
    if embedder.count(whole := "; ".join(caption + written)) <= room:
        yield replace(base, text=whole, cells=row.cells)
        return
    key = [part for part in caption + written[:1] if embedder.count(part) <= room // 5]
    room -= embedder.count("; ".join([*key, ""]))
    lead = row.cells[:1] if written[0] in key else ()
    parts: list[_Part] = []
    tokens = 0

    def passage() -> Passage:
        start, end = parts[0].start, parts[-1].end
        cells = tuple(dict.fromkeys((*lead, *(part.cell for part in parts))))
        text = "; ".join(key + [part.words for part in parts])
        return replace(base, text=text, cells=cells, quote=base.quote[start:end], start=row.start + start)

    for part in _parts(base.quote, row.cells, len(lead), room - 1, embedder):
        if parts and tokens + part.tokens + 1 > room:
            yield passage()
            parts, tokens = [], 0
        parts.append(part)
        tokens += part.tokens + 1
    yield passage() if parts else replace(base, text="; ".join(key), cells=row.cells)


class _Part(NamedTuple):
    """A cell with its column's name, or a stretch of a long one, and where it stands in its row's text."""

    words: str
    tokens: int
    cell: tuple[str, str]
    start: int
    end: int


def _parts(line: str, cells: Sequence[tuple[str, str]], skip: int, room: int, embedder: Embedder) -> Iterator[_Part]:
    """The first `skip` cells give no part, and are quoted with the one after them."""
    at = 0
    for index, (column, value) in enumerate(cells):
        words = f"{column}: {value}" if column else value
        for start, end, tokens in _units(words, False, room, embedder):
            piece = words[max(start, len(words) - len(value)) : end]
            # The text may spell a value otherwise, as with doubled quotation marks, and so run a little ahead.
            found = line.find(piece, at, at + len(piece) + _LONGEST)
            first = min(at if found < 0 else found, len(line) - 1)
            at = min(first + len(piece), len(line))
            if index >= skip:
                first = 0 if index == skip and start == 0 else first
                yield _Part(words[start:end], tokens, (column, piece), first, max(at, first + 1))
