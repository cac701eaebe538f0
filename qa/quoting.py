"""Chooses the sentences that an answer needs: by the reader if it is sure, and else by the generator."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from qa.config import Width
from qa.context import Context, runs_on
from qa.generation.backend import Backend
from qa.generation.prompts import Prompt
from qa.generation.sampling import Sampling
from qa.logistic import Logistic
from qa.models.encoders import Reader, Reranker
from qa.prompt import ANSWER, CASE, MISSING, NONE, QUOTE, Chats, build_prompt
from qa.reading import Reading, read
from qa.sentences import Sentence

Route = Literal["reader", "reranker", "generator"]

SURE = 0.7
"""The chance of being right from which the reader's span is taken without asking the generator."""
MOST_QUOTES = 6
_OBJECTS = 0.25
"""The generator's chance that the reader's quote lacks the answer, from which it reads the whole context itself."""
_NO_SPAN = -2.0
"""The reader's margin below which, if the generator may not quote, the reranker's best sentence is the better guess."""
_CASE_FROM = 0.3
"""The odds of applying a rule from which an answer does. It costs a longer answer, and saves a wrong one."""
_ROOM = 400
"""Tokens, for the quotes and the answer."""
_WIDEST = 450
"""Characters around a span."""


@dataclass(frozen=True)
class Quotes:
    route: Route
    """Who chose them."""
    sentences: tuple[Sentence, ...]
    """Empty if the context does not hold the answer."""
    reading: Reading | None
    reader_chance: float
    """That the reader's span is right."""
    prompt: Prompt | None = None
    """Where the generator has read them: its reply so far, up to where the answer begins."""
    none: float | None = None
    """The generator's chance that there is nothing to quote."""
    missing: float | None = None
    """Its chance, having read the quotes, that they lack what was asked."""


def quote(
    context: Context, evidence: Width, reader: Reader, reranker: Reranker, trust: Logistic, model: Backend, chats: Chats
) -> Quotes:
    """`trust` gives the chance that a span is right."""
    if not context.sentences:
        return Quotes("reranker", (), None, 0)
    reading = None if context.is_overview else read(context, reader, reranker)
    chance = trust(vars(reading.signals)) if reading else 0.0
    unquoted = Quotes("generator", (), reading, chance)
    # A span in a list, or one that leads into a list or code, is only a part of the answer.
    whole = reading and len(_with_rest(reading.sentence, context.nearby)) == 1
    if reading and whole and (chance >= SURE if evidence == "wide" else reading.signals.margin > _NO_SPAN):
        quotes = replace(unquoted, route="reader", sentences=_surroundings(reading.sentence, context))
        if evidence != "wide" or model.server:
            return quotes
        quotes = read_out(quotes, context.question, model, chats)
        if max(quotes.none or 0, quotes.missing or 0) < _OBJECTS:
            return quotes
    if evidence != "wide":
        return replace(unquoted, route="reranker", sentences=_by_reranker(context, reranker))
    return (
        _by_number(unquoted, context, model, chats) if model.server else _by_generator(unquoted, context, model, chats)
    )


def read_out(quotes: Quotes, question: str, model: Backend, chats: Chats) -> Quotes:
    """Has a local generator read quotes that another model chose, as if it had chosen them."""
    prompt, kept = build_prompt(chats.ever_shorter(Chats.own), quotes.sentences, question, model, _ROOM)
    said = quotes.reading.text if quotes.reading and quotes.route == "reader" else kept[0].line
    prompt = model.extend(prompt, QUOTE) or prompt
    options = list(dict.fromkeys(_option(each) for each in (NONE, said, *(each.line for each in kept))))
    none = model.choose(prompt, options, depth=1).chances[0]
    prompt = model.extend(prompt, _option(said)) or prompt
    return _ready_to_write(replace(quotes, none=none), prompt, _next_step(prompt, model), model)


