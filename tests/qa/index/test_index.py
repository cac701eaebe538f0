import shutil
import sqlite3
import threading
from contextlib import closing

import pytest

from ingest import add_documents, add_text, reindex
from qa import Index, StoreError
from qa.config import EMBEDDER
from qa.models.encoders import Embedder
from tests.scripted import hashing_embedder

pytestmark = pytest.mark.usefixtures("embedder")


def found(index, query):
    return [passage.document for passage in index.candidates(query, 3)]


def nearest(index, query):
    return [index.store.passage_holding(each, None).document for each in index.nearest(query, 1)]


@pytest.mark.parametrize("damage", [None, b"", b"junk", "flip"])
def test_a_missing_or_damaged_faiss_file_is_rebuilt(index_of, damage):
    index = index_of(a="Otters swim.", b="Owls hoot.")
    (file,) = index.path.glob("*.faiss")
    whole = file.read_bytes()
    if damage is None:
        file.unlink()
    else:
        file.write_bytes(whole[:-40] + bytes(8) + whole[-32:] if damage == "flip" else damage)
    assert nearest(Index(index.path), "owls hoot") == ["b"]
    (rebuilt,) = index.path.glob("*.faiss")
    assert len(rebuilt.read_bytes()) > len(whole)


def test_an_open_index_sees_what_another_writer_does(index_of):
    reader = index_of(a="Otters swim.")
    assert nearest(reader, "owls hoot") == ["a"]
    writer = Index(reader.path)
    add_text(writer, "b", "Owls hoot.")
    writer.remove("a")
    assert found(reader, "otters swim") == ["b"]


def test_a_second_writer_waits_and_says_so_while_readers_go_on(index_of, caplog):
    index = index_of(a="Otters swim.")
    second = threading.Thread(target=add_text, args=(Index(index.path), "b", "Owls hoot."))
    with index.writing():
        second.start()
        while "Waiting" not in caplog.text:
            second.join(0.01)
        assert found(Index(index.path), "owls") == ["a"]
    second.join()
    assert found(index, "owls")[0] == "b"


@pytest.mark.parametrize("how", ["remove", "replace"])
def test_removed_text_is_gone_from_every_file(index_of, how):
    index = index_of(secret="The code word is zqxjkvbw. " * 40, other="Otters swim.")
    assert found(Index(index.path), "zqxjkvbw")[0] == "secret"
    if how == "remove":
        index.remove("secret")
    else:
        add_text(index, "secret", "Nothing here.")
    assert [file.name for file in index.path.iterdir() if b"qxjkvbw" in file.read_bytes()] == []


def test_another_embedder_is_refused_with_the_right_name(index_of):
    with pytest.raises(StoreError, match=f"made with the embedder {EMBEDDER}"):
        Index(index_of(a="Otters swim.").path, "another/model")


def test_reindexing_switches_the_embedder_and_fits_its_window(index_of, monkeypatch):
    text = " ".join(f"Otter number {n} swims." for n in range(40))
    index = index_of(a=text, b="Owls hoot.")
    narrow = hashing_embedder(window=16)
    monkeypatch.setattr(Embedder, "load", lambda name: narrow)
    reindex(index, "narrow/model")
    passages = Index(index.path, "narrow/model").store.passages("a")
    assert max(narrow.count(each.searchable) for each in passages) <= 16
    assert " ".join(text[each.start : each.end] for each in passages) == text
    assert nearest(index, "owls hoot") == ["b"]


def test_an_index_from_a_newer_version_is_refused_untouched(index_of):
    index = index_of(a="Otters swim.")
    with closing(sqlite3.connect(index.path / "index.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 99")
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    before = (index.path / "index.sqlite").read_bytes()
    with pytest.raises(StoreError, match="newer Candor"):
        Index(index.path)
    assert (index.path / "index.sqlite").read_bytes() == before


def test_a_file_that_is_no_index_gets_a_clear_error(tmp_path):
    (tmp_path / "index.sqlite").write_text("not a database, " * 20)
    with pytest.raises(StoreError, match="not a database"):
        Index(tmp_path)


def test_an_index_works_under_a_non_ascii_path(tmp_path):
    add_text(Index(tmp_path / "索引 é?#"), "a", "Otters \ud800 swim.")
    assert nearest(Index(tmp_path / "索引 é?#"), "otters") == ["a"]


def test_a_users_own_files_in_the_index_folder_are_left_alone(tmp_path):
    (tmp_path / "vectors-notes.txt").write_text("Mine.")
    report = add_documents(Index(tmp_path), tmp_path)
    assert (report.added, report.skipped) == ([str(tmp_path / "vectors-notes.txt")], [])
    assert (tmp_path / "vectors-notes.txt").read_text() == "Mine."


def test_a_faiss_file_that_does_not_say_how_far_it_goes_is_replaced(index_of):
    index = index_of(a="Otters swim.", b="Owls hoot.")
    (file,) = index.path.glob("*.faiss")
    _, embedding, _, checksum = file.name.split("-")
    earlier = file.rename(index.path / f"vectors-{embedding}-{checksum}")
    assert nearest(Index(index.path), "owls hoot") == ["b"]
    assert not earlier.exists()


def test_a_database_from_a_backup_does_not_use_a_later_faiss_file(index_of, tmp_path):
    index = index_of(a="Otters swim.")
    index.copy_to(backup := tmp_path / "backup")
    for number in range(40):
        add_text(index, f"later {number}", f"Eels glide {number}.")
    index.remove("a")
    for file in backup.glob("*.faiss"):
        file.unlink()
    for file in index.path.glob("*.faiss"):
        shutil.copy(file, backup)
    add_text(restored := Index(backup), "b", "\n\n".join(f"# Part {n}\n\nOwls hoot {n}." for n in range(50)))
    assert nearest(restored, "otters swim") == ["a"]
