"""Writes pages of placed lines as headings, paragraphs, code and tables."""

import re
from collections.abc import Sequence

from ingest.content import Content
from ingest.formats.layout.furniture import without_furniture
from ingest.formats.layout.grids import Grid, split_grids
from ingest.formats.layout.page import Line, Page, usual_size
from ingest.formats.layout.paragraphs import flow, paragraphs, vocabulary
from ingest.formats.writer import Writer

_LONGEST_HEADING = 150
_LARGER = 1.13
_TABLE_TITLE = re.compile(r"(?:Table|Tabelle|Tableau|Tabla|表) ?\d", re.IGNORECASE)


def compose(pages: Sequence[Page], *, numbered: bool = True) -> Content:
    """`numbered` is false for a lone picture, which has no page to cite."""
    typeset = [line for page in pages if not page.scanned for line in page.lines]
    body_size = usual_size(typeset)
    words = vocabulary([line for page in pages for line in page.lines])
    sizes = sorted({round(line.size) for line in typeset if line.size > body_size * _LARGER}, reverse=True)
    # In a document typed wholly in one such face, the face marks nothing.
    bold_marks = 2 * sum(line.bold for line in typeset) <= len(typeset)
    monospace_marks = 5 * sum(line.monospace for line in typeset) < 4 * len(typeset)

    def heading_level(lines: list[Line], text: str, page: Page, usual: float) -> int:
        worded = re.search(r"[^\W\d_]{2}", text) and not text.endswith((".", ",", ";", "。"))
        if not worded or len(lines) > 3 or len(text) > _LONGEST_HEADING or _TABLE_TITLE.match(text):
            return 0
        size = lines[0].size
        if size > usual * _LARGER:
            return 1 if page.scanned else min(sizes.index(round(size)) + 1, 5)
        marked = (bold_marks and all(line.bold for line in lines)) or (len(lines) == 1 and _is_capitals(text))
        return min(len(sizes) + 1 + page.scanned, 6) if marked and size > usual * 0.85 else 0

    writer = Writer()
    for number, page in enumerate(without_furniture(pages, body_size), 1):
        writer.page = number if numbered else None
        usual = usual_size(page.lines) if page.scanned else body_size
        text = ""
        for part in split_grids(page.lines):
            if isinstance(part, Grid):
                writer.table(part.rows, caption=text if _TABLE_TITLE.match(text) and len(text) < 200 else "")
                continue
            for lines in paragraphs(part):
                text = flow(lines, words)
                if monospace_marks and all(line.monospace for line in lines):
                    writer.code(_listing(lines))
                elif level := heading_level(lines, text, page, usual):
                    writer.heading(text, level)
                else:
                    writer.paragraph(text)
        writer.paragraph("\n".join(page.notes))
    return writer.content()


def _is_capitals(text: str) -> bool:
    return text.isupper() and 2 * sum(map(str.isupper, text)) > len(text) > 5


def _listing(lines: list[Line]) -> str:
    left = min(line.left for line in lines)
    return "\n".join(" " * min(round((line.left - left) / (0.6 * line.size)), 40) + line.text for line in lines)
