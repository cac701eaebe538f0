"""Evidence for a question or a passage that is not in English."""

import re
from collections.abc import Sequence
from dataclasses import replace

from qa.evidence import facts
from qa.evidence.excerpts import Coverage, Evidence, Excerpt, sentences_of
from qa.index.records import Passage
from qa.models.encoders import Reranker, Spotter
from qa.question import Question

_WANTS_SENTENCES = re.compile(
    r"(?i)^\W*(?:ist|sind|kann|darf|dürfen|muss|müssen|gibt|est-ce|puis-je|peut-on|faut-il|puedo|se puede|posso"
    r"|wie (?:\w+ (?:ich|man)\b)|comment (?:faire|puis|\w+er\b)|cómo (?:puedo|se)|come (?:posso|si))\b"
    r"|吗\W*$|是否|^(?:如何|怎么|怎样)"
)
"""Questions for a yes, a no or a procedure, which a few words cannot answer."""


def closest_sentence(question: Question, passages: Sequence[Passage]) -> Evidence:
    """Where no model can read the language: the sentence that shares most words with the question."""
    coverage = Coverage(question.terms, passages)
    best = max((each for passage in passages for each in sentences_of(passage)), key=lambda each: coverage(each.text))
    signals = {"covered": coverage(best.text), "passage_covered": coverage(best.passage.searchable)}
    return Evidence("foreign", (best,), signals)


def foreign_evidence(question: Question, passages: Sequence[Passage], polyglot: str) -> Evidence | None:
    """A span as for an English fact, or its whole sentence if the question needs one."""
    readings = facts.read(question, passages, Spotter.load(polyglot), Reranker.load(polyglot))
    if not readings:
        return None
    evidence = facts.fact_evidence(question, readings, passages)
    span = readings[0].span
    if question.kind in ("yes_no", "steps", "explanation") or _WANTS_SENTENCES.search(question.text):
        span = span.widened(after=question.kind == "steps")
    inner = re.search(r"(?s)[^\s,;:，；：。、].*(?<![\s,;:，；：、])|\S", span.text)
    span = Excerpt(span.passage, span.start + inner.start(), span.start + inner.end()) if inner else span
    excerpts = (span,) if len(span.text) > len(evidence.excerpts[0].text) else evidence.excerpts
    return replace(evidence, route="foreign", excerpts=excerpts, proposal=span.text, focus=span)
