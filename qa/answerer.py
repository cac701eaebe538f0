"""Answers one question at a time from an index."""

from __future__ import annotations

import threading
import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, get_args

from qa.abstaining import abstention
from qa.answer import Answer
from qa.citations import cite
from qa.confidence.calibration import Calibration, identity_of, shipped, stored_with
from qa.confidence.flags import flagged, mark_words
from qa.confidence.rating import rate
from qa.confidence.signals import measure
from qa.config import CAUTION, Models, Width, preset_for
from qa.context import build_context
from qa.errors import InputError
from qa.generation.language_model import LanguageModel
from qa.generation.sampling import Sampling, check_length
from qa.generation.tokens import Token
from qa.grounding.claims import sources_of
from qa.grounding.ground import ground
from qa.index.index import Index, Only
from qa.index.records import Passage
from qa.loading import Loader
from qa.prompt import Chats, Template, build_prompt
from qa.question import checked
from qa.quoting import quote
from qa.retrieval import Retriever
from qa.streams import finished, then_result
from qa.writing import MAX_TOKENS, Request, write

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
        prompt: BasePromptTemplate[Any] | str | None = None,
        models: Models | None = None,
        calibration: Calibration | None = None,
    ) -> None:
        """`model` is the generator, in place of the preset's. The preset defaults to the one the index was made for.

        An answer whose confidence is below `caution`, from 0 to 1, is withheld. `evidence` says who may choose the
        quotes, and defaults to the preset's. `prompt` words the answer, from the variables `context` and `question`.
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
        self._loader = Loader(self.models, self.retriever, self._given_model)
        self.evidence: Width = evidence or self.preset.evidence
        self._prompt, self._calibration = prompt, calibration
        self._chats = Chats.of(self.preset)
        self._template: Template | None = None
        if prompt is not None:
            from qa.integrations.langchain import template_from

            template = template_from(prompt)
            self._template = None if template("", "") == self._chats.own("", "") else template
        self._lock = threading.Lock()

    @property
    def model(self) -> LanguageModel:
        return self._given_model or LanguageModel.load(self.models.generator)

    @property
    def prompt(self) -> BasePromptTemplate[Any]:
        """The prompt in use, as a langchain-core template."""
        from qa.integrations.langchain import as_template, chat_template

        return as_template(self._prompt) if self._prompt else chat_template(self._chats.own)

    @property
    def identity(self) -> dict[str, str]:
        """What a calibration must have been fitted for, to count as this answerer's."""
        prompt = repr(self._template("", "")) if self._template else ""
        preset = replace(self.preset, models=self.models, evidence=self.evidence)
        return identity_of(preset, served=bool(self.model.server), prompt=prompt)

    @property
    def calibration(self) -> Calibration:
        """The index's own if it was fitted for these models, else the preset's."""
        own = self._calibration or stored_with(self.index.path)
        if own and (self._calibration or own.models == self.identity):
            return own
        usual = shipped(self.preset.name)
        if self.evidence == "wide":
            return usual
        # Only the fast preset is fitted on quotes that no generator had the chance to turn down.
        return replace(usual, parts=usual.parts | {"independent": shipped("fast").parts["independent"]})

    def with_caution(self, caution: float) -> Answerer:
        other = copy(self)
        other.caution = _checked_caution(caution)
        return other

    def workers(self) -> list[Answerer]:
        """An answerer for each thread that should ask at once: one on a CPU, and several on a GPU or a server."""
        self.load()
        workers = []
        for backend in self.model.backend.workers():
            workers.append(worker := copy(self))
            worker._given_model, worker._lock = LanguageModel(backend), threading.Lock()
        return workers

    def load(self) -> None:
        """Loads every model now, so that no question has to wait for them."""
        self._loader.load_all()

    def warm_up(self) -> None:
        """Also has the generator read the fixed start of the prompt, which otherwise delays the first answer."""
        self.load()
        usual = self._template or self._chats.writing if self.evidence == "span" else self._chats.own
        with suppress(InputError):
            build_prompt([usual], (), "Why?", self.model.backend, MAX_TOKENS)

    def ask(
        self, question: str, *, sampling: Sampling = Sampling(), only: Only = None, max_tokens: int | None = None
    ) -> Answer:
        """Safe to call from several threads, which take turns."""
        with self._lock:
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
        """Yields provisional tokens, then the answer, which adds the flags and may withdraw them.

        `opening` holds token ids, from earlier tokens and their alternatives, for the answer to continue from.
        """
        return then_result(self._answer(question, sampling, only, max_tokens, opening))

    def _answer(
        self, asked: str, sampling: Sampling, only: Only, max_tokens: int | None, opening: Sequence[int]
    ) -> Generator[Token, None, Answer]:
        question = checked(asked)
        if max_tokens is not None:
            check_length(max_tokens)
        self.index.require_passages()
        scope, loader = self.index.select(only), self._loader
        loader.load_for_a_question()
        model, reader, reranker = self.model.backend, loader.reader(), self.retriever.reranker
        model.require(sampling, opening)
        started, calibration = time.perf_counter(), self.calibration
        fitted = calibration.models == self.identity

        found = self.retriever.retrieve(question, scope)
        context = build_context(found, self.index, reranker)
        quotes = quote(context, self.evidence, reader, reranker, calibration.parts["span"], model, self._chats)
        answer = Answer(
            question=asked, text="", abstained=True, confidence=0.0, finish="stop", tokens=(), citations=(),
            passages=found.passages[:_PASSAGES_SHOWN], model=self.models.generator, sampling=sampling, seconds=0.0,
            calibrated=fitted, prompt=quotes.prompt.text if quotes.prompt else "",
        )  # fmt: skip
        if quotes.sentences:
            request = Request(sampling, max_tokens, opening, self._chats, self._template, self.evidence == "span")
            draft = yield from write(context.question, quotes, context.sentences, model, request)
            grounding = ground(draft.text, sources_of(context.nearby), context.question, loader.entailer)
            signals = measure(context, draft, grounding, reranker, None if draft.quoted else loader.entailer())
            citations = cite(draft, grounding, context.nearby)
            stale = self.index.files.outdated(each.document for each in citations)
            rating = rate(context, grounding, signals, calibration, stale.values(), fitted)
            answer = replace(
                answer, confidence=rating.confidence, prompt=draft.prompt, route=quotes.route, signals=rating.signals
            )
            if draft.text.strip() and (rating.worth_showing >= self.caution or opening):
                marks = list(mark_words(context, draft, grounding, rating.confidence))
                cited = [each.passage for each in context.nearby if any(each.quote == c.quote for c in citations)]
                answer = replace(
                    answer, text=draft.text, abstained=False, finish=draft.finish, tokens=flagged(draft.tokens, marks),
                    citations=citations, passages=_with_cited(cited, answer.passages), quoted=draft.quoted,
                    notes=rating.notes,
                )  # fmt: skip
        answer = abstention(answer, found, context, self.retriever) if answer.abstained else answer
        return replace(answer, seconds=time.perf_counter() - started)

    def as_retriever(self, k: int = 4, only: Only = None) -> BaseRetriever:
        from qa.integrations.langchain import PassageRetriever

        return PassageRetriever(retriever=self.retriever, k=k, only=only)

    def as_runnable(self, sampling: Sampling = Sampling(), only: Only = None) -> Runnable[str, Answer]:
        """Maps a question to its answer. Its stream is that of `stream`."""
        from qa.integrations.langchain import AnswerRunnable

        return AnswerRunnable(
            partial(self.ask, sampling=sampling, only=only), partial(self.stream, sampling=sampling, only=only)
        )


def _checked_caution(caution: float) -> float:
    if not (isinstance(caution, int | float) and 0 <= caution <= 1):
        raise InputError(f"The caution must be a number from 0 to 1, not {caution!r}.")
    return caution


def _with_cited(cited: Iterable[Passage], nearest: Iterable[Passage]) -> tuple[Passage, ...]:
    """The nearest passages and the cited ones, each once, best first."""
    unique = {(passage.document, passage.start, passage.text): passage for passage in (*cited, *nearest)}
    return tuple(sorted(unique.values(), key=lambda passage: -passage.score))
