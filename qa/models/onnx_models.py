"""Exported models in ONNX Runtime: the path taken on a CPU."""

import hashlib
import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Encoding

from qa.cores import cores
from qa.models.card import Card
from qa.models.decoder import Decoder

_CACHE_STEP = 256
_OPENINGS_KEPT = 3


def open_session(graph: Path, threads: int, *, packed: bool = True) -> onnxruntime.InferenceSession:
    """`threads` of 0 means one for each physical core. Weights that are not `packed` are only mapped from the file."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Several models take turns, and an idle one's threads must not spin against the one at work.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.add_session_config_entry("session.disable_prepacking", str(int(not packed)))
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


class OnnxEncoder:
    """Runs each text by itself, several at once: no padding is computed, and no result depends on a batch."""

    def __init__(self, graph: Path) -> None:
        self.graph, workers = graph, min(cores(), 8)
        self._session = open_session(graph, threads=cores() // workers)
        self._names = [each.name for each in self._session.get_inputs()]
        self._pool = ThreadPoolExecutor(workers)

    def __call__(self, encodings: Sequence[Encoding]) -> list[NDArray[np.float32]]:
        # The longest go first, so that no core is left to finish a long one alone.
        order = sorted(range(len(encodings)), key=lambda index: -len(encodings[index]))
        outputs = dict(zip(order, self._pool.map(self._run, [encodings[index] for index in order]), strict=True))
        return [outputs[index] for index in range(len(encodings))]

    def _run(self, encoding: Encoding) -> NDArray[np.float32]:
        inputs = {name: np.array([getattr(encoding, name)], dtype=np.int64) for name in self._names}
        output: NDArray[np.float32] = self._session.run(None, inputs)[0][0]
        return output


class OnnxDecoder(Decoder):
    """Keys and values are written in place, into buffers that outlive each pass, so a step copies none of them.

    It opens at once, on weights as they lie in the file. Packing them takes as long as a dozen passes lose without it,
    so that waits for `pack_weights`.
    """

    def __init__(self, graph: Path, card: Card) -> None:
        self.graph, self._packed = graph, False
        self._open()
        inputs = [each for each in self._session.get_inputs() if each.name.startswith("past_key_values")]
        self._names = [each.name for each in inputs]
        self._cache = np.zeros((len(inputs), 1, inputs[0].shape[1], 0, card.head_size), dtype=np.float32)

    def _open(self) -> None:
        threads = 0 if os.cpu_count() == cores() else cores()
        self._session = open_session(self.graph, threads, packed=self._packed)
        self._binding = self._session.io_binding()

    def pack_weights(self) -> None:
        if not self._packed:
            # The mapped weights are let go first, so that the two copies are never in memory together.
            self._binding = self._session = None
            self._packed = True
            try:
                self._open()
            finally:
                if self._binding is None:
                    self._packed = False
                    self._open()
                self._bind_cache()

    def forward(self, ids: Sequence[int], start: int, last: int) -> NDArray[np.float32]:
        end = start + len(ids)
        self._make_room(end, keep=start)
        self._binding.bind_cpu_input("input_ids", np.array([ids], dtype=np.int64))
        self._binding.bind_cpu_input("attention_mask", np.ones((1, end), dtype=np.int64))
        self._binding.bind_cpu_input("first_logit", np.array([len(ids) - last], dtype=np.int64))
        self._binding.bind_output("logits")
        self._session.run_with_iobinding(self._binding)
        return np.array(self._binding.get_outputs()[-1].numpy()[0])

    def values(self, position: int) -> NDArray[np.float32]:
        layers = [at for at, name in enumerate(self._names) if name.endswith("value")]
        return self._cache[layers, 0, :, position].reshape(len(layers), -1)

    def open_with(self, ids: Sequence[int]) -> None:
        """Their keys and values are kept beside the graph, so that a new process need not compute them."""
        file = self.graph.with_name(f"opening-{hashlib.sha256(repr(list(ids)).encode()).hexdigest()[:16]}.npy")
        self._make_room(len(ids), keep=0)
        with suppress(OSError, ValueError, EOFError):
            self._cache[:, :, :, : len(ids)] = np.load(file, mmap_mode="r")
            return
        super().open_with(ids)
        draft = file.with_suffix(f".{os.getpid()}-{threading.get_ident()}.npy")
        with suppress(OSError):
            kept = sorted(file.parent.glob("opening-*"), key=lambda each: -each.stat().st_mtime)
            for old in kept[_OPENINGS_KEPT - 1 :]:
                old.unlink()
            try:
                with draft.open("wb") as opened:
                    np.save(opened, np.ascontiguousarray(self._cache[:, :, :, : len(ids)]))
                    opened.flush()
                    os.fsync(opened.fileno())
                draft.replace(file)
            finally:
                draft.unlink(missing_ok=True)

    def _make_room(self, positions: int, keep: int) -> None:
        old = self._cache
        if positions > old.shape[3]:
            capacity = -(-positions // _CACHE_STEP) * _CACHE_STEP
            self._cache = np.zeros((*old.shape[:3], capacity, old.shape[4]), dtype=np.float32)
            self._cache[:, :, :, :keep] = old[:, :, :, :keep]
            self._bind_cache()

    def _bind_cache(self) -> None:
        self._binding.clear_binding_outputs()
        for name, part in zip(self._names, self._cache, strict=True):
            buffer = ("cpu", 0, np.float32, part.shape, part.ctypes.data)
            self._binding.bind_input(name, *buffer)
            self._binding.bind_output(name.replace("past_key_values", "present"), *buffer)
