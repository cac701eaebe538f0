"""Notices when files change."""

import time
from collections.abc import Iterable, Iterator, Sequence

from ingest.scan import PathLike, scan


def changes(
    *paths: PathLike | Iterable[PathLike], include: Sequence[str] = (), exclude: Sequence[str] = (), interval: float = 1
) -> Iterator[None]:
    """Yields at once, and again after each change has settled, without end. Call `add_documents` each time.

    It polls, which also works on network drives and on drives that come and go.
    """
    seen = previous = None
    while True:
        started = time.monotonic()
        current = scan(paths, include, exclude)
        pause = max(interval, 5 * (time.monotonic() - started))
        if seen is None or (current != seen and current == previous):
            yield
            seen = current
        previous = current
        time.sleep(pause)
