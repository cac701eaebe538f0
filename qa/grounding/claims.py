"""What grounding takes and gives."""

from collections.abc import Iterable
from dataclasses import dataclass

from qa.generation.tokens import Reason
from qa.sentences import Sentence
from qa.text import Range

THRESHOLD = 0.35
"""The risk from which a word is marked."""


@dataclass(frozen=True)
class Source:
    text: str
    """One sentence, list item, line of code or table row ("Column: value; Column: value")."""
    about: str = ""
    """Its document's title and heading, which count as its subject."""
    document: str = ""


@dataclass(frozen=True)
class Mark:
    """`text[start:end]`, its risk, and what the risk comes from."""

    start: int
    end: int
    risk: float
    reasons: tuple[Reason, ...]


@dataclass(frozen=True)
class Claim:
    """A sentence or clause, `text[start:end]`."""

    start: int
    end: int
    sources: tuple[int, ...]
    """The sources that should support it, best first. Empty if none is near, or if it needs none."""
    rivals: tuple[int, ...]
    """The sources that give another figure for the same thing."""


@dataclass(frozen=True)
class Grounding:
    claims: tuple[Claim, ...]
    marks: tuple[Mark, ...]
    """One for each word, in order."""
    facts: tuple[Range, ...]
    """Where the numbers, dates, names and negations stand."""
    false_comparison: bool


def sources_of(sentences: Iterable[Sentence]) -> list[Source]:
    return [Source(each.text, each.about, each.passage.document) for each in sentences]
