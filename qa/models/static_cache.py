"""Keys and values that stay where they are, a row for each sequence, and the attention that reads them."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

ATTENTION = "static"
_STEP = 512

Place = Callable[[int, torch.Tensor, int | None], tuple[torch.Tensor, torch.Tensor]]
"""Stores a layer's keys and values, and gives all of them with the mask for its sliding window."""


class StaticCache:
    def __init__(self) -> None:
        self.rows = self._positions = 0
        self._layers: dict[int, torch.Tensor] = {}
        """By key or value, row, head, position and channel. The last position takes what padding writes."""

    def make_room(self, rows: int, positions: int) -> bool:
        """Whether the cache had to grow, and so will move."""
        before = self.rows, self._positions
        self.rows = max(self.rows, 1 << (rows - 1).bit_length())
        self._positions = max(self._positions, (positions // _STEP + 1) * _STEP)
        return before != (self.rows, self._positions)

    def place(self, rows: range, positions: torch.Tensor) -> Place:
        every = torch.arange(self._positions, device=positions.device)
        own = torch.arange(rows.start, rows.stop, device=positions.device)[:, None]

        @cache
        def mask(window: int | None) -> torch.Tensor:
            behind = positions.clamp(min=0)[:, None, :, None] - every
            return (behind >= 0) & (behind < (window or self._positions))

        def store(layer: int, new: torch.Tensor, window: int | None) -> tuple[torch.Tensor, torch.Tensor]:
            kept = self._layers.get(layer, new[:, :0, :, :0])
            if (more := (0, 0, 0, self._positions - kept.shape[3], 0, 0, 0, self.rows - kept.shape[1])) != (0,) * 8:
                kept = self._layers[layer] = torch.nn.functional.pad(kept, more)
            kept[:, own, :, positions] = new.permute(1, 3, 0, 2, 4)
            return kept[:, rows.start : rows.stop], mask(window)

        return store

    def values(self, row: int, position: int) -> NDArray[np.float32]:
        return torch.stack([e[1, row, :, position].flatten() for e in self._layers.values()]).float().cpu().numpy()


def _attend(module: Any, query: Any, key: Any, value: Any, _: Any, *, place: Place, **options: Any) -> tuple[Any, None]:
    (keys, values), mask = place(module.layer_idx, torch.stack([key, value]), options.get("sliding_window"))
    # The heads that share their keys go in as further positions, so that the keys are not copied for each.
    queries, mask = (
        query.reshape(*key.shape[:2], -1, key.shape[3]),
        mask.repeat(1, 1, query.shape[1] // key.shape[1], 1),
    )
    mixed = torch.nn.functional.scaled_dot_product_attention(queries, keys, values, mask, scale=options.get("scaling"))
    return mixed.reshape(query.shape).transpose(1, 2).contiguous(), None


transformers.AttentionInterface.register(ATTENTION, _attend)
