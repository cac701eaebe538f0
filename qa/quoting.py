"""Chooses the sentences that an answer needs: by the reader if it is sure, and else by the generator."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from qa.config import GENERATOR, Width
from qa.context import Context
from qa.generation.backend import Backend, Prompt
from qa.generation.local import LocalModel
from qa.generation.sampling import Sampling
from qa.logistic import Logistic
from qa.models.encoders import Reader, Reranker
from qa.prompt import ANSWER, CASE, EXPLANATION, FACT, MISSING, NONE, QUOTE, VERDICT, Chats, build_prompt
from qa.reading import Reading, read
from qa.sentences import Sentence, runs
from qa.text import WORD

Route = Literal["reader", "reranker", "generator"]

SURE = 0.7
"""The chance of being right from which the reader's span is taken without asking the generator."""
MOST_QUOTES = 6
_OBJECTS = 0.25
"""The generator's chance that the reader's quote lacks the answer, from which it reads the whole context itself."""
_TAKEN_FROM = 0.2
"""The chance from which an answer gives a yes or no, or applies a rule."""
_GOES_ON = 0.7
"""The chance from which the generator takes a further quote. Below it, that is mostly beside the point."""
_LEANING = 0.6
"""How much a sentence's relevance counts beside the generator's choice, which favours what it read last."""
_TOLD_APART = 200
"""Characters of a quote, within which it differs from any other that matters."""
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
    concludes: float | None = None
    """Its chance that the answer is a yes or no, or a conclusion for the asker's case."""
    state: NDArray[np.float32] | None = None
    """Its inner state, having read the context and the question, if it is the one that the probe was fitted on."""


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
    around = _surroundings(reading.sentence, context) if reading else ()
    whole = all(len(_with_rest(each, context.nearby)) == 1 for each in around)
    if reading and whole and (chance >= SURE or evidence != "wide"):
        quotes = replace(unquoted, route="reader", sentences=around)
        if evidence != "wide" or not isinstance(model, LocalModel):
            return quotes
        quotes = read_out(quotes, context.question, model, chats)
        if max(quotes.none or 0, quotes.missing or 0) < _OBJECTS:
            return quotes
    if evidence != "wide":
        return replace(unquoted, route="reranker", sentences=_by_relevance(context))
    if isinstance(model, LocalModel):
        return _by_generator(unquoted, context, model, chats)
    return _by_number(unquoted, context, model, chats)


def read_out(quotes: Quotes, question: str, model: LocalModel, chats: Chats) -> Quotes:
    """Has the generator read quotes that another model chose, as if it had chosen them."""
    asked, kept = build_prompt(chats.ever_shorter(Chats.own), quotes.sentences, question, model, _ROOM)
    said = quotes.reading.text if quotes.reading and quotes.route == "reader" else kept[0].line
    options = list(dict.fromkeys(_option(each) for each in (NONE, said, *(each.line for each in kept))))
    prompt = model.extend(asked, QUOTE) or asked
    quotes = replace(quotes, none=model.choose(prompt, options, depth=1).chances[0], state=_state(asked, model))
    return _ready_to_write(quotes, model.extend(prompt, _option(said)) or prompt, model)


def _by_generator(quotes: Quotes, context: Context, model: LocalModel, chats: Chats) -> Quotes:
    asked, kept = build_prompt(chats.ever_shorter(Chats.own), context.sentences, context.question, model, _ROOM)
    starts, prompt = _starts(kept), model.extend(asked, QUOTE) or asked
    options = [*starts, _option(NONE)]
    weights = [math.exp(_LEANING * context.relevance.get(each, 0)) for each, _ in starts.values()]
    choice = model.choose(prompt, options[: len(starts) + (not context.is_overview)], weights=[*weights, 1])
    quotes = replace(quotes, prompt=prompt, none=sum(choice.chances[len(starts) :]), state=_state(asked, model))
    if choice.taken == len(starts):
        return quotes
    taken, (sentence, said) = [], starts[options[choice.taken]]
    while True:
        taken.append(sentence)
        prompt = model.extend(prompt, _option(said)) or prompt
        further, step = model.extend(prompt, QUOTE), None
        if further and (item := _next_item(taken, kept)):
            sentence, said = item, item.line
        elif (step := _next_step(prompt, model))[QUOTE] > _GOES_ON and further and len(taken) < MOST_QUOTES:
            sentence, said = starts[options[model.choose(further, list(starts), weights=weights).taken]]
        if not further or sentence in taken:
            return _ready_to_write(replace(quotes, sentences=tuple(taken)), prompt, model, step)
        prompt = further


