"""Notices when documents are in a language that the English models cannot read."""

from collections.abc import Sequence

from ingest.english import is_english
from qa.config import MULTILINGUAL
from qa.index.index import Index

_DOCUMENTS_SAMPLED = 200
_PASSAGES_SAMPLED = 12


def language_advice(index: Index, documents: Sequence[str]) -> str | None:
    """A suggestion of the multilingual preset, if a sample of these documents shows that it is needed."""
    if index.embedder_name == MULTILINGUAL.embedder:
        return None
    for path in documents[:: 1 + len(documents) // _DOCUMENTS_SAMPLED]:
        passages = index.store.passages(path, limit=_PASSAGES_SAMPLED)
        foreign = (each for each in passages if not (each.cells or is_english(each.text)))
        if 2 * sum(len(each.text) for each in foreign) > sum(len(each.text) for each in passages):
            return (
                f"Some documents, such as {path}, are not in English, which the default models search best. "
                "To ask about them, run `candor reindex --preset multilingual`."
            )
    return None
