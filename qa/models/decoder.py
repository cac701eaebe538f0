"""What an engine has to supply for a language model: a forward pass over one sequence."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


class Decoder(ABC):
    @abstractmethod
    def forward(self, ids: Sequence[int], start: int, last: int) -> NDArray[np.float32]:
        """Forgets every position from `start` on, reads `ids` there, and returns the logits after the `last` ones."""

    def values(self, position: int) -> NDArray[np.float32] | None:
        """What each layer's attention offers at a position that has been read, by layer, if the engine keeps that."""
        return None

    def open_with(self, ids: Sequence[int]) -> None:
        """Starts afresh with tokens that many sequences start with, and that hold no text of a document."""
        self.forward(ids, 0, 1)

    def pack_weights(self) -> None:
        """Spends time now, if that makes every later pass faster."""
        return

    def workers(self) -> Sequence[Decoder]:
        """Decoders that get more done when several threads use one each."""
        return [self]
