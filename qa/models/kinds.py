"""Tells from a model's configuration alone, before its weights are fetched, whether it can be a generator."""

from collections.abc import Mapping
from typing import Any

from qa.errors import ModelError

_CAUSAL = ("ForCausalLM", "LMHeadModel", "ForConditionalGeneration")


def require_causal(name: str, config: Mapping[str, Any]) -> None:
    architectures = config.get("architectures") or []
    if config.get("is_encoder_decoder"):
        kind = f"an encoder-decoder model ({config.get('model_type')})"
    elif architectures and not any(each.endswith(_CAUSAL) for each in architectures):
        kind = f"a {architectures[0]}"
    else:
        return
    raise ModelError(
        f"The model {name} cannot be the generator: it is {kind}, and a generator must be a causal language model, "
        "such as Llama, Qwen or Gemma."
    )
