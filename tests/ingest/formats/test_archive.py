import io
import zipfile

import pytest

from ingest import limits
from qa.errors import ReadError


def packed(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return data.getvalue()


def test_each_file_is_read_and_cited_and_a_bad_one_fails_alone(reading, tmp_path):
    members = {
        "bad.pdf": "junk",
        "menus/list.csv": "Item,Price\nTea,3\n",
        "../README": "Read me.",
        "inner.zip": packed({"a.txt": "Deep down.", "b.docx": "junk"}),
        "tool.exe": "MZ",
        ".env.txt": "hidden",
        "__MACOSX/list.csv": "hidden",
    }
    result = reading("a.zip", packed(members))
    assert result.texts(place="file menus/list.csv, row 2") == ["Tea,3"]
    assert result.texts("paragraph", place="file ../README") == ["Read me."]
    assert result.texts("paragraph", place="file inner.zip, file a.txt") == ["Deep down."]
    assert [problem.partition(" is not read: it is damaged")[0] for problem in result.problems] == [
        "file bad.pdf",
        "file inner.zip, file b.docx",
    ]
    assert "tool.exe is not read" in result.text
    assert "hidden" not in result.text
    assert not (tmp_path.parent / "README").exists()


def test_an_archive_of_other_files_holds_no_text_and_one_of_damaged_files_is_refused(reading):
    assert reading("a.zip", packed({"tool.exe": "MZ"})).blocks == ()
    with pytest.raises(ReadError, match=r"none of its files can be read: file a\.pdf"):
        reading("a.zip", packed({"a.pdf": "junk"}))


def test_a_locked_archive_says_that_it_needs_a_password(reading):
    data = bytearray(packed({"a.txt": "Text."}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    with pytest.raises(ReadError, match="needs a password"):
        reading("a.zip", bytes(data))


def test_archives_within_archives_stop_at_the_limit(reading):
    data = packed({"a.txt": "Innermost"})
    for _ in range(limits.ENCLOSURE_NESTING):
        data = packed({"a.txt": "Outer", "a.zip": data})
    result = reading("a.zip", data)
    assert "Innermost" not in result.text
    assert "nested too deeply" in result.problems[0]


def test_nested_archives_share_one_limit_on_their_size(reading, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.MEGABYTE)
    inner = packed({"a.txt": "Text." + " " * 600_000})
    result = reading("a.zip", packed({"1.zip": inner, "2.zip": inner}))
    assert result.problems == ("file 2.zip is not read: it unpacks to over the limit of 1 MB",)


def test_too_many_files_are_refused_and_one_too_large_fails_alone(reading, monkeypatch):
    data = packed({"a.txt": "Text.", "b.txt": " " * 2 * limits.MEGABYTE})
    monkeypatch.setattr(limits, "FILE_BYTES", limits.MEGABYTE)
    assert "b.txt is not read: it is larger than the limit" in reading("a.zip", data).problems[0]
    monkeypatch.setattr(limits, "ARCHIVED_FILES", 1)
    with pytest.raises(ReadError, match="limit of 1 files"):
        reading("a.zip")
