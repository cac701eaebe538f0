"""Small logistic models that turn signals into chances."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

Signals = Mapping[str, float]


@dataclass(frozen=True)
class Logistic:
    bias: float
    weights: dict[str, float]

    def logit(self, signals: Signals) -> float:
        return self.bias + sum(weight * signals.get(name, 0) for name, weight in self.weights.items())

    def __call__(self, signals: Signals) -> float:
        return 1 / (1 + math.exp(-max(-30.0, self.logit(signals))))


def fit_logistic(
    rows: Sequence[Signals],
    labels: Sequence[bool],
    names: Iterable[str],
    stiffness: float,
    prior: Logistic | None = None,
) -> Logistic:
    """Ridge-penalised logistic regression, by Newton's method.

    The penalty pulls towards `prior`, where a library's would pull towards zero, so that a few labels adjust a
    calibration and do not replace it.
    """
    names, prior = sorted(names), prior or Logistic(0, {})
    raw = np.array([[row.get(name, 0) for name in names] for row in rows], dtype=float).reshape(len(rows), len(names))
    centre, spread = raw.mean(axis=0), np.maximum(raw.std(axis=0), 0.2)
    inputs = np.column_stack([np.ones(len(rows)), (raw - centre) / spread])
    offsets = np.array([prior.logit(row) for row in rows])
    penalty, change = np.diag([0.25] + [stiffness] * len(names)), np.zeros(len(names) + 1)
    for _ in range(200):
        chances = 1 / (1 + np.exp(-np.clip(offsets + inputs @ change, -30, 30)))
        slope = inputs.T @ (chances - np.array(labels)) + penalty @ change
        step = np.linalg.solve((inputs.T * chances * (1 - chances)) @ inputs + penalty, slope)
        change -= step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-7:
            break
    weights = dict(prior.weights)
    for name, weight in zip(names, change[1:] / spread, strict=True):
        weights[name] = round(weights.get(name, 0) + float(weight), 4)
    return Logistic(round(prior.bias + float(change[0] - change[1:] @ (centre / spread)), 4), weights)
