"""What a generator writes."""

from dataclasses import dataclass
from typing import Literal

Flag = Literal["ok", "check", "doubt"]
Reason = Literal["uncertain", "unsupported", "disputed", "weak_evidence"]
Finish = Literal["stop", "length"]


@dataclass(frozen=True)
class Alternative:
    text: str
    probability: float
    id: int | None


@dataclass(frozen=True)
class Token:
    text: str
    """Empty for all but the last of the tokens that share one character, and for a mark of Markdown in an answer."""
    probability: float | None
    """The model's own, over the whole vocabulary, before temperature, top-k and top-p. None if a server has none."""
    alternatives: tuple[Alternative, ...]
    id: int | None
    """None from a server."""
    risk: float = 0
    """The chance that the word this token belongs to is part of an error."""
    flag: Flag = "ok"
    reasons: tuple[Reason, ...] = ()


@dataclass(frozen=True)
class NextToken:
    text: str
    logit: float
    """From a server, the log-probability, which differs from it by a constant."""
    probability: float
    share: float
    """Its probability among the listed tokens only."""


@dataclass(frozen=True)
class ComparedWord:
    text: str
    probability: float
    """That all of its tokens follow the prompt."""
    share: float
    pieces: tuple[str, ...]
    """The tokens that were scored, with their real spaces."""


@dataclass(frozen=True)
class Generation:
    text: str
    tokens: tuple[Token, ...]
    finish: Finish
