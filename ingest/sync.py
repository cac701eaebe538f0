"""Keeps an index in step with files and folders."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from ingest.departures import remove_departed
from ingest.formats import version
from ingest.intake import note, read_files
from ingest.preparing import Preparer
from ingest.progress import Meter, Progress
from ingest.report import Report
from ingest.scan import Found, PathLike, Scan, files_at, scan
from ingest.storing import update
from ingest.volumes import Volumes
from qa.index.index import Index
from qa.index.records import Document


def add_documents(
    index: Index,
    *paths: PathLike | Iterable[PathLike],
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    progress: Progress | None = None,
    ray: str | None = None,
) -> Report:
    """Adds new files, updates changed ones, and removes those that were moved or are gone from the folders given.

    Every other document whose reader has changed is read again, if its file has not. Each document is stored wholly or
    not at all, and a file that cannot be read fails alone. `ray` is the address of a Ray cluster to read and embed on.
    """
    with index.writing() as store:
        found = scan(paths, include, exclude)
        known = {each.document: each for each in store.documents("stamp NOT NULL")}
        report = Report(skipped=found.skipped, failed=found.failed)
        work, again = _changed(index, found, known, report), _read_otherwise(index, found, known)
        meter = Meter(progress, [file.size for file in (*work.values(), *again.values())])
        read_files(index, work, _preparer(index, ray), report, meter)
        # These were not named, so they are not sent to a cluster.
        read_files(index, again, Preparer(index), report, meter)
        remove_departed(index, found, known.values(), report)
    return report


def _preparer(index: Index, ray: str | None) -> Preparer:
    if ray is None:
        return Preparer(index)
    from ingest.cluster import ClusterPreparer

    return ClusterPreparer(index, ray)


def _changed(index: Index, found: Scan, known: dict[str, Document], report: Report) -> dict[str, Found]:
    """The files that may read differently now. The others are reported as unchanged."""
    changed, volumes = {}, Volumes()
    with index.store.database.transaction(write=True):
        for path, file in found.files.items():
            old = known.get(path)
            settled = old and old.state in ("ready", "empty") and not (file.named and old.reason)
            if not (old and settled and (old.stamp, old.reader) == (file.stamp, file.reader)):
                changed[path] = file
                continue
            if (volume := volumes.of(path)) != old.volume:
                update(index.store, replace(old, volume=volume))
            note(report, report.unchanged, old)
    return changed


def _read_otherwise(index: Index, found: Scan, known: dict[str, Document]) -> dict[str, Found]:
    """The unchanged files that this run does not come across, and that another version of their reader has read."""
    met = {*found.files, *(each.document for each in (*found.skipped, *found.failed))}
    versions: dict[str, int] = {}
    paths = set()
    for path in known.keys() - met:
        # One file stands for all with its ending, as an index may hold very many.
        if (ending := os.path.splitext(path)[1] or path) not in versions:  # noqa: PTH122
            versions[ending] = version(Path(path))
        has_text, is_current = known[path].passages, known[path].reader == versions[ending]
        if not is_current and not (has_text and index.files.change_of(path) == "changed"):
            paths.add(path)
    return files_at(path for path in sorted(paths) if index.files.upload(path) or os.path.realpath(path) == path)
