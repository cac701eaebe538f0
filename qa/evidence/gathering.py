"""Chooses how to gather evidence, by the kind of question and by what the search found."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from qa.evidence import facts, hops, summaries, tables
from qa.evidence.excerpts import Coverage, Evidence, sentences_of
from qa.evidence.explanations import defines, explanation_evidence
from qa.evidence.foreign import closest_sentence, foreign_evidence
from qa.evidence.rankings import asks_for_ranking, ranking_evidence
from qa.evidence.sections import heading_match, steps_evidence
from qa.evidence.verdicts import verdict_evidence
from qa.index.records import Passage
from qa.language import ENGLISH_ONLY, is_english
from qa.models.encoders import Entailer, Reader
from qa.question import Question
from qa.retrieval import Retriever, is_foreign
from qa.settings import Models
from qa.text import terms

_OFF_TOPIC = -10.5
"""The reranker gives about -11 to a passage that has nothing to do with the question."""
_READER_SURE = 1.0
_CLEAR_LEAD = 4.0


def _names_a_section(question: Question, passages: Sequence[Passage]) -> bool:
    """ "What are the house rules?" is answered by all that stands under "House rules"."""
    asks_for_several = question.kind in ("list", "topic") or question.text.lower().startswith("what are")
    below_title = (each for each in passages[:3] if each.heading != each.title and not each.cells)
    return asks_for_several and any(heading_match(question, each) >= 0.75 for each in below_title)


def why_missing(question: Question, polyglot: str | None) -> tuple[str, ...]:
    """What a user could do about a question that found no evidence, if anything."""
    if not (polyglot or is_english(question.text)):
        return (ENGLISH_ONLY,)
    if question.kind == "summary":
        return ("To summarise a document, name its file or limit the question to it.",)
    return ()


@dataclass(frozen=True)
class Gatherer:
    retriever: Retriever
    models: Models

    @property
    def reader(self) -> Reader:
        return Reader.load(self.models.reader)

    def entailer(self) -> Entailer:
        """Few answers need it, so it is loaded only when one does."""
        return Entailer.load(self.models.entailer)

    def search(self, question: Question, paths: Sequence[str] | None) -> tuple[Question, list[Passage]]:
        """The question with its typing mistakes mended, and the passages for it."""
        query, passages = self.retriever.retrieve(question.query, paths)
        for typed, meant in zip(question.query.split(), query.split(), strict=True):
            if typed != meant:
                question = replace(question, text=question.text.replace(typed, meant))
        return question, passages

    def gather(self, question: Question, passages: Sequence[Passage], paths: Sequence[str] | None) -> Evidence | None:
        """None if evidence is plainly missing."""
        index, reranker = self.retriever.index, self.retriever.reranker
        if not passages:
            return None
        if question.kind == "summary":
            documents = summaries.meant_documents(question, index, paths, passages)
            if documents is not None:
                few = len(documents) <= summaries.MOST_DOCUMENTS
                return summaries.summary_evidence(documents, index) if few else None
        if not is_english(question.text) or is_foreign(passages[0]):
            polyglot = self.retriever.polyglot
            return foreign_evidence(question, passages, polyglot) if polyglot else closest_sentence(question, passages)
        if passages[0].score < _OFF_TOPIC and paths is None:
            return None
        if question.kind == "yes_no":
            return verdict_evidence(question, passages, reranker, self.entailer())
        if question.kind == "steps" or _names_a_section(question, passages):
            return steps_evidence(question, passages, index.store)
        if question.kind == "comparison":
            passages = self._with_both_sides(question, passages, paths)
        if question.kind in ("fact", "definition", "reason") or (question.kind == "topic" and passages[0].cells):
            evidence = self._short(question, passages, paths)
            if evidence:
                return evidence
        return explanation_evidence(question, passages, reranker, index.store)

    def _short(self, question: Question, passages: Sequence[Passage], paths: Sequence[str] | None) -> Evidence | None:
        """A span or a cell. None if the question needs whole sentences."""
        readings = facts.read(question, passages, self.reader, self.retriever.reranker)
        if evidence := self._from_table(question, passages, readings):
            return evidence
        if not readings:
            return None
        best = readings[0]
        if question.kind != "fact" and best.margin < _READER_SURE:
            return None
        # A term that many passages speak of leaves the reader torn, though any sentence that defines it will do.
        torn = len(readings) > 1 and best.score - readings[1].score < _CLEAR_LEAD
        if question.kind == "definition" and (torn or not defines(question, best.span.widened())):
            sentences = (each for passage in passages[:4] for each in sentences_of(passage))
            if any(defines(question, each) for each in sentences):
                return None
        if best.span.is_in_list and re.search(r"\b(?:are|were)\b", question.text) and question.expects is None:
            return None
        start = hops.first_hop(question, readings)
        first, second = start.span.passage, hops.link(question, start, passages, self.retriever, paths)
        joined = second and hops.read_together(question, first, second, self.reader, self.retriever)
        if joined and joined[0].margin > best.margin - 2:
            other = second if joined[0].span.passage == first else first
            rest = [each for each in readings if each.span.passage not in (first, second)]
            return facts.fact_evidence(question, [joined[0], *rest], passages, other)
        return facts.fact_evidence(question, readings, passages)

    def _from_table(
        self,
        question: Question,
        passages: Sequence[Passage],
        readings: Sequence[facts.Reading],
    ) -> Evidence | None:
        """A row wins over prose by being more relevant, or by naming more of the question."""
        rows = [passage for passage in passages if passage.cells]
        if not rows or question.kind == "reason":
            return None
        ranked = tables.cells(question, rows, readings)
        row, coverage = ranked[0].row, Coverage(question.terms, passages)
        prose = next((each for each in readings if not each.span.passage.cells), None)
        if prose and prose.span.passage.score > rows[0].score - 2:
            ahead = coverage(row.text) - coverage(prose.span.widened().text)
            if ahead + 0.03 * (rows[0].score - prose.span.passage.score) - 0.03 * prose.margin < 0:
                return None
        elif not prose and not passages[0].cells:
            return None
        if asks_for_ranking(question, row):
            table = self.retriever.index.store.passages(row.document, row.section)
            if table and (evidence := ranking_evidence(question, table, passages)):
                return evidence
            return replace(tables.table_evidence(question, ranked, readings, passages), computed=True)
        if question.kind == "definition" and question.terms <= terms(row.cells[0][1]):
            return None
        return tables.table_evidence(question, ranked, readings, passages)

    def _with_both_sides(
        self, question: Question, passages: Sequence[Passage], paths: Sequence[str] | None
    ) -> list[Passage]:
        """Puts the best passage for each thing compared among the first, as one search may find only one of them."""
        leading = list(passages[:2])
        for side in question.compared:
            found = self.retriever.retrieve(f"what is {side}", paths, 6)[1][:1]
            if found and all(found[0].searchable != each.searchable for each in leading):
                leading.append(replace(found[0], score=min(found[0].score, passages[0].score) - 1))
        return leading + [p for p in passages if all(p.searchable != each.searchable for each in leading)]
