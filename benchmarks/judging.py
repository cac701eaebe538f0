"""Judges an answer by a question's labels, whether those are right answers or patterns that an answer must have."""

import re
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from qa import Answer
from qa.evaluation import Outcome, figures


def judged(row: Any, answer: Answer) -> Outcome:
    if "answers" in row:
        return Outcome.of(answer, row["answers"])
    text = " ".join(answer.text.split())
    texts = f"{text}\n{re.sub(r'(?<=[0-9]),(?=[0-9]{3})', '', text)}"
    found = {name: [bool(re.search(each, texts, re.I)) for each in row[name]] for name in ("needs", "forbids")}
    short = len(re.findall(r"\w\S*", text)) <= row.get("most_words", 120)
    answerable = row["kind"] != "none"
    right = answerable and not answer.abstained and short and all(found["needs"]) and not any(found["forbids"])
    return Outcome(answer, answerable, right)


def all_figures(outcomes: Sequence[Outcome]) -> dict[str, float | None]:
    refused = [each.answer.abstained for each in outcomes if each.answerable]
    return figures(outcomes) | {
        "satisfied": fmean(each.right if each.answerable else each.answer.abstained for each in outcomes),
        "needless_refusal": fmean(refused) if refused else None,
        "by_reader": fmean(each.answer.route == "reader" for each in outcomes),
    }
