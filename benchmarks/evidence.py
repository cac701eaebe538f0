"""How often the context holds the sentences that answer: `python -m benchmarks.evidence EVAL_FOLDER`.

`fitting-questions.jsonl` is model-labelled. It places each piece of evidence by its file and its offsets there.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from benchmarks.replay import replaying
from benchmarks.sets import Sets, parser_for, read_rows, show
from qa import Retriever
from qa.context import Context, as_text, build_context
from qa.text import WORD

_FILE = Path(__file__).with_name("fitting-questions.jsonl")
LABELLED = ("asked/policy", "asked/rust", "manual")


@dataclass(frozen=True)
class Case:
    context: Context
    evidence: Sequence[str]
    """Pieces of text that are all needed. Empty if the documents hold no answer."""


def holds(text: str, piece: str) -> bool:
    whole, part = (f" {' '.join(WORD.findall(each.casefold()))} " for each in (text, piece))
    return part in whole


def cases(sets: Sets, name: str, count: int | None = None) -> Iterator[Case]:
    """Questions that nothing is reported on: Candor's own for the set, if it has any, or else its later ones."""
    retriever, folder = Retriever(index := sets.index(name)), sets.folder / name / "docs"
    for row in ([each for each in read_rows(_FILE) if each["set"] == name] or sets.rows(name)[1])[:count]:
        placed = [
            (folder / file).read_text(encoding="utf-8")[start:end] for file, start, end in row.get("evidence", ())
        ]
        found = retriever.retrieve(row["question"], index.select(row.get("only")))
        yield Case(build_context(found, index, retriever.reranker), placed or row.get("answers", [])[:1])


def main() -> None:
    arguments = parser_for(__doc__).parse_args()
    with replaying((sets := Sets(arguments.folder, arguments.work)).replay):
        found = [each for name in LABELLED for each in cases(sets, name) if each.evidence]
    whole = (all(holds(as_text(each.context.sentences), piece) for piece in each.evidence) for each in found)
    show("evidence", {"questions": len(found), "in_context": fmean(whole)})


if __name__ == "__main__":
    main()
