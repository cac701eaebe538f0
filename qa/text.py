"""Sentences and words, with their exact offsets."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import sentencex
import Stemmer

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
_BLOCK_END = re.compile(rf"\n(?=[ \t\r]*+(?:\n|{_ITEM}))|:(?=\r?\n)|[。！？]++[”」』]?")
_STOP = re.compile(r"[.!?][\"'”’)\]]*+(?=\s)")
_COUNTING = re.compile(r"(?:(?:\A|\.\s)\s*\d{1,3}(?:\.\d\d?)*|:\s+1|\b(?:[Ii]m|[vz][ou]m|de[mnrs]) \d{1,2})\Z")
"""A full stop after an item's number, or after a German ordinal, ends no sentence."""
_COMMENT = re.compile(r"\[Comment\b[^\]\n]{0,600}\](?: (?=[a-z]))?")
"""As the readers write one. It stays whole, so that no part of it is taken for the document's own words."""
_MISLEADING = re.compile(r"[\"“”„«»()\[\]`\r\n]|(?<!\w)['‘’]|['‘’](?!\w)|(?<=\b[Nn])o(?=\.\s+[^\d\s])")
"""The splitter ends no sentence between quotes or brackets, even stray ones, nor after a "No." that is an answer."""
_WINDOW, _MARGIN = 2000, 100
_NUMBER_WORDS = {
    word: str(number)
    for number, word in enumerate(
        "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
    )
}


def sentences(text: str) -> list[Range]:
    """The sentences and list items of `text`, without the white space around them."""
    blocks = [0, *(mark.end() for mark in _BLOCK_END.finditer(text)), len(text)]
    ends = [at for start, end in pairwise(blocks) for at in (*_sentence_ends(text, start, end), end)]
    inside = {at for found in _COMMENT.finditer(text) for at in range(found.start() + 1, found.end())}
    ranges = (trimmed(text, start, end) for start, end in pairwise([0, *(at for at in ends if at not in inside)]))
    return [(start, end) for start, end in ranges if start < end]


def _sentence_ends(text: str, start: int, end: int) -> Iterator[int]:
    """The splitter takes quadratic time on text that is not ASCII, so it reads a window at a time."""
    for first in range(start, end, _WINDOW):
        offset = max(start, first - _MARGIN)
        window = storable(text[offset : min(end, first + _WINDOW + _MARGIN)])
        window = _MISLEADING.sub(lambda found: "x" if found[0] == "o" else " ", window)
        german = set(_last_characters(window, "de"))
        for place in _last_characters(window, "en"):
            at = offset + place
            stop = _STOP.match(text, at, end) if first <= at < first + _WINDOW else None
            # Before a capital, the German rules differ only in knowing more abbreviations.
            shortened = place not in german and window[place + 1 :].lstrip()[:1].isupper()
            if stop and not shortened and not _COUNTING.search(text[max(start, at - 12) : at]):
                yield stop.end()


def _last_characters(text: str, language: str) -> list[int]:
    found = sentencex.get_sentence_boundaries(language, text)
    return [each["start_index"] + len(each["text"].rstrip()) - 1 for each in found]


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
    # A stemmer must not be shared between threads, and one costs little to make.
    return _NUMBER_WORDS.get(word) or str(Stemmer.Stemmer("english", 0).stemWord(storable(word)))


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
