"""Reads from the default generator's inner state whether the context holds the answer.

The model knows that more often than it says so: a linear probe finds near misses that it would go on to answer.
"""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

WEIGHTS = Path(__file__).with_name("fitted") / "probe.npy"
LAYERS = slice(18, 30)


def features(state: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.append(state[LAYERS], np.float32(1))


def log_odds(state: NDArray[np.float32]) -> float:
    return float(features(state) @ shipped())


@cache
def shipped() -> NDArray[np.float32]:
    weights: NDArray[np.float32] = np.load(WEIGHTS)
    return weights
