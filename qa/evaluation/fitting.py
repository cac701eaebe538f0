"""Fits calibrations to answers that are known to be right or wrong."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from qa.confidence.signals import AFTER_WRITING, OF_THE_GENERATOR
from qa.logistic import Logistic, Signals
from qa.logistic import fit_logistic as fit_logistic

POLARITY = frozenset({"entailed", "contradicted", "denied", "denied_share", "asked_in_negative", "yes_odds"})
"""These say which way a verdict goes, or which words to flag. They do not help to say whether an answer is right."""
_AGAINST = {"unsupported", "invented", "computed", "linked"}
_EITHER_WAY = {"answer_length", "question_length", "span_length"}


@dataclass(frozen=True)
class Observation:
    route: str
    signals: dict[str, float]
    right: bool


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
