"""The sample collection: the handbook of a made-up ferry cooperative, and questions about it."""

from pathlib import Path

HANDBOOK = Path(__file__).parent / "handbook"
QUESTIONS = Path(__file__).parent / "questions.jsonl"
