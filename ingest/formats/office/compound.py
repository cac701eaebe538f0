"""Opens the compound files that Word and PowerPoint wrote until 2003."""

from pathlib import Path

import olefile

from ingest.formats.container import refuse_encrypted
from qa.errors import ReadError


def streams(path: Path, *names: str) -> list[bytes]:
    """The streams of these names. The first must be there, and any other that is not is empty."""
    refuse_encrypted(path)
    with olefile.OleFileIO(str(path)) as storage:
        if not storage.exists(names[0]):
            raise ReadError(f"it is not really a {path.suffix} file")
        return [storage.openstream(name).read() if storage.exists(name) else b"" for name in names]
