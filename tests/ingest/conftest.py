import pytest

from ingest import add_documents
from qa import Index
from tests.folders import read_in_this_process, write


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "docs", {"otter.txt": "Otters swim.", "birds/owl.md": "Owls hoot."})
    return tmp_path / "docs"


@pytest.fixture
def index(tmp_path, folder, embedder, monkeypatch):
    read_in_this_process(monkeypatch)
    add_documents(index := Index(tmp_path / "index"), folder)
    embedder.embedded.clear()
    return index
