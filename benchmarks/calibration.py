"""Fits a preset's calibration: `python -m benchmarks.calibration EVAL_FOLDER [--preset NAME]`.

Only fitting questions are used. What is observed on each set is kept in the work folder, so a refit is quick;
delete its `*.observed.json` files after a change to the pipeline.
"""

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import data
from benchmarks.sets import CORE, FOREIGN, Sets, add_preset, labelled, parser_for, read_rows
from qa import Answerer, Models, Retriever
from qa.checker import text_signals, word_marks
from qa.confidence.calibration import SHIPPED, Calibration, Logistic, identity_of
from qa.confidence.support import support_of
from qa.evaluation import Labelled, evaluate
from qa.evaluation.fitting import POLARITY, Observation, fit_logistic, fit_route
from qa.evaluation.judging import counted_words
from qa.evidence.explanations import explanation_evidence
from qa.models.encoders import Entailer
from qa.question import Question
from qa.settings import PRESETS

FITTED = dict.fromkeys(CORE, 100) | {"stories": 40, "two-hop": 50, "tables": 75, "manual": 139, "yes-no": 133}
FITTED |= dict.fromkeys(FOREIGN, 133)
"""How many of each set's fitting questions are used."""
OWN_QUESTIONS = Path(__file__).with_name("handbook-questions.jsonl")
"""Model-labelled questions on the sample collection. They supply the unanswerable ones that some routes' sets lack."""

_POLARITIES = ("polarity", "polarity.independent")
_NEUTRAL = Calibration({}, dict.fromkeys(_POLARITIES, Logistic(1, {})) | {
    route: Logistic(0, {}) for route in ("fact", "table", "verdict", "steps", "explanation", "foreign")
})  # fmt: skip
"""Withholds nothing and always says yes, so that what is observed does not depend on an earlier fit."""


def observed(sets: Sets, preset: str) -> dict[str, list[Observation]]:
    """By set. On the verdict route, `right` says whether yes is right, and `answerable` is among the signals."""
    found = {}
    for name in [*FITTED, "handbook"]:
        # The multilingual preset treats English as the fast one does, and the others treat all else alike.
        same = "fast" if (name in FOREIGN) != bool(PRESETS[preset].polyglot) else preset
        file = sets.work / f"{name}.{same}.observed.json"
        if not file.exists():
            rows = read_rows(OWN_QUESTIONS) if name == "handbook" else sets.rows(name)[1][: FITTED[name]]
            # Asked of another document, a question has no answer.
            if name == "tables":
                rows += [row | {"only": other["only"], "answers": []} for row, other in pairwise(rows[:21])]
            if name in FOREIGN:
                pairs = [(row, other["doc"]) for row, other in pairwise(rows[:26]) if other["doc"] != row["doc"]]
                rows += [row | {"only": [document], "answers": []} for row, document in pairs]
            index = sets.index(name, data.HANDBOOK if name == "handbook" else None, same)
            neutral = replace(_NEUTRAL, models=identity_of(PRESETS[same]))
            answerer = Answerer(index, preset=same, caution=0, calibration=neutral)
            observations = [each for question in labelled(rows) for each in _observe(answerer, question, name)]
            file.write_text(json.dumps([asdict(each) for each in observations]), encoding="utf-8")
        found[name] = [Observation(**each) for each in json.loads(file.read_bytes())]
    return found


def _observe(answerer: Answerer, question: Labelled, name: str) -> Iterator[Observation]:
    (outcome,) = evaluate(answerer, [question])
    route, signals = outcome.answer.route, outcome.answer.signals
    if route == "verdict":
        if all(answer.lower() in ("yes", "no") for answer in question.answers):
            yield Observation(route, signals | {"answerable": bool(question.answers)}, outcome.right)
    elif route == "steps":
        # The right procedure is right also where the label quotes more of it, or less.
        text = outcome.answer.text
        same = any(_holds(text, label) or _holds(label, text) for label in question.answers)
        yield Observation(route, signals, outcome.right or same)
    elif route and route != "explanation":
        yield Observation(route, signals, outcome.right)
    if name in (*CORE, "stories") and (explained := _explained(answerer.retriever, question)):
        yield explained


