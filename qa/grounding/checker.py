"""Marks the words to check in text that a person or another model wrote."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from qa.config import EMBEDDER, Models
from qa.errors import InputError
from qa.grounding.claims import THRESHOLD, Mark, Source, sources_of
from qa.grounding.ground import ground, shipped
from qa.grounding.statements import lines_and_sentences
from qa.index.index import Index, Only
from qa.index.records import Passage
from qa.models.encoders import Entailer
from qa.models.prepare import prepare_all
from qa.question import LONGEST
from qa.retrieval import Retriever
from qa.sentences import sentences_of
from qa.text import sentences, storable

LONGEST_TEXT = 20_000
LONGEST_CONTEXT = 200_000
"""Characters."""


@dataclass(frozen=True)
class CheckedClaim:
    """`answer[start:end]`, and the sentences that it was held against."""

    start: int
    end: int
    sources: tuple[Source, ...]
    """Best first. Empty if none is near."""
    rivals: tuple[Source, ...]
    """Those that give another figure for the same thing."""


@dataclass(frozen=True)
class Check:
    confidence: float
    """The chance that the context bears out all of the text."""
    spans: tuple[Mark, ...]
    passages: tuple[Passage, ...] = ()
    """What the text was checked against, if that came from an index."""
    claims: tuple[CheckedClaim, ...] = ()
    notes: tuple[str, ...] = ()
    """Anything else that a reader should know, in plain sentences."""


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
        in_order = sorted(passages, key=lambda passage: (passage.document, passage.start))
        sources = sources_of(each for passage in in_order for each in sentences_of(passage))
    else:
        sources = sources_in(storable(context))
    # Which of them a text needs is not known beforehand, and a later check may have no network.
    prepare_all([(Models.entailer, "classifier"), (EMBEDDER, "embedder")])
    grounding = ground(answer, sources, question, lambda: Entailer.load(Models.entailer))
    claims = tuple(
        CheckedClaim(each.start, each.end, *(tuple(sources[at] for at in part) for part in (each.sources, each.rivals)))
        for each in grounding.claims
    )
    stale = index.files.outdated(e.document for each in claims for e in each.sources) if index and passages else {}
    old = [range(each.start, each.end) for each in claims if any(e.document in stale for e in each.sources)]
    marks = [
        Mark(e.start, e.end, 0.5, ("weak_evidence",)) if e.risk < THRESHOLD and any(e.start in o for o in old) else e
        for e in grounding.marks
    ]
    confidence = shipped()["text"](text_signals(marks))
    return Check(confidence, joined_spans(marks, answer), passages, claims, tuple(stale.values()))


def sources_in(text: str) -> list[Source]:
    return [Source(text[start:end]) for start, end in lines_and_sentences(text)]


def text_signals(marks: Sequence[Mark]) -> dict[str, float]:
    risks = [mark.risk for mark in marks] or [0.0]
    return {"highest_risk": max(risks), "mean_risk": sum(risks) / len(risks)}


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
