"""Measures the reporting questions: `python -m benchmarks.quality EVAL_FOLDER [SET...] [--preset NAME]`.

Each set is answered under a calibration that was fitted without it. The answers are written to the work folder in
the form of `candor ask --batch --json`.
"""

import math
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.calibration import FITTED, fit
from benchmarks.sets import CORE, Sets, add_preset, labelled, parser_for, show
from qa import Answerer, Passage, Retriever, check
from qa.answer import plain, to_json
from qa.evaluation import Outcome, evaluate, figures


def answers(sets: Sets, name: str, preset: str) -> list[Outcome]:
    rows, index = sets.rows(name)[0], sets.index(name, preset=preset)
    outcomes = evaluate(Answerer(index, preset=preset, calibration=fit(sets, preset, without=[name])), labelled(rows))
    lines = [to_json({"id": row["id"], **plain(each.answer)}) + "\n" for row, each in zip(rows, outcomes, strict=True)]
    (sets.work / f"{name}.{preset}.answers.jsonl").write_text("".join(lines), encoding="utf-8")
    citations = [citation for each in outcomes for citation in each.answer.citations]
    verbatim = sum(each.quote in Path(each.document).read_text(encoding="utf-8-sig") for each in citations)
    show(name, figures(outcomes) | {"quotes": len(citations), "verbatim": verbatim})
    return outcomes


def span_f1(rows: Sequence[Any], found: Sequence[Sequence[tuple[int, int]]]) -> dict[str, float]:
    """Over characters, pooled."""
    both = marked = wanted = 0
    for row, spans in zip(rows, found, strict=True):
        ours, theirs = ({at for start, end in each for at in range(start, end)} for each in (spans, row["spans"]))
        both, marked, wanted = both + len(ours & theirs), marked + len(ours), wanted + len(theirs)
    return {"precision": both / max(marked, 1), "recall": both / wanted, "f1": 2 * both / (marked + wanted)}


def long_answers(sets: Sets) -> None:
    rows = sets.rows("long-answers", "labelled.jsonl")[0]
    checks = [check(row["answer"], row["context"], question=row["question"]) for row in rows]
    show("long-answers", span_f1(rows, [[(span.start, span.end) for span in each.spans] for each in checks]))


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
    parser.add_argument("sets", nargs="*", default=[*FITTED, "search", "long-answers"])
    arguments = parser.parse_args()
    sets, core = Sets(arguments.folder, arguments.work), []
    for name in arguments.sets:
        if name in FITTED:
            outcomes = answers(sets, name, arguments.preset)
            core += outcomes if name in CORE else []
        else:
            {"search": search, "long-answers": long_answers}[name](sets)
    if core:
        show("core, pooled", figures(core))


if __name__ == "__main__":
    main()
