"""A generator, behind one interface whichever engine runs it."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain

import numpy as np
from tokenizers import Tokenizer
from tokenizers.decoders import DecodeStream

from qa.errors import InputError
from qa.generation.decoding import CachedDecoder, Decoder, Step, decode, follow
from qa.generation.sampling import Sampling, likeliest
from qa.generation.tokens import Alternative, Finish, Token
from qa.generation.vocabulary import Vocabulary
from qa.models import hub
from qa.models.card import Card
from qa.models.prepare import graph_in, prepare, torch_device
from qa.settings import GENERATOR

ALTERNATIVES = 5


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
        max_tokens = min(max_tokens, self.window - len(prompt))
        if max_tokens < 1:
            raise InputError(f"The prompt has {len(prompt):,} tokens, and {self.name} takes {self.window - 1:,}.")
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

    def next_logits(self, prompt: Sequence[int]) -> np.typing.NDArray[np.float32]:
        logits: np.typing.NDArray[np.float32] = self._decoder.logits(prompt, 1)[0]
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


@cache
def _load(name: str) -> LanguageModel:
    folder = prepare(name, "generator")
    card, tokenizer = Card.load(folder), Tokenizer.from_file(str(folder / "tokenizer.json"))
    if graph := graph_in(folder):
        from qa.models.onnx_models import OnnxDecoder

        return LanguageModel(name, tokenizer, card, OnnxDecoder(graph, card))
    from qa.models.torch_models import TorchDecoder

    return LanguageModel(name, tokenizer, card, TorchDecoder(hub.fetch(name), torch_device()))
