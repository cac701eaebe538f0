"""Evidence for a short fact: the reader's best span, and the sentences around it."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from qa.evidence.disputes import disputing
from qa.evidence.excerpts import Coverage, Evidence, Excerpt, in_reading_order, lead_over, sentences_of
from qa.index.records import Passage
from qa.models.encoders import Reader, Reranker, Span
from qa.question import Question
from qa.text import WORD, share, stems, terms

_READ = 4
_READ_WITHIN = 7
"""Reranker logits. A passage further behind the best one next to never wins, and reading it takes time."""
_PLAUSIBLE = 0.15
"""A span with this share of the best one's probability is joined to it."""
_WIDEST = 420
"""Characters of evidence around a span. Prompt length is the main cost of an answer."""
_TIME = re.compile(
    r"\d|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|after|before|when|during|while|once|until|ago|each|every)"
    r"|(?:day|week|month|year|century|night|morning|evening|winter|summer|spring|autumn|time)",
    re.IGNORECASE,
)
_AMOUNT = re.compile(r"\b(?:half|dozen|hundred|thousand|million|billion|twice|once|\w+teen|\w+ty|few|several|an? \w+)")


@dataclass(frozen=True)
class Reading:
    """The reader's best span in one passage."""

    span: Excerpt
    margin: float
    share: float
    """The reader's probability of this span or one that overlaps it."""
    exact: float
    """The reader's probability of this very span."""
    fit: float
    """The reranker's score for the span's sentence alone."""

    @property
    def score(self) -> float:
        return self.span.passage.score + 0.7 * self.margin + 0.3 * self.fit


def read(question: Question, passages: Sequence[Passage], reader: Reader, reranker: Reranker) -> list[Reading]:
    """A reading of each of the best passages, best first."""
    chosen = [passage for passage in passages[:_READ] if passage.score > passages[0].score - _READ_WITHIN]
    found = reader.read(question.text, [(passage.searchable, len(passage.lead)) for passage in chosen])
    return rank(question, [(p, spans, len(p.lead)) for p, spans in zip(chosen, found, strict=True)], reranker)


def rank(question: Question, found: Sequence[tuple[Passage, list[Span], int]], reranker: Reranker) -> list[Reading]:
    """Takes each passage with its spans, and the offset at which its text began in what the reader was given."""
    best = []
    for passage, spans, offset in found:
        placed = [(_whole_words(passage, span.start - offset, span.end - offset), span) for span in spans]
        # A span that only repeats the question answers nothing, unless the question offers a choice.
        telling = [each for each in placed if question.offers_choice or stems(each[0].text) - stems(question.text)]
        if telling:
            # A span of the kind that was asked for wins over one that the reader finds up to twenty times likelier.
            excerpt, span = max(telling, key=lambda each: each[1].margin + 1.5 * _is_expected(question, each[0].text))
            near = [(each, other.share) for each, other in placed if each.overlaps(excerpt)]
            best.append((_completed(near), span, sum(chance for _, chance in near)))
    fits = reranker.score(question.text, [excerpt.widened().text for excerpt, _, _ in best])
    readings = [
        Reading(excerpt, span.margin, overlapping, span.share, fit)
        for (excerpt, span, overlapping), fit in zip(best, fits, strict=True)
    ]
    return sorted(readings, key=lambda reading: -reading.score)


def _completed(spans: Sequence[tuple[Excerpt, float]]) -> Excerpt:
    """All that the plausible spans cover in one sentence, with a bracket that qualifies it.

    An answer cut short is worse than a longer one, but a span that runs into the next sentence has lost its way.
    """
    kept = [each for each in spans if len(each[0].sentences()) == 1] or spans[:1]
    best, its_chance = max(kept, key=lambda each: each[1])
    joined = [each for each, chance in kept if chance >= _PLAUSIBLE * its_chance and each.overlaps(best)]
    passage, start, end = best.passage, min(each.start for each in joined), max(each.end for each in joined)
    left_open = passage.text.count("(", start, end) > passage.text.count(")", start, end)
    bracket = re.match(r"[^()]{0,40}\)" if left_open else r" ?\([^()]{1,45}\)| ?\[[^]]{0,30}%\]", passage.text[end:])
    return Excerpt(passage, start, end + (bracket.end() if bracket else 0))


def _whole_words(passage: Passage, start: int, end: int) -> Excerpt:
    for word in WORD.finditer(passage.text):
        start = word.start() if word.start() < start < word.end() else start
        end = word.end() if word.start() < end < word.end() else end
    return Excerpt(passage, start, end)


def fact_evidence(
    question: Question, readings: Sequence[Reading], candidates: Sequence[Passage], linked: Passage | None = None
) -> Evidence:
    """`linked` is a second passage that the question also needs."""
    best, coverage = readings[0], Coverage(question.terms, candidates)
    span, passage = best.span, best.span.passage
    excerpts = [_surroundings(span, coverage)]
    if linked:
        told = excerpts[0].text
        excerpts.append(max(sentences_of(linked), key=lambda each: coverage(f"{told} {each.text}")))
    agreeing = [each for each in readings[1:] if share(terms(span.text), terms(each.span.text)) >= 0.5]
    behind = [best.score - each.score for each in readings[1:] if each not in agreeing]
    signals = {
        "relevance": passage.score,
        "relevance_lead": lead_over(passage, candidates),
        "sentence_fit": best.fit,
        "reader_margin": max(-8.0, min(12.0, best.margin)),
        "reader_share": best.share,
        "reader_exact": best.exact,
        "rival_lead": min([10.0, *behind]),
        "agreeing": len(agreeing),
        "covered": coverage(" ".join(each.passage.lead + each.text for each in excerpts)),
        "passage_covered": coverage(passage.searchable + (linked.searchable if linked else "")),
        "span_length": math.log(1 + len(span.text.split())),
        "question_length": math.log(1 + len(question.terms)),
        "expected_kind": _is_expected(question, span.text),
        "linked": linked is not None,
    }
    rivals = disputing(question, span, (each.span for each in readings[1:] if each.margin > 0), coverage)
    return Evidence("fact", in_reading_order(excerpts[::-1]), signals, span.text, span, rivals)


def _surroundings(span: Excerpt, coverage: Coverage) -> Excerpt:
    """The span's sentence, with a neighbour if that holds more of what was asked."""
    chosen = span.widened()
    for wider in (chosen.widened(before=1), chosen.widened(after=1)):
        needed = wider.start < chosen.start and chosen.looks_back
        if len(wider.text) <= _WIDEST and (needed or coverage(wider.text) > coverage(chosen.text) + 0.15):
            return wider
    spare = max(60, (_WIDEST - len(span.text)) // 2)
    if len(chosen.text) <= _WIDEST:
        return chosen
    return _whole_words(span.passage, max(chosen.start, span.start - spare), min(chosen.end, span.end + spare))


def _is_expected(question: Question, answer: str) -> float:
    """1 if the answer is of the kind that the question asks for, -1 if it is not, 0 if the question does not say."""
    if question.expects is None:
        return 0
    found = {
        "number": any(each[:1].isdigit() for each in stems(answer)) or _AMOUNT.search(answer.lower()),
        "time": _TIME.search(answer),
        "name": answer != answer.lower(),
    }
    return 1 if found[question.expects] else -1
