"""When an answerer's models are loaded: as little as will do for one question, and all of them for more."""

from qa.config import EMBEDDER, POLYGLOT, Models
from qa.generation.language_model import LanguageModel
from qa.models.card import Role
from qa.models.encoders import Entailer, Reader, Spotter
from qa.models.prepare import prepare_all
from qa.retrieval import Retriever


class Loader:
    def __init__(self, names: Models, retriever: Retriever, model: LanguageModel | None) -> None:
        """`model` is the generator, if it is loaded already."""
        self._names, self._retriever, self._model = names, retriever, model
        self._reader = Spotter if names.reader == POLYGLOT else Reader
        self._started = self._complete = False

    def reader(self) -> Reader:
        return self._reader.load(self._names.reader)

    def entailer(self) -> Entailer:
        return Entailer.load(self._names.entailer)

    def load_for_a_question(self) -> None:
        """A process that asks once is done sooner without the rest. A second question is taken as a sign of many."""
        if self._started:
            self.load_all()
        else:
            self._start()

    def load_all(self) -> None:
        if not self._complete:
            self._start().backend.pack_weights()
            self._complete = True

    def _start(self) -> LanguageModel:
        """Prepares every model before it loads any, which keeps the first run's memory low."""
        names, index = self._names, self._retriever.index
        if not self._started:
            needed: list[tuple[str, Role]] = [] if self._model else [(names.generator, "generator")]
            needed += [(names.reranker, "classifier"), (names.reader, self._reader.role)]
            # Grounding has the default embedder, whichever the index has.
            needed += [(names.entailer, "classifier"), *((e, "embedder") for e in {index.embedder_name, EMBEDDER})]
            prepare_all(needed)
            _ = index.embedder, self._retriever.reranker, self.reader(), self.entailer()
        model = self._model or LanguageModel.load(names.generator)
        self._started = True
        return model
