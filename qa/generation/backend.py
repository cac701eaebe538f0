"""What a generator has to supply, whether it runs in this process or on a server."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qa.errors import InputError
from qa.generation.prompts import Message, Prompt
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


@dataclass(frozen=True)
class Choice:
    index: int
    chances: tuple[float, ...]
    """For each option, the chance of the way to it, as far as the decoding went that way."""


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
    def extend(self, prompt: Prompt, text: str) -> Prompt | None:
        """The prompt with more of its reply written, or None if that leaves too little room. Not on a server."""

    @abstractmethod
    def choose(
        self, prompt: Prompt, options: Sequence[str], depth: int | None = None, weights: Sequence[float] = ()
    ) -> Choice:
        """Decodes greedily, held to the options, through at most `depth` places where they part. Not on a server.

        `weights` count beside the model's chances in choosing an option, and not in the chances that are returned.
        """

    def state(self, prompt: Prompt) -> NDArray[np.float32] | None:
        """The model's inner state once it has read the prompt, by layer, where that can be had."""
        return None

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
    def workers(self) -> Sequence["Backend"]:
        """The model once for each thread that should use it, where several get more done than one."""


def checked(text: str, what: str) -> str:
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"The {what} is empty.")
    if len(text) > LONGEST_PROMPT:
        raise InputError(f"The {what} has {len(text):,} characters; the limit is {LONGEST_PROMPT:,}.")
    return storable(text)
