"""Whole processes, as a user starts them."""

import subprocess
import sys
import time

CANDOR = [sys.executable, "-m", "ui"]
STOCK = [sys.executable, "-m", "benchmarks.stock"]


def seconds_of(*command: object) -> float:
    started = time.perf_counter()
    subprocess.run([str(each) for each in command], check=True, capture_output=True)
    return time.perf_counter() - started
