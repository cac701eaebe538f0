"""The steps that prepare a model: `python -m qa.models.export STEP ROLE SOURCE FOLDER`.

Each runs in a process of its own, so that the memory of one is free before the next begins.
"""

import runpy
import sys
from pathlib import Path
from typing import Any, cast

from qa.models.card import Card, Role

FLOAT_GRAPH = Path("float32", "model.onnx")
GRAPH = "model.onnx"


def describe(role: Role, source: Path, folder: Path) -> None:
    """Writes the model's card and tokenizer."""
    import transformers

    config = transformers.AutoConfig.from_pretrained(source, trust_remote_code=False)
    tokenizer: Any = transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
    tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"))
    card = _generator_card(source, config, tokenizer) if role == "generator" else _encoder_card(role, source, tokenizer)
    card.save(folder)


def _generator_card(source: Path, config: Any, tokenizer: Any) -> Card:
    import transformers

    causal = transformers.MODEL_FOR_CAUSAL_LM_MAPPING
    if config.is_encoder_decoder or type(config) not in causal or "Masked" in str(config.architectures):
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
        head_size=getattr(text, "head_dim", None) or text.hidden_size // text.num_attention_heads,
    )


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
        runpy.run_module("onnxruntime_genai.models.builder", run_name="__main__")
        return

    import torch

    from qa.models.torch_models import load_module

    names = ["ids", "type_ids"] if Card.load(folder).uses_type_ids else ["ids"]
    example = (torch.arange(5, 25)[None], torch.zeros(1, 20, dtype=torch.long))
    torch.onnx.export(
        load_module(source, role),
        example[: len(names)],
        target,
        input_names=names,
        output_names=["output"],
        dynamic_axes={name: {1: "tokens"} for name in names},
        opset_version=18,
        dynamo=False,
    )


def compress(role: Role, source: Path, folder: Path) -> None:
    """Writes the 8-bit graph, and checks that it runs."""
    from qa.models.onnx_models import OnnxDecoder, open_session
    from qa.models.quantise import quantise

    quantise(folder / FLOAT_GRAPH, folder / GRAPH)
    if role == "generator":
        OnnxDecoder(folder / GRAPH, Card.load(folder)).forward([0, 1], 0, 1)
    else:
        open_session(folder / GRAPH, threads=1)


if __name__ == "__main__":
    step = {"describe": describe, "export": export, "compress": compress}[sys.argv[1]]
    step(cast(Role, sys.argv[2]), Path(sys.argv[3]), Path(sys.argv[4]))
