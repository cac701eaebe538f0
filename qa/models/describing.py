"""Reads a model's card and tokenizer off its Hugging Face files."""

import json
import math
import sys
from pathlib import Path
from typing import Any

from qa.models.card import Card, Role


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
