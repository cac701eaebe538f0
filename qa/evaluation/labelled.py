"""Measures and calibrates an answerer on a user's own labelled questions."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from qa.answerer import Answerer
from qa.confidence.calibration import FILE, Calibration, shipped
from qa.errors import CandorError, StoreError
from qa.evaluation.figures import Outcome
from qa.evaluation.fitting import Observation, fit_answers
from qa.evaluation.marks import read_marks
from qa.index.index import Only

FEWEST = 30
FEWEST_OF_EACH = 5
"""Labels that a calibration needs, and how many of them must be right and how many wrong."""


@dataclass(frozen=True)
class Labelled:
    question: str
    answers: Sequence[str]
    """Empty if the documents do not hold one."""
    only: Only = None


def evaluate(answerer: Answerer, questions: Iterable[Labelled]) -> list[Outcome]:
    return [Outcome.of(answerer.ask(each.question, only=each.only), each.answers) for each in questions]


def observe(answerer: Answerer, questions: Iterable[Labelled]) -> list[Observation]:
    """Answers without withholding anything, since a calibration must also see the answers that it would withhold."""
    outcomes = evaluate(answerer.with_caution(0), questions)
    return [Observation(each.answer.route, each.answer.signals, each.right) for each in outcomes if each.answer.signals]


def calibrate(answerer: Answerer, questions: Iterable[Labelled] = ()) -> dict[str, int]:
    """Adjusts the shipped calibration to the questions and to the index's marks, and stores it with the index.

    Returns how many labels it had for the answers of each route. With too few it raises, and changes nothing.
    """
    folder, start, models = answerer.index.path, shipped(answerer.preset.name), answerer.identity
    observations = [*read_marks(folder, answerer.model.name), *observe(answerer, questions)]
    right = sum(each.right for each in observations)
    if len(observations) < FEWEST or min(right, len(observations) - right) < FEWEST_OF_EACH:
        raise CandorError(
            f"Too few labels to calibrate: {len(observations)}, of which {right} right. It takes {FEWEST}, with at "
            f"least {FEWEST_OF_EACH} right and {FEWEST_OF_EACH} wrong. Nothing was changed."
        )
    priors = dict(start.parts)
    if models != start.models:
        # Another generator's chances mean something else.
        priors["answer"] = priors["independent"]
        priors.pop("answerable", None)
    parts = priors | fit_answers(observations, stiffness=15, priors=priors)
    try:
        Calibration(models, parts).save(folder / FILE)
    except OSError as error:
        raise StoreError(f"The calibration cannot be stored in {folder}: {error.strerror}.") from error
    return dict(Counter(each.route for each in observations))
