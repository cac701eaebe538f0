"""Prints results: in colour on a terminal, and as plain text when piped. Users' text is never taken for markup."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import PurePath
from textwrap import indent
from typing import Any, TextIO, cast

from rich.console import Console
from rich.live import Live
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from ingest.progress import Progress as Reporter
from qa import Answer, Passage, Token
from ui.wording import REASONS, flagged_words, inert, verdict, where

_FLAG_STYLES = {"check": "underline black on yellow", "doubt": "bold underline white on red"}
_HEAT = ((0.2, "white on red3"), (0.5, "black on orange1"), (0.8, "black on khaki1"))


def _console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(text: str | Text = "", style: str = "") -> None:
    """A result, to stdout."""
    if sys.stdout.isatty():
        _console().print(inert(text) if isinstance(text, str) else text, style=style, soft_wrap=True)
    else:
        print(inert(str(text)), flush=True)


def tell(message: str) -> None:
    """A message, to stderr."""
    print(inert(message), file=sys.stderr, flush=True)


@contextmanager
def only_results_on_stdout() -> Iterator[None]:
    """Ray's threads print news of the cluster to stdout, where it would spoil JSON. It goes to stderr instead."""
    results, own = sys.stdout, threading.current_thread()

    class ByThread:
        def __getattr__(self, name: str) -> Any:
            return getattr(results if threading.current_thread() is own else sys.stderr, name)

    with redirect_stdout(cast(TextIO, ByThread())):
        yield


def heat_map(tokens: Iterable[Token]) -> Text:
    """Flagged tokens stand out. Others take a colour from the model's probability."""
    text = Text()
    for token in tokens:
        heat = next(
            (style for limit, style in _HEAT if token.probability is not None and token.probability < limit), ""
        )
        text.append(inert(token.text), _FLAG_STYLES.get(token.flag) or heat)
    return text


def flag_map(tokens: Iterable[Token]) -> Text:
    return Text.assemble(*((inert(token.text), _FLAG_STYLES.get(token.flag, "green")) for token in tokens))


@contextmanager
def streaming() -> Iterator[Callable[[Token], None]]:
    """Shows tokens as they come, on a terminal, and clears them for the final text."""
    tokens: list[Token] = []
    if not sys.stdout.isatty():
        yield tokens.append
        return
    with Live(console=_console(), transient=True, auto_refresh=False, redirect_stderr=False) as live:

        def show(token: Token) -> None:
            tokens.append(token)
            live.update(heat_map(tokens), refresh=True)

        yield show


def print_answer(answer: Answer) -> None:
    if answer.abstained:
        say(verdict(answer) + ".", "bold")
    else:
        say(flag_map(answer.tokens))
        say(f"\n{verdict(answer)} (confidence {answer.confidence:.0%})", "bold")
    by_reasons: dict[tuple[str, ...], list[str]] = {}
    for word, reasons in flagged_words(answer.tokens):
        by_reasons.setdefault(reasons, []).append(word)
    for reasons, words in by_reasons.items():
        say(f"  {', '.join(words)}: {' '.join(REASONS[reason] for reason in reasons)}")
    for note in (*answer.notes, *["The answer was cut short by the token limit."] * (answer.finish == "length")):
        say(note)
    if answer.abstained and answer.passages:
        say("\nNearest passages:")
        print_passages(answer.passages[:3])
    places = dict.fromkeys((where(each, full_path=True), each.disputes) for each in answer.citations)
    for number, (place, disputes) in enumerate(places, 1):
        say(f"\n[{number}] {place}{' (says otherwise)' * disputes}", "cyan")
        here = (each for each in answer.citations if (where(each, full_path=True), each.disputes) == (place, disputes))
        for quote in dict.fromkeys(each.quote for each in here):
            # A quoted answer is its own quote.
            if not (answer.quoted and quote in answer.text):
                say(indent(f'"{quote}"', "    "), "dim")


def print_passages(passages: Sequence[Passage]) -> None:
    for number, passage in enumerate(passages, 1):
        say(f"[{number}] {where(passage, full_path=True)} (score {passage.score:.1f})", "cyan")
        say(indent(passage.text, "    "))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Columns line up on a terminal, and are split by tabs when piped."""
    cells = [[inert(cell).replace("\n", " ").replace("\t", " ") for cell in row] for row in rows]
    if not sys.stdout.isatty():
        say("\n".join("\t".join(row) for row in [columns, *cells]))
        return
    table = Table(box=None, pad_edge=False)
    for column in columns:
        table.add_column(column, overflow="fold")
    for row in cells:
        table.add_row(*row)
    _console().print(table)


@contextmanager
def progress_bar() -> Iterator[Reporter]:
    """A bar with an estimate, on stderr if that is a terminal. It appears with the first piece of work."""
    columns = (BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), TextColumn("{task.description}", markup=False))
    bar = Progress(
        *columns, console=_console(stderr=True), transient=True, disable=not sys.stderr.isatty(), redirect_stdout=False
    )
    task = bar.add_task("", total=1)

    def report(name: str, done: float) -> None:
        bar.start()
        bar.update(task, description=inert(PurePath(name).name)[:40], completed=done)

    try:
        yield report
    finally:
        if bar.live.is_started:
            bar.stop()
