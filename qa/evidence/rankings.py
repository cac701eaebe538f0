"""Evidence for "which is the largest": figures are compared by arithmetic, which small models get wrong."""

import re
from collections.abc import Sequence

from qa.evidence.excerpts import Coverage, Evidence, Excerpt
from qa.evidence.tables import figure, row_match
from qa.index.records import Passage
from qa.question import Question
from qa.text import share, stem, stems, terms

_UP = (
    "highest higher largest larger greatest greater biggest bigger most more maximum exceed exceeded exceeds above over"
)
_UP += " fastest faster longest longer newest newer latest heaviest heavier"
_DOWN = "lowest lower smallest smaller least less fewest fewer minimum below under slowest slower shortest shorter"
_DOWN += " cheapest cheaper earliest earlier lightest lighter"
_DIRECTION = re.compile(rf"\b(?:(?P<up>{_UP.replace(' ', '|')})|{_DOWN.replace(' ', '|')})\b")
_LIMIT = re.compile(r"\b(?:than|exceed(?:s|ed)?|above|over|below|under) (?P<limit>[-(]?[$€£]?-?\d[\d,.]*)")
_PLACES = {"second": 1, "third": 2}
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")

_Entry = tuple[str, float, Passage]
"""A name that could be the answer, its figure, and the row that holds it."""


def asks_for_ranking(question: Question, row: Passage) -> bool:
    """A word such as "maximum" that is part of the table's own labels asks for no comparison."""
    wording = question.text.lower()
    labels = stems(row.text)
    directions = (found for found in _DIRECTION.finditer(wording) if stem(found[0]) not in labels)
    return bool(re.search(r"\b(?:which|who|what (?:\w+ )?(?:year|has|had))\b|^what is the \w+est\b", wording)) and any(
        directions
    )


def ranking_evidence(question: Question, table: Sequence[Passage], candidates: Sequence[Passage]) -> Evidence | None:
    """Compares along the row that the question names or, if it names a column, down that column."""
    wording, asked = question.text.lower(), question.terms
    direction = list(_DIRECTION.finditer(wording))[-1]
    scores = {passage.start: passage.score for passage in candidates if passage.document == table[0].document}
    row = max(table, key=lambda each: row_match(asked, each) + 0.15 * scores.get(each.start, -10))
    by_period = re.search(r"\b(?:which|what) (?:\w+ )?(?:year|quarter|month|period)", wording)
    named = [each for each in table if terms(each.cells[0][1]) and terms(each.cells[0][1]) <= asked]
    across = (by_period and figure(row.cells[0][1]) is None) or (len(named) == 1 and " than " not in wording)
    entries = _along(row, asked) if across else _down(named if len(named) > 1 else table, asked, direction[0])
    if len(entries) < 2:
        return None
    entries.sort(key=lambda entry: entry[1], reverse=bool(direction["up"]))
    if (found := _LIMIT.search(wording)) and (limit := figure(found["limit"])) is not None:
        winners = [entry for entry in entries if (entry[1] > limit if direction["up"] else entry[1] < limit)]
    else:
        place = next((place for word, place in _PLACES.items() if f"{word} {direction[0]}" in wording), 0)
        winners = [entry for entry in entries[place:] if entry[1] == entries[place][1]]
    if not winners:
        return None
    names = list(dict.fromkeys(name for name, _, _ in winners))
    rows = list(dict.fromkeys(entry[2] for entry in winners))[:5]
    signals = {
        "relevance": max(scores.values()),
        "cell_lead": 0,
        "covered": Coverage(asked - terms(f"{direction[0]} year"), candidates)(rows[0].searchable),
        "label_asked": share(terms(row.cells[0][1]), asked) if across else 1,
        "column_asked": 1,
        "reader_margin": 0,
        "reader_agrees": 1,
        "computed": 1,
    }
    proposal = ", ".join(names[:12]) + (f" and {len(names) - 12:,} more" if len(names) > 12 else "")
    return Evidence("table", tuple(map(Excerpt.whole, rows)), signals, proposal, computed=True)


def _along(row: Passage, asked: set[str]) -> list[_Entry]:
    """The row's figures in the columns that fit the question best, each named by its year if it has one."""
    found = [(column, number) for column, value in row.cells[1:] if (number := figure(value)) is not None]
    dated = [each for each in found if len(_YEAR.findall(each[0])) == 1] if "year" in asked else []
    entries: dict[str, _Entry] = {}
    for column, number in sorted(dated or found, key=lambda each: -len(terms(each[0]) & asked)):
        name = _YEAR.findall(column)[0] if dated else column
        entries.setdefault(name, (name, number, row))
    return list(entries.values())


def _down(table: Sequence[Passage], asked: set[str], direction: str) -> list[_Entry]:
    """The figures of the column that fits the question best, each named by its row. Totals take no part."""
    implied = {"fast": "speed", "slow": "speed", "chea": "price cost", "newe": "year built", "heav": "weight"}
    asked = asked | terms(implied.get(direction[:4], ""))
    columns = dict.fromkeys(
        column for row in table[:50] for column, value in row.cells[1:] if figure(value) is not None
    )
    column = max(columns, key=lambda each: len(terms(each) & asked) - 0.01 * len(terms(each)), default=None)
    if column is None or (len(columns) > 1 and not terms(column) & asked):
        return []
    found = ((row, figure(dict(row.cells).get(column, ""))) for row in table)
    return [
        (row.cells[0][1], number, row)
        for row, number in found
        if number is not None and not re.match(r"(?i)(?:sub|grand )?total", row.cells[0][1])
    ]
