"""Embeds an index's stored text again."""

from ingest.passages import refit
from ingest.progress import Progress
from ingest.storing import put, reembed
from qa.index.index import Index, recorded_name
from qa.models.encoders import Embedder


def reindex(index: Index, embedder: str | None = None, progress: Progress | None = None) -> None:
    """Embeds the stored text again, with another embedder if one is named. No file is read."""
    name = recorded_name(embedder) if embedder else index.embedder_name
    model = Embedder.load(name)
    with index.writing() as store, store.database.transaction(write=True):
        for document in store.documents():
            passages = store.passages(document.document)
            if (fitted := [part for passage in passages for part in refit(passage, model)]) != passages:
                put(store, document, store.text(document.document), fitted, model.embed_passages)
        for done in reembed(store, name, model.embed_passages):
            if progress:
                progress("embedding", done)