def _next_item(taken: Sequence[Sentence], sentences: Sequence[Sentence]) -> Sentence | None:
    """A list that is being quoted from its top is quoted to its end. The model tends to stop an item short."""
    items = [each for each in _with_rest(taken[-1], sentences) if each.kind == "item"]
    done = list(takewhile(lambda each: each in taken, items))
    return items[len(done)] if 1 < len(done) < len(items) else None


def _starts(sentences: Sequence[Sentence]) -> dict[str, tuple[Sentence, str]]:
    """Each way to begin a quote, with its sentence and the rest of that.

    The model often starts at the clause that matters. Held to first words, it would end up in another sentence.
    """
    later = ((e, e.line[word.start() :]) for e in sentences for word in list(WORD.finditer(e.line))[1:-2])
    starts: dict[str, tuple[Sentence, str]] = {}
    for sentence, rest in (*((each, each.line) for each in sentences), *later):
        for said in (rest, rest[0].upper() + rest[1:]):
            starts.setdefault(_option(said)[:_TOLD_APART], (sentence, said))
    return starts


def _state(prompt: Prompt, model: LocalModel) -> NDArray[np.float32] | None:
    return model.state(prompt) if model.name == GENERATOR else None


def _next_step(prompt: Prompt, model: LocalModel) -> dict[str, float]:
    """The chance of each way for a reply to go on after a quote."""
    steps = [QUOTE, MISSING, ANSWER]
    return dict(zip(steps, model.choose(prompt, steps, depth=1).chances, strict=True))


def _ready_to_write(quotes: Quotes, prompt: Prompt, model: LocalModel, step: dict[str, float] | None = None) -> Quotes:
    missing = (step or _next_step(prompt, model))[MISSING]
    prompt = model.extend(prompt, ANSWER) or prompt
    fact, explanation, verdict, case = model.choose(prompt, [FACT, EXPLANATION, VERDICT, CASE], depth=1).chances
    # The model underrates the last two forms, and a yes or no for the asker's own case most of all.
    if case > (0.045 if verdict > _TAKEN_FROM else _TAKEN_FROM):
        form = CASE
    else:
        form = VERDICT if verdict > _TAKEN_FROM else FACT if fact > explanation else EXPLANATION
    return replace(quotes, prompt=model.extend(prompt, form) or prompt, missing=missing, concludes=verdict + case)


def _by_number(quotes: Quotes, context: Context, model: Backend, chats: Chats) -> Quotes:
    prompt, kept = build_prompt([chats.numbering], context.sentences, context.question, model, _ROOM, numbered=True)
    reply = "".join(token.text for token in model.write(prompt, Sampling(), 40))
    ranges = re.findall(r"(\d{1,4})(?: ?[-–] ?(\d{1,4}))?", reply)
    numbers = dict.fromkeys(n for first, last in ranges for n in range(int(first), int(last or first) + 1))
    return replace(quotes, sentences=tuple(kept[n - 1] for n in numbers if 1 <= n <= len(kept)), prompt=prompt)


def _by_relevance(context: Context) -> tuple[Sentence, ...]:
    if context.is_overview:
        return context.sentences[:: 1 + len(context.sentences) // 5]
    first, *others = sorted(context.sentences, key=lambda each: -context.relevance[each])
    best = [first, *(each for each in others[:1] if context.relevance[each] > context.relevance[first] - 1)]
    wanted = {part for each in best for part in _with_rest(each, context.sentences)}
    return tuple(each for each in context.sentences if each in wanted)


def _with_rest(sentence: Sentence, sentences: Sequence[Sentence]) -> list[Sentence]:
    """The sentence with the whole of a list or of code that it is part of, or leads into."""
    return next(run for run in runs(sentences) if sentence in run)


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
