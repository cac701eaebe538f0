"""Tells a document that contradicts the answer from one that speaks of something else."""

from collections.abc import Iterable

from qa.evidence.excerpts import Coverage, Excerpt
from qa.question import Question
from qa.text import WORD, share, stems, terms

_REACH = 5
"""How far behind the answer's passage, in reranker logits, another may lie and still dispute it."""


def disputing(
    question: Question, answer: Excerpt, others: Iterable[Excerpt], coverage: Coverage
) -> tuple[Excerpt, ...]:
    """Of other possible answers, those from another document that fit the question as well and give another value."""
    found: dict[str, Excerpt] = {}
    for other in others:
        if (
            other.passage.document != answer.passage.document
            and other.passage.score > answer.passage.score - _REACH
            and _differ(answer.text, other.text)
            and _same_subject(question, answer, other, coverage)
        ):
            found.setdefault(other.passage.document, other.widened())
    return tuple(found.values())


def _figures(text: str) -> set[str]:
    return {each for each in stems(text) if each[:1].isdigit()}


def _is_name(text: str) -> bool:
    words = WORD.findall(text)
    return 0 < len(words) <= 4 and words[-1][0].isupper()


def _differ(one: str, other: str) -> bool:
    first, second = terms(one), terms(other)
    if _figures(one) and _figures(other):
        return not (first <= second or second <= first) and (
            _figures(one) != _figures(other) or max(len(first), len(second)) <= 2
        )
    return not (first <= second or second <= first) and (len(first ^ second) <= 4 or not first & second)


def _same_subject(question: Question, answer: Excerpt, other: Excerpt, coverage: Coverage) -> bool:
    """Two figures, names or places conflict if both answer the question. Other phrases can both be true, as two causes
    can, unless their sentences are otherwise nearly the same."""
    frames = [terms(each.widened().text) - terms(each.text) for each in (answer, other)]
    if len(frames[0] & frames[1]) >= 0.7 * max(len(frames[0]), len(frames[1]), 1):
        return True
    alike = all(_figures(each.text) for each in (answer, other)) or all(_is_name(each.text) for each in (answer, other))
    alike = alike or question.text.lower().startswith("where")
    # "When" and "where" questions end in their verb, and "opened" may well be "was inaugurated" in another document.
    verb = question.text.split()[-1] if question.text.lower().startswith("whe") else ""
    covered = [coverage(f"{each.passage.lead}{each.widened().text} {verb}") for each in (answer, other)]
    return alike and covered[1] >= covered[0] - 0.1 and share(question.terms, frames[1]) >= 0.5
