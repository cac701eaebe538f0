"""Eight callers at once, with different settings, during an ingest: `python -m benchmarks.load`.

It starts its own server on loopback. Each reply is compared with the one that the same request got alone.
"""

import argparse
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx
import psutil

import data
from benchmarks.processes import CANDOR
from benchmarks.scale import write_notes
from benchmarks.sets import read_rows, show
from qa.config import GENERATOR

_CALLERS = 8


@contextmanager
def demo_server(index: Path, model: str) -> Iterator[tuple[str, psutil.Process]]:
    command = [*CANDOR, "serve", "--demo", "--port", "0", "--index", str(index), "--model", model]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(found[0] for line in server.stderr or () if (found := re.search(r"http://\S+", line)))
            yield address, psutil.Process(server.pid)
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=300)
    parser.add_argument("--model", default=GENERATOR)
    arguments = parser.parse_args()
    questions = [row["question"] for row in read_rows(data.QUESTIONS)]
    bodies = [
        {"question": questions[n % len(questions)], "temperature": n / 5, "top_k": 5 + n, "seed": n, "max_tokens": 30}
        for n in range(_CALLERS)
    ]
    with tempfile.TemporaryDirectory() as scratch, demo_server(Path(scratch, "index"), arguments.model) as started:
        address, server = started

        def ask(body: dict[str, Any]) -> object:
            only = {"only": [str(data.HANDBOOK)]}
            reply = httpx.post(f"{address}/api/ask", json=body | only, timeout=300, trust_env=False)
            return reply.is_success and [reply.json()[key] for key in ("question", "text", "sampling")]

        alone, end = [ask(body) for body in bodies], time.monotonic() + arguments.seconds

        def call(number: int) -> list[object]:
            replies = []
            while time.monotonic() < end:
                replies.append(ask(bodies[number]))
            return replies

        with ThreadPoolExecutor(_CALLERS) as pool:
            calls = pool.map(call, range(_CALLERS))
            memory: list[int] = []
            while time.monotonic() < end:
                write_notes(notes := Path(scratch, f"notes-{len(memory)}"), 100, 1)
                subprocess.run(
                    [*CANDOR, "ingest", notes, "--index", f"{scratch}/index"], check=True, capture_output=True
                )
                memory.append(server.memory_info().rss // 1_000_000)
            pairs = [(reply, alone[number]) for number, replies in enumerate(calls) for reply in replies]
        documents = httpx.get(f"{address}/api/health", trust_env=False).json()["documents"]
    figures = {"answers": len(pairs), "errors": sum(not reply for reply, _ in pairs), "documents": documents}
    figures["unlike_alone"] = sum(reply != expected for reply, expected in pairs)
    show("load", figures | {"memory_mb_by_fifths": [memory[(len(memory) - 1) * n // 5] for n in range(6)]})


if __name__ == "__main__":
    main()
