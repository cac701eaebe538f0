"""Counts what is unpacked from one file against the limits."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from ingest import limits
from qa.errors import ReadError


@dataclass
class _Unpacked:
    size: int = 0
    files: int = 0


_unpacked: ContextVar[_Unpacked | None] = ContextVar("unpacked", default=None)


@contextmanager
def one_allowance() -> Iterator[None]:
    """Makes the limits on unpacking hold for all archives together, or nested ones would multiply them."""
    token = _unpacked.set(_unpacked.get() or _Unpacked())
    try:
        yield
    finally:
        _unpacked.reset(token)


def charge(size: int, files: int = 0) -> None:
    """Refuses to unpack so many more bytes, or to read so many more files, past the limits."""
    spent = _unpacked.get() or _Unpacked()
    if spent.size + size > limits.UNPACKED_BYTES:
        raise ReadError(f"it unpacks to over the limit of {limits.UNPACKED_BYTES // limits.MEGABYTE:,} MB")
    if spent.files + files > limits.ARCHIVED_FILES:
        raise ReadError(f"it holds more than the limit of {limits.ARCHIVED_FILES:,} files; unpack it")
    spent.size, spent.files = spent.size + size, spent.files + files
