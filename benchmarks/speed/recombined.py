"""Large indexes made without embedding them.

Each made-up passage is the start of one real passage and the end of another. Its vector is theirs, mixed in the same
proportion, with noise. Two sets' real passages stand among them, so that their questions can be answered.
"""

import shutil
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from benchmarks.sets import Sets
from ingest.storing import put
from qa import Document, Index, Passage

ASKED = ("wiki", "forum")
SOURCES = ("papers", "health", "two-hop", "yes-no", "stories", "manual", "search")
_PER_DOCUMENT = 100
_NOISE = 0.25
"""The length of the noise, against the vector's own."""

Vectors = NDArray[np.float32]


def recombined(sets: Sets, size: int) -> Index:
    """An index of about `size` passages. It is kept in the work folder."""
    folder, draft = sets.work / f"recombined-{size}", sets.work / "recombined.partial"
    if not folder.exists():
        shutil.rmtree(draft, ignore_errors=True)
        with Index(draft).writing() as store:
            store.database.rows("PRAGMA cache_size = -1000000")
            with store.database.transaction(write=True):
                for name, passages, vectors in _documents(sets, size):
                    by_text = dict(zip((each.searchable for each in passages), vectors, strict=True))
                    put(store, Document(name), "", passages, lambda texts: np.array([by_text[each] for each in texts]))  # noqa: B023
            store.database.rows("PRAGMA wal_checkpoint(TRUNCATE)")
        draft.rename(folder)
    return Index(folder)


def _real(sets: Sets, names: Sequence[str]) -> tuple[list[Passage], Vectors]:
    passages, vectors = [], []
    for store in (sets.index(name).store for name in names):
        ids, rows = store.vectors(store.text_ids_after(0).tolist())
        passages += [each for text_id in ids.tolist() if (each := store.passage_holding(text_id, None))]
        vectors.append(rows)
    return passages, np.concatenate(vectors)


def _documents(sets: Sets, size: int) -> Iterator[tuple[str, list[Passage], Vectors]]:
    passages, vectors = _real(sets, ASKED)
    for name in dict.fromkeys(each.document for each in passages):
        own = [number for number, each in enumerate(passages) if each.document == name]
        yield name, [passages[number] for number in own], vectors[own]
    count = (size - len(passages)) // _PER_DOCUMENT
    passages, vectors = _real(sets, SOURCES)
    words, random = [each.text.split() for each in passages], np.random.default_rng(0)
    for number in range(count):
        # A document keeps to one stretch of the sources, as a real one keeps to a subject.
        first = (random.integers(len(words)) + random.integers(200, size=_PER_DOCUMENT)) % len(words)
        second, share = random.integers(len(words), size=_PER_DOCUMENT), random.uniform(0.5, 0.9, _PER_DOCUMENT)
        mixed = share[:, None] * vectors[first] + (1 - share[:, None]) * vectors[second]
        mixed += random.normal(0, _NOISE / np.sqrt(mixed.shape[1]), mixed.shape)
        texts = (
            " ".join(words[a][: int(part * len(words[a])) + 1] + words[b][int(part * len(words[b])) :])
            for a, b, part in zip(first, second, share, strict=True)
        )
        name = f"/made/{number % 10}/{number}.txt"
        made = [Passage(name, text, text, section=place) for place, text in enumerate(texts)]
        yield name, made, (mixed / np.linalg.norm(mixed, axis=1, keepdims=True)).astype(np.float32)
