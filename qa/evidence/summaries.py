"""Evidence for "what is this document about?": its most typical sentences, from the whole of it."""

import re
from collections.abc import Sequence
from pathlib import PurePath

import numpy as np

from qa.evidence.excerpts import Evidence, Excerpt, in_reading_order, sentences_of
from qa.index.index import Index
from qa.index.records import Passage
from qa.question import Question
from qa.text import WORD, share, stems, terms

MOST_DOCUMENTS = 5
_SENTENCES = 4
_REQUEST = terms(
    """summarise summarize summary sum tl dr tldr overview gist main key point idea topic finding give short brief
    briefly say cover tell document doc file text paper article report study story book manual handbook page pdf
    review collection"""
)
_PURPOSE = re.compile(
    r"\b(?:this (?:paper|study|article|review|report|document|manual|handbook|guide|book|chapter|work)"
    r"|we (?:propose|present|show|found|find|report|describe|conclude)|in conclusion|conclusions?:|our results)",
    re.IGNORECASE,
)


def meant_documents(
    question: Question, index: Index, paths: Sequence[str] | None, passages: Sequence[Passage]
) -> list[str] | None:
    """The documents to summarise, or None if the question is about a subject within them."""
    scope = list(paths or (each.document for each in index.documents() if each.passages))
    if named := [path for path in scope if PurePath(path).name.lower() in question.text.lower()]:
        return [max(named, key=lambda path: len(PurePath(path).name))]
    subject = question.terms - _REQUEST
    titles = {passage.document: passage.title for passage in passages}
    labels = {path: stems(f"{PurePath(path).stem} {titles.get(path, '')}") for path in [*titles, *scope]}
    best = max(labels, key=lambda path: len(question.terms & labels[path]))
    if not subject:
        return [best] if question.terms & labels[best] else scope
    return [best] if share(subject, labels[best]) >= 0.75 else None


def summary_evidence(paths: Sequence[str], index: Index) -> Evidence | None:
    chosen = [pair for path in paths for pair in _typical(path, index, max(1, _SENTENCES // len(paths)))]
    if not chosen:
        return None
    typicality = float(np.mean([closeness for closeness, _ in chosen]))
    return Evidence("summary", in_reading_order(each for _, each in chosen), {"typicality": typicality})


def _typical(path: str, index: Index, count: int) -> list[tuple[float, Excerpt]]:
    """Sentences close to the mean of the document's vectors and far from each other. Openings count for more."""
    with index.store.database.transaction():
        passages, ids = index.store.passages(path), index.store.text_ids([path]).tolist()
        if not passages:
            return []
        vectors = index.store.vectors(ids)[1]
        centre = vectors.mean(axis=0) / np.linalg.norm(vectors.mean(axis=0))
        central = [index.store.passage_holding(ids[i], [path]) for i in np.argsort(-vectors @ centre)[:40]]
    # Covers, contents and tables are close to a document's mean too, and hold no sentence to quote.
    opening, typical = (
        [each for each in group if each and any(map(_stands_alone, sentences_of(each)))]
        for group in (passages[:40], central)
    )
    pool = dict.fromkeys([*(opening or passages)[:4], *typical[:6], *passages[-1:]])
    every = [each for passage in pool for each in sentences_of(passage)]
    found = [each for each in every if _stands_alone(each)] or every[:count]
    embedded = index.embedder.embed_passages([each.text for each in found])
    closeness = embedded @ centre
    scores = closeness + [0.12 * bool(_PURPOSE.search(e.text)) + 0.08 * (e.passage in opening[:3]) for e in found]
    scores[0] += 0.1
    picked: list[int] = []
    while len(picked) < min(count, len(found)):
        repeats = (embedded @ embedded[picked].T).max(axis=1) if picked else 0
        picked.append(next(int(i) for i in np.argsort(0.5 * repeats - scores) if i not in picked))
    return [(float(closeness[i]), found[i]) for i in picked]


def _stands_alone(sentence: Excerpt) -> bool:
    words = WORD.findall(sentence.text)
    prose = sum(word.islower() for word in words) >= 0.55 * len(words) and sentence.text[-1] in ".\"'”)"
    # A line of a table of contents opens with the page number of the line before, and its own section's.
    prose = prose and not re.match(r"\d+ \d", sentence.text)
    return 8 <= len(words) <= 65 and prose and (not sentence.looks_back or bool(_PURPOSE.search(sentence.text)))
