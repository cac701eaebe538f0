"""Runs a generator's graph on a short text, to measure its channels and to check it."""

from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from qa.models.card import Card
from qa.models.onnx_models import OnnxDecoder, open_session

_SAMPLE = """The ferry leaves the north pier at 7:15, and the crossing takes about forty minutes in calm weather.

Question: Why was Monday's service cancelled?
Answer: Because the wind reached 52 knots, said Captain Ines Moreau (see page 3 of the log).

In a trial of 1,240 patients, the drug lowered blood pressure by 8% (p < 0.01), but it had no effect on sleep. I don't
know what you'd make of that, honestly; my sister tried it in 2019 and hated it!

1. Open **Settings** and choose "Network".
2. Run `def total(rows): return sum(row.price for row in rows)`.

Die Brücke wurde 1932 eröffnet. 这座桥很长。 Revenue: $4.6 million; costs: $3.9 million. Once upon a time, an old king
lived by the sea with his three daughters, and the youngest was the wisest of them all."""
"""Text of many kinds."""
_TOLERANCE = 0.25
"""Of the error in the logits, against their spread. Rounding to 8 bits gives a few hundredths."""


def _sample(graph: Path) -> list[int]:
    ids: list[int] = Tokenizer.from_file(str(graph.with_name("tokenizer.json"))).encode(_SAMPLE).ids
    return ids[: min(300, Card.load(graph.parent).window)]


def channel_strengths(graph: Path) -> dict[str, Any]:
    """The mean square of each channel of each further output, with every token given the same weight."""
    session, ids = open_session(graph, threads=0, packed=False), np.array([_sample(graph)], dtype=np.int64)
    inputs: dict[str, Any] = {
        "input_ids": ids,
        "attention_mask": np.ones_like(ids),
        "first_logit": np.zeros(1, np.int64),
    }
    for each in session.get_inputs():
        if each.name.startswith("past_key_values"):
            inputs[each.name] = np.zeros((1, each.shape[1], 0, Card.load(graph.parent).head_size), dtype=np.float32)
    names = [e.name for e in session.get_outputs() if e.name != "logits" and not e.name.startswith("present")]
    squares = (np.square(output.reshape(-1, output.shape[-1])) for output in session.run(names, inputs))
    shares = (each / (each.mean(axis=1, keepdims=True) + 1e-20) for each in squares)
    return {name: each.mean(axis=0) for name, each in zip(names, shares, strict=True)}


def follows_original(graph: Path, source: Path) -> bool:
    """Whether the graph gives what transformers does. A large model, which is slow there, reads only a few tokens."""
    from qa.models.torch_decoder import TorchDecoder, Weights

    card = Card.load(graph.parent)
    ids = _sample(graph)[: 24 if card.parameters > 3e8 else None]
    exported = OnnxDecoder(graph, card).forward(ids, 0, len(ids))
    exact = TorchDecoder(Weights(source, "cpu", "auto")).forward(ids, 0, len(ids))
    return bool(np.median((exported - exact).std(axis=1) / exact.std(axis=1)) < _TOLERANCE)
