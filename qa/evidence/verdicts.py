"""Evidence for a yes or a no. The reader cannot say either, so entailment and negation weigh in."""

import math
import re
from collections.abc import Sequence

from qa.evidence.excerpts import Coverage, Evidence, Excerpt, in_reading_order
from qa.evidence.explanations import scored_sentences
from qa.index.records import Passage
from qa.models.encoders import Entailer, Reranker
from qa.question import Question

_WIDEST = 560
"""Characters."""
_POSES = re.compile(
    r"\?$|^to \w+|\b(?:whether|aim(?:s|ed)?|purpose|objective|sought|hypothesi\w+|unclear|unknown|controversial)\b"
    r"|\b(?:we|was|were) (?:\w+ly )?(?:investigat|examin|evaluat|assess|measur|review|stud|analy[sz]|compar|record)",
    re.IGNORECASE,
)
_FINDS = re.compile(
    r"\bp ?[<=>]|\d ?%|\b(?:significant(?:ly)?|showed|revealed|(?:was|were|we) (?:not )?(?:found|observed|associated)"
    r"|no \w+ (?:was|were)|did not|there (?:was|were)|correlated"
    r"|(?:higher|lower|greater|better|similar) (?:in|than|for))\b",
    re.IGNORECASE,
)
_DENIES = re.compile(
    r"\b(?:no|not|never|none|nor|neither|cannot|nobody|banned|forbidden|prohibited|fail(?:s|ed)? to|similar|unchanged"
    r"|comparable)\b|n['’]t\b",
    re.IGNORECASE,
)


def verdict_evidence(
    question: Question, passages: Sequence[Passage], reranker: Reranker, entailer: Entailer
) -> Evidence:
    """`focus` is the sentence that decides."""
    coverage = Coverage(question.terms, passages)
    scored = _telling_sentences(question, passages, reranker)
    fit, best = scored[0]
    chosen = [best.widened(before=1) if best.looks_back else best]
    for score, each in scored[1:]:
        told = " ".join(excerpt.text for excerpt in chosen)
        adds = coverage(f"{told} {each.text}") > coverage(told) + 0.15 and score > fit - 6
        if (adds or score > fit - 2) and len(chosen) < 3 and len(told) + len(each.text) <= _WIDEST:
            chosen.append(each)
    excerpts = in_reading_order(chosen)
    told = " ".join(each.text for each in excerpts)
    (verdict,) = entailer.judge([(told, question.claim)])
    weights = [math.exp((score - fit) / 3) for score, _ in scored]
    denied = [bool(_DENIES.search(each.text)) for _, each in scored]
    signals = {
        "relevance": passages[0].score,
        "sentence_fit": fit,
        "covered": coverage(" ".join(each.passage.lead + each.text for each in excerpts)),
        "entailed": verdict.entailed,
        "contradicted": verdict.contradicted,
        "denied": denied[0],
        "denied_share": sum(weight for weight, no in zip(weights, denied, strict=True) if no) / sum(weights),
        "asked_in_negative": bool(_DENIES.search(question.text)) and denied[0],
    }
    return Evidence("verdict", excerpts, signals, focus=best, rivals=_opposing(best, scored, entailer))


def _telling_sentences(
    question: Question, passages: Sequence[Passage], reranker: Reranker
) -> list[tuple[float, Excerpt]]:
    """Best first. A report raises the question in the question's words, and answers it further on in other ones."""
    scored = scored_sentences(question.text, passages, reranker)
    document = passages[0].document
    own = [pair for pair in scored if pair[1].passage.document == document]
    if any(_POSES.search(each.text) for _, each in own) and max(scored, key=lambda pair: pair[0]) in own:
        rest = [p for p in passages if p.document == document and all(p != each.passage for _, each in own)]
        own += [pair for passage in rest[:2] for pair in scored_sentences(question.text, [passage], reranker)]
        if findings := [pair for pair in own if _FINDS.search(pair[1].text) and not _POSES.search(pair[1].text)]:
            scored = findings
    return sorted(((score - 8 * bool(_POSES.search(e.text)), e) for score, e in scored), key=lambda pair: -pair[0])


def _opposing(best: Excerpt, scored: Sequence[tuple[float, Excerpt]], entailer: Entailer) -> tuple[Excerpt, ...]:
    """The best sentence of another document, if it fits the question as well and contradicts the deciding one."""
    other = next((e for s, e in scored if e.passage.document != best.passage.document and s > scored[0][0] - 2), None)
    if other and bool(_DENIES.search(other.text)) != bool(_DENIES.search(best.text)):
        both_ways = entailer.judge([(best.text, other.text), (other.text, best.text)])
        if min(each.contradicted for each in both_ways) > 0.8:
            return (other,)
    return ()
