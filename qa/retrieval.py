"""Finds the passages that bear on a question: hybrid search, then reranking."""

import re
from collections.abc import Sequence
from dataclasses import replace

from qa.errors import InputError
from qa.index.index import Index, Only
from qa.index.records import Passage
from qa.language import is_english
from qa.models.encoders import Reranker
from qa.question import checked
from qa.settings import preset_for
from qa.text import share, stems, terms

_CANDIDATES = 16


def is_foreign(passage: Passage) -> bool:
    return not (passage.cells or is_english(passage.text))


class Retriever:
    def __init__(self, index: Index, reranker: str | None = None, *, preset: str | None = None) -> None:
        """Without a preset, it takes the one that the index was made for."""
        chosen = preset_for(preset, index.embedder_name)
        self.index, self._reranker, self.polyglot = index, reranker or chosen.models.reranker, chosen.polyglot

    @property
    def reranker(self) -> Reranker:
        return Reranker.load(self._reranker)

    def search(self, query: str, k: int = 5, only: Only = None) -> list[Passage]:
        """The `k` best passages, best first."""
        query = checked(query, "query")
        if not isinstance(k, int) or k < 1:
            raise InputError(f"The number of passages must be a whole number, 1 or more, not {k!r}.")
        self.index.require_passages()
        return self.retrieve(query, self.index.select(only), max(k, _CANDIDATES))[1][:k]

    def retrieve(self, query: str, paths: Sequence[str] | None, count: int = _CANDIDATES) -> tuple[str, list[Passage]]:
        """The query with its typing mistakes mended, and the candidates for it, best first."""
        candidates = self.index.candidates(query, count, paths)
        if self.polyglot and (not is_english(query) or any(map(is_foreign, candidates))):
            ranked = self.rerank(query, candidates, Reranker.load(self.polyglot))
            if not is_english(query) or is_foreign(ranked[0]):
                return query, ranked
            return query, self.rerank(query, [each for each in candidates if not is_foreign(each)], self.reranker)
        if not is_english(query):
            # The reranker's opinion of text that it cannot read is noise, so shared words decide.
            scored = [replace(p, score=share(terms(query), stems(p.searchable))) for p in candidates]
            return query, sorted(scored, key=lambda passage: -passage.score)
        if (mended := self._respell(query, candidates)) != query:
            query, candidates = mended, self.index.candidates(mended, count, paths)
        return query, self.rerank(query, candidates, self.reranker)

    def rerank(self, query: str, passages: Sequence[Passage], reranker: Reranker) -> list[Passage]:
        scores = reranker.score(query, [passage.searchable for passage in passages])
        scored = [replace(passage, score=score) for passage, score in zip(passages, scores, strict=True)]
        return sorted(scored, key=lambda passage: -passage.score)

    def _respell(self, query: str, candidates: Sequence[Passage]) -> str:
        """Replaces a word that neither the reranker nor the index knows by one a single slip away in the candidates."""

        def mend(match: re.Match[str]) -> str:
            word = match[0].lower()
            if self.reranker.count(word) == 1 or self.index.store.has_word(word):
                return match[0]
            nearby = (each for passage in candidates for each in re.findall(r"[^\W\d_]+", passage.searchable))
            return next((each for each in nearby if _one_slip_apart(word, each.lower())), match[0])

        # A name that differs by one letter is often another name, so capitalised words stay as typed.
        return re.sub(r"\b[a-z]{5,}\b", mend, query)


def _one_slip_apart(typed: str, word: str) -> bool:
    """One letter added, dropped or changed, or two neighbours swapped, after the first."""
    if abs(len(typed) - len(word)) > 1 or typed[0] != word[0] or typed == word:
        return False
    same = next((i for i, (a, b) in enumerate(zip(typed, word, strict=False)) if a != b), min(len(typed), len(word)))
    a, b = typed[same:], word[same:]
    return a[1:] == b or a == b[1:] or a[1:] == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])
