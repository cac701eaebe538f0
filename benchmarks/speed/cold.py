"""Commands from a cold process, with the files that they read already in the system's cache."""

import sys
from argparse import Namespace
from statistics import median

from benchmarks.processes import CANDOR, STOCK, seconds_of
from benchmarks.sets import Sets, show


def run(sets: Sets, arguments: Namespace) -> None:
    documents, stock = sets.folder / "wiki" / "docs", sets.work / "wiki.stock"
    candor = [*CANDOR, "--index", sets.index("wiki").path]
    questions = [row["question"] for row in sets.rows("wiki")[0][:2]]

    floor = median(seconds_of(sys.executable, "-c", "import faiss, onnxruntime") for _ in range(5))
    for command in (["--help"], ["list"], ["ingest", documents], ["search", questions[0]]):
        seconds = median(seconds_of(*candor, *command) for _ in range(5))
        show(f"cold, {command[0]}", {"candor": seconds, "imports": floor, "times_as_long": seconds / floor})

    if not stock.exists():
        seconds_of(*STOCK, "ingest", documents, stock)
    seconds_of(*candor, "ask", questions[0])
    ours = median(seconds_of(*candor, "ask", each) for each in questions)
    theirs = median(seconds_of(*STOCK, "ask", stock, each, arguments.dtype) for each in questions)
    show("cold, ask", {"candor": ours, "stock": theirs, "times_faster": theirs / ours})
