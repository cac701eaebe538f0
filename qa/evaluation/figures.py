"""How often answers to labelled questions are right, and how well flags and confidence tell."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean, median

import numpy as np

from qa.answer import Answer
from qa.errors import InputError
from qa.evaluation.judging import counted_words, is_right

_BINS = 5


@dataclass(frozen=True)
class Outcome:
    answer: Answer
    answerable: bool
    right: bool

    @classmethod
    def of(cls, answer: Answer, labelled: Sequence[str]) -> Outcome:
        """`labelled` holds the right answers, and is empty if the documents hold none."""
        return cls(answer, bool(labelled), not answer.abstained and is_right(answer.text, labelled, answer.question))

    @property
    def is_flagged(self) -> bool:
        return any(token.flag != "ok" and counted_words(token.text) for token in self.answer.tokens)


def figures(outcomes: Sequence[Outcome]) -> dict[str, float | None]:
    """docs/flags.md defines each figure. One that has no cases is None."""
    if not outcomes:
        raise InputError("There are no labelled questions to measure on.")
    shown = [each for each in outcomes if not each.answer.abstained]
    wrong = [each for each in shown if not each.right]
    gaps = [(abs(stated - observed), count) for stated, observed, count in reliability(outcomes)]
    return {
        "questions": len(outcomes),
        "accuracy": _mean(each.right for each in outcomes if each.answerable),
        "wrong": len(wrong) / len(outcomes),
        "silent_wrong": sum(not each.is_flagged for each in wrong) / len(outcomes),
        "clean_right": _mean(not each.is_flagged for each in shown if each.right),
        "refusal": _mean(each.answer.abstained for each in outcomes if not each.answerable),
        "flagged_tokens": _mean(token.flag != "ok" for each in shown for token in each.answer.tokens),
        "auroc": _auroc([e.answer.confidence for e in shown if e.right], [e.answer.confidence for e in wrong]),
        "calibration_error": sum(gap * count for gap, count in gaps) / len(shown) if shown else None,
        "median_words": median(len(counted_words(each.answer.text)) for each in shown) if shown else None,
        "median_seconds": median(each.answer.seconds for each in outcomes),
    }


def by_confidence(outcomes: Iterable[Outcome]) -> list[Outcome]:
    """The answers that were shown, least confident first."""
    return sorted((each for each in outcomes if not each.answer.abstained), key=lambda each: each.answer.confidence)


def reliability(outcomes: Iterable[Outcome]) -> list[tuple[float, float, int]]:
    """For each fifth of the shown answers: the mean confidence, the share that is right, and their number."""
    ordered = by_confidence(outcomes)
    edges = [len(ordered) * step // _BINS for step in range(_BINS + 1)]
    groups = [ordered[start:end] for start, end in pairwise(edges) if start < end]
    return [(fmean(e.answer.confidence for e in group), fmean(e.right for e in group), len(group)) for group in groups]


def _mean(values: Iterable[bool]) -> float | None:
    listed = list(values)
    return fmean(listed) if listed else None


def _auroc(right: Sequence[float], wrong: Sequence[float]) -> float | None:
    return float((np.sign(np.subtract.outer(right, wrong)).mean() + 1) / 2) if right and wrong else None
