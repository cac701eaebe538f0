"""Measures the reporting questions: `python -m benchmarks.quality EVAL_FOLDER [--preset NAME] [--search]`.

Each set is answered under a calibration that was fitted without it. The answers are written to the work folder in
the form of `candor ask --batch --json`.
"""

import math
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from benchmarks.calibration import QUESTIONS, answered, fit, fit_span, observed
from benchmarks.judging import all_figures
from benchmarks.probe import all_examples, held_out
from benchmarks.replay import replaying
from benchmarks.sets import ASKED, CORE, Sets, add_preset, parser_for, show
from qa import Answerer, Passage, Retriever
from qa.answer import to_json
from qa.evaluation import Outcome


def answers(sets: Sets, preset: str) -> None:
    span, outcomes = fit_span(sets, preset), dict[str, list[Outcome]]()
    by_set = observed(sets, preset, span, probed := all_examples(sets, preset))
    for name, count in QUESTIONS[preset].items():
        rows, index = sets.rows(name)[0][:count], sets.index(name, preset)
        answerer = Answerer(index, preset=preset, calibration=fit(preset, span, by_set, without=[name]))
        with held_out(probed, name):
            found = outcomes[name] = answered(answerer, rows)
        lines = [to_json({"id": row["id"], **vars(each.answer)}) + "\n" for row, each in zip(rows, found, strict=True)]
        (sets.work / f"{name}.{preset}.answers.jsonl").write_text("".join(lines), encoding="utf-8")
        citations = [citation for each in found for citation in each.answer.citations]
        verbatim = sum(each.quote in index.text(each.document) for each in citations)
        show(name, all_figures(found) | {"quotes": len(citations), "verbatim": verbatim})
    for label, names in (("asked", ASKED), ("core", CORE)):
        if pooled := [each for name in names for each in outcomes.get(name, ())]:
            show(f"{label}, pooled", all_figures(pooled))


def search(sets: Sets) -> None:
    """nDCG@10 over documents."""
    index = sets.index("search")
    gains: dict[str, list[float]] = {"bm25": [], "embeddings": [], "candor": []}
    for row in sets.rows("search", "qrels.jsonl")[0]:
        query, relevant = row["question"], row["relevant"]
        rankings: dict[str, Sequence[Passage | None]] = {
            "bm25": [index.store.passage_holding(each, None) for each in index.store.search_keywords(query, 30)],
            "embeddings": [index.store.passage_holding(each, None) for each in index.nearest(query, 30)],
            "candor": Retriever(index).search(query, 30),
        }
        for name, passages in rankings.items():
            documents = dict.fromkeys(Path(each.document).name for each in passages if each)
            gains[name].append(
                _gain([relevant.get(each, 0) for each in documents]) / _gain(sorted(relevant.values())[::-1])
            )
    show("search", {name: fmean(values) for name, values in gains.items()})


def _gain(grades: Sequence[float]) -> float:
    return sum(grade / math.log2(rank + 2) for rank, grade in enumerate(grades[:10]))


def main() -> None:
    add_preset(parser := parser_for(__doc__))
    parser.add_argument("--search", action="store_true", help="measure the ranking of passages instead")
    arguments = parser.parse_args()
    sets = Sets(arguments.folder, arguments.work)
    with replaying(sets.replay):
        search(sets) if arguments.search else answers(sets, arguments.preset)


if __name__ == "__main__":
    main()
