"""Search by keyword: the terms that SQLite's full-text table holds, and BM25 over them at a bounded cost."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, combinations
from unicodedata import normalize

from qa.index.database import FORMAT, Database
from qa.text import UNSPACED, is_content

MOST_SCORED = 20_000
"""Texts for one query. Scoring is what takes the time, and in a large collection a common word is in very many."""

_RUN = re.compile(f"[{UNSPACED}]+")
_OPTIONAL = re.compile("[\u00ad\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u0640\u064b-\u065f\u0670\u200d\u2060]")
"""Accents, Hebrew and Arabic vowel points, and marks that only guide the layout of a word."""


def indexed_form(text: str, format: int = FORMAT) -> str:
    """One spelling for each word, with the scripts that have no spaces split into overlapping pairs of characters.

    Deleting a text from the keyword table needs the very terms that were added, so this is part of the format.
    """
    if format > 1:
        text = normalize("NFC", _OPTIONAL.sub("", re.sub(r"[^\W\0-\x7f]", _plain, normalize("NFC", text))))
    return _RUN.sub(lambda run: " " + " ".join(run[0][i : i + 2] for i in range(max(1, len(run[0]) - 1))) + " ", text)


def _plain(found: re.Match[str]) -> str:
    """Superscripts and fractions stay as they are, as 10⁴ is not 104."""
    return normalize("NFKD", found[0]).casefold() if found[0].isalpha() or found[0].isdecimal() else found[0]


def phrases_of(query: str, format: int) -> list[str]:
    """The words to look for. Each is quoted, so nothing in it is read as syntax."""
    words = re.findall(r"[^\W_]+", indexed_form(normalize("NFC", query), format))
    return [f'"{word}"' for word in dict.fromkeys([w for w in words if is_content(w)] or words)]


@dataclass(frozen=True)
class Scope:
    """The texts to search: how many there are, and a condition on `rowid` that picks them, with its values."""

    size: int
    condition: str = "1"
    values: tuple[object, ...] = ()


def search(database: Database, query: str, count: int, scope: Scope, total: int) -> list[int]:
    """The ids of the texts that BM25 ranks highest, of a collection with about `total`."""
    if not (phrases := phrases_of(query, database.format)):
        return []
    matches = [_any(phrases)]
    if scope.size > MOST_SCORED:
        matches = list(_narrowed({each: _share(database, each, total) * scope.size for each in phrases}))
    statement = f"""SELECT id, score FROM (SELECT rowid AS id, bm25(keywords) AS score FROM keywords
        WHERE keywords MATCH ? AND {scope.condition} LIMIT ?) ORDER BY score, id LIMIT ?"""
    limit = max(2 * MOST_SCORED, count)
    # A text that several queries find has its whole score from the one that names most of its words.
    found = [row for match in matches for row in database.rows(statement, match, *scope.values, limit, count)]
    return list(dict.fromkeys(text_id for text_id, _ in sorted(found, key=lambda row: (row[1], row[0]))))[:count]


def _any(phrases: Sequence[str]) -> str:
    return f"({' OR '.join(phrases)})"


def _share(database: Database, phrase: str, total: int) -> float:
    """The share of texts that hold the phrase. That of a common one is judged by how soon its matches come."""
    statement = "SELECT count(*), max(rowid) FROM (SELECT rowid FROM keywords WHERE keywords MATCH ? LIMIT ?)"
    ((found, last),) = database.rows(statement, phrase, MOST_SCORED)
    return float(found / (last if found == MOST_SCORED else total))


def _narrowed(holders: dict[str, float]) -> Iterator[str]:
    """Queries for the texts that can score well: those with a rare phrase, or with several common ones."""
    ordered = sorted((each for each in holders if holders[each]), key=holders.__getitem__)
    split = sum(sofar <= MOST_SCORED for sofar in accumulate(holders[each] for each in ordered))
    rare, common = ordered[:split], ordered[split:]
    if rare:
        yield _any(rare)
    if rare and common:
        yield f"{_any(rare)} AND {_any(common)}"
    for pair in combinations(common[:3], 2) if len(common) > 2 else ():
        yield " AND ".join([*pair, _any([each for each in common if each not in pair])])
    if common:
        yield " AND ".join(common[:2])
