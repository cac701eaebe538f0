"""What takes over in a large collection, with its thresholds lowered."""

import os
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest import add_text
from ingest.storing import put
from qa import Document, Index, Passage, StoreError
from qa.index import keywords, vectors

pytestmark = pytest.mark.usefixtures("embedder")


def fill(index, names, random_numbers):
    def embed(texts):
        rows = random_numbers.normal(size=(len(texts), 64)) + 6 * np.eye(64)[random_numbers.integers(0, 20, len(texts))]
        return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)

    with index.writing() as store:
        for name in names:
            put(store, Document(name), "", [Passage(name, f"{name} {n}", "") for n in range(100)], embed)


def recall(index, paths=None):
    ids, rows = index.store.vectors(
        (index.store.text_ids_after(0) if paths is None else index.store.text_ids(paths)).tolist()
    )
    among = None if paths is None else ids
    shares = []
    for query in rows[:: len(rows) // 20]:
        found = index._vectors.search(query, 10, among)
        assert len(found) == 10
        assert set(found) <= set(ids)
        shares.append(len(set(found) & set(ids[np.argsort(-rows @ query)[:10]])) / 10)
    return np.mean(shares)


@pytest.fixture
def small_thresholds(monkeypatch):
    for name, value in {"CLUSTERED_FROM": 2000, "_SCANNED_AT_LEAST": 800, "_MOST_OUTSIDE_FILE": 300}.items():
        monkeypatch.setattr(vectors, name, value)


def test_clusters_take_over_as_it_grows_and_find_what_a_full_scan_does(tmp_path, small_thresholds):
    index, random_numbers = Index(tmp_path), np.random.default_rng(0)
    reader = Index(tmp_path)
    fill(index, [f"a{n}" for n in range(10)], random_numbers)
    assert (recall(reader), hasattr(reader._vectors._older, "nlist")) == (1, False)
    fill(index, [f"b{n}" for n in range(30)], random_numbers)
    assert recall(reader) >= 0.95
    assert reader._vectors._older.nlist > 100
    assert min(recall(reader, [f"b{n}" for n in range(size)]) for size in (1, 8, 25)) >= 0.95
    index.remove([f"b{n}" for n in range(10)])
    assert recall(reader) >= 0.95
    assert reader._vectors._older.ntotal == 3000


def test_adding_a_little_leaves_the_file_alone_and_is_found(tmp_path, small_thresholds):
    fill(index := Index(tmp_path), [f"a{n}" for n in range(25)], np.random.default_rng(0))
    before = list(tmp_path.glob("*.faiss"))
    add_text(index, "new", "Owls hoot.")
    assert list(tmp_path.glob("*.faiss")) == before
    assert index.store.passage_holding(Index(tmp_path).nearest("owls hoot", 1)[0], None).document == "new"


def test_texts_that_were_removed_a_moment_ago_do_not_crowd_out_the_rest(tmp_path):
    fill(index := Index(tmp_path), [f"a{n}" for n in range(9)], np.random.default_rng(0))
    for n in range(8):
        index.store.remove(f"a{n}")
    assert recall(index) == 1


WORDS = [f"w{n}x" for n in range(300)]


@pytest.fixture(scope="module")
def wordy(tmp_path_factory):
    index, chance = Index(tmp_path_factory.mktemp("wordy")), random.Random(0)
    texts = [" ".join(chance.choices(WORDS, [1 / (n + 1) for n in range(300)], k=12)) for _ in range(1500)]
    with index.writing() as store:
        put(store, Document("a"), "", [Passage("a", text, "") for text in texts], lambda some: np.ones((len(some), 4)))
    return index


@given(common=st.sets(st.sampled_from(WORDS[:10]), max_size=4), rare=st.sets(st.sampled_from(WORDS[150:]), max_size=2))
def test_a_bounded_keyword_search_keeps_the_order_of_the_texts_that_it_scores(wordy, common, rare):
    query = " ".join(sorted(common | rare))
    whole = wordy.store.search_keywords(query, 9999)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(keywords, "MOST_SCORED", 100)
        bounded = wordy.store.search_keywords(query, 10)
    assert len(bounded) == min(10, len(whole)) or common
    assert bool(bounded) == bool(whole)
    holders = set(wordy.store.search_keywords(" ".join(rare), 9999))
    assert [each for each in bounded if each in holders] == [e for e in whole if e in holders][
        : len(holders & {*bounded})
    ]
    assert holders.intersection(whole[:10]) <= set(bounded)


def test_a_read_only_folder_is_searched_unwritten_and_follows_its_source(index_of, tmp_path, monkeypatch):
    source = index_of(a="Otters swim.")
    source.copy_to(folder := tmp_path / "replica")
    files = sorted(folder.iterdir())
    with monkeypatch.context() as patch:
        patch.setattr(os, "access", lambda *_: False)
        replica = Index(folder, create=False)
    assert [each.document for each in replica.candidates("otters", 3)] == ["a"]
    assert sorted(folder.iterdir()) == files
    with pytest.raises(StoreError, match="cannot be"):
        add_text(replica, "b", "Owls hoot.")
    add_text(source, "b", "Owls hoot.")
    source.copy_to(tmp_path / "next")
    (tmp_path / "next" / "index.sqlite").replace(folder / "index.sqlite")
    assert replica.candidates("owls hoot", 1)[0].document == "b"
