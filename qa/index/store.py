"""Documents, passages and their vectors in SQLite, which is the truth: all else is rebuilt from it."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qa.index import keywords
from qa.index.database import Database, new_token
from qa.index.keywords import Scope, indexed_form
from qa.index.records import Document, Passage

Stored = tuple[NDArray[np.int64], NDArray[np.float32]]
"""The ids of texts, and their vectors."""

_PASSAGES = """SELECT d.path, t.text, p.quote, p.start, p.page, p.place, p.title, p.heading, p.section, p.cells
    FROM passages p JOIN documents d ON d.id = p.document JOIN texts t ON t.id = p.text"""
_TEXTS_OF = """SELECT p.text FROM documents d JOIN passages p ON p.document = d.id
    WHERE d.path IN (SELECT value FROM json_each(?))"""
ADD_TERMS = "INSERT INTO keywords (rowid, terms) VALUES (?, ?)"
_DELETE_TERMS = "INSERT INTO keywords (keywords, rowid, terms) VALUES ('delete', ?, ?)"


class Store:
    def __init__(self, database: Database) -> None:
        self.database = database
        self._filtered: tuple[object, NDArray[np.int64]] = (None, np.zeros(0, np.int64))

    def documents(self, where: str = "1", *values: object) -> list[Document]:
        # Format 1 lacks the last columns, whose defaults then hold.
        rows = self.database.rows(f"SELECT * FROM documents WHERE {where} ORDER BY path", *values)
        return [Document(*row[1:]) for row in rows]

    def paths(self) -> list[str]:
        return [path for (path,) in self.database.rows("SELECT path FROM documents ORDER BY path")]

    def document(self, path: str) -> Document | None:
        return next(iter(self.documents("path = ?", path)), None)

    def state(self) -> object:
        """Differs whenever a text or a vector may."""
        return self.database.get("embedding"), self.database.get("revision")

    def is_empty(self) -> bool:
        return self.database.value("SELECT 1 FROM passages LIMIT 1") is None

    def text(self, path: str) -> str:
        query = "SELECT text FROM contents JOIN documents d ON d.id = document WHERE path = ?"
        return str(self.database.value(query, path) or "")

    def passages(self, path: str, section: int | None = None, limit: int = -1) -> list[Passage]:
        """The passages of a document, or of one section of it, in order."""
        where, values = ("d.path = ?", [path]) if section is None else ("d.path = ? AND p.section = ?", [path, section])
        query = f"{_PASSAGES} WHERE {where} ORDER BY p.section, p.start, p.id LIMIT ?"
        return [_passage(row) for row in self.database.rows(query, *values, limit)]

    def passage_holding(self, text_id: int, paths: Sequence[str] | None) -> Passage | None:
        """A passage with this text, among the given documents if any. Of copies, the last that is not stale."""
        query = f"""{_PASSAGES} WHERE p.text = ?1 AND (?2 IS NULL OR +d.path IN (SELECT value FROM json_each(?2)))
            ORDER BY d.state = 'stale', p.document DESC, p.id LIMIT 1"""
        rows = self.database.rows(query, text_id, None if paths is None else json.dumps(paths))
        return _passage(rows[0]) if rows else None

    def text_ids(self, paths: Sequence[str]) -> NDArray[np.int64]:
        """Of the texts in these documents, in rising order. The last result is kept, as each search asks again."""
        with self.database.transaction():
            (known, ids), asked = self._filtered, (self.state(), tuple(paths))
            if known != asked:
                self._filtered = asked, (ids := self._ids(_TEXTS_OF, json.dumps(paths)))
        return ids

    def text_ids_after(self, last: int) -> NDArray[np.int64]:
        """Ids only ever rise, so these are the texts that were stored since."""
        # For all of them, the narrow index of keys is a far shorter read than the table.
        return self._ids(f"SELECT id FROM texts WHERE {'id' if last else '+id'} > ?", last)

    def last_text_id(self) -> int:
        return int(self.database.value("SELECT seq FROM sqlite_sequence WHERE name = 'texts'") or 0)

    def _ids(self, query: str, *values: object) -> NDArray[np.int64]:
        listed = self.database.value(f"WITH found (id) AS ({query}) SELECT json_group_array(id) FROM found", *values)
        return np.unique(np.array(json.loads(listed), dtype=np.int64))

    def vectors(self, ids: Sequence[int]) -> Stored:
        """Those of these texts that are stored, in rising order of id."""
        query = "SELECT id, vector FROM texts WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id"
        rows = self.database.rows(query, json.dumps(ids))
        vectors = np.frombuffer(b"".join(blob for _, blob in rows), dtype="<f2").reshape(len(rows), -1 if rows else 0)
        return np.array([text_id for text_id, _ in rows], dtype=np.int64), vectors.astype(np.float32)

    def vector_of(self, text: str) -> NDArray[np.float16]:
        """Empty if the text is not stored."""
        return np.frombuffer(self.database.value("SELECT vector FROM texts WHERE key = ?", key_of(text)) or b"", "<f2")

    def has_word(self, word: str) -> bool:
        query = "SELECT 1 FROM keywords WHERE keywords MATCH ? LIMIT 1"
        return any(self.database.value(query, phrase) for phrase in keywords.phrases_of(word, self.database.format))

    def search_keywords(self, query: str, count: int, paths: Sequence[str] | None = None) -> list[int]:
        """The ids of the texts that BM25 ranks highest."""
        scope = Scope(total := self.last_text_id())
        if paths is not None:
            if not len(ids := self.text_ids(paths)):
                return []
            first, last = int(ids[0]), int(ids[-1])
            scope = Scope(len(ids), "rowid BETWEEN ? AND ?", (first, last))
            if last - first >= len(ids):
                listed = f"{scope.condition} AND +rowid IN (SELECT value FROM json_each(?))"
                scope = Scope(len(ids), listed, (first, last, json.dumps(ids.tolist())))
        return keywords.search(self.database, query, count, scope, total)

    @contextmanager
    def replacing(self, path: str) -> Iterator[sqlite3.Connection]:
        """A transaction that deletes a document, and at its end those of its texts that nothing has taken up."""
        unused = "id = ?1 AND NOT EXISTS (SELECT 1 FROM passages WHERE text = ?1)"
        with self.database.transaction(write=True) as connection:
            ids = self._ids(_TEXTS_OF, json.dumps([path])).tolist()
            if self.database.rows("DELETE FROM documents WHERE path = ? RETURNING id", path):
                self.database.set(untidy=1)
            self.database.set(revision=new_token())
            yield connection
            for text_id in ids:
                for (text,) in self.database.rows(f"DELETE FROM texts WHERE {unused} RETURNING text", text_id):
                    connection.execute(_DELETE_TERMS, (text_id, indexed_form(text)))

    def remove(self, path: str) -> None:
        with self.replacing(path):
            pass

    def tidy(self) -> None:
        """Erases what is left of removed text: its terms in the keyword table, and its pages in the log."""
        if not self.database.get("untidy"):
            return
        self.database.rows("INSERT INTO keywords (keywords) VALUES ('optimize')")
        if not self.database.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            self.database.set(untidy=0)

    def upgrade(self) -> None:
        """Brings an index of format 1 to this one, wholly or not at all."""
        if self.database.format > 1:
            return
        with self.database.transaction(write=True) as connection:
            connection.execute("ALTER TABLE documents ADD COLUMN reader INTEGER NOT NULL DEFAULT 1")
            connection.execute("ALTER TABLE documents ADD COLUMN volume TEXT")
            for text_id, text in connection.execute("SELECT id, text FROM texts"):
                if not text.isascii() and (old := indexed_form(text, 1)) != (new := indexed_form(text)):
                    connection.execute(_DELETE_TERMS, (text_id, old))
                    connection.execute(ADD_TERMS, (text_id, new))
            connection.execute("PRAGMA user_version = 2")


def key_of(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()[:16]


def _passage(row: Any) -> Passage:
    path, searchable, quote, *place, cells = row
    passage = Passage(path, "", "", *place)
    text = searchable.removeprefix(passage.lead)
    return replace(passage, text=text, quote=quote or text, cells=tuple(map(tuple, json.loads(cells or "[]"))))
