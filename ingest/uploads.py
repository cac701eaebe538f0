"""Keeps a file that arrives as bytes with the index, and indexes it."""

import filecmp
import re
import shutil
from itertools import count
from pathlib import Path, PureWindowsPath
from typing import BinaryIO

from ingest.formats import supports
from ingest.intake import digest_of, read_files
from ingest.preparing import Preparer
from ingest.progress import Meter
from ingest.report import Report
from ingest.scan import files_at
from qa.errors import InputError, StoreError
from qa.index.index import Index


def add_upload(index: Index, name: str, content: BinaryIO) -> Report:
    """Other bytes under a name that is taken are kept as "name (2)". The same bytes again change nothing."""
    wanted = Path(_safe_name(name))
    if not supports(wanted):
        raise InputError(f"Candor does not read {wanted.suffix or 'such'} files, so {wanted.name} was not added.")
    try:
        with index.writing():
            report, files = Report(), files_at([str(_kept(index, wanted, content))])
            read_files(index, files, Preparer(index), report, Meter(None, []))
            return report
    except OSError as error:
        raise StoreError(f"{wanted.name} cannot be kept in {index.uploads}: {error.strerror}.") from error


def _kept(index: Index, wanted: Path, content: BinaryIO) -> Path:
    for folder in (index.uploads, index.scratch):
        folder.mkdir(mode=0o700, exist_ok=True)
    with (draft := index.scratch / "upload").open("wb") as file:
        shutil.copyfileobj(content, file)
    for number in count(1):
        target = index.uploads / (wanted.name if number == 1 else f"{wanted.stem} ({number}){wanted.suffix}")
        if target.exists():
            if filecmp.cmp(target, draft, shallow=False):
                break
        # An upload whose file was lost still has its text, which other bytes must not replace.
        elif not (old := index.store.document(str(target))) or old.digest == digest_of(draft.read_bytes(), target):
            # If it never becomes a document, as after a kill, the file must not stay behind unseen.
            index.files.discard(target)
            shutil.move(draft, target)
            break
    return target


def _safe_name(name: str) -> str:
    """The last part of the name, without what a file system would take for more than a name."""
    last = PureWindowsPath(re.sub(r'[\x00-\x1f\x7f<>:"|?*\ud800-\udfff]', "_", name)).name.strip(". ")
    if not last or len(last.encode()) > 200:
        raise InputError("An upload needs a file name of 1 to 200 bytes.")
    return last
