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
from torch.nn.utils.rnn import pad_sequence

from qa.errors import ModelError
from qa.models.decoder import Decoder
from qa.models.torch_models import quieten

WORKERS = 16
"""Sequences that a GPU works on at once."""


@dataclass
class _Sequence:
    ids: list[int] = field(default_factory=list)
    states: list[torch.Tensor] = field(default_factory=list)
    """The keys and the values of each layer in turn, by position, head and channel."""


@dataclass(frozen=True)
class _Pass:
    sequence: _Sequence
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
        self._caches = layers <= {"DynamicLayer", "DynamicSlidingWindowLayer"} and hasattr(
            model.config.get_text_config(), "num_attention_heads"
        )
        self.batches = self._caches and device != "cpu"
        self._waiting: list[_Pass] = []
        self._busy = threading.Lock()

    def run(self, request: _Pass) -> NDArray[np.float32]:
        self._waiting.append(request)
        with self._busy:
            if not request.logits.done():
                batch = [self._waiting.pop(0) for _ in range(len(self._waiting))]
                try:
                    with torch.inference_mode():
                        rows = self._together(batch) if self._caches else [self._whole(each) for each in batch]
                    for each, logits in zip(batch, rows, strict=True):
                        each.logits.set_result(logits.float().cpu().numpy())
                except BaseException as error:
                    if isinstance(error, torch.OutOfMemoryError):
                        error = ModelError("The GPU is out of memory. Free some, or set CANDOR_DEVICE=onnx.")
                    for each in batch:
                        if not each.logits.done():
                            each.logits.set_exception(error)
        return request.logits.result()

    def _whole(self, request: _Pass) -> torch.Tensor:
        logits: torch.Tensor = self._model(torch.tensor([request.sequence.ids], device=self._device)).logits
        return logits[0, -request.last :]

    def _together(self, batch: Sequence[_Pass]) -> list[torch.Tensor]:
        """Old positions are padded on the left and new ones on the right, so that no sequence has a gap in it."""
        past, counts = max(each.start for each in batch), [len(each.sequence.ids) - each.start for each in batch]
        ids = pad_sequence([torch.tensor(each.sequence.ids[each.start :]) for each in batch], batch_first=True)
        starts = torch.tensor([each.start for each in batch])[:, None]
        first = min(count - each.last for each, count in zip(batch, counts, strict=True))
        positions = starts + torch.minimum(torch.arange(ids.shape[1]), torch.tensor(counts)[:, None] - 1)
        cache: Any = self._joined_cache(batch) if past else transformers.DynamicCache()
        logits = self._model(
            ids.to(self._device),
            attention_mask=(torch.arange(past + ids.shape[1]) >= past - starts).long().to(self._device),
            position_ids=positions.to(self._device),
            cache=cache,
            logits_to_keep=ids.shape[1] - first,
        ).logits[:, first - ids.shape[1] :]
        states: list[Any] = [part for layer in cache.layers for part in (layer.keys, layer.values)]
        for row, (each, count) in enumerate(zip(batch, counts, strict=True)):
            own = [part[row, :, past - each.start : past + count].transpose(0, 1) for part in states]
            # A view would keep the whole batch alive.
            each.sequence.states = own if len(batch) == 1 else [part.clone() for part in own]
        ends = [count - first for count in counts]
        return [logits[row, end - each.last : end] for row, (each, end) in enumerate(zip(batch, ends, strict=True))]

    def _joined_cache(self, batch: Sequence[_Pass]) -> Any:
        cache, longest = transformers.DynamicCache(), max(batch, key=lambda each: each.start).sequence.states

        def joined(number: int) -> torch.Tensor:
            parts = [(each.sequence.states or longest)[number][: each.start] for each in batch]
            return pad_sequence(parts, batch_first=True, padding_side="left").transpose(1, 2)

        for layer in range(len(longest) // 2):
            cache.update(joined(2 * layer), joined(2 * layer + 1), layer)
        return cache


class TorchDecoder(Decoder):
    def __init__(self, weights: Weights) -> None:
        self._weights, self._sequence = weights, _Sequence()

    def forward(self, ids: Sequence[int], start: int, last: int) -> NDArray[np.float32]:
        self._sequence.ids[start:] = ids
        return self._weights.run(_Pass(self._sequence, start, last))

    def values(self, position: int) -> NDArray[np.float32] | None:
        layers = [each[position].flatten() for each in self._sequence.states[1::2]]
        return torch.stack(layers).float().cpu().numpy() if layers else None

    def workers(self) -> Sequence[Decoder]:
        return [TorchDecoder(self._weights) for _ in range(WORKERS)] if self._weights.batches else [self]
