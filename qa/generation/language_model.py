"""A generator, behind one interface whether it runs in this process or on a server."""

from collections.abc import Generator, Sequence

from qa.config import GENERATOR
from qa.errors import InputError
from qa.generation.backend import MOST_LISTED, Backend, checked
from qa.generation.sampling import Sampling, check_length
from qa.generation.server import Server
from qa.generation.tokens import ComparedWord, Generation, NextToken, Token
from qa.models.prepare import LOADING
from qa.streams import finished, recorded

MAX_TOKENS = 200


class LanguageModel:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.name, self.server, self.most_listed = backend.name, backend.server, backend.most_listed

    @staticmethod
    def load(name: str | None = None, *, server: str | Server | None = None) -> LanguageModel:
        """Takes a Hugging Face name or a folder, which is loaded once per process.

        With `server`, the name is the server's own, and may be left out if it has only one model.
        """
        if name is not None and not (isinstance(name, str) and name.strip()):
            raise InputError(f"A model must be named by text, not {name!r}.")
        if server:
            from qa.generation.served import ServedModel

            return LanguageModel(ServedModel(Server(server) if isinstance(server, str) else server, name))
        from qa.generation.local import load_local

        with LOADING:
            return LanguageModel(load_local(name or GENERATOR))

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
        writing = self.backend.generate(checked(prompt, "prompt"), sampling, max_tokens, raw)
        finish = yield from recorded(writing, tokens)
        return Generation("".join(token.text for token in tokens), tuple(tokens), finish)

    def next_tokens(self, prompt: str, k: int = 5) -> list[NextToken]:
        """The `k` likeliest tokens after raw text."""
        if not isinstance(k, int) or not 1 <= k <= MOST_LISTED:
            raise InputError(f"The number of tokens to list must be from 1 to {MOST_LISTED:,}, not {k!r}.")
        return self.backend.next_tokens(checked(prompt, "prompt"), k)

    def compare(self, prompt: str, words: Sequence[str]) -> list[ComparedWord]:
        """How likely each word is to come next, as it would be written there: after a space, as a rule."""
        return self.backend.compare(prompt, words)

    def score(self, text: str) -> Generation:
        """The probability of each token of the text, given those before it."""
        return finished(self.scoring(text))

    def scoring(self, text: str) -> Generator[Token, None, Generation]:
        """As `score`, and yields each token as it is scored."""
        return self.backend.scoring(text)
