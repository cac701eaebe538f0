"""Prepares files on a Ray cluster. Their bytes go out and their passages come back, so workers need no shared disk."""

import tempfile
from concurrent.futures import Future
from functools import cache
from pathlib import Path

from ingest.isolation import IsolatedReader
from ingest.limits import FILE_BYTES
from ingest.preparing import Prepared, Preparer, prepare, read_copy
from qa.index.index import Index
from qa.index.store import key_of
from qa.integrations.ray import Cluster


class ClusterPreparer(Preparer):
    def __init__(self, index: Index, address: str) -> None:
        self._cluster = Cluster(address)
        super().__init__(index)
        self.ahead, self.most_bytes = 4 * self._cluster.slots(cpus=1), 5 * FILE_BYTES

    def start(self, path: str, data: bytes | None) -> Future[Prepared]:
        if data is None:
            # A file past the limit is refused here at once or, if it is a PDF, read here a page at a time.
            return super().start(path, None)
        stored = {key_of(each.searchable) for each in self._index.store.passages(path)}
        return self._cluster.submit(_prepare_copy, path, Path(path).name, data, self._embedder, stored, cpus=1)

    def close(self) -> None:
        super().close()
        self._cluster.close()


def _prepare_copy(path: str, name: str, data: bytes, embedder: str, stored: set[bytes]) -> Prepared:
    """Runs on a worker."""
    with tempfile.TemporaryDirectory(prefix="candor-") as folder:
        content = read_copy(_reader(), data, Path(folder, name))
    return prepare(path, content, embedder, lambda text: key_of(text) in stored, None)


@cache
def _reader() -> IsolatedReader:
    return IsolatedReader()
