"""The options that several commands share, and what they stand for."""

import argparse
import os
from collections.abc import Callable
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import platformdirs

from qa import Answerer, Index, InputError, Sampling, Server, Settings
from qa.config import CAUTION, PRESETS, Width

if TYPE_CHECKING:
    Commands = argparse._SubParsersAction[argparse.ArgumentParser]
else:
    Commands = argparse._SubParsersAction

Run = Callable[[argparse.Namespace], int | None]
"""Carries out a command, and returns its exit code if that is not 0."""


def add_command(commands: Commands, name: str, run: Run, summary: str) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
    parser.set_defaults(run=run)
    add_index(parser)
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    return parser


def add_index(parser: argparse.ArgumentParser) -> None:
    summary = "the index's folder (default: $CANDOR_INDEX, else your data folder)"
    parser.add_argument("--index", metavar="DIR", default=argparse.SUPPRESS, help=summary)


def add_only(parser: argparse.ArgumentParser) -> None:
    summary = "keep to this document: the end of its path, or a glob (repeatable)"
    parser.add_argument("--only", metavar="DOC", action="append", help=summary)


def add_preset(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--preset", choices=PRESETS, help="a set of models (default: the one the index was made for)")
    summary = "a TOML file of such options (default: $CANDOR_SETTINGS, else candor/settings.toml in your config folder)"
    parser.add_argument("--settings", metavar="FILE", help=summary)


def add_model(parser: argparse.ArgumentParser) -> None:
    add_preset(parser)
    parser.add_argument("--model", help="the generator: a Hugging Face name, a folder, or the server's name for it")
    parser.add_argument("--server", metavar="URL", help="an OpenAI-compatible server; its key is $CANDOR_API_KEY")
    parser.add_argument("--timeout", type=float, help=f"seconds to wait for the server (default: {Server.timeout})")


def add_evidence(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    summary = "who may choose the quotes: the reader (span, narrow), or the generator too (default: the preset's)"
    parser.add_argument("--evidence", choices=get_args(Width), help=summary)


def add_answerer(parser: argparse.ArgumentParser) -> None:
    add_evidence(parser)
    summary = f"withhold answers whose confidence is below this, from 0 to 1 (default: {CAUTION})"
    parser.add_argument("--caution", type=float, help=summary)


def add_ray(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--ray", metavar="ADDRESS", help="spread the work over this Ray cluster")


def add_sampling(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--temperature", type=float, default=Sampling.temperature, help="0 to 2 (default: 0, greedy)")
    parser.add_argument("--top-k", type=int, default=Sampling.top_k, help="1 or more (default: %(default)s)")
    parser.add_argument("--top-p", type=float, default=Sampling.top_p, help="0 to 1 (default: %(default)s)")
    parser.add_argument("--seed", type=int, help="makes sampling repeatable")
    parser.add_argument("--max-tokens", type=int, help="the most tokens to write")


def sampling_of(arguments: argparse.Namespace) -> Sampling:
    return Sampling(arguments.temperature, arguments.top_k, arguments.top_p, arguments.seed)


def index_folder(arguments: argparse.Namespace) -> Path:
    named = getattr(arguments, "index", None)
    if named == "":
        raise InputError("--index needs a folder.")
    return Path(named or os.environ.get("CANDOR_INDEX") or platformdirs.user_data_path("candor") / "index")


def existing_index(arguments: argparse.Namespace) -> Index:
    return Index(index_folder(arguments), create=False)


def settings_of(arguments: argparse.Namespace) -> Settings:
    """The settings file's, overruled by the command line's. The working folder is never searched for one."""
    usual = platformdirs.user_config_path("candor") / "settings.toml"
    file = arguments.settings or os.environ.get("CANDOR_SETTINGS") or (usual if usual.exists() else None)
    stored = Settings.load(file) if file else Settings()
    names = [each.name for each in fields(Settings) if each.name != "prompt"]
    given = {name: value for name in names if (value := getattr(arguments, name, None)) is not None}
    if "server" in given and given["server"] != (stored.server or ""):
        # The file's model belongs to the file's server, or to none.
        stored = replace(stored, model=None)
    return replace(stored, **given)


def answerer_of(arguments: argparse.Namespace, index: Index | None = None) -> Answerer:
    return settings_of(arguments).answerer(index or existing_index(arguments))
