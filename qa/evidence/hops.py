"""Joins two documents, when the best passage names something that another one says the rest about."""

import re
from collections.abc import Sequence
from dataclasses import replace

from qa.evidence.excerpts import Coverage, Excerpt
from qa.evidence.facts import Reading, rank
from qa.index.records import Passage
from qa.models.encoders import Reader
from qa.question import Question
from qa.retrieval import Retriever
from qa.text import WORD, is_content, stem, stems

_NAME = re.compile(r"\b[A-Z][\w'’-]+(?: (?:of |the |de )?[A-Z][\w'’-]+)*")


def first_hop(question: Question, readings: Sequence[Reading]) -> Reading:
    """The best reading among those whose passage is about something that the question names, or else the best."""
    named = (each for each in readings if (subject := _subject(each.span.passage)) and subject in question.text)
    return next(named, readings[0])


def link(
    question: Question, best: Reading, candidates: Sequence[Passage], retriever: Retriever, paths: Sequence[str] | None
) -> Passage | None:
    """A passage elsewhere that shares a name with the best one and holds words of the question that it lacks."""
    first = best.span.passage
    coverage = Coverage(question.terms, candidates)
    held = stems(first.searchable)
    missing = [word for word in WORD.findall(question.text) if is_content(word) and stem(word) not in held]
    if len(question.terms) < 4 or not missing:
        return None
    near = max(best.span.widened().sentences(), key=lambda each: coverage(each.text))
    names = [name for name in _NAME.findall(near.text)[:8] if is_content(name) and name not in question.text]
    again = retriever.index.candidates(" ".join(missing + names), 12, paths) if names else []
    seen = {passage.searchable for passage in candidates}
    pool = [*candidates, *(passage for passage in again if passage.searchable not in seen)]

    def gain(passage: Passage) -> float:
        return coverage(f"{first.searchable} {passage.searchable}") - coverage(first.searchable)

    linked = [p for p in pool if p.document != first.document and _are_linked(first, p, question, best.span)]
    second = max(linked, key=lambda passage: gain(passage) + 0.2 * coverage(passage.searchable), default=None)
    return second if second and gain(second) >= 0.08 else None


def _subject(passage: Passage) -> str:
    """What a passage is about, if its heading or its row's first cell is a name."""
    label = passage.cells[0][1] if passage.cells else passage.heading or passage.title
    label = re.sub(r" \(.*|, .*", "", label)
    return label if len(label) > 3 and label[0].isupper() else ""


def _are_linked(first: Passage, second: Passage, question: Question, span: Excerpt) -> bool:
    one, other = _subject(first), _subject(second)
    if one == other:
        return False
    bridge = span.text if _NAME.fullmatch(span.text) else ""
    return bool(
        (other and (other in first.text or (one and one in question.text and other in question.text)))
        or (one and one in second.text)
        or (bridge and bridge in second.searchable)
    )


def read_together(
    question: Question, first: Passage, second: Passage, reader: Reader, retriever: Retriever
) -> list[Reading]:
    """Readings of two passages that the reader was shown as one text, which is as relevant as the better of them."""
    passages = [first, replace(second, score=first.score)]
    offsets = [len(first.lead), len(first.searchable) + 1 + len(second.lead)]
    (spans,) = reader.read(question.text, [(f"{first.searchable}\n{second.searchable}", offsets[0])])
    found = [
        (passage, [span for span in spans if offset <= span.start and span.end <= offset + len(passage.text)], offset)
        for passage, offset in zip(passages, offsets, strict=True)
    ]
    return sorted(rank(question, found, retriever.reranker), key=lambda reading: -reading.margin)
