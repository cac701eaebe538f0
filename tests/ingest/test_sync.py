import os
import shutil
import threading

import pytest

from ingest import add_documents, add_text, changes
from qa import Index, InputError
from tests.folders import names, upload, write


def test_a_second_run_embeds_nothing(index, folder, embedder):
    assert names(add_documents(index, folder)) == {"unchanged": ["otter.txt", "owl.md"]}
    assert embedder.embedded == []


def test_an_edit_embeds_only_the_passages_that_changed(index, folder, embedder):
    write(folder, {"long.md": "# Zoo\n\n## A\n\nApes climb.\n\n## B\n\nBats fly."})
    add_documents(index, folder)
    embedder.embedded.clear()
    write(folder, {"long.md": "# Zoo\n\n## A\n\nApes climb.\n\n## B\n\nBats nap."})
    assert names(add_documents(index, folder))["updated"] == ["long.md"]
    assert embedder.embedded == ["Zoo\nB\nBats nap."]


def test_an_edit_that_keeps_size_and_date_is_noticed(index, folder):
    before = (folder / "otter.txt").stat()
    write(folder, {"otter.txt": "Otters dive."})
    os.utime(folder / "otter.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    add_documents(index, folder)
    assert index.text("otter.txt") == "Otters dive."


def test_a_moved_file_is_not_embedded_again(index, folder, embedder):
    (folder / "otter.txt").rename(folder / "birds" / "moved.txt")
    assert names(add_documents(index, folder)) == {
        "added": ["moved.txt"],
        "unchanged": ["owl.md"],
        "removed": ["otter.txt"],
    }
    assert embedder.embedded == []


@pytest.mark.parametrize("left", ["nothing", "the folder", "hidden files"])
def test_a_missing_or_emptied_folder_removes_nothing_and_says_so(index, folder, left):
    shutil.rmtree(folder)
    if left != "nothing":
        folder.mkdir()
        write(folder, {".DS_Store": "x"} if left == "hidden files" else {})
    assert "nothing was removed" in add_documents(index, folder).failed[0].reason
    assert len(index.documents()) == 2


def test_other_folders_filtered_files_and_added_text_are_left_alone(index, folder, tmp_path):
    write(tmp_path / "docs2", {"otter.txt": "Otters nap."})
    add_documents(index, tmp_path / "docs2")
    add_text(index, str(folder / "note"), "No file.")
    assert add_documents(index, folder, include=["*.md"]).removed == []
    assert len(index.documents()) == 4


@pytest.mark.parametrize(
    ("globs", "taken"),
    [({"include": ["*.md"]}, "owl.md"), ({"exclude": ["birds"]}, "otter.txt"), ({"exclude": "**/*.md"}, "otter.txt")],
)
def test_globs_choose_files_and_the_rest_are_named(tmp_path, folder, embedder, globs, taken):
    report = names(add_documents(Index(tmp_path / "new"), folder, **globs))
    assert (report["added"], len(report["skipped"])) == ([taken], 1)


def test_a_file_that_can_no_longer_be_read_keeps_its_text_and_is_stale(index, folder):
    write(folder, {"data.json": '{"motto": "Ever onward"}'})
    add_documents(index, folder)
    write(folder, {"data.json": '{"motto": "Ever'})
    for _ in range(2):
        assert names(add_documents(index, folder))["failed"] == ["data.json"]
    assert [each.state for each in index.documents() if each.reason] == ["stale"]
    assert "Ever onward" in index.text("data.json")
    write(folder, {"data.json": '{"motto": "Ever onward"}'})
    add_documents(index, folder)
    assert {each.state for each in index.documents()} == {"ready"}


def test_an_emptied_file_no_longer_answers(index, folder):
    write(folder, {"otter.txt": ""})
    assert names(add_documents(index, folder))["skipped"] == ["otter.txt"]
    assert index.store.search_keywords("otters", 5) == []


def test_every_file_is_indexed_named_or_rightly_left_out(tmp_path, folder, embedder):
    write(tmp_path, {"outside.txt": "Private."})
    write(folder, {".env": "x", ".git/a.txt": "x", "~$lock.docx": "x", "song.mp3": "x", "bad.pdf": "%PDF-1.4 cut"})
    (folder / "link.txt").symlink_to(tmp_path / "outside.txt")
    (folder / "loop").symlink_to(folder)
    os.mkfifo(folder / "pipe.txt")
    index = Index(folder / "inner.index")
    write(index.path, {"calibration.json": "{}"})
    assert names(add_documents(index, folder)) == {
        "added": ["otter.txt", "owl.md"],
        "skipped": ["link.txt", "loop", "pipe.txt", "song.mp3"],
        "failed": ["bad.pdf"],
    }


def test_progress_rises_towards_one(tmp_path, folder, embedder):
    shares = []
    add_documents(Index(tmp_path / "new"), folder, progress=lambda name, done: shares.append(done))
    assert shares == sorted(shares)
    assert 0 < shares[-1] <= 1


def test_a_watcher_wakes_after_a_change(folder):
    watcher = changes(folder, interval=0.01)
    next(watcher)
    threading.Timer(0.1, write, (folder, {"new.txt": "New."})).start()
    next(watcher)
    assert (folder / "new.txt").read_text() == "New."


def test_an_upload_never_replaces_another_and_goes_with_its_document(index):
    assert names(upload(index, "../../a.txt", "One.")) == {"added": ["a.txt"]}
    assert names(upload(index, "a.txt", "Two.")) == {"added": ["a (2).txt"]}
    assert names(upload(index, "a.txt", "One.")) == {"unchanged": ["a.txt"]}
    index.remove(["a.txt", "otter.txt"])
    assert [each.name for each in index.uploads.iterdir()] == ["a (2).txt"]
    with pytest.raises(InputError, match="does not read"):
        upload(index, "a.exe", "x")
