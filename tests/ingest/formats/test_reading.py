import random
import subprocess
import sys
from pathlib import Path

import pytest

from ingest import limits
from ingest.formats import supports, version
from ingest.formats.reading import _MODULES
from qa.errors import ReadError

BINARY = ["pdf", "docx", "pptx", "xlsx", "xls", "ods", "odt", "epub", "png", "xlsb", "msg", "zip"]
TEXTUAL = ["txt", "md", "csv", "rst", "py", "json", "ipynb", "html", "rtf", "eml", "mbox", "srt", "vtt"]


def test_support_goes_by_the_name_alone():
    assert all(supports(Path("missing", name)) for name in ("a.PDF", "b.tar.md", "README", "Makefile"))
    assert not any(supports(Path(name)) for name in ("a.exe", "a.md.gz", "pdf"))


def test_every_reader_has_a_version_and_mail_is_as_new_as_any_attachment():
    versions = [version(Path(f"a{name}" if name.startswith(".") else name)) for name in _MODULES]
    assert min(versions) >= 1
    assert version(Path("a.eml")) == max(versions)
    assert version(Path("a.exe")) == 0


def test_no_parser_is_imported_before_a_file_needs_it():
    code = "import sys, pathlib, ingest.formats as f; f.version(pathlib.Path('a.pdf')); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pypdfium2", "lxml", "rapidocr", "pptx", "xlrd", "trafilatura", "PIL"}.intersection(loaded)


@pytest.mark.parametrize("ending", BINARY + TEXTUAL)
def test_random_bytes_are_refused_with_a_reason(reading, ending):
    with pytest.raises(ReadError, match=r"^it "):
        reading(f"a.{ending}", random.Random(1).randbytes(3000))


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.csv", "a.json", "a.html", "a.rst", "a.py"])
@pytest.mark.parametrize("data", ["", " \n\n"])
def test_a_file_without_text_has_no_blocks(reading, name, data):
    assert reading(name, data).blocks == ()


def test_a_parsers_error_does_not_name_the_copy_that_it_read(reading, archive, monkeypatch):
    def fail(path):
        raise ValueError(f"{str(path)!r} is no good: {path}")

    monkeypatch.setattr("ingest.formats.source.read", fail)
    assert reading(archive("a.zip", {"a.txt": "Fine.", "b.py": "pass"})).problems == (
        "file b.py is not read: it is damaged, or not really a .py file (the file is no good: the file)",
    )


def test_a_missing_file_is_refused_with_a_reason(reading):
    with pytest.raises(ReadError, match="cannot be opened"):
        reading("a.txt")


def test_a_file_past_the_size_limit_is_refused(reading, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", limits.MEGABYTE)
    with pytest.raises(ReadError, match="limit of 1 MB"):
        reading("a.txt", "a" * (limits.MEGABYTE + 1))
