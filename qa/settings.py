"""The default models, and the choices that a user can make about answering."""

from dataclasses import dataclass

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
GENERATOR = "HuggingFaceTB/SmolLM2-1.7B-Instruct"

CAUTION = 0.3
"""An answer whose confidence is below this is withheld."""


@dataclass(frozen=True)
class Models:
    """Each is a Hugging Face name or a folder. The embedder belongs to the index."""

    generator: str = GENERATOR
    reranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    reader: str = "deepset/roberta-base-squad2"
    entailer: str = "cross-encoder/nli-deberta-v3-small"
