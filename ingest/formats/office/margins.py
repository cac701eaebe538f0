"""What stands around a document's body: its notes, headers and footers."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ingest.content import Content
from ingest.formats.characters import one_line
from ingest.formats.flow import Comment, Paragraph, Part, as_line, leaves, write_flow
from ingest.formats.numbering import numeral
from ingest.formats.writer import Writer

PAGE_NUMBER = "\x0e"
"""Stands before the number that a page field last showed."""

_NUMBER = rf"{PAGE_NUMBER}(?:\d+|[ivxlc]+\b)?"
_PAGING = re.compile(
    rf"(?:\b(?:p|pg|page|seite|p[aá]gina|strona|side|sida)\b[.:]? *)?{_NUMBER}(?: *(?:/|[^\W\d]{{1,3}}) *{_NUMBER})?"
    r"|^\W*page \d+(?: of \d+)?\W*$",
    re.IGNORECASE,
)


@dataclass
class NoteSeries:
    """The footnotes or the endnotes, and how the present section numbers them."""

    style: str
    start: int = 1
    restarts: bool = False
    """Whether the count begins anew in this section."""
    count: int = 0
    before_section: int = 0
    notes: list[Paragraph] = field(default_factory=list)

    def next_number(self) -> str:
        self.count += 1
        return numeral(self.start + self.count - 1 - self.restarts * self.before_section, self.style)


@dataclass
class Margins:
    footnotes: NoteSeries = field(default_factory=lambda: NoteSeries("decimal"))
    endnotes: NoteSeries = field(default_factory=lambda: NoteSeries("roman"))
    _comments: list[Comment] = field(default_factory=list)
    _lines: dict[tuple[str, str], None] = field(default_factory=dict)

    def begin_section(self) -> None:
        for series in (self.footnotes, self.endnotes):
            series.before_section = series.count

    def note(self, parts: Sequence[Part], endnote: bool, numbered: bool, gone: bool) -> str:
        """Keeps a note for the end of the text, and returns the mark that calls it.

        One that is not `numbered` has a mark of its own in its text. One whose call is `gone` only uses up its number.
        """
        series = self.endnotes if endnote else self.footnotes
        number = series.next_number() if numbered else ""
        if gone:
            return ""
        series.notes.append(Paragraph(as_line(parts), number and f"{number}."))
        self._comments += (part for part in leaves(parts) if isinstance(part, Comment))
        return number and f"[{number}]"

    def add(self, place: str, parts: Iterable[Part]) -> None:
        """Keeps a "header" or "footer" once, as it may hold the only copy of a reference or an address."""
        for part in leaves(parts):
            text = one_line(_PAGING.sub("", part.text))
            if isinstance(part, Paragraph) and any(map(str.isalnum, text)):
                self._lines[place, text.strip("|·•–— ")] = None

    def around(self, body: Iterable[Part]) -> Content:
        """The whole document."""
        writer = Writer()
        write_flow(writer, body)
        write_flow(writer, [*self.footnotes.notes, *self.endnotes.notes, *self._comments])
        for writer.place, text in self._lines:
            writer.paragraph(text)
        return writer.content()
