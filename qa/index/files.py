"""The files behind documents: where each is, and whether it still holds what was read from it."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Literal

from qa.errors import StoreError
from qa.index.database import FILE
from qa.index.store import Store, key_of

UPLOADS = "uploads"
_CHANGES = {"stale": "has changed or can no longer be read", "changed": "has changed", "gone": "is gone"}


class Files:
    def __init__(self, folder: Path, store: Store) -> None:
        self._folder, self._store, self._database = folder, store, store.database

    def change_of(self, path: str) -> Literal["stale", "changed", "gone"] | None:
        """Why a document's text may be out of date. None also where nothing can be known, as its folder is away."""
        if (document := self._store.document(path)) and document.state == "stale":
            return "stale"
        if not document or document.stamp is None:
            return None
        file = self.upload(path) or Path(path)
        with suppress(OSError):
            if not file.is_file():
                return "gone" if file.parent.is_dir() else None
            stamp = stamp_of(file.stat())
            if stamp != document.stamp and not document.digest.endswith(stamp):
                return None if document.digest.startswith(_hash(file, stamp)) else "changed"
        return None

    def outdated(self, paths: Iterable[str]) -> dict[str, str]:
        """What to tell a reader of each of these documents whose text may be out of date."""
        changed = ((path, _CHANGES[change]) for path in dict.fromkeys(paths) if (change := self.change_of(path)))
        return {path: f"{Path(path).name} {how}. Its text was used as it was last ingested." for path, how in changed}

    def upload(self, path: str) -> Path | None:
        """Where an upload's file is now, wherever the index lay when it came. None for any other document."""
        named = Path(path)
        if named.parent.name != UPLOADS or not (document := self._store.document(path)) or document.stamp is None:
            return None
        file = self._folder.resolve() / UPLOADS / named.name
        if home := self._database.get("home"):
            return file if named.parents[1].as_uri() == home else None
        # Format 1 does not say where the index lay. It has since left that place, or there is an index still.
        return file if file.exists() and (not named.exists() or (named.parents[1] / FILE).exists()) else None

    def rehome(self) -> None:
        """Names the uploads by where they are, after the index was moved or copied."""
        with self._database.transaction(write=True):
            for path in self._store.paths():
                if file := self.upload(path):
                    self._database.rows("UPDATE OR IGNORE documents SET path = ? WHERE path = ?", str(file), path)
            self._database.set(home=self._folder.resolve().as_uri())

    def discard(self, upload: Path) -> None:
        """Has the next sweep delete the file, unless it is a document's by then. Its name is not kept."""
        self._database.set(discards=f"{self._database.get('discards') or ''} {key_of(upload.name).hex()}")

    def sweep(self) -> None:
        if discards := self._database.get("discards"):
            for file in (self._folder.resolve() / UPLOADS).glob("*"):
                if key_of(file.name).hex() in discards and not self._store.document(str(file)):
                    try:
                        file.unlink()
                    except OSError as error:
                        raise StoreError(f"The removed upload {file} cannot be deleted: {error.strerror}.") from error
            self._database.set(discards="")


def stamp_of(facts: os.stat_result) -> str:
    """Differs whenever the file may have been written to."""
    return f"{facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns}"


@lru_cache(maxsize=1000)
def _hash(file: Path, stamp: str) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()
