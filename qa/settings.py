"""The default models, and the choices that a user can make about answering."""

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
GENERATOR = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
