"""A generator, behind one interface whether it runs in this process or on a server."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence

from qa.errors import InputError
from qa.generation.prompts import Message, Prompt
from qa.generation.sampling import Sampling, check_length
from qa.generation.server import Server
from qa.generation.tokens import ComparedWord, Finish, Generation, NextToken, Token
from qa.models.prepare import LOADING
from qa.settings import GENERATOR
from qa.streams import finished, recorded
from qa.text import storable

ALTERNATIVES = 5
MAX_TOKENS = 200
MOST_LISTED = 1000
LONGEST_PROMPT = 100_000
"""Characters."""
STRONG = 3_000_000_000
"""The parameters from which a model is given whole passages."""

Writing = Generator[Token, None, Finish]
"""Yields tokens, and returns why they ended."""


class LanguageModel(ABC):
    name: str
    is_strong: bool
    server: Server | None = None
    most_listed: int = MOST_LISTED

    @staticmethod
    def load(name: str | None = None, *, server: str | Server | None = None) -> "LanguageModel":
        """Takes a Hugging Face name or a folder, which is loaded once per process.

        With `server`, the name is the server's own, and may be left out if it has only one model.
        """
        if name is not None and not (isinstance(name, str) and name.strip()):
            raise InputError(f"A model must be named by text, not {name!r}.")
        if server:
            from qa.generation.served import ServedModel

            return ServedModel(Server(server) if isinstance(server, str) else server, name)
        from qa.generation.local import load_local

        with LOADING:
            return load_local(name or GENERATOR)

    def generate(
        self, prompt: str, *, sampling: Sampling = Sampling(), max_tokens: int = MAX_TOKENS, raw: bool = False
    ) -> Generation:
        """Answers the prompt as a chat message or, if `raw`, continues it as text."""
        return finished(self.generating(prompt, sampling=sampling, max_tokens=max_tokens, raw=raw))

    def generating(
        self, prompt: str, *, sampling: Sampling = Sampling(), max_tokens: int = MAX_TOKENS, raw: bool = False
    ) -> Generator[Token, None, Generation]:
        """As `generate`, and yields each token as it is written."""
        check_length(max_tokens)
        tokens: list[Token] = []
        finish = yield from recorded(self._freely(checked(prompt, "prompt"), sampling, max_tokens, raw), tokens)
        return Generation("".join(token.text for token in tokens), tuple(tokens), finish)

    def next_tokens(self, prompt: str, k: int = 5) -> list[NextToken]:
        """The `k` likeliest tokens after raw text."""
        if not isinstance(k, int) or not 1 <= k <= MOST_LISTED:
            raise InputError(f"The number of tokens to list must be from 1 to {MOST_LISTED:,}, not {k!r}.")
        return self._next_tokens(checked(prompt, "prompt"), k)

    @abstractmethod
    def compare(self, prompt: str, words: Sequence[str]) -> list[ComparedWord]:
        """How likely each word is to come next, as it would be written there: after a space, as a rule."""

    def score(self, text: str) -> Generation:
        """The probability of each token of the text, given those before it."""
        return finished(self.scoring(text))

    @abstractmethod
    def scoring(self, text: str) -> Generator[Token, None, Generation]:
        """As `score`, and yields each token as it is scored."""

    @abstractmethod
    def _freely(self, prompt: str, sampling: Sampling, max_tokens: int, raw: bool) -> Writing: ...

    @abstractmethod
    def _next_tokens(self, prompt: str, k: int) -> list[NextToken]: ...

    # The rest is what an answerer needs.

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

    @abstractmethod
    def yes_odds(self, prompt: Prompt) -> float | None:
        """The log-odds of a reply that begins "Yes" against "No". None if they cannot be had."""

    def settle(self) -> None:
        """Spends time now, if that makes all later work faster."""
        return

    @abstractmethod
    def lanes(self) -> Sequence["LanguageModel"]:
        """The model once for each thread that should use it, where several get more done than one."""


def checked(text: str, what: str) -> str:
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"The {what} is empty.")
    if len(text) > LONGEST_PROMPT:
        raise InputError(f"The {what} has {len(text):,} characters; the limit is {LONGEST_PROMPT:,}.")
    return storable(text)
