"""Reads files into an index, each wholly or not at all."""

import hashlib
import os
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from ingest.limits import FILE_BYTES
from ingest.preparing import Prepared, Preparer
from ingest.progress import Meter
from ingest.report import Problem, Report
from ingest.scan import Found
from ingest.storing import put, update
from ingest.volumes import Volumes
from qa.errors import ReadError
from qa.index.files import stamp_of
from qa.index.index import Index
from qa.index.records import Document
from qa.index.store import Store
from qa.text import storable

_NO_TEXT = "it holds no text"
_PROBLEMS_SHOWN = 3
_CLOCK_STEP = 2
"""Seconds. A file system may give two writes this close together the same time."""


@dataclass(frozen=True)
class _Job:
    document: Document
    size: int
    named: bool
    data: bytes | None = None
    """The bytes that the digest is of, and so the only ones to be read. None for a file too large to hold."""
    prepared: Future[Prepared] | None = None
    """None if the same bytes are stored already, or will be when its turn comes."""


def read_files(index: Index, files: dict[str, Found], preparer: Preparer, report: Report, meter: Meter) -> None:
    """Closes the preparer. A file that cannot be read fails alone."""
    with closing(preparer):
        for job in _started(files, index.store, preparer):
            meter.begin(job.document.document, job.size)
            _store(index, job, preparer, report, meter)


def note(report: Report, outcome: list[str], document: Document) -> None:
    if document.state != "empty":
        outcome.append(document.document)
    if document.reason:
        report.skipped.append(Problem(document.document, document.reason))


def digest_of(data: bytes, path: Path) -> str:
    """The same bytes read differently under another ending, so the ending is part of it."""
    return hashlib.sha256(data).hexdigest() + path.suffix.lower()


def _started(files: dict[str, Found], store: Store, preparer: Preparer) -> Iterator[_Job]:
    """Each file in turn, with the next few already being prepared."""
    ahead, volumes = deque[_Job](), Volumes()
    for path, file in files.items():
        while ahead and (
            len(ahead) >= preparer.ahead or file.size + sum(each.size for each in ahead) > preparer.most_bytes
        ):
            yield ahead.popleft()
        document = Document(path, stamp="", reader=file.reader, volume=volumes.of(path))
        job = _Job(document, file.size, file.named)
        try:
            job = _loaded(job)
        except OSError as error:
            job = replace(job, prepared=(failure := Future[Prepared]()))
            failure.set_exception(ReadError(f"it cannot be opened: {error.strerror}"))
        else:
            if not (_twin(store, job) or any(each.document.digest == job.document.digest for each in ahead)):
                job = replace(job, prepared=preparer.start(path, job.data))
        ahead.append(job)
    yield from ahead


def _loaded(job: _Job) -> _Job:
    path = Path(job.document.document)
    with path.open("rb") as file:
        facts = os.fstat(file.fileno())
        is_fresh = abs(time.time() - max(facts.st_mtime, facts.st_ctime)) < _CLOCK_STEP
        # Most larger files are refused, which must not wait for all their bytes to be read.
        data = file.read() if facts.st_size <= FILE_BYTES else None
    stamp = stamp_of(facts)
    digest = f"{path} {stamp}" if data is None else digest_of(data, path)
    # An empty stamp makes the next run compare the bytes.
    return replace(job, document=replace(job.document, digest=digest, stamp="" if is_fresh else stamp), data=data)


def _twin(store: Store, job: _Job) -> Document | None:
    """A document whose text this reader got from the same bytes: its own entry if that will do.

    For a file that was named itself only a whole text will do, as what was missing may be readable now.
    """
    query = """SELECT path FROM documents
        WHERE digest = ? AND reader = ? AND state = 'ready' AND passages > 0 AND (reason IS NULL OR NOT ?)"""
    wanted = job.document.digest, job.document.reader, job.named
    if not (found := store.database.value(f"{query} LIMIT 1", *wanted)):
        return None
    return store.document(store.database.value(f"{query} AND path = ?", *wanted, job.document.document) or found)


def _store(index: Index, job: _Job, preparer: Preparer, report: Report, meter: Meter) -> None:
    store, document, path = index.store, job.document, job.document.document
    old = store.document(path)
    had_text = bool(old and old.passages)
    twin = None if job.prepared else _twin(store, job)
    if twin and twin.document == path:
        update(store, document := replace(document, reason=twin.reason))
        note(report, report.unchanged, document)
        return
    try:
        if twin:
            prepared = Prepared(store.text(twin.document), store.passages(twin.document))
        else:
            prepared = (job.prepared or preparer.start(path, job.data)).result()
    except ReadError as error:
        reason = storable(str(error))
        if had_text:
            update(store, replace(document, state="stale", reason=reason))
            reason = f"{reason.rstrip('.')}; its old text is kept, and listed as stale"
        else:
            put(store, replace(document, state="failed", reason=reason), "", [], Prepared("", []).embed(index))
        report.failed.append(Problem(path, reason))
        return
    document = replace(document, reason=twin.reason if twin else _summary(prepared.problems))
    if prepared.is_empty:
        document = replace(document, state="empty", reason=document.reason or _NO_TEXT)
    put(store, document, prepared.text, meter.watch(prepared.passages, len(prepared.text)), prepared.embed(index))
    note(report, report.updated if had_text else report.added, document)


def _summary(problems: tuple[str, ...]) -> str | None:
    more = [f"and {len(problems) - _PROBLEMS_SHOWN:,} more"] if len(problems) > _PROBLEMS_SHOWN else []
    return "; ".join([*problems[:_PROBLEMS_SHOWN], *more]) or None
