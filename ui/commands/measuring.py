"""The commands that measure and calibrate on labelled questions."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from qa import Answerer, InputError
from qa.answer import to_json
from qa.evaluation import Labelled, calibrate, evaluate, figures
from qa.question import checked
from ui.commands import options
from ui.commands.batches import read_rows
from ui.terminal import print_table, progress_bar, say, tell

_FILE = "JSON Lines of {question, answers, only?}; empty answers mean that the documents hold none"


def register(commands: options.Commands) -> None:
    parser = options.add_command(commands, "eval", _eval, "measure the answers to labelled questions")
    parser.add_argument("file", metavar="FILE", help=_FILE)
    parser.add_argument("--plots", metavar="DIR", type=Path, default="candor-eval", help="default: %(default)s")
    options.add_answerer(parser)

    parser = options.add_command(
        commands, "calibrate", _calibrate, "fit the confidence to labelled questions and marks"
    )
    parser.add_argument("file", metavar="FILE", nargs="?", help=_FILE)
    options.add_evidence(parser)


def _questions(file: str | None, answerer: Answerer) -> Iterator[Labelled]:
    """Checks every line, and then shows progress as the questions are taken."""
    questions = []
    for row in read_rows(file, "question", "answers") if file else []:
        answers = [row["answers"]] if isinstance(row["answers"], str) else row["answers"]
        try:
            if not isinstance(answers, list) or not all(isinstance(each, str | int | float) for each in answers):
                raise InputError('"answers" must be a list of texts.')
            answerer.index.select(row.get("only"))
            questions.append(Labelled(checked(row["question"]), [str(a) for a in answers if a != ""], row.get("only")))
        except InputError as error:
            raise InputError(f"Question {row['id']} of {file}: {error}") from error
    with progress_bar() as progress:
        for number, question in enumerate(questions):
            progress(f"question {number + 1} of {len(questions)}", number / len(questions))
            yield question


def _eval(arguments: Namespace) -> None:
    from ui.plots import draw_plots

    answerer = options.answerer_of(arguments)
    outcomes = evaluate(answerer, _questions(arguments.file, answerer))
    found = {name: None if value is None else round(value, 3) for name, value in figures(outcomes).items()}
    if arguments.json:
        say(to_json(found))
    else:
        print_table(
            ["figure", "value"], ([name, "-" if value is None else str(value)] for name, value in found.items())
        )
    tell("Plots: " + ", ".join(map(str, draw_plots(outcomes, arguments.plots))))


def _calibrate(arguments: Namespace) -> None:
    answerer = options.answerer_of(arguments)
    used = calibrate(answerer, _questions(arguments.file, answerer))
    listed = ", ".join(f"{count} {route} answers" for route, count in used.items())
    say(to_json({"labels": used}) if arguments.json else f"Calibrated on {listed}. Stored in {answerer.index.path}.")
