"""Evidence that is itself the answer: a procedure or a list, with as much of its section as it needs."""

import math
from collections.abc import Sequence
from dataclasses import replace

from qa.evidence.excerpts import Coverage, Evidence, Excerpt, Route, in_reading_order, sentences_of
from qa.index.records import Passage
from qa.index.store import Store
from qa.question import Question
from qa.text import ITEM, terms

_LONGEST_STEPS = 1500
"""Characters."""


def heading_match(question: Question, passage: Passage) -> float:
    """From 0 to 1: how nearly the passage's heading says what was asked, and nothing else."""
    heading, asked = terms(passage.heading), terms(question.query)
    return 2 * len(heading & asked) / (len(heading) + len(asked)) if heading else 0


def steps_evidence(question: Question, passages: Sequence[Passage], store: Store) -> Evidence:
    """The best passage with the rest of its procedure, after the sentence that opens its section."""
    openings = {each: store.passages(each.document, each.section, limit=1) or [each] for each in passages[:8]}

    def merit(passage: Passage) -> float:
        opens = openings[passage][0].start == passage.start
        return passage.score + 3 * heading_match(question, passage) + opens + math.log(len(passage.text))

    best = max(openings, key=merit)
    chosen, opening = section_around(best, store), openings[best][0]
    if best.heading != best.title and not best.cells and opening.start < chosen[0].passage.start:
        chosen += sentences_of(opening)[:1]
    return quoted_evidence("steps", question, chosen, passages, {"heading_asked": heading_match(question, best)}, best)


def quoted_evidence(
    route: Route,
    question: Question,
    chosen: Sequence[Excerpt],
    passages: Sequence[Passage],
    signals: dict[str, float],
    best: Passage | None = None,
) -> Evidence:
    best, coverage = best or chosen[0].passage, Coverage(terms(question.query), passages)
    signals |= {
        "relevance": best.score,
        "covered": coverage(" ".join(each.passage.lead + each.text for each in chosen)),
    }
    return Evidence(route, in_reading_order(chosen), signals)


def section_around(passage: Passage, store: Store) -> list[Excerpt]:
    """A short section whole. Of a long one, the passage and the neighbours into which its list runs on."""
    if passage.cells:
        return [Excerpt.whole(passage)]
    section = [replace(each, score=passage.score) for each in store.passages(passage.document, passage.section)]
    if passage not in section:
        return [Excerpt.whole(passage)]
    first = last = section.index(passage)
    short = bool(passage.heading) and sum(len(each.text) for each in section) <= 1000

    def runs_on(index: int) -> bool:
        """Whether the passage at `index` continues the one before it."""
        before, after = section[index - 1].text, section[index].text
        in_list = before.endswith(":") or ITEM.match(after) or after.startswith("```") or before.count("```") % 2
        return bool(short or in_list)

    def fits(start: int, end: int) -> bool:
        return sum(len(each.text) for each in section[start : end + 1]) <= _LONGEST_STEPS

    while last + 1 < len(section) and runs_on(last + 1) and fits(first, last + 1):
        last += 1
    while first > 0 and runs_on(first) and fits(first - 1, last):
        first -= 1
    return [Excerpt.whole(each) for each in section[first : last + 1]]
