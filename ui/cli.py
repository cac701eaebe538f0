"""The `candor` command. Exit 0 is success, 1 a failure, 2 bad usage."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext

from qa import CandorError, InputError
from ui.commands import asking, documents, lab, measuring, serving
from ui.commands.options import add_index
from ui.terminal import only_results_on_stdout, tell


def build_parser() -> argparse.ArgumentParser:
    description = "Answers questions from your own documents, and marks the words to check."
    parser = argparse.ArgumentParser(prog="candor", description=description)
    add_index(parser)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for group in (documents, asking, serving, lab, measuring):
        group.register(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # The hub's client logs each retry, where one message from Candor says it all.
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    try:
        with only_results_on_stdout() if getattr(arguments, "ray", None) else nullcontext():
            return arguments.run(arguments) or 0
    except CandorError as error:
        tell(f"candor: {error}")
        return 2 if isinstance(error, InputError) else 1
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        tell(f"candor: {error.strerror or error}{f': {error.filename}' if error.filename else ''}.")
        return 1
    except KeyboardInterrupt:
        tell("candor: stopped.")
        return 130
