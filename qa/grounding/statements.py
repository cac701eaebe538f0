"""A claim or a source, read into its words and the facts among them."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal

from qa.grounding.figures import Figure, figures
from qa.text import ITEM, NEGATION, WORD, Range, is_content, sentences, stem, terms, trimmed

ABOUT_ANSWERING = terms(
    "passage text document context source provided given based according answer question information step follow"
    " mention state suggest unable note additionally therefore overall specific detail yes sure"
)
"""Words in which a writer speaks of the answer and its sources, and not of the subject."""
_EMPTY = ABOUT_ANSWERING | terms("least less since whereas")
_CITATION = re.compile(
    r"(?i)\b(?:passage|source|document|step)s? \d\d?(?:(?:,|,? and| &) \d\d?)*\b|(?<!\w)\[\d\d?\]|\A\d{1,3}[.)]\s"
)
_LINE_END = re.compile(r"\n(?![ \t]*[a-z])|^.{0,50}\n", re.MULTILINE)
_CLAUSE_END = re.compile(r",(?= (?:while|whereas|but|so|and (?:s?he|your?)) )|;(?= [^:;]*\Z)")
_PAUSE = re.compile(r"[,;.，；。\n]|\b(?:and|but|while|whereas)\b")
_OPENING = re.compile(r"(?:\A[\W\d]*|[.:;!?]\W+|[\"“\n]\W*)\Z")
_AFTER_A_NAME = re.compile(r" [A-Z]|;|\Z")
_PIECE = re.compile(r".{1,600}(?=\s|\Z)|.{1,600}", re.DOTALL)

Kind = Literal["figure", "name", "negation", "content", "other"]
Place = tuple[int, int]
"""How many pauses, and how many content words, come before a word."""


@dataclass(frozen=True)
class Word:
    """A figure or a name counts as one word, however many it is written in."""

    start: int
    end: int
    text: str
    stems: frozenset[str]
    place: Place
    kind: Kind
    figure: Figure | None = None


@dataclass(frozen=True)
class Statement:
    text: str
    names: frozenset[str] = frozenset()
    """The stems that are known to be names. A capital says little at the start of a sentence."""

    @cached_property
    def _masked(self) -> str:
        """Numbers that count steps or cite sources claim nothing."""
        return _CITATION.sub(lambda found: " " * len(found[0]), self.text)

    @cached_property
    def figures(self) -> list[Figure]:
        return figures(self._masked)

    @cached_property
    def words(self) -> list[Word]:
        text, words = self._masked, [Word(0, 0, "", frozenset(), (0, 0), "other")]
        figure_at = {at: each for each in self.figures for at in range(each.start, each.end)}
        for found in WORD.finditer(text):
            figure, last, roots = figure_at.get(found.start()), words[-1], frozenset([stem(found[0])])
            (start, end), kind = (figure.start, figure.end) if figure else found.span(), self._kind(found, figure)
            if start < last.end or (kind == last.kind == "name" and start == last.end + 1 and last.text[-2:].isalpha()):
                words[-1] = replace(last, end=end, text=text[last.start : end], stems=last.stems | roots)
            else:
                pause = bool(_PAUSE.search(text, last.end, start) or _PAUSE.fullmatch(found[0]))
                place = last.place[0] + pause, last.place[1] + (kind != "other")
                words.append(Word(start, end, text[start:end], roots, place, kind, figure))
        return words[1:]

    def _kind(self, found: re.Match[str], figure: Figure | None) -> Kind:
        word, start = found[0], found.start()
        if figure or NEGATION.fullmatch(word):
            return "figure" if figure else "negation"
        if stem(word) in _EMPTY or not (is_content(word) or (len(word) > 1 and word.isupper())):
            return "other"
        if word.istitle() and _OPENING.search(self._masked[max(0, start - 8) : start]):
            return "name" if stem(word) in self.names or _AFTER_A_NAME.match(self.text, found.end()) else "content"
        return "name" if word[0].isupper() else "content"

    def of(self, *kinds: Kind) -> list[Word]:
        return [word for word in self.words if word.kind in kinds]

    @cached_property
    def stems(self) -> set[str]:
        return {root for word in self.words for root in word.stems}

    @cached_property
    def terms(self) -> dict[str, list[Place]]:
        """The places of the words that say what it is about, which figures and negations do not."""
        places: dict[str, list[Place]] = {}
        for word in self.of("content", "name"):
            for root in word.stems:
                places.setdefault(root, []).append(word.place)
        return places

    @cached_property
    def spelled(self) -> str:
        """Its words and signs alone, in which a copy can be found."""
        text = ITEM.sub("", self._masked.casefold(), count=1)
        return f" {' '.join(re.findall(rf'[-−]?(?:{WORD.pattern})|[$€£¥%<>=+]', text))} "


def lines_and_sentences(text: str) -> list[Range]:
    """Sentences, cut at the end of each line that is not merely wrapped, and wherever one is too long to judge."""
    cuts = {0, len(text), *(end for _, end in sentences(text)), *(found.end() for found in _LINE_END.finditer(text))}
    pieces = (found for ends in pairwise(sorted(cuts)) for found in _PIECE.finditer(text, *ends))
    return [trimmed(text, *found.span()) for found in pieces if WORD.search(found[0])]


def clauses(text: str, start: int, end: int) -> list[Range]:
    """The parts of a sentence that each make a claim."""
    cuts = [start, *(found.end() for found in _CLAUSE_END.finditer(text, start, end)), end]
    parts = [trimmed(text, *each) for each in pairwise(cuts)]
    return parts if all(len(text[first:last].split()) > 3 for first, last in parts) else [(start, end)]
