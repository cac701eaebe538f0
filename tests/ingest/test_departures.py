"""A document goes when its file was deleted or moved, and stays when it is only out of reach."""

import os
import shutil
from pathlib import Path

import pytest

from ingest import add_documents, intake
from qa import Index
from tests.folders import names, texts, upload, write


@pytest.fixture
def mounts(monkeypatch):
    """A folder that is put in it lies on the device given, with all that it holds."""
    devices, stat = {}, Path.stat

    def on_device(path, **options):
        facts = stat(path, **options)
        device = next((devices[each] for each in (path, *path.parents) if each in devices), None)
        return facts if device is None else os.stat_result((*facts[:2], device, *facts[3:]))

    monkeypatch.setattr(Path, "stat", on_device)
    return devices


@pytest.fixture
def share(index, folder, mounts):
    """The subfolder of birds, as a share that was mounted at the last ingest."""
    mounts[folder / "birds"] = 901
    write(folder, {"birds/deep/tit.md": "Tits chirp."})
    add_documents(index, folder)
    return folder / "birds"


def empty(folder):
    shutil.rmtree(folder)
    folder.mkdir()


@pytest.mark.parametrize("old_folder", ["gone", "empty", "empty and named", "a link"])
def test_a_moved_folder_takes_its_documents_along(index, folder, tmp_path, embedder, old_folder):
    new = folder.rename(tmp_path / "new")
    if old_folder == "a link":
        folder.symlink_to(new)
    elif old_folder != "gone":
        folder.mkdir()
    report = add_documents(index, new, *[folder] * (old_folder == "empty and named"))
    assert (names(report)["removed"], report.failed, embedder.embedded) == (["otter.txt", "owl.md"], [], [])
    write(new, {"otter.txt": "Otters dive."})
    add_documents(index, new)
    assert texts(index) == {str(new / "otter.txt"): "Otters dive.", str(new / "birds/owl.md"): "Owls hoot."}


def test_a_copied_folder_keeps_both_until_the_first_is_gone(index, folder, tmp_path):
    assert add_documents(index, new := shutil.copytree(folder, tmp_path / "new")).removed == []
    shutil.rmtree(folder)
    assert names(add_documents(index, new))["removed"] == ["otter.txt", "owl.md"]


def test_what_changed_during_a_move_keeps_its_old_text_as_stale(index, folder, tmp_path):
    write(folder, {"bad.pdf": "no PDF", "blank.txt": ""})
    add_documents(index, folder)
    write(new := folder.rename(tmp_path / "new"), {"otter.txt": "Otters dive."})
    report = add_documents(index, new)
    assert names(report)["removed"] == ["bad.pdf", "blank.txt", "owl.md"]
    assert "candor remove" in {each.document: each.reason for each in report.skipped}[str(folder / "otter.txt")]
    assert (index.text(str(folder / "otter.txt")), index.files.change_of(str(folder / "otter.txt"))) == (
        "Otters swim.",
        "stale",
    )


EDITED = {"otter.txt": "Otters dive.", "birds/owl.md": "Owls hunt."}


def test_a_folder_that_was_moved_and_edited_throughout_is_stale_until_it_is_back(index, folder, tmp_path):
    before = texts(index)
    away = folder.rename(tmp_path / "away")
    write(tmp_path / "new", EDITED)
    assert names(add_documents(index, tmp_path / "new"))["skipped"] == ["otter.txt", "owl.md"]
    assert [index.files.change_of(path) for path in before] == ["stale", "stale"]
    assert {path: index.text(path) for path in before} == before
    add_documents(index, away.rename(folder))
    assert [each.state for each in index.documents()] == 4 * ["ready"]


@pytest.mark.parametrize("recorded", [True, False])
def test_a_drive_that_is_away_is_not_stale_for_other_files_of_its_names(index, folder, mounts, tmp_path, recorded):
    mounts[folder] = 901
    add_documents(index, folder)
    if not recorded:
        index.store.database.rows("UPDATE documents SET volume = NULL")
    shutil.rmtree(folder)
    write(tmp_path / "new", EDITED)
    add_documents(index, tmp_path / "new")
    assert [each.state for each in index.documents()] == 4 * ["ready"]


