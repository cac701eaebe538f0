"""Documents, passages and their vectors in SQLite, which is the truth: all else is rebuilt from it."""

import hashlib
import json
import os
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple, replace
from itertools import islice
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from qa.index import keywords
from qa.index.database import Database
from qa.index.keywords import Scope, indexed_form
from qa.index.records import Document, Passage

Embed = Callable[[Sequence[str]], NDArray[np.float32]]
Stored = tuple[NDArray[np.int64], NDArray[np.float32]]
"""The ids of texts, and their vectors."""
T = TypeVar("T")

_DOCUMENTS = "SELECT path, state, reason, digest, stamp, passages FROM documents"
_PASSAGES = """SELECT d.path, t.text, p.quote, p.start, p.page, p.place, p.title, p.heading, p.section, p.cells
    FROM passages p JOIN documents d ON d.id = p.document JOIN texts t ON t.id = p.text"""
_TEXTS_OF = """SELECT p.text FROM documents d JOIN passages p ON p.document = d.id
    WHERE d.path IN (SELECT value FROM json_each(?))"""


class Store:
    def __init__(self, database: Database) -> None:
        self.database = database
        self._filtered: tuple[object, NDArray[np.int64]] = (None, np.zeros(0, np.int64))

    def documents(self) -> list[Document]:
        return [Document(*row) for row in self.database.rows(f"{_DOCUMENTS} ORDER BY path")]

    def documents_in(self, folder: str) -> list[Document]:
        stem = folder.rstrip(os.sep)
        rows = self.database.rows(
            f"{_DOCUMENTS} WHERE path > ? AND path < ?", stem + os.sep, stem + chr(ord(os.sep) + 1)
        )
        return [Document(*row) for row in rows]

    def paths(self) -> list[str]:
        return [path for (path,) in self.database.rows("SELECT path FROM documents ORDER BY path")]

    def count_documents(self) -> int:
        return int(self.database.value("SELECT count(*) FROM documents"))

    def document(self, path: str) -> Document | None:
        return self._first_document("path = ?", path)

    def with_digest(self, digest: str) -> Document | None:
        """A document whose text was read from the same bytes."""
        return self._first_document("digest = ? AND passages > 0", digest)

    def _first_document(self, where: str, value: str) -> Document | None:
        rows = self.database.rows(f"{_DOCUMENTS} WHERE {where} LIMIT 1", value)
        return Document(*rows[0]) if rows else None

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
        """A passage with this text, among the given documents if any. Of copies, the one that was stored last."""
        query = f"""{_PASSAGES} WHERE p.text = ?1 AND (?2 IS NULL OR +d.path IN (SELECT value FROM json_each(?2)))
            ORDER BY p.document DESC, p.id LIMIT 1"""
        rows = self.database.rows(query, text_id, None if paths is None else json.dumps(paths))
        return _passage(rows[0]) if rows else None

    def text_ids(self, paths: Sequence[str]) -> NDArray[np.int64]:
        """Of the texts in these documents, in rising order. The last result is kept, as each search asks again."""
        with self.database.transaction():
            (known, ids), asked = self._filtered, (self.database.get("revision"), tuple(paths))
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

    def has_text(self, text: str) -> bool:
        return self.database.value("SELECT 1 FROM texts WHERE key = ?", key_of(text)) is not None

    def has_word(self, word: str) -> bool:
        query = "SELECT 1 FROM keywords WHERE keywords MATCH ? LIMIT 1"
        return any(self.database.value(query, phrase) for phrase in keywords.phrases_of(word))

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

    def put(self, document: Document, text: str, passages: Iterable[Passage], embed: Embed) -> None:
        """Stores a document in place of any of that path, wholly or not at all. Only new texts are embedded."""
        with self.database.transaction(write=True) as connection:
            old_texts = self._unlink(document.document)
            row = connection.execute("INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?, ?)", astuple(document))
            connection.execute("INSERT INTO contents VALUES (?, ?)", (row.lastrowid, text))
            count = 0
            for batch in _batches(passages, 64):
                ids = self._text_ids_for([passage.searchable for passage in batch], embed)
                rows = [(row.lastrowid, text_id, *_columns(each)) for text_id, each in zip(ids, batch, strict=True)]
                connection.executemany("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
                count += len(batch)
            connection.execute("UPDATE documents SET passages = ? WHERE id = ?", (count, row.lastrowid))
            self._drop_unused(old_texts)

    def update(self, document: Document) -> None:
        """Changes a stored document's state, reason and stamp, and keeps its text."""
        query = "UPDATE documents SET state = ?, reason = ?, stamp = ? WHERE path = ?"
        self.database.rows(query, document.state, document.reason, document.stamp, document.document)

    def remove(self, path: str) -> None:
        with self.database.transaction(write=True):
            self._drop_unused(self._unlink(path))

    def tidy(self) -> None:
        """Erases what is left of removed text: its terms in the keyword table, and its pages in the log."""
        if not self.database.get("untidy"):
            return
        self.database.rows("INSERT INTO keywords (keywords) VALUES ('optimize')")
        if not self.database.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            self.database.set(untidy=0)

    def reembed(self, embedder: str, embed: Embed) -> Iterator[float]:
        """Replaces every vector, and yields the share that is done. Run it to its end inside one transaction."""
        self.database.set(embedder=embedder, embedding=uuid.uuid4().hex[:12], untidy=1)
        ids = self.text_ids_after(0).tolist()
        for number, batch in enumerate(_batches(ids, 64)):
            yield number * 64 / len(ids)
            texts = [self.database.value("SELECT text FROM texts WHERE id = ?", each) for each in batch]
            for each, vector in zip(batch, embed(texts), strict=True):
                self.database.rows("UPDATE texts SET vector = ? WHERE id = ?", vector.astype("<f2").tobytes(), each)

    def _text_ids_for(self, texts: Sequence[str], embed: Embed) -> list[int]:
        keys = {text: key_of(text) for text in texts}
        ids = {text: self.database.value("SELECT id FROM texts WHERE key = ?", key) for text, key in keys.items()}
        new = [text for text, text_id in ids.items() if text_id is None]
        for text, vector in zip(new, embed(new) if new else [], strict=True):
            insert = "INSERT INTO texts VALUES (NULL, ?, ?, ?) RETURNING id"
            ids[text] = self.database.value(insert, keys[text], text, vector.astype("<f2").tobytes())
            self.database.rows("INSERT INTO keywords (rowid, terms) VALUES (?, ?)", ids[text], indexed_form(text))
        return [ids[text] for text in texts]

    def _unlink(self, path: str) -> list[int]:
        """Deletes a document and returns the ids of the texts that it used."""
        ids: list[int] = self._ids(_TEXTS_OF, json.dumps([path])).tolist()
        if self.database.rows("DELETE FROM documents WHERE path = ? RETURNING id", path):
            self.database.set(untidy=1)
        self.database.set(revision=self.database.get("revision") + 1)
        return ids

    def _drop_unused(self, ids: Iterable[int]) -> None:
        unused = (
            "DELETE FROM texts WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM passages WHERE text = ?1) RETURNING text"
        )
        forget = "INSERT INTO keywords (keywords, rowid, terms) VALUES ('delete', ?, ?)"
        for text_id in ids:
            if (text := self.database.value(unused, text_id)) is not None:
                self.database.rows(forget, text_id, indexed_form(text))


def key_of(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()[:16]


def _batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def _columns(passage: Passage) -> tuple[object, ...]:
    quote = None if passage.quote == passage.text else passage.quote
    cells = json.dumps(passage.cells, ensure_ascii=False) if passage.cells else None
    return quote, passage.start, passage.page, passage.place, passage.title, passage.heading, passage.section, cells


def _passage(row: Any) -> Passage:
    path, searchable, quote, *place, cells = row
    passage = Passage(path, "", "", *place)
    text = searchable.removeprefix(passage.lead)
    return replace(passage, text=text, quote=quote or text, cells=tuple(map(tuple, json.loads(cells or "[]"))))
