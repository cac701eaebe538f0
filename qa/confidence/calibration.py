"""Small logistic models that turn signals into chances, kept as JSON."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

from qa.errors import StoreError

FORMAT = 1
FILE = "calibration.json"
SHIPPED = Path(__file__).with_name(FILE)

Signals = Mapping[str, float]


@dataclass(frozen=True)
class Logistic:
    bias: float
    weights: dict[str, float]

    def logit(self, signals: Signals) -> float:
        return self.bias + sum(weight * signals.get(name, 0) for name, weight in self.weights.items())

    def __call__(self, signals: Signals) -> float:
        return 1 / (1 + math.exp(-max(-30.0, self.logit(signals))))


@dataclass(frozen=True)
class Calibration:
    models: dict[str, str]
    """The models whose signals it was fitted on, by role."""
    parts: dict[str, Logistic]
    """For each route there are up to three: "fact" uses every signal, "fact.independent" none of the generator's
    probabilities, and "fact.evidence" only what is known before the generator runs. "polarity" decides between yes
    and no, and "word" rates the words of text written elsewhere."""

    def save(self, file: Path) -> None:
        draft = file.with_suffix(".partial")
        draft.write_text(json.dumps({"format": FORMAT, **asdict(self)}, indent=1) + "\n", encoding="utf-8")
        draft.replace(file)

    @classmethod
    def load(cls, file: Path) -> "Calibration":
        try:
            stored = json.loads(file.read_bytes())
            if stored["format"] > FORMAT:
                raise StoreError(f"The calibration in {file} is from a newer Candor. Upgrade Candor, or delete it.")
            return cls(stored["models"], {name: Logistic(**part) for name, part in stored["parts"].items()})
        except (ValueError, KeyError, TypeError) as error:
            raise StoreError(f"The calibration in {file} is damaged. Delete it, or calibrate again.") from error


@cache
def shipped() -> Calibration:
    return Calibration.load(SHIPPED)


def for_index(folder: Path, models: dict[str, str]) -> Calibration:
    """The index's own calibration if it was fitted for these models, else the shipped one."""
    if (folder / FILE).exists() and (own := Calibration.load(folder / FILE)).models == models:
        return own
    return shipped()
