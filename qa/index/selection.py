"""Which documents a user's name or glob stands for."""

import os
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from qa.errors import InputError
from qa.text import storable


def select(paths: Sequence[str], names: str | Sequence[str], *, one_place: bool = False) -> list[str]:
    """The paths that any name stands for. With `one_place`, a name may fit only one file or folder."""
    if not isinstance(names, Sequence):
        raise InputError(f"A list of document names was expected, not {names!r}.")
    chosen, known = list[str](), set(paths)
    for name in [names] if isinstance(names, str) else names:
        if not isinstance(name, str) or not name.strip() or storable(name) != name:
            raise InputError(f"A document must be named by a path or a glob, not {name!r}.")
        found = {name: [name]} if name in known else _named(paths, name) or _globbed(paths, name, one_place)
        if not found:
            raise InputError(f"No document in the index matches {name!r}. `candor list` shows what it holds.")
        if one_place and len(found) > 1:
            raise InputError(f"{name!r} fits more than one file or folder: {', '.join(found)}. Name one in full.")
        chosen += (path for documents in found.values() for path in documents)
    return list(dict.fromkeys(chosen))


def _named(paths: Sequence[str], name: str) -> dict[str, list[str]]:
    """The files and folders whose path ends in `name`, or is `name` from the working folder, with their documents."""
    ending, here = (each.replace(os.sep, "/").rstrip("/") for each in (name, os.path.realpath(name)))
    boundary = "^" if Path(name).is_absolute() else "(?<![^/])"
    place, found = re.compile(f"(?:^{re.escape(here)}|{boundary}{re.escape(ending)})(?=/|\\Z)"), dict[str, list[str]]()
    for path in paths:
        for match in place.finditer(path.replace(os.sep, "/")):
            found.setdefault(path[: match.end()], []).append(path)
    return found


def _globbed(paths: Sequence[str], name: str, one_place: bool) -> dict[str, list[str]]:
    """The documents that a glob fits, by the folder that it begins with. Only * and ? are wild."""
    if not (parts := re.fullmatch(r"([^*?]*/|)(.*[*?].*?)/*", name.replace(os.sep, "/"), re.DOTALL)):
        return {}
    head, glob = parts[1], ("/" if parts[1] else "*/") + parts[2].replace("[", "[[]")

    def fits(inside: str) -> bool:
        path = "/" + inside.replace(os.sep, "/").lstrip("/")
        if fnmatchcase(path, glob) and fnmatchcase(path.rpartition("/")[2], glob.rpartition("/")[2]):
            return True
        # A bare "h*" also fits /home, and with it every document.
        is_guess = one_place and not head and re.search(r"[*?][^/\\]*\Z", name) and Path(inside).is_absolute()
        return not is_guess and fnmatchcase(path, glob + "/*")

    folders = _named(paths, head) if head else {"": list(paths)}
    found = {folder: [path for path in held if fits(path[len(folder) :])] for folder, held in folders.items()}
    return {folder: held for folder, held in found.items() if held}
