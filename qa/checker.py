"""Marks the words to check in text that a person or another model wrote."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from qa.confidence.calibration import Logistic, shipped
from qa.confidence.flags import INVENTED, Mark
from qa.confidence.support import Support, support_of
from qa.errors import InputError
from qa.generation.tokens import Reason
from qa.index.index import Index, Only
from qa.index.records import Passage
from qa.models.encoders import Entailer
from qa.question import LONGEST
from qa.retrieval import Retriever
from qa.settings import Models
from qa.text import sentences, storable

LONGEST_TEXT = 20_000
LONGEST_CONTEXT = 200_000
"""Characters."""
THRESHOLD = 0.3
"""The risk from which a word is marked."""


@dataclass(frozen=True)
class Check:
    confidence: float
    """The chance that the context bears out all of the text."""
    spans: tuple[Mark, ...]
    passages: tuple[Passage, ...] = ()
    """What the text was checked against, if that came from an index."""


def check(
    answer: str, context: str | None = None, *, question: str = "", index: Index | None = None, only: Only = None
) -> Check:
    """Checks `answer` against `context` or, without one, against the passages of `index` nearest to its sentences."""
    for name, text, limit in (
        ("text to check", answer, LONGEST_TEXT),
        ("context", "" if context is None else context, LONGEST_CONTEXT),
        ("question", question, LONGEST),
    ):
        if not isinstance(text, str):
            raise InputError(f"The {name} must be text, not {type(text).__name__}.")
        if len(text) > limit:
            raise InputError(f"The {name} has {len(text):,} characters; the limit is {limit:,}.")
    if not answer.strip():
        raise InputError("The text to check is empty.")
    answer, question = storable(answer), storable(question)
    passages: tuple[Passage, ...] = ()
    if context is None:
        if index is None:
            raise InputError("Give a context or an index to check the text against.")
        passages = _nearest(answer, question, Retriever(index), only)
        context = "\n\n".join(passage.searchable for passage in passages)
    supports = support_of(answer, storable(context), question, Entailer.load(Models.entailer))
    parts = shipped().parts
    marks = word_marks(supports, parts["word"])
    confidence = parts["text"](text_signals(marks))
    return Check(confidence, joined_spans(marks, answer), passages)


def word_marks(supports: Sequence[Support], model: Logistic) -> list[Mark]:
    marks = []
    for each in supports:
        word, signals = each.word, each.signals
        risk, contradicted = model(signals), signals["contradicted"] > 0.9
        # Words that all stand in one sentence of the context, and yet contradict it, have been put together wrongly.
        if contradicted and signals["in_one_sentence"] >= 0.5 and not signals["sentence_invents"]:
            telling = (word.is_content and not word.supported) or (word.is_specific and not signals["novel_words"])
            risk = max(risk, 0.6 * telling)
        if word.is_invented and not (word.asked and word.is_name and signals["entailed"] > 0.5):
            risk = max(risk, INVENTED)
        reasons: tuple[Reason, ...] = ("unsupported", "disputed") if contradicted else ("unsupported",)
        marks.append(Mark(word.start, word.end, risk, reasons))
    return marks


def text_signals(marks: Sequence[Mark]) -> dict[str, float]:
    risks = sorted((mark.risk for mark in marks), reverse=True) or [0.0]
    return {
        "highest_risk": risks[0],
        "high_risk": sum(risks[:8]) / len(risks[:8]),
        "mean_risk": sum(risks) / len(risks),
    }


def joined_spans(marks: Sequence[Mark], text: str) -> tuple[Mark, ...]:
    """The marked words, joined where no more than a short word lies between them on one line."""
    spans: list[Mark] = []
    for mark in (each for each in marks if each.risk >= THRESHOLD):
        between = text[spans[-1].end : mark.start] if spans else "\n"
        if len(between) <= 5 and "\n" not in between:
            last = spans.pop()
            reasons = tuple(dict.fromkeys(last.reasons + mark.reasons))
            mark = replace(mark, start=last.start, risk=max(last.risk, mark.risk), reasons=reasons)
        spans.append(mark)
    return tuple(spans)


def _nearest(answer: str, question: str, retriever: Retriever, only: Only) -> tuple[Passage, ...]:
    queries = [answer[start:end] for start, end in sentences(answer)]
    found = (retriever.search(f"{question} {query}"[-LONGEST:], 2, only) for query in queries)
    return tuple({(each.document, each.start, each.text): each for best in found for each in best}.values())
