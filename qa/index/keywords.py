"""The terms that SQLite's full-text search indexes and is asked for."""

import re

from qa.text import UNSPACED, is_content

_RUN = re.compile(f"[{UNSPACED}]+")


def indexed_form(text: str) -> str:
    """Splits scripts that have no spaces into overlapping pairs of characters.

    Deleting a text from the keyword table needs the very terms that were added, so this is part of the format.
    """
    return _RUN.sub(lambda run: " " + " ".join(run[0][i : i + 2] for i in range(max(1, len(run[0]) - 1))) + " ", text)


def match_any(query: str) -> str:
    """A full-text query for any of the words. Each is quoted, so nothing in it is read as syntax."""
    words = re.findall(r"[^\W_]+", indexed_form(query))
    return " OR ".join(f'"{word}"' for word in dict.fromkeys([w for w in words if is_content(w)] or words))
