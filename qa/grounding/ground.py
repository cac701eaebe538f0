"""Holds a text against its sources, and gives each word its risk."""

import json
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from qa.generation.tokens import Reason
from qa.grounding.claims import THRESHOLD, Claim, Grounding, Mark, Source
from qa.grounding.comparisons import comparisons
from qa.grounding.signals import Doubt, doubts
from qa.grounding.sources import Sources
from qa.grounding.statements import Statement
from qa.grounding.support import Support, supports_of
from qa.logistic import Logistic
from qa.models.encoders import Entailer
from qa.text import WORD

WEIGHTS = Path(__file__).with_name("weights.json")
_RISKS = {"invented": 0.9, "false_comparison": 0.9, "negation": 0.6, "dispute": 0.5}
"""Of the doubts that code settles, and no model weighs."""


@dataclass(frozen=True)
class Findings:
    """All that is known of a text before any weight is applied."""

    text: str
    supports: list[Support]
    doubts: list[Doubt]


def ground(text: str, sources: Sequence[Source], question: str, entailer: Callable[[], Entailer]) -> Grounding:
    """`sources` come in reading order. `entailer` is called only if a claim needs the model."""
    return weigh(examine(text, sources, question, entailer), shipped())


def examine(text: str, sources: Sequence[Source], question: str, entailer: Callable[[], Entailer]) -> Findings:
    known, figures, given = Sources(sources), Statement(text).figures, Statement(question).figures
    # The asker's "two weeks" stays the asker's as "14 days", and then as "14".
    restated = [text[each.start : each.end] for each in figures if any(map(each.is_given_by, given))]
    asked, compared = Statement("; ".join([question, *restated])), list(comparisons(text, figures))
    supports = supports_of(text, known, asked, compared, entailer)
    found = list(doubts(supports, known, asked))
    for each in supports:
        found += [Doubt(each.start + fact.start, each.start + fact.end, "dispute", {}) for fact, _ in each.disputes]
        false = (one for one in compared if not (one.true or each.copied) and each.start <= one.right.start < each.end)
        found += [Doubt(one.left.start, one.right.end, "false_comparison", {}) for one in false]
    return Findings(text, supports, found)


def weigh(findings: Findings, models: Mapping[str, Logistic]) -> Grounding:
    words = [found.span() for found in WORD.finditer(findings.text)]
    ends, risks = [end for _, end in words], [0.0] * len(words)
    reasons: list[dict[Reason, None]] = [{} for _ in words]
    for doubt in findings.doubts:
        risk, at = _RISKS.get(doubt.kind) or models[doubt.kind](doubt.signals), bisect_right(ends, doubt.start)
        while at < len(words) and words[at][0] < doubt.end:
            if risk >= THRESHOLD:
                reasons[at]["disputed" if doubt.kind in ("dispute", "contradiction") else "unsupported"] = None
            risks[at], at = max(risks[at], risk), at + 1
    marks = [
        Mark(*word, risk, tuple(why) or ("unsupported",)) for word, risk, why in zip(words, risks, reasons, strict=True)
    ]
    said = [each for each in findings.supports if each.match.chosen or not each.copied]
    facts = [(each.start + fact.start, each.start + fact.end) for each in said for fact in each.claim.facts]
    facts += [(e.start + word.start, e.start + word.end) for e in said for word in e.claim.words if word.is_negation]
    false = any(doubt.kind == "false_comparison" for doubt in findings.doubts)
    return Grounding(tuple(map(_claim, said)), tuple(marks), tuple(sorted(facts)), false)


def _claim(support: Support) -> Claim:
    match, rivals = support.match, tuple(index for _, index in support.disputes)
    needed = match.chosen[:1] if support.alone.entailed >= support.together.entailed - 0.1 else match.chosen
    near = match.coverage >= 0.5 or match.similarity >= 0.4 or support.entailed > 0.5
    if support.applied:
        near = any(each.spelling for each in support.bindings) or (
            match.coverage > 0.7 and len(support.claim.terms) > 1
        )
    return Claim(support.start, support.end, tuple(needed * near), rivals, support.entailed, support.contradicted)


@cache
def shipped() -> dict[str, Logistic]:
    return {name: Logistic(**model) for name, model in json.loads(WEIGHTS.read_bytes()).items()}
