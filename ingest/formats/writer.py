"""Builds the text of a document that is not plain text, a block at a time."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count, groupby

from ingest.content import Block, Content
from ingest.formats.cells import is_single, line
from ingest.formats.characters import cleaned, one_line
from ingest.formats.table import Row, table_blocks


class Writer:
    """Collects blocks with a blank line between them. Each gets the `page` and `place` that are set at the time."""

    def __init__(self) -> None:
        self.page: int | None = None
        self.place: str | None = None
        self._parts: list[str] = []
        self._length = 0
        self._blocks: list[Block] = []

    def heading(self, text: str, level: int = 1) -> None:
        if text := one_line(text):
            self._blocks.append(Block(*self._write(text), "heading", max(level, 1), self.page, self.place))

    def paragraph(self, text: str) -> None:
        """Keeps line breaks and the indentation after them, so that a list can be one paragraph."""
        if text := "\n".join(line.rstrip() for line in cleaned(text).split("\n") if line.strip()).strip():
            self._blocks.append(Block(*self._write(text), "paragraph", 0, self.page, self.place))

    def code(self, text: str) -> None:
        if text := cleaned(text).rstrip().lstrip("\n"):
            self._blocks.append(Block(*self._write(text), "code", 0, self.page, self.place))

    def table(
        self,
        grid: Iterable[Sequence[str]],
        *,
        caption: str = "",
        place: str | None = None,
        headed: bool = False,
        numbers: Iterable[int] | None = None,
    ) -> None:
        """Writes a line for each filled row. `place` and `headed` are those of `table_blocks`.

        `numbers` are the rows' own, where they do not count from 1.
        """
        rows: list[Row] = []
        in_columns = False
        for number, row in zip(count(1) if numbers is None else numbers, grid, strict=False):
            cells = [cell and type(cell)(one_line(cell)) for cell in row]
            if any(cells):
                in_columns = in_columns or not is_single(cells)
                rows.append(Row(cells, *self._write(line(cells, in_columns), "\n" if rows else "\n\n"), number))
        self._blocks += table_blocks(rows, caption=caption, page=self.page, place=place or self.place, headed=headed)

    def include(self, content: Content) -> None:
        """Appends another document, such as an attachment. Its places are named within the present one."""
        if not content.blocks:
            return
        shift, _ = self._write(content.text)
        for (page, place), blocks in groupby(content.blocks, lambda block: (block.page, block.place)):
            within = ", ".join(filter(None, (self.place, page and f"page {page}", place))) or None
            self._blocks += (
                replace(block, start=block.start + shift, end=block.end + shift, page=self.page, place=within)
                for block in blocks
            )

    def content(self) -> Content:
        return Content("".join(self._parts), tuple(self._blocks))

    def _write(self, text: str, gap: str = "\n\n") -> tuple[int, int]:
        self._parts.append(gap + text if self._parts else text)
        self._length += len(self._parts[-1])
        return self._length - len(text), self._length
