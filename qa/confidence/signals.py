"""What is known about an answer, as the numbers that its confidence is computed from."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from qa.confidence import probe
from qa.context import Context, as_text
from qa.grounding.claims import Grounding
from qa.models.encoders import Entailer, Reranker
from qa.text import WORD, is_content, share, stem, stems, terms
from qa.writing import Draft

_DECLINING = "It is not stated."
_HELD = 1.0
"""Log-odds. That the context holds the answer more plainly still does not make it likelier to be read rightly."""


def _signal(direction: int, *, of_generator: bool = False) -> Any:
    """`direction` is 1 if more of it speaks for an answer, -1 if against, and 0 if that is not known beforehand."""
    return field(metadata={"direction": direction, "of_generator": of_generator})


@dataclass(frozen=True)
class AnswerSignals:
    """The generator's are None where it gives none. Chances are log-odds."""

    relevance: float = _signal(1)
    """The reranker's logit for the best passage that is quoted."""
    quote_fit: float = _signal(1)
    """The same for the quotes alone."""
    quote_coverage: float = _signal(1)
    """How much of the question the quotes speak of."""
    echoed: float = _signal(-1)
    """How much of the question the answer repeats without the quotes having it: the sign of a near miss."""
    absent_names: float = _signal(-1)
    """Whether the question names something that the context does not."""
    reader_chance: float = _signal(1)
    """That the reader's best span is right."""
    reader_agrees: float = _signal(1)
    """How much of that span the answer states."""
    by_reader: float = _signal(0)
    length: float = _signal(0)
    ungrounded: float = _signal(-1)
    """The highest risk that grounding gives a word."""
    declines: float = _signal(-1)
    """Whether the text says that there is no answer."""
    holds_answer: float | None = _signal(1, of_generator=True)
    """The probe's opinion of the context."""
    none: float | None = _signal(-1, of_generator=True)
    missing: float | None = _signal(-1, of_generator=True)
    concludes: float | None = _signal(0, of_generator=True)
    """No span states a conclusion, so the reader's doubts say little about one."""
    mean_log_probability: float | None = _signal(1, of_generator=True)
    least_probability: float | None = _signal(1, of_generator=True)

    def known(self) -> dict[str, float]:
        return {name: float(value) for name, value in asdict(self).items() if value is not None}


DIRECTIONS = {each.name: each.metadata["direction"] for each in fields(AnswerSignals)}
OF_THE_GENERATOR = frozenset(each.name for each in fields(AnswerSignals) if each.metadata["of_generator"])
"""These mean something else for every generator."""


def measure(
    context: Context, draft: Draft, grounding: Grounding, reranker: Reranker, entailer: Entailer | None
) -> AnswerSignals:
    """A quoted draft needs no entailer."""
    quotes, question, reading = draft.quotes, context.question, draft.quotes.reading
    told = as_text(quotes.sentences)
    logs = [math.log(max(each.probability, 1e-6)) for each in draft.tokens if each.probability is not None]
    logs = [] if draft.quoted else logs
    quoted = stems(told)
    return AnswerSignals(
        relevance=max(each.passage.score for each in quotes.sentences),
        quote_fit=reranker.score(question, [told])[0],
        quote_coverage=context.coverage(told),
        echoed=context.coverage(" ".join(word for word in WORD.findall(draft.text) if stem(word) not in quoted)),
        absent_names=bool(absent_names(context)),
        reader_chance=_log_odds(max(quotes.reader_chance, 0.02)) or 0,
        reader_agrees=share(terms(reading.text) or stems(reading.text), stems(draft.text)) if reading else 0,
        by_reader=quotes.route == "reader",
        length=math.log(1 + len(WORD.findall(draft.text))),
        ungrounded=max((each.risk for each in grounding.marks), default=0),
        declines=entailer.judge([(draft.text, _DECLINING)])[0].entailed > 0.95 if entailer else 0,
        holds_answer=None if quotes.state is None else min(probe.log_odds(quotes.state), _HELD),
        none=_log_odds(quotes.none),
        missing=_log_odds(quotes.missing),
        concludes=quotes.concludes,
        mean_log_probability=sum(logs) / len(logs) if logs else None,
        least_probability=math.exp(min(logs)) if logs else None,
    )


def absent_names(context: Context) -> Sequence[str]:
    """The capitalised words within the question's sentences that the context and its file names lack."""
    question = context.question
    held = stems(as_text(context.nearby) + " ".join({each.passage.document for each in context.nearby}))
    within = [e[0] for e in WORD.finditer(question) if question[: e.start()].rstrip(" \"'“(")[-1:] not in ".?!:"]
    names = [word for word in within if word[0].isupper() and is_content(word)]
    # In a title, or in a language that capitalises its nouns, a capital marks no name.
    return [] if 3 * len(names) > len(within) else list(dict.fromkeys(w for w in names if stem(w) not in held))


def _log_odds(chance: float | None) -> float | None:
    return None if chance is None else math.log((chance + 5e-5) / (1 - chance + 5e-5))
