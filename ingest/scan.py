"""Finds the files to read under the paths that a user names."""

import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from ingest.formats import version
from ingest.report import Problem
from qa.errors import InputError
from qa.index.database import FILE
from qa.index.files import UPLOADS, stamp_of
from qa.index.index import LOCK, RATINGS
from qa.index.vector_file import OWN_FILE
from qa.text import storable

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Found:
    size: int
    stamp: str
    reader: int
    """The version of its reader."""
    named: bool
    """Whether the file was named itself, and not just its folder."""


@dataclass
class Scan:
    files: dict[str, Found] = field(default_factory=dict)
    skipped: list[Problem] = field(default_factory=list)
    failed: list[Problem] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    """The named folders that hold files. Only from these can a document be known to have gone."""
    empty: list[str] = field(default_factory=list)


def scan(paths: Iterable[PathLike | Iterable[PathLike]], include: Sequence[str], exclude: Sequence[str]) -> Scan:
    """Leaves out hidden files and folders, Office lock files and indexes. The globs apply inside folders."""
    found = Scan()
    named = [path for each in paths for path in ([each] if isinstance(each, str | os.PathLike) else each)]
    if any(not isinstance(path, str | os.PathLike) for path in named):
        raise InputError("Only paths can be ingested. `add_text` takes text, and `add_langchain_documents` Documents.")
    if "" in named:
        raise InputError("An empty path names nothing to ingest. Use . for the working folder.")
    include, exclude = ([globs] if isinstance(globs, str) else globs for globs in (include, exclude))
    for path in dict.fromkeys(Path(os.path.realpath(Path(each).expanduser())) for each in named):
        if not os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises where access is denied
            _take(str(path), found, named=True)
            continue
        entries = list(_walk(str(path), found))
        (found.folders if entries else found.empty).append(str(path))
        for entry in entries:
            inside = entry.path[len(str(path)) :].lstrip(os.sep)
            if _any_matches(inside, exclude) or (include and not _any_matches(inside, include)):
                found.skipped.append(Problem(storable(entry.path), "left out by the include and exclude globs"))
            elif entry.is_symlink():
                within = Path(os.path.realpath(entry.path)).is_relative_to(path)
                reason = "a link to another place in the folder" if within else "a link that leads out of the folder"
                found.skipped.append(Problem(storable(entry.path), reason))
            else:
                _take(entry.path, found, named=False)
    return found


def files_at(paths: Iterable[str]) -> dict[str, Found]:
    """Those that can be read, under these very paths, even where a link leads there."""
    found = Scan()
    for path in paths:
        _take(path, found, named=True)
    return found.files


def _any_matches(path: str, patterns: Sequence[str]) -> bool:
    """A pattern that names a folder stands for all that is in it."""
    bare = (pattern.removeprefix("./").removeprefix("**/").rstrip("/") for pattern in patterns)
    return any(_matches(path, form) for each in bare for form in (each, each + "/*", each.replace("/**/", "/")))


def _matches(path: str, pattern: str) -> bool:
    """True if `pattern`, as written or as a glob, is the end of `path` from a folder boundary on."""
    path, pattern = "/" + path.replace(os.sep, "/"), pattern.replace(os.sep, "/")
    if pattern.startswith("/"):
        return path == pattern or fnmatchcase(path, pattern)
    return path.endswith("/" + pattern) or fnmatchcase(path, "*/" + pattern)


def _walk(root: str, found: Scan) -> Iterator[os.DirEntry[str]]:
    waiting = [root]
    while waiting:
        folder = waiting.pop()
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            found.failed.append(Problem(storable(folder), f"the folder cannot be opened: {error.strerror}"))
            continue
        is_index = any(entry.name == FILE for entry in entries)
        for entry in entries:
            if _is_hidden(entry) or (is_index and _is_part_of_an_index(entry.name)):
                continue
            if entry.is_dir(follow_symlinks=False):
                waiting.append(entry.path)
            else:
                yield entry


def _is_part_of_an_index(name: str) -> bool:
    return name in (UPLOADS, LOCK, *RATINGS) or name.startswith(FILE) or bool(OWN_FILE.fullmatch(name))


def _is_hidden(entry: os.DirEntry[str]) -> bool:
    if os.name == "nt" and getattr(entry.stat(follow_symlinks=False), "st_file_attributes", 0) & 2:
        return True
    return entry.name.startswith((".", "~$"))


def _take(path: str, found: Scan, *, named: bool) -> None:
    if storable(path) != path:
        found.failed.append(Problem(storable(path), "its name is not valid Unicode; rename it"))
        return
    try:
        facts = os.stat(path)  # noqa: PTH116 - making a Path costs more than the call
    except FileNotFoundError:
        found.failed.append(Problem(path, "there is no such file or folder; nothing was removed from the index"))
        return
    except OSError as error:
        found.failed.append(Problem(path, f"it cannot be opened: {error.strerror}"))
        return
    if not stat.S_ISREG(facts.st_mode):
        found.skipped.append(Problem(path, "not a regular file"))
    elif not (reader := version(Path(path))):
        found.skipped.append(Problem(path, f"Candor does not read {Path(path).suffix or 'such'} files"))
    else:
        found.files[path] = Found(facts.st_size, stamp_of(facts), reader, named)
