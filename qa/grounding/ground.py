"""Holds a text against its sources, and gives each word its risk."""

import json
import math
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from statistics import fmean

from qa.generation.tokens import Reason
from qa.grounding.claims import THRESHOLD, Claim, Grounding, Mark, Source
from qa.grounding.statements import ABOUT_ANSWERING
from qa.grounding.support import Support, supports_of
from qa.logistic import Logistic, Signals
from qa.models.encoders import Entailer
from qa.text import ITEM, WORD, Range

Doubt = tuple[Range, str, Signals]
"""A place in the text, the name of the model that weighs it, and that model's signals."""

WEIGHTS = Path(__file__).with_name("weights.json")
_RISKS = {"invented": 0.9, "false_comparison": 0.9, "negation": 0.6, "dispute": 0.5}
"""Of the doubts that code settles, and no model weighs."""
_BRIEF = 60
"""Words, copied ones aside. A departure from the sources says more in a brief answer than in a long one."""


def ground(text: str, sources: Sequence[Source], question: str, entailer: Callable[[], Entailer]) -> Grounding:
    """`sources` come in reading order. `entailer` is called only if a claim needs the model."""
    supports = supports_of(text, sources, question, entailer)
    claims = tuple(Claim(*each.place, each.sources, tuple(each.rivals)) for each in supports)
    facts = tuple(each.place_of(word) for each in supports for word in each.claim.of("figure", "name", "negation"))
    return Grounding(claims, weigh(text, doubts(supports), shipped()), facts, any(each.false for each in supports))


def weigh(text: str, found: Iterable[Doubt], models: Mapping[str, Logistic]) -> tuple[Mark, ...]:
    """One mark for each word, with the highest risk of the doubts that touch it."""
    words = [each.span() for each in WORD.finditer(text)]
    ends, risks, reasons = [end for _, end in words], [0.0] * len(words), [dict[Reason, None]() for _ in words]
    for (start, end), kind, signals in found:
        risk, at = _RISKS.get(kind) or models[kind](signals), bisect_right(ends, start)
        while at < len(words) and words[at][0] < end:
            if risk >= THRESHOLD:
                reasons[at]["disputed" if kind in ("dispute", "contradiction") else "unsupported"] = None
            risks[at], at = max(risks[at], risk), at + 1
    return tuple(Mark(*word, risks[at], tuple(reasons[at]) or ("unsupported",)) for at, word in enumerate(words))


def doubts(supports: Sequence[Support]) -> Iterator[Doubt]:
    long = sum(len(each.claim.words) for each in supports if not each.copied) > _BRIEF
    best_use = {each.match.best: each.match.coverage for each in sorted(supports, key=lambda e: e.match.coverage)}
    novelty = [len(each.novel) / (1 + len(each.claim.terms) + len(each.claim.figures)) for each in supports]
    for index, support in enumerate(supports):
        yield from ((support.place_of(fact), "dispute", {}) for fact in support.rivals.values())
        yield from ((place, "false_comparison", {}) for place in support.false)
        yield from _of_facts(support, long)
        if support.copied or support.applied:
            continue
        claim, match = support.claim, support.match
        # The other words are not to blame for a misplaced fact.
        corrected = max((each.corrected for each in support.bindings if each.lead > 0.3), default=0)
        entailed = max(support.verdict.entailed, corrected)
        signals = {
            "novelty": novelty[index],
            "open_novelty": novelty[index] * (1 - entailed),
            "novelty_after": fmean(novelty[index + 1 : index + 3] or [novelty[index]]),
            "invents": any(not each.spelling for each in support.bindings),
            "coverage": match.coverage,
            "entailed": entailed,
            "about_answering": min(3, len(claim.stems & ABOUT_ANSWERING)),
            "denies_sources": bool(claim.of("negation") and claim.stems & ABOUT_ANSWERING),
            "last": 0 < index == len(supports) - 1,
            "source_is_taken": match.coverage < best_use[match.best],
            "item": bool(ITEM.match(claim.text)),
            "length": math.log(len(claim.words)),
        }
        novel = [bool(word.stems & support.novel) for word in claim.words]
        stress = (1 - entailed) * 10 / max(len(novel), 7)
        for at, word in enumerate(claim.words):
            own = {"open_novel": novel[at] * stress, "local_novelty": fmean(novel[max(0, at - 5) : at + 6])}
            yield support.place_of(word), "word" if long else "brief", signals | own
        ours, theirs, unborne = claim.of("negation"), match.best.of("negation"), support.verdict.entailed < 0.5
        if unborne and ours and not (theirs or signals["about_answering"]) and match.coverage > 0.75:
            yield from ((support.place_of(word), "negation", {}) for word in ours)
        elif support.verdict.contradicted > 0.5 and corrected < 0.5:
            strange = [word for word in claim.words if word.kind != "other" and not word.stems <= match.best.stems]
            # A claim that drops a negation, or has no word of its own, is wrong as a whole.
            for word in strange if strange and len(theirs) <= len(ours) else claim.words:
                yield support.place_of(word), "contradiction", signals | {"long": long}


def _of_facts(support: Support, long: bool) -> Iterator[Doubt]:
    entailed = support.verdict.entailed
    signals = {"entailed": entailed, "contradicted": support.verdict.contradicted, "long": long}
    for each in support.bindings:
        fact, place = each.fact, support.place_of(each.fact)
        if each.asked and (support.applied or not each.spelling):
            # The asker's own case is no invention, unless the sources say otherwise of the same thing.
            if (each.corrected > 0.5 or (fact.figure and entailed < 0.5)) and not each.compatible:
                yield place, "invented", {}
        elif not each.spelling and (entailed < 0.9 or len(fact.stems) > 1 or not fact.text.isalpha()):
            # An entailed "two" or "CEO" may be a choice of words. "14" and "Carl Benz" are not.
            yield place, "invented", {}
        elif each.lead > -1:
            own = {"lead": max(each.lead, -0.3), "compatible": each.compatible, "gain": each.corrected * (1 - entailed)}
            own |= {"corrected": each.corrected * each.lead, "loss": (each.lead > 0) * (1 - each.corrected) * entailed}
            yield place, fact.kind, signals | own


@cache
def shipped() -> dict[str, Logistic]:
    return {name: Logistic(**model) for name, model in json.loads(WEIGHTS.read_bytes()).items()}
