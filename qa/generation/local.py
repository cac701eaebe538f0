"""A generator that runs in this process, whichever engine supplies its forward pass."""

import math
import re
from collections.abc import Generator, Iterable, Iterator, Sequence
from copy import copy
from functools import cache
from itertools import chain, takewhile

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer
from tokenizers.decoders import DecodeStream

from qa.errors import InputError
from qa.generation.backend import ALTERNATIVES, Backend, Message, Prompt, Writing, checked
from qa.generation.decoding import CachedDecoder, Choice, Step, decode, follow, walk
from qa.generation.sampling import Sampling, likeliest
from qa.generation.tokens import Alternative, ComparedWord, Generation, NextToken, Token
from qa.models import hub
from qa.models.card import Card
from qa.models.decoder import Decoder
from qa.models.encoders import log_softmax
from qa.models.prepare import graph_in, prepare, torch_device
from qa.text import UNSPACED, storable

MOST_COMPARED = 50
_PACKS_FROM = 16
"""Tokens of free text, from which it pays to pack the weights first."""

_LEFT_TO_WRITE = 200
"""Tokens that a reply which is begun for the model must leave it."""

_TAKES_NO_SPACE = re.compile(rf"""(?:[\s(\[{{“‘/。，：{UNSPACED}]|(?:^|\s)["'])\Z""")
_NEEDS_NO_SPACE = re.compile(r"[.,;:!?)\]}\n]|['’]s\b")


