"""Fits calibrations to answers that are known to be right or wrong."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from qa.confidence.calibration import Logistic, Signals
from qa.confidence.signals import AFTER_WRITING, OF_THE_GENERATOR

POLARITY = frozenset({"entailed", "contradicted", "denied", "denied_share", "asked_in_negative", "yes_odds"})
"""These say which way a verdict goes, or which words to flag. They do not help to say whether an answer is right."""
_AGAINST = {"unsupported", "invented", "computed", "linked"}
_EITHER_WAY = {"answer_length", "question_length", "span_length"}


@dataclass(frozen=True)
class Observation:
    route: str
    signals: dict[str, float]
    right: bool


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


def fit_route(
    route: str, observations: Sequence[Observation], stiffness: float, priors: dict[str, Logistic] | None = None
) -> dict[str, Logistic]:
    """The parts of a calibration for one route. A variant that would use the same signals as the whole is left out."""
    rows, labels = [each.signals for each in observations], [each.right for each in observations]
    names = {name for row in rows for name in row} - POLARITY
    variants: dict[str, Collection[str]] = {
        route: (),
        f"{route}.independent": OF_THE_GENERATOR,
        f"{route}.evidence": AFTER_WRITING,
    }
    priors = priors or {}
    return {
        part: _fit_monotone(rows, labels, names.difference(left_out), stiffness, priors.get(part) or priors.get(route))
        for part, left_out in variants.items()
        if part == route or names.intersection(left_out)
    }


def _fit_monotone(
    rows: Sequence[Signals], labels: Sequence[bool], names: set[str], stiffness: float, prior: Logistic | None
) -> Logistic:
    """Leaves out a signal whose weight comes out backwards. That is noise, and would let worse evidence look better."""
    model = fit_logistic(rows, labels, names, stiffness, prior)
    backwards = {name for name in names - _EITHER_WAY if model.weights[name] * (-1 if name in _AGAINST else 1) < 0}
    return _fit_monotone(rows, labels, names - backwards, stiffness, prior) if backwards else model
