"""The signals from which a word's risk is fitted."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import fmean

from qa.grounding.facts import Binding, gives
from qa.grounding.sources import Sources
from qa.grounding.statements import ABOUT_ANSWERING, Statement, Word
from qa.grounding.support import Support
from qa.logistic import Signals
from qa.text import ITEM

_BRIEF = 60
"""Words, copied ones aside. A departure from the sources says more in a brief answer than in a long one."""


@dataclass(frozen=True)
class Doubt:
    """One ground for doubting `text[start:end]`: the name of the model that weighs it, and that model's signals."""

    start: int
    end: int
    kind: str
    signals: Signals


def doubts(supports: Sequence[Support], sources: Sources, question: Statement) -> Iterator[Doubt]:
    def is_novel(word: Word) -> bool:
        return _counts(word) and not (word.figure or sources.counts[word.stem] or word.stem in question.stems)

    pairs = {pair for each in (*sources.whole, question) for pair in pairwise(word.stem for word in each.words)}
    novelty = [sum(map(is_novel, e.claim.words)) / (1 + sum(map(_counts, e.claim.words))) for e in supports]
    open_novelty = [share * (1 - each.rest_entailed) for share, each in zip(novelty, supports, strict=True)]
    best_use = {tuple(e.match.chosen[:1]): e.match.coverage for e in sorted(supports, key=lambda e: e.match.coverage)}
    length = sum(len(each.claim.words) for each in supports if not each.copied)
    kind = "word" if length > _BRIEF else "brief"
    for index, support in enumerate(supports):
        if support.copied:
            continue
        words, match = support.claim.words, support.match
        novel = list(map(is_novel, words))
        copied = [pair in pairs for pair in pairwise(word.stem for word in words)] or [not novel[0]]
        of_claim = {
            "novelty": novelty[index],
            "open_novelty": open_novelty[index],
            "novel_words": math.log(1 + sum(novel)),
            "novelty_before": fmean(open_novelty[max(0, index - 2) : index] or [0]),
            "novelty_after": fmean(open_novelty[index + 1 : index + 3] or [open_novelty[index]]),
            "text_novelty": fmean(open_novelty),
            "copied_pairs": fmean(copied),
            "invents": any(not each.spelling for each in support.bindings),
            "coverage": match.coverage,
            "entailed": support.rest_entailed,
            "about_answering": min(3, sum(word.stem in ABOUT_ANSWERING for word in words)),
            "introduces": support.claim.text.endswith(":"),
            "asked_share": fmean(word.is_content and word.stem in question.stems for word in words),
            "length": math.log(len(words)),
            "source_is_taken": match.coverage < best_use[tuple(match.chosen[:1])],
            "last": 0 < index == len(supports) - 1,
            "item": bool(ITEM.match(support.claim.text)),
            "denies_sources": bool(support.claim.negations and support.claim.stems & ABOUT_ANSWERING),
            "log_entailed": math.log(support.rest_entailed + 1e-4),
            "exclaims": support.claim.text[-1] in "!?",
        }
        for place, word in enumerate(() if support.applied else words):
            own = {
                "open_novel": novel[place] * (1 - support.rest_entailed) * 10 / max(len(words), 7),
                "local_novelty": fmean(novel[max(0, place - 5) : place + 6]),
                "local_pairs": fmean(copied[max(0, place - 4) : place + 4]),
                "place": place / len(words),
            }
            yield Doubt(support.start + word.start, support.start + word.end, kind, of_claim | own)
        for doubt in (*_of_facts(support, sources, question), *_of_contradiction(support, sources)):
            yield (
                doubt if doubt.kind == "figure" else replace(doubt, signals={**doubt.signals, "long": length > _BRIEF})
            )


def _of_facts(support: Support, sources: Sources, question: Statement) -> Iterator[Doubt]:
    for binding in support.bindings:
        fact, corrected = binding.fact, support.corrected.get(binding.fact, 0)
        place = support.start + fact.start, support.start + fact.end
        if gives(question, support.claim, fact) and not binding.spelling:
            # The asker's own case is no invention, unless the sources say otherwise of the same thing.
            unborne = corrected > 0.5 or (bool(fact.figure) and support.entailed < 0.5)
            if unborne and not binding.compatible:
                yield Doubt(*place, "invented", {})
        elif not binding.spelling and _is_exact(support, binding):
            absent = [] if fact.figure else [word for word in fact.words if not sources.counts[word.stem]]
            first, last = (absent[0].start, absent[-1].end) if absent else (fact.start, fact.end)
            yield Doubt(support.start + first, support.start + last, "invented", {})
        elif binding.correction and not (support.applied and gives(question, support.claim, fact)):
            signals = {
                **binding.signals,
                "corrected": corrected,
                "corrected_lead": corrected * max(0, binding.lead),
                "entailed": support.entailed,
                "contradicted": support.alone.contradicted,
                "contradicted_lead": support.alone.contradicted * (binding.lead > -0.2),
                "asked": bool(gives(question, support.claim, fact)),
                "length": math.log(len(support.claim.words)),
            }
            yield Doubt(*place, "figure" if fact.figure else "name", signals)


def _is_exact(support: Support, binding: Binding) -> bool:
    """ "One of two ways" and an entailed "CEO" may be a choice of words. "$14" and "Carl Benz" are not."""
    fact, written = binding.fact, support.claim.text[binding.fact.start : binding.fact.end]
    if not fact.figure:
        return support.entailed < 0.9 or len(fact.words) > 1
    return not written.isalpha() or fact.figure.value > 12 or support.contradicted > 0.5


def _of_contradiction(support: Support, sources: Sources) -> Iterator[Doubt]:
    """The words in which a claim departs from a source that contradicts it."""
    if not support.match.chosen or support.entailed > 0.5:
        return
    claim, best = support.claim, sources.whole[support.match.chosen[0]]
    added = [] if best.negations else [word for word in claim.words[:-1] if word.is_negation]
    if support.match.coverage > 0.75 and not claim.stems & ABOUT_ANSWERING:
        yield from (Doubt(support.start + word.start, support.start + word.end, "negation", {}) for word in added)
    if support.contradicted < 0.5:
        return
    # Before a figure, a small word such as "under" tells as much as any.
    leading = [word for word, after in pairwise(claim.words) if after.figure]
    words = [word for word in claim.words if _counts(word) or word in leading]
    misplaced = [word for fact, chance in support.corrected.items() if chance > 0.5 for word in fact.words]
    strange = added + [word for word in words if word.stem not in best.stems]
    shared = {places[-1][0] for root, places in best.terms.items() if root in claim.terms}
    # A claim that drops a negation, or joins words of two clauses, is wrong as a whole.
    whole = not strange or best.negations > claim.negations or (len(shared) > 1 and not added and len(words) < 6)
    signals = {
        "contradicted": -math.log(1.001 - support.contradicted),
        "by_best": support.alone.contradicted,
        "coverage": support.match.coverage,
        "similarity": support.match.similarity,
        "about_answering": bool(claim.stems & ABOUT_ANSWERING),
        "misplaced": bool(misplaced),
        "strange_words": math.log(1 + len(strange)),
        "length": math.log(len(claim.words)),
    }
    for word in misplaced or (words + added if whole else strange):
        yield Doubt(support.start + word.start, support.start + word.end, "contradiction", signals)


def _counts(word: Word) -> bool:
    return word.is_content and not word.is_negation and word.stem not in ABOUT_ANSWERING
