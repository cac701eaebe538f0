"""How the next token is chosen from a model's probabilities."""

from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np
from numpy.typing import NDArray

from qa.errors import InputError


@dataclass(frozen=True)
class Sampling:
    """Top-k applies first, then top-p, then temperature. Temperature 0 always takes the likeliest token."""

    temperature: float = 0
    top_k: int = 40
    top_p: float = 0.95
    seed: int | None = None

    def __post_init__(self) -> None:
        if not (_is(self.temperature, Real) and 0 <= self.temperature <= 2):
            raise InputError(f"The temperature must be a number from 0 to 2, not {self.temperature!r}.")
        if not (_is(self.top_k, Integral) and self.top_k >= 1):
            raise InputError(f"Top-k must be a whole number, 1 or more, not {self.top_k!r}.")
        if not (_is(self.top_p, Real) and 0 <= self.top_p <= 1):
            raise InputError(f"Top-p must be a number from 0 to 1, not {self.top_p!r}.")
        if self.seed is not None and not (_is(self.seed, Integral) and self.seed >= 0):
            raise InputError(f"The seed must be a whole number, 0 or more, not {self.seed!r}.")

    @property
    def is_greedy(self) -> bool:
        return self.temperature == 0 or self.top_k == 1


def check_length(max_tokens: int) -> None:
    if not (_is(max_tokens, Integral) and max_tokens >= 1):
        raise InputError(f"The most tokens to write must be a whole number, 1 or more, not {max_tokens!r}.")


def _is(value: object, kind: type) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)


def likeliest(log_probabilities: NDArray[np.float64], count: int) -> NDArray[np.intp]:
    """The ids of the `count` likeliest tokens, likeliest first. Ties go to the lower id."""
    count = min(count, len(log_probabilities))
    least = np.partition(log_probabilities, -count)[-count]
    ids = np.flatnonzero(log_probabilities >= least)
    return ids[np.argsort(-log_probabilities[ids], kind="stable")][:count]


def distribution(
    log_probabilities: NDArray[np.float64], sampling: Sampling
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """The tokens that may be chosen, likeliest first, and the chance of each."""
    if sampling.temperature == 0:
        return likeliest(log_probabilities, 1), np.ones(1)
    ids = likeliest(log_probabilities, sampling.top_k)
    if sampling.top_p < 1:
        totals = np.cumsum(np.exp(log_probabilities[ids]))
        ids = ids[: np.searchsorted(totals, sampling.top_p - 1e-7) + 1]
    with np.errstate(over="ignore"):
        weights = np.exp((log_probabilities[ids] - log_probabilities[ids[0]]) / sampling.temperature)
    return ids, weights / weights.sum()


def choose(log_probabilities: NDArray[np.float64], sampling: Sampling, random: np.random.Generator) -> int:
    ids, chances = distribution(log_probabilities, sampling)
    return int(random.choice(ids, p=chances))
