"""A warm answer and its first token, against the stock stack and against the matrix work."""

import json
import time
from argparse import Namespace
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from benchmarks.processes import STOCK, seconds_of
from benchmarks.sets import ASKED, CORE, Sets, read_rows, show
from benchmarks.speed.limit import MatrixWork
from qa import Answerer
from qa.config import GENERATOR


def timed(answerer: Answerer, row: Any) -> tuple[float, float]:
    """Seconds until anything is shown, and until the answer is finished."""
    started = time.perf_counter()
    times = [time.perf_counter() - started for _ in answerer.stream(row["question"], only=row.get("only"))]
    return times[0], times[-1]


def sample(sets: Sets, name: str, count: int) -> list[Any]:
    """An asked set is sorted by kind of question, so its sample is spread over it."""
    rows = sets.rows(name)[0]
    return [rows[step * len(rows) // count] for step in range(count)] if name in ASKED else rows[:count]


def stock_times(sets: Sets, name: str, count: int, dtype: str, model: str = GENERATOR) -> list[tuple[float, float]]:
    """They take long, so they are kept in the work folder. Delete them on another machine."""
    from benchmarks.stock import Search

    file, search = sets.work / f"stock.{model.rpartition('/')[2]}.{dtype}.jsonl", Search()
    kept = {row["id"]: row for row in (read_rows(file) if file.exists() else ()) if row["set"] == name}
    if not (folder := sets.work / f"{name.replace('/', '-')}.stock").exists():
        seconds_of(*STOCK, "ingest", sets.folder / name / "docs", folder)
    search.load(folder)
    rows = sample(sets, name, count)
    for row in (each for each in rows if each["id"] not in kept):
        generator, started = _stock_generator(dtype, model), time.perf_counter()
        reply = generator.reply(search.prompt(row["question"], row.get("only")), 120 if name in ASKED else 48)
        times = {"first": reply.times[0] - started, "seconds": time.perf_counter() - started}
        kept[row["id"]] = {"set": name, "id": row["id"], "text": reply.text, **times}
        with file.open("a", encoding="utf-8") as opened:
            opened.write(json.dumps(kept[row["id"]]) + "\n")
    return [(kept[row["id"]]["first"], kept[row["id"]]["seconds"]) for row in rows]


@cache
def _stock_generator(dtype: str, model: str) -> Any:
    from benchmarks.stock import Generator

    (generator := Generator(dtype, model)).reply("Hello.", 2)
    return generator


def _figures(times: Sequence[tuple[float, float]]) -> dict[str, float]:
    first, whole = np.array(times).T
    return {"median": np.median(whole), "p95": np.percentile(whole, 95), "first_token": np.median(first)}


def run(sets: Sets, arguments: Namespace) -> None:
    for label, names, count in (("asked", ASKED, arguments.asked), ("core", CORE, arguments.count)):
        if not count:
            continue
        ours, work = [], MatrixWork()
        for name in names:
            (answerer := Answerer(sets.index(name))).warm_up()
            with work.counting():
                ours += [timed(answerer, row) for row in sample(sets, name, count)]
        show(f"{label}, candor", _figures(ours) | {"questions": len(ours)})
        show(f"{label}, matrix work", work.figures(len(ours), sum(whole for _, whole in ours)))
        theirs = _figures([each for name in names for each in stock_times(sets, name, count, arguments.dtype)])
        show(f"{label}, stock", theirs)
        show(f"{label}, times faster", {name: theirs[name] / value for name, value in _figures(ours).items()})
