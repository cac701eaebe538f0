"""An index's folder is moved, copied, replaced and left half done, with its uploads and marks."""

import shutil
import threading
from pathlib import Path

import pytest

from ingest import add_documents, add_text
from qa import Index, StoreError
from qa.index.store import Store
from tests.folders import holding, killed, names, texts, upload, write

SECRET = "The code word is zqxjkvbw."


@pytest.fixture
def index(tmp_path, embedder):
    upload(index := Index(tmp_path / "index"), "secret.txt", SECRET)
    add_text(index, "memo", "Otters swim.")
    return index


def found(index, query, only=None):
    return [each.text for each in index.candidates(query, 1, only)]


def uploads(folder):
    return sorted(each.name for each in (folder / "uploads").iterdir())


@pytest.mark.parametrize("how", ["move", "copytree", "copy_to"])
def test_uploads_belong_to_the_index_wherever_it_lies(index, tmp_path, how):
    new = tmp_path / "new"
    index.copy_to(new) if how == "copy_to" else getattr(shutil, how)(index.path, new)
    other = Index(new)
    assert texts(other) == {str(new / "uploads" / "secret.txt"): SECRET, "memo": "Otters swim."}
    assert names(upload(other, "secret.txt", SECRET)) == {"unchanged": ["secret.txt"]}
    other.remove("secret.txt")
    assert (uploads(new), holding(new, "qxjkvbw"), holding(new, "secret.txt")) == ([], [], [])
    assert how == "move" or uploads(index.path) == ["secret.txt"]


def test_a_users_own_folder_of_uploads_is_not_the_indexs(index, tmp_path):
    write(tmp_path, {"site/uploads/secret.txt": SECRET, "index/uploads/mine.txt": "Mine."})
    add_documents(index, tmp_path / "site")
    moved = Index(index.path.rename(tmp_path / "new"))
    moved.remove("site")
    assert (uploads(tmp_path / "site"), uploads(moved.path)) == (["secret.txt"], ["mine.txt", "secret.txt"])


def test_the_folder_of_uploads_may_be_a_link(index, tmp_path):
    index.uploads.rename(tmp_path / "elsewhere")
    index.uploads.symlink_to(tmp_path / "elsewhere")
    upload(index, "new.txt", "New.")
    index.remove("secret.txt")
    assert (index.text("new.txt"), uploads(index.path)) == ("New.", ["new.txt"])


def test_an_upload_whose_file_was_lost_is_not_replaced_by_another(index):
    (index.uploads / "secret.txt").unlink()
    assert names(upload(index, "secret.txt", "Other.")) == {"added": ["secret (2).txt"]}
    assert names(upload(index, "secret.txt", SECRET)) == {"unchanged": ["secret.txt"]}


@pytest.mark.parametrize("at", ["vectors.Vectors.save", "store.Store.tidy", "files.Files.sweep"])
def test_the_next_open_finishes_a_removal_that_was_killed(index, at):
    killed(index.path, "Index(path).remove('secret.txt')", at=f"qa.index.{at}")
    assert "secret.txt" in holding(index.path, "qxjkvbw")
    reopened = Index(index.path)
    assert (reopened.store.paths(), holding(index.path, "qxjkvbw"), uploads(index.path)) == (["memo"], [], [])


def test_a_removal_that_was_killed_before_it_committed_loses_nothing(index):
    killed(index.path, "Index(path).remove('secret.txt')", at="qa.index.store.Store.remove")
    assert (Index(index.path).text("secret.txt"), uploads(index.path)) == (SECRET, ["secret.txt"])


def test_an_upload_that_was_killed_leaves_no_file(index):
    killed(index.path, "add_upload(Index(path), 'new.txt', io.BytesIO(b'New.'))", at="ingest.uploads.read_files")
    assert uploads(index.path) == ["new.txt", "secret.txt"]
    assert uploads(Index(index.path).path) == ["secret.txt"]


def test_opening_neither_waits_for_a_writer_nor_takes_its_work(index, caplog):
    with index.writing() as store:
        store.remove("memo")
        assert Index(index.path).store.database.get("untidy")
    assert not caplog.text


def test_a_file_that_cannot_be_deleted_yet_is_named_and_goes_later(index, monkeypatch):
    def refuse(path, unlink=Path.unlink, **options):
        if path.suffix == ".txt":
            raise PermissionError(13, "Permission denied")
        unlink(path, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "unlink", refuse)
        with pytest.raises(StoreError, match=r"secret\.txt cannot be deleted"):
            index.remove("secret.txt")
        assert Index(index.path).store.paths() == ["memo"]
    assert uploads(Index(index.path).path) == []


