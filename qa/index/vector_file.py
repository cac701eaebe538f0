"""The FAISS file. It is only a head start, so a full disk, a read-only one or a damaged file costs time and no more.

All goes through Python's own files, as FAISS cannot open every path.
"""

import mmap
import os
import re
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

OWN_FILE = re.compile(r"vectors-(?:[0-9a-f]{12}-(?:\d+-)?[0-9a-f]{8}\.faiss|\d+\.partial)")
_NAME = re.compile(r"vectors-([0-9a-f]{12})-(\d+)-([0-9a-f]{8})\.faiss")


@dataclass(frozen=True)
class VectorFile:
    path: Path
    embedding: str
    last: int
    """It holds the texts with ids up to this."""
    checksum: int
    """FAISS takes a damaged file on trust."""

    def mapped(self) -> Any:
        """The index, read in place, so that processes share its memory. None if the file is damaged or gone."""
        import faiss

        if (data := self._data()) is None:
            return None
        index: Any = faiss.read_index(faiss.ZeroCopyIOReader(faiss.swig_ptr(data), len(data)))  # type: ignore[attr-defined]
        index.referenced_objects = [data]
        return index

    def copied(self) -> Any:
        """As `mapped`, in memory of its own, where it can be changed."""
        import faiss

        return None if (data := self._data()) is None else faiss.deserialize_index(data)

    def _data(self) -> Any:
        with suppress(OSError, ValueError), self.path.open("rb") as file:
            # Windows cannot delete a file that is mapped, which would keep removed vectors on disk.
            data = file.read() if os.name == "nt" else mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            if zlib.crc32(data) == self.checksum:
                return np.frombuffer(data, dtype=np.uint8)
        return None


def find(folder: Path) -> list[VectorFile]:
    names = filter(None, (_NAME.fullmatch(file.name) for file in folder.glob("vectors-*")))
    return [VectorFile(folder / name[0], name[1], int(name[2]), int(name[3], 16)) for name in names]


def write(folder: Path, index: Any, embedding: str, last: int) -> None:
    """Replaces all such files in the folder by one for `index`, or by none if that is None."""
    import faiss

    draft, target, checksum = folder / f"vectors-{os.getpid()}.partial", None, 0

    def take(data: bytes) -> int:
        nonlocal checksum
        checksum = zlib.crc32(data, checksum)
        return file.write(data)

    # FAISS reports a failure to write as its own RuntimeError.
    with suppress(OSError, RuntimeError):
        if index is not None:
            with draft.open("wb") as file:
                faiss.write_index(index, faiss.PyCallbackIOWriter(take))  # type: ignore[attr-defined]
            target = draft.replace(folder / f"vectors-{embedding}-{last}-{checksum:08x}.faiss")
    for old in folder.glob("vectors-*"):
        if OWN_FILE.fullmatch(old.name) and old != target:
            with suppress(OSError):
                old.unlink()
