"""Keeps an index in step with files and folders."""

import hashlib
import os
import time
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from ingest.limits import FILE_BYTES
from ingest.preparing import Prepared, Preparer
from ingest.progress import Meter, Progress
from ingest.scan import Found, PathLike, Problem, Scan, scan
from qa.errors import ReadError
from qa.index.index import Index
from qa.index.records import Document
from qa.index.store import Store
from qa.text import storable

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
    ray: str | None = None,
) -> Report:
    """Adds new files, updates changed ones, and removes those that are gone from the folders given.

    Each document is stored wholly or not at all, and a file that cannot be read fails alone. `ray` is the address of
    a Ray cluster to read and embed on.
    """
    with closing(_preparer(index, ray)) as preparer, index.writing() as store:
        found = scan(paths, include, exclude)
        known = {
            each.document: each for folder in (*found.folders, *found.empty) for each in store.documents_in(folder)
        }
        report = Report(skipped=found.skipped, failed=found.failed)
        work = {}
        for path, file in found.files.items():
            if (
                (old := known.get(path) or store.document(path))
                and old.stamp == file.stamp
                and old.state in ("ready", "empty")
            ):
                _note(report, report.unchanged, old)
            else:
                work[path] = file
        meter = Meter(progress, [file.size for file in work.values()])
        for job in _started(work, store, preparer):
            meter.begin(job.document.document, job.size)
            _store(index, job, preparer, report, meter)
        # Last, so that a moved file still finds its old text and vectors.
        with store.database.transaction(write=True):
            for path in _gone(found, known, report):
                store.remove(path)
                report.removed.append(path)
    return report


def _preparer(index: Index, ray: str | None) -> Preparer:
    if ray is None:
        return Preparer(index)
    from ingest.cluster import ClusterPreparer

    return ClusterPreparer(index, ray)


@dataclass(frozen=True)
class _Job:
    document: Document
    size: int
    prepared: Future[Prepared] | None = None
    """None if the same bytes are stored already, or will be when its turn comes."""


def _started(files: dict[str, Found], store: Store, preparer: Preparer) -> Iterator[_Job]:
    """Each file in turn, with the next few already being prepared."""
    ahead: deque[_Job] = deque()
    for path, file in files.items():
        while ahead and (
            len(ahead) >= preparer.ahead or file.size + sum(each.size for each in ahead) > preparer.most_bytes
        ):
            yield ahead.popleft()
        # An empty stamp makes the next run compare the bytes.
        document = Document(path, stamp="" if abs(time.time() - file.changed) < _CLOCK_STEP else file.stamp)
        try:
            document = replace(document, digest=_digest(Path(path), file))
            has_twin = store.with_digest(document.digest) or any(e.document.digest == document.digest for e in ahead)
            ahead.append(_Job(document, file.size, None if has_twin else preparer.start(path)))
        except ReadError as error:
            ahead.append(_Job(document, file.size, failure := Future[Prepared]()))
            failure.set_exception(error)
    yield from ahead


def _store(index: Index, job: _Job, preparer: Preparer, report: Report, meter: Meter) -> None:
    store, document, path = index.store, job.document, job.document.document
    old = store.document(path)
    had_text = bool(old and old.passages)
    if old and had_text and old.digest == document.digest:
        store.update(document)
        report.unchanged.append(path)
        return
    try:
        if not job.prepared and (twin := store.with_digest(document.digest)):
            prepared = Prepared(store.text(twin.document), store.passages(twin.document))
        else:
            prepared = (job.prepared or preparer.start(path)).result()
    except ReadError as error:
        reason = storable(str(error))
        if had_text:
            store.update(Document(path, "stale", reason, stamp=document.stamp))
            report.failed.append(Problem(path, f"{reason.rstrip('.')}; its old text is kept, and listed as stale"))
        else:
            store.put(Document(path, "failed", reason, stamp=document.stamp), "", [], Prepared("", []).embed(index))
            report.failed.append(Problem(path, reason))
        return
    if prepared.is_empty:
        document = replace(document, state="empty", reason=_NO_TEXT)
    store.put(document, prepared.text, meter.watch(prepared.passages, len(prepared.text)), prepared.embed(index))
    _note(report, report.updated if had_text else report.added, document)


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
        for path in sorted(unseen)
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
