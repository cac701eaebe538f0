"""Whether the English models can read a text."""

import re
import unicodedata

from qa.text import FUNCTION_WORDS, WORD

# The commonest words of other languages in the Latin script, less those that are also ordinary English.
_OTHER = frozenset(
    """der das und ist wer wie wann wo welche welcher welches welchem welchen wurde wurden warum ein eine einer sind
    von mit für nicht viele dem den im auf zu hat gibt es le la les des une est sont quel quelle quels qui que quoi
    combien où quand pourquoi dans pour du et au el los las qué cuál cuándo cuántos cuántas quién dónde cómo por del
    una en fue il che chi cosa quale quando quanti della di è sono qual quem onde quantos não uma foi os da het een
    wat hoe hoeveel waar welke zijn wordt jest jak jaki kto ile czy się gdzie kiedy och är vad hur vem när och hva
    hvad hvor hvem er og mikä kuka missä kuinka nedir kaç bir ve nasıl apa siapa berapa yang dan của là
    """.split()  # noqa: SIM905
)


def is_english(text: str) -> bool:
    """Names and terms from other languages do not count against a text whose grammar is English."""
    words = [word.casefold() for word in WORD.findall(text) if word.isalpha()]
    english = sum(word in FUNCTION_WORDS and len(word) > 1 for word in words)
    # "LA" and "Los" within a sentence are names, and one stray "et" or "os" does not make a language.
    ordinary = [word.casefold() for index, word in enumerate(WORD.findall(text)) if word.islower() or index == 0]
    foreign = sum(word in _OTHER for word in ordinary)
    if len(words) < 3 or len(_OTHER.intersection(ordinary)) < (3 if len(words) > 25 else 1):
        foreign = 0
    other_script = sum(not unicodedata.name(word[0], "").startswith(("LATIN", "GREEK SMALL")) for word in words)
    if other_script > max(3 * english, len(words) / 4):
        return False
    if foreign:
        return english > foreign or (english == foreign and bool(re.search(r"\b(?:the|what|who|is)\b", text.lower())))
    return bool(english) or len(words) < 4 or sum(not word.isascii() for word in words) < len(words) / 4
