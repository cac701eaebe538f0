"""Drops running headers, footers and page numbers, but no fact that stands among them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ingest.formats.layout.page import Line, Page

_MARGIN = 0.15
_NUMBER_MARGIN = 0.2
_MOST_LINES = 3
_FINE_PRINT = 7
"""Points. A printer's codes are set smaller than this."""
_NUMBER = re.compile(r"(?<![\d.,])\d{1,6}(?![.,]?\d)")
_PAGE_WORD = r"(?i:\b(?:page|p[áa]g(?:ina)?\.?|pg?\.|seite|blatt|side|sida|sivu|strona|sayfa|стр\.?|страница)|第)"
_OF = r"(?P<of> ?(?:of|von|sur|de|di|van|av|af|z|из|/) ?\d{1,5}(?![\d/]))"
_NAMED_PAGE = re.compile(rf"{_PAGE_WORD}:? ?\d{{1,6}}{_OF}?(?: ?[页頁])?")
_PAGE_NUMBER = re.compile(
    rf"[-–— \[]*(?:{_NAMED_PAGE.pattern}|\d{{1,3}}(?: ?(?:of|/) ?\d{{1,3}})?|[ivx]{{1,5}})[-–— \]]*"
)
_SEPARATORS = " |·•–—-,/"
_SET_APART = re.compile(r"(?:\t|[|·•–—,] ?| - )$")
_LABEL = re.compile(r"(?i:[:#№]|\b(?:no|nr|number)\.?)\s*$")
_SHORTEST_TITLE = 40
_FACT = re.compile(r"\w: ?\S|\w@\w|\d\d|\w \d$|^(?!.*(?i:©|copyright)).*(?:\w+ ){4}\w+\.$")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_AMOUNT = re.compile(r"[$€£¥₹] ?\d|\d ?[$€£¥₹%]|\d[.,]\d\d$")


def without_furniture(pages: Sequence[Page], body_size: float) -> list[Page]:
    """Drops lines set apart in the top or bottom margin that recur from page to page, or carry the page's number.

    One that states something, such as an account number, is kept where it first stands. An amount always is.
    """
    edges = [[line for line in _edge_lines(page) if page.scanned or line.size < body_size * 1.25] for page in pages]
    seen: defaultdict[str, set[int]] = defaultdict(set)
    for number, lines in enumerate(edges):
        for line in lines:
            seen[line.text].add(number)
    often = 2 if len(pages) < 5 else 3
    heights = _heights_of_page_numbers(pages, edges)
    stated: set[str] = set()
    cleaned = []
    for page, lines in zip(pages, edges, strict=True):
        dropped = set()
        for line in lines:
            rests = [rest for _, rest in _counts(line)] if _height(line, page) in heights else []
            rest = rests[0] if rests else _beside_page_number(line, page)
            if rest is None and len(seen[line.text]) >= often:
                rest = line.text
            if rest is not None and not _AMOUNT.search(rest):
                if rest in stated or not _FACT.search(_YEAR.sub("", rest)):
                    dropped.add(line)
                stated.add(rest)
        cleaned.append(replace(page, lines=[line for line in page.lines if line not in dropped]))
    return cleaned


def _heights_of_page_numbers(pages: Sequence[Page], edges: Sequence[list[Line]]) -> set[int]:
    """How far down the page, in hundredths, a number stands that goes up by one from page to page."""
    counted: defaultdict[tuple[int, str], dict[int, int]] = defaultdict(dict)
    titled: defaultdict[str, dict[int, int]] = defaultdict(dict)
    for number, (page, lines) in enumerate(zip(pages, edges, strict=True)):
        for line in lines:
            for count, rest in _counts(line):
                # Headings and footnotes may be numbered like the pages, but their words change.
                counted[count - number, rest if _is_numbered_text(line) else ""][number] = _height(line, page)
                if len(rest) > _SHORTEST_TITLE:
                    titled[rest][count] = _height(line, page)
    runs = [heights.values() for heights in counted.values() if len(heights) > 1]
    # An extract skips pages, but its numbers rise beside the same title.
    runs += (rising.values() for rising in titled.values() if len(rising) > 2 and [*rising] == sorted(rising))
    return {height for heights in runs for height in heights}


def _height(line: Line, page: Page) -> int:
    return round(100 * line.top / page.height)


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
            widths = len(line.pieces), len(following.pieces)
            heads_table = (widths[0] == widths[1] > 1 or min(widths) > 2) and near - far < 2 * line.size
            if near - far > line.size * 0.8 and not heads_table:
                count = index + 1
        found += (line for _, _, line in inwards[:count])
    # A page that holds nothing else, such as a cover, keeps its lines.
    if len(found) == len(page.lines):
        return [line for line in found if _PAGE_NUMBER.fullmatch(line.text)]
    return [line for line in found if not line.ruled]


def _counts(line: Line) -> Iterator[tuple[int, str]]:
    """Each number that may count the pages, with the rest of the line. In "Invoice 1041" a word claims the number."""
    text = "\t".join(piece.text for piece in line.pieces)[:300]
    is_printers = line.size < _FINE_PRINT and len(line.pieces) > 4 and not _AMOUNT.search(text)
    for match in _NUMBER.finditer(text):
        before, after = text[: match.start()], text[match.end() :]
        opens = not before and (not after or after[0] in "\t ")
        closes = not after and _SET_APART.search(before) and not _is_label(before, line)
        stands_between = before.endswith("\t") and after.startswith("\t") and len(line.pieces) == 3
        if is_printers:
            yield int(match.group()), ""
        elif (opens or closes or stands_between) and (len(match.group()) < 4 or len(text) > _SHORTEST_TITLE):
            yield int(match.group()), " ".join(f"{before} {after}".split()).strip(_SEPARATORS)


def _beside_page_number(line: Line, page: Page) -> str | None:
    """The rest of a line that shows, with no other page to compare, that it carries the page's number."""
    if _PAGE_NUMBER.fullmatch(line.text):
        return ""
    for piece in line.pieces:
        named = _NAMED_PAGE.search(piece.text)
        # Not the "see page 4" of a sentence or a footnote.
        if named and (named.start() == 0 or _SET_APART.search(piece.text[: named.start()]) or named["of"]):
            return " ".join(line.text.replace(named.group(), "").split()).strip(_SEPARATORS)
    titles = [piece.text for piece in line.pieces if not _PAGE_NUMBER.fullmatch(piece.text)]
    if len(line.pieces) != 2 or len(titles) != 1 or _is_numbered_text(line):
        return None
    is_roman = len(titles[0].split()) > 3 and not any(map(str.isdigit, line.text.replace(titles[0], "")))
    is_running_title = len(titles[0]) > _SHORTEST_TITLE and line.top < page.height / 2 and ":" not in titles[0]
    return titles[0] if is_roman or is_running_title else None


def _is_label(text: str, line: Line) -> bool:
    """Whether the text names the number that ends its line."""
    is_close = text.endswith("\t") and line.pieces[-1].left - line.pieces[-2].right < 10 * line.size
    return bool(_LABEL.search(text)) or (is_close and len(line.pieces[-2].text.split()) < 3)


def _is_numbered_text(line: Line) -> bool:
    """Such as a heading, a clause or a footnote, whose number stands close before it."""
    if len(line.pieces) == 1:
        return bool(re.match(r"\d+ [^\W\d]", line.text))
    return line.pieces[1].left - line.pieces[0].right < 2 * line.size
