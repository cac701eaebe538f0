"""The commands that answer questions and check answers."""

from argparse import Namespace
from typing import Any

from rich.text import Text

from qa import Answer, Asked, Check, InputError, Token, ask_all, ask_all_on_ray, check
from qa.answer import to_json
from qa.generation.sampling import check_length
from qa.question import checked
from ui.commands import options
from ui.commands.batches import Row, print_rows, read_rows, read_text
from ui.terminal import print_answer, say, streaming
from ui.wording import REASONS, check_verdict, inert


def register(commands: options.Commands) -> None:
    parser = options.add_command(commands, "ask", _ask, "answer a question from the documents")
    asked = parser.add_mutually_exclusive_group(required=True)
    asked.add_argument("question", metavar="QUESTION", nargs="?")
    asked.add_argument("--batch", metavar="FILE", help="JSON Lines of {id, question, only?}; - for standard input")
    parser.add_argument("--show-prompt", action="store_true", help="also print what the generator was sent")
    options.add_only(parser)
    options.add_answerer(parser)
    options.add_sampling(parser)
    options.add_ray(parser)

    parser = options.add_command(commands, "check", _check, "mark the words to check in text written elsewhere")
    given = parser.add_mutually_exclusive_group(required=True)
    given.add_argument("text", metavar="TEXT", nargs="?")
    given.add_argument("--batch", metavar="FILE", help="JSON Lines of {id, question, context, answer}")
    parser.add_argument("--context", metavar="FILE", help="check against this text file, and not the index")
    parser.add_argument("--question", default="", help="the question that the text answers")
    options.add_only(parser)


def _ask(arguments: Namespace) -> int:
    settings: dict[str, Any] = {"sampling": options.sampling_of(arguments), "max_tokens": arguments.max_tokens}
    if arguments.max_tokens is not None:
        check_length(arguments.max_tokens)
    rows = read_rows(arguments.batch, "question") if arguments.batch is not None else []
    if not rows:
        checked(arguments.question)
        if arguments.ray is not None:
            raise InputError("--ray spreads the questions of a batch, so it needs --batch.")
    answerer = options.answerer_of(arguments)
    answerer.index.select(arguments.only)

    def show(row: Row, answer: Answer) -> None:
        if row:
            say(f"\n{row['id']}: {answer.question}", "bold")
        print_answer(answer)
        if arguments.show_prompt:
            say(f"\n{answer.prompt or 'The generator did not run.'}", "dim")

    if rows:
        asked = [Asked(row["question"], _only(row, arguments), **settings) for row in rows]
        if arguments.ray is None:
            answers = ask_all(answerer, asked)
        else:
            answers = ask_all_on_ray(arguments.ray, answerer.index, asked, options.settings_of(arguments))
        return print_rows(rows, answers, None if arguments.json else show)
    if arguments.json:
        say(to_json(answerer.ask(arguments.question, only=arguments.only, **settings)))
        return 0
    with streaming() as show_token:
        for item in answerer.stream(arguments.question, only=arguments.only, **settings):
            if isinstance(item, Token):
                show_token(item)
            else:
                answer = item
    show({}, answer)
    return 0


def _only(row: Row, arguments: Namespace) -> Any:
    """A line's own filter holds even if it is empty, and then matches nothing."""
    return arguments.only if row.get("only") is None else row["only"]


def _check(arguments: Namespace) -> int:
    shared = None if arguments.context is None else read_text(arguments.context)

    def work(row: Row) -> Check:
        context = shared if row.get("context") is None else row["context"]
        index = options.existing_index(arguments) if context is None else None
        only = _only(row, arguments)
        return check(row["answer"], context, question=row.get("question") or arguments.question, index=index, only=only)

    def attempt(row: Row) -> Check | InputError:
        try:
            return work(row)
        except InputError as error:
            return error

    if arguments.batch is not None:
        rows = read_rows(arguments.batch, "answer")
        return print_rows(rows, map(attempt, rows), None if arguments.json else _print_check)
    result = work(row := {"answer": arguments.text})
    if arguments.json:
        say(to_json(result))
    else:
        _print_check(row, result)
    return 0


def _print_check(row: Row, result: Check) -> None:
    text, shown, position = row["answer"], Text(f"\n{inert(str(row['id']))}: " if "id" in row else ""), 0
    for span in result.spans:
        shown.append(inert(text[position : span.start]))
        shown.append(inert(text[span.start : span.end]), "underline black on yellow")
        position = span.end
    say(shown.append(inert(text[position:])))
    say(f"\n{check_verdict(result)} (confidence {result.confidence:.0%})", "bold")
    for span in result.spans:
        say(f"  {text[span.start : span.end]}: {' '.join(REASONS[reason] for reason in span.reasons)}")
    for note in result.notes:
        say(note)
    for claim in result.claims:
        if claim.rivals or any(span.start < claim.end and claim.start < span.end for span in result.spans):
            for source in (*claim.sources, *claim.rivals):
                say(f'    "{source.text}" {source.document}'.rstrip(), "dim")
