"""A generator, behind one interface whichever engine runs it."""

import math
import re
from collections.abc import Generator, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer
from tokenizers.decoders import DecodeStream

from qa.errors import InputError
from qa.generation.decoding import CachedDecoder, Decoder, Step, decode, follow
from qa.generation.sampling import Sampling, check_length, likeliest
from qa.generation.tokens import Alternative, ComparedWord, Finish, Generation, NextToken, Token
from qa.generation.vocabulary import Vocabulary
from qa.models import hub
from qa.models.card import Card
from qa.models.encoders import log_softmax
from qa.models.prepare import graph_in, prepare, torch_device
from qa.settings import GENERATOR
from qa.streams import finished, recorded
from qa.text import UNSPACED, storable

ALTERNATIVES = 5
MAX_TOKENS = 200
MOST_LISTED = 1000
MOST_COMPARED = 50
LONGEST_PROMPT = 100_000
"""Characters."""

_TAKES_NO_SPACE = re.compile(rf"""(?:[\s(\[{{“‘/。，：{UNSPACED}]|(?:^|\s)["'])\Z""")
_NEEDS_NO_SPACE = re.compile(r"[.,;:!?)\]}\n]|['’]s\b")


class LanguageModel:
    def __init__(self, name: str, tokenizer: Tokenizer, card: Card, decoder: Decoder) -> None:
        self.name, self.window = name, card.window
        self.vocabulary = Vocabulary(tokenizer, card)
        self._stop_ids = card.stop_ids
        self._decoder = CachedDecoder(decoder)

    @staticmethod
    def load(name: str = GENERATOR) -> "LanguageModel":
        """Takes a Hugging Face name or a folder. A model is loaded once per process."""
        return _load(name)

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
        ids = self._encode(prompt) if raw else self.vocabulary.encode_chat([("user", _checked(prompt, "prompt"))])
        tokens: list[Token] = []
        finish = yield from recorded(self.write(ids, sampling, max_tokens, sources=[storable(prompt)]), tokens)
        return Generation("".join(token.text for token in tokens), tuple(tokens), finish)

    def next_tokens(self, prompt: str, k: int = 5) -> list[NextToken]:
        """The `k` likeliest tokens after raw text."""
        if not isinstance(k, int) or not 1 <= k <= MOST_LISTED:
            raise InputError(f"The number of tokens to list must be from 1 to {MOST_LISTED:,}, not {k!r}.")
        ids = self._encode(prompt)
        logits = self.next_logits(ids)
        logs = log_softmax(logits)
        listed = likeliest(logs, k)
        return [
            NextToken(self.vocabulary.piece(ids, each), float(logits[each]), math.exp(logs[each]), share)
            for each, share in zip(listed.tolist(), np.exp(log_softmax(logs[listed])).tolist(), strict=True)
        ]

    def compare(self, prompt: str, words: Sequence[str]) -> list[ComparedWord]:
        """How likely each word is to come next, as it would be written there: after a space, as a rule."""
        if isinstance(words, str) or not 1 <= len(words) <= MOST_COMPARED:
            raise InputError(f"Give a list of 1 to {MOST_COMPARED} words to compare.")
        # A space belongs to the token after it, so one at the prompt's end moves to the word.
        stem = _checked(prompt, "prompt").rstrip(" ")
        context, logs, pieces = self._encode(stem), [], []
        for word in (_checked(word, "word to compare") for word in words):
            attaches = stem == prompt and (_TAKES_NO_SPACE.search(stem) or _NEEDS_NO_SPACE.match(word))
            written = word if attaches or word.startswith(" ") else f" {word}"
            whole = self._encode(stem + written)
            ids = whole[len(context) :] if whole[: len(context)] == context else self.vocabulary.encode(written)
            steps = list(follow(self._decoder, context, ids))
            logs.append(sum(chances[chosen] for chosen, chances in steps))
            pieces.append(tuple(token.text for token in self._tokens(context, steps)))
        shares = np.exp(log_softmax(np.array(logs))).tolist()
        return [ComparedWord(*each) for each in zip(words, np.exp(logs).tolist(), shares, pieces, strict=True)]

    def score(self, text: str) -> Generation:
        """The probability of each token of the text, given those before it."""
        return finished(self.scoring(text))

    def scoring(self, text: str) -> Generator[Token, None, Generation]:
        """As `score`, and yields each token as it is scored."""
        whole, own = self._encode(text, "text"), self.vocabulary.encode(storable(text))
        # Where the model has no opening token, the first is rated as the start of a new text, and then stands alone.
        opening = whole[: len(whole) - len(own)]
        start = opening or self._stop_ids[:1] or [0]
        steps = chain(follow(self._decoder, start, own[:1]), follow(self._decoder, [*opening, own[0]], own[1:]))
        tokens = []
        for token in self._tokens([], steps):
            tokens.append(token)
            yield token
        return Generation("".join(token.text for token in tokens), tuple(tokens), "stop")

    def _encode(self, text: str, what: str = "prompt") -> list[int]:
        ids = self.vocabulary.encode(_checked(text, what), opening=True)
        self._require_room(len(ids))
        return ids

    def _require_room(self, count: int) -> None:
        if count >= self.window:
            raise InputError(f"The text has {count:,} tokens, and {self.name} takes {self.window - 1:,}.")

    def write(
        self,
        prompt: Sequence[int],
        sampling: Sampling,
        max_tokens: int,
        *,
        opening: Sequence[int] = (),
        sources: Sequence[str] = (),
    ) -> Generator[Token, None, Finish]:
        """Yields the tokens that follow the prompt, and returns why they ended.

        They begin with the ids in `opening`, which count towards `max_tokens`. `sources` are texts that the model is
        likely to copy from; they make it faster and change nothing else.
        """
        self._require_room(len(prompt))
        if not all(
            isinstance(each, int) and 0 <= each < self.vocabulary.tokenizer.get_vocab_size() for each in opening
        ):
            raise InputError(f"The opening holds something that is not a token id of {self.name}.")
        max_tokens = min(max_tokens, self.window - len(prompt))
        opening = opening[:max_tokens]
        drafts = [self.vocabulary.encode(source) for source in sources]
        steps = chain(
            follow(self._decoder, prompt, opening),
            decode(self._decoder, [*prompt, *opening], sampling, max_tokens - len(opening), drafts),
        )
        for token in self._tokens(prompt, steps):
            if token.id in self._stop_ids:
                return "stop"
            yield token
        return "length"

    def follow(self, prompt: Sequence[int], ids: Sequence[int]) -> Iterator[Token]:
        """The given tokens, with the probabilities that the model gives them after the prompt."""
        return self._tokens(prompt, follow(self._decoder, prompt, ids))

    def next_logits(self, prompt: Sequence[int]) -> NDArray[np.float32]:
        logits: NDArray[np.float32] = self._decoder.logits(prompt, 1)[0]
        return logits

    def _tokens(self, prompt: Sequence[int], steps: Iterable[Step]) -> Iterator[Token]:
        before = list(prompt[-8:])
        text = DecodeStream(before, skip_special_tokens=False)
        for chosen, log_probabilities in steps:
            alternatives = tuple(
                Alternative(self.vocabulary.piece(before, each), float(np.exp(log_probabilities[each])), each)
                for each in likeliest(log_probabilities, ALTERNATIVES).tolist()
            )
            piece = text.step(self.vocabulary.tokenizer, chosen) or ""
            yield Token(piece, float(np.exp(log_probabilities[chosen])), alternatives, chosen)
            before.append(chosen)


def _checked(text: str, what: str) -> str:
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"The {what} is empty.")
    if len(text) > LONGEST_PROMPT:
        raise InputError(f"The {what} has {len(text):,} characters; the limit is {LONGEST_PROMPT:,}.")
    return storable(text)


@cache
def _load(name: str) -> LanguageModel:
    folder = prepare(name, "generator")
    card, tokenizer = Card.load(folder), Tokenizer.from_file(str(folder / "tokenizer.json"))
    if graph := graph_in(folder):
        from qa.models.onnx_models import OnnxDecoder

        return LanguageModel(name, tokenizer, card, OnnxDecoder(graph, card))
    from qa.models.torch_models import TorchDecoder

    return LanguageModel(name, tokenizer, card, TorchDecoder(hub.fetch(name), torch_device()))
