"""Lines of text and where they stand. Positions grow rightwards and downwards, as the text is read."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufefc]")


@dataclass(frozen=True, slots=True)
class Piece:
    """Words with no more than a space between them. Those that are struck out leave a piece with no text."""

    text: str
    left: float
    right: float

    def overlaps(self, other: Piece) -> bool:
        return self.left < other.right and other.left < self.right


@dataclass(frozen=True, slots=True)
class Line:
    """Pieces side by side, with wide gaps between them as between a table's cells."""

    pieces: tuple[Piece, ...]
    top: float
    bottom: float
    size: float
    bold: bool = False
    monospace: bool = False
    ruled: bool = False
    """Whether it is a whole row of a ruled table, with a piece for each column."""

    @property
    def text(self) -> str:
        return " ".join(piece.text for piece in self.pieces if piece.text)

    @property
    def left(self) -> float:
        return min(piece.left for piece in self.pieces)

    @property
    def right(self) -> float:
        return max(piece.right for piece in self.pieces)


@dataclass(frozen=True)
class Page:
    lines: list[Line]
    """In reading order."""
    height: float
    scanned: bool = False
    notes: tuple[str, ...] = ()
    """What is filled in or typed onto the page."""
    unread: int = 0
    """About how many characters the OCR saw and could not read, if they are more than a signature or a smudge."""


def usual_size(lines: Iterable[Line]) -> float:
    """The size that most of the text outside tables is set in."""
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text) if len(line.pieces) == 1 else 1
    return max(sizes, key=sizes.__getitem__, default=1.0)
