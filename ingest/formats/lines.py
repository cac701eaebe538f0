"""Offsets of lines, for the formats whose text is the file itself."""

from collections.abc import Iterator
from itertools import accumulate, groupby


class Lines:
    """A text's lines, numbered from 0. A range of them leaves out its end, as a slice does."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.lines = text.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self.lines)]

    def span(self, first: int, last: int) -> tuple[int, int]:
        """The offsets of a range of lines, without the white space around it."""
        start = self._starts[first]
        stretch = self.text[start : self._starts[min(last, len(self.lines))]].rstrip()
        return start + len(stretch) - len(stretch.lstrip()), start + len(stretch)

    def runs(self, first: int = 0, last: int | None = None) -> Iterator[tuple[int, int]]:
        """The ranges of lines that blank lines set apart."""
        for filled, run in groupby(self.lines[first:last], lambda line: bool(line.strip())):
            end = first + sum(1 for _ in run)
            if filled:
                yield first, end
            first = end
