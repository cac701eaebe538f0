"""The steps that prepare a model: `python -m qa.models.export STEP ROLE SOURCE FOLDER`.

Each runs in a process of its own, so that the memory of one is free before the next begins.
"""

import json
import math
import re
import runpy
import sys
from pathlib import Path
from typing import Any, cast

from qa.models.card import Card, Role

FLOAT_GRAPH = Path("float32", "model.onnx")
GRAPH = "model.onnx"
_SAMPLE = """The ferry leaves the north pier at 7:15, and the crossing takes about forty minutes in calm weather.

Question: Why was Monday's service cancelled?
Answer: Because the wind reached 52 knots, said Captain Ines Moreau (see page 3 of the log).

In a trial of 1,240 patients, the drug lowered blood pressure by 8% (p < 0.01), but it had no effect on sleep. I don't
know what you'd make of that, honestly; my sister tried it in 2019 and hated it!

1. Open **Settings** and choose "Network".
2. Run `def total(rows): return sum(row.price for row in rows)`.

Die Brücke wurde 1932 eröffnet. 这座桥很长。 Revenue: $4.6 million; costs: $3.9 million. Once upon a time, an old king
lived by the sea with his three daughters, and the youngest was the wisest of them all."""
"""Text of many kinds, on which a generator's channels are measured and its graph is checked."""
_TOLERANCE = 0.25
"""Of the error in the logits, against their spread. Rounding to 8 bits gives a few hundredths."""


def describe(role: Role, source: Path, folder: Path) -> None:
    """Writes the model's card and tokenizer."""
    import transformers

    kind = json.loads((source / "config.json").read_bytes()).get("model_type")
    if kind not in transformers.CONFIG_MAPPING:
        sys.exit(f"transformers does not know its kind ({kind}), and Candor never runs code that comes with a model")
    config = transformers.AutoConfig.from_pretrained(source, trust_remote_code=False)
    tokenizer: Any = transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
    tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"))
    card = _generator_card(source, config, tokenizer) if role == "generator" else _encoder_card(role, source, tokenizer)
    card.save(folder)


def _generator_card(source: Path, config: Any, tokenizer: Any) -> Card:
    import transformers

    if config.is_encoder_decoder or type(config) not in transformers.MODEL_FOR_CAUSAL_LM_MAPPING:
        sys.exit(f"it is a {config.model_type} model, and a generator must be a causal language model")
    text = config.get_text_config()
    stops = [tokenizer.eos_token_id]
    if (source / "generation_config.json").exists():
        listed = transformers.GenerationConfig.from_pretrained(source).eos_token_id
        stops += listed if isinstance(listed, list) else [listed]
    return Card(
        window=getattr(text, "max_position_embeddings", 2048),
        chat_template=tokenizer.get_chat_template() if tokenizer.chat_template else None,
        special_tokens={name: str(token) for name, token in tokenizer.special_tokens_map.items()},
        stop_ids=sorted({stop for stop in stops if stop is not None}),
        head_size=getattr(text, "head_dim", None) or text.hidden_size // getattr(text, "num_attention_heads", 1),
        parameters=sum(map(_parameters_in, source.glob("*.safetensors"))),
    )


def _parameters_in(file: Path) -> int:
    from safetensors import safe_open

    opener: Any = safe_open
    with opener(file, "numpy") as tensors:
        return sum(math.prod(tensors.get_slice(name).get_shape()) for name in tensors.keys())  # noqa: SIM118


def _encoder_card(role: Role, source: Path, tokenizer: Any) -> Card:
    from qa.models.torch_models import load_module

    model = load_module(source, role).model
    embeds = role == "embedder"
    config = model[0].auto_model.config if embeds else model.config
    prompts = model.prompts if embeds else {}
    return Card(
        window=min(model.max_seq_length if embeds else tokenizer.model_max_length, 512),
        pad_id=tokenizer.pad_token_id or 0,
        uses_type_ids=getattr(config, "type_vocab_size", 0) > 1,
        labels=[config.id2label[index].lower() for index in sorted(config.id2label)],
        query_prefix=prompts.get("query") or "",
        passage_prefix=prompts.get("document") or prompts.get("passage") or "",
    )


