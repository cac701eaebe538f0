"""The words of an answer: which of them carry a claim, and which of them the sources hold."""

import re
from dataclasses import dataclass

from qa.text import NEGATION, WORD, is_content, sentences, stem, stems

_MAGNITUDES = stems(
    "thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty"
    " ninety hundred thousand million billion trillion dozen"
)
_AFTER_A_NAME = re.compile(r"\W*$|['’]s\b| (?:[A-Z]|(?:is|was|has|had|did|won|wrote|said|built|and [A-Z]|\w+ed\b))")
_NUMBERING = re.compile(r"^[ \t]*(?:[Ss]tep )?(\d{1,2})[.):]\s", re.MULTILINE)


@dataclass(frozen=True)
class Word:
    start: int
    end: int
    stem: str
    is_content: bool
    is_number: bool
    is_name: bool
    is_negation: bool
    supported: bool
    """Whether the sources hold it, in any of its forms."""
    asked: bool
    """Whether the question holds it."""

    @property
    def is_specific(self) -> bool:
        return self.is_name or self.is_number or self.is_negation

    @property
    def is_invented(self) -> bool:
        """A name or number that the sources lack. The question is no source: its premise may be false."""
        return (self.is_name or self.is_number) and not self.supported


def words_of(text: str, sources: str, question: str) -> list[Word]:
    held, asked = stems(sources), stems(question)
    held |= {part for each in held if each[:1].isdigit() for part in re.split(r":|,(?!\d{3})", each)}
    denies = any(NEGATION.fullmatch(word) for word in WORD.findall(sources))
    numbering = {found.start(1) for found in _NUMBERING.finditer(text)}
    words = []
    for start, end in sentences(text):
        opening = True
        for found in WORD.finditer(text, start, end):
            word, root = found[0], stem(found[0])
            if found.start() in numbering:
                continue
            negation = bool(NEGATION.fullmatch(word))
            suffix = found.start() > 0 and text[found.start() - 1].isdigit() and word in ("st", "nd", "rd", "th", "s")
            content = (
                is_content(word) or (len(word) > 1 and word.isupper()) or (word == "May" and not opening)
            ) and not suffix
            number = (root[:1].isdigit() and word.lower() != "one") or root in _MAGNITUDES
            # A capital says little at the start of a sentence, so there what follows has to speak for a name.
            opening = opening or text[: found.start()].endswith((": ", "\n", '"', "“"))
            capital = word[0].isupper() and (
                not opening or not word.istitle() or _AFTER_A_NAME.match(text, found.end(), end)
            )
            name = bool(capital) and content and not (negation or number or root == "yes")
            supported = denies if negation else root in held
            words.append(Word(*found.span(), root, content, number, name, negation, supported, root in asked))
            opening = False
    return words
