"""Finds the passages that bear on a question: hybrid search, then reranking."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rapidfuzz.distance import OSA

from qa.config import preset_for
from qa.errors import InputError
from qa.index.index import Index, Only
from qa.index.records import Passage
from qa.models.encoders import Reranker
from qa.question import checked

_CANDIDATES = 20


@dataclass(frozen=True)
class Retrieved:
    question: str
    """With its typing mistakes mended."""
    passages: tuple[Passage, ...]
    """Best first."""
    scope: Sequence[str] | None
    """The documents that were searched, unless that was all of them."""


def ranked(question: str, passages: Sequence[Passage], reranker: Reranker) -> tuple[Passage, ...]:
    """With the reranker's scores, best first."""
    scores = reranker.score(question, [passage.searchable for passage in passages])
    scored = [replace(passage, score=score) for passage, score in zip(passages, scores, strict=True)]
    return tuple(sorted(scored, key=lambda passage: -passage.score))


class Retriever:
    def __init__(self, index: Index, reranker: str | None = None, *, preset: str | None = None) -> None:
        """Without a preset, it takes the one that the index was made for."""
        self.index, self._reranker = index, reranker or preset_for(preset, index.embedder_name).models.reranker

    @property
    def reranker(self) -> Reranker:
        return Reranker.load(self._reranker)

    def search(self, query: str, k: int = 5, only: Only = None) -> list[Passage]:
        """The `k` best passages, best first."""
        query = checked(query, "query")
        if not isinstance(k, int) or k < 1:
            raise InputError(f"The number of passages must be a whole number, 1 or more, not {k!r}.")
        self.index.require_passages()
        return list(self.retrieve(query, self.index.select(only), max(k, _CANDIDATES)).passages[:k])

    def retrieve(self, question: str, scope: Sequence[str] | None, count: int = _CANDIDATES) -> Retrieved:
        candidates = self.index.candidates(question, count, scope)
        if (mended := self._respell(question, candidates)) != question:
            question, candidates = mended, self.index.candidates(mended, count, scope)
        return Retrieved(question, ranked(question, candidates, self.reranker), scope)

    def _respell(self, query: str, candidates: Sequence[Passage]) -> str:
        """Replaces a word that neither the reranker nor the index knows by one a single slip away in the candidates."""

        def mend(match: re.Match[str]) -> str:
            word = match[0]
            if self.reranker.count(word) == 1 or self.index.store.has_word(word):
                return word
            nearby = (each for passage in candidates for each in re.findall(r"[^\W\d_]+", passage.searchable))
            slips = (each for each in nearby if each[0].lower() == word[0] and OSA.distance(word, each.lower()) == 1)
            return next(slips, word)

        # A name that differs by one letter is often another name, so capitalised words stay as typed.
        return re.sub(r"(?<![\w/.-])[a-z]{5,}\b(?![/.]\w)", mend, query)
