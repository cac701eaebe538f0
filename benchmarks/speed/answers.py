"""A warm answer and its first token, against the stock stack and against the matrix work."""

import time
from argparse import Namespace
from collections.abc import Sequence
from typing import Any

import numpy as np

from benchmarks.processes import STOCK, seconds_of
from benchmarks.sets import CORE, Sets, show
from benchmarks.speed.limit import MatrixWork
from qa import Answerer


def timed(answerer: Answerer, row: Any) -> tuple[float, float]:
    """Seconds until anything is shown, and until the answer is finished."""
    started = time.perf_counter()
    times = [time.perf_counter() - started for _ in answerer.stream(row["question"], only=row.get("only"))]
    return times[0], times[-1]


def stock_times(sets: Sets, count: int, generator: Any) -> list[tuple[float, float]]:
    from benchmarks.stock import Search

    search, times = Search(), []
    generator.reply("Hello.", 2)
    for name in CORE:
        if not (folder := sets.work / f"{name}.stock").exists():
            seconds_of(*STOCK, "ingest", sets.folder / name / "docs", folder)
        search.load(folder)
        for row in sets.rows(name)[0][:count]:
            started = time.perf_counter()
            reply = generator.reply(search.prompt(row["question"], row.get("only")))
            times.append((reply.times[0] - started, time.perf_counter() - started))
    return times


def _figures(times: Sequence[tuple[float, float]]) -> dict[str, float]:
    first, whole = np.array(times).T
    return {"median": np.median(whole), "p95": np.percentile(whole, 95), "first_token": np.median(first)}


def run(sets: Sets, arguments: Namespace) -> None:
    ours, work = [], MatrixWork()
    for name in CORE:
        (answerer := Answerer(sets.index(name))).warm_up()
        with work.counting():
            ours += [timed(answerer, row) for row in sets.rows(name)[0][: arguments.count]]
    show("answer, candor", _figures(ours) | {"questions": len(ours)})
    show("answer, matrix work", work.figures(len(ours), sum(whole for _, whole in ours)))

    from benchmarks.stock import Generator

    theirs = _figures(stock_times(sets, arguments.count, Generator(arguments.dtype)))
    show("answer, stock", theirs)
    show("answer, times faster", {name: theirs[name] / value for name, value in _figures(ours).items()})
