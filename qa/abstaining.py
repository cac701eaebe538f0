"""Says why a question was not answered."""

from dataclasses import replace

from qa.answer import Answer, Cause
from qa.context import Context
from qa.retrieval import Retrieved, Retriever

_NOTES: dict[Cause, str] = {
    "nothing_near": "Nothing that was found answers this question. Try other words, or add the document that does.",
    "filter": "A document outside your filter fits this question better. Ask again without the filter.",
    "low_confidence": "The answer was too unlikely to be right. A lower caution shows it, with its flags.",
}
_BETTER = 3.0
"""Reranker logits."""


def abstention(answer: Answer, found: Retrieved, context: Context, retriever: Retriever) -> Answer:
    cause: Cause = "low_confidence" if answer.signals else "nothing_near"
    if found.scope and not context.is_overview:
        inside = max((each.score for each in found.passages), default=-11.0)
        best = retriever.retrieve(found.question, None, 8).passages[0]
        if best.document not in found.scope and best.score > max(inside + _BETTER, 0):
            cause = "filter"
    return replace(answer, cause=cause, notes=(_NOTES[cause],))