def _explained(retriever: Retriever, labelled: Labelled) -> Observation | None:
    """No set labels explanations. So any question gets one, which is right if it holds a labelled answer."""
    question = replace(Question.parse(labelled.question), kind="explanation")
    passages = retriever.retrieve(question.query, retriever.index.select(labelled.only))[1]
    if passages[0].cells:
        return None
    evidence = explanation_evidence(question, passages, retriever.reranker, retriever.index.store)
    text = " ".join(each.text for each in evidence.excerpts)
    return Observation("explanation", evidence.signals, any(_holds(text, label) for label in labelled.answers))


def _holds(text: str, part: str) -> bool:
    wanted = set(counted_words(part))
    return len(wanted.intersection(counted_words(text))) >= 0.7 * len(wanted)


def fit(sets: Sets, preset: str, without: Collection[str] = ()) -> Calibration:
    """`without` names sets to leave out. A route that then has under 80 observations keeps theirs."""
    by_set = observed(sets, preset)
    parts: dict[str, Logistic] = {}
    for route in _NEUTRAL.parts.keys() - set(_POLARITIES):
        on_route = {name: [each for each in found if each.route == route] for name, found in by_set.items()}
        rows = [each for name, found in on_route.items() if name not in without for each in found]
        if len(rows) < 80:
            rows = [each for found in on_route.values() for each in found]
        if route == "foreign" and PRESETS[preset].polyglot:
            rows = [each for each in rows if "reader_margin" in each.signals]
        elif route == "foreign":
            # What shared words say differs too much from one script to another, so only the share right is fitted.
            rows = [replace(each, signals={}) for each in rows]
        if route == "verdict":
            parts["polarity.independent"], _ = _decide(rows, POLARITY - {"yes_odds"})
            parts["polarity"], rows = _decide(rows, POLARITY)
        parts |= fit_route(route, rows, stiffness=12 if len(rows) > 200 else 3)
    return Calibration(identity_of(PRESETS[preset]), dict(sorted(parts.items())))


def _decide(rows: Sequence[Observation], names: Collection[str]) -> tuple[Logistic, list[Observation]]:
    """Fits the choice between yes and no, and says how each question fares under it."""
    answerable = [each for each in rows if each.signals["answerable"]]
    polarity = fit_logistic([each.signals for each in answerable], [each.right for each in answerable], names, 3)
    decided = []
    for each in rows:
        signals, lean = dict(each.signals), polarity.logit(each.signals)
        right = bool(signals.pop("answerable")) and (lean >= 0) == each.right
        decided.append(Observation(each.route, signals | {"decided": abs(lean)}, right))
    return polarity, decided


def fit_checker(rows: Sequence[Any]) -> dict[str, Logistic]:
    entailer = Entailer.load(Models.entailer)
    texts = [support_of(row["answer"], row["context"], row["question"], entailer) for row in rows]
    labels = [
        any(start < each.word.end and each.word.start < end for start, end in row["spans"])
        for row, supports in zip(rows, texts, strict=True)
        for each in supports
    ]
    signals = [each.signals for supports in texts for each in supports]
    word = fit_logistic(signals, labels, signals[0], stiffness=200)
    wholes = [text_signals(word_marks(supports, word)) for supports in texts]
    return {"word": word, "text": fit_logistic(wholes, [not row["spans"] for row in rows], wholes[0], stiffness=1)}


def main() -> None:
    add_preset(parser := parser_for(__doc__))
    arguments = parser.parse_args()
    sets, file = Sets(arguments.folder, arguments.work), SHIPPED / f"{arguments.preset}.json"
    calibration = fit(sets, arguments.preset)
    checker = fit_checker(sets.rows("long-answers", "labelled.jsonl")[1]) if arguments.preset == "default" else {}
    replace(calibration, parts=calibration.parts | checker).save(file)
    print(f"Wrote {file}")


if __name__ == "__main__":
    main()