def export(role: Role, source: Path, folder: Path) -> None:
    """Writes the float32 graph."""
    target = folder / FLOAT_GRAPH
    target.parent.mkdir()
    if role == "generator":
        # Building straight to 8 bits takes 14 GB for the default model; to float32, a quarter of that.
        sys.argv = ["builder", "-i", str(source), "-o", str(target.parent), "-c", str(target.parent / "scratch")]
        sys.argv += ["-p", "fp32", "-e", "cpu", "--extra_options", "shared_embeddings=false", "hf_token=false"]
        # A cache that keeps only a sliding window could not be wound back to the start of a prompt.
        sys.argv.append("windowed_kv_cache=false")
        runpy.run_module("onnxruntime_genai.models.builder", run_name="__main__")
        return

    import torch

    from qa.models.lean import lean
    from qa.models.torch_models import load_module

    names = ["ids", "type_ids"] if Card.load(folder).uses_type_ids else ["ids"]
    example = (torch.arange(5, 25)[None], torch.zeros(1, 20, dtype=torch.long))
    torch.onnx.export(
        lean(load_module(source, role)),
        example[: len(names)],
        target,
        input_names=names,
        output_names=["output"],
        dynamic_axes={name: {1: "tokens"} for name in names},
        opset_version=18,
        dynamo=False,
    )


def compress(role: Role, source: Path, folder: Path) -> None:
    """Writes the 8-bit graph, and checks that it opens."""
    from qa.models.onnx_models import open_session
    from qa.models.quantise import quantise_encoder, quantise_generator

    if role == "generator":
        quantise_generator(folder / FLOAT_GRAPH, folder / GRAPH, None)
        strengths = _channel_strengths(folder)
        quantise_generator(folder / FLOAT_GRAPH, folder / GRAPH, strengths)
    else:
        quantise_encoder(folder / FLOAT_GRAPH, folder / GRAPH)
    open_session(folder / GRAPH, threads=1, packed=False)


def _sample(folder: Path) -> list[int]:
    from tokenizers import Tokenizer

    ids: list[int] = Tokenizer.from_file(str(folder / "tokenizer.json")).encode(_SAMPLE).ids
    return ids[: min(300, Card.load(folder).window)]


def _channel_strengths(folder: Path) -> dict[str, Any]:
    """The mean square of each channel of each output, with every token given the same weight."""
    import numpy as np

    from qa.models.onnx_models import open_session

    session, ids = open_session(folder / GRAPH, threads=0, packed=False), np.array([_sample(folder)], dtype=np.int64)
    inputs: dict[str, Any] = {
        "input_ids": ids,
        "attention_mask": np.ones_like(ids),
        "first_logit": np.zeros(1, dtype=np.int64),
    }
    for each in session.get_inputs():
        if each.name.startswith("past_key_values"):
            inputs[each.name] = np.zeros((1, each.shape[1], 0, Card.load(folder).head_size), dtype=np.float32)
    names = [each.name for each in session.get_outputs() if not re.match(r"logits$|present", each.name)]
    squares = (np.square(output.reshape(-1, output.shape[-1])) for output in session.run(names, inputs))
    return {
        name: (each / (each.mean(axis=1, keepdims=True) + 1e-20)).mean(axis=0)
        for name, each in zip(names, squares, strict=True)
    }


def verify(role: Role, source: Path, folder: Path) -> None:
    """Compares a generator's graph with transformers, as the builder may pass over a feature that it does not know."""
    import numpy as np

    from qa.models.onnx_models import OnnxDecoder
    from qa.models.torch_decoder import TorchDecoder, Weights

    ids = _sample(folder)[: 24 if Card.load(folder).parameters > 5e8 else None]
    exported = OnnxDecoder(folder / GRAPH, Card.load(folder)).forward(ids, 0, len(ids))
    exact = TorchDecoder(Weights(source, "cpu", "auto")).forward(ids, 0, len(ids))
    if not np.median((exported - exact).std(axis=1) / exact.std(axis=1)) < _TOLERANCE:
        sys.exit("the exported model does not give what the original does")


if __name__ == "__main__":
    step = {"describe": describe, "export": export, "compress": compress, "verify": verify}[sys.argv[1]]
    step(cast(Role, sys.argv[2]), Path(sys.argv[3]), Path(sys.argv[4]))
