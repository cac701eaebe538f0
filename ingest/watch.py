"""Ingests again whenever files change."""

import time
from collections.abc import Iterable, Iterator, Sequence

from ingest.scan import scan
from ingest.sync import PathLike, Progress, Report, add_documents, as_list, flatten
from qa.index.index import Index


def watch(
    index: Index,
    *paths: PathLike | Iterable[PathLike],
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    progress: Progress | None = None,
    interval: float = 1,
) -> Iterator[Report]:
    """Yields a report at once, and another after each change has settled, without end.

    It polls, which also works on network drives and on drives that come and go.
    """
    named = flatten(paths)
    synced = previous = None
    while True:
        started = time.monotonic()
        current = scan(named, as_list(include), as_list(exclude))
        pause = max(interval, 5 * (time.monotonic() - started))
        if synced is None or (current != synced and current == previous):
            yield add_documents(index, named, include=include, exclude=exclude, progress=progress)
            synced = current
        previous = current
        time.sleep(pause)
