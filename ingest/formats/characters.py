"""Bytes to text that can be stored."""

import re

import chardet

from qa.errors import ReadError

_SURROGATE = re.compile("[\ud800-\udfff]")


def decode(data: bytes) -> str:
    """Returns the storable text of a file in any of the usual encodings."""
    encoding = chardet.detect(data, max_bytes=len(data) or 1, prefer_superset=True)["encoding"]
    if encoding is None:
        raise ReadError("it does not hold text; if it should, save it as UTF-8")
    return cleaned(data.decode(encoding, "replace"))


def cleaned(text: str) -> str:
    """Returns the text with plain newlines, and without NULs, a byte order mark or lone surrogates."""
    text = text.replace("\0", "").removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return _SURROGATE.sub("\ufffd", text)


def one_line(text: str) -> str:
    """Returns the storable text with each run of white space as one space."""
    return " ".join(cleaned(text).split())