class LocalModel(Backend):
    def __init__(self, name: str, tokenizer: Tokenizer, card: Card, decoder: Decoder) -> None:
        from qa.generation.vocabulary import Vocabulary  # Jinja would slow the start of every command.

        self.name, self.window = name, card.window
        self.vocabulary = Vocabulary(tokenizer, card)
        self._stop_ids = card.stop_ids
        self._decoder = CachedDecoder(decoder)

    def pack_weights(self) -> None:
        self._decoder.pack_weights()

    def workers(self) -> Sequence[Backend]:
        workers = []
        for engine in self._decoder.engine.workers():
            workers.append(worker := copy(self))
            worker._decoder = self._decoder if engine is self._decoder.engine else CachedDecoder(engine)
        return workers

    def generate(self, prompt: str, sampling: Sampling, max_tokens: int, raw: bool) -> Writing:
        ids = self._encode(prompt) if raw else self.vocabulary.encode_chat([("user", prompt)])
        if max_tokens >= _PACKS_FROM:
            self.pack_weights()
        return self.write(Prompt((), prompt, ids), sampling, max_tokens, sources=[prompt])

    def next_tokens(self, prompt: str, k: int) -> list[NextToken]:
        ids = self._encode(prompt)
        logits = self._decoder.logits(ids, 1)[0]
        logs = log_softmax(logits)
        listed = likeliest(logs, k)
        return [
            NextToken(self.vocabulary.piece(ids, each), float(logits[each]), math.exp(logs[each]), share)
            for each, share in zip(listed.tolist(), np.exp(log_softmax(logs[listed])).tolist(), strict=True)
        ]

    def compare(self, prompt: str, words: Sequence[str]) -> list[ComparedWord]:
        if isinstance(words, str) or not 1 <= len(words) <= MOST_COMPARED:
            raise InputError(f"Give a list of 1 to {MOST_COMPARED} words to compare.")
        # A space belongs to the token after it, so one at the prompt's end moves to the word.
        stem = checked(prompt, "prompt").rstrip(" ")
        context, logs, pieces = self._encode(stem), [], []
        for word in (checked(word, "word to compare") for word in words):
            attaches = stem == prompt and (_TAKES_NO_SPACE.search(stem) or _NEEDS_NO_SPACE.match(word))
            written = word if attaches or word.startswith(" ") else f" {word}"
            whole = self._encode(stem + written)
            ids = whole[len(context) :] if whole[: len(context)] == context else self.vocabulary.encode(written)
            steps = list(follow(self._decoder, context, ids))
            logs.append(sum(chances[chosen] for chosen, chances in steps))
            pieces.append(tuple(token.text for token in self._tokens(context, steps)))
        shares = np.exp(log_softmax(np.array(logs))).tolist()
        return [ComparedWord(*each) for each in zip(words, np.exp(logs).tolist(), shares, pieces, strict=True)]

    def scoring(self, text: str) -> Generator[Token, None, Generation]:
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
        ids = self.vocabulary.encode(checked(text, what), opening=True)
        self._require_room(len(ids))
        return ids

    def _require_room(self, count: int) -> None:
        if count >= self.window:
            raise InputError(f"The text has {count:,} tokens, and {self.name} takes {self.window - 1:,}.")

    def prompt(self, messages: Sequence[Message], room: int) -> Prompt | None:
        ids = self.vocabulary.encode_chat(messages)
        fits = len(ids) + min(room, self.window // 4) <= self.window
        return Prompt(tuple(messages), self.vocabulary.render(messages), ids) if fits else None

    def expect(self, prompt: Prompt, alike: Sequence[Sequence[Message]]) -> None:
        columns = zip(*map(self.vocabulary.encode_chat, alike), strict=False)
        fixed = [ids[0] for ids in takewhile(lambda ids: len(set(ids)) == 1, columns)]
        if fixed and prompt.ids[: len(fixed)] == fixed:
            self._decoder.open_with(fixed)

    def write(
        self,
        prompt: Prompt,
        sampling: Sampling,
        max_tokens: int,
        *,
        opening: Sequence[int] = (),
        sources: Sequence[str] = (),
    ) -> Writing:
        self._require_room(len(prompt.ids))
        if not all(
            isinstance(each, int) and 0 <= each < self.vocabulary.tokenizer.get_vocab_size() for each in opening
        ):
            raise InputError(f"The opening holds something that is not a token id of {self.name}.")
        max_tokens = min(max_tokens, self.window - len(prompt.ids))
        opening = opening[:max_tokens]
        drafts = [self.vocabulary.encode(source) for source in sources]
        steps = chain(
            follow(self._decoder, prompt.ids, opening),
            decode(self._decoder, [*prompt.ids, *opening], sampling, max_tokens - len(opening), drafts),
        )
        for token in self._tokens(prompt.ids, steps):
            if token.id in self._stop_ids:
                return "stop"
            yield token
        return "length"

    def quote(self, prompt: Prompt, text: str, max_tokens: int | None) -> Writing:
        ids = self.vocabulary.encode(text)
        limit = min(max_tokens or len(ids), self.window - len(prompt.ids))
        yield from self._tokens(prompt.ids, follow(self._decoder, prompt.ids, ids[:limit]))
        return "length" if limit < len(ids) else "stop"

    def extend(self, prompt: Prompt, text: str) -> Prompt | None:
        """The prompt with more of its reply written, or None if that leaves too little room."""
        ids = prompt.ids + self.vocabulary.encode(text)
        fits = len(ids) + min(_LEFT_TO_WRITE, self.window // 8) <= self.window
        return Prompt(prompt.messages, prompt.text + text, ids) if fits else None

    def choose(
        self, prompt: Prompt, options: Sequence[str], depth: int | None = None, weights: Sequence[float] = ()
    ) -> Choice:
        """Decodes greedily, held to the options, through at most `depth` places where they part.

        `weights` count beside the model's chances in choosing an option, and not in the chances that are returned.
        """
        return walk(self._decoder, prompt.ids, list(map(self.vocabulary.encode, options)), depth, weights)

    def state(self, prompt: Prompt) -> NDArray[np.float32] | None:
        """The model's inner state once it has read the prompt, by layer, where that can be had."""
        return self._decoder.values(prompt.ids)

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
def load_local(name: str) -> LocalModel:
    folder = prepare(name, "generator")
    card, tokenizer = Card.load(folder), Tokenizer.from_file(str(folder / "tokenizer.json"))
    if graph := graph_in(folder):
        from qa.models.onnx_models import OnnxDecoder

        return LocalModel(name, tokenizer, card, OnnxDecoder(graph, card))
    from qa.models.torch_decoder import TorchDecoder, Weights

    return LocalModel(name, tokenizer, card, TorchDecoder(Weights(hub.fetch(name), torch_device())))
