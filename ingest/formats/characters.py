"""Bytes to text that can be stored."""

import re
from contextlib import suppress

import chardet
import webencodings

from qa.errors import ReadError

_SURROGATE = re.compile("[\ud800-\udfff]")
_TERMINAL_CODE = re.compile(r"(?:\x1b\(B)?\x1b\[[0-?]*[ -/]*[@-~]|\x1b][^\x07\x1b\n]*(?:\x07|\x1b\\)")
"""Colours, cursor movements, titles and links."""
_TERMINAL_BYTES = re.compile(_TERMINAL_CODE.pattern.encode())
_WESTERN_SIGN = re.compile(
    rb"(?<![\w\x80-\xff])[\x80\xa3\xa5\xa7] ?\d"
    rb"|(?<![\x80-\xff])\d ?(?:\x80(?!\w)|\xb0[CF]|\xb5[gml])(?![\x80-\xff])"
)
"""€, £, ¥, §, ° or µ beside a figure, in Windows-1252."""
_UNSURE = 0.2


def decode(data: bytes, label: str = "") -> str:
    """Returns the storable text of bytes in any of the usual encodings.

    `label` is the charset that they were sent with. It means what it does on the web, where Latin-1 has a euro sign.
    """
    if (known := webencodings.lookup(label)) and known.name != "replacement":
        return cleaned(webencodings.decode(data, known)[0])
    if label:
        with suppress(LookupError, ValueError):  # Mail has a few charsets that the web has given up, such as UTF-7.
            return cleaned(data.decode(label, "replace"))
    return cleaned(data.decode(_likeliest(_TERMINAL_BYTES.sub(b"", data)), "replace"))


def _likeliest(data: bytes) -> str:
    guesses = chardet.detect_all(data, ignore_threshold=True, max_bytes=len(data) or 1, prefer_superset=True)
    if guesses[0]["encoding"] is None:
        raise ReadError("it does not hold text; if it should, save it as UTF-8")
    encodings = [guess["encoding"] for guess in guesses if guess["encoding"]]
    # A price list has too few words to tell its language by, and its "£3" would become "Ł3".
    if guesses[0]["confidence"] < _UNSURE and (sign := _WESTERN_SIGN.search(data)):
        return next(
            (each for each in encodings if sign[0].decode(each, "replace") == sign[0].decode("cp1252")), "cp1252"
        )
    return encodings[0]


def cleaned(text: str) -> str:
    """Returns the text with plain newlines, and without NULs, terminal codes, a byte order mark or lone surrogates."""
    text = text.replace("\0", "").removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return _SURROGATE.sub("\ufffd", _TERMINAL_CODE.sub("", text) if "\x1b" in text else text)


def one_line(text: str) -> str:
    """Returns the storable text with each run of white space as one space."""
    return " ".join(cleaned(text).split())
