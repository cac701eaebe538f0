"""The index's SQLite file: its format, and transactions on it."""

import os
import sqlite3
import threading
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from qa.errors import StoreError

FORMAT = 2
FILE = "index.sqlite"

# A text is stored, embedded and searched once, however many passages hold it, so copies cannot crowd a ranking.
_SCHEMA = (
    "CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID",
    """CREATE TABLE documents (
        id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, state TEXT NOT NULL, reason TEXT,
        digest TEXT NOT NULL, stamp TEXT, passages INTEGER NOT NULL, reader INTEGER NOT NULL, volume TEXT)""",
    "CREATE INDEX documents_by_digest ON documents (digest)",
    "CREATE TABLE contents (document INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE, text TEXT NOT NULL)",
    """CREATE TABLE texts (
        id INTEGER PRIMARY KEY AUTOINCREMENT, key BLOB NOT NULL UNIQUE, text TEXT NOT NULL, vector BLOB NOT NULL)""",
    """CREATE TABLE passages (
        id INTEGER PRIMARY KEY, document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
        text INTEGER NOT NULL REFERENCES texts, quote TEXT, start INTEGER NOT NULL, page INTEGER, place TEXT,
        title TEXT NOT NULL, heading TEXT NOT NULL, section INTEGER NOT NULL, cells TEXT)""",
    "CREATE INDEX passages_by_document ON passages (document, section, start)",
    "CREATE INDEX passages_by_text ON passages (text)",
    "CREATE VIRTUAL TABLE keywords USING fts5(terms, content='', tokenize='porter unicode61 remove_diacritics 2')",
    f"PRAGMA user_version = {FORMAT}",
)


def new_token() -> str:
    """Names a state. Unlike a count, it is not reached again by a copy that goes its own way."""
    return uuid.uuid4().hex[:12]


class Database:
    """One connection per thread, so that readers wait neither for each other nor for a writer."""

    def __init__(self, folder: Path, embedder: str) -> None:
        """`embedder` is recorded only if the index is new."""
        self._folder, self._file = folder, folder / FILE
        self._local = threading.local()
        self.read_only = not os.access(folder, os.W_OK)
        if not self.format:
            self._create(embedder)

    @property
    def format(self) -> int:
        return int(self.value("PRAGMA user_version"))

    def _create(self, embedder: str) -> None:
        self.value("PRAGMA journal_mode = WAL")
        with self.transaction(write=True) as connection:
            if not self.format:
                for statement in _SCHEMA:
                    connection.execute(statement)
                self.set(embedder=embedder, embedding=new_token())

    def _connection(self) -> sqlite3.Connection:
        connection: sqlite3.Connection | None = getattr(self._local, "connection", None)
        if connection and connection.in_transaction:
            return connection
        options = self._options()
        if not connection or options != self._local.options:
            address = f"{self._file.as_uri()}?{options}"
            connection = sqlite3.connect(address, timeout=30, isolation_level=None, uri=True)
            if (found := connection.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
                raise StoreError(
                    f"The index at {self._folder} has format {found}, from a newer Candor; this one reads up to "
                    f"{FORMAT}. Upgrade Candor to open it."
                )
            for pragma in ("foreign_keys = ON", "secure_delete = ON", "synchronous = NORMAL"):
                connection.execute(f"PRAGMA {pragma}")
            self._local.connection, self._local.options = connection, options
        return connection

    def _options(self) -> str:
        """The file's own facts are part of them, so that one which was replaced is opened again."""
        try:
            facts = self._file.stat()
        except OSError as error:
            cause = "it was moved or deleted" if isinstance(error, FileNotFoundError) else error.strerror
            raise StoreError(f"The index at {self._folder} cannot be read: {cause}.") from error
        # Where no log can be made and none is there, SQLite reads a file only if told that it never changes.
        immutable = self.read_only and not (self._folder / f"{FILE}-wal").exists()
        version = f"{facts.st_dev}-{facts.st_ino}-{facts.st_mtime_ns}"
        return f"mode={'ro' if self.read_only else 'rw'}&immutable={int(immutable)}&version={version}"

    def copy_to(self, folder: Path) -> None:
        """Writes the database as it is at one moment."""
        with self._explained(), closing(sqlite3.connect(folder / FILE)) as target:
            self._connection().backup(target)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            name = getattr(error, "sqlite_errorname", "")
            if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                advice = "Restore it from a copy, or ingest into a new folder."
            elif name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
                advice = "Make room on the disk and run the command again; what was stored before is kept."
            elif name.startswith("SQLITE_BUSY"):
                advice = "Another program is writing to it; try again when that is done."
            else:
                advice = "Check that the folder is yours to write to."
            raise StoreError(f"The index at {self._folder} cannot be used: {error}. {advice}") from error

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """All that is read inside is of one moment, and all that is written lands together or not at all."""
        with self._explained():
            connection = self._connection()
            if connection.in_transaction:
                yield connection
                return
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            try:
                yield connection
                connection.commit()
            finally:
                connection.rollback()

    def rows(self, query: str, *parameters: object) -> list[Any]:
        with self._explained():
            return self._connection().execute(query, parameters).fetchall()

    def value(self, query: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        found = self.rows(query, *parameters)
        return found[0][0] if found else None

    def get(self, key: str) -> Any:
        return self.value("SELECT value FROM meta WHERE key = ?", key)

    def set(self, **values: object) -> None:
        for key, value in values.items():
            self.rows("INSERT OR REPLACE INTO meta VALUES (?, ?)", key, value)
