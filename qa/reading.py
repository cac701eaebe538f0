"""The reader's opinion: the few words of the context that answer the question, and the signs that they do."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby

from qa.context import WITHIN, Context
from qa.models.encoders import Reader, Reranker, Span
from qa.sentences import Sentence
from qa.text import WORD, share, stems, terms

_READ = 4
"""Passages."""
_PLAUSIBLE = 0.15
"""A span with this share of the best one's probability is joined to it."""


@dataclass(frozen=True)
class SpanSignals:
    relevance: float
    """The reranker's logit for the span's passage."""
    sentence_fit: float
    """The same for its sentence alone."""
    margin: float
    """The span's log-probability less that of "no answer"."""
    share: float
    """The probability of this span or one that overlaps it."""
    rival_lead: float
    """How far it is ahead of another answer in another passage."""
    coverage: float
    """How much of the question its passage speaks of."""
    length: float


@dataclass(frozen=True)
class Reading:
    sentence: Sentence
    text: str
    signals: SpanSignals


@dataclass(frozen=True)
class _Found:
    sentence: Sentence
    text: str
    margin: float
    share: float


def read(context: Context, reader: Reader, reranker: Reranker) -> Reading | None:
    """The best span of the best passages, if the reader finds any."""
    passages = [list(run) for _, run in groupby(context.nearby, lambda each: each.passage)]
    passages = sorted(passages, key=lambda run: -run[0].passage.score)[:_READ]
    passages = [run for run in passages if run[0].passage.score >= passages[0][0].passage.score - WITHIN]
    leads = [run[0].passage.lead for run in passages]
    texts = [lead + " ".join(each.text for each in run) for lead, run in zip(leads, passages, strict=True)]
    spans = reader.read(context.question, list(zip(texts, map(len, leads), strict=True)))
    found = [best for parts in zip(passages, leads, spans, strict=True) if (best := _best(context.question, *parts))]
    if not found:
        return None
    fits = reranker.score(context.question, [each.sentence.text for each in found])
    scores = [e.sentence.passage.score + 0.7 * e.margin + 0.3 * fit for e, fit in zip(found, fits, strict=True)]
    score, fit, best = max(zip(scores, fits, found, strict=True), key=lambda each: each[0])
    rivals = (s for s, e in zip(scores, found, strict=True) if share(terms(best.text), terms(e.text)) < 0.5)
    signals = SpanSignals(
        relevance=best.sentence.passage.score,
        sentence_fit=fit,
        margin=max(-8.0, min(12.0, best.margin)),
        share=best.share,
        rival_lead=min([10.0, *(score - each for each in rivals)]),
        coverage=context.coverage(best.sentence.passage.searchable),
        length=math.log(1 + len(WORD.findall(best.text))),
    )
    return Reading(best.sentence, best.text, signals)


def _best(question: str, sentences: Sequence[Sentence], lead: str, spans: Sequence[Span]) -> _Found | None:
    """An answer cut short is worse than a longer one, so it is all that the plausible spans cover in one sentence."""
    starts = accumulate((len(each.text) + 1 for each in sentences), initial=len(lead))
    placed = [
        (sentence, span.start - start, min(span.end - start, len(sentence.text)), span)
        for start, sentence in zip(starts, sentences, strict=False)
        for span in spans
        if start <= span.start < start + len(sentence.text)
    ]
    # A span that only repeats the question answers nothing, unless the reader has no other.
    telling = [each for each in placed if stems(each[0].text[each[1] : each[2]]) - stems(question)] or placed
    if not telling:
        return None
    sentence, _, _, best = max(telling, key=lambda each: each[3].margin)
    near = [each for each in placed if each[0] is sentence and each[3].start < best.end and best.start < each[3].end]
    joined = [each for each in near if each[3].share >= _PLAUSIBLE * best.share]
    text = _whole(sentence.text, min(each[1] for each in joined), max(each[2] for each in joined))
    return _Found(sentence, text, best.margin, sum(each[3].share for each in near)) if WORD.search(text) else None


def _whole(text: str, start: int, end: int) -> str:
    """Out to whole words, with a number's sign and a bracket that qualifies them."""
    for word in WORD.finditer(text):
        start = word.start() if word.start() < start < word.end() else start
        end = word.end() if word.start() < end < word.end() else end
    if sign := re.search(r"(?<![\w-])[-−]?[$€£¥]?\Z", text[:start]):
        start = sign.start() if text[start].isdigit() else start
    left_open = text.count("(", start, end) > text.count(")", start, end)
    bracket = re.match(r"[^()]{0,40}\)" if left_open else r" ?\([^()]{1,45}\)| ?\[[^]]{0,30}%\]", text[end:])
    return text[start : end + (bracket.end() if bracket else 0)].strip(" \n,;:，；：。、")
