"""What an index holds."""

from dataclasses import dataclass
from typing import Literal

State = Literal["ready", "stale", "failed", "empty"]


@dataclass(frozen=True)
class Passage:
    """A piece of a document that is short enough to be embedded whole."""

    document: str
    text: str
    """What the models read: the document's own words or, for a table row, its cells with their column names."""
    quote: str
    """The document's text from offset `start`, verbatim."""
    start: int = 0
    page: int | None = None
    place: str | None = None
    """The slide, or the sheet and row."""
    title: str = ""
    heading: str = ""
    section: int = 0
    """Passages under one heading, or in one table, share this number."""
    cells: tuple[tuple[str, str], ...] = ()
    score: float = 0

    @property
    def end(self) -> int:
        return self.start + len(self.quote)

    @property
    def lead(self) -> str:
        """The title and heading, which tell a model what the text is about."""
        return "".join(f"{part}\n" for part in dict.fromkeys((self.title, self.heading)) if part)

    @property
    def searchable(self) -> str:
        return self.lead + self.text


@dataclass(frozen=True)
class Document:
    """A document's entry. A stale one answers from its old text, as its file can no longer be read."""

    document: str
    """Its path, or the name that its text was added under."""
    state: State = "ready"
    reason: str | None = None
    digest: str = ""
    """Of the bytes that the stored text was read from. For a very large file, its path and stamp."""
    stamp: str | None = None
    """The file's size and times when it was last read. None for text that has no file."""
    passages: int = 0
    reader: int = 1
    """The version of the reader that last read its file, or tried to."""
    volume: str | None = None
    """The device and mount point that its file lay on."""
