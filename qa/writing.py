"""Writes the answer to a question from its evidence: in the generator's words, or in the documents' own."""

import re
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field, replace

from qa.confidence.calibration import Calibration
from qa.confidence.signals import sources_of, written_signals
from qa.confidence.words import Word, words_of
from qa.evidence.excerpts import Evidence, Excerpt
from qa.evidence.widening import grounded
from qa.generation.language_model import LanguageModel, Writing
from qa.generation.prompts import Prompt
from qa.generation.sampling import Sampling
from qa.generation.tokens import Finish, Token
from qa.models.encoders import Entailer
from qa.question import Question
from qa.settings import Width
from qa.streams import finished, mapped, recorded
from qa.text import WORD, is_content, share

MAX_TOKENS = 96
"""For an answer that the generator words itself. A quoted one is as long as its sentences."""


@dataclass(frozen=True)
class Draft:
    tokens: tuple[Token, ...]
    finish: Finish
    quoted: bool
    evidence: Evidence
    """With any further sentences that the generator drew on."""
    words: list[Word]
    signals: dict[str, float] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return "".join(token.text for token in self.tokens)


Drafting = Generator[Token, None, Draft]
"""Yields provisional tokens, and returns the draft that stands."""


@dataclass(frozen=True)
class Writer:
    model: LanguageModel
    entailer: Callable[[], Entailer]
    width: Width
    calibration: Calibration
    fitted: bool
    question: Question
    evidence: Evidence
    prompt: Prompt
    sampling: Sampling
    max_tokens: int | None

    def write(self, opening: Sequence[int]) -> Drafting:
        """`opening` holds token ids that the user chose for the answer to begin with."""
        evidence = self.evidence
        if opening:
            return (yield from self._generate(opening))
        if evidence.route == "verdict":
            return (yield from self._verdict())
        if not evidence.proposal:
            return (yield from self._quote("\n\n".join(excerpt.text for excerpt in evidence.excerpts)))
        span = evidence.focus if evidence.route == "fact" else None
        own_words = _quotable(self.question, span) if span else evidence.proposal
        if evidence.focus is None or (self.width == "span" and self.sampling.is_greedy):
            return (yield from self._quote(own_words))
        draft = yield from self._generate(())
        agrees = draft.signals["agreement"] >= 0.5
        if not self._strays(draft):
            return replace(draft, signals=draft.signals | {"generator_agrees": agrees or self.width != "wide"})
        # What the generator wrote still says something of how hard the question is, so its signals stay.
        return replace(finished(self._quote(own_words)), signals=draft.signals | {"generator_agrees": agrees})

    def _strays(self, draft: Draft) -> bool:
        """Whether to quote instead. A user who raised the temperature gets what was sampled, with its flags."""
        if not draft.text.strip():
            return True
        if not self.sampling.is_greedy or (draft.finish == "length" and self.max_tokens):
            return False
        told = [word for word in draft.words if word.is_content and not word.asked]
        added = [word for word in told if not word.supported]
        if any(word.is_specific for word in added) or len(added) > 2 or draft.finish == "length" or "**" in draft.text:
            return True
        # Rewording the answer itself is where a small model turns a right span into a wrong sentence.
        kept = min(draft.signals["agreement"], share(_spellings(self.evidence.proposal), _spellings(draft.text)))
        # A strong model may know better than the reader, if what it says stands in the passages.
        overrules = self.width == "wide" and len(told) > 2 * len(added)
        return kept < 0.85 and not (self.question.offers_choice or overrules)

    def _generate(self, opening: Sequence[int]) -> Drafting:
        sources = [_likely_sentence(self.question, self.evidence.proposal)] if self.evidence.proposal else []
        sources += [" ".join(each.text.split()) for each in self.evidence.excerpts[::-1]]
        sources += [f" {text}." for text in (self.evidence.proposal, self.question.text.rstrip("?"))]
        limit = self.max_tokens or MAX_TOKENS + len(opening)
        writing = self.model.write(self.prompt, self.sampling, limit, opening=opening, sources=sources)
        draft = yield from self._draft(mapped(writing, _without_bold) if self.model.server else writing, quoted=False)
        return replace(draft, signals=written_signals(draft.tokens, draft.words, draft.evidence, self.entailer))

    def _quote(self, text: str) -> Drafting:
        return self._draft(self.model.quote(self.prompt, text, self.max_tokens), quoted=True)

    def _draft(self, writing: Writing, *, quoted: bool) -> Drafting:
        tokens: list[Token] = []
        finish = yield from recorded(writing, tokens)
        text = "".join(token.text for token in tokens)
        evidence = self.evidence if quoted else grounded(self.evidence, text, self.question)
        return Draft(tuple(tokens), finish, quoted, evidence, words_of(text, sources_of(evidence), self.question.text))

    def _verdict(self) -> Drafting:
        """Yes or no, and then the sentence that decides it."""
        # The odds of a small model that the calibration does not know may be no more than its habit.
        odds = self.model.yes_odds(self.prompt) if self.fitted or self.width == "wide" else None
        signals = {} if odds is None else {"yes_odds": max(-8.0, min(8.0, odds))}
        polarity = self.calibration.parts["polarity" if signals else "polarity.independent"]
        lean = polarity.logit(self.evidence.signals | signals)
        deciding = self.evidence.focus or self.evidence.excerpts[0]
        draft = yield from self._quote(f"{'Yes' if lean >= 0 else 'No'}. {deciding.text}")
        return replace(draft, signals=signals | {"decided": abs(lean)})


def _without_bold(token: Token) -> Token | None:
    """Hosted models write Markdown, and often put the answer in bold as the prompt does."""
    text = token.text.replace("**", "")
    return replace(token, text=text) if text else None


def _likely_sentence(question: Question, answer: str) -> str:
    """A first guess at the reply, to draft from: "What is the fee?" tends to get "The fee is ..."."""
    asked = re.match(r"(?i)\w+ (?:is|are|was|were|do|does|did) (.+?)\?*$", question.text)
    sentence = f"{asked[1]} is {answer}." if asked else answer
    return sentence[0].upper() + sentence[1:]


def _spellings(text: str) -> set[str]:
    return {word.casefold() for word in WORD.findall(text) if is_content(word)}


def _quotable(question: Question, span: Excerpt) -> str:
    """A name or a figure can stand alone. A phrase reads better in its sentence, unless that buries it."""
    sentence = span.widened(before=question.kind != "fact" and span.widened().looks_back).text
    own, around = len(span.text.split()), len(sentence.split()) - len(span.text.split())
    in_sentence = around <= 50 if question.kind != "fact" else own > 3 and around <= 20 and own + around <= 40
    return sentence if in_sentence else span.text
