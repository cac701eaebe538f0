"""Rich Text Format."""

import re
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from struct import iter_unpack

from ingest.content import Content
from ingest.formats.characters import one_line
from ingest.formats.flow import Paragraph, Part
from ingest.formats.office.rtf_groups import parse_groups
from ingest.formats.office.rtf_text import Document, StoryReader
from ingest.formats.plain import is_heading
from qa.errors import ReadError
from qa.text import ITEM

_LONGEST_HEADING = 60


def read(path: Path) -> Content:
    return parse(path.read_bytes())


def parse(data: bytes) -> Content:
    if (start := data.find(b"{\\rtf", 0, 20)) < 0:
        raise ReadError("it is not really an RTF file")
    document = Document(parse_groups(_escaped(data[start:])))
    parts = StoryReader(document).parts(document.root)
    if not any(isinstance(part, Paragraph) and part.heading for part in parts):
        parts = _with_headings(parts)
    return document.margins.around(parts)


def _escaped(data: bytes) -> bytes:
    """Scripts that fill in a template write UTF-8 into it, whatever code page it names."""
    try:
        text = data.decode()
    except UnicodeDecodeError:
        return data
    return re.sub(r"[^\0-\x7f]", _escape, text).encode()


def _escape(character: re.Match[str]) -> str:
    units = iter_unpack("<h", character[0].encode("utf-16-le"))
    return "{\\uc0" + "".join(f"\\u{unit}" for (unit,) in units) + "}"


def _with_headings(parts: list[Part]) -> list[Part]:
    """Simple editors have no styles. A run of short lines is an address or a list, and not a run of headings."""
    found = list(parts)
    for index, (part, following) in enumerate(pairwise(parts)):
        in_list = index > 0 and _is_item(part) and _is_item(parts[index - 1])
        if isinstance(part, Paragraph) and _is_short(part) and not _is_short(following) and not in_list:
            found[index] = replace(part, heading=2)
    return found


def _is_item(part: Part) -> bool:
    return isinstance(part, Paragraph) and bool(ITEM.match(part.text))


def _is_short(part: Part) -> bool:
    if not isinstance(part, Paragraph) or part.label or "\n" in part.text.strip():
        return False
    return len(text := one_line(part.text)) <= _LONGEST_HEADING and is_heading(text)
