"""A claim or a source, read into its words and the facts among them."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from qa.grounding.figures import Figure, figures
from qa.text import ITEM, NEGATION, WORD, Range, is_content, sentences, stem, terms, trimmed

ABOUT_ANSWERING = terms(
    "passage text document context source provided given based according answer question information step follow"
    " mention state suggest unable note additionally therefore overall specific detail yes sure"
)
"""Words in which a writer speaks of the answer and its sources, and not of the subject."""
_CITATION = re.compile(
    r"(?i)\b(?:passage|source|document|step)s? \d\d?(?:(?:,|,? and| &) \d\d?)*\b|(?<!\w)\[\d\d?\]|\A\d{1,3}[.)]\s"
)
_LINE_END = re.compile(r"\n(?![ \t]*[a-z])|^.{0,50}\n", re.MULTILINE)
_CLAUSE_END = re.compile(r",(?= (?:while|whereas|but|so|and (?:s?he|your?)) )|;(?= [^:;]*\Z)")
_PAUSE = re.compile(r"[,;.，；。\n]|\b(?:and|but|while|whereas)\b")
_OPENING = re.compile(r"(?:\A[\W\d]*|[.:;!?]\W+|[\"“\n]\W*)\Z")
_AFTER_A_NAME = re.compile(r" [A-Z]|;|\Z")
_LINKS = terms("least less since whereas")
_LONGEST = 600

Place = tuple[int, int]
"""How many pauses, and how many content words, come before a word."""


@dataclass(frozen=True)
class Word:
    start: int
    end: int
    stem: str
    place: Place
    is_content: bool
    is_name: bool
    is_negation: bool
    figure: Figure | None


@dataclass(frozen=True)
class Fact:
    """A figure, or a name of one word or more."""

    start: int
    end: int
    words: tuple[Word, ...]
    figure: Figure | None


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
        text, words, place, last = self._masked, [], (0, 0), 0
        figure_at = {at: each for each in self.figures for at in range(each.start, each.end)}
        for found in WORD.finditer(self.text):
            (start, end), word, root = found.span(), found[0], stem(found[0])
            figure, negation = figure_at.get(start), bool(NEGATION.fullmatch(word))
            content = bool(text[start].strip()) and (is_content(word) or (len(word) > 1 and word.isupper()))
            content = content and root not in _LINKS
            name = content and word[0].isupper() and not (figure or negation or root in ABOUT_ANSWERING)
            if name and word.istitle() and _OPENING.search(text[max(0, start - 8) : start]):
                name = root in self.names or bool(_AFTER_A_NAME.match(text, end))
            pause = bool(_PAUSE.search(text, last, start) or _PAUSE.fullmatch(word))
            place, last = (place[0] + pause, place[1] + content), end
            words.append(Word(start, end, root, place, content, name, negation, figure))
        return words

    @cached_property
    def facts(self) -> list[Fact]:
        runs: list[list[Word]] = []
        for word in (each for each in self.words if each.figure or each.is_name):
            last = runs[-1][-1] if runs else None
            joined = last and word.start - last.end == 1 and self.text[last.end - 2] not in "'’"
            if last and last.figure is word.figure and (word.figure or joined):
                runs[-1].append(word)
            else:
                runs.append([word])
        return [
            Fact((run[0].figure or run[0]).start, (run[0].figure or run[-1]).end, tuple(run), run[0].figure)
            for run in runs
        ]

    @cached_property
    def stems(self) -> set[str]:
        return {word.stem for word in self.words}

    @cached_property
    def terms(self) -> dict[str, list[Place]]:
        """The places of the words that say what it is about, which figures and negations do not."""
        places: dict[str, list[Place]] = {}
        for word in self.words:
            if word.is_content and not (word.figure or word.is_negation or word.stem in ABOUT_ANSWERING):
                places.setdefault(word.stem, []).append(word.place)
        return places

    @cached_property
    def spelled(self) -> str:
        """Its words and signs alone, in which a copy can be found."""
        text = ITEM.sub("", self._masked.casefold(), count=1)
        return f" {' '.join(re.findall(rf'[-−]?(?:{WORD.pattern})|[$€£¥%<>=+]', text))} "

    @property
    def negations(self) -> int:
        return sum(word.is_negation for word in self.words)


def lines_and_sentences(text: str) -> list[Range]:
    """Sentences, cut at the end of each line that is not merely wrapped, and wherever one is too long to judge."""
    cuts = {0, len(text), *(end for _, end in sentences(text)), *(found.end() for found in _LINE_END.finditer(text))}
    ranges = []
    for start, end in pairwise(sorted(cuts)):
        while start < end:
            space = text.rfind(" ", start + 1, start + _LONGEST)
            stop = end if end - start <= _LONGEST else space if space > 0 else start + _LONGEST
            ranges.append(trimmed(text, start, stop))
            start = stop
    return [(start, end) for start, end in ranges if WORD.search(text, start, end)]


def clauses(text: str, start: int, end: int) -> list[Range]:
    """The parts of a sentence that each make a claim."""
    cuts = [start, *(found.end() for found in _CLAUSE_END.finditer(text, start, end)), end]
    parts = [trimmed(text, *each) for each in pairwise(cuts)]
    return parts if all(len(text[first:last].split()) > 3 for first, last in parts) else [(start, end)]
