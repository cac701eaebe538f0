"""Turns an answer's confidence into a risk for each word, and flags on the words to check."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from qa.context import Context
from qa.generation.tokens import Flag, Reason, Token
from qa.grounding.claims import THRESHOLD, Grounding, Mark
from qa.text import WORD, Range, is_content, stem, stems
from qa.writing import Draft

CHECK = 0.2
DOUBT = 0.55
"""The risks from which a word is flagged `check` and `doubt`."""

_MOST_CLAIM_WORDS = 6
_HESITANT = 0.4


def flag_for(risk: float) -> Flag:
    return "doubt" if risk >= DOUBT else "check" if risk >= CHECK else "ok"


def mark_words(context: Context, draft: Draft, grounding: Grounding, confidence: float) -> Iterator[Mark]:
    """The words that carry the claim take the whole chance that the answer is wrong, and any word its own risk."""
    words = [each.span() for each in WORD.finditer(draft.text)]
    placed = list(zip(draft.tokens, _places(draft.tokens), strict=True))
    chances = {word: min(t.probability or 1 for t, place in placed if _touch(word, place)) for word in words}
    claim = _claim_words(context, draft, grounding, chances)
    disputed = any(each.rivals for each in grounding.claims)
    for word in words:
        hesitated = not draft.quoted and chances[word] < _HESITANT
        reason: Reason = "disputed" if disputed else "uncertain" if hesitated else "weak_evidence"
        yield Mark(*word, (1 - confidence) * (1 if word in claim else 0.1), (reason,))
    # A quote is its own source.
    yield from (each for each in grounding.marks if each.risk >= THRESHOLD and not draft.quoted)


def _claim_words(context: Context, draft: Draft, grounding: Grounding, chances: dict[Range, float]) -> list[Range]:
    """The words that would be wrong if the answer were: the reader's span and the facts that it adds to the question,
    and after those the words that the generator was least sure of."""
    text, reading, asked = draft.text, draft.quotes.reading, stems(context.question)
    span = stems(reading.text) if reading and draft.quotes.route == "reader" else set()
    facts = {word for word in chances if any(_touch(word, each) for each in grounding.facts)}
    content = [word for word in chances if word in facts or is_content(text[slice(*word)])] or list(chances)
    added = [word for word in content if stem(text[slice(*word)]) not in asked] or content
    if answering := [word for word in added if stem(text[slice(*word)]) in span]:
        return answering
    return sorted(added, key=lambda word: (word not in facts, chances[word]))[:_MOST_CLAIM_WORDS]


def flagged(tokens: Sequence[Token], marks: Sequence[Mark]) -> tuple[Token, ...]:
    """Gives each token the highest risk among the words that it touches. Words joined without a space go together."""
    text = "".join(token.text for token in tokens)
    whole = [_to_whole_word(mark, text) if mark.risk >= CHECK else mark for mark in marks]
    result = []
    for token, place in zip(tokens, _places(tokens), strict=True):
        if own := sorted((e for e in whole if _touch((e.start, e.end), place)), key=lambda each: -each.risk):
            reasons = dict.fromkeys(reason for each in own if each.risk >= CHECK for reason in each.reasons)
            token = replace(token, risk=own[0].risk, flag=flag_for(own[0].risk), reasons=tuple(reasons))
        result.append(token)
    return tuple(result)


def _to_whole_word(mark: Mark, text: str) -> Mark:
    """ "B12" and "COVID-19" are one word to a reader."""

    def joins(inner: int, step: int) -> bool:
        ahead = text[inner + 1 : inner + 3] if step > 0 else text[max(0, inner - 2) : inner][::-1]
        return ahead.isascii() and ahead.removeprefix("-")[:1].isalnum()

    start, end = mark.start, mark.end
    while joins(start, -1):
        start -= 1
    while joins(end - 1, 1):
        end += 1
    return replace(mark, start=start, end=end)


def _places(tokens: Sequence[Token]) -> list[tuple[int, int]]:
    """Where each token's text stands. One with no text of its own belongs to the character that follows."""
    ends = list(accumulate(len(token.text) for token in tokens))
    return [(end - len(token.text), end + (not token.text)) for token, end in zip(tokens, ends, strict=True)]


def _touch(one: Range, other: Range) -> bool:
    return one[0] < other[1] and other[0] < one[1]
