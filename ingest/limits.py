"""How much one file may cost. Each limit lies above what people bring, and a file past it fails alone."""

from collections.abc import Callable
from contextvars import ContextVar

MEGABYTE = 1_000_000

FILE_BYTES = 200 * MEGABYTE
PDF_BYTES = 4_000 * MEGABYTE
"""A PDF is read a page at a time, and 2,000 scanned pages can take gigabytes."""
UNPACKED_BYTES = 1_000 * MEGABYTE
"""What is unpacked from a ZIP archive, such as DOCX, XLSX or EPUB, together with those inside it."""
ARCHIVED_FILES = 20_000
PAGES = 20_000
PIXELS = 150_000_000
CELLS = 20_000_000
"""In one table: its filled rows times its filled columns."""
NESTING = 100
"""Levels of JSON values."""
ENCLOSURE_NESTING = 5
"""Mail and archives within one another."""
MEMORY_BYTES = 4_000 * MEGABYTE
SECONDS = 120.0
"""For one file, or for one page of a file that is read page by page."""

on_page: ContextVar[Callable[[], object]] = ContextVar("on_page", default=lambda: None)
"""What a reader calls after each page, so that a long scan is not taken for a hang."""
