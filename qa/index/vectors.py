"""Search by meaning. FAISS draws up a shortlist, and the vectors in SQLite have the last word on it."""

import math
import threading
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qa.index import vector_file
from qa.index.store import Store, Stored
from qa.index.vector_file import VectorFile

CLUSTERED_FROM = 50_000
"""Texts. Below this all vectors are scanned, and from it on only those in the clusters nearest to the query."""
_SCANNED_SHARE = 1 / 16
_SCANNED_AT_LEAST = 20_000
_MOST_OUTSIDE_FILE = 2000
"""Newer texts than the file's are read from SQLite, so that adding a document does not rewrite the file."""
_READ_DIRECTLY = 2000
"""The texts of a filter this small are all compared, and kept for the next query."""
_CLEAR_LEAD = 0.18
"""In cosine similarity."""
_LOADED_AT_ONCE = 8192


class Vectors:
    def __init__(self, folder: Path, store: Store) -> None:
        self._folder, self._store = folder, store
        self._lock = threading.Lock()
        self._lineage: object = None
        self._seen: VectorFile | None = None
        self._older: Any = None
        self._newer: Any = None
        self._last = 0
        self._few: tuple[object, list[Stored]] = None, []

    def search(self, vector: NDArray[np.float32], count: int, among: NDArray[np.int64] | None) -> list[int]:
        """The ids of the nearest texts, nearest first. `among` is in rising order."""
        with self._store.database.transaction():
            if among is not None and len(among) <= _READ_DIRECTLY:
                (known, stored), asked = self._few, (self._store.state(), among.tobytes())
                if known != asked:
                    self._few = asked, (stored := [self._store.vectors(among.tolist())])
                return _nearest(vector, stored, count)
            with self._lock:
                self._catch_up()
                shortlists = [self._living(each, vector, count, among) for each in (self._older, self._newer) if each]
        return _nearest(vector, shortlists, count)

    def _living(self, index: Any, vector: NDArray[np.float32], count: int, among: NDArray[np.int64] | None) -> Stored:
        """FAISS may still hold texts that were removed, and a shortlist of those calls for a longer one."""
        depth = count + max(10, count // 4)
        while True:
            ids = _shortlist(index, vector, depth, among)
            held, vectors = self._store.vectors(ids.tolist())
            if len(held) >= count or len(ids) < depth:
                return held, vectors
            depth *= 4

    def save(self, *, purge: bool) -> None:
        """Rewrites the file if it is missing or far behind or, with `purge`, may hold the vectors of removed text."""
        with self._lock, self._store.database.transaction():
            file = self._file()
            if file and not purge and len(self._store.text_ids_after(file.last)) < _MOST_OUTSIDE_FILE:
                return
            if file or purge or not self._store.is_empty():
                self._write(file)

    def drop_if_ahead(self) -> None:
        """A database from a backup is behind the file, and is about to give that file's ids to other texts."""
        if vector_file.find(self._folder) and not self._file():
            vector_file.write(self._folder, None, "", 0)

    def _file(self) -> VectorFile | None:
        embedding, last = self._store.database.get("embedding"), self._store.last_text_id()
        usable = [each for each in vector_file.find(self._folder) if each.embedding == embedding and each.last <= last]
        return max(usable, key=lambda each: each.last, default=None)

    def _catch_up(self) -> None:
        file, follows = self._file(), self._lineage == self._lineage_now()
        opened = file.mapped() if file and (file != self._seen or not follows) else None
        if file and opened:
            self._older, self._newer, self._last = opened, None, file.last
        elif not follows:
            self._older, self._newer, self._last = self._write(None), None, self._store.last_text_id()
        if len(ids := self._store.text_ids_after(self._last)):
            self._newer, self._last = self._added(self._newer or self._empty(ids, clusters=0), ids), int(ids[-1])
        self._lineage, self._seen = self._lineage_now(), file

    def _lineage_now(self) -> object:
        """Differs for a copy that has taken the index's place, and has given the same ids to other texts."""
        last = self._store.database.rows("SELECT id, key FROM texts WHERE id <= ? ORDER BY id DESC LIMIT 1", self._last)
        return self._store.database.get("embedding"), last

    def _write(self, old: VectorFile | None) -> Any:
        """Brings the old file's index up to date, or builds a new one if the collection has outgrown its kind."""
        import faiss

        ids = self._store.text_ids_after(0)
        index = old.copied() if old and len(ids) else None
        wanted, held = _clusters_for(len(ids)), getattr(index, "nlist", 0)
        if old and index and wanted / 2 <= held <= 2 * wanted:
            kept = faiss.IDSelectorBatch(ids)
            index.remove_ids(faiss.IDSelectorNot(kept))
            index = self._added(index, ids[ids > old.last])
        else:
            index = self._added(self._empty(ids, wanted), ids) if len(ids) else None
        vector_file.write(self._folder, index, self._store.database.get("embedding"), self._store.last_text_id())
        return index

    def _empty(self, ids: NDArray[np.int64], clusters: int) -> Any:
        """An index that suits the vectors of these texts, and holds none of them yet."""
        import faiss

        sample = np.random.default_rng(0).choice(ids, min(len(ids), 40 * clusters + 1), replace=False)
        vectors = self._store.vectors(sample.tolist())[1]
        if not clusters:
            return faiss.index_factory(vectors.shape[1], "IDMap,SQfp16", faiss.METRIC_INNER_PRODUCT)
        index: Any = faiss.index_factory(vectors.shape[1], f"IVF{clusters},SQ8", faiss.METRIC_INNER_PRODUCT)
        index.train(vectors)
        return index

    def _added(self, index: Any, ids: NDArray[np.int64]) -> Any:
        for start in range(0, len(ids), _LOADED_AT_ONCE):
            held, vectors = self._store.vectors(ids[start : start + _LOADED_AT_ONCE].tolist())
            index.add_with_ids(vectors, held)
        return index


def _nearest(vector: NDArray[np.float32], shortlists: list[Stored], count: int) -> list[int]:
    if not (found := [each for each in shortlists if len(each[0])]):
        return []
    ids, scores = np.concatenate([ids for ids, _ in found]), np.concatenate([rows @ vector for _, rows in found])
    nearest: list[int] = ids[np.argsort(-scores, kind="stable")[:count]].tolist()
    return nearest


def _clusters_for(texts: int) -> int:
    return int(2 * math.sqrt(texts)) if texts >= CLUSTERED_FROM else 0


def _shortlist(
    index: Any, vector: NDArray[np.float32], count: int, among: NDArray[np.int64] | None
) -> NDArray[np.int64]:
    import faiss

    clusters = getattr(index, "nlist", 0)
    parameters: Any = faiss.SearchParametersIVF() if clusters else faiss.SearchParameters()
    if clusters:
        scanned = max(_SCANNED_AT_LEAST, 20 * count, index.ntotal * _SCANNED_SHARE)
        parameters.nprobe = min(clusters, math.ceil(clusters * scanned / index.ntotal))
    if among is not None:
        chosen = np.zeros(among[-1] + 1, dtype=bool)
        chosen[among] = True
        bits = np.packbits(chosen, bitorder="little")
        parameters.sel = selector = faiss.IDSelectorBitmap(len(bits), faiss.swig_ptr(bits))  # noqa: F841 - kept alive
    # FAISS's own threads would go on spinning while the reranker needs the cores.
    threads = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        (scores,), (ids,) = index.search(vector[None], count, params=parameters)
        # The documents of a filter may lie in clusters far from the query. What was found then hardly beats those.
        if clusters and among is not None:
            unopened = index.quantizer.search(vector[None], parameters.nprobe)[0][0, -1]
            if scores[-1] < unopened + _CLEAR_LEAD:
                parameters.nprobe = clusters
                (ids,) = index.search(vector[None], count, params=parameters)[1]
    finally:
        faiss.omp_set_num_threads(threads)
    return np.asarray(ids[ids != -1])
