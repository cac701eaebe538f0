"""Fails unless the default models answer typed questions on the sample collection: `python -m benchmarks.gate`."""

import sys
import tempfile
from pathlib import Path

import data
from benchmarks.calibration import answered
from benchmarks.judging import all_figures
from benchmarks.sets import read_rows, show
from ingest import add_documents
from qa import Answerer, Index

_FILE = Path(__file__).with_name("handbook-questions.jsonl")
"""Model-labelled questions on the sample collection, as people type them."""
_QUESTIONS = 16
_LEAST = {"satisfied": 0.6, "accuracy": 0.65, "clean_right": 0.3}
"""A broken pipeline falls far below these."""


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        add_documents(index := Index(folder), data.HANDBOOK)
        outcomes = answered(Answerer(index), read_rows(_FILE)[:_QUESTIONS])
    for each in outcomes:
        print(f"{each.answer.question}\n    {each.answer.text or each.answer.cause}")
    show("gate", figures := all_figures(outcomes))
    if short := [name for name, least in _LEAST.items() if (figures[name] or 0) < least]:
        sys.exit(f"Too low: {', '.join(short)}. The least allowed is {_LEAST}.")


if __name__ == "__main__":
    main()
