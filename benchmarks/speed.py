"""Times Candor beside the stock stack on the same questions: `python -m benchmarks.speed EVAL_FOLDER`.

Run it while nothing else does. On a CPU without bfloat16 instructions the stock stack is several times slower than it
need be, and `--dtype float32` is the fairer match.
"""

import psutil

from benchmarks.sets import CORE, Sets, labelled, parser_for, show
from qa import Answerer
from qa.evaluation import Outcome, evaluate, figures


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("sets", nargs="*", default=CORE)
    parser.add_argument("--count", type=int, default=25, help="questions from the start of each set")
    parser.add_argument("--dtype", default="bfloat16", help="of the stock stack's generator")
    arguments = parser.parse_args()
    sets = Sets(arguments.folder, arguments.work)
    questions = {name: sets.rows(name)[0][: arguments.count] for name in arguments.sets}

    ours, memory = [], 0
    for name, rows in questions.items():
        answerer = Answerer(sets.index(name))
        evaluate(answerer, labelled(sets.rows(name)[1][:1]))
        ours += evaluate(answerer, labelled(rows))
        memory = max(memory, psutil.Process().memory_info().rss)
    show("candor", figures(ours) | {"memory_gb": memory / 1e9})

    # Imported only now, so that torch is no part of Candor's memory.
    from benchmarks.stock import Stock

    stock, theirs = Stock(arguments.dtype), []
    for name, rows in questions.items():
        stock.ingest(sorted((sets.folder / name / "docs").iterdir()))
        theirs += [Outcome.of(stock.ask(row["question"], row.get("only")), row["answers"]) for row in rows]
    show("stock", figures(theirs))
    medians = [figures(outcomes)["median_seconds"] or 0 for outcomes in (theirs, ours)]
    show("ratio", {"times_faster": medians[0] / medians[1]})


if __name__ == "__main__":
    main()
