"""Reads a server's streamed reply as tokens."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from qa.errors import ModelError
from qa.generation.backend import ALTERNATIVES, Writing
from qa.generation.tokens import Alternative, Token
from qa.text import storable

_UNKNOWN = -9999
"""OpenAI's log-probability for a token that it did not rank."""


def read_reply(choices: Iterable[dict[str, Any]], alternatives: int = ALTERNATIVES) -> Writing:
    finish = None
    for choice in choices:
        text = storable(choice.get("text") or (choice.get("delta") or {}).get("content") or "")
        entries = list(_entries(choice.get("logprobs") or {}))
        # The text is the truth: a part may hold several tokens, the last piece of a character, or a model's thoughts.
        if text and "".join(piece for piece, _, _ in entries) == text:
            yield from (_token(*entry, alternatives) for entry in entries if entry[0])
        elif text:
            yield _token(text, entries[0][1] if len(entries) == 1 else None, [], alternatives)
        finish = choice.get("finish_reason") or finish
    if finish is None:
        raise ModelError("The server's reply broke off before its end. Ask again.")
    if finish == "content_filter":
        raise ModelError("The server's content filter stopped the reply.")
    return "length" if finish == "length" else "stop"


def _entries(logprobs: dict[str, Any]) -> Iterator[tuple[str, float | None, list[tuple[str, float | None]]]]:
    """Each token's text, log-probability and rivals, from the form for chats or the older one for raw text."""
    for entry in logprobs.get("content") or []:
        rivals = [(each.get("token") or "", each.get("logprob")) for each in entry.get("top_logprobs") or []]
        yield entry.get("token") or "", entry.get("logprob"), rivals
    tokens = logprobs.get("tokens") or []
    tops = logprobs.get("top_logprobs") or [None] * len(tokens)
    for piece, own, top in zip(tokens, logprobs.get("token_logprobs") or [], tops, strict=False):
        yield piece, own, list((top or {}).items())


def _token(text: str, own: float | None, rivals: list[tuple[str, float | None]], most: int) -> Token:
    known = [
        Alternative(storable(piece), chance, None) for piece, each in rivals if (chance := _chance(each)) is not None
    ]
    return Token(text, _chance(own), tuple(sorted(known, key=lambda each: -each.probability)[:most]), None)


def _chance(log_probability: float | None) -> float | None:
    known = log_probability is not None and log_probability > _UNKNOWN
    return math.exp(min(0.0, log_probability or 0)) if known else None
