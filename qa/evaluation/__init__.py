"""Measuring answers against labels, and fitting the confidence to them."""

from qa.evaluation.figures import Outcome, figures
from qa.evaluation.labelled import Labelled, calibrate, evaluate
from qa.evaluation.marks import add_mark

__all__ = ["Labelled", "Outcome", "add_mark", "calibrate", "evaluate", "figures"]
