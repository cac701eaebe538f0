"""Writes a document that holds others, such as mail with its attachments, so that each of them fails alone."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from pathlib import Path

from ingest import limits
from ingest.content import Content
from ingest.formats import reading
from ingest.formats.characters import one_line
from ingest.formats.writer import Writer
from qa.errors import ReadError

_depth = ContextVar("depth", default=0)


class EnclosingWriter(Writer):
    """A part that cannot be read is named in the text with the reason, and among the content's problems."""

    def __init__(self) -> None:
        super().__init__()
        self._problems: list[str] = []

    def enclose(self, kind: str, name: str, read: Callable[[], Content], *, headed: bool = True) -> None:
        """Writes what `read` gives at the place "`kind` `name`", such as "attachment a.pdf"."""
        name = one_line(name)
        self.place = f"{kind} {name}"
        try:
            with reading.explained(Path(name)), _nested():
                content = read()
        except ReadError as error:
            self._problems.append(f"{self.place} is not read: {error}")
            self.paragraph(f"{kind.capitalize()} {name} is not read: {error}")
        else:
            self._problems += (f"{self.place}, {problem}" for problem in content.problems)
            if headed:
                self.heading(f"{kind.capitalize()}: {name}", 2)
            self.include(content)
        self.place = None
        limits.on_page.get()()

    def enclose_file(self, kind: str, name: str, load: Callable[[], bytes]) -> None:
        """A file of another format is only named, as it would be passed over in a folder."""
        if reading.supports(Path(name)):
            self.enclose(kind, name, lambda: _read(Path(name), load()))
        else:
            self.place = f"{kind} {one_line(name)}"
            self.paragraph(f"{kind.capitalize()} {one_line(name)} is not read: {reading.UNKNOWN_FORMAT}")
            self.place = None

    def content(self) -> Content:
        return replace(super().content(), problems=tuple(self._problems))


@contextmanager
def _nested() -> Iterator[None]:
    token = _depth.set(_depth.get() + 1)
    try:
        if _depth.get() > limits.ENCLOSURE_NESTING:
            raise ReadError("it is nested too deeply")
        yield
    finally:
        _depth.reset(token)


def _read(name: Path, data: bytes) -> Content:
    with tempfile.TemporaryDirectory() as folder:
        # Someone else chose the name, so only the part of it that the registry knows reaches the disk.
        copy = Path(folder, f"enclosed{name.suffix}" if name.suffix else name.name)
        copy.write_bytes(data)
        return reading.read(copy)
