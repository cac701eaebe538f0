"""A language model in transformers: what runs on a GPU, or when a model cannot be exported."""

import threading
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from qa.errors import ModelError
from qa.models.decoder import Decoder
from qa.models.static_cache import ATTENTION, StaticCache
from qa.models.torch_models import quieten

WORKERS = 16
"""Sequences that a GPU works on at once."""
_SHORT = 16
"""Tokens. A pass of no more spends its time in launching kernels, so such passes share one, from a CUDA graph."""


@dataclass(frozen=True)
class _Pass:
    row: int
    ids: Sequence[int]
    start: int
    last: int
    logits: Future[NDArray[np.float32]] = field(default_factory=Future)


class Weights:
    """Runs the passes of any number of sequences. Those that arrive while it is busy form its next batch."""

    def __init__(self, source: Path, device: str, dtype: torch.dtype | str | None = None) -> None:
        quieten()
        model: Any = transformers.AutoModelForCausalLM.from_pretrained(
            source, dtype=dtype or (torch.float32 if device == "cpu" else "auto"), trust_remote_code=False
        )
        self._model, self._device = model.to(device).eval(), device
        # A recurrent layer's state cannot be wound back, so such a model reads its whole sequence in each pass.
        layers = {type(each).__name__ for each in transformers.DynamicCache(config=model.config).layers}
        plain = layers <= {"DynamicLayer", "DynamicSlidingWindowLayer"} and model._supports_sdpa
        self.cache = StaticCache() if plain and model.is_backend_compatible() else None
        if self.cache:
            model.set_attn_implementation(ATTENTION)
        self.batches = bool(self.cache) and device != "cpu"
        # A graph cannot hold a step that depends on the data, as rescaling by the sequence's length does.
        rescales = any(kind in str(model.config) for kind in ('"dynamic"', '"longrope"'))
        self._captures = device.startswith("cuda") and model._can_compile_fullgraph and not rescales
        self._graphs: dict[tuple[int, ...], tuple[torch.cuda.CUDAGraph, torch.Tensor, torch.Tensor]] = {}
        self._waiting: list[_Pass] = []
        self._busy = threading.Lock()

    def run(self, request: _Pass) -> NDArray[np.float32]:
        self._waiting.append(request)
        with self._busy, torch.inference_mode():
            if not request.logits.done():
                waiting = [self._waiting.pop(0) for _ in range(len(self._waiting))]
                short = [each for each in waiting if self.cache and len(each.ids) - each.start <= _SHORT]
                try:
                    for batch in filter(None, [short, *([each] for each in waiting if each not in short)]):
                        for each, logits in zip(batch, self._together(batch), strict=True):
                            each.logits.set_result(logits.float().cpu().numpy())
                except BaseException as error:
                    if isinstance(error, torch.OutOfMemoryError):
                        error = ModelError("The GPU is out of memory. Free some, or set CANDOR_DEVICE=onnx.")
                    for each in waiting:
                        if not each.logits.done():
                            each.logits.set_exception(error)
        return request.logits.result()

    def _together(self, batch: Sequence[_Pass]) -> list[torch.Tensor]:
        if not self.cache:
            return [self._model(torch.tensor([e.ids], device=self._device)).logits[0, -e.last :] for e in batch]
        if self.cache.make_room(1 + max(each.row for each in batch), max(len(each.ids) for each in batch)):
            self._graphs.clear()
        counts = [len(each.ids) - each.start for each in batch]
        short = max(counts) <= _SHORT and (self._captures or len(batch) > 1)
        rows = range(self.cache.rows) if short else range(batch[0].row, batch[0].row + 1)
        inputs = torch.full((2, len(rows), 1 << (max(counts) - 1).bit_length() if short else counts[0]), -1)
        for each, count in zip(batch, counts, strict=True):
            own = [list(each.ids[each.start :]), list(range(each.start, len(each.ids)))]
            inputs[:, each.row - rows.start, -count:] = torch.tensor(own)
        if short and self._captures:
            logits = self._replay(inputs, rows)
        else:
            logits = self._forward(inputs.to(self._device), rows, max(each.last for each in batch))
        return [logits[each.row - rows.start, -each.last :] for each in batch]

    def _forward(self, inputs: torch.Tensor, rows: range, last: int = 0) -> Any:
        """`inputs` holds the ids and then their positions, both -1 for padding."""
        ids, positions = inputs.clamp(min=0)
        place = self.cache and self.cache.place(rows, inputs[1])
        return self._model(ids, position_ids=positions, use_cache=False, logits_to_keep=last, place=place).logits

    def _replay(self, inputs: torch.Tensor, rows: range) -> torch.Tensor:
        with torch.cuda.device(self._device):
            if inputs.shape not in self._graphs:
                graph, fixed = torch.cuda.CUDAGraph(), inputs.to(self._device)
                self._forward(fixed, rows)
                with torch.cuda.graph(graph, stream=torch.cuda.Stream(), capture_error_mode="thread_local"):  # type: ignore[no-untyped-call]
                    self._graphs[inputs.shape] = graph, fixed, self._forward(fixed, rows)
            graph, fixed, logits = self._graphs[inputs.shape]
            fixed.copy_(inputs)
            graph.replay()
            return logits


class TorchDecoder(Decoder):
    def __init__(self, weights: Weights, row: int = 0) -> None:
        self._weights, self._row, self._ids = weights, row, list[int]()

    def forward(self, ids: Sequence[int], start: int, last: int) -> NDArray[np.float32]:
        self._ids[start:] = ids
        return self._weights.run(_Pass(self._row, self._ids, start, last))

    def values(self, position: int) -> NDArray[np.float32] | None:
        return self._weights.cache.values(self._row, position) if self._weights.cache else None

    def others(self) -> Sequence[Decoder]:
        return [TorchDecoder(self._weights, row) for row in range(1, WORKERS) if self._weights.batches]
