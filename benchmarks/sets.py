"""The evaluation sets: their indexes, and which of their questions are for reporting and which for fitting."""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ingest import add_documents
from qa import Index
from qa.config import EMBEDDER, PRESETS

CORE = ("wiki", "papers", "health", "forum")
FOREIGN = ("german", "chinese")
ASKED = ("asked/policy", "asked/rust")


@dataclass(frozen=True)
class Sets:
    folder: Path
    work: Path
    """Holds the indexes and whatever else a later run can reuse."""

    @property
    def replay(self) -> Path:
        return self.work / "replay.sqlite"

    def rows(self, name: str, file: str = "questions.jsonl") -> tuple[list[Any], list[Any]]:
        """The reporting rows and the rest. Those are all of an asked set, the first 100 of a core set, and the first
        third of any other."""
        rows = read_rows(self.folder / name / file)
        split = len(rows) if name in ASKED else 100 if name in CORE else -(-len(rows) // 3)
        return rows[:split], rows[split:]

    def index(self, name: str, preset: str = "default") -> Index:
        index = Index(self.work / (name if PRESETS[preset].embedder == EMBEDDER else f"{name}.{preset}"), preset=preset)
        add_documents(index, self.folder / name / "docs")
        return index


def read_rows(file: Path) -> list[Any]:
    return [json.loads(line) for line in file.read_bytes().splitlines()]


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path, help="the folder of evaluation sets")
    parser.add_argument("--work", type=Path, default=Path("build/benchmarks"), help="where to keep what can be reused")
    return parser


def add_preset(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--preset", choices=PRESETS, default="default")


def show(name: str, figures: dict[str, Any]) -> None:
    rounded = {key: round(value, 3) if isinstance(value, float) else value for key, value in figures.items()}
    print(name, json.dumps(rounded), flush=True)
