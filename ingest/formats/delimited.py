"""CSV and TSV. The blocks point into the file's own text."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ingest import limits
from ingest.content import Content
from ingest.formats.characters import decode
from ingest.formats.header import kind
from ingest.formats.lines import Lines
from ingest.formats.table import Row, table_blocks
from qa.errors import ReadError

_EXCEL_HINT = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)
_FENCE = re.compile(r"```\w*\s*")
"""Left around a table that was copied from a chat or from Markdown."""


def read(path: Path) -> Content:
    lines = Lines(decode(path.read_bytes()))
    csv.field_size_limit(limits.FILE_BYTES)
    hint = _EXCEL_HINT.match(lines.text)
    candidates = ",;\t|" if path.suffix.lower() == ".csv" else "\t,;|"
    delimiter = hint[1] if hint else max(candidates, key=lambda candidate: _fit(lines, candidate))
    rows = list(_rows(lines, delimiter, 1 if hint else 0))
    return Content(lines.text, tuple(table_blocks(rows, place="row {row}")))


def _fit(lines: Lines, delimiter: str) -> tuple[float, int]:
    """How evenly a delimiter splits the first rows. `csv.Sniffer` gives up on a title or a ragged row."""
    sample = (line[:100_000] + "\n" for line in lines.lines[:200])
    rows = [row for row in csv.reader(sample, delimiter=delimiter, skipinitialspace=True) if any(row)]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    # Decimal commas split rows evenly too, but leave cells that are not figures.
    figures = sum(kind(cell) == "figure" for row in rows[:20] for cell in row)
    stray = sum(any(other in cell for other in ";\t" if other != delimiter) for row in rows for cell in row[:1])
    return (max(widths.values(), default=0) - stray / 2) / max(len(rows), 1), figures


def _rows(lines: Lines, delimiter: str, skip: int) -> Iterator[Row]:
    source = (line + "\n" for line in islice(lines.lines, skip, None))
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True)
    first = skip
    for number, cells in enumerate(reader, 1):
        last = skip + reader.line_num
        if last - first > 1 and last == len(lines.lines) and lines.text.count('"', lines.span(first, last)[0]) % 2:
            raise ReadError(f"the quotation mark on line {first + 1} is never closed; close it or double it")
        if not _FENCE.fullmatch(lines.lines[first]):
            yield Row([cell.strip() for cell in cells], *lines.span(first, last), number)
        first = last
