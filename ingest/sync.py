"""Keeps an index in step with files and folders."""

import hashlib
import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ingest.formats import markdown
from ingest.isolation import IsolatedReader
from ingest.limits import FILE_BYTES
from ingest.passages import refit, split
from ingest.scan import Found, PathLike, Problem, Scan, scan
from qa.errors import InputError, ReadError
from qa.index.index import Index, recorded_name
from qa.index.records import Document, Passage
from qa.index.store import Embed
from qa.models.encoders import Embedder
from qa.text import storable

Progress = Callable[[str, float], None]
"""Is told the document in hand, and the share of the work that is done."""

_NO_TEXT = "it holds no text"
_CLOCK_STEP = 2
"""Seconds. A file system may give two writes this close together the same time."""


@dataclass(frozen=True)
class Report:
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    skipped: list[Problem] = field(default_factory=list)
    failed: list[Problem] = field(default_factory=list)


def add_documents(
    index: Index,
    *paths: PathLike | Iterable[PathLike],
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    progress: Progress | None = None,
) -> Report:
    """Adds new files, updates changed ones, and removes those that are gone from the folders given.

    Each document is stored wholly or not at all, and a file that cannot be read fails alone.
    """
    with index.writing() as store, IsolatedReader() as reader:
        found = scan(paths, include, exclude)
        known = {document.document: document for document in store.documents()}
        report = Report(skipped=found.skipped, failed=found.failed)
        work = {}
        for path, file in found.files.items():
            if (old := known.get(path)) and old.stamp == file.stamp and old.state in ("ready", "empty"):
                _note(report, report.unchanged, old)
            else:
                work[path] = file
        meter = _Meter(progress, [file.size for file in work.values()])
        for path, file in work.items():
            meter.begin(path, file.size)
            _sync_file(index, reader, path, file, known.get(path), report, meter)
        # Last, so that a moved file still finds its old text and vectors.
        with store.database.transaction(write=True):
            for path in _gone(found, known, report):
                store.remove(path)
                report.removed.append(path)
    return report


def add_text(index: Index, name: str, text: str) -> Report:
    """Stores text or Markdown that has no file, under `name`, in place of any document of that name."""
    if not name.strip() or storable(name) != name:
        raise InputError(f"A document needs a name made of ordinary text, not {name!r}.")
    content = markdown.parse(text)
    if not content.blocks:
        raise InputError(f"The text for {name!r} is empty.")
    document, report = Document(name, digest=hashlib.sha256(content.text.encode()).hexdigest()), Report()
    with index.writing() as store:
        old = store.document(name)
        if old and old.digest == document.digest:
            report.unchanged.append(name)
        else:
            store.put(document, content.text, split(name, content, index.embedder), index.embedder.embed_passages)
            (report.updated if old else report.added).append(name)
    return report


def reindex(index: Index, embedder: str | None = None, progress: Progress | None = None) -> None:
    """Embeds the stored text again, with another embedder if one is named. No file is read."""
    name = recorded_name(embedder) if embedder else index.embedder_name
    model = Embedder.load(name)
    with index.writing() as store, store.database.transaction(write=True):
        for document in store.documents():
            passages = store.passages(document.document)
            if (fitted := [part for passage in passages for part in refit(passage, model)]) != passages:
                store.put(document, store.text(document.document), fitted, model.embed_passages)
        for done in store.reembed(name, model.embed_passages):
            if progress:
                progress("embedding", done)


class _Meter:
    """Turns bytes and passages into one share of the work."""

    _PER_FILE = 500

    def __init__(self, progress: Progress | None, sizes: list[int]) -> None:
        self._progress, self._total = progress, sum(sizes) + self._PER_FILE * len(sizes)
        self._path, self._done, self._size = "", 0, 0

    def begin(self, path: str, size: int) -> None:
        self._path, self._done, self._size = path, self._done + self._size, size + self._PER_FILE
        self._tell(0)

    def watch(self, passages: Iterable[Passage], length: int) -> Iterator[Passage]:
        for passage in passages:
            self._tell(passage.start / length)
            yield passage

    def _tell(self, part: float) -> None:
        if self._progress:
            self._progress(self._path, (self._done + part * self._size) / self._total)


def _sync_file(
    index: Index, reader: IsolatedReader, path: str, file: Found, old: Document | None, report: Report, meter: _Meter
) -> None:
    store = index.store
    # An empty stamp makes the next run compare the bytes.
    stamp = "" if abs(time.time() - file.changed) < _CLOCK_STEP else file.stamp
    had_text = bool(old and old.passages)
    try:
        document = Document(path, digest=_digest(Path(path), file), stamp=stamp)
        if old and had_text and old.digest == document.digest:
            store.update(document)
            report.unchanged.append(path)
            return
        passages: Iterable[Passage]
        if twin := store.with_digest(document.digest):
            text, passages = store.text(twin.document), store.passages(twin.document)
        else:
            content = reader.read(Path(path))
            text, passages = content.text, split(path, content, index.embedder) if content.blocks else []
            if not content.blocks:
                document = replace(document, state="empty", reason=_NO_TEXT)
    except ReadError as error:
        reason = storable(str(error))
        if had_text:
            store.update(Document(path, "stale", reason, stamp=stamp))
            report.failed.append(Problem(path, f"{reason.rstrip('.')}; its old text is kept, and listed as stale"))
        else:
            store.put(Document(path, "failed", reason, stamp=stamp), "", [], _embed_with(index))
            report.failed.append(Problem(path, reason))
        return
    store.put(document, text, meter.watch(passages, len(text)), _embed_with(index))
    _note(report, report.updated if had_text else report.added, document)


def _embed_with(index: Index) -> Embed:
    """Loads the embedder only if there is something to embed."""
    return lambda texts: index.embedder.embed_passages(texts)


def _note(report: Report, outcome: list[str], document: Document) -> None:
    if document.state == "empty":
        report.skipped.append(Problem(document.document, _NO_TEXT))
    else:
        outcome.append(document.document)


def _digest(path: Path, found: Found) -> str:
    """The same bytes read differently under another ending, so the ending is part of it."""
    if found.size > FILE_BYTES:
        # Most such files are refused, which must not wait for all their bytes to be read.
        return f"{path} {found.stamp}"
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() + path.suffix.lower()
    except OSError as error:
        raise ReadError(f"it cannot be opened: {error.strerror}") from error


def _gone(found: Scan, known: dict[str, Document], report: Report) -> list[str]:
    """The documents whose files are known to have left. An empty folder may be an unplugged drive, so it loses none."""
    unseen = [path for path, document in known.items() if document.stamp is not None and path not in found.files]
    for folder in found.empty:
        if kept := sum(_is_inside(path, folder) for path in unseen):
            reason = f"the folder is empty, so nothing was removed; `candor remove` drops its {kept} document(s)"
            report.failed.append(Problem(folder, reason))
        else:
            report.skipped.append(Problem(folder, "the folder holds no files"))
    return [
        path
        for path in unseen
        if any(_is_inside(path, folder) for folder in found.folders)
        and not any(_is_inside(path, folder) for folder in found.empty)
        and _has_left(Path(path))
    ]


def _is_inside(path: str, folder: str) -> bool:
    return path.startswith(folder.rstrip(os.sep) + os.sep)


def _has_left(path: Path) -> bool:
    """A file that was only filtered out, or lies in a folder that cannot be opened, has not left."""
    try:
        return path.resolve(strict=True) != path or not path.is_file()
    except (FileNotFoundError, NotADirectoryError, RuntimeError):
        return True
    except OSError:
        return False
