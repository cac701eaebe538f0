"""The one decode loop, for every local model."""

import threading
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qa.generation.drafting import draft
from qa.generation.sampling import Sampling, choose
from qa.models.decoder import Decoder
from qa.models.encoders import log_softmax

Step = tuple[int, NDArray[np.float64]]
"""A token's id, and the model's own log-probabilities of every token at that place."""

_SCORED_AT_ONCE = 64
_READ_AT_ONCE = 512


class Choice(NamedTuple):
    chances: list[float]
    """For each option, the chance of the way to it, as far as the decoding went that way."""
    taken: int


class CachedDecoder:
    """Runs only the tokens that differ from the sequence before, so the fixed start of a prompt is read once."""

    def __init__(self, decoder: Decoder) -> None:
        self.engine = decoder
        self._cached: list[int] = []
        self._lock = threading.RLock()

    def pack_weights(self) -> None:
        with self._lock:
            self.engine.pack_weights()

    def open_with(self, ids: list[int]) -> None:
        """Makes sure that the fixed start of a prompt is cached.

        What an earlier prompt left after it goes, as rounding depends on where a pass begins.
        """
        with self._lock:
            del self._cached[len(ids) :]
            if self._cached[: len(ids)] != ids:
                self._cached = []
                self.engine.open_with(ids)
                self._cached = list(ids)

    def logits(self, ids: Sequence[int], last: int) -> NDArray[np.float32]:
        """The logits after each of the `last` final tokens of `ids`."""
        with self._lock:
            start, limit = 0, min(len(self._cached), len(ids) - last)
            while start < limit and self._cached[start] == ids[start]:
                start += 1
            # If the pass is interrupted, only the part that it leaves alone may still count as cached.
            del self._cached[start:]
            while len(ids) - last - start > _READ_AT_ONCE:
                self.engine.forward(ids[start : start + _READ_AT_ONCE], start, 1)
                start += _READ_AT_ONCE
            logits = self.engine.forward(ids[start:], start, last)
            self._cached = list(ids)
            return logits

    def values(self, ids: Sequence[int]) -> NDArray[np.float32] | None:
        """The engine's values at the last of `ids`."""
        with self._lock:
            if self._cached[: len(ids)] != ids:
                self.logits(ids, 1)
            return self.engine.values(len(ids) - 1)


def follow(decoder: CachedDecoder, prompt: Sequence[int], ids: Sequence[int]) -> Iterator[Step]:
    """The steps of a given continuation of the prompt."""
    for start in range(0, len(ids), _SCORED_AT_ONCE):
        part = ids[start : start + _SCORED_AT_ONCE]
        logits = decoder.logits([*prompt, *ids[:start], *part[:-1]], len(part))
        yield from zip(part, map(log_softmax, logits), strict=True)


def walk(
    decoder: CachedDecoder,
    prompt: Sequence[int],
    options: Sequence[Sequence[int]],
    depth: int | None,
    weights: Sequence[float] = (),
) -> Choice:
    """The chance of each option, and the one that greedy decoding reaches. The model runs only where they part."""
    chances, left, forks = [1.0] * len(options), list(range(len(options))), 0
    for place in count():
        if len(left) == 1 or forks == depth or any(place == len(options[each]) for each in left):
            break
        branches = sorted({options[each][place] for each in left})
        if len(branches) > 1:
            logits = decoder.logits([*prompt, *options[left[0]][:place]], 1)[0]
            shares = dict(zip(branches, np.exp(log_softmax(logits[branches])).tolist(), strict=True))
            for each in left:
                chances[each] *= shares[options[each][place]]
            likeliest = max(left, key=lambda each: chances[each] * (weights[each] if weights else 1))
            best, forks = options[likeliest][place], forks + 1
            left = [each for each in left if options[each][place] == best]
    return Choice(chances, min(left, key=lambda each: len(options[each])))


def decode(
    decoder: CachedDecoder, prompt: Sequence[int], sampling: Sampling, limit: int, sources: Sequence[Sequence[int]]
) -> Iterator[Step]:
    """Samples up to `limit` steps after the prompt.

    Every token is drawn from the model's own distribution. A draft, copied from `sources` or from what is written, only
    decides how many of those distributions one pass computes ahead, so it changes neither the chances nor what a seed
    gives.
    """
    random = np.random.default_rng(sampling.seed)
    written: list[int] = []
    while len(written) < limit:
        guess = draft(written, sources)[: limit - len(written) - 1]
        logits = decoder.logits([*prompt, *written, *guess], len(guess) + 1)
        for guessed, row in zip([*guess, None], logits, strict=True):
            log_probabilities = log_softmax(row)
            written.append(choose(log_probabilities, sampling, random))
            yield written[-1], log_probabilities
            if written[-1] != guessed:
                break
