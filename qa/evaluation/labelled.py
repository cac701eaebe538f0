"""Measures and calibrates an answerer on a user's own labelled questions."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from qa.answerer import Answerer
from qa.confidence.calibration import FILE, Calibration, shipped
from qa.errors import CandorError, StoreError
from qa.evaluation.figures import Outcome
from qa.evaluation.fitting import Observation, fit_route
from qa.evaluation.marks import read_marks
from qa.index.index import Only

FEWEST = 30
FEWEST_OF_EACH = 5
"""Labels that one route needs, and how many of them must be right and how many wrong."""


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
    return [Observation(each.answer.route, each.answer.signals, each.right) for each in outcomes if each.answer.route]


def calibrate(answerer: Answerer, questions: Iterable[Labelled] = ()) -> dict[str, int]:
    """Adjusts the shipped calibration to the questions and to the index's marks, and stores it with the index.

    Returns how many labels each refitted route had. With too few it raises, and changes nothing.
    """
    folder, start = answerer.index.path, shipped(answerer.preset.name)
    observations = [*read_marks(folder, answerer.model.name), *observe(answerer, questions)]
    counts = Counter((each.route, each.right) for each in observations)
    used = {
        route: counts[route, True] + counts[route, False]
        for route in sorted({route for route, _ in counts} & start.parts.keys())
        if min(counts[route, True], counts[route, False]) >= FEWEST_OF_EACH
        and counts[route, True] + counts[route, False] >= FEWEST
    }
    if not used:
        right = sum(each.right for each in observations)
        raise CandorError(
            f"Too few labels to calibrate: {len(observations)}, of which {right} right. It takes {FEWEST} for one kind "
            f"of question, with at least {FEWEST_OF_EACH} right and {FEWEST_OF_EACH} wrong. Nothing was changed."
        )
    models = answerer.identity
    parts = dict(start.parts)
    if models != start.models:
        parts |= {name.removesuffix(".independent"): part for name, part in parts.items() if ".independent" in name}
        if answerer.evidence == "wide":
            parts["polarity"] = start.parts["polarity"]
    for route in used:
        fitted = fit_route(route, [each for each in observations if each.route == route], stiffness=15, priors=parts)
        # A variant that these signals do not call for would otherwise stand in for the new fit.
        parts = {name: part for name, part in parts.items() if not name.startswith(f"{route}.")} | fitted
    try:
        Calibration(models, parts).save(folder / FILE)
    except OSError as error:
        raise StoreError(f"The calibration cannot be stored in {folder}: {error.strerror}.") from error
    return used
