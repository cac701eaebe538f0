"""Which documents a user's name or glob stands for."""

import os
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from qa.errors import InputError
from qa.text import storable


def matches(path: str, pattern: str) -> bool:
    """True if `pattern`, as written or as a glob, is the end of `path` from a folder boundary on."""
    path, pattern = "/" + path.replace(os.sep, "/").lstrip("/"), pattern.replace(os.sep, "/")
    ending = pattern if pattern.startswith("/") else "/" + pattern
    anywhere = "" if pattern.startswith("/") else "*"
    return (path.endswith(ending) if anywhere else path == ending) or fnmatchcase(path, anywhere + ending)


def select(paths: Sequence[str], patterns: Iterable[str]) -> list[str]:
    """The paths that any pattern names. A pattern may also be a path from the working folder, or a folder."""
    chosen: dict[str, None] = {}
    known = set(paths)
    for pattern in patterns:
        if not isinstance(pattern, str) or not pattern.strip() or storable(pattern) != pattern:
            raise InputError(f"A document must be named by a path or a glob, not {pattern!r}.")
        if pattern in known and Path(pattern).is_absolute():
            chosen[pattern] = None
            continue
        literal = [path for path in paths if path == pattern or path.endswith(os.sep + pattern)]
        found = literal or [path for path in paths if matches(path, pattern)]
        if not found:
            place = str(Path(pattern).resolve())
            inside = pattern.rstrip("/" + os.sep) + "/*"
            found = [p for p in paths if p == place or p.startswith(place + os.sep) or matches(p, inside)]
        if not found:
            raise InputError(f"No document in the index matches {pattern!r}. `candor list` shows what it holds.")
        chosen.update(dict.fromkeys(found))
    return list(chosen)
