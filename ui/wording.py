"""The plain words for results, shared by the terminal and the page."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from qa import Answer, Check, Citation, Passage, Token
from qa.generation.tokens import ComparedWord

NOT_FOUND = "Not found in your documents"
REASONS = {
    "uncertain": "The model hesitated here.",
    "unsupported": "This is not in the sources.",
    "disputed": "The sources point elsewhere too.",
    "weak_evidence": "The evidence for this is weak.",
}
_UNLIKELY = 0.01


def verdict(answer: Answer) -> str:
    if answer.abstained:
        return NOT_FOUND
    count = len(flagged_words(answer.tokens))
    return f"Check {count} word{'s' * (count != 1)}" if count else "Supported"


def check_verdict(result: Check) -> str:
    count = len(result.spans)
    return f"Check {count} place{'s' * (count != 1)}" if count else "Supported"


def word_numbers(tokens: Sequence[Token]) -> list[int]:
    """For each token, the number of the word that it is part of."""
    numbers, number, before = [], 0, ""
    for token in tokens:
        number += token.text[:1].isspace() or before[-1:].isspace()
        numbers.append(number)
        before = token.text
    return numbers


def flagged_words(tokens: Sequence[Token]) -> list[tuple[str, tuple[str, ...]]]:
    """Each flagged word, with its reasons."""
    words: dict[int, tuple[str, tuple[str, ...]]] = {}
    for number, token in zip(word_numbers(tokens), tokens, strict=True):
        if token.flag != "ok":
            text, reasons = words.get(number, ("", ()))
            words[number] = (text + token.text.strip(), tuple(dict.fromkeys(reasons + token.reasons)))
    return list(words.values())


def where(source: Citation | Passage, *, full_path: bool = False) -> str:
    """Such as "manual.pdf, page 3, Bad weather"."""
    place = source.place or (source.heading if isinstance(source, Passage) else None)
    name = source.document if full_path else PurePath(source.document).name
    return ", ".join(filter(None, [name, f"page {source.page}" if source.page else None, place]))


def percent(chance: float | None) -> str:
    if chance is None:
        return "n/a"
    if 0 < chance < 0.001:
        return "<0.1%" if chance < 1e-6 else f"{chance:.4%}"
    return f"{chance:.1%}"


def visible(text: str) -> str:
    """A token with its spaces and line breaks as signs."""
    return inert(text.translate(str.maketrans(" \n\t\r", "␣↵⇥␍"))) or "∅"


def inert(text: str) -> str:
    """Text that cannot drive a terminal or turn its line around: control characters are spelled out."""
    controls = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
    return re.sub(controls, lambda found: ascii(found[0])[1:-1], text)


def comparison_remark(words: Sequence[ComparedWord]) -> str | None:
    if sum(word.probability for word in words) >= _UNLIKELY:
        return None
    return "All of these words are unlikely here (under 1% together), so their shares mean little."
