"""A user's standing choices, as a settings file holds them."""

import os
import tomllib
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from qa.answerer import Answerer
from qa.config import CAUTION, Width, preset_for
from qa.errors import InputError
from qa.generation.language_model import LanguageModel
from qa.generation.server import Server
from qa.index.index import Index

_NUMBERS = ("timeout", "retries", "caution")


@dataclass(frozen=True)
class Settings:
    preset: str | None = None
    model: str | None = None
    server: str | None = None
    timeout: float = Server.timeout
    retries: int = Server.retries
    evidence: Width | None = None
    caution: float = CAUTION
    prompt: str | None = None

    @classmethod
    def load(cls, file: str | os.PathLike[str]) -> Settings:
        """Reads TOML. A model folder that begins with "." lies relative to the file, and "~" is the home folder."""
        path = Path(file).expanduser()
        try:
            values: dict[str, Any] = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except OSError as error:
            raise InputError(f"The settings file {path} cannot be opened: {error.strerror}.") from error
        except ValueError as error:
            raise InputError(f"The settings file {path} is not TOML in UTF-8: {error}.") from error
        names = [each.name for each in fields(cls)]
        for name, value in values.items():
            if name not in names:
                hint = "A server's key goes in CANDOR_API_KEY." if "key" in name else f"It takes {', '.join(names)}."
                raise InputError(f"The settings file {path} has the unknown setting {name!r}. {hint}")
            if type(value) not in ((int, float) if name in _NUMBERS else (str,)):
                raise InputError(f"In {path}, {name} must be {'a number' if name in _NUMBERS else 'text in quotes'}.")
        if values.get("model", "").startswith((".", "~")) and not values.get("server"):
            values["model"] = str((path.parent / Path(values["model"]).expanduser()).resolve())
        return cls(**values)

    def language_model(self) -> LanguageModel:
        if self.server:
            return LanguageModel.load(self.model, server=Server(self.server, self.timeout, self.retries))
        return LanguageModel.load(preset_for(self.preset).models.generator if self.model is None else self.model)

    def answerer(self, index: Index) -> Answerer:
        model = self.language_model() if self.server else self.model
        return Answerer(
            index, model, preset=self.preset, caution=self.caution, evidence=self.evidence, prompt=self.prompt
        )
