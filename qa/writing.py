"""Words the answer from its quotes, under the user's sampling settings."""

import re
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace

from qa.context import as_text
from qa.generation.backend import Backend, Writing
from qa.generation.local import LocalModel
from qa.generation.sampling import Sampling
from qa.generation.tokens import Finish, Token
from qa.prompt import Chats, Template, build_prompt
from qa.quoting import Quotes, read_out
from qa.sentences import Sentence
from qa.streams import mapped, recorded

MAX_TOKENS = 160
"""For an answer that the generator words. A quoted one is as long as its sentences."""
_MARKS = {
    "**": r"\*\*+",
    "*": r"(?<!\d)(?<!\d )\*",
    "`": r"```\w*\n?|`",
    "# ": r"^#+(?: |\Z)",
    "[": r"\[|\](?:\([^)\s]*\)?)?",
}
"""Markdown's marks, as patterns, each under the sign that shows a text to have such characters of its own."""


@dataclass(frozen=True)
class Request:
    """How the user wants an answer written."""

    sampling: Sampling
    max_tokens: int | None
    opening: Sequence[int]
    """Token ids for it to begin with."""
    chats: Chats
    template: Template | None
    """The user's own."""
    as_it_stands: bool
    """Whether to show the quote itself, unless the sampling or an opening asks for the generator's words."""


@dataclass(frozen=True)
class Draft:
    quotes: Quotes
    tokens: tuple[Token, ...]
    finish: Finish
    quoted: bool
    """True if the generator only scored it."""
    prompt: str

    @property
    def text(self) -> str:
        return "".join(token.text for token in self.tokens)


def write(
    question: str, quotes: Quotes, shown: Sequence[Sentence], model: Backend, request: Request
) -> Generator[Token, None, Draft]:
    """`shown` is the context, which the generator is likely to copy from."""
    quoted = request.as_it_stands and request.sampling.is_greedy and not request.opening
    limit = request.max_tokens or MAX_TOKENS + len(request.opening)
    continues = not (request.template or model.server or quoted)
    if continues and not quotes.prompt and isinstance(model, LocalModel):
        quotes = read_out(quotes, question, model, request.chats)
    if not (continues and (prompt := quotes.prompt)):
        templates = [request.template] if request.template else request.chats.ever_shorter(Chats.writing)
        prompt = build_prompt(templates, quotes.sentences, question, model, limit)[0]
    if quoted:
        writing = model.quote(prompt, _as_it_stands(quotes), request.max_tokens)
    else:
        sources = [quotes.sentences[0].line, *(f" {each.line}" for each in (*quotes.sentences, *shown)), f" {question}"]
        writing = model.write(prompt, request.sampling, limit, opening=request.opening, sources=sources)
        writing = _without_markdown(writing, as_text([*quotes.sentences, *shown]))
    tokens: list[Token] = []
    finish = yield from recorded(writing, tokens)
    return Draft(quotes, tuple(tokens), finish, quoted, "" if quoted and model.server else prompt.text)


def _as_it_stands(quotes: Quotes) -> str:
    """A name or a figure can stand alone. A phrase reads better in its sentence, unless that buries it."""
    if quotes.route != "reader" or not quotes.reading:
        return "\n".join(each.text for each in quotes.sentences)
    span, sentence = quotes.reading.text, quotes.reading.sentence
    own, whole = len(span.split()), len(sentence.text.split())
    return sentence.line if sentence.kind != "row" and own > 3 and whole <= min(own + 20, 40) else span


def _without_markdown(writing: Writing, context: str) -> Writing:
    """Drops the marks for bold, code and headings, and link addresses, unless the documents hold the like as text."""
    text = re.sub(r"(?m)^\[.*\]$", "", context)
    marks = re.compile("|".join(each for sign, each in _MARKS.items() if sign not in text) or "(?!)", re.MULTILINE)
    written = ""

    def plain(token: Token) -> Token | None:
        nonlocal written
        start, written = len(written), written + token.text
        hidden = {at for found in marks.finditer(written) for at in range(*found.span())}
        hidden.update(range(len(written) - len(written.lstrip())))
        text = "".join(each for at, each in enumerate(token.text, start) if at not in hidden)
        return replace(token, text=text) if text or token.id is not None else None

    return mapped(writing, plain)
