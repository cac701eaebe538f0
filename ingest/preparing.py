"""The work on a file that needs no turn at the store: reading, cutting and embedding, several files at a time."""

import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from queue import LifoQueue

import numpy as np
from numpy.typing import NDArray

from ingest.content import Content
from ingest.isolation import IsolatedReader
from ingest.limits import FILE_BYTES
from ingest.passages import split
from ingest.storing import Embed, id_of
from qa.cores import cores
from qa.errors import StoreError
from qa.index.index import Index
from qa.index.records import Passage
from qa.models.encoders import Embedder

_MOST_READERS = 4
_AT_ONCE = 32
_EMBEDDED_AHEAD = 256
"""Passages of one file. The rest of a long one are cut and embedded as they are stored, which bounds the memory."""


@dataclass(frozen=True)
class Prepared:
    text: str
    passages: Iterable[Passage]
    vectors: dict[str, NDArray[np.float32]] = field(default_factory=dict)
    """Of the texts that were embedded ahead."""
    is_empty: bool = False
    problems: tuple[str, ...] = ()

    def embed(self, index: Index) -> Embed:
        """Loads the embedder only if there is something left to embed."""

        def vectors_of(texts: Sequence[str]) -> NDArray[np.float32]:
            rest = [text for text in texts if text not in self.vectors]
            made = dict(zip(rest, index.embedder.embed_passages(rest), strict=True)) if rest else {}
            return np.array([made[text] if text in made else self.vectors[text] for text in texts])

        return vectors_of


def read_copy(reader: IsolatedReader, data: bytes, copy: Path) -> Content:
    """Reads these very bytes, by way of the file `copy`, whatever is saved meanwhile to the one that they came from."""
    try:
        if not copy.parent.is_dir():
            # Not with `parents`, which would make anew an index's folder that was moved away.
            copy.parent.parent.mkdir(mode=0o700, exist_ok=True)
            copy.parent.mkdir()
        copy.write_bytes(data)
    except OSError as error:
        raise StoreError(
            f"{copy.name} cannot be copied to {copy.parent} to be read: {error.strerror}. "
            "Make room on the disk and run the command again; what was stored before is kept."
        ) from error
    try:
        return reader.read(copy)
    finally:
        with suppress(OSError):
            copy.unlink()


def prepare(
    name: str, content: Content, embedder: str, is_stored: Callable[[str], bool], ahead: int | None
) -> Prepared:
    """Embeds the first `ahead` passages, or all, bar those that are stored already."""
    if not content.blocks:
        return Prepared(content.text, [], is_empty=True, problems=content.problems)
    model = Embedder.load(embedder)
    passages = split(name, content, model)
    first: list[Passage] = []
    vectors: dict[str, NDArray[np.float32]] = {}
    while (ahead is None or len(first) < ahead) and (some := list(islice(passages, _AT_ONCE))):
        first += some
        texts = dict.fromkeys(each.searchable for each in some)
        if new := [text for text in texts if text not in vectors and not is_stored(text)]:
            vectors |= zip(new, model.embed_passages(new), strict=True)
    return Prepared(content.text, first if ahead is None else chain(first, passages), vectors, False, content.problems)


class Preparer:
    """Prepares files on this computer."""

    def __init__(self, index: Index) -> None:
        self._index, workers = index, min(cores(), _MOST_READERS)
        self._embedder = index.embedder_name
        self.ahead, self.most_bytes = 4 * workers, FILE_BYTES
        """How many files may be in hand, and how large they may be together."""
        self._readers = [IsolatedReader() for _ in range(workers)]
        # The reader that was used last is taken first, so a second process starts only when two files are read at once.
        self._free: LifoQueue[IsolatedReader] = LifoQueue()
        for reader in self._readers:
            self._free.put(reader)
        self._pool, self._closed = ThreadPoolExecutor(workers + 1), False

    def start(self, path: str, data: bytes | None) -> Future[Prepared]:
        """Without the file's bytes, it is read where it lies."""
        started = self._pool.submit(self._prepare, path, data)
        # A first run's download belongs on this thread, where Ctrl-C can stop it.
        Embedder.load(self._embedder)
        return started

    def _prepare(self, path: str, data: bytes | None) -> Prepared:
        reader = self._free.get()
        try:
            self._require_open()
            # The copy keeps the name, by which its format is known, so each thread has a folder of its own.
            file, folder = Path(path), self._index.scratch / str(threading.get_ident())
            content = reader.read(file) if data is None else read_copy(reader, data, folder / file.name)
        finally:
            self._free.put(reader)
        return prepare(path, content, self._embedder, self._is_stored, _EMBEDDED_AHEAD)

    def _is_stored(self, text: str) -> bool:
        self._require_open()
        return id_of(self._index.store, text) is not None

    def _require_open(self) -> None:
        """Ends the work in hand after an interruption."""
        if self._closed:
            raise CancelledError

    def close(self) -> None:
        self._closed = True
        self._pool.shutdown(wait=False, cancel_futures=True)
        for reader in self._readers:
            reader.close()
