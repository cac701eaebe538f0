"""Notices when documents are in a language that the English models cannot read."""

from collections.abc import Sequence

from qa.index.index import Index
from qa.retrieval import is_foreign
from qa.settings import MULTILINGUAL

_DOCUMENTS_SAMPLED = 200
_PASSAGES_SAMPLED = 12


def language_advice(index: Index, documents: Sequence[str]) -> str | None:
    """A suggestion of the multilingual preset, if a sample of these documents shows that it is needed."""
    if index.embedder_name == MULTILINGUAL.embedder:
        return None
    for path in documents[:: 1 + len(documents) // _DOCUMENTS_SAMPLED]:
        passages = index.store.passages(path, limit=_PASSAGES_SAMPLED)
        if 2 * sum(len(each.text) for each in passages if is_foreign(each)) > sum(len(each.text) for each in passages):
            return (
                f"Some documents, such as {path}, are not in English, which is all that the default models read. "
                "To ask about them, run `candor reindex --preset multilingual`."
            )
    return None
