"""Ingestion that is killed, or runs out of disk. Set CANDOR_TEST_KILLS=100 for the long run."""

import os
import random
import subprocess
import sys
import time

import pytest

from ingest import add_documents
from qa import Index, StoreError

INGEST = """
import sys
from ingest import add_documents
from qa import Index
from qa.models.encoders import Embedder
from tests.scripted import hashing_embedder

embedder = hashing_embedder()
Embedder.load = lambda name: embedder
add_documents(Index(sys.argv[1]), sys.argv[2], progress=lambda name, done: print(done, flush=True))
"""
FILES, PARAGRAPHS = 8, 70


def write_version(folder, version):
    folder.mkdir(exist_ok=True)
    for number in range(FILES):
        text = "".join(f"## Part {part}\n\nFile {number} has version v{version}.\n\n" for part in range(PARAGRAPHS))
        (folder / f"{number}.md").write_text(text)


def versions(path):
    """The one version of each document, after checking that the index is whole."""
    index = Index(path)
    assert index.store.database.value("PRAGMA integrity_check") == "ok"
    found = []
    for document in index.documents():
        passages, text = index.store.passages(document.document), index.text(document.document)
        assert len(passages) == PARAGRAPHS
        assert all(text[each.start : each.end] == each.quote for each in passages)
        (version,) = {each.text.split()[-1] for each in passages}
        found.append(int(version.strip("v.")))
    assert len(index.nearest("file", 9999)) == len(index.store.search_keywords("file", 9999)) == FILES * PARAGRAPHS
    return found


def test_a_kill_at_any_moment_leaves_each_document_wholly_old_or_wholly_new(tmp_path, embedder):
    docs, path, chance = tmp_path / "docs", tmp_path / "index", random.Random(0)
    write_version(docs, 0)
    add_documents(Index(path), docs)
    mixed = 0
    for version in range(1, int(os.environ.get("CANDOR_TEST_KILLS", "5")) + 1):
        write_version(docs, version)
        with subprocess.Popen([sys.executable, "-c", INGEST, path, docs], stdout=subprocess.PIPE) as child:
            # A fifth of the kills fall after the last passage, while the FAISS file is written and the log is cleared.
            for _ in range(min(chance.randint(1, FILES * 90), FILES * (PARAGRAPHS + 1))):
                child.stdout.readline()
            time.sleep(chance.uniform(0, 0.02))
            child.kill()
        found = set(versions(path))
        assert found <= {version - 1, version}
        mixed += len(found) == 2
        add_documents(Index(path), docs)
        assert versions(path) == [version] * FILES
    assert mixed, "no kill fell in the middle of a run"


def test_a_full_disk_loses_nothing_and_the_next_run_resumes(tmp_path, embedder):
    docs, index = tmp_path / "docs", Index(tmp_path / "index")
    write_version(docs, 0)
    add_documents(index, docs)
    write_version(docs, 1)
    database = index.store.database
    database.rows(f"PRAGMA max_page_count = {database.value('PRAGMA page_count')}")
    with pytest.raises(StoreError, match="Make room"):
        add_documents(index, docs)
    assert 0 in versions(index.path)
    add_documents(Index(index.path), docs)
    assert versions(index.path) == [1] * FILES
