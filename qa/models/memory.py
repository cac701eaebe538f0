"""How much memory a generator needs and a process has, and keeping a model's preparation within it."""

import ctypes
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from qa.errors import ModelError

_BESIDE_WEIGHTS = 1.3e9
"""Bytes, for the other models and the libraries."""
_PER_PARAMETER = 1.3
"""Bytes: an 8-bit weight, and its share of the caches and of what is being converted."""
_FAST_PARAMETERS = 362e6
_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_MADV_PAGEOUT = 21


def free_memory() -> float:
    """Bytes, swap included, within a container's limit."""
    import psutil

    free = [psutil.virtual_memory().available + psutil.swap_memory().free]
    for file in _LIMITS:
        with suppress(OSError, ValueError):
            free.append(int(Path(file).read_bytes()))
    return min(free)


def require_memory(name: str, parameters: float) -> None:
    needed, least = (_BESIDE_WEIGHTS + _PER_PARAMETER * each for each in (parameters, _FAST_PARAMETERS))
    if (free := free_memory()) < needed:
        fits = "which fits" if free >= least else "the smallest"
        raise ModelError(
            f"{name} needs {needed / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB are free, so it was not fetched. "
            f"Close other programs, or use `--preset fast`, {fits} ({least / 1e9:.1f} GB)."
        )


def keep_paged_out(source: Path) -> None:
    """From now on, hands back the pages of the weights in `source` soon after they are read.

    transformers maps a whole checkpoint, and Linux counts every page that was once read against the process.
    """

    files = tuple(bytes(each.resolve()) for each in source.glob("*.safetensors"))

    def page_out() -> None:
        advise = ctypes.CDLL(None).madvise
        advise.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]
        while True:
            time.sleep(0.5)
            for line in Path("/proc/self/maps").read_bytes().splitlines():
                if line.endswith(files):
                    start, end = (int(each, 16) for each in line.split()[0].split(b"-"))
                    advise(start, end - start, _MADV_PAGEOUT)

    if sys.platform == "linux":
        threading.Thread(target=page_out, daemon=True).start()
