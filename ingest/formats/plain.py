"""Plain text: paragraphs between blank lines, and the lines that look like headings."""

import re
from pathlib import Path

from ingest.content import Block, Content
from ingest.formats.characters import cleaned, decode
from ingest.formats.lines import Lines

_LONGEST_HEADING = 100
_LONGEST_TITLE = 300
_CLOSED = re.compile(r"[.,;:!…。，；：！、][\"'”’»)\]」』）]*$|[?？][\"”’»」』]$|[{}\\=]$")
_ITEM_OR_CODE = re.compile(r"\s{4}|\t|\s*(?:[-*•+>$]|>>>)\s")
_RECORD = re.compile(
    r"://|\w@\w|\b(?=[a-z]*\d)[a-z\d]{16}|\w: .* [A-Z]\w+: "
    r"|^(?i:authors?|by|date|from|to|cc|source|doi|isbn|url|licen[cs]e|keywords|version|abstract): "
)
"""An address, an identifier or a field about the document. As a heading it would lead every passage below it."""
_UNDERLINE = re.compile(r"([=\-~*^])\1{2,}")


def read(path: Path) -> Content:
    return parse(decode(path.read_bytes()))


def parse(text: str) -> Content:
    """Every line that is not blank lies in a block."""
    lines = Lines(cleaned(text))
    runs = list(lines.runs())
    blocks: list[Block] = []
    for index, (first, last) in enumerate(runs):
        line, level = lines.lines[first], 2 if index else 1
        if last - first > 1 and _UNDERLINE.fullmatch(lines.lines[first + 1].strip()) and is_heading(line, level):
            blocks.append(Block(*lines.span(first, first + 1), "heading", level))
            blocks.append(Block(*lines.span(first + 1, last)))
        elif last - first == 1 and index + 1 < len(runs) and is_heading(line, level):
            blocks.append(Block(*lines.span(first, last), "heading", level))
        else:
            blocks.append(Block(*lines.span(first, last)))
    return Content(lines.text, tuple(blocks))


def is_heading(line: str, level: int = 2) -> bool:
    """Whether a line that stands alone looks like a heading. A title, at level 1, may be long."""
    text = line.strip()
    if len(text) > (_LONGEST_TITLE if level == 1 else _LONGEST_HEADING) or (level > 1 and _ITEM_OR_CODE.match(line)):
        return False
    return any(map(str.isalpha, text)) and not (_CLOSED.search(text) or _RECORD.search(text))
