"""The limits on a question."""

import re
import unicodedata

from qa.errors import InputError
from qa.text import storable

LONGEST = 1000
"""Characters."""


def checked(text: str, what: str = "question") -> str:
    """The text on one line, or an error if it is empty or too long."""
    if not isinstance(text, str):
        raise InputError(f"The {what} must be text, not {type(text).__name__}.")
    if len(text) > LONGEST:
        raise InputError(f"The {what} has {len(text):,} characters; the limit is {LONGEST:,}.")
    if not re.search(r"[^\s\u200b\ufeff]", text):
        raise InputError(f"The {what} is empty. Type what you want to know.")
    return " ".join(unicodedata.normalize("NFC", storable(text)).split())
