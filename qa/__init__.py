"""Answers questions from an index of documents, and marks the words to check."""

from qa.answer import Answer, Citation
from qa.answerer import Answerer
from qa.batches import Asked, ask_all
from qa.cluster_batches import ask_all_on_ray
from qa.configuration import Settings
from qa.errors import CandorError, InputError, ModelError, StoreError
from qa.generation.language_model import LanguageModel
from qa.generation.sampling import Sampling
from qa.generation.server import Server
from qa.generation.tokens import Alternative, Generation, Token
from qa.grounding.checker import Check, check
from qa.index.index import Index
from qa.index.records import Document, Passage
from qa.privacy import silence_telemetry
from qa.retrieval import Retriever
from qa.settings import Models

# Nothing above imports a library that has telemetry: each is imported where it is first used.
silence_telemetry()

__all__ = [
    "Alternative",
    "Answer",
    "Answerer",
    "Asked",
    "CandorError",
    "Check",
    "Citation",
    "Document",
    "Generation",
    "Index",
    "InputError",
    "LanguageModel",
    "ModelError",
    "Models",
    "Passage",
    "Retriever",
    "Sampling",
    "Server",
    "Settings",
    "StoreError",
    "Token",
    "ask_all",
    "ask_all_on_ray",
    "check",
]
