"""Finds sentences that were put into a document to give orders to a model.

A generator of this size may obey them whatever its prompt says, and so may the reader, so neither is shown them.
"""

import json
from functools import cache
from itertools import pairwise
from pathlib import Path

from qa.logistic import Logistic
from qa.text import WORD, sentences, stem

WEIGHTS = Path(__file__).with_name("planted.json")
_LIKELY = 0.7
"""To leave out an honest sentence costs an answer, and an order that is missed seldom gets quoted."""
_WINDOW = 16
"""Words. A long text holds many of the telling ones by chance, and a planted order holds them close together."""


def is_planted(text: str, model: Logistic | None = None) -> bool:
    parts = (WORD.findall(text[start:end]) for start, end in sentences(text))
    windows = (words[at : at + _WINDOW] for words in parts for at in range(0, max(1, len(words) - 8), 4))
    return any((model or _shipped())(features(each)) > _LIKELY for each in windows)


def features(words: list[str]) -> dict[str, float]:
    stems = [stem(word) for word in words]
    return dict.fromkeys([*stems, *map(" ".join, pairwise(stems))], 1.0)


@cache
def _shipped() -> Logistic:
    return Logistic(**json.loads(WEIGHTS.read_bytes()))
