"""Fits calibrations to answers that are known to be right or wrong."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from qa.confidence.signals import DIRECTIONS, OF_THE_GENERATOR
from qa.logistic import Logistic, fit_logistic


@dataclass(frozen=True)
class Observation:
    route: str
    signals: dict[str, float]
    right: bool
    answerable: bool = True


def fit_answers(
    observations: Sequence[Observation], stiffness: float, priors: Mapping[str, Logistic] | None = None
) -> dict[str, Logistic]:
    """The parts of a calibration that rate an answer. A signal counts if nearly every answer has it."""
    usual = {name for name in DIRECTIONS if sum(name in e.signals for e in observations) >= 0.9 * len(observations)}
    parts = {}
    for part, names in (("answer", usual), ("independent", usual - OF_THE_GENERATOR)):
        complete = [each for each in observations if names <= each.signals.keys()]
        prior = priors and (priors[part] if priors[part].weights.keys() <= names else priors["independent"])
        parts[part] = fit_monotone(complete, names, stiffness, prior or None)
    return parts


def fit_monotone(
    observations: Sequence[Observation], names: set[str], stiffness: float, prior: Logistic | None
) -> Logistic:
    """Leaves out a signal whose weight comes out backwards. That is noise, and would let worse evidence look better."""
    rows, labels = [each.signals for each in observations], [each.right for each in observations]
    model = fit_logistic(rows, labels, names, stiffness, prior)
    backwards = {name for name in names if model.weights[name] * DIRECTIONS[name] < 0}
    return fit_monotone(observations, names - backwards, stiffness, prior) if backwards else model
