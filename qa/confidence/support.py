"""Signals of how well a context bears out each word of a text that was written elsewhere."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from qa.confidence.words import Word, words_of
from qa.models.encoders import Entailer
from qa.text import WORD, sentences, share, stem, stems, terms

_PREMISE = 600
"""Characters of context that a sentence is judged against."""
_ABOUT_ANSWERING = terms(
    "passage text document context source provided given based according answer question information step follow"
    " mention state suggest unable note additionally therefore overall specific detail"
)
"""Words in which a writer speaks of the answer and its sources, and not of the subject."""


@dataclass(frozen=True)
class Support:
    word: Word
    signals: dict[str, float]


def support_of(text: str, context: str, question: str, entailer: Entailer) -> list[Support]:
    words, ranges = words_of(text, context, question), sentences(text)
    groups = [(text[start:end], [word for word in words if start <= word.start < end]) for start, end in ranges]
    groups = [(sentence, group) for sentence, group in groups if group]
    held = [(context[start:end], stems(context[start:end])) for start, end in sentences(context)]
    pairs = set(pairwise(stem(word) for word in WORD.findall(f"{context} {question}")))
    premises = [_premise({word.stem for word in group if _counts(word)}, held) for _, group in groups]
    verdicts = entailer.judge(
        [(premise, sentence) for (premise, _), (sentence, _) in zip(premises, groups, strict=True)]
    )
    novelty = [_novelty(group) for _, group in groups]
    found: list[Support] = []
    for index, ((sentence, group), (_, nearest), verdict) in enumerate(zip(groups, premises, verdicts, strict=True)):
        copied = [pair in pairs for pair in pairwise(word.stem for word in group)] or [group[0].supported]
        of_sentence = {
            "sentence_novelty": novelty[index],
            "novel_words": math.log(1 + sum(map(_is_novel, group))),
            "neighbour_novelty": sum(near := novelty[max(0, index - 1) : index + 2]) / len(near),
            "text_novelty": _novelty(words),
            "copied_pairs": sum(copied) / len(copied),
            "in_one_sentence": nearest,
            "entailed": verdict.entailed,
            "contradicted": verdict.contradicted,
            "sentence_invents": any(word.is_invented and not word.asked for word in group),
            "about_answering": min(3, sum(word.stem in _ABOUT_ANSWERING for word in group)),
            "introduces": sentence.endswith(":"),
            "asked_share": sum(word.asked and word.is_content for word in group) / len(group),
            "sentence_length": math.log(len(group)),
            "position": min(index, 10) / 10,
        }
        found += _with_word_signals(group, copied, of_sentence)
    return found


def _with_word_signals(group: Sequence[Word], copied: Sequence[bool], shared: dict[str, float]) -> Iterator[Support]:
    for place, word in enumerate(group):
        near = copied[max(0, place - 4) : place + 4]
        own = {
            "novel": _is_novel(word),
            "invented": word.is_invented and not word.asked,
            "local_novelty": _novelty(group[max(0, place - 5) : place + 6]),
            "local_pairs": sum(near) / len(near),
            "place": place / len(group),
        }
        yield Support(word, shared | own)


def _counts(word: Word) -> bool:
    return word.is_content and word.stem not in _ABOUT_ANSWERING


def _is_novel(word: Word) -> bool:
    return _counts(word) and not (word.supported or word.asked)


def _novelty(words: Sequence[Word]) -> float:
    return sum(map(_is_novel, words)) / (1 + sum(map(_counts, words)))


def _premise(wanted: set[str], held: Sequence[tuple[str, set[str]]]) -> tuple[str, float]:
    """The sentences of the context that together hold most of the words, and the share that the best one holds."""
    chosen: list[int] = []
    missing, size = set(wanted), 0
    while len(chosen) < min(3, len(held)) and size < _PREMISE:
        rest = (index for index in range(len(held)) if index not in chosen)
        best = max(rest, key=lambda index: len(missing & held[index][1]) + 0.1 * len(wanted & held[index][1]))
        if chosen and not missing & held[best][1]:
            break
        chosen.append(best)
        missing, size = missing - held[best][1], size + len(held[best][0])
    if not chosen:
        return "", 0
    return " ".join(held[index][0] for index in sorted(chosen))[: 2 * _PREMISE], share(wanted, held[chosen[0]][1])
