"""Holds each claim of a text against its sources."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from qa.grounding.comparisons import Comparison
from qa.grounding.disputes import Judge, disputes
from qa.grounding.facts import Binding, bind, gives
from qa.grounding.sources import Match, Sources
from qa.grounding.statements import ABOUT_ANSWERING, Fact, Statement, clauses, lines_and_sentences
from qa.models.encoders import Entailer, Verdict
from qa.text import stem

_PREAMBLE = re.compile(r"(?i)\A(?:[-*+•]\s+|\d{1,3}[.)]\s+|(?:yes|no)[,:] |(?:so|and|but|while|whereas|however),? )+")
_CONCLUDING = re.compile(r"(?i)so\b|(?:\w+ ){0,2}(?:therefore|thus|hence|means)\b")
_VERDICT = re.compile(r"(?i)\b(?:yes|no)[,.]")
_ASKER, _PERSON = {"i", "my", "me", "we", "our", "i'm", "i've"}, {"you", "your", "she", "he", "her", "his", "they"}
_SURE = Verdict(1, 0)


@dataclass(frozen=True)
class Support:
    """What is known of one claim. The offsets of its words and facts count from `start`."""

    start: int
    claim: Statement
    match: Match
    bindings: list[Binding]
    copied: bool
    applied: bool = False
    """Whether it applies the sources to the asker's case, which they cannot hold."""
    alone: Verdict = _SURE
    """By the best source."""
    together: Verdict = _SURE
    """By the chosen sources."""
    corrected: dict[Fact, float] = field(default_factory=dict)
    """The chance that the claim would be entailed with another fact in this one's place."""
    disputes: tuple[tuple[Fact, int], ...] = ()

    @property
    def end(self) -> int:
        return self.start + len(self.claim.text)

    @property
    def entailed(self) -> float:
        return max(self.alone.entailed, self.together.entailed)

    @property
    def rest_entailed(self) -> float:
        """Once a misplaced fact is put right. The other words are not to blame for it."""
        return max([self.entailed, *(self.corrected.get(each.fact, 0) for each in self.bindings if each.lead > 0.3)])

    @property
    def contradicted(self) -> float:
        return min(max(self.alone.contradicted, self.together.contradicted), 1 - self.entailed)


def supports_of(
    text: str, sources: Sources, question: Statement, compared: Sequence[Comparison], entailer: Callable[[], Entailer]
) -> list[Support]:
    judge, found = _remembering(entailer), list(_matched(text, sources, set(question.terms)))
    # A conclusion follows from something else that the text says.
    follows = bool(question.text) and sum(bool(each.match.chosen) for each in found) > 1
    has_case = bool(compared or question.figures or _VERDICT.search(text))
    for index, each in enumerate(found):
        compares = any(each.start <= one.right.start < each.end for one in compared)
        applied = not each.copied and _applies(each, sources, question, compares, follows, has_case)
        found[index] = replace(each, applied=applied)
    # One call for all claims lets the model use every core.
    judge([_pair(each, sources, 1) for each in found if each.match.chosen and not (each.copied or each.applied)])
    return [_judged(each, sources, set(question.terms), judge) for each in found]


def _matched(text: str, sources: Sources, topic: set[str]) -> Iterator[Support]:
    for sentence in lines_and_sentences(text):
        whole = sources.copied_from(Statement(text[slice(*sentence)]))
        for start, end in [sentence] if whole else clauses(text, *sentence):
            claim = Statement(text[start:end], sources.names)
            if not (claim.terms or claim.figures) or claim.text.startswith("```"):
                yield Support(start, claim, Match([], [], 1, 1), [], copied=True)
                continue
            copies = whole or sources.copied_from(Statement(_hypothesis(claim.text)))
            match = sources.match(claim, topic, copies)
            facts = [fact for fact in claim.facts if not copies and (not fact.figure or fact.figure.step)]
            bindings = [bind(fact, claim, sources, match.ranked, topic) for fact in facts]
            yield Support(start, claim, match, bindings, bool(copies))


def _applies(
    support: Support, sources: Sources, question: Statement, compares: bool, follows: bool, has_case: bool
) -> bool:
    """A comparison, a figure of the asker's own, or a conclusion for the asker. It may bring in a word or two."""
    claim = support.claim
    own = claim.terms.keys() - question.stems
    novel = sum(not sources.counts[root] for root in own)
    personal = bool(question.stems & _ASKER and claim.stems & _PERSON)
    asked = [each for each in support.bindings if each.fact.figure and gives(question, claim, each.fact)]
    concludes = follows and (_CONCLUDING.match(claim.text) or (personal and (not own or _VERDICT.match(claim.text))))
    return novel <= 2 * has_case + bool(asked) and bool(
        compares or concludes or any(personal or e.compatible for e in asked)
    )


def _judged(support: Support, sources: Sources, topic: set[str], judge: Judge) -> Support:
    claim, match = support.claim, support.match
    if not (support.copied or support.applied):
        (alone,) = (together,) = judge([_pair(support, sources, 1)]) if match.chosen else [Verdict(0, 0)]
        if match.chosen and alone.entailed < 0.9:
            (together,) = judge([_pair(support, sources, 3)])
        support = replace(support, alone=alone, together=together)
    doubtful = sorted((each for each in support.bindings if each.lead > -0.1), key=lambda each: -each.lead)[:3]
    verdicts = judge([(each.correction[0], _hypothesis(each.correction[1])) for each in doubtful if each.correction])
    support = replace(support, corrected={e.fact: v.entailed for e, v in zip(doubtful, verdicts, strict=True)})
    if claim.figures and match.ranked and support.entailed > 0.5 and not support.applied:
        ranked = sources.match(claim, topic, range(len(sources.own))).ranked if support.copied else match.ranked
        ranked = list(dict.fromkeys(match.chosen[:1] + ranked))
        support = replace(support, disputes=tuple(disputes(claim, sources, ranked, topic, judge)))
    return support


def _pair(support: Support, sources: Sources, count: int) -> tuple[str, str]:
    """The model cannot convert units, so it gets each figure as the sources write it."""
    text = support.claim.text
    for each in reversed(support.bindings):
        if (
            each.spelling
            and each.fact.figure
            and each.fact.figure.kind not in ("", "date")
            and not each.spelling[-1].isdigit()
        ):
            text = text[: each.fact.start] + each.spelling + text[each.fact.end :]
    return sources.premise(support.match.chosen[:count]), _hypothesis(text)


def _hypothesis(claim: str) -> str:
    """The claim without its list mark, its link to the sentence before, and what it says of its sources."""
    claim = re.sub(r"(?i) ?\((?:passage|source|document)s? [^)]*\)|, not [^,]*\Z", "", _PREAMBLE.sub("", claim))
    lead = re.match(r"(?:\w+ ){1,7}?(?:\w+,|that) ", claim)
    if lead and sum(stem(word) in ABOUT_ANSWERING for word in re.findall(r"\w+", lead[0])) > 1:
        claim = claim[lead.end() :]
    return claim[:1].upper() + claim[1:]


def _remembering(entailer: Callable[[], Entailer]) -> Judge:
    """Loads the model only when there is something to judge, and judges no pair twice."""
    known: dict[tuple[str, str], Verdict] = {}

    def judge(pairs: Sequence[tuple[str, str]]) -> list[Verdict]:
        if new := [pair for pair in dict.fromkeys(pairs) if pair not in known]:
            known.update(zip(new, entailer().judge(new), strict=True))
        return [known[pair] for pair in pairs]

    return judge
