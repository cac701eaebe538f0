"""Removes the documents whose files were deleted or moved, and no others."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import replace
from functools import cache
from pathlib import Path

from ingest.report import Problem, Report
from ingest.scan import Scan
from ingest.storing import update
from ingest.volumes import Volumes, mount_point
from qa.index.index import Index
from qa.index.records import Document


def remove_departed(index: Index, found: Scan, known: Collection[Document], report: Report) -> None:
    """`known` are the documents that have files. Those that were found must be stored first, as they take over text.

    An upload neither moves nor is what a file has moved to.
    """
    uploads, volumes = str(index.uploads) + os.sep, Volumes()
    unseen = [each for each in known if each.document not in found.files and not each.document.startswith(uploads)]
    listed = json.dumps([path for path in found.files if not path.startswith(uploads)] if unseen else [])
    with index.store.database.transaction(write=True):
        seen = index.store.documents("path IN (SELECT value FROM json_each(?))", listed)
        # A file that has just been edited still stands for what it held before.
        seen += (each for each in known if each.document in found.files and not each.document.startswith(uploads))
        moved = _moved(seen, unseen, found, volumes, report)
        gone = moved.union(_deleted([each for each in unseen if each.document not in moved], found, volumes, report))
        rest = [each for each in unseen if each.document not in gone]
        renamed = _same_names(rest, [path for path in report.added if not path.startswith(uploads)])
        for document in _left_behind(rest, moved | renamed, volumes):
            if not document.passages:
                gone.add(document.document)
            elif document.state != "stale":
                reason = "its folder is gone, and its content is not among the files that were moved from there"
                update(index.store, replace(document, state="stale", reason=reason))
                report.skipped.append(Problem(document.document, f"{reason}; `candor remove` drops its stale text"))
        for path in sorted(gone):
            index.store.remove(path)
            report.removed.append(path)


def _moved(seen: list[Document], unseen: list[Document], found: Scan, volumes: Volumes, report: Report) -> set[str]:
    """The documents whose file is gone, and whose content was found at another path."""
    held, added = [(each.document, _content(each)) for each in seen if each.state == "ready"], set(report.added)
    present, new = {content for _, content in held}, {content for path, content in held if path in added}
    moved = _linked(unseen, {path for path, _ in held})
    for document in (each for each in unseen if each.passages and _content(each) in present):
        where = volumes.whereabouts(document)
        # A drive may come back at another mount point. One that is only away must not lose what has a copy here.
        remounted = _content(document) in new and not _folder_of(document.document, [*found.folders, *found.empty])
        if where == "gone" or (where == "unmounted" and remounted):
            moved.add(document.document)
    return moved


def _linked(unseen: list[Document], ready: set[str]) -> set[str]:
    """The documents whose folder has become a link to where their file is now, whatever it holds by now."""
    real, paths = cache(os.path.realpath), (os.path.split(each.document) for each in unseen if ready)
    return {folder + os.sep + name for folder, name in paths if real(folder) + os.sep + name in ready}


def _content(document: Document) -> str:
    """A file that is too large to be hashed is known by its size and the time that it was written."""
    stamp = document.digest.removeprefix(document.document)
    return document.digest if stamp == document.digest else stamp.rpartition(" ")[0]


def _deleted(unseen: list[Document], found: Scan, volumes: Volumes, report: Report) -> list[str]:
    """Of the folders that were scanned. An empty one may be an unplugged drive, so it loses none."""
    deleted, in_empty, unmounted = [], Counter[str](), Counter[str]()
    for document in unseen:
        if folder := _folder_of(document.document, found.empty):
            in_empty[folder] += 1
        elif _folder_of(document.document, found.folders):
            if (where := volumes.whereabouts(document)) == "gone":
                deleted.append(document.document)
            elif where == "unmounted":
                # What is named must be safe to remove, so never a mount point above the folders of this run.
                mount = mount_point(document)
                unmounted[mount if _folder_of(mount, found.folders) else str(Path(document.document).parent)] += 1
    for cause, counts in (("the folder is empty", in_empty), ("it seems not to be mounted", unmounted)):
        for folder, kept in counts.items():
            reason = f"{cause}, so nothing was removed; `candor remove` drops its {kept} document(s)"
            report.failed.append(Problem(folder, reason))
    report.skipped.extend(Problem(each, "the folder holds no files") for each in found.empty if each not in in_empty)
    return deleted


def _same_names(rest: list[Document], added: list[str]) -> set[str]:
    """A document of each folder that is gone, if all of its names have just turned up in one other folder.

    Names alone prove no move, so they remove no text. With no record of its device, the folder may be a drive.
    """

    @cache
    def vanished(folder: Path) -> Path | None:
        """The outermost folder that is gone, of this one and those around it."""
        return None if os.path.lexists(folder) or folder == folder.parent else vanished(folder.parent) or folder

    held: defaultdict[str, list[str]] = defaultdict(list)
    for each in rest if added else ():
        if each.passages and each.volume and (folder := vanished(Path(each.document).parent)):
            held[str(folder)].append(each.document.removeprefix(str(folder)))
    new = set(added)
    return {
        old + names[0]
        for old, names in held.items()
        for path in added
        if path.endswith(names[0]) and all(path.removesuffix(names[0]) + name in new for name in names)
    }


def _left_behind(rest: list[Document], moved: set[str], volumes: Volumes) -> list[Document]:
    """The documents whose own content did not turn up, of the folders that went with the moved files."""
    folders = {str(folder) for path in moved for folder in Path(path).parents}
    vanished = [each for each in folders if not os.path.lexists(each)]
    return [each for each in rest if _folder_of(each.document, vanished) and volumes.whereabouts(each) == "gone"]


def _folder_of(path: str, folders: list[str]) -> str | None:
    for folder in folders:
        if path.startswith(folder.rstrip(os.sep) + os.sep):
            return folder
    return None
