"""The copy of an index that a Ray worker gets, without Ray."""

from pathlib import Path
from types import SimpleNamespace

from ingest import add_documents
from qa import Index
from qa.cluster_batches import _shared
from tests.folders import texts, upload, write


def test_it_keeps_the_names_of_uploads_and_knows_what_has_changed_without_any_file(tmp_path, embedder):
    write(docs := tmp_path / "docs", {"same.txt": "Otters swim.", "edited.txt": "Owls hoot."})
    add_documents(index := Index(tmp_path / "index"), docs)
    upload(index, "sent.txt", "Crabs pinch.")
    write(docs, {"edited.txt": "Owls nap."})
    (node := tmp_path / "node").mkdir()
    for name, data in _shared(index, SimpleNamespace(ray=SimpleNamespace(put=bytes))).parts:
        (node / name).write_bytes(data)
    (docs / "same.txt").unlink()
    worker = Index(node, create=False)
    assert texts(worker) == texts(index)
    assert [Path(path).name for path in texts(worker) if worker.files.change_of(path)] == ["edited.txt"]
