"""Encoders on torch: the source of every export, and what runs on a GPU or when a model cannot be exported."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from tokenizers import Encoding

from qa.models.card import SPAN_HEAD, Card, Role

_BATCH = 32


def quieten() -> None:
    logging: Any = transformers.logging
    logging.set_verbosity_error()
    logging.disable_progress_bar()


def load_module(source: Path, role: Role) -> EncoderModule:
    quieten()
    if role == "embedder":
        from sentence_transformers import SentenceTransformer

        return EncoderModule(SentenceTransformer(str(source), device="cpu").float(), role).eval()
    if role == "spotter":
        return EncoderModule(_with_span_head(source), role).eval()
    kind = (
        transformers.AutoModelForQuestionAnswering
        if role == "reader"
        else transformers.AutoModelForSequenceClassification
    )
    return EncoderModule(kind.from_pretrained(source, dtype=torch.float32), role).eval()


def _with_span_head(source: Path) -> Any:
    """A reranker has to find the answer in order to rank it, and one linear layer reads its place off the reranker."""
    head = json.loads(SPAN_HEAD.read_bytes())
    model: Any = transformers.AutoModelForQuestionAnswering.from_pretrained(
        source, dtype=torch.float32, num_hidden_layers=head["layers"], num_labels=2
    )
    model.qa_outputs.load_state_dict({"weight": torch.tensor(head["weights"]), "bias": torch.zeros(2)})
    return model


class EncoderModule(torch.nn.Module):
    """Gives every kind of encoder one output: a unit vector, class logits, or start and end logits per token."""

    def __init__(self, model: Any, role: Role) -> None:
        super().__init__()
        self.model, self.role = model, role

    def forward(
        self, ids: torch.Tensor, type_ids: torch.Tensor | None = None, mask: torch.Tensor | None = None
    ) -> torch.Tensor:
        inputs = {"input_ids": ids, "attention_mask": torch.ones_like(ids) if mask is None else mask}
        if type_ids is not None:
            inputs["token_type_ids"] = type_ids
        if self.role == "embedder":
            return torch.nn.functional.normalize(self.model(inputs)["sentence_embedding"], dim=-1)
        output = self.model(**inputs)
        if self.role in ("reader", "spotter"):
            return torch.stack([output.start_logits, output.end_logits], dim=-1)
        logits: torch.Tensor = output.logits
        return logits


class TorchEncoder:
    def __init__(self, source: Path, role: Role, card: Card, device: str) -> None:
        self._module = load_module(source, role).to(device)
        self._card, self._device = card, device

    def __call__(self, encodings: Sequence[Encoding]) -> list[NDArray[np.float32]]:
        outputs: list[NDArray[np.float32]] = []
        for start in range(0, len(encodings), _BATCH):
            batch = encodings[start : start + _BATCH]
            ids = self._pad([each.ids for each in batch], self._card.pad_id)
            type_ids = self._pad([each.type_ids for each in batch]) if self._card.uses_type_ids else None
            with torch.inference_mode():
                outputs += list(self._module(ids, type_ids, self._pad([[1] * len(e) for e in batch])).cpu().numpy())
        return outputs

    def _pad(self, rows: list[list[int]], value: int = 0) -> torch.Tensor:
        tensors = [torch.tensor(row) for row in rows]
        return torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True, padding_value=value).to(self._device)
