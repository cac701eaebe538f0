"""Measures grounding, and with `--fit` fits its weights: `python -m benchmarks.grounding EVAL_FOLDER [--fit]`.

The weights are fitted on `long-answers` (RAGTruth, Wu et al. 2024) and on `fitting-claims.jsonl`. The claims files are
model-labelled. In a false claim, square brackets hold the words that make it false.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean

from benchmarks.sets import parser_for, read_rows, show
from qa import Models
from qa.grounding.checker import joined_spans, sources_in, text_signals
from qa.grounding.ground import WEIGHTS, Doubt, doubts, shipped, weigh
from qa.grounding.support import supports_of
from qa.logistic import Logistic, Signals, fit_logistic
from qa.models.encoders import Entailer
from qa.text import WORD, Range

FOLDS = 10
STIFFNESS = {"word": 1500.0, "brief": 100.0, "figure": 10.0, "name": 10.0, "contradiction": 10.0}
REPEATS = {"word": 1, "brief": 3, "figure": 20, "name": 20, "contradiction": 10}
"""How many times a short claim counts. The long answers have far more words, and hardly a swapped fact."""


@dataclass(frozen=True)
class Example:
    question: str
    text: str
    claims: Sequence[Range]
    doubts: Sequence[Doubt]
    wrong: Sequence[Range]

    def marked(self, models: Mapping[str, Logistic]) -> list[Range]:
        return [(each.start, each.end) for each in joined_spans(weigh(self.text, self.doubts, models), self.text)]


def example(text: str, context: str, question: str, wrong: Sequence[Range]) -> Example:
    supports = supports_of(text, sources_in(context), question, lambda: Entailer.load(Models.entailer))
    return Example(question, text, [each.place for each in supports], list(doubts(supports)), wrong)


def claims(name: str) -> Iterator[Example]:
    for row in read_rows(Path(__file__).with_name(f"{name}-claims.jsonl")):
        for text in row.get("true", []) + row.get("false", []):
            wrong = [(found.start(), found.end() - 2) for found in re.finditer(r"\[.*\]", text)]
            yield example(re.sub(r"[][]", "", text), row["context"], row.get("question", ""), wrong)


def touches(place: Range, spans: Sequence[Range]) -> bool:
    return any(start < place[1] and place[0] < end for start, end in spans)


def fit(long: Sequence[Example], short: Sequence[Example]) -> dict[str, Logistic]:
    rows: dict[str, list[tuple[Signals, bool]]] = defaultdict(list)
    for is_short, examples in enumerate((long, short)):
        for each in examples:
            false = [place for place in each.claims if touches(place, each.wrong)]
            facts = [place for place, kind, _ in each.doubts if kind in ("figure", "name", "invented")]
            for place, kind, found in each.doubts:
                wrong = touches(place, each.wrong)
                # A swapped fact is for its own model to find. Its wording shows nothing.
                if kind not in STIFFNESS or (is_short and wrong and kind == "brief" and touches(place, facts)):
                    continue
                # The rest of a false claim is neither right nor wrong: "Ann" or "1998" may be the word to change.
                if wrong or not (is_short and touches(place, false)):
                    rows[kind] += [(found, wrong)] * (REPEATS[kind] if is_short else 1)
    models: dict[str, Logistic] = {}
    for kind, stiffness in STIFFNESS.items():
        signals, labels = zip(*rows[kind], strict=True)
        models[kind] = fit_logistic(signals, labels, signals[0], stiffness, models["word"] if kind == "brief" else None)
    wholes = [text_signals(weigh(each.text, each.doubts, models)) for each in (*long, *short)]
    return models | {"text": fit_logistic(wholes, [not each.wrong for each in (*long, *short)], wholes[0], 1)}


def cross_validated(long: Sequence[Example], short: Sequence[Example]) -> list[list[Range]]:
    """The spans of each answer, under weights that were fitted on no answer to its question."""
    fold = {question: at % FOLDS for at, question in enumerate(sorted({each.question for each in long}))}
    models = [fit([each for each in long if fold[each.question] != at], short) for at in range(FOLDS)]
    return [each.marked(models[fold[each.question]]) for each in long]


def span_figures(examples: Sequence[Example], found: Sequence[Sequence[Range]]) -> dict[str, float]:
    """Precision, recall and F1 are over characters, pooled. A false flag is a span that touches no labelled one."""
    both = marked = wanted = false = 0
    for each, spans in zip(examples, found, strict=True):
        ours, theirs = ({at for start, end in ranges for at in range(start, end)} for ranges in (spans, each.wrong))
        both, marked, wanted = both + len(ours & theirs), marked + len(ours), wanted + len(theirs)
        false += sum(not touches(span, each.wrong) for span in spans)
    return {
        "precision": both / max(marked, 1),
        "recall": both / wanted,
        "f1": 2 * both / (marked + wanted),
        "false_flags": false,
        "right_answers_left_alone": fmean(
            not spans for each, spans in zip(examples, found, strict=True) if not each.wrong
        ),
    }


def claim_figures(examples: Sequence[Example], models: Mapping[str, Logistic]) -> dict[str, float]:
    return {
        "false_flagged_at_the_fact": fmean(
            touches(each.wrong[0], each.marked(models)) for each in examples if each.wrong
        ),
        "rest_of_false_marked": fmean(
            touches(word.span(), spans)
            for each in examples
            for spans in [each.marked(models)]
            for word in WORD.finditer(each.text)
            if each.wrong and not touches(word.span(), each.wrong)
        ),
        "true_left_alone": fmean(not each.marked(models) for each in examples if not each.wrong),
    }


def long_answers(folder: Path) -> list[Example]:
    rows = read_rows(folder / "long-answers" / "labelled.jsonl")
    return [example(row["answer"], row["context"], row["question"], row["spans"]) for row in rows]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--fit", action="store_true", help=f"write {WEIGHTS.name} anew")
    arguments = parser.parse_args()
    long, short = long_answers(arguments.folder), list(claims("fitting"))
    models = fit(long, short) if arguments.fit else shipped()
    if arguments.fit:
        stored = json.dumps({name: asdict(model) for name, model in models.items()}, indent=1)
        WEIGHTS.write_text(stored + "\n", encoding="utf-8")
    show("long-answers, cross-validated by question", span_figures(long, cross_validated(long, short)))
    show("fitting claims", claim_figures(short, models))
    show("reporting claims", claim_figures(list(claims("reporting")), models))


if __name__ == "__main__":
    main()
