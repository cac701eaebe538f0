"""Fits a preset's calibration: `python -m benchmarks.calibration EVAL_FOLDER [--preset NAME]`.

What the models give is kept in the work folder, so a refit runs none of them again.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import fields
from typing import Any

import numpy as np

from benchmarks.judging import judged
from benchmarks.probe import Example, all_examples, fit_probe, held_out
from benchmarks.replay import replaying
from benchmarks.sets import ASKED, CORE, FOREIGN, Sets, add_preset, parser_for
from qa import Answerer, Retriever
from qa.confidence import probe
from qa.confidence.calibration import SHIPPED, Calibration, identity_of, shipped
from qa.confidence.signals import DIRECTIONS
from qa.config import POLYGLOT, PRESETS
from qa.context import build_context
from qa.evaluation import Outcome
from qa.evaluation.fitting import Observation, fit_answers, fit_monotone
from qa.evaluation.judging import is_right
from qa.logistic import Logistic, fit_logistic
from qa.models.encoders import Reader, Spotter
from qa.reading import SpanSignals, read

_ASKED = dict.fromkeys(ASKED, 100)
_OTHERS = {"tables": 30, "yes-no": 30, "stories": 25, "manual": 20, "two-hop": 25}
QUESTIONS = {
    "default": _ASKED | dict.fromkeys(CORE, 50) | _OTHERS,
    "fast": _ASKED | dict.fromkeys(CORE, 50),
    "multilingual": dict.fromkeys(FOREIGN, 20),
}
"""How many questions from the start of each set a preset answers."""
_SPANS = dict.fromkeys(CORE, 50) | {"tables": 25, "stories": 25, "two-hop": 25, "yes-no": 10, "manual": 15}
_FOREIGN_SPANS = dict.fromkeys(FOREIGN, 40)
"""Questions from the rest of each set, on which the reader alone is observed."""


def fit_span(sets: Sets, preset: str) -> Logistic:
    """The chance that the reader's span, or its sentence, is right."""
    name, rows, labels = PRESETS[preset].models.reader, [], []
    reader = (Spotter if name == POLYGLOT else Reader).load(name)
    for each, count in (_FOREIGN_SPANS if name == POLYGLOT else _SPANS).items():
        retriever = Retriever(index := sets.index(each, preset), preset=preset)
        for row in sets.rows(each)[1][:count]:
            found = retriever.retrieve(row["question"], index.select(row.get("only")))
            context = build_context(found, index, retriever.reranker)
            if context.sentences and (reading := read(context, reader, retriever.reranker)):
                rows.append(vars(reading.signals))
                labels.append(
                    any(is_right(e, row["answers"], row["question"]) for e in (reading.text, reading.sentence.text))
                )
    return fit_logistic(rows, labels, [each.name for each in fields(SpanSignals)], stiffness=5)


def answered(answerer: Answerer, rows: Sequence[Any]) -> list[Outcome]:
    return [judged(row, answerer.ask(row["question"], only=row.get("only"))) for row in rows]


def observed(
    sets: Sets, preset: str, span: Logistic, probed: Mapping[str, Sequence[Example]]
) -> dict[str, list[Observation]]:
    """By set. Nothing is withheld, so what is observed does not depend on an earlier fit."""
    neutral = Calibration({}, {"span": span, "answer": Logistic(0, {}), "independent": Logistic(0, {})})
    found = {}
    for name, count in QUESTIONS[preset].items():
        answerer = Answerer(sets.index(name, preset), preset=preset, caution=0, calibration=neutral)
        with held_out(probed, name):
            outcomes = [each for each in answered(answerer, sets.rows(name)[0][:count]) if each.answer.signals]
        found[name] = [Observation(e.answer.route, e.answer.signals, e.right, e.answerable) for e in outcomes]
    return found


def fit(
    preset: str, span: Logistic, by_set: Mapping[str, Sequence[Observation]], without: Collection[str] = ()
) -> Calibration:
    """The multilingual preset has few questions, none of them unanswerable, so they only adjust the default's."""
    # Asked questions are fewer than the others, and nearer to what people type, so they count twice.
    rows = [each for name, found in by_set.items() if name not in without for each in [*found] * (1 + (name in ASKED))]
    parts = (
        shipped().parts | fit_answers(rows, 60, shipped().parts) if preset == "multilingual" else fit_answers(rows, 15)
    )
    if preset == "default":
        # Wrong answers to answerable questions are left out, as many differ from their label only in wording.
        told_apart = [each for each in rows if each.right or not each.answerable]
        parts["answerable"] = fit_monotone(told_apart, set(DIRECTIONS), 10, None)
    return Calibration(identity_of(PRESETS[preset]), parts | {"span": span})


def main() -> None:
    add_preset(parser := parser_for(__doc__))
    arguments = parser.parse_args()
    sets, preset = Sets(arguments.folder, arguments.work), arguments.preset
    with replaying(sets.replay):
        span, probed = fit_span(sets, preset), all_examples(sets, preset)
        if probed:
            np.save(probe.WEIGHTS, fit_probe(probed.values()))
        fit(preset, span, observed(sets, preset, span, probed)).save(file := SHIPPED / f"{preset}.json")
    print(f"Wrote {file}")


if __name__ == "__main__":
    main()
