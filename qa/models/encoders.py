"""The small models that search, rank, read and compare text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from qa.models import hub
from qa.models.card import Card, Role
from qa.models.prepare import LOADING, graph_in, prepare, torch_device

Forward = Callable[[Sequence[Encoding]], list[NDArray[np.float32]]]


def log_softmax(logits: NDArray[np.floating]) -> NDArray[np.float64]:
    shifted = logits.astype(np.float64) - logits.max(axis=-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True)))


class _Encoder:
    role: Role

    def __init__(self, tokenizer: Tokenizer, card: Card, forward: Forward) -> None:
        tokenizer.no_padding()
        tokenizer.enable_truncation(card.window)
        tokenizer.encode_special_tokens = True
        self._tokenizer, self._card, self._forward = tokenizer, card, forward

    @cached_property
    def _uncut(self) -> Tokenizer:
        tokenizer: Tokenizer = Tokenizer.from_str(self._tokenizer.to_str())
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True
        return tokenizer

    @classmethod
    def load(cls, name: str) -> Self:
        """A model is loaded once per process, however many threads ask for it."""
        with LOADING:
            return cls._load(name)

    @classmethod
    @cache
    def _load(cls, name: str) -> Self:
        folder = prepare(name, cls.role)
        card, tokenizer = Card.load(folder), Tokenizer.from_file(str(folder / "tokenizer.json"))
        if graph := graph_in(folder):
            from qa.models.onnx_models import OnnxEncoder

            return cls(tokenizer, card, OnnxEncoder(graph))
        from qa.models.torch_models import TorchEncoder

        return cls(tokenizer, card, TorchEncoder(hub.fetch(name), cls.role, card, torch_device()))

    def _split(self, text: str) -> Encoding:
        """All the text's tokens. Copying a large tokenizer takes a second, so that waits for a text that needs it."""
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        return encoding if len(encoding) < self._card.window else self._uncut.encode(text, add_special_tokens=False)

    def count(self, text: str) -> int:
        return len(self._split(text))


class Embedder(_Encoder):
    role = "embedder"

    @property
    def window(self) -> int:
        """How many tokens of a passage are read."""
        return int(self._card.window - len(self._tokenizer.encode(self._card.passage_prefix)))

    def token_starts(self, text: str) -> list[int]:
        return [start for start, _ in self._split(text).offsets]

    def embed_passages(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One unit vector per text."""
        return self._embed([self._card.passage_prefix + text for text in texts])

    def embed_query(self, text: str) -> NDArray[np.float32]:
        vector: NDArray[np.float32] = self._embed([self._card.query_prefix + text])[0]
        return vector

    def _embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return np.array(self._forward([self._tokenizer.encode(text) for text in texts]), dtype=np.float32)


class Reranker(_Encoder):
    role = "classifier"

    def score(self, question: str, texts: Sequence[str]) -> list[float]:
        """A logit per text: about 10 for one that answers the question, -11 for one on another subject."""
        return [float(row[0]) for row in self._forward([self._tokenizer.encode(question, text) for text in texts])]


@dataclass(frozen=True)
class Verdict:
    """The chances that a claim follows from a premise, and that it is at odds with it."""

    entailed: float
    contradicted: float


class Entailer(_Encoder):
    role = "classifier"

    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Verdict]:
        """Takes pairs of premise and claim."""
        rows = self._forward([self._tokenizer.encode(premise, claim) for premise, claim in pairs])
        named = (dict(zip(self._card.labels, np.exp(log_softmax(row)).tolist(), strict=True)) for row in rows)
        return [Verdict(chances["entailment"], chances["contradiction"]) for chances in named]


@dataclass(frozen=True)
class Span:
    """A possible answer, `text[start:end]`."""

    start: int
    end: int
    margin: float
    """Its log-probability less that of "no answer"."""
    share: float
    """Its probability, given that the text holds an answer."""


class Reader(_Encoder):
    role: Role = "reader"
    _LONGEST = 60
    _SPANS = 6

    def read(self, question: str, texts: Sequence[tuple[str, int]]) -> list[list[Span]]:
        """The likeliest spans of each text, best first. A text comes with the offset at which answers may begin."""
        encodings = [self._tokenizer.encode(question, text) for text, _ in texts]
        outputs = self._forward(encodings)
        return [self._spans(e, logits, first) for e, logits, (_, first) in zip(encodings, outputs, texts, strict=True)]

    def _spans(self, encoding: Encoding, logits: NDArray[np.float32], first: int) -> list[Span]:
        offsets = encoding.offsets
        inside = [i for i, part in enumerate(encoding.sequence_ids) if part == 1 and offsets[i][1] > first]
        if not inside:
            return []
        scores = logits[inside, 0][:, None] + logits[inside, 1][None, :]
        length = np.arange(len(inside))[None, :] - np.arange(len(inside))[:, None]
        scores = np.where((length >= 0) & (length < self._LONGEST), scores, -np.inf).ravel()
        shares = np.exp(log_softmax(scores))
        spans = []
        for best in np.argsort(-scores)[: self._SPANS]:
            start, end = offsets[inside[best // len(inside)]][0], offsets[inside[best % len(inside)]][1]
            if shares[best] > 0 and start < end:
                spans.append(Span(max(start, first), end, float(scores[best] - logits[0].sum()), float(shares[best])))
        return spans


class Spotter(Reader):
    """A reader for any language that the multilingual reranker knows."""

    role = "spotter"
    _LONGEST = 30
