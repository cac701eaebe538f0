"""The FAISS index over the store's vectors. Its file is only a head start: any difference is made up from SQLite."""

import os
import re
import threading
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qa.index.store import Store

OWN_FILE = re.compile(r"vectors-(?:[0-9a-f]{12}-[0-9a-f]{8}\.faiss|\d+\.partial)")
_LOADED_AT_ONCE = 8192


class Vectors:
    def __init__(self, folder: Path, store: Store) -> None:
        self._folder, self._store = folder, store
        self._lock = threading.Lock()
        self._index: Any = None
        self._embedding = ""
        self._revision = -1
        self._saved = True

    def search(self, vector: NDArray[np.float32], count: int, among: NDArray[np.int64] | None) -> list[int]:
        """The ids of the nearest texts, nearest first."""
        import faiss

        with self._lock:
            self._catch_up()
            if self._index is None:
                return []
            selector = None if among is None else faiss.IDSelectorBatch(among)
            parameters = faiss.SearchParameters()
            parameters.sel = selector
            # FAISS's own threads would go on spinning while the reranker needs the cores.
            faiss.omp_set_num_threads(1)
            _, ids = self._index.search(vector[None], count, params=parameters)
        return [each for each in ids[0].tolist() if each != -1]

    def is_saved(self) -> bool:
        """Whether there is a file, without reading it."""
        return any(file.suffix == ".faiss" for file in self._files())

    def _files(self) -> list[Path]:
        return [file for file in self._folder.iterdir() if OWN_FILE.fullmatch(file.name)]

    def save(self) -> None:
        with self._lock:
            self._catch_up()
            self._write()

    def _catch_up(self) -> None:
        import faiss

        with self._store.database.transaction():
            embedding, revision = self._store.database.get("embedding"), self._store.database.get("revision")
            if (embedding, revision) == (self._embedding, self._revision):
                return
            opening = embedding != self._embedding
            if opening:
                self._index = self._read(embedding)
            rebuilt = opening and self._index is None
            wanted = self._store.text_ids()
            held = wanted[:0] if self._index is None else faiss.vector_to_array(self._index.id_map)
            gone, new = np.setdiff1d(held, wanted), np.setdiff1d(wanted, held)
            if len(gone):
                self._index.remove_ids(gone)
            for start in range(0, len(new), _LOADED_AT_ONCE):
                ids = new[start : start + _LOADED_AT_ONCE]
                vectors = self._store.vectors(ids.tolist())
                if self._index is None:
                    self._index = faiss.index_factory(vectors.shape[1], "IDMap,SQfp16", faiss.METRIC_INNER_PRODUCT)
                self._index.add_with_ids(vectors, ids)
            self._embedding, self._revision = embedding, revision
            self._saved = self._saved and not (rebuilt or len(gone) or len(new))
        if rebuilt:
            self._write()

    def _read(self, embedding: str) -> Any:
        """The file's name holds its checksum, as FAISS takes a damaged file on trust."""
        import faiss

        for file in self._folder.glob(f"vectors-{embedding}-*.faiss"):
            with suppress(OSError):
                data = file.read_bytes()
                if file.name == _file_name(embedding, data):
                    return faiss.deserialize_index(np.frombuffer(data, dtype=np.uint8))
        return None

    def _write(self) -> None:
        """Goes through bytes, as FAISS cannot open every path. A full or read-only disk only costs the head start."""
        import faiss

        if self._saved and self.is_saved():
            return
        draft = self._folder / f"vectors-{os.getpid()}.partial"
        with suppress(OSError):
            for old in self._files():
                old.unlink()
            if self._index is not None:
                data = faiss.serialize_index(self._index).data
                try:
                    draft.write_bytes(data)
                    draft.replace(self._folder / _file_name(self._embedding, data))
                finally:
                    draft.unlink(missing_ok=True)
            self._saved = True


def _file_name(embedding: str, data: bytes | memoryview) -> str:
    return f"vectors-{embedding}-{zlib.crc32(data):08x}.faiss"
