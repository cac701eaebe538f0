"""A collection of documents that can be searched by meaning and by keyword."""

import logging
import os
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

from qa.config import preset_for
from qa.errors import InputError, StoreError
from qa.index.database import FILE, Database
from qa.index.files import UPLOADS, Files
from qa.index.records import Document, Passage
from qa.index.selection import select
from qa.index.store import Store
from qa.index.vectors import Vectors
from qa.models.encoders import Embedder

log = logging.getLogger(__name__)

Only = str | Sequence[str] | None
"""Documents to keep to, each named by the end of its path or by a glob. None means all, and an empty list none."""

LOCK = "writer.lock"
RATINGS = ("calibration.json", "calibration.1.json", "calibration.told", "marks.jsonl", "marks.told")
_FUSED = 50
_RANK_OFFSET = 20


class Index:
    def __init__(
        self,
        path: str | os.PathLike[str],
        embedder: str | None = None,
        *,
        preset: str | None = None,
        create: bool = True,
    ) -> None:
        """Opens the index in the folder `path`. `embedder` defaults to the one that it was made with or, for a new
        index, to that of `preset`."""
        self._folder = Path(path).expanduser().absolute()
        embedder, for_new = embedder and recorded_name(embedder), preset_for(preset).embedder
        if not (self.path / FILE).exists():
            if not create:
                raise StoreError(f"There is no index at {self.path}. Make one with `candor ingest FOLDER`.")
            if embedder:
                Embedder.load(embedder)
            try:
                self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
                (self.path / FILE).touch(0o644)
            except OSError as error:
                raise StoreError(f"An index folder cannot be made at {self.path}: {error.strerror}.") from error
        self.store = Store(Database(self._folder, embedder or for_new))
        if embedder and embedder != self.embedder_name:
            raise StoreError(
                f"The index at {self.path} was made with the embedder {self.embedder_name}, not {embedder}. "
                f"Use that one, or switch with `candor reindex --embedder {embedder}`."
            )
        self.scratch = self._folder / ".candor-scratch"
        """Where a writer may keep files until it is done."""
        self.files = Files(self._folder, self.store)
        self._vectors = Vectors(self._folder, self.store)
        self._writer = FileLock(self._folder / LOCK)
        self.recover()

    @property
    def path(self) -> Path:
        return self._folder.resolve()

    @property
    def uploads(self) -> Path:
        """The folder for documents that have no other home."""
        return self.path / UPLOADS

    @property
    def embedder_name(self) -> str:
        return str(self.store.database.get("embedder"))

    @property
    def embedder(self) -> Embedder:
        return Embedder.load(self.embedder_name)

    def documents(self) -> list[Document]:
        return self.store.documents()

    def select(self, only: Only) -> list[str] | None:
        """The paths that `only` names. A name that matches nothing is an error."""
        return None if only is None else select(self.store.paths(), only)

    def text(self, document: str) -> str:
        """The text that was read from one document."""
        paths = self.select(document) or []
        if len(paths) > 1:
            raise InputError(f"{document!r} matches {len(paths)} documents, such as {paths[0]} and {paths[1]}.")
        return self.store.text(paths[0])

    def require_passages(self) -> None:
        if self.store.is_empty():
            raise StoreError(f"The index at {self.path} is empty. Add documents with `candor ingest FOLDER`.")

    def candidates(self, query: str, count: int, paths: Sequence[str] | None = None) -> list[Passage]:
        """The best passages by the fused ranks of FAISS and BM25. Copies of a passage count once."""
        with self.store.database.transaction():
            depth = max(count, _FUSED)
            fused: Counter[int] = Counter()
            for ranking in (self.nearest(query, depth, paths), self.store.search_keywords(query, depth, paths)):
                for rank, text_id in enumerate(ranking):
                    fused[text_id] += 1_000_000 // (_RANK_OFFSET + rank)
            found = (self.store.passage_holding(text_id, paths) for text_id, _ in fused.most_common(count))
            return [passage for passage in found if passage]

    def nearest(self, query: str, count: int, paths: Sequence[str] | None = None) -> list[int]:
        among = None if paths is None else self.store.text_ids(paths)
        return self._vectors.search(self.embedder.embed_query(query), count, among)

    def similarities(self, query: str, passages: Sequence[Passage]) -> list[float]:
        """The cosine of each passage with the query, or 0 for one that has since been removed."""
        asked, stored = self.embedder.embed_query(query), (self.store.vector_of(each.searchable) for each in passages)
        return [float(each @ asked) if each.size else 0.0 for each in stored]

    def copy_to(self, path: str | os.PathLike[str]) -> None:
        """Writes the whole index into a new folder, as of one moment, also while documents are being added."""
        if (folder := Path(path).expanduser()).exists():
            raise StoreError(f"The index cannot be copied to {folder}: that exists already. Name a new folder.")
        database, files = self.store.database, [*self.path.glob("vectors-*.faiss"), *map(self.path.joinpath, RATINGS)]
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            # A removal waits for the transaction to end before it deletes an upload's file.
            with TemporaryDirectory(dir=folder.parent, prefix="partial-copy-") as draft, database.transaction():
                Path(draft, UPLOADS).mkdir()
                for file in (*files, *filter(None, map(self.files.upload, self.store.paths()))):
                    with suppress(FileNotFoundError):
                        shutil.copyfile(file, draft / file.relative_to(self.path))
                database.copy_to(Path(draft))
                Path(draft).rename(folder)
        except OSError as error:
            raise StoreError(f"The index cannot be copied to {folder}: {error.strerror}.") from error

    def recover(self) -> None:
        """Finishes what a kill, a move or an earlier format has left to do, if the index can be written to just now."""
        database = self.store.database
        with suppress(StoreError, OSError):
            undone = database.get("untidy") or database.get("discards") or self.scratch.exists()
            if (undone or database.get("home") != self.path.as_uri()) and not database.read_only:
                with self._writer.acquire(timeout=0), self.writing():
                    pass

    @contextmanager
    def writing(self) -> Iterator[Store]:
        """Holds the index's one place for a writer, waiting for it if need be. Readers carry on meanwhile."""
        home = self.store.database.get("home")  # This fails if the folder is gone, which the lock would make anew.
        try:
            self._writer.acquire(timeout=0)
        except Timeout:
            log.warning("Another program is writing to the index at %s. Waiting for it to finish.", self.path)
            self._writer.acquire()
        except OSError as error:
            raise StoreError(f"The index at {self.path} cannot be written to: {error.strerror}.") from error
        try:
            self.store.upgrade()
            if home != self.path.as_uri():
                self.files.rehome()
            self._vectors.drop_if_ahead()
            yield self.store
            self._vectors.save(purge=bool(self.store.database.get("untidy")))
            self.store.tidy()
            self.files.sweep()
            # Whatever stays in the log would be laid over a backup that is put in the file's place.
            for pragma in ("busy_timeout = 0", "wal_checkpoint(TRUNCATE)", "busy_timeout = 30000"):
                self.store.database.rows(f"PRAGMA {pragma}")
        finally:
            shutil.rmtree(self.scratch, ignore_errors=True)
            self._writer.release()

    def remove(self, documents: str | Sequence[str]) -> list[str]:
        """Erases documents from the index's files, and returns their paths. Only an upload's own file is deleted.

        A name that fits more than one file or folder is refused.
        """
        with self.writing() as store, store.database.transaction(write=True):
            paths = select(store.paths(), documents, one_place=True)
            for path in paths:
                if file := self.files.upload(path):
                    self.files.discard(file)
                store.remove(path)
        return paths


def recorded_name(model: str) -> str:
    """A model's name, as it holds from any working folder."""
    return str(Path(model).resolve()) if Path(model).is_dir() else model
