"""Evidence from a table: the cell whose row and column the question names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from qa.evidence.disputes import disputing
from qa.evidence.excerpts import Coverage, Evidence, Excerpt
from qa.evidence.facts import Reading
from qa.index.records import Passage
from qa.question import Question
from qa.text import share, stems, terms

_FILLER = terms("amount value number figure company table name")
_ARITHMETIC = terms("average mean sum combined altogether difference change increase decrease ratio growth")
_FIGURE = re.compile(r"(?P<sign>[-−–(])?[\s$€£¥]*(?P<inner>[-−(])?\s*(?P<digits>\d[\d,]*(?:\.\d+)?|\.\d+)")


@dataclass(frozen=True)
class Cell:
    row: Passage
    column: str
    value: str
    score: float

    @property
    def excerpt(self) -> Excerpt:
        written = f"{self.column}: {self.value}" if self.column else self.value
        end = self.row.text.rfind(written) + len(written)
        return Excerpt(self.row, end - len(self.value), end) if written in self.row.text else Excerpt.whole(self.row)


def figure(value: str) -> float | None:
    """The number in a cell that holds one and little else. Accountants' brackets make it negative."""
    found = _FIGURE.search(value)
    if not found or len(re.findall(r"\w", value[: found.start()] + value[found.end() :])) > 8:
        return None
    if re.search(r"[^\W\d]", re.sub(r"^[A-Z]{1,3}(?=[\s$])", "", value[: found.start() + 1])):
        return None
    digits = found["digits"].rstrip(",")
    digits = digits.replace(",", ".") if re.fullmatch(r"\d+,\d{1,2}", digits) else digits.replace(",", "")
    return float(digits) * (-1 if found["sign"] or found["inner"] else 1)


def row_match(asked: set[str], row: Passage, skip: int | None = None) -> float:
    """How well the cells of a row, bar one, name what was asked. Other words in its label count against it."""
    score, used = 0.0, set[str]()
    for index, (column, value) in enumerate(row.cells):
        words = terms(value)
        found = (words & asked) - used
        if index == skip or not found or (index and share(words, asked) < 0.5 and len(found) < 2):
            continue
        score += len(found) + 0.5 * len(terms(column) & asked) * bool(index) - 0.3 * min(len(words - asked), 5)
        used |= found
    columns = {word for column, _ in row.cells for word in terms(column)}
    return score + 0.7 * len((stems(row.text) - columns - used) & asked - _value_terms(row))


def _value_terms(row: Passage) -> set[str]:
    return {word for _, value in row.cells for word in stems(value)}


def cells(question: Question, rows: Sequence[Passage], readings: Sequence[Reading]) -> list[Cell]:
    """Every cell of the rows, best first. The reader breaks ties, and finds columns that are asked in other words."""
    asked, found = question.terms, []
    for row in rows:
        read = [reading for reading in readings if reading.span.passage == row]
        for index, (column, value) in enumerate(row.cells):
            names, cell = terms(column), Cell(row, column, value, 0)
            score = row_match(asked, row, index) + 0.15 * row.score
            score += 1.2 * len(names & asked) - 0.15 * min(len(names - asked), 4)
            if terms(value) and terms(value) <= asked:
                score -= 3
            if index == 0 and not names & asked:
                score -= 1
            if question.expects in ("number", "time") and not re.search(r"\d", value):
                score -= 1
            if any(each.span.overlaps(cell.excerpt) and len(each.span.text) < 2 * len(value) + 9 for each in read):
                score += 0.6
            found.append(Cell(row, column, value, score - 0.01 * index))
    return sorted(found, key=lambda cell: -cell.score)


def table_evidence(
    question: Question, ranked: Sequence[Cell], readings: Sequence[Reading], candidates: Sequence[Passage]
) -> Evidence:
    best = ranked[0]
    asked = question.terms - (_FILLER - stems(best.row.text))
    coverage = Coverage(asked, candidates)
    others = [cell for cell in ranked if cell.value != best.value]
    label = terms(best.row.cells[0][1])
    named = " ".join([best.row.lead, best.column, _without_other_columns(best)])
    signals = {
        "relevance": best.row.score,
        "cell_lead": min([3.0, *(best.score - cell.score for cell in others)]),
        "covered": coverage(named),
        "label_asked": max(
            share(label, asked), share(terms(best.column), asked) * (best.value == best.row.cells[0][1])
        ),
        "column_asked": bool(terms(best.column) & asked) or sum(bool(each) for each, _ in best.row.cells) < 2,
        "reader_margin": max([-8.0, *(min(8.0, each.margin) for each in readings if each.span.overlaps(best.excerpt))]),
        "reader_agrees": any(each.span.overlaps(best.excerpt) for each in readings[:1]),
        "computed": 0,
    }
    close = [cell.excerpt for cell in others if cell.score > best.score - 0.5 and cell.column == best.column]
    rivals = disputing(question, best.excerpt, close, coverage)
    needs_arithmetic = bool((asked & _ARITHMETIC) - stems(named))
    return Evidence("table", (Excerpt.whole(best.row),), signals, best.value, best.excerpt, rivals, needs_arithmetic)


def _without_other_columns(cell: Cell) -> str:
    """The row's text, less the figures in other columns and those columns' names, which would hide a wrong column."""
    text = cell.row.text
    for column, value in cell.row.cells:
        if column != cell.column and figure(value) is not None:
            text = text.replace(f"{column}: {value}", value)
    return text
