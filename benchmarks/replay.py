"""Keeps what the models gave for each input, so that a refit, or a change to one step, runs only what is new."""

import hashlib
import pickle
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from qa.generation.backend import Writing
from qa.generation.local import LocalModel
from qa.generation.tokens import Token
from qa.models.onnx_models import OnnxEncoder
from qa.streams import finished


@contextmanager
def replaying(file: Path) -> Iterator[None]:
    """Answers are as without it, but not their times. Delete the file after a change to the models themselves."""
    lock, run = threading.Lock(), OnnxEncoder._run

    def kept(key: object, compute: Callable[[], Any]) -> Any:
        digest = hashlib.sha256(repr(key).encode()).digest()
        with lock:
            row = store.execute("SELECT value FROM kept WHERE key = ?", (digest,)).fetchone()
        if row:
            return pickle.loads(row[0])
        value = compute()
        with lock:
            store.execute("INSERT OR REPLACE INTO kept VALUES (?, ?)", (digest, pickle.dumps(value)))
        return value

    def replayed(method: Callable[..., Writing]) -> Callable[..., Writing]:
        def writing(model: LocalModel, prompt: Any, *arguments: Any, **options: Any) -> Writing:
            tokens: list[Token] = []
            key = model.name, prompt.ids, arguments, options.get("opening")
            whole = kept(key, lambda: (tokens, finished(method(model, prompt, *arguments, **options), tokens.append)))
            yield from whole[0]
            return "length" if whole[1] == "length" else "stop"

        return writing

    def encoded(model: OnnxEncoder, text: Any) -> Any:
        return kept((model.graph.parent.name, text.ids), lambda: run(model, text))

    def called(method: Callable[..., Any]) -> Callable[..., Any]:
        def call(model: LocalModel, prompt: Any, *rest: Any, **options: Any) -> Any:
            return kept((model.name, prompt.ids, rest, options), lambda: method(model, prompt, *rest, **options))

        return call

    file.parent.mkdir(parents=True, exist_ok=True)
    generator = {"write": replayed(LocalModel.write), "quote": replayed(LocalModel.quote)}
    generator |= {"choose": called(LocalModel.choose), "state": called(LocalModel.state)}
    with (
        closing(sqlite3.connect(file, timeout=60, isolation_level=None, check_same_thread=False)) as store,
        patch.object(OnnxEncoder, "_run", encoded),
        patch.multiple(LocalModel, **generator),  # type: ignore[call-overload]
    ):
        store.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF")
        store.execute("CREATE TABLE IF NOT EXISTS kept (key PRIMARY KEY, value)")
        yield
