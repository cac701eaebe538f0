"""When an answerer's models are loaded: as little as will do for one question, and all of them for more."""

from qa.evidence.gathering import Gatherer
from qa.generation.language_model import LanguageModel
from qa.models.card import Role
from qa.models.encoders import Reranker, Spotter
from qa.models.prepare import prepare_all
from qa.question import Question


class Loader:
    def __init__(self, gatherer: Gatherer, model: LanguageModel | None) -> None:
        """`model` is the generator, if it is loaded already."""
        self._gatherer, self._model = gatherer, model
        self._started = self._complete = False

    def load_for(self, question: Question) -> None:
        """A process that asks once is done sooner without the rest. A second question is taken as a sign of many."""
        if self._started:
            self.load_all()
            return
        self._start()
        if question.kind == "yes_no":
            self._gatherer.entailer()

    def load_all(self) -> None:
        if self._complete:
            return
        self._start().settle()
        self._gatherer.entailer()
        if polyglot := self._gatherer.retriever.polyglot:
            Reranker.load(polyglot)
            Spotter.load(polyglot)
        self._complete = True

    def _start(self) -> LanguageModel:
        """Prepares every model before it loads any, which keeps the first run's memory low."""
        names, retriever = self._gatherer.models, self._gatherer.retriever
        if not self._started:
            needed: list[tuple[str, Role]] = [] if self._model else [(names.generator, "generator")]
            needed += [(names.reranker, "classifier"), (names.reader, "reader"), (names.entailer, "classifier")]
            needed += [(retriever.index.embedder_name, "embedder")]
            needed += (
                [(retriever.polyglot, "classifier"), (retriever.polyglot, "spotter")] if retriever.polyglot else []
            )
            prepare_all(needed)
            _ = retriever.index.embedder, retriever.reranker, self._gatherer.reader
        model = self._model or LanguageModel.load(names.generator)
        self._started = True
        return model
