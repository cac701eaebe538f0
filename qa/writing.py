"""Writes the answer to a question from its evidence: in the generator's words, or in the documents' own."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, field, replace

from qa.confidence.calibration import Logistic
from qa.confidence.signals import sources_of, written_signals
from qa.confidence.words import words_of
from qa.evidence.excerpts import Evidence, Excerpt
from qa.generation.language_model import LanguageModel
from qa.generation.sampling import Sampling
from qa.generation.tokens import Finish, Token
from qa.models.encoders import Entailer
from qa.prompt import Prompt
from qa.question import Question
from qa.streams import finished, recorded
from qa.text import WORD, is_content, share

MAX_TOKENS = 96
"""For an answer that the generator words itself. A quoted one is as long as its sentences."""


@dataclass(frozen=True)
class Draft:
    tokens: tuple[Token, ...]
    finish: Finish
    quoted: bool
    signals: dict[str, float] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return "".join(token.text for token in self.tokens)


Writing = Generator[Token, None, Draft]
"""Yields provisional tokens, and returns the draft that stands."""


@dataclass(frozen=True)
class Writer:
    model: LanguageModel
    entailer: Entailer
    polarity: Logistic
    question: Question
    evidence: Evidence
    prompt: Prompt
    sampling: Sampling
    max_tokens: int | None

    def write(self, opening: Sequence[int]) -> Writing:
        """`opening` holds token ids that the user chose for the answer to begin with."""
        evidence = self.evidence
        if opening:
            return (yield from self._generate(opening))
        if evidence.route == "verdict":
            return (yield from self._verdict())
        if not evidence.proposal:
            return (yield from self._quote("\n\n".join(excerpt.text for excerpt in evidence.excerpts)))
        if evidence.focus is None:
            return (yield from self._quote(evidence.proposal))
        draft = yield from self._generate(())
        if not self._strays(draft):
            return replace(draft, signals=draft.signals | {"generator_agrees": 1})
        # What the generator wrote still says something of how hard the question is, so its signals stay.
        quoting = self._quote(
            _quotable(self.question, evidence.focus) if evidence.route == "fact" else evidence.proposal
        )
        agrees = draft.signals["agreement"] >= 0.5
        return replace(finished(quoting), signals=draft.signals | {"generator_agrees": agrees})

    def _strays(self, draft: Draft) -> bool:
        """Whether to quote instead. A user who raised the temperature gets what was sampled, with its flags."""
        if not draft.text.strip():
            return True
        if (self.sampling.temperature > 0 and self.sampling.top_k > 1) or (
            draft.finish == "length" and self.max_tokens
        ):
            return False
        words = words_of(draft.text, sources_of(self.evidence), self.question.text)
        added = [word for word in words if word.is_content and not (word.supported or word.asked)]
        invents = any(word.is_specific for word in added) or len(added) > 2
        garbled = draft.finish == "length" or "**" in draft.text
        # Rewording the answer itself is where a small model turns a right span into a wrong sentence.
        kept = min(draft.signals["agreement"], share(_spellings(self.evidence.proposal), _spellings(draft.text)))
        return invents or garbled or (kept < 0.85 and not self.question.offers_choice)

    def _generate(self, opening: Sequence[int]) -> Writing:
        sources = [" ".join(each.text.split()) for each in self.evidence.excerpts[::-1]]
        sources += [f" {text}." for text in (self.evidence.proposal, self.question.text.rstrip("?"))]
        limit = self.max_tokens or MAX_TOKENS + len(opening)
        writing = self.model.write(self.prompt.ids, self.sampling, limit, opening=opening, sources=sources)
        tokens: list[Token] = []
        finish = yield from recorded(writing, tokens)
        draft = Draft(tuple(tokens), finish, quoted=False)
        words = words_of(draft.text, sources_of(self.evidence), self.question.text)
        return replace(draft, signals=written_signals(tokens, words, self.evidence, self.entailer))

    def _quote(self, text: str) -> Writing:
        ids = self.model.vocabulary.encode(text)
        limit = min(self.max_tokens or len(ids), self.model.window - len(self.prompt.ids))
        tokens = []
        for token in self.model.follow(self.prompt.ids, ids[:limit]):
            tokens.append(token)
            yield token
        return Draft(tuple(tokens), "length" if limit < len(ids) else "stop", quoted=True)

    def _verdict(self) -> Writing:
        """Yes or no, and then the sentence that decides it."""
        logits = self.model.next_logits(self.prompt.ids)
        yes, no = (float(logits[self.model.vocabulary.encode(word)[0]]) for word in ("Yes", "No"))
        signals = {"yes_odds": max(-8.0, min(8.0, yes - no))}
        lean = self.polarity.logit(self.evidence.signals | signals)
        deciding = self.evidence.focus or self.evidence.excerpts[0]
        draft = yield from self._quote(f"{'Yes' if lean >= 0 else 'No'}. {deciding.text}")
        return replace(draft, signals=signals | {"decided": abs(lean)})


def _spellings(text: str) -> set[str]:
    return {word.casefold() for word in WORD.findall(text) if is_content(word)}


def _quotable(question: Question, span: Excerpt) -> str:
    """A name or a figure can stand alone. A phrase reads better in its sentence, unless that buries it."""
    sentence = span.widened(before=question.kind != "fact" and span.widened().looks_back).text
    own, around = len(span.text.split()), len(sentence.split()) - len(span.text.split())
    in_sentence = around <= 50 if question.kind != "fact" else own > 3 and around <= 20 and own + around <= 40
    return sentence if in_sentence else span.text
