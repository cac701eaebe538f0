"""Strips an encoder, for export, of work that one unpadded text does not need."""

from typing import Any

import torch
import transformers

from qa.models.torch_models import EncoderModule

_PLAIN_ATTENTION = ("bert", "roberta", "xlm-roberta")
"""Every token attends to every other, with no bias for distance."""
_READS_FIRST_TOKEN = (*_PLAIN_ATTENTION, "deberta-v2")


class _FusedAttention(torch.autograd.Function):
    """Stands for ONNX Runtime's own attention in the graph. While tracing, only the shape of its result matters."""

    @staticmethod
    def forward(context: Any, query: torch.Tensor, *_: Any) -> torch.Tensor:
        return query.clone()

    @staticmethod
    def symbolic(graph: Any, query: Any, key: Any, value: Any, heads: int, scale: float) -> Any:
        fused = graph.op("com.microsoft::MultiHeadAttention", query, key, value, num_heads_i=heads, scale_f=scale)
        return fused.setType(query.type())


def _attend(_: Any, query: Any, key: Any, value: Any, mask: Any, scaling: float, **__: Any) -> tuple[Any, None]:
    heads, size = int(query.shape[1]), int(query.shape[3])
    flat = (each.transpose(1, 2).reshape(1, -1, heads * size) for each in (query, key, value))
    attention: Any = _FusedAttention
    return attention.apply(*flat, heads, scaling).reshape(1, -1, heads, size), None


def lean(module: EncoderModule) -> EncoderModule:
    """After this the module can be exported, and no longer run."""
    model: Any = next(each for each in module.modules() if isinstance(each, transformers.PreTrainedModel))
    if model.config.model_type in _PLAIN_ATTENTION:
        transformers.AttentionInterface.register("fused", _attend)
        model.set_attn_implementation("fused")
    if module.role == "classifier" and model.config.model_type in _READS_FIRST_TOKEN:
        # Once the last layer has attended, only the first token goes on to the class logits.
        after_attention = model.base_model.encoder.layer[-1].attention.output
        after_attention.register_forward_pre_hook(lambda _, inputs: tuple(each[:, :1] for each in inputs))
    return module
