"""A million passages: vector search against an exact flat one, and answering and adding against 10,000."""

import tempfile
import time
from argparse import Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean, median
from typing import Any
from unittest.mock import patch

import faiss
import numpy as np

from benchmarks.processes import CANDOR, seconds_of
from benchmarks.sets import CORE, Sets, show
from benchmarks.speed.answers import timed
from benchmarks.speed.recombined import ASKED, recombined
from qa import Answerer, Index
from qa.index import keywords
from qa.index.vectors import Vectors

_FILTERS = {"a tenth": "/made/3/*", "ten documents": "/made/?/12?.txt"}


def _each(search: Callable[[Any], Sequence[int]], queries: Sequence[Any]) -> tuple[list[set[int]], float]:
    """What each query finds, and the median milliseconds."""
    search(queries[0])
    found, times = [], []
    for query in queries:
        started = time.perf_counter()
        found.append(set(search(query)))
        times.append(1000 * (time.perf_counter() - started))
    return found, median(times)


def _compare(
    name: str, ours: Callable[[Any], Sequence[int]], exact: Callable[[Any], Sequence[int]], queries: Sequence[Any]
) -> None:
    (found, fast), (wanted, slow) = _each(ours, queries), _each(exact, queries)
    recall = fmean(len(one & other) / len(other) for one, other in zip(found, wanted, strict=True) if other)
    show(name, {"candor_ms": fast, "exact_ms": slow, "times_faster": slow / fast, "recall_at_20": recall})


def _vector_search(index: Index, questions: Sequence[str]) -> None:
    ids = index.store.text_ids_after(0)
    queries = [index.embedder.embed_query(each) for each in questions]
    flat: Any = faiss.IndexIDMap(faiss.IndexFlatIP(len(queries[0])))
    for start in range(0, len(ids), 50_000):
        flat.add_with_ids(*index.store.vectors(ids[start : start + 50_000].tolist())[::-1])
    vectors = Vectors(index.path, index.store)

    def compare(name: str, among: Any) -> None:
        parameters = faiss.SearchParameters()
        parameters.sel = selector = None if among is None else faiss.IDSelectorBatch(among)  # noqa: F841 - kept alive
        _compare(
            f"million, vectors, {name}",
            lambda query: vectors.search(query, 20, among),
            lambda query: flat.search(query[None], 20, params=parameters)[1][0].tolist(),
            queries,
        )

    compare("no filter", None)
    for name, only in _FILTERS.items():
        compare(name, index.store.text_ids(index.select(only) or []))
    compare("a tenth on one subject", np.sort(flat.search(queries[len(queries) // 4][None], len(ids) // 10)[1][0]))
    size = sum(file.stat().st_size for file in index.path.glob("*.faiss"))
    show(
        "million, memory",
        {"passages": len(ids), "megabytes": size / 1e6, "share_of_flat": size / (4 * flat.d * len(ids))},
    )


def _keyword_search(index: Index, questions: Sequence[str]) -> None:
    def exact(question: str) -> list[int]:
        with patch.object(keywords, "MOST_SCORED", 10**9):
            return index.store.search_keywords(question, 20)

    _compare("million, keywords", lambda question: index.store.search_keywords(question, 20), exact, questions)


def _adding(index: Index, text: str) -> tuple[float, float]:
    """Seconds for `candor ingest` of one new file, and for removing such files again."""
    with tempfile.TemporaryDirectory() as scratch:
        times = []
        for number in range(3):
            (file := Path(scratch, f"{number}.md")).write_text(f"# Copy {number}\n\n{text}", encoding="utf-8")
            times.append(seconds_of(*CANDOR, "ingest", file, "--index", index.path))
        return median(times), seconds_of(*CANDOR, "remove", scratch, "--index", index.path)


def run(sets: Sets, arguments: Namespace) -> None:
    indexes = recombined(sets, 10_000), recombined(sets, 1_000_000)
    questions = [row["question"] for name in (*CORE, "two-hop") for row in sets.rows(name)[0][:20]]
    _vector_search(indexes[1], questions)
    _keyword_search(indexes[1], questions[::2])

    times = []
    for answerer in map(Answerer, indexes):
        answerer.warm_up()
        answerer.retriever.search("warm")
        times.append([timed(answerer, row)[1] for name in ASKED for row in sets.rows(name)[0][: arguments.count]])
    small, large = map(median, times)
    show("million, answer", {"ten_thousand": small, "million": large, "times_as_long": large / small})

    text = next((sets.folder / "stories" / "docs").iterdir()).read_text(encoding="utf-8")[:5000]
    for work, small, large in zip(("adding", "removing"), *(_adding(index, text) for index in indexes), strict=True):
        show(f"million, {work}", {"ten_thousand": small, "million": large, "times_as_long": large / small})
