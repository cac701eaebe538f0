"""How the cost of `candor ingest` grows with its input: `python -m benchmarks.scale`.

It makes folders of short notes and a single long file, each also ten times as large, and times whole processes.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import data
from benchmarks.processes import CANDOR
from benchmarks.sets import show

_WORDS = (data.HANDBOOK / "staff-handbook.md").read_text(encoding="utf-8").replace("#", "").split()


def write_notes(folder: Path, files: int, paragraphs: int) -> None:
    """No two paragraphs are the same, so every one has to be embedded."""
    chance = random.Random(folder.name)
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(files):
        words = 15 if paragraphs == 1 else 70
        text = "\n\n".join(" ".join(chance.choices(_WORDS, k=words)) + "." for _ in range(paragraphs))
        (folder / f"note-{number}.txt").write_text(text, encoding="utf-8")


def ingest(folder: Path) -> tuple[float, float]:
    """Seconds, and the peak memory in MB."""
    started = time.perf_counter()
    command = [*CANDOR, "ingest", str(folder), "--index", f"{folder}.index"]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit(f"The ingest of {folder} failed.")
    return time.perf_counter() - started, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=10_000)
    parser.add_argument("--paragraphs", type=int, default=2_000)
    arguments = parser.parse_args()
    shapes = {
        "files": [(arguments.files // 10, 1), (arguments.files, 1)],
        "paragraphs": [(1, arguments.paragraphs // 10), (1, arguments.paragraphs)],
    }
    with tempfile.TemporaryDirectory() as scratch:
        for name, sizes in shapes.items():
            small, large = (Path(scratch, f"{name}-{size}") for size in ("small", "large"))
            write_notes(small, *sizes[0])
            write_notes(large, *sizes[1])
            (short, little), (long, much), (again, _) = ingest(small), ingest(large), ingest(large)
            figures = {"seconds": long, "times_a_tenth": long / short, "second_run_share": again / long}
            show(name, figures | {"peak_mb_of_a_tenth": little, "peak_mb": much})


if __name__ == "__main__":
    main()
