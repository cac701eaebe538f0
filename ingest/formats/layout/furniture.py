"""Drops running headers, footers and page numbers."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ingest.formats.layout.page import Line, Page

_MARGIN = 0.15
_NUMBER_MARGIN = 0.2
_MOST_LINES = 3
_NUMBER = re.compile(r"(?<!\d)\d{1,6}(?!\d)")
_PAGE_NUMBER = re.compile(r"[-– ]*(?:[Pp]age )?(?:\d{1,3}|[ivx]{1,5})(?: ?(?:of|/) ?\d+)?[-– ]*")


def without_furniture(pages: Sequence[Page], body_size: float) -> list[Page]:
    """Drops lines set apart in the top or bottom margin that recur from page to page, or carry the page's number."""
    edges = [[line for line in _edge_lines(page) if page.scanned or line.size < body_size * 1.25] for page in pages]
    seen: defaultdict[tuple[str, int], set[int]] = defaultdict(set)
    for number, lines in enumerate(edges):
        for line in lines:
            for key in _keys(line, number):
                seen[key].add(number)
    often = 2 if len(pages) < 5 else 3
    cleaned = []
    for number, (page, lines) in enumerate(zip(pages, edges, strict=True)):
        dropped = {line for line in lines if _numbered(line) or any(len(seen[k]) >= often for k in _keys(line, number))}
        cleaned.append(replace(page, lines=[line for line in page.lines if line not in dropped]))
    return cleaned


def _edge_lines(page: Page) -> list[Line]:
    downwards = sorted(((line.top, line.bottom, line) for line in page.lines), key=lambda entry: entry[0])
    upwards = sorted(
        ((page.height - line.bottom, page.height - line.top, line) for line in page.lines), key=lambda entry: entry[0]
    )
    found: list[Line] = []
    for inwards in (downwards, upwards):
        count = 0
        for index, (_, far, line) in enumerate(inwards[: min(_MOST_LINES, len(inwards) - 1)]):
            if far > page.height * (_NUMBER_MARGIN if _PAGE_NUMBER.fullmatch(line.text) else _MARGIN):
                break
            near, _, following = inwards[index + 1]
            heads_table = len(line.pieces) == len(following.pieces) > 1 and near - far < 2 * line.size
            if near - far > line.size * 0.8 and not heads_table:
                count = index + 1
        found += (line for _, _, line in inwards[:count])
    # A page that holds nothing else, such as a cover, keeps its lines.
    if len(found) == len(page.lines):
        return [line for line in found if _PAGE_NUMBER.fullmatch(line.text)]
    return found


def _keys(line: Line, page_number: int) -> Iterator[tuple[str, int]]:
    """What stays the same in a running line: all of it, or all but one number that counts the pages."""
    text = line.text
    yield text, 0
    yield " ".join(piece.text for piece in line.pieces if not _PAGE_NUMBER.fullmatch(piece.text)), 0
    for match in _NUMBER.finditer(text[:300]):
        yield f"{text[: match.start()]}#{text[match.end() :]}", int(match.group()) - page_number


def _numbered(line: Line) -> bool:
    if len(line.pieces) == 2 and line.pieces[1].left - line.pieces[0].right < 2 * line.size:
        return False  # A numbered heading or footnote.
    return len(line.pieces) <= 2 and any(_PAGE_NUMBER.fullmatch(piece.text) for piece in line.pieces)
