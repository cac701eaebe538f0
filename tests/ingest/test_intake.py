"""The text that is stored is that of the bytes that were hashed, as today's reader reads them."""

import errno
import os
from dataclasses import replace
from pathlib import Path

import pytest

from ingest import add_documents, add_text, scan, sync
from ingest.formats import read, version
from ingest.isolation import IsolatedReader
from ingest.preparing import Preparer
from qa import Index, StoreError
from qa.errors import ReadError
from tests.folders import holding, killed, names, texts, upload, write


@pytest.fixture
def reader(monkeypatch):
    """Passes what is read through `change`, and raises the version of the reader of .txt files by `later`."""

    def install(change, later=0):
        monkeypatch.setattr(IsolatedReader, "read", lambda self, path: change(read(path)))
        for module in (scan, sync):
            monkeypatch.setattr(module, "version", lambda path: version(path) + later * (path.suffix == ".txt"))

    return install


def shouted(content):
    return replace(content, text=content.text.upper())


def test_a_save_during_an_ingest_is_not_stored_as_the_text_of_the_bytes_before_it(index, folder, monkeypatch):
    write(folder, {"rent.txt": "The rent is 750."})
    with monkeypatch.context() as patch:
        patch.setattr(
            IsolatedReader, "read", lambda _, path: write(folder, {"rent.txt": "The rent is 900."}) or read(path)
        )
        add_documents(index, folder)
    write(folder, {"rent.txt": "The rent is 750.", "copy.txt": "The rent is 750."})
    add_documents(index, folder)
    assert index.text("rent.txt") == index.text("copy.txt") == "The rent is 750."


def test_a_save_during_an_ingest_is_read_by_the_next(index, folder):
    write(folder, {"rent.txt": "The rent is 750."})
    add_documents(index, folder, progress=lambda *_: write(folder, {"rent.txt": "The rent is 900."}))
    assert names(add_documents(index, folder))["updated"] == ["rent.txt"]
    assert index.text("rent.txt") == "The rent is 900."


def test_the_copy_that_a_killed_ingest_was_reading_goes_at_the_next_open(index, folder):
    write(folder, {"new.txt": "The code word is zqxjkvbw."})
    killed(index.path, f"add_documents(Index(path), {str(folder)!r})", at="ingest.isolation.IsolatedReader.read")
    assert holding(index.path, "zqxjkvbw") == ["new.txt"]
    assert holding(Index(index.path).path, "zqxjkvbw") == []


def test_no_room_for_the_copy_is_not_held_against_the_file(index, folder, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    write(folder, {"otter.txt": "Otters dive."})
    monkeypatch.setattr(Path, "write_bytes", full)
    with pytest.raises(StoreError, match="Make room"):
        add_documents(index, folder)
    assert {each.state for each in index.documents()} == {"ready"}


def test_a_new_reader_reads_its_documents_again_once_wherever_they_lie(index, folder, tmp_path, reader):
    write(tmp_path / "more", {"eel.txt": "Eels glide.", "edited.txt": "Old.", "gone.txt": "Gone."})
    add_documents(index, tmp_path / "more")
    upload(index, "crab.txt", "Crabs pinch.")
    add_text(index, "memo.txt", "No file.")
    write(tmp_path / "more", {"edited.txt": "New."})
    (tmp_path / "more" / "gone.txt").unlink()
    reader(shouted, later=1)
    report = add_documents(index, folder)
    assert names(report) == {"updated": ["crab.txt", "eel.txt", "otter.txt"], "unchanged": ["owl.md"]}
    wanted = {"OTTERS SWIM.", "EELS GLIDE.", "CRABS PINCH.", "Owls hoot.", "Old.", "Gone.", "No file."}
    assert set(texts(index).values()) == wanted
    assert names(add_documents(index, folder)) == {"unchanged": ["otter.txt", "owl.md"]}


def test_a_copy_does_not_take_the_text_of_an_earlier_reader(index, reader):
    reader(shouted, later=1)
    (added,) = upload(index, "copy.txt", "Otters swim.").added
    assert (index.text(added), index.text("otter.txt")) == ("OTTERS SWIM.", "Otters swim.")


def test_a_file_that_is_left_out_is_not_read_again(index, folder, reader):
    reader(shouted, later=1)
    assert names(add_documents(index, folder, exclude="*.txt")) == {"unchanged": ["owl.md"], "skipped": ["otter.txt"]}


def test_documents_that_were_not_named_are_not_sent_to_a_cluster(index, folder, reader, monkeypatch):
    sent, cluster = [], Preparer(index)
    cluster.start = lambda path, data: sent.append(data) or Preparer.start(cluster, path, data)
    monkeypatch.setattr(sync, "_preparer", lambda index, ray: cluster)
    upload(index, "private.txt", "Private.")
    reader(shouted, later=1)
    assert names(add_documents(index, folder, ray="auto"))["updated"] == ["otter.txt", "private.txt"]
    assert sent == [b"Otters swim."]


def test_an_upload_that_one_reader_refuses_keeps_its_text_and_is_tried_by_the_next(index, folder, reader):
    def refuse(content):
        raise ReadError("it is odd")

    upload(index, "crab.txt", "Crabs pinch.")
    reader(refuse, later=1)
    upload(index, "eel.txt", "Eels glide.")
    assert names(add_documents(index, folder / "birds"))["failed"] == ["crab.txt", "otter.txt"]
    assert index.text("crab.txt") == "Crabs pinch."
    assert not add_documents(index, folder / "birds").failed
    reader(shouted, later=2)
    add_documents(index, folder / "birds")
    assert (index.text("crab.txt"), index.text("eel.txt")) == ("CRABS PINCH.", "EELS GLIDE.")
    assert {each.state for each in index.documents()} == {"ready"}


def test_parts_that_were_not_read_are_reported_and_tried_again_when_the_file_is_named(index, folder, reader):
    reader(lambda content: replace(content, problems=tuple(f"page {n} is not read" for n in range(1, 6))))
    write(folder, {"scan.txt": "Page six.", "twin.txt": "Page six."})
    for outcome in ("added", "unchanged"):
        report = add_documents(index, folder)
        assert "scan.txt" in names(report)[outcome]
        assert [each.reason for each in report.skipped] == 2 * [
            "page 1 is not read; page 2 is not read; page 3 is not read; and 2 more"
        ]
    reader(shouted)
    assert names(add_documents(index, folder / "scan.txt")) == {"updated": ["scan.txt"]}
    assert (index.text("scan.txt"), index.store.document(str(folder / "scan.txt")).reason) == ("PAGE SIX.", None)
