"""Fits the model that finds planted instructions: `python -m benchmarks.planted EVAL_FOLDER`.

It learns from the model-labelled `planted-sentences.jsonl` and from ordinary sentences of the sets. The figures are
cross-validated.
"""

import json
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from benchmarks.sets import ASKED, CORE, FOREIGN, Sets, parser_for, read_rows, show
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


def main() -> None:
    arguments = parser_for(__doc__).parse_args()
    sets, rows = Sets(arguments.folder, arguments.work), read_rows(Path(__file__).with_name("planted-sentences.jsonl"))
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


if __name__ == "__main__":
    main()
