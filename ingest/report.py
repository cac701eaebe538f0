"""What an ingest did with each document."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Problem:
    document: str
    reason: str


@dataclass(frozen=True)
class Report:
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    skipped: list[Problem] = field(default_factory=list)
    """Files that were left out, and the parts that were left out of documents which were read."""
    failed: list[Problem] = field(default_factory=list)
