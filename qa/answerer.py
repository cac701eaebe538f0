"""Answers one question at a time from an index."""

import threading
import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import cached_property
from typing import TYPE_CHECKING

from qa.answer import Answer
from qa.citations import cite
from qa.confidence import calibration as calibrations
from qa.confidence.calibration import Calibration
from qa.confidence.flags import flagged, mark_words
from qa.confidence.rating import Rater, absent_premises
from qa.confidence.signals import sources_of
from qa.confidence.words import words_of
from qa.errors import InputError
from qa.evidence.excerpts import Evidence
from qa.evidence.gathering import Gatherer, why_missing
from qa.generation.language_model import LanguageModel
from qa.generation.sampling import Sampling, check_length
from qa.generation.tokens import Token
from qa.index.index import Index, Only
from qa.index.records import Passage
from qa.models.card import Role
from qa.models.encoders import Entailer, Reader
from qa.models.prepare import prepare_all
from qa.prompt import build_prompt
from qa.question import Question
from qa.retrieval import Retriever
from qa.settings import CAUTION, Models
from qa.streams import finished, then_result
from qa.writing import MAX_TOKENS, Writer

if TYPE_CHECKING:
    from langchain_core.retrievers import BaseRetriever
    from langchain_core.runnables import Runnable

_PASSAGES_SHOWN = 4


class Answerer:
    def __init__(
        self,
        index: Index,
        model: str | LanguageModel | None = None,
        *,
        caution: float = CAUTION,
        models: Models = Models(),
        calibration: Calibration | None = None,
    ) -> None:
        """`model` is the generator. An answer whose confidence is below `caution`, from 0 to 1, is withheld.

        Models load when they are first needed.
        """
        if not (isinstance(caution, int | float) and 0 <= caution <= 1):
            raise InputError(f"The caution must be a number from 0 to 1, not {caution!r}.")
        self.index, self.caution = index, caution
        name = model.name if isinstance(model, LanguageModel) else model
        self.models = models if name is None else replace(models, generator=name)
        self.retriever = Retriever(index, self.models.reranker)
        self._given_model = model if isinstance(model, LanguageModel) else None
        self._calibration = calibration
        self._turn = threading.Lock()

    @property
    def model(self) -> LanguageModel:
        return self._given_model or LanguageModel.load(self.models.generator)

    @property
    def calibration(self) -> Calibration:
        return self._calibration or calibrations.for_index(self.index.path, asdict(self.models))

    @cached_property
    def _gatherer(self) -> Gatherer:
        """Prepares every model before it loads any, which keeps the first run's memory low."""
        names = self.models
        needed: dict[str, Role] = {} if self._given_model else {names.generator: "generator"}
        needed |= {names.reranker: "classifier", names.reader: "reader", names.entailer: "classifier"}
        needed[self.index.embedder_name] = "embedder"
        prepare_all(needed)
        return Gatherer(self.retriever, Reader.load(names.reader), Entailer.load(names.entailer))

    def with_caution(self, caution: float) -> "Answerer":
        return Answerer(
            self.index, self._given_model, caution=caution, models=self.models, calibration=self._calibration
        )

    def load(self) -> None:
        """Loads every model now, so that no question has to wait for them."""
        _ = self._gatherer, self.index.embedder, self.retriever.reranker, self.model

    def warm_up(self) -> None:
        """Has the generator read the fixed start of the prompt, which otherwise delays the first answer."""
        self.load()
        self.model.next_logits(build_prompt(Question.parse("Why?"), Evidence("fact", ()), self.model, MAX_TOKENS).ids)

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
        self.load()
        started, gatherer, calibration = time.perf_counter(), self._gatherer, self.calibration
        rater = Rater(calibration, fitted=calibration.models == asdict(self.models))

        question, passages = gatherer.search(question, paths)
        answer = Answer(
            question=asked, text="", abstained=True, confidence=0.0, finish="stop", tokens=(), citations=(),
            passages=tuple(passages[:_PASSAGES_SHOWN]), model=self.models.generator, sampling=sampling, seconds=0.0,
            calibrated=rater.fitted, notes=why_missing(question),
        )  # fmt: skip
        evidence = gatherer.gather(question, passages, paths)
        if evidence:
            answer = replace(answer, notes=answer.notes + absent_premises(question, evidence))
        hopeless = (
            evidence and not (evidence.rivals or opening) and rater.prospect(question, evidence) < self.caution / 2
        )
        if evidence is None or hopeless:
            return replace(answer, seconds=time.perf_counter() - started)

        prompt = build_prompt(question, evidence, self.model, max_tokens or MAX_TOKENS)
        polarity = calibration.parts["polarity" if rater.fitted else "polarity.independent"]
        writer = Writer(self.model, gatherer.entailer, polarity, question, evidence, prompt, sampling, max_tokens)
        draft = yield from writer.write(opening)

        signals = {name: float(value) for name, value in (evidence.signals | draft.signals).items()}
        words = words_of(draft.text, sources_of(evidence), question.text)
        rating = rater.rate(question, evidence, signals, words, draft.quoted)
        answer = replace(
            answer, confidence=rating.confidence, prompt=prompt.text, route=evidence.route, signals=signals
        )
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

    def as_runnable(self, sampling: Sampling = Sampling()) -> "Runnable[str, Answer]":
        from qa.langchain import answer_runnable

        return answer_runnable(lambda question: self.ask(question, sampling=sampling))


def _with_cited(cited: Iterable[Passage], nearest: Iterable[Passage]) -> tuple[Passage, ...]:
    """The nearest passages and the cited ones, each once, best first."""
    unique = {(passage.document, passage.start, passage.text): passage for passage in (*cited, *nearest)}
    return tuple(sorted(unique.values(), key=lambda passage: -passage.score))
