"""What reading a file yields, whatever its format."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Block:
    """A stretch of a document's text, `text[start:end]`, that lies on one page.

    A whole list, with its items on lines of their own, may be one paragraph.
    """

    start: int
    end: int
    kind: Literal["paragraph", "heading", "row", "code"] = "paragraph"
    level: int = 0
    """A heading's depth, from 1."""
    page: int | None = None
    place: str | None = None
    """Where a person would look when there is no page, such as "slide 3" or "sheet Sales, row 12"."""
    cells: tuple[tuple[str, str], ...] = ()
    """A row's filled cells as (column name, value). A column without a name has the name ""."""
    caption: str = ""
    """What a row stands under: its table's title, or a label row such as "Current assets:"."""


@dataclass(frozen=True)
class Content:
    """A document's text and its blocks, in order and without overlap. Text outside every block is not indexed."""

    text: str
    blocks: tuple[Block, ...]
    problems: tuple[str, ...] = ()
    """The parts that could not be read, each with its reason, such as an attachment that needs a password."""
