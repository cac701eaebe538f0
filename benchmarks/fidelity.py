"""How closely the 8-bit generator follows float32 transformers: `python -m benchmarks.fidelity EVAL_FOLDER`.

Both read the same real text, half of it as prose and half as questions with their answers, and are compared at
every position.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np

from benchmarks.sets import show
from qa.config import GENERATOR
from qa.generation.local import load_local
from qa.models import hub
from qa.models.card import Card
from qa.models.decoder import Decoder
from qa.models.encoders import log_softmax
from qa.models.export import GRAPH
from qa.models.onnx_models import OnnxDecoder
from qa.models.prepare import prepare
from qa.models.torch_decoder import TorchDecoder, Weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default=GENERATOR)
    arguments = parser.parse_args()
    vocabulary = load_local(arguments.model).vocabulary
    texts = []
    for name in ("wiki", "papers", "health", "forum"):
        document = sorted((arguments.folder / name / "docs").iterdir())[1]
        texts.append(vocabulary.encode(document.read_text(encoding="utf-8")[:3000])[:160])
    for line in (arguments.folder / "long-answers" / "labelled.jsonl").read_bytes().splitlines()[:4]:
        row = json.loads(line)
        chat = vocabulary.encode_chat([("user", f"{row['context'][:350]}\n\n{row['question']}")])
        texts.append((chat + vocabulary.encode(row["answer"]))[:160])

    folder = prepare(arguments.model, "generator")
    engines: list[Decoder] = [OnnxDecoder(folder / GRAPH, Card.load(folder))]
    engines[0].pack_weights()
    engines.append(TorchDecoder(Weights(hub.fetch(arguments.model), "cpu")))
    same, errors, seconds = [], [], [0.0, 0.0]
    for ids in texts:
        chances = []
        for index, engine in enumerate(engines):
            started = time.perf_counter()
            logits = engine.forward(ids, 0, len(ids))
            seconds[index] += time.perf_counter() - started
            chances.append(np.exp(log_softmax(logits)))
        fast, exact = chances
        top = exact.argmax(axis=1)
        same += (fast.argmax(axis=1) == top).tolist()
        errors += np.abs(fast - exact)[np.arange(len(ids)), top].tolist()
    figures = {"positions": len(same), "same_top_token": np.mean(same), "mean_probability_error": np.mean(errors)}
    figures |= {"tokens_per_second": len(same) / seconds[0], "float32_tokens_per_second": len(same) / seconds[1]}
    show("fidelity", figures)


if __name__ == "__main__":
    main()
