"""An index of format 1 opens whole: upgraded where it can be written to, and as it is where it cannot."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from unicodedata import normalize

import pytest

from ingest import add_documents, add_text
from qa import Index
from tests.folders import by_keyword, holding, killed, names, upload, write

HELD = {
    "otter.txt": "Otters swim.",
    "gone.txt": "Dodos waddled.",
    "own.txt": "My own.",
    "sent.txt": "Η Αθήνα είναι zqxjkvbw.",
    "memo": normalize("NFD", "Йошкар and 서울 are far."),
}


@pytest.fixture
def old(tmp_path, embedder):
    """The folder of an index with files, a file that is gone, an upload, added text and marks, as format 1 has them."""
    index = Index(tmp_path / "made")
    write(tmp_path / "docs", {name: HELD[Path(name).name] for name in ("otter.txt", "gone.txt", "uploads/own.txt")})
    add_documents(index, tmp_path / "docs")
    (tmp_path / "docs" / "gone.txt").unlink()
    upload(index, "sent.txt", HELD["sent.txt"])
    add_text(index, "memo", HELD["memo"])
    write(index.path, {"marks.jsonl": '\n{"key": "a", "right": true}'})
    index.copy_to(folder := tmp_path / "old")
    shutil.rmtree(index.path)
    with closing(sqlite3.connect(folder / "index.sqlite")) as database:
        database.executescript(f"""
            UPDATE documents SET path = replace(path, '{index.path}', '{folder}');
            ALTER TABLE documents DROP COLUMN reader;
            ALTER TABLE documents DROP COLUMN volume;
            DELETE FROM meta WHERE key IN ('home', 'discards');
            REPLACE INTO meta VALUES ('revision', 5), ('untidy', 0);
            INSERT INTO keywords (keywords) VALUES ('delete-all');
            INSERT INTO keywords (rowid, terms) SELECT id, text FROM texts;
            PRAGMA user_version = 1""")
    return folder


def assert_whole(index):
    assert {Path(path).name: index.store.text(path) for path in index.store.paths()} == HELD
    assert [index.candidates(text, 1)[0].text for text in HELD.values()] == list(HELD.values())
    assert '"right": true' in (index.path / "marks.jsonl").read_text()
    assert index.store.database.value("PRAGMA integrity_check") == "ok"


def assert_upgraded(index):
    assert_whole(index)
    assert index.store.database.format == 2
    assert by_keyword(index, "Йошкар") == by_keyword(index, "서울") == ["memo"]
    assert by_keyword(index, "ΑΘΗΝΑ") == [str(index.uploads / "sent.txt")]


@pytest.mark.parametrize("how", ["stay", "move", "copytree"])
def test_it_is_upgraded_as_it_opens_wherever_it_has_been_taken(old, tmp_path, how):
    index = Index(old if how == "stay" else getattr(shutil, how)(old, tmp_path / "new"))
    assert_upgraded(index)
    index.remove("*")
    assert holding(index.path, "qxjkvbw") == holding(index.path, "θήνα") == holding(index.path, "θηνα") == []
    assert index.store.search_keywords("Αθήνα 서울 far", 9) == []
    assert (tmp_path / "docs" / "uploads" / "own.txt").exists()
    assert (old / "uploads" / "sent.txt").exists() == (how == "copytree")


@pytest.mark.parametrize(("at", "calls", "left"), [("store.indexed_form", 2, 1), ("files.Files.upload", 4, 2)])
def test_a_kill_in_the_middle_of_the_upgrade_loses_nothing(old, tmp_path, at, calls, left):
    killed(moved := old.rename(tmp_path / "new"), "Index(path)", at=f"qa.index.{at}", after_calls=calls)
    with closing(sqlite3.connect(moved / "index.sqlite")) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (left,)
    assert_upgraded(Index(moved))


def test_in_a_read_only_folder_it_answers_unchanged_and_can_be_copied(old, tmp_path, monkeypatch):
    moved = old.rename(tmp_path / "mount")
    before = {file: file.read_bytes() for file in moved.rglob("*.*")}
    with monkeypatch.context() as patch:
        patch.setattr(os, "access", lambda *_: False)
        index = Index(moved, create=False)
    assert_whole(index)
    (sent,) = by_keyword(index, normalize("NFD", "Αθήνα"))
    assert (index.files.upload(sent), index.files.change_of(sent)) == (moved / "uploads" / "sent.txt", None)
    index.copy_to(tmp_path / "copy")
    assert {file: file.read_bytes() for file in moved.rglob("*.*")} == before
    assert_upgraded(Index(tmp_path / "copy"))


def test_the_next_ingest_reads_its_files_and_uploads_again_and_keeps_the_rest(old, tmp_path):
    report = add_documents(index := Index(old), tmp_path / "docs" / "uploads")
    assert names(report) == {"updated": ["otter.txt", "own.txt", "sent.txt"]}
    assert_upgraded(index)
