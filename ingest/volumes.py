"""Tells a file that was deleted from one on a drive or share that is not mounted."""

import os
from pathlib import Path
from typing import Literal

from qa.index.records import Document

Whereabouts = Literal["there", "gone", "unmounted"]


def mount_point(document: Document) -> str:
    """Empty if none is recorded."""
    return (document.volume or "").partition(" ")[2]


class Volumes:
    """Looks at each folder once, so it serves for one run."""

    def __init__(self) -> None:
        self._mounts: dict[str, tuple[int, str]] = {}

    def of(self, file: str) -> str | None:
        """The device and mount point of the file's folder, as `Document.volume` holds them."""
        try:
            return "{} {}".format(*self._mount(os.path.split(file)[0]))
        except OSError:
            return None

    def whereabouts(self, document: Document) -> Whereabouts:
        """A file in a folder that cannot be opened is taken to be there."""
        path = Path(document.document)
        try:
            if Path(os.path.realpath(path)) == path and path.is_file():
                return "there"
            nearest = next((each for each in path.parents if each.is_dir()), None)
            return "gone" if nearest and self._is_mounted(document.volume, nearest) else "unmounted"
        except OSError:
            return "there"

    def _is_mounted(self, volume: str | None, folder: Path) -> bool:
        if volume is None:
            # With no record, any empty folder may be a mount point.
            return any(folder.iterdir())
        (device, mount), (old_device, _, old_mount) = self._mount(str(folder)), volume.partition(" ")
        # A share gets a new device number each time that it is mounted, and an automounter stands in for it meanwhile.
        return mount == old_mount and (str(device) == old_device or any(Path(mount).iterdir()))

    def _mount(self, folder: str) -> tuple[int, str]:
        if folder not in self._mounts:
            device, parent = Path(folder).stat().st_dev, str(Path(folder).parent)
            above = self._mount(parent) if parent != folder else None
            self._mounts[folder] = above if above and above[0] == device else (device, folder)
        return self._mounts[folder]
