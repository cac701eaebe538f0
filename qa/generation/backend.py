"""What a generator has to supply, whether it runs in this process or on a server."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field

from qa.errors import InputError
from qa.generation.sampling import Sampling
from qa.generation.server import Server
from qa.generation.tokens import ComparedWord, Finish, Generation, NextToken, Token
from qa.text import storable

ALTERNATIVES = 5
MOST_LISTED = 1000
LONGEST_PROMPT = 100_000
"""Characters."""

Writing = Generator[Token, None, Finish]
"""Yields tokens, and returns why they ended."""
Message = tuple[str, str]
"""A role ("system", "user" or "assistant") and what it says."""


@dataclass(frozen=True)
class Prompt:
    messages: tuple[Message, ...]
    text: str
    """For a person to read."""
    ids: list[int] = field(default_factory=list)
    """The tokens of a model in this process. A server makes its own."""


class Backend(ABC):
    name: str
    server: Server | None = None
    most_listed: int = MOST_LISTED

    @abstractmethod
    def generate(self, prompt: str, sampling: Sampling, max_tokens: int, raw: bool) -> Writing: ...

    @abstractmethod
    def next_tokens(self, prompt: str, k: int) -> list[NextToken]: ...

    @abstractmethod
    def compare(self, prompt: str, words: Sequence[str]) -> list[ComparedWord]: ...

    @abstractmethod
    def scoring(self, text: str) -> Generator[Token, None, Generation]: ...

    @abstractmethod
    def prompt(self, messages: Sequence[Message], room: int) -> Prompt | None:
        """None if the messages are known not to leave `room` tokens for a reply."""

    def expect(self, prompt: Prompt, alike: Sequence[Sequence[Message]]) -> None:
        """Gets ready for a prompt. The start that the chats in `alike` share is that of every prompt."""
        return

    def require(self, sampling: Sampling, opening: Sequence[int] = ()) -> None:
        """Raises if the model cannot write as asked."""
        return

    @abstractmethod
    def write(
        self,
        prompt: Prompt,
        sampling: Sampling,
        max_tokens: int,
        *,
        opening: Sequence[int] = (),
        sources: Sequence[str] = (),
    ) -> Writing:
        """The reply. It begins with the ids in `opening`, which count towards `max_tokens`.

        `sources` are texts that the model is likely to copy from; they make it faster and change nothing else.
        """

    @abstractmethod
    def quote(self, prompt: Prompt, text: str, max_tokens: int | None) -> Writing:
        """The given text as the reply, with the model's probabilities if they can be had."""

    def pack_weights(self) -> None:
        """Spends time now, if that makes all later work faster."""
        return

    @abstractmethod
    def workers(self) -> Sequence[Backend]:
        """The model once for each thread that should use it, where several get more done than one."""


def checked(text: str, what: str) -> str:
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"The {what} is empty.")
    if len(text) > LONGEST_PROMPT:
        raise InputError(f"The {what} has {len(text):,} characters; the limit is {LONGEST_PROMPT:,}.")
    return storable(text)