def test_a_copy_is_whole_and_private(index, tmp_path):
    kept = {"marks.jsonl": "{}", "calibration.json": "{ }", "calibration.1.json": "{  }"}
    write(index.path, kept)
    index.copy_to(copy := tmp_path / "backups" / "one")
    shutil.rmtree(index.path)
    assert {name: (copy / name).read_text() for name in kept} == kept
    assert ((copy / "uploads" / "secret.txt").read_text(), copy.stat().st_mode & 0o777) == (SECRET, 0o700)
    assert (found(Index(copy), "code word"), list(copy.parent.iterdir())) == ([SECRET], [copy])


def test_a_copy_replaces_nothing_and_one_that_is_killed_is_not_taken_for_whole(index, tmp_path):
    with pytest.raises(StoreError, match="exists already"):
        index.copy_to(tmp_path)
    killed(index.path, f"Index(path).copy_to({str(tmp_path / 'copy')!r})", at="qa.index.database.Database.copy_to")
    assert not (tmp_path / "copy").exists()


def test_a_copy_is_of_one_moment_while_uploads_come_and_go(index, tmp_path, monkeypatch):
    def change():
        upload(writer := Index(index.path), "later.txt", "Later.")
        writer.remove("secret.txt")

    def paths_and_then_change(store, paths=Store.paths):
        listed = paths(store)
        if store is index.store:
            changing.start()
            assert committed.wait(60)
        return listed

    changing, committed, tidy = threading.Thread(target=change), threading.Event(), Store.tidy
    monkeypatch.setattr(Store, "paths", paths_and_then_change)
    monkeypatch.setattr(Store, "tidy", lambda store: (store.database.get("untidy") and committed.set(), tidy(store)))
    index.copy_to(copy := tmp_path / "copy")
    changing.join()
    assert (Index(copy).text("*.txt"), uploads(copy), uploads(index.path)) == (SECRET, ["secret.txt"], ["later.txt"])


def test_an_open_index_says_that_its_folder_has_gone_and_follows_it_back(index, tmp_path):
    assert found(index, "otters") == ["Otters swim."]
    away = index.path.rename(tmp_path / "away")
    for use in (lambda: found(index, "otters"), index.documents, lambda: upload(index, "a.txt", "One.")):
        with pytest.raises(StoreError, match="moved or deleted"):
            use()
    assert not index.path.exists()
    away.rename(index.path)
    assert found(index, "otters") == ["Otters swim."]


@pytest.mark.parametrize("how", ["folder", "link", "files"])
@pytest.mark.parametrize("by", ["a new index", "a copy that went its own way"])
def test_an_open_index_follows_a_folder_that_was_replaced(index, tmp_path, how, by):
    if by != "a new index":
        index.copy_to(tmp_path / "next")
    (link := tmp_path / "current").symlink_to(index.path)
    add_text(index, "news", "Owls hoot.")
    add_text(Index(tmp_path / "next"), "news", "Eels glide.")
    reader = Index(link)
    assert found(reader, "owls hoot") == found(reader, "owls hoot", ["news"]) == ["Owls hoot."]
    if how == "link":
        link.unlink()
        link.symlink_to(tmp_path / "next")
    elif how == "files":
        Index(tmp_path / "next").copy_to(tmp_path / "shipped")
        for file in (tmp_path / "shipped").glob("*.*"):
            file.replace(index.path / file.name)
    else:
        shutil.rmtree(index.path)
        (tmp_path / "next").rename(index.path)
    assert found(reader, "owls hoot", ["news"]) == ["Eels glide."]
    assert reader.store.passage_holding(reader.nearest("eels glide", 1)[0], None).text == "Eels glide."
    assert reader.remove("news") == ["news"]


def test_a_change_to_a_file_is_known_without_an_ingest(index, tmp_path):
    files = {"same.txt": "A.", "touched.txt": "B.", "edited.txt": "C.", "gone.txt": "D.", "away/e.txt": "E."}
    write(docs := tmp_path / "docs", files | {"stale.json": '{"a": 1}'})
    add_documents(index, docs)
    write(docs, {"stale.json": '{"a'})
    add_documents(index, docs)
    write(docs, {"touched.txt": "B.", "edited.txt": "X."})
    (docs / "gone.txt").unlink()
    shutil.rmtree(docs / "away")
    changes = {Path(path).name: change for path in index.store.paths() if (change := index.files.change_of(path))}
    assert changes == {"edited.txt": "changed", "gone.txt": "gone", "stale.json": "stale"}


def test_of_two_copies_the_one_that_is_not_stale_is_cited(index, tmp_path):
    write(docs := tmp_path / "docs", dict.fromkeys(["a.json", "b.json"], '{"motto": "Ever onward"}'))
    add_documents(index, docs)
    write(docs, {"b.json": '{"motto'})
    add_documents(index, docs)
    assert index.candidates("motto onward", 1)[0].document == str(docs / "a.json")
