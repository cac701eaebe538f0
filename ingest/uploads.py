"""Keeps a file that arrives as bytes with the index, and indexes it."""

import filecmp
import re
import shutil
import tempfile
from itertools import count
from pathlib import Path, PureWindowsPath
from typing import BinaryIO

from ingest.formats import supports
from ingest.sync import Report, add_documents
from qa.errors import InputError, StoreError
from qa.index.index import Index


def add_upload(index: Index, name: str, content: BinaryIO) -> Report:
    """Other bytes under a name that is taken are kept as "name (2)". The same bytes again change nothing."""
    wanted = Path(_safe_name(name))
    if not supports(wanted):
        raise InputError(f"Candor does not read {wanted.suffix or 'such'} files, so {wanted.name} was not added.")
    try:
        index.uploads.mkdir(exist_ok=True)
        with index.writing(), tempfile.TemporaryDirectory(dir=index.uploads, prefix=".") as scratch:
            draft = Path(scratch, "upload")
            with draft.open("wb") as file:
                shutil.copyfileobj(content, file)
            names = (wanted.name if n == 1 else f"{wanted.stem} ({n}){wanted.suffix}" for n in count(1))
            paths = (index.uploads / each for each in names)
            target = next(path for path in paths if not path.exists() or filecmp.cmp(path, draft, shallow=False))
            if not target.exists():
                draft.rename(target)
            return add_documents(index, target)
    except OSError as error:
        raise StoreError(f"{wanted.name} cannot be kept in {index.uploads}: {error.strerror}.") from error


def _safe_name(name: str) -> str:
    """The last part of the name, without what a file system would take for more than a name."""
    last = PureWindowsPath(re.sub(r'[\x00-\x1f\x7f<>:"|?*\ud800-\udfff]', "_", name)).name.strip(". ")
    if not last or len(last.encode()) > 200:
        raise InputError("An upload needs a file name of 1 to 200 bytes.")
    return last
