"""Exported models in ONNX Runtime: the path taken on a CPU."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Encoding

from qa.models.card import Card

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_CACHE_STEP = 256


def open_session(graph: Path, threads: int) -> onnxruntime.InferenceSession:
    """`threads` of 0 means one for each physical core."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Several models take turns, and an idle one's threads must not spin against the one at work.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


class OnnxEncoder:
    """Runs each text by itself, several at once: no padding is computed, and no result depends on a batch."""

    def __init__(self, graph: Path) -> None:
        workers = min(_CORES, 8)
        self._session = open_session(graph, threads=_CORES // workers)
        self._names = [each.name for each in self._session.get_inputs()]
        self._pool = ThreadPoolExecutor(workers)

    def __call__(self, encodings: Sequence[Encoding]) -> list[NDArray[np.float32]]:
        return list(self._pool.map(self._run, encodings))

    def _run(self, encoding: Encoding) -> NDArray[np.float32]:
        inputs = {name: np.array([getattr(encoding, name)], dtype=np.int64) for name in self._names}
        output: NDArray[np.float32] = self._session.run(None, inputs)[0][0]
        return output


class OnnxDecoder:
    """Keys and values are written in place, into buffers that outlive each pass, so a step copies none of them."""

    def __init__(self, graph: Path, card: Card) -> None:
        self._session = open_session(graph, threads=0 if (os.cpu_count() or 1) == _CORES else _CORES)
        self._cache = {
            each.name: np.zeros((1, each.shape[1], 0, card.head_size), dtype=np.float32)
            for each in self._session.get_inputs()
            if each.name.startswith("past_key_values")
        }
        self._binding = self._session.io_binding()
        self._capacity = 0

    def forward(self, ids: Sequence[int], start: int, last: int) -> NDArray[np.float32]:
        end = start + len(ids)
        if end > self._capacity:
            self._grow(-(-end // _CACHE_STEP) * _CACHE_STEP, keep=start)
        self._binding.bind_cpu_input("input_ids", np.array([ids], dtype=np.int64))
        self._binding.bind_cpu_input("attention_mask", np.ones((1, end), dtype=np.int64))
        self._binding.bind_cpu_input("first_logit", np.array([len(ids) - last], dtype=np.int64))
        self._binding.bind_output("logits")
        self._session.run_with_iobinding(self._binding)
        return np.array(self._binding.get_outputs()[-1].numpy()[0])

    def _grow(self, capacity: int, keep: int) -> None:
        self._binding.clear_binding_outputs()
        for name, old in self._cache.items():
            new = np.zeros((*old.shape[:2], capacity, old.shape[3]), dtype=np.float32)
            new[:, :, :keep] = old[:, :, :keep]
            self._cache[name] = new
            buffer = ("cpu", 0, np.float32, new.shape, new.ctypes.data)
            self._binding.bind_input(name, *buffer)
            self._binding.bind_output(name.replace("past_key_values", "present"), *buffer)
        self._capacity = capacity
