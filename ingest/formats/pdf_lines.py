"""The text layer of a PDF page, as placed lines."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import pypdfium2
import pypdfium2.raw as pdfium

from ingest.formats.layout.page import Line, Page, Piece

Box = tuple[float, float, float, float]

# PDFium marks a hyphen at the end of a line with U+0002, and leaves out the line break after it.
_LINE = re.compile(r"[^\r\n][^\r\n\x02]*\x02?")
_WORD = re.compile(r"[^\s\0]+")
_LIGATURE = re.compile("[\ufb00-\ufdff\ufe70-\ufefc]+")
_ALEF_LAM = re.compile("[اأإآ]ل")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufefc]")
_SYMBOL_BULLET = re.compile("^[\x01-\x08\uf000-\uf8ff](?= |$)")
_CONTROL = re.compile("[\0-\x1f\ufffe]")
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi\b|bx\d", re.IGNORECASE)
_MONOSPACE = re.compile(rb"mono(?!type)|courier|consol|menlo|nimbusmon|tt\d\d?$", re.IGNORECASE)
_CELL_GAP = 0.95
"""In font sizes. Justified text seldom has spaces this wide."""
_SIDE_MARGIN = 0.08


def characters(text_page: pypdfium2.PdfTextPage) -> str:
    """The page's text, in which each character stands at PDFium's index for it."""
    handle = text_page.raw
    text = [chr(min(pdfium.FPDFText_GetUnicode(handle, index), 0x10FFFF)) for index in range(text_page.count_chars())]
    # PDFium reverses right-to-left text letter by letter, also the two letters of one lam-alef glyph.
    for match in _ALEF_LAM.finditer("".join(text)):
        index = match.start()
        if text_page.get_charbox(index) == text_page.get_charbox(index + 1):
            text[index : index + 2] = match.group()[::-1]
    return "".join(text)


def text_layer(page: pypdfium2.PdfPage) -> Page:
    """The lines in the order drawn, which is nearly always the order read. Stamps along the margin are left out."""
    text_page = page.get_textpage()
    text = characters(text_page)
    placed: list[tuple[int, Line]] = []
    for stretch in _LINE.finditer(text):
        if words := list(_WORD.finditer(text, *stretch.span())):
            turn, line = _line(text_page, words)
            if placed and placed[-1][0] == turn and _continues(placed[-1][1], line):
                line = _extended(placed.pop()[1], line)
            placed.append((turn, line))
    turns: Counter[int] = Counter()
    for turn, line in placed:
        turns[turn] += len(line.text)
    upright = max(turns, key=turns.__getitem__, default=0)
    bounds = page.get_bbox()
    lines = []
    for turn, line in placed:
        _, top, _, bottom = _turned(bounds, turn)
        margin = (bottom - top) * _SIDE_MARGIN
        if turn == upright or top + margin < (line.top + line.bottom) / 2 < bottom - margin:
            lines.append(replace(line, top=line.top - top, bottom=line.bottom - top))
    _, top, _, bottom = _turned(bounds, upright)
    return Page(lines, bottom - top)


def _continues(line: Line, rest: Line) -> bool:
    """PDFium also starts a line at a superscript or a subscript, and after one."""
    overlap = min(line.bottom, rest.bottom) - max(line.top, rest.top)
    gap = rest.pieces[0].left - line.pieces[-1].right
    size = max(line.size, rest.size)
    return overlap > 0.4 * min(line.size, rest.size) and -size / 2 < gap < size * _CELL_GAP


def _extended(line: Line, rest: Line) -> Line:
    last, first = line.pieces[-1], rest.pieces[0]
    # A raised mark after a figure stays apart from it, or it would read as one more digit.
    apart = first.left - last.right > line.size / 6 or (last.text[-1].isalnum() and first.text[0].isalnum())
    joint = Piece(last.text + " " * apart + first.text, last.left, first.right)
    main = max(line, rest, key=lambda part: part.size * min(len(part.text), 10))
    return replace(main, pieces=(*line.pieces[:-1], joint, *rest.pieces[1:]))


def _line(text_page: pypdfium2.PdfTextPage, words: list[re.Match[str]]) -> tuple[int, Line]:
    """A line, and by how many quarter turns it is rotated."""
    handle = text_page.raw
    longest = max(words, key=lambda word: len(word.group()))
    sample = (longest.start() + longest.end()) // 2
    matrix = pdfium.FS_MATRIX()
    pdfium.FPDFText_GetMatrix(handle, sample, matrix)
    turn = round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) % 4
    _, top, _, bottom = _turned(text_page.get_charbox(sample, loose=True), turn)
    size = abs(pdfium.FPDFText_GetFontSize(handle, sample)) * math.hypot(matrix.c, matrix.d)
    size = max(round(size if size > 2 else bottom - top, 1), 1.0)
    fonts = [_font(text_page, index) for index in (words[0].start(), sample, words[-1].start())]
    bold = all(_BOLD.search(font) for font in fonts)
    monospace = all(_MONOSPACE.search(font) for font in fonts)
    return turn, Line(tuple(_pieces(text_page, words, turn, size)), top, bottom, size, bold, monospace)


def _pieces(text_page: pypdfium2.PdfTextPage, words: list[re.Match[str]], turn: int, size: float) -> Iterator[Piece]:
    # Words of mixed direction are not in the order of their positions, so their gaps mean nothing.
    whole = _RIGHT_TO_LEFT.search(words[0].string, words[0].start(), words[-1].end())
    groups: list[tuple[list[str], list[float]]] = []
    for word in words:
        first = _turned(text_page.get_charbox(word.start(), loose=True), turn)
        last = _turned(text_page.get_charbox(word.end() - 1, loose=True), turn)
        if not groups or not (whole or first[0] - groups[-1][1][-1] < size * _CELL_GAP or groups[-1][0] == ["$"]):
            groups.append(([], []))
        groups[-1][0].append(word.group())
        groups[-1][1].extend((first[0], last[2]))
    for texts, edges in groups:
        yield Piece(_cleaned(" ".join(texts)), min(edges), max(edges))


def _cleaned(text: str) -> str:
    text = (
        _SYMBOL_BULLET.sub("•", text).replace("\x02", "-").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    )
    text = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match.group()), text)
    return _CONTROL.sub("\ufffd", text).strip() or "\ufffd"


def _font(text_page: pypdfium2.PdfTextPage, index: int) -> bytes:
    name = ctypes.create_string_buffer(256)
    pdfium.FPDFText_GetFontInfo(text_page.raw, index, name, len(name), None)
    return name.value


def _turned(box: Box, turn: int) -> Box:
    """PDF's (left, bottom, right, top) as (left, top, right, bottom) for someone reading text turned that way."""
    left, bottom, right, top = box
    if turn % 2:
        return (bottom, left, top, right) if turn == 1 else (-top, -right, -bottom, -left)
    return (-right, bottom, -left, top) if turn else (left, -top, right, -bottom)
