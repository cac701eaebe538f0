"""Reads files in a child process, so that one which hangs or crashes its parser fails alone.

A request is a line of JSON with a path. The reply is a line of JSON, after an empty line for each page read.
"""

import contextlib
import gc
import json
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import IO, Self

import psutil

from ingest import limits
from ingest.content import Block, Content
from ingest.formats import read
from qa.errors import ReadError
from qa.text import storable

# A plain interpreter, unlike multiprocessing, never imports the caller's script again.
_SERVE = "import sys; sys.path[:] = sys.argv[1:]; from ingest.isolation import serve; serve()"

# A parser stuck in native code cannot notice that its parent is gone. The guard can: its input closes then.
_GUARD = """
import os, signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
sys.stdin.read()
os.kill(int(sys.argv[1]), getattr(signal, "SIGKILL", signal.SIGTERM))
"""

_POLL_SECONDS = 0.05


class IsolatedReader:
    """Reads files one at a time in a child process that starts on first use and is replaced after a fault."""

    def __init__(self, *, seconds: float = limits.SECONDS, memory_bytes: int = limits.MEMORY_BYTES) -> None:
        self._seconds = seconds
        self._memory_bytes = memory_bytes
        self._child: _Child | None = None
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def read(self, path: Path) -> Content:
        """Returns what `ingest.formats.read` does, or raises ReadError, whatever the file does to its parser."""
        with self._lock:
            if self._child is None or not self._child.alive:
                self.close()
                self._child = _Child()
            try:
                reply = json.loads(self._child.exchange(path, self._seconds, self._memory_bytes))
            except BaseException:
                # After an interruption too: the reply still to come would be taken for the next file's.
                self.close()
                raise
        if "reason" in reply:
            raise ReadError(reply["reason"])
        blocks = (
            Block(start, end, kind, level, page, place, tuple(map(tuple, cells)), caption)
            for start, end, kind, level, page, place, cells, caption in reply["blocks"]
        )
        return Content(reply["text"], tuple(blocks), tuple(reply["problems"]))

    def close(self) -> None:
        """Ends the child. Reading again starts another."""
        child, self._child = self._child, None
        if child is not None:
            child.stop()


class _Child:
    """The reading process, and the guard that kills it when this process dies."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _SERVE, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._guard = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _GUARD, str(self._process.pid)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        assert self._process.stdin
        self._requests = self._process.stdin
        self._ready = False
        self._replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        # Windows cannot wait on a pipe with a timeout, so a thread does the waiting.
        threading.Thread(target=self._collect, args=(self._process.stdout,), daemon=True).start()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def exchange(self, path: Path, seconds: float, memory_bytes: int) -> bytes:
        with contextlib.suppress(OSError):  # A dead child shows below, as the end of its replies.
            self._requests.write(json.dumps(str(path.absolute())).encode() + b"\n")
            self._requests.flush()
        # Starting the interpreter is not the file's time. The child's first empty line says that it is ready.
        deadline = time.monotonic() + (seconds if self._ready else max(seconds, limits.SECONDS))
        while time.monotonic() < deadline:
            with contextlib.suppress(queue.Empty):
                line = self._replies.get(timeout=_POLL_SECONDS)
                if not line.endswith(b"\n"):
                    raise ReadError(f"it crashed its reader (exit status {self._process.wait()}), and may be damaged")
                if line != b"\n":
                    return line
                self._ready, deadline = True, time.monotonic() + seconds
            if self._memory() > memory_bytes:
                raise ReadError(f"reading it needs over {memory_bytes // limits.MEGABYTE:,} MB of memory; split it")
        raise ReadError(f"reading it took over {seconds:g} seconds; it may be damaged, or need splitting")

    def stop(self) -> None:
        for process in (self._guard, self._process):
            process.kill()
            process.wait()
            assert process.stdin
            with contextlib.suppress(OSError):
                process.stdin.close()

    def _collect(self, replies: IO[bytes]) -> None:
        with replies:
            for line in replies:
                self._replies.put(line)
        self._replies.put(b"")

    def _memory(self) -> int:
        try:
            process = psutil.Process(self._process.pid)
            # On Windows a virtual environment's python.exe only launches the interpreter.
            family = [process, *process.children()] if sys.platform == "win32" else [process]
            return sum(member.memory_info().rss for member in family)
        except psutil.Error:
            return 0


def serve() -> None:
    """The child's side: answers requests on standard input until it closes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not mix with the replies.

    def send(line: str = "") -> None:
        replies.write(line.encode() + b"\n")
        replies.flush()

    gc.set_threshold(50_000)  # Parsers keep most of what they make, and frequent collections walk it again and again.
    limits.on_page.set(send)
    send()
    for request in sys.stdin.buffer:
        try:
            content = read(Path(json.loads(request)))
        except ReadError as error:
            send(json.dumps({"reason": str(error)}))
        else:
            blocks = [(b.start, b.end, b.kind, b.level, b.page, b.place, b.cells, b.caption) for b in content.blocks]
            reply = {"text": content.text, "blocks": blocks, "problems": [storable(each) for each in content.problems]}
            send(json.dumps(reply, ensure_ascii=False))
