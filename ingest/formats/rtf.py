"""Rich Text Format."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from ingest.content import Content
from ingest.formats.characters import one_line
from ingest.formats.flow import Paragraph, Part
from ingest.formats.office.rtf_groups import parse_groups
from ingest.formats.office.rtf_text import Document, StoryReader
from ingest.formats.plain import is_heading
from qa.errors import ReadError

_LONGEST_HEADING = 60


def read(path: Path) -> Content:
    return parse(path.read_bytes())


def parse(data: bytes) -> Content:
    if (start := data.find(b"{\\rtf", 0, 20)) < 0:
        raise ReadError("it is not really an RTF file")
    document = Document(parse_groups(data[start:]))
    parts = StoryReader(document).parts(document.root)
    if not any(isinstance(part, Paragraph) and part.heading for part in parts):
        parts = _with_headings(parts)
    return document.margins.around(parts)


def _with_headings(parts: list[Part]) -> list[Part]:
    """Simple editors have no styles. A run of short lines is an address or a list, and not a run of headings."""
    found = list(parts)
    for index, (part, following) in enumerate(pairwise(parts)):
        if isinstance(part, Paragraph) and _is_short(part) and not _is_short(following):
            found[index] = replace(part, heading=2)
    return found


def _is_short(part: Part) -> bool:
    if not isinstance(part, Paragraph) or part.label or "\n" in part.text.strip():
        return False
    return len(text := one_line(part.text)) <= _LONGEST_HEADING and is_heading(text)
