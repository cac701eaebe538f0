"""Sentences and words, with their exact offsets."""

import re
import unicodedata
from functools import lru_cache

Range = tuple[int, int]

UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\u0e00-\u0e7f"
"""Scripts that are written without spaces between words."""

WORD = re.compile(rf"[{UNSPACED}]|\d+(?:[.,:]\d+)*|[^\W\d_{UNSPACED}]+(?:['’][^\W\d_]+)*")

FUNCTION_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being between both but by can could
    did do does doing done during each else for from get got had has have having he her here hers him his how however
    i if in into is it its itself just let may me might mine more most much many must my of off on once one onto or
    other our ours out over own per please same shall she should so some such than that the their theirs them then
    there these they this those through thus to too under until up upon us very via was we were what when where
    whether which while who whom whose why will with within would you your yours s""".split()  # noqa: SIM905
)
NEGATION = re.compile(r"no|not|never|none|nor|neither|cannot|without|nothing|nobody|\w+n['’]t", re.IGNORECASE)

_ITEM = r"(?:[-*+•◦▪]|\d{1,3}[.)])[ \t]"
ITEM = re.compile(rf"^[ \t]*{_ITEM}", re.MULTILINE)
"""The mark that opens an item of a list."""
_BREAK = re.compile(rf"(?<![.!?])[.!?]++[\"'”’)\]]*+(?=\s)|[。！？]++[”」』]?|\n(?=[ \t]*+(?:\n|{_ITEM}))|:(?=\n)")
_NOT_AN_END = re.compile(
    r"(?:\b(?:[A-Z]|(?:[A-Za-z]\.)+[A-Za-z]|(?i:mr|mrs|ms|dr|prof|st|mt|vs?|al|figs?|eq|approx|cf|ca|jr|sr|pp?|vol)"
    r"|No|Inc|Co|Gen|Sec|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)|(?:\n|[.:] )[ \t]*\d{1,2})\Z"
)
_NUMBER_WORDS = {
    word: str(number)
    for number, word in enumerate(
        "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
    )
}
_ENDING = re.compile(r"(?<=\w{3})(?:ations?|ingly|ings?|ions?|ies|ied|edly|ed|es|ly|(?<!s)s|e|y)\Z")


def sentences(text: str) -> list[Range]:
    """The sentences and list items of `text`, without the white space around them."""
    ends = []
    for mark in _BREAK.finditer(text):
        before = ("\n" if mark.start() <= 12 else "") + text[max(0, mark.start() - 12) : mark.start()]
        if mark[0] != "." or not _NOT_AN_END.search(before):
            ends.append(mark.end())
    ranges = (trimmed(text, start, end) for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
    return [(start, end) for start, end in ranges if start < end]


def trimmed(text: str, start: int, end: int) -> Range:
    part = text[start:end]
    return start + len(part) - len(part.lstrip()), start + len(part.rstrip())


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """One spelling for the forms of a word or number: "Opened" and "opens", "1,200" and "1200", "two" and "2"."""
    word = "".join(c for c in unicodedata.normalize("NFKD", word.casefold()) if not unicodedata.combining(c))
    if word[:1].isdigit():
        return re.sub(r"(?:[.:]0+)\Z", "", re.sub(r",(?=\d{3}\b)", "", word))
    word = re.sub(r"['’]s\Z", "", word)
    return _NUMBER_WORDS.get(word) or re.sub(r"(?<=\w{2})([b-df-hj-np-tv-z])\1\Z", r"\1", _ENDING.sub("", word))


def is_content(word: str) -> bool:
    return re.sub(r"['’](?:s|re|ve|ll|d|m)\Z", "", word.casefold()) not in FUNCTION_WORDS


def stems(text: str) -> set[str]:
    return {stem(word) for word in WORD.findall(text)}


def terms(text: str) -> set[str]:
    """The stems of the words that carry meaning."""
    return {stem(word) for word in WORD.findall(text) if is_content(word)}


def share(wanted: set[str], present: set[str]) -> float:
    """How much of `wanted` is present. Nothing wanted counts as all."""
    return len(wanted & present) / len(wanted) if wanted else 1.0


def storable(text: str) -> str:
    """Replaces lone surrogates and NULs, which neither SQLite nor the tokenizers take."""
    return re.sub("[\0\ud800-\udfff]", "\ufffd", text)
