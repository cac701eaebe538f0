"""The presets, and the choices that a user can make about answering."""

from dataclasses import dataclass
from typing import Literal

from qa.errors import InputError

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
GENERATOR = "HuggingFaceTB/SmolLM3-3B"
POLYGLOT = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"

CAUTION = 0.3
"""An answer whose confidence is below this is withheld."""

Width = Literal["span", "narrow", "wide"]
"""Who may choose the quotes. "span": the reader and the reranker, and the quote is shown as it stands. "narrow": the
same, and the generator words it. "wide": the generator too."""


@dataclass(frozen=True)
class Models:
    """Each is a Hugging Face name or a folder. The embedder belongs to the index."""

    generator: str = GENERATOR
    reranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    reader: str = "deepset/roberta-base-squad2"
    entailer: str = "cross-encoder/nli-deberta-v3-small"


@dataclass(frozen=True)
class Preset:
    """Models that were measured and calibrated together."""

    name: str
    models: Models
    evidence: Width
    embedder: str = EMBEDDER


_FAST = Preset("fast", Models("HuggingFaceTB/SmolLM2-360M-Instruct", reader="deepset/tinyroberta-squad2"), "span")
MULTILINGUAL = Preset(
    "multilingual",
    Models(reranker=POLYGLOT, reader=POLYGLOT),
    "wide",
    embedder="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
)
PRESETS = {each.name: each for each in (Preset("default", Models(), "wide"), _FAST, MULTILINGUAL)}


def preset_for(name: str | None, embedder: str = EMBEDDER) -> Preset:
    """The preset of that name or, without one, the one that an index with this embedder was made for."""
    if name is None:
        return MULTILINGUAL if embedder == MULTILINGUAL.embedder else PRESETS["default"]
    if not isinstance(name, str) or name not in PRESETS:
        raise InputError(f"There is no preset {name!r}. Choose one of {', '.join(PRESETS)}.")
    return PRESETS[name]
