"""Writes documents and their passages into an index. Call these while you hold `Index.writing`."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple
from itertools import batched

import numpy as np
from numpy.typing import NDArray

from qa.index.database import new_token
from qa.index.keywords import indexed_form
from qa.index.records import Document, Passage
from qa.index.store import ADD_TERMS, Store, key_of

Embed = Callable[[Sequence[str]], NDArray[np.float32]]

_AT_ONCE = 64


def put(store: Store, document: Document, text: str, passages: Iterable[Passage], embed: Embed) -> None:
    """Stores a document in place of any of that path, wholly or not at all. Only new texts are embedded."""
    with store.replacing(document.document) as connection:
        row = connection.execute("INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", astuple(document))
        connection.execute("INSERT INTO contents VALUES (?, ?)", (row.lastrowid, text))
        count = 0
        for batch in batched(passages, _AT_ONCE, strict=False):
            ids = _text_ids(store, [passage.searchable for passage in batch], embed)
            rows = [(row.lastrowid, text_id, *_columns(each)) for text_id, each in zip(ids, batch, strict=True)]
            connection.executemany("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
            count += len(batch)
        connection.execute("UPDATE documents SET passages = ? WHERE id = ?", (count, row.lastrowid))


def update(store: Store, document: Document) -> None:
    """Changes a stored document's entry. Its text stays, and with it the digest and the count of passages."""
    query = "UPDATE documents SET state = ?2, reason = ?3, stamp = ?5, reader = ?7, volume = ?8 WHERE path = ?1"
    store.database.rows(query, *astuple(document))


def reembed(store: Store, embedder: str, embed: Embed) -> Iterator[float]:
    """Replaces every vector, and yields the share that is done. Run it to its end inside one transaction."""
    database, ids = store.database, store.text_ids_after(0).tolist()
    database.set(embedder=embedder, embedding=new_token(), untidy=1)
    for number, batch in enumerate(batched(ids, _AT_ONCE, strict=False)):
        yield number * _AT_ONCE / len(ids)
        texts = [database.value("SELECT text FROM texts WHERE id = ?", each) for each in batch]
        for each, vector in zip(batch, embed(texts), strict=True):
            database.rows("UPDATE texts SET vector = ? WHERE id = ?", vector.astype("<f2").tobytes(), each)


def id_of(store: Store, text: str) -> int | None:
    """None if the text is not stored."""
    found: int | None = store.database.value("SELECT id FROM texts WHERE key = ?", key_of(text))
    return found


def _text_ids(store: Store, texts: Sequence[str], embed: Embed) -> list[int | None]:
    ids = {text: id_of(store, text) for text in texts}
    new = [text for text, text_id in ids.items() if text_id is None]
    for text, vector in zip(new, embed(new) if new else [], strict=True):
        insert = "INSERT INTO texts VALUES (NULL, ?, ?, ?) RETURNING id"
        ids[text] = store.database.value(insert, key_of(text), text, vector.astype("<f2").tobytes())
        store.database.rows(ADD_TERMS, ids[text], indexed_form(text))
    return [ids[text] for text in texts]


def _columns(passage: Passage) -> tuple[object, ...]:
    quote = None if passage.quote == passage.text else passage.quote
    cells = json.dumps(passage.cells, ensure_ascii=False) if passage.cells else None
    return quote, passage.start, passage.page, passage.place, passage.title, passage.heading, passage.section, cells
