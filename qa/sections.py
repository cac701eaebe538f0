"""A passage among its neighbours."""

from dataclasses import replace
from itertools import pairwise

from qa.index.index import Index
from qa.index.records import Passage
from qa.sentences import Sentence, runs, sentences_of

_LONGEST_SECTION = 200
"""Passages. No more of a section is looked at to find a passage's neighbours."""
_SMALL_TABLE = 900
"""Characters."""


class Sections:
    """Passages seen in their sections, each of which is read once."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._sections: dict[tuple[str, int], list[Passage]] = {}
        self._sentences: dict[Passage, list[Sentence]] = {}

    def _around(self, passage: Passage) -> tuple[list[Passage], list[Passage]]:
        key = passage.document, passage.section
        if key not in self._sections:
            self._sections[key] = self._index.store.passages(*key, limit=_LONGEST_SECTION)
        section = self._sections[key]
        if (stored := replace(passage, score=0)) not in section:
            return [], []
        return section[: section.index(stored)], section[section.index(stored) + 1 :]

    def sentences(self, passage: Passage) -> list[Sentence]:
        if passage not in self._sentences:
            self._sentences[passage] = sentences_of(passage, () if passage.cells else self._around(passage)[0])
        return self._sentences[passage]

    def beside(self, passage: Passage) -> list[Passage]:
        """The passages on either side of it, and the rest of a list or of code that runs on from those."""
        before, after = ([], []) if passage.cells else self._around(passage)
        found = before[-1:] + after[:1]
        for pair in pairwise(after[:3]):
            first, second = map(self.sentences, pair)
            if not (first and second) or len(runs([first[-1], second[0]])) > 1:
                break
            found.append(pair[1])
        return found

    def table_of(self, row: Passage) -> list[Passage]:
        """The other rows, if it is one of a small table, as a question may compare them all."""
        before, after = self._around(row) if row.cells else ([], [])
        return before + after if sum(len(each.text) for each in before + after) < _SMALL_TABLE else []