def test_a_file_too_large_to_hash_moves_too(tmp_path, folder, embedder, monkeypatch):
    monkeypatch.setattr(intake, "FILE_BYTES", 1)
    add_documents(index := Index(tmp_path / "large"), folder)
    assert index.files.change_of(str(folder / "otter.txt")) is None
    assert names(add_documents(index, folder.rename(tmp_path / "new")))["removed"] == ["otter.txt", "owl.md"]


def test_a_missing_folder_loses_nothing_to_other_files_or_to_an_upload(index, folder, tmp_path):
    shutil.rmtree(folder)
    write(tmp_path / "other", {"otter.txt": "Otters nap."})
    upload(index, "otter.txt", "Otters swim.")
    assert add_documents(index, tmp_path / "other", index.uploads).removed == []
    assert [each.state for each in index.documents()] == 4 * ["ready"]


@pytest.mark.parametrize("left", ["an empty folder", "no folder", "a stray file", "an automounter"])
def test_a_share_that_is_not_mounted_keeps_its_documents(index, folder, share, mounts, left):
    before = texts(index)
    shutil.rmtree(share) if left == "no folder" else empty(share)
    mounts.clear()
    mounts.update({share: 77} if left == "an automounter" else {})
    write(folder, {"owl copy.md": "Owls hoot."} | ({"birds/stray.txt": "Stray."} if left == "a stray file" else {}))
    for _ in range(2):
        (problem,) = add_documents(index, folder).failed
        assert (problem.document, "not to be mounted" in problem.reason) == (str(share), True)
    assert texts(index).items() >= before.items()


def test_files_that_a_mount_hides_are_kept_under_their_own_folders_name(index, folder, mounts):
    empty(folder / "birds")
    mounts[folder / "birds"] = 901
    assert names(add_documents(index, folder)) == {"unchanged": ["otter.txt"], "failed": ["birds"]}


def test_files_that_were_deleted_from_a_share_go(index, folder, share):
    empty(share)
    assert names(add_documents(index, folder))["removed"] == ["owl.md", "tit.md"]


def test_a_subfolder_that_was_emptied_loses_its_documents(index, folder):
    empty(folder / "birds")
    assert names(add_documents(index, folder)) == {"unchanged": ["otter.txt"], "removed": ["owl.md"]}


def test_a_new_device_number_does_not_keep_deleted_files(index, folder, share, mounts):
    mounts[share] = 902
    (share / "deep" / "tit.md").unlink()
    assert names(add_documents(index, folder))["removed"] == ["tit.md"]


def test_a_drive_that_comes_back_elsewhere_has_moved(index, share, mounts, tmp_path):
    mounts[share.rename(tmp_path / "usb")] = mounts.pop(share)
    assert names(add_documents(index, tmp_path / "usb"))["removed"] == ["owl.md", "tit.md"]


def test_a_drive_that_is_away_loses_nothing_to_an_older_copy(index, share, mounts, tmp_path):
    add_documents(index, local := shutil.copytree(share, tmp_path / "local"))
    empty(share)
    mounts.clear()
    assert add_documents(index, local).removed == []


def test_with_no_record_of_the_device_an_empty_subfolder_keeps_its_documents(index, folder):
    index.store.database.rows("UPDATE documents SET volume = NULL")
    empty(folder / "birds")
    (folder / "otter.txt").rename(folder / "renamed.md")
    assert names(add_documents(index, folder)) == {
        "added": ["renamed.md"],
        "removed": ["otter.txt"],
        "failed": ["birds"],
    }


def test_a_file_that_is_edited_after_its_folder_became_a_link_leaves_no_old_text(index, folder, tmp_path):
    folder.symlink_to(new := folder.rename(tmp_path / "new"))
    write(new, {"otter.txt": "Otters dive."})
    add_documents(index, folder)
    assert sorted(texts(index).values()) == ["Otters dive.", "Owls hoot."]


def test_a_move_by_copy_and_delete_leaves_no_old_text_of_a_file_that_is_then_edited(index, folder, tmp_path):
    add_documents(index, new := shutil.copytree(folder, tmp_path / "new"))
    shutil.rmtree(folder)
    write(new, {"otter.txt": "Otters dive."})
    add_documents(index, new)
    assert sorted(texts(index).values()) == ["Otters dive.", "Owls hoot."]
