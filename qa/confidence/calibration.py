"""Small logistic models that turn signals into chances, kept as JSON."""

import json
import logging
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path

from qa.config import Preset
from qa.errors import StoreError
from qa.logistic import Logistic, Signals

log = logging.getLogger(__name__)

FORMAT = 2
FILE = "calibration.json"
SHIPPED = Path(__file__).with_name("fitted")
"""Holds a calibration for each preset."""


@dataclass(frozen=True)
class Calibration:
    models: dict[str, str]
    """The models whose signals it was fitted on, by role, and whatever else they depend on."""
    parts: dict[str, Logistic]
    """"answer" rates an answer by every signal, and "independent" by those that do not come from the generator.
    "span" rates the reader's span, before anything is written. "answerable", where there is one, gives the chance
    that the documents hold an answer at all."""
    format: int = FORMAT

    def chances(self, signals: Signals, *, fitted: bool) -> tuple[float, float]:
        """That the answer is right, and that the documents hold one."""
        usable = {name: part for name, part in self.parts.items() if fitted and part.weights.keys() <= signals.keys()}
        right = usable.get("answer", self.parts["independent"])(signals)
        answerable = usable["answerable"](signals) if "answerable" in usable else right
        return min(right, answerable), answerable

    def save(self, file: Path) -> None:
        """A calibration of an earlier format is kept beside it."""
        draft = file.with_suffix(".partial")
        draft.write_text(json.dumps(asdict(self), indent=1) + "\n", encoding="utf-8")
        with suppress(FileNotFoundError, StoreError):
            if (old := Calibration.load(file).format) < FORMAT:
                file.replace(file.with_suffix(f".{old}.json"))
        draft.replace(file)

    @classmethod
    def load(cls, file: Path) -> Calibration:
        try:
            stored = json.loads(file.read_bytes())
            if stored["format"] > FORMAT:
                raise StoreError(f"The calibration in {file} is from a newer Candor. Upgrade Candor, or delete it.")
            parts = {name: Logistic(**part) for name, part in stored["parts"].items()}
            return cls(stored["models"], parts, stored["format"])
        except (ValueError, KeyError, TypeError) as error:
            raise StoreError(f"The calibration in {file} is damaged. Delete it, or calibrate again.") from error


def identity_of(preset: Preset, *, served: bool = False, prompt: str = "") -> dict[str, str]:
    """All that the signals depend on, and so all that a calibration is fitted for. `prompt` is a replaced one."""
    unusual = {"runs_on": "server" if served else "", "prompt": prompt and sha256(prompt.encode()).hexdigest()[:12]}
    return asdict(preset.models) | {"evidence": preset.evidence} | {name: e for name, e in unusual.items() if e}


@cache
def shipped(preset: str = "default") -> Calibration:
    return Calibration.load(SHIPPED / f"{preset}.json")


def stored_with(folder: Path) -> Calibration | None:
    """An index's own calibration, if it has one that today's signals fit."""
    if not (folder / FILE).exists():
        return None
    if (stored := Calibration.load(folder / FILE)).format == FORMAT:
        return stored
    say_once(folder / FILE, "It is kept, and the preset's is used until you run `candor calibrate` again.")
    return None


@cache
def say_once(file: Path, advice: str) -> None:
    """Says that a file of the index rests on earlier signals. Where that cannot be noted, it is once a process."""
    told = file.with_suffix(".told")
    if not told.exists():
        log.warning("%s is from an earlier Candor, which rated answers by other signals. %s", file, advice)
        with suppress(OSError):
            told.touch()
