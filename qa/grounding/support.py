"""Holds each claim of a text against its sources."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from qa.grounding.claims import Source
from qa.grounding.comparisons import comparisons
from qa.grounding.facts import Binding, bind, rivals
from qa.grounding.sources import Match, Sources
from qa.grounding.statements import Statement, Word, clauses, lines_and_sentences
from qa.models.encoders import Entailer, Verdict
from qa.text import Range

_PREAMBLE = re.compile(r"(?i)\A(?:[-*+•]\s+|\d{1,3}[.)]\s+|(?:yes|no)[,:] |(?:so|and|but|while|whereas|however),? )+")
_CONCLUDING = re.compile(r"(?i)so\b|(?:\w+ ){0,2}(?:therefore|thus|hence|means)\b")
_VERDICT = re.compile(r"(?i)\b(?:yes|no)[,.]")
_ASKER, _PERSON = {"i", "my", "me", "we", "our", "i'm", "i've"}, {"you", "your", "she", "he", "her", "his", "they"}


@dataclass(frozen=True)
class Support:
    """What is known of one claim, which stands at `place` in the text."""

    place: Range
    claim: Statement
    match: Match
    bindings: list[Binding]
    novel: set[str]
    """Its terms that neither a source nor the question holds."""
    false: list[Range]
    """Its false comparisons."""
    copied: bool
    applied: bool
    """Whether it applies the sources to the asker's case, which they cannot hold."""
    verdict: Verdict
    sources: tuple[int, ...]
    rivals: dict[int, Word]

    def place_of(self, part: Word) -> Range:
        return self.place[0] + part.start, self.place[0] + part.end


def supports_of(text: str, given: Sequence[Source], question: str, entailer: Callable[[], Entailer]) -> list[Support]:
    """One for each sentence or clause that claims something."""
    figures, theirs = Statement(text).figures, Statement(question).figures
    # The asker's "two weeks" stays the asker's as "14 days", and then as "14".
    restated = [text[each.start : each.end] for each in figures if any(map(each.is_given_by, theirs))]
    sources, compared = Sources(given, Statement("; ".join([question, *restated]))), list(comparisons(text, figures))
    # Applying a rule to a case may bring in a word or two.
    spare, claims, supports = 2 * bool(compared or theirs or _VERDICT.search(text)), dict(_claims(text, sources)), []
    for place, claim in claims.items():
        copies = sources.copied_from(claim) or sources.copied_from(Statement(_hypothesis(claim)))
        match, novel = sources.match(claim, copies), claim.terms.keys() - sources.holders.keys() - sources.asked.stems
        facts = [each for each in claim.of("figure", "name") if not each.figure or each.figure.step]
        copied, bindings = bool(copies), [bind(each, claim, sources, match, entailer) for each in facts if not copies]
        stated = [each for each in compared if not copied and place[0] <= each.end - 1 < place[1]]
        false = [(each.start, each.end) for each in stated if not each.true]
        cases = [each for each in bindings if each.asked and each.fact.figure]
        applied = bool(stated) or _applies(claim, sources.asked, cases, follows=len(claims) > 1)
        applied = applied and not copied and len(novel) <= spare + bool(cases)
        verdict, used = Verdict(1, 0), match.chosen[:1]
        if not (copied or applied):
            verdict, used = _judge(_hypothesis(claim, bindings), sources, match.chosen, entailer)
        near = match.coverage >= 0.5 or verdict.entailed > 0.5
        if applied:
            near = any(each.spelling for each in bindings) or (match.coverage > 0.7 and len(claim.terms) > 1)
        against = rivals(claim, sources, match, entailer) if verdict.entailed > 0.5 and not applied else {}
        cited = tuple(used * near)
        supports.append(Support(place, claim, match, bindings, novel, false, copied, applied, verdict, cited, against))
    return supports


def _claims(text: str, sources: Sources) -> Iterator[tuple[Range, Statement]]:
    for whole in lines_and_sentences(text):
        for start, end in [whole] if sources.copied_from(Statement(text[slice(*whole)])) else clauses(text, *whole):
            claim = Statement(text[start:end], sources.names)
            if (claim.terms or claim.figures) and not claim.text.startswith("```"):
                yield (start, end), claim


def _applies(claim: Statement, question: Statement, cases: Sequence[Binding], follows: bool) -> bool:
    """Whether it gives a figure of the asker's own, or a conclusion that follows from another claim."""
    personal = bool(question.stems & _ASKER and claim.stems & _PERSON)
    answers = personal and (claim.terms.keys() <= question.stems or _VERDICT.match(claim.text))
    concludes = follows and question.text and (answers or _CONCLUDING.match(claim.text))
    return bool(concludes) or any(personal or each.compatible for each in cases)


def _judge(claim: str, sources: Sources, chosen: list[int], load: Callable[[], Entailer]) -> tuple[Verdict, list[int]]:
    """The verdict of the best source or, where they do better, of all the chosen ones, and which it rests on."""
    if not chosen:
        return Verdict(0, 0), []
    (alone,) = (together,) = load().judge([(sources.whole[chosen[0]].text, claim)])
    if alone.entailed < 0.9 and len(chosen) > 1:
        (together,) = load().judge([(" ".join(sources.whole[index].text for index in sorted(chosen)), claim)])
    return (together, chosen) if together.entailed > alone.entailed + 0.1 else (alone, chosen[:1])


def _hypothesis(claim: Statement, bindings: Sequence[Binding] = ()) -> str:
    """The claim without its list mark, its link to the sentence before, and a premise that it corrects."""
    text = claim.text
    for each in reversed(bindings):
        # The model cannot convert units, so it gets each figure as the sources write it.
        if each.fact.figure and each.fact.figure.kind not in ("", "date") and not (each.spelling or "0")[-1].isdigit():
            text = f"{text[: each.fact.start]}{each.spelling}{text[each.fact.end :]}"
    text = re.sub(r", not [^,]*\Z", "", _PREAMBLE.sub("", text))
    return text[:1].upper() + text[1:]
