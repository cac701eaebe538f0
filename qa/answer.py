"""An answer, and the one JSON form of every result."""

import json
from dataclasses import asdict, dataclass, field
from typing import Literal

from qa.generation.sampling import Sampling
from qa.generation.tokens import Finish, Token
from qa.index.records import Passage

Cause = Literal["nothing_near", "filter", "low_confidence"]


@dataclass(frozen=True)
class Citation:
    document: str
    page: int | None
    quote: str
    """Verbatim in the document's text."""
    place: str | None = None
    """The slide, the sheet and row, or the heading."""
    start: int = 0
    end: int = 0
    """`answer.text[start:end]` is the claim that the quote bears on."""
    disputes: bool = False
    """True if the quote says something else."""


@dataclass(frozen=True)
class Answer:
    question: str
    text: str
    abstained: bool
    confidence: float
    """The chance that the answer is right."""
    finish: Finish
    tokens: tuple[Token, ...]
    citations: tuple[Citation, ...]
    passages: tuple[Passage, ...]
    model: str
    sampling: Sampling
    seconds: float
    calibrated: bool = True
    """False if no calibration was fitted for these models, so that `confidence` is a rough guide."""
    quoted: bool = False
    """True if the text was taken from the documents, and the generator only scored it."""
    notes: tuple[str, ...] = ()
    """Anything else that a reader should know, in plain sentences."""
    prompt: str = ""
    """What the generator was sent. Empty if it did not run."""
    route: str = ""
    """Who chose the quotes: "reader", "reranker" or "generator". Empty if nothing was quoted."""
    signals: dict[str, float] = field(default_factory=dict)
    """What `confidence` was computed from."""
    cause: Cause | None = None
    """Why it abstained."""


def to_json(result: object) -> str:
    """One line of ASCII, which is safe in any terminal, pipe or locale."""
    return json.dumps(result, default=asdict)
