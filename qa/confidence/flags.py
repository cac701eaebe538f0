"""Turns an answer's confidence into a risk for each word, and flags on the words to check."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from qa.confidence.calibration import Signals
from qa.confidence.words import Word
from qa.evidence.excerpts import Evidence
from qa.generation.tokens import Flag, Reason, Token
from qa.text import terms

CHECK = 0.2
DOUBT = 0.55
"""The risks from which a word is flagged `check` and `doubt`."""
INVENTED = 0.9
"""The risk of a name or number that the sources lack."""

_MOST_IN_A_QUOTE = 5


@dataclass(frozen=True)
class Mark:
    """`text[start:end]`, its risk, and what the risk comes from."""

    start: int
    end: int
    risk: float
    reasons: tuple[Reason, ...]


def flag_for(risk: float) -> Flag:
    return "doubt" if risk >= DOUBT else "check" if risk >= CHECK else "ok"


def claim_words(words: Sequence[Word], evidence: Evidence, quoted: bool) -> list[Word]:
    """The words that would be wrong if the answer were: what it adds to the question, specific words first."""
    if evidence.route == "verdict":
        return list(words[:1])
    content = [word for word in words if word.is_content or word.is_negation]
    added = [word for word in content if not word.asked] or content or list(words)
    proposed = terms(evidence.proposal)
    answering = [word for word in added if word.stem in proposed] or [w for w in content if w.stem in proposed]
    specific = [word for word in added if word.is_specific]
    if quoted:
        return answering or (specific or added)[:_MOST_IN_A_QUOTE]
    return [word for word in words if word in answering or word in specific] if answering else specific or added


def mark_words(
    words: Sequence[Word],
    tokens: Sequence[Token],
    evidence: Evidence,
    signals: Signals,
    confidence: float,
    quoted: bool,
) -> Iterator[Mark]:
    claim, places = claim_words(words, evidence, quoted), _places(tokens)
    contested = bool(evidence.rivals) or signals.get("agreement", 1) < 0.5 or signals.get("rival_lead", 10) < 1.5
    contested = contested or signals.get("generator_agrees", 1) < 1
    for word in words:
        chances = [t.probability for t, (start, end) in zip(tokens, places, strict=True) if _touch(word, start, end)]
        hesitated = not quoted and any(chance is not None and chance < 0.4 for chance in chances)
        reasons: dict[Reason, None] = {}
        risk = (1 - confidence) * (1 if word in claim else 0.15 if word.is_content else 0.03)
        if not quoted and not word.supported and word.is_content:
            # An ordinary word is only a choice of wording as long as the sources bear the sentence out.
            stray = signals.get("contradicted", 0) if word.asked else 1 - signals.get("entailed", 0)
            own = INVENTED if word.is_invented or (word.is_negation and not word.asked) else 0.6 * stray
            if own >= CHECK:
                reasons["unsupported"] = None
            risk = max(risk, own)
        if word in claim:
            if contested:
                reasons["disputed"] = None
            if hesitated or evidence.computed or (evidence.route == "verdict" and signals.get("decided", 9) < 1.5):
                reasons["uncertain"] = None
        yield Mark(word.start, word.end, risk, tuple(reasons) or ("weak_evidence",))


def flagged(tokens: Sequence[Token], marks: Sequence[Mark]) -> tuple[Token, ...]:
    """Gives each token the highest risk among the words that it touches. Words joined without a space go together."""
    text = "".join(token.text for token in tokens)
    whole = [_to_whole_word(mark, text) if mark.risk >= CHECK else mark for mark in marks]
    result = []
    for token, (start, end) in zip(tokens, _places(tokens), strict=True):
        mark = max((each for each in whole if _touch(each, start, end)), key=lambda each: each.risk, default=None)
        if mark:
            flag = flag_for(mark.risk)
            token = replace(token, risk=mark.risk, flag=flag, reasons=() if flag == "ok" else mark.reasons)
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


def _touch(stretch: Word | Mark, start: int, end: int) -> bool:
    return stretch.start < end and start < stretch.end
