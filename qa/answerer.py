"""Answers one question at a time from an index."""

import threading
import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any, get_args

from qa.answer import Answer
from qa.citations import cite
from qa.confidence.calibration import Calibration, identity_of, shipped, stored_with
from qa.confidence.flags import flagged, mark_words
from qa.confidence.rating import Rater, absent_premises
from qa.errors import InputError
from qa.evidence.excerpts import Evidence
from qa.evidence.gathering import Gatherer, why_missing
from qa.evidence.widening import widened
from qa.generation.language_model import LanguageModel
from qa.generation.sampling import Sampling, check_length
from qa.generation.tokens import Token
from qa.index.index import Index, Only
from qa.index.records import Passage
from qa.loading import Loader
from qa.prompt import Template, build_prompt, own_chat
from qa.question import Question
from qa.retrieval import Retriever
from qa.settings import CAUTION, Models, Width, preset_for
from qa.streams import finished, then_result
from qa.writing import MAX_TOKENS, Writer

if TYPE_CHECKING:
    from langchain_core.prompts import BasePromptTemplate
    from langchain_core.retrievers import BaseRetriever
    from langchain_core.runnables import Runnable

_PASSAGES_SHOWN = 4


class Answerer:
    def __init__(
        self,
        index: Index,
        model: str | LanguageModel | None = None,
        *,
        preset: str | None = None,
        caution: float = CAUTION,
        evidence: Width | None = None,
        prompt: "BasePromptTemplate[Any] | str | None" = None,
        models: Models | None = None,
        calibration: Calibration | None = None,
    ) -> None:
        """`model` is the generator, in place of the preset's. The preset defaults to the one the index was made for.

        An answer whose confidence is below `caution`, from 0 to 1, is withheld. `evidence` defaults to "wide" for a
        strong generator, and else to the preset's. `prompt` takes the variables `context` and `question`.
        Models load when they are first needed.
        """
        if evidence not in (None, *get_args(Width)):
            raise InputError(f"The evidence must be one of {', '.join(get_args(Width))}, not {evidence!r}.")
        self.index, self.caution = index, _checked_caution(caution)
        self.preset = preset_for(preset, index.embedder_name)
        name, models = model.name if isinstance(model, LanguageModel) else model, models or self.preset.models
        self.models = models if name is None else replace(models, generator=name)
        self.retriever = Retriever(index, self.models.reranker, preset=self.preset.name)
        self._given_model = model if isinstance(model, LanguageModel) else None
        self._gatherer = Gatherer(self.retriever, self.models)
        self._loader = Loader(self._gatherer, self._given_model)
        self._evidence, self._prompt, self._calibration = evidence, prompt, calibration
        self._template: Template = own_chat
        if prompt is not None:
            from qa.langchain import template_from

            self._template = template_from(prompt)
        self._turn = threading.Lock()

    @property
    def model(self) -> LanguageModel:
        return self._given_model or LanguageModel.load(self.models.generator)

    @property
    def evidence(self) -> Width:
        if self._evidence or not self.model.is_strong:
            return self._evidence or self.preset.evidence
        # A strong model that was calibrated on narrower evidence stays with it.
        own = stored_with(self.index.path)
        return self.preset.evidence if own and own.models == self._identity(self.preset.evidence) else "wide"

    @property
    def prompt(self) -> "BasePromptTemplate[Any]":
        """The prompt in use, as a langchain-core template."""
        from qa.langchain import as_template

        return as_template(self._prompt)

    @property
    def identity(self) -> dict[str, str]:
        """What a calibration must have been fitted for, to count as this answerer's."""
        return self._identity(self.evidence)

    def _identity(self, evidence: Width) -> dict[str, str]:
        chat = self._template("", "")
        prompt = "" if chat == own_chat("", "") else repr(chat)
        return identity_of(
            replace(self.preset, models=self.models, evidence=evidence), served=bool(self.model.server), prompt=prompt
        )

    @property
    def calibration(self) -> Calibration:
        """The index's own if it was fitted for these models, else the preset's."""
        own = self._calibration or stored_with(self.index.path)
        return own if own and (self._calibration or own.models == self.identity) else shipped(self.preset.name)

    def with_caution(self, caution: float) -> "Answerer":
        other = copy(self)
        other.caution = _checked_caution(caution)
        return other

    def lanes(self) -> list["Answerer"]:
        """An answerer for each thread that should ask at once: one on a CPU, and several on a GPU or a server."""
        self.load()
        lanes = []
        for model in self.model.lanes():
            lanes.append(lane := copy(self))
            lane._given_model, lane._turn = model, threading.Lock()
        return lanes

    def load(self) -> None:
        """Loads every model now, so that no question has to wait for them."""
        self._loader.load_all()

    def warm_up(self) -> None:
        """Also has the generator read the fixed start of the prompt, which otherwise delays the first answer."""
        self.load()
        build_prompt(Question.parse("Why?"), Evidence("fact", ()), self.model, MAX_TOKENS, self._template)

    def ask(
        self, question: str, *, sampling: Sampling = Sampling(), only: Only = None, max_tokens: int | None = None
    ) -> Answer:
        """Safe to call from several threads, which take turns."""
        with self._turn:
            return finished(self._answer(question, sampling, only, max_tokens, ()))

    def stream(
        self,
        question: str,
        *,
        sampling: Sampling = Sampling(),
        only: Only = None,
        max_tokens: int | None = None,
        opening: Sequence[int] = (),
    ) -> Iterator[Token | Answer]:
        """Yields provisional tokens, then the answer, which adds the flags and may replace or withdraw them.

        `opening` holds token ids, from earlier tokens and their alternatives, for the answer to continue from.
        """
        return then_result(self._answer(question, sampling, only, max_tokens, opening))

    def _answer(
        self, asked: str, sampling: Sampling, only: Only, max_tokens: int | None, opening: Sequence[int]
    ) -> Generator[Token, None, Answer]:
        question = Question.parse(asked)
        if max_tokens is not None:
            check_length(max_tokens)
        self.index.require_passages()
        paths = self.index.select(only)
        self._loader.load_for(question)
        model, gatherer, calibration = self.model, self._gatherer, self.calibration
        model.require(sampling, opening)
        started, rater = time.perf_counter(), Rater(calibration, fitted=calibration.models == self.identity)

        question, passages = gatherer.search(question, paths)
        answer = Answer(
            question=asked, text="", abstained=True, confidence=0.0, finish="stop", tokens=(), citations=(),
            passages=tuple(passages[:_PASSAGES_SHOWN]), model=self.models.generator, sampling=sampling, seconds=0.0,
            calibrated=rater.fitted, notes=why_missing(question, self.preset.polyglot),
        )  # fmt: skip
        evidence = gatherer.gather(question, passages, paths)
        if evidence:
            answer = replace(answer, notes=answer.notes + absent_premises(question, evidence))
        hopeless = (
            evidence and not (evidence.rivals or opening) and rater.prospect(question, evidence) < self.caution / 2
        )
        if evidence is None or hopeless:
            return replace(answer, seconds=time.perf_counter() - started)

        evidence = widened(evidence, passages) if self.evidence == "wide" and evidence.focus else evidence
        prompt = build_prompt(question, evidence, model, max_tokens or MAX_TOKENS, self._template)
        writer = Writer(
            model, gatherer.entailer, self.evidence, calibration, rater.fitted, question, evidence, prompt, sampling,
            max_tokens,
        )  # fmt: skip
        draft = yield from writer.write(opening)

        evidence, words = draft.evidence, draft.words
        signals = {name: float(value) for name, value in (evidence.signals | draft.signals).items()}
        rating = rater.rate(question, evidence, signals, words, draft.quoted)
        sent = prompt.text if draft.signals or not model.server else ""
        answer = replace(answer, confidence=rating.confidence, prompt=sent, route=evidence.route, signals=signals)
        if draft.text.strip() and (rating.worth_showing >= self.caution or opening):
            marks = list(mark_words(words, draft.tokens, evidence, signals, rating.confidence, draft.quoted))
            cited = dict.fromkeys(each.passage for each in (*evidence.excerpts, *evidence.rivals))
            answer = replace(
                answer, text=draft.text, abstained=False, finish=draft.finish, tokens=flagged(draft.tokens, marks),
                citations=cite(evidence, draft.text, draft.quoted), passages=_with_cited(cited, answer.passages),
                calibrated=rating.calibrated, quoted=draft.quoted, notes=rating.notes,
            )  # fmt: skip
        return replace(answer, seconds=time.perf_counter() - started)

    def as_retriever(self, k: int = 4, only: Only = None) -> "BaseRetriever":
        from qa.langchain import PassageRetriever

        return PassageRetriever(retriever=self.retriever, k=k, only=only)

    def as_runnable(self, sampling: Sampling = Sampling(), only: Only = None) -> "Runnable[str, Answer]":
        """Maps a question to its answer. Its stream is that of `stream`."""
        from qa.langchain import AnswerRunnable

        return AnswerRunnable(self, sampling, only)


def _checked_caution(caution: float) -> float:
    if not (isinstance(caution, int | float) and 0 <= caution <= 1):
        raise InputError(f"The caution must be a number from 0 to 1, not {caution!r}.")
    return caution


def _with_cited(cited: Iterable[Passage], nearest: Iterable[Passage]) -> tuple[Passage, ...]:
    """The nearest passages and the cited ones, each once, best first."""
    unique = {(passage.document, passage.start, passage.text): passage for passage in (*cited, *nearest)}
    return tuple(sorted(unique.values(), key=lambda passage: -passage.score))
