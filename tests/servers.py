"""Model servers on loopback: a real llama-server, and a mock for the faults that a real one cannot be made to have."""

import json
import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from benchmarks.llama import llama_server

KEY = "sk-test-0123456789"


def require(present, what):
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def small_llama_server():
    model = Path(os.environ.get("CANDOR_TEST_GGUF", ""))
    require(shutil.which("llama-server") and model.is_file(), "llama-server on PATH, and CANDOR_TEST_GGUF")
    return llama_server(model, "--alias", "small", "--api-key", KEY)


def reply(*pieces, finish="stop"):
    """The parts of a streamed chat. A piece is a text, or a text with its log-probability."""
    parts = []
    for piece in pieces:
        text, own = (piece, None) if isinstance(piece, str) else piece
        entry = {"token": text, "logprob": own, "top_logprobs": [{"token": text, "logprob": own}]}
        parts.append({"delta": {"content": text}, "logprobs": own is not None and {"content": [entry]}})
    return [*parts, {"delta": {}, "finish_reason": finish}] if finish else parts


class Mock(ThreadingHTTPServer):
    """`answer` maps a request's body to the parts of a reply, or to a status, a message and perhaps headers."""

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer, self.bodies, self.headers = answer, [], []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, *_):
        """A client that gave up waiting has closed its end."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(200, json.dumps({"data": [{"id": "hosted", "owned_by": "someone"}]}))

    def do_POST(self):
        self.server.headers.append(self.headers)
        self.server.bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        result = self.server.answer(self.server.bodies[-1])
        if isinstance(result, tuple):
            self._send(result[0], json.dumps({"error": {"message": result[1]}}), **dict(*result[2:]))
        else:
            events = "".join(f"data: {json.dumps({'choices': [part]})}\n\n" for part in result)
            self._send(200, events, **{"Content-Type": "text/event-stream"})

    def _send(self, status, text, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass
