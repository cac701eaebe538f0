"""The options that several commands share, and what they stand for."""

import argparse
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs

from qa import Answerer, Index, InputError, Sampling
from qa.settings import CAUTION, GENERATOR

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


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", default=GENERATOR, help="the generator: a Hugging Face name or a folder")


def add_answerer(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    summary = "withhold answers whose confidence is below this, from 0 to 1 (default: %(default)s)"
    parser.add_argument("--caution", type=float, default=CAUTION, help=summary)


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


def answerer_of(arguments: argparse.Namespace, index: Index | None = None) -> Answerer:
    caution = getattr(arguments, "caution", CAUTION)
    return Answerer(index or existing_index(arguments), arguments.model, caution=caution)
