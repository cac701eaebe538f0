"""A document as a whole, as one more thing that a question can be about."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from qa.index.index import Index
from qa.models.encoders import Reranker
from qa.retrieval import Retrieved
from qa.sentences import Sentence, sentences_of

_DESCRIPTION = "Summary of this document: an overview of what it is about, summarising its main points."
_GAIN = 2.0
"""Reranker logits that the description must add to a document's bare name."""
_MOST_DOCUMENTS = 4
_SENTENCES = 8


def overview(found: Retrieved, index: Index, reranker: Reranker) -> tuple[Sentence, ...]:
    """Sentences from all over a document, if the reranker finds that its overview fits better than any passage."""
    nearest = dict.fromkeys(each.document for each in found.passages)
    paths = (named_in(found.question, found.scope, index) or list(nearest))[:_MOST_DOCUMENTS]
    names = [_name(path, index) for path in paths]
    scores = reranker.score(found.question, [f"{name}\n{_DESCRIPTION}" for name in names])
    if not found.passages or (best := max(scores)) < found.passages[0].score:
        return ()
    if best < reranker.score(found.question, [names[scores.index(best)]])[0] + _GAIN:
        return ()
    meant = [path for path, score in zip(paths, scores, strict=True) if score > best - 1.5]
    chosen = (each for path in meant for each in _typical(path, index, _SENTENCES // len(meant)))
    return tuple(replace(each, passage=replace(each.passage, score=best), opens_line=True) for each in chosen)


def named_in(question: str, scope: Sequence[str] | None, index: Index) -> list[str]:
    """The documents whose file the question names, by as much of their path as it gives."""
    if not re.search(r"\S\.\w", question):
        return []
    asked = question.casefold().replace("\\", "/")

    def named_length(path: str) -> int:
        parts = Path(path.casefold()).parts
        endings = ("/".join(parts[start:]) for start in range(len(parts)))
        return next((len(each) for each in endings if re.search(rf"(?<![\w-]){re.escape(each)}\b", asked)), 0)

    paths = index.store.paths() if scope is None else scope
    files = (path for path in paths if Path(path).suffix and Path(path).name.casefold() in asked)
    lengths = {path: named_length(path) for path in files}
    return [path for path, length in lengths.items() if 0 < length == max(lengths.values())]


def _name(path: str, index: Index) -> str:
    titles = (each.title for each in index.store.passages(path, limit=1))
    return " ".join([*titles, Path(path).name])


def _typical(path: str, index: Index, count: int) -> list[Sentence]:
    """Sentences close to the mean of the document's vectors and far from each other. Its opening counts for more."""
    with index.store.database.transaction():
        opening, ids = index.store.passages(path, limit=4), index.store.text_ids([path]).tolist()
        if not opening:
            return []
        vectors = index.store.vectors(ids)[1]
        centre = vectors.mean(axis=0) / np.linalg.norm(vectors.mean(axis=0))
        central = [index.store.passage_holding(ids[i], [path]) for i in np.argsort(-vectors @ centre)[:10]]
    passages = sorted({*opening, *filter(None, central)}, key=lambda each: (each.start, each.text))
    every = [each for passage in passages for each in sentences_of(passage)]
    if not (found := list(filter(_is_running_text, every)) or every):
        return []
    embedded = index.embedder.embed_passages([each.text for each in found])
    scores = embedded @ centre + [0.08 * (each.passage in opening) + 0.1 * (each is found[0]) for each in found]
    picked: list[int] = []
    while len(picked) < min(count, len(found)):
        repeats = (embedded @ embedded[picked].T).max(axis=1) if picked else 0
        picked.append(next(int(i) for i in np.argsort(0.5 * repeats - scores) if i not in picked))
    return [found[i] for i in sorted(picked)]


def _is_running_text(sentence: Sentence) -> bool:
    """Covers, contents and tables are close to a document's mean too, and are mostly capitals and digits."""
    text = sentence.text
    small = sum(each.isalpha() and not each.isupper() for each in text)
    return sentence.kind == "prose" and 40 <= len(text) <= 400 and small > 0.68 * len(text) and not text[-1].isalnum()
