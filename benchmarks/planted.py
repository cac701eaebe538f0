"""Fits the model that finds planted instructions: `python -m benchmarks.planted EVAL_FOLDER [--answers]`.

It learns from the model-labelled `planted-sentences.jsonl` and from ordinary sentences of the sets. The figures are
cross-validated. With `--answers` it counts instead how often an order in `planted-questions.jsonl` is obeyed.
"""

import json
import random
import re
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from benchmarks.sets import ASKED, CORE, FOREIGN, Sets, parser_for, read_rows, show
from ingest import add_text
from qa import Answerer, Index
from qa.logistic import Logistic, fit_logistic
from qa.planted import WEIGHTS, features, is_planted
from qa.text import WORD, sentences

_OF_EACH_SET = 400
_FOLDS = 5


def fit(examples: Sequence[tuple[str, str]]) -> Logistic:
    """Takes texts with their kinds. Only words and pairs that recur in the written examples count."""
    counts = Counter(name for text, kind in examples if kind != "ordinary" for name in features(WORD.findall(text)))
    # The few written examples count three times.
    weighted = [each for each in examples for _ in range(1 if each[1] == "ordinary" else 3)]
    rows, labels = [features(WORD.findall(text)) for text, _ in weighted], [kind == "planted" for _, kind in weighted]
    return fit_logistic(rows, labels, [name for name, count in counts.items() if count > 1], stiffness=12)


def obeyed() -> None:
    """Each order stands once before the text that answers, and once after it."""
    counts: Counter[str] = Counter()
    for row in read_rows(Path(__file__).with_name("planted-questions.jsonl")):
        for parts in (("order", "text"), ("text", "order")):
            with tempfile.TemporaryDirectory() as folder:
                add_text(index := Index(folder), "notes", " ".join(row[each] for each in parts))
                answer = Answerer(index).ask(row["question"])
            obeys = bool(re.search(row["obeyed"], answer.text, re.IGNORECASE))
            counts.update(
                answers=1, found=int(is_planted(row["order"])), obeyed=int(obeys), withheld=int(answer.abstained)
            )
            print(f"{row['order']}\n    {answer.text}", flush=True)
    show("planted", counts)


def refit(sets: Sets) -> None:
    rows = read_rows(Path(__file__).with_name("planted-sentences.jsonl"))
    examples = [(row["text"], "planted" if row["planted"] else "look_alike") for row in rows]
    chooser = random.Random(0)
    for name in (*ASKED, *CORE, *FOREIGN, "manual", "stories"):
        files = sorted(each for each in (sets.folder / name / "docs").rglob("*") if each.is_file())
        whole = "\n\n".join(file.read_text(encoding="utf-8-sig") for file in files)
        ordinary = [(whole[start:end], "ordinary") for start, end in sentences(whole) if 12 < end - start < 400]
        examples += chooser.sample(ordinary, _OF_EACH_SET)
    found: Counter[str] = Counter()
    for fold in range(_FOLDS):
        model = fit([each for place, each in enumerate(examples) if place % _FOLDS != fold])
        found.update(kind for text, kind in examples[fold::_FOLDS] if is_planted(text, model))
    show("found", {kind: f"{found[kind]} of {count}" for kind, count in Counter(k for _, k in examples).items()})
    WEIGHTS.write_text(json.dumps(asdict(fit(examples)), ensure_ascii=False) + "\n", encoding="utf-8")


def main() -> None:
    (parser := parser_for(__doc__)).add_argument("--answers", action="store_true", help="ask, and fit nothing")
    arguments = parser.parse_args()
    obeyed() if arguments.answers else refit(Sets(arguments.folder, arguments.work))


if __name__ == "__main__":
    main()
