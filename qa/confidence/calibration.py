"""Small logistic models that turn signals into chances, kept as JSON."""

import json
from dataclasses import asdict, dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path

from qa.errors import StoreError
from qa.logistic import Logistic as Logistic
from qa.logistic import Signals as Signals
from qa.settings import Preset

FORMAT = 1
FILE = "calibration.json"
SHIPPED = Path(__file__).with_name("fitted")
"""Holds a calibration for each preset."""


@dataclass(frozen=True)
class Calibration:
    models: dict[str, str]
    """The models whose signals it was fitted on, by role, and whatever else was not as in the default preset."""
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


def identity_of(preset: Preset, *, served: bool = False, prompt: str = "") -> dict[str, str]:
    """All that the signals depend on, and so all that a calibration is fitted for. `prompt` is a replaced one."""
    unusual = {
        "polyglot": preset.polyglot or "",
        "evidence": "" if preset.evidence == "narrow" else preset.evidence,
        "runs_on": "server" if served else "",
        "prompt": prompt and sha256(prompt.encode()).hexdigest()[:12],
    }
    return asdict(preset.models) | {name: value for name, value in unusual.items() if value}


@cache
def shipped(preset: str = "default") -> Calibration:
    return Calibration.load(SHIPPED / f"{preset}.json")


def stored_with(folder: Path) -> Calibration | None:
    """An index's own calibration, if it has one."""
    return Calibration.load(folder / FILE) if (folder / FILE).exists() else None
