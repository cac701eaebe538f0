"""What a generator is sent."""

from dataclasses import dataclass, field

Message = tuple[str, str]
"""A role ("system", "user" or "assistant") and what it says."""


@dataclass(frozen=True)
class Prompt:
    messages: tuple[Message, ...]
    text: str
    """For a person to read."""
    ids: list[int] = field(default_factory=list)
    """The tokens of a model in this process. A server makes its own."""
