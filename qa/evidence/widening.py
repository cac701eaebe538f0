"""Whole passages for a generator that is strong enough to use them, and the way back to the sentences it used."""

from collections.abc import Sequence
from dataclasses import replace

from qa.evidence.excerpts import Evidence, in_reading_order, sentences_of
from qa.index.records import Passage
from qa.question import Question
from qa.text import stems, terms

_PASSAGES = 4
_MOST_ADDED = 2


def widened(evidence: Evidence, candidates: Sequence[Passage]) -> Evidence:
    """The evidence's own passages come first, as the end of a prompt is cut if it does not fit."""
    own = [each.passage for each in (*evidence.excerpts, *evidence.rivals)]
    others = [each for each in candidates if all(each.searchable != one.searchable for one in own)]
    return replace(evidence, context=tuple(dict.fromkeys([*own, *others[: max(0, _PASSAGES - len(set(own)))]])))


def grounded(evidence: Evidence, answer: str, question: Question) -> Evidence:
    """Adds the sentences of the wider passages that hold what the answer says beyond the evidence, to be cited."""
    sentences = [each for passage in evidence.context for each in sentences_of(passage)]
    excerpts, said = list(evidence.excerpts), terms(answer)
    for _ in range(_MOST_ADDED if sentences else 0):
        missing = said - question.terms - stems(" ".join(each.text for each in excerpts))
        best = max(sentences, key=lambda each: len(missing & stems(each.text)) + 0.4 * len(said & stems(each.text)))
        if not missing & stems(best.text):
            break
        excerpts.insert(0, best)
    if len(excerpts) == len(evidence.excerpts):
        return evidence
    # An answer that leaves the reader's span out is decided elsewhere, and is cited from there first.
    focus = evidence.focus if terms(evidence.proposal) & said else excerpts[-len(evidence.excerpts) - 1]
    return replace(evidence, excerpts=in_reading_order(excerpts), focus=focus)
