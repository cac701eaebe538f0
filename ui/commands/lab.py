"""The commands that show how a model chooses its words. They need no index."""

from argparse import Namespace
from collections.abc import Generator

from qa import Generation, Token
from qa.answer import to_json
from qa.generation.language_model import MAX_TOKENS
from qa.streams import finished
from ui.commands import options
from ui.terminal import heat_map, print_table, say, streaming, tell
from ui.wording import comparison_remark, percent, visible


def register(commands: options.Commands) -> None:
    generate = options.add_command(commands, "generate", _generate, "let the model write freely")
    generate.add_argument("prompt", metavar="PROMPT")
    generate.add_argument("--raw", action="store_true", help="continue the text, instead of answering it as a chat")
    options.add_sampling(generate)
    generate.set_defaults(max_tokens=MAX_TOKENS)

    following = options.add_command(commands, "next", _next, "list the likeliest next tokens after raw text")
    following.add_argument("prompt", metavar="PROMPT")
    following.add_argument("-k", type=int, default=5, help="how many (default: %(default)s)")

    compare = options.add_command(commands, "compare", _compare, "compare how likely words are to come next")
    compare.add_argument("prompt", metavar="PROMPT")
    compare.add_argument("words", metavar="WORD", nargs="+")

    score = options.add_command(commands, "score", _score, "show the probability of each token of a text")
    score.add_argument("text", metavar="TEXT")

    for parser in (generate, following, compare, score):
        options.add_model(parser)


def _shown(stream: Generator[Token, None, Generation], as_json: bool) -> Generation:
    if as_json:
        say(to_json(generation := finished(stream)))
        return generation
    with streaming() as show:
        generation = finished(stream, show)
    say(heat_map(generation.tokens))
    return generation


def _generate(arguments: Namespace) -> None:
    sampling, model = options.sampling_of(arguments), options.settings_of(arguments).language_model()
    stream = model.generating(arguments.prompt, sampling=sampling, max_tokens=arguments.max_tokens, raw=arguments.raw)
    if _shown(stream, arguments.json).finish == "length":
        tell("The text was cut short by the token limit; see --max-tokens.")


def _score(arguments: Namespace) -> None:
    tokens = _shown(options.settings_of(arguments).language_model().scoring(arguments.text), arguments.json).tokens
    if not arguments.json:
        rows = ([visible(each.text), percent(each.probability), visible(each.alternatives[0].text)] for each in tokens)
        print_table(["token", "probability", "likeliest"], rows)


def _next(arguments: Namespace) -> None:
    tokens = options.settings_of(arguments).language_model().next_tokens(arguments.prompt, arguments.k)
    if arguments.json:
        say(to_json({"tokens": tokens}))
        return
    rows = (
        [visible(each.text), f"{each.logit:.2f}", percent(each.probability), percent(each.share)] for each in tokens
    )
    print_table(["token", "logit", "probability", "share"], rows)


def _compare(arguments: Namespace) -> None:
    words = options.settings_of(arguments).language_model().compare(arguments.prompt, arguments.words)
    if arguments.json:
        say(to_json({"words": words}))
    else:
        rows = ([e.text, "|".join(map(visible, e.pieces)), percent(e.probability), percent(e.share)] for e in words)
        print_table(["word", "tokens", "probability", "share"], rows)
    if remark := comparison_remark(words):
        tell(remark)
