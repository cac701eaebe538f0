"""A llama-server on loopback, for as long as it is needed."""

import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from qa.cores import cores


def free_port() -> int:
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        return int(unused.getsockname()[1])


@contextmanager
def llama_server(model: Path, *options: str) -> Iterator[str]:
    """Yields its address once it is ready."""
    address = f"http://127.0.0.1:{(port := free_port())}"
    command = ["llama-server", "-m", str(model), "--host", "127.0.0.1", "--port", str(port), "-c", "4096"]
    command += ["--threads", str(cores()), *options]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while not _is_ready(address):
                if server.poll() is not None:
                    raise RuntimeError(f"llama-server did not start with {model}")
                time.sleep(0.1)
            yield f"{address}/v1"
        finally:
            server.kill()


def _is_ready(address: str) -> bool:
    with suppress(httpx.TransportError):
        return httpx.get(f"{address}/health", trust_env=False).is_success
    return False
