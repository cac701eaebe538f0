"""The facts about a model that running it needs, kept so that later runs need not import transformers."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

Role = Literal["embedder", "classifier", "reader", "spotter", "generator"]

SPAN_HEAD = Path(__file__).with_name("span_head.json")
"""The weights that make a "spotter": a reader made from the multilingual reranker."""


@dataclass(frozen=True)
class Card:
    window: int
    """The most tokens that the model takes at once."""
    pad_id: int = 0
    uses_type_ids: bool = False
    labels: list[str] = field(default_factory=list)
    query_prefix: str = ""
    passage_prefix: str = ""
    chat_template: str | None = None
    special_tokens: dict[str, str] = field(default_factory=dict)
    stop_ids: list[int] = field(default_factory=list)
    head_size: int = 0
    parameters: int = 0

    def save(self, folder: Path) -> None:
        (folder / "card.json").write_text(json.dumps(asdict(self)), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Card:
        return cls(**json.loads((folder / "card.json").read_bytes()))
