"""How many cores this process should use."""

import os


def cores() -> int:
    """Those that it may run on, or fewer if `OMP_NUM_THREADS` says so, as schedulers do."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(allowed, int(asked))) if asked.isdecimal() else allowed