def _by_generator(quotes: Quotes, context: Context, model: Backend, chats: Chats) -> Quotes:
    prompt, kept = build_prompt(chats.ever_shorter(Chats.own), context.sentences, context.question, model, _ROOM)
    left = {_option(each.line): each for each in reversed(kept) if each.line != NONE}
    prompt = model.extend(prompt, QUOTE) or prompt
    options = [_option(NONE), *left]
    first = model.choose(prompt, options)
    quotes = replace(quotes, prompt=prompt, none=first.chances[0])
    if first.index == 0 and not context.is_overview:
        return quotes
    taken, option = [], options[first.index or -1]
    while True:
        taken.append(left.pop(option))
        prompt = model.extend(prompt, option) or prompt
        step, further = _next_step(prompt, model), model.extend(prompt, QUOTE)
        if not (left and further) or len(taken) == MOST_QUOTES or step[QUOTE] < step[ANSWER] + step[CASE]:
            return _ready_to_write(replace(quotes, sentences=tuple(taken)), prompt, step, model)
        prompt, option = further, list(left)[model.choose(further, list(left)).index]


def _next_step(prompt: Prompt, model: Backend) -> dict[str, float]:
    """The chance of each way for a reply to go on after a quote."""
    steps = [QUOTE, MISSING, ANSWER, CASE]
    return dict(zip(steps, model.choose(prompt, steps, depth=1).chances, strict=True))


def _ready_to_write(quotes: Quotes, prompt: Prompt, step: dict[str, float], model: Backend) -> Quotes:
    opening = CASE if step[CASE] > _CASE_FROM * step[ANSWER] else ANSWER
    return replace(quotes, prompt=model.extend(prompt, opening) or prompt, missing=step[MISSING])


def _by_number(quotes: Quotes, context: Context, model: Backend, chats: Chats) -> Quotes:
    prompt, kept = build_prompt([chats.numbering], context.sentences, context.question, model, _ROOM, numbered=True)
    reply = "".join(token.text for token in model.write(prompt, Sampling(), 40))
    ranges = re.findall(r"(\d{1,4})(?: ?[-–] ?(\d{1,4}))?", reply)
    numbers = dict.fromkeys(n for first, last in ranges for n in range(int(first), int(last or first) + 1))
    return replace(quotes, sentences=tuple(kept[n - 1] for n in numbers if 1 <= n <= len(kept)), prompt=prompt)


def _by_reranker(context: Context, reranker: Reranker) -> tuple[Sentence, ...]:
    if context.is_overview:
        return context.sentences[:: 1 + len(context.sentences) // 5]
    scores = reranker.score(context.question, [f"{each.about}\n{each.text}" for each in context.sentences])
    ranked = sorted(zip(scores, context.sentences, strict=True), key=lambda pair: -pair[0])
    best = (each for score, each in ranked[:2] if score > ranked[0][0] - 1.5)
    wanted = {part for each in best for part in _with_rest(each, context.sentences)}
    return tuple(each for each in context.sentences if each in wanted)


def _with_rest(sentence: Sentence, sentences: Sequence[Sentence]) -> list[Sentence]:
    """The sentence with the whole of a list or of code that it is part of, or leads into."""
    runs = [[sentences[0]]]
    for first, second in pairwise(sentences):
        if first.about == second.about and runs_on(first, second):
            runs[-1].append(second)
        else:
            runs.append([second])
    return next(run for run in runs if sentence in run)


def _surroundings(sentence: Sentence, context: Context) -> tuple[Sentence, ...]:
    """The span's sentence, with a neighbour if that holds more of what was asked."""
    at, covered = context.nearby.index(sentence), context.coverage(f"{sentence.about} {sentence.text}")
    for pair in (context.nearby[max(0, at - 1) : at + 1], context.nearby[at : at + 2]):
        text = " ".join(each.text for each in pair)
        fits = len({each.passage for each in pair}) == 1 and len(text) <= _WIDEST
        if fits and context.coverage(f"{sentence.about} {text}") > covered + 0.1:
            return pair
    return (sentence,)


def _option(text: str) -> str:
    return f" {' '.join(text.split())}\n"
