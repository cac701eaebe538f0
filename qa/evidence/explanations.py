"""Evidence that is itself the answer: the sentences that explain something."""

import re
from collections.abc import Sequence

from qa.evidence.excerpts import Coverage, Evidence, Excerpt, sentences_of
from qa.evidence.sections import quoted_evidence, section_around
from qa.index.records import Passage
from qa.index.store import Store
from qa.models.encoders import Reranker
from qa.question import Question
from qa.text import ITEM, WORD, share, stems, terms

_SEARCHED = 4
_WORDS = {"definition": 30, "reason": 25, "fact": 15}
"""An explanation grows to about this many words, by the kind of question."""
_USUAL_WORDS = 65
_CAUSE = re.compile(r"\b(?:because|due to|since|so that|in order to|reason|caused? by|owing to|as a result)\b")
_CONTRAST = re.compile(r"\b(?:whereas|while|unlike|differ\w*|than|but|contrast|compared|instead)\b")


def scored_sentences(query: str, passages: Sequence[Passage], reranker: Reranker) -> list[tuple[float, Excerpt]]:
    """The sentences of the best passages, each with the reranker's score for it and its passage together."""
    near = [passage for passage in passages[:_SEARCHED] if passage.score > passages[0].score - 5]
    found = [each for passage in near for each in sentences_of(passage)]
    scores = reranker.score(query, [each.text for each in found])
    return [(0.5 * (score + each.passage.score), each) for score, each in zip(scores, found, strict=True)]


def explanation_evidence(question: Question, passages: Sequence[Passage], reranker: Reranker, store: Store) -> Evidence:
    scored = scored_sentences(question.query, passages, reranker)
    coverage = Coverage(terms(question.query), passages)
    scored = [(score + _bonus(question, each) + 1.5 * coverage(each.text), each) for score, each in scored]
    scored.sort(key=lambda pair: -pair[0])
    fit, best = scored[0]
    aim = _WORDS.get(question.kind, _USUAL_WORDS)
    if _introduces_list(best) or (best.is_in_list and question.kind in ("list", "fact")):
        chosen = [each for each in section_around(best.passage, store) if each.passage.start >= best.passage.start]
        chosen[0] = Excerpt(best.passage, 0 if ITEM.match(best.text) else best.start, len(best.passage.text))
    elif question.kind == "comparison":
        chosen = [_grown(best, 15), *_other_sides(question, best, scored)]
    else:
        chosen = [_grown(best, aim)]
        if aim == _USUAL_WORDS and _length(chosen[0]) < 80:
            more = (each for score, each in scored if score > fit - 1.2 and not each.overlaps(chosen[0]))
            chosen += [_grown(each, 0) for each in more if share(terms(each.text), stems(chosen[0].text)) < 0.6][:1]
    return quoted_evidence("explanation", question, chosen, passages, {"sentence_fit": fit})


def _length(excerpt: Excerpt) -> int:
    return len(excerpt.text.split())


def _bonus(question: Question, sentence: Excerpt) -> float:
    """Favours sentences that say something new in the form that was asked for, over headings, questions and figures."""
    text, words = sentence.text.lower(), WORD.findall(sentence.text)
    bonus = -4.0 * (len(terms(text) - question.terms) < 3 and not _introduces_list(sentence)) - 3.0 * text.endswith("?")
    bonus -= 3.0 * (not sentence.passage.cells and sum(word.isalpha() for word in words) < 0.7 * len(words))
    bonus -= 4.0 * (len(words) > 70) + 1.5 * (not re.search(r"[.!:][\"'”)\]]*$", text))
    if question.kind == "reason":
        return bonus + bool(_CAUSE.search(text))
    if question.kind == "comparison":
        return bonus + bool(_CONTRAST.search(text)) + 2 * all(_speaks_of(sentence, side) for side in question.sides)
    return bonus + (4.0 if question.kind == "definition" else 2.0) * defines(question, sentence)


def defines(question: Question, sentence: Excerpt) -> bool:
    """Whether the sentence has the form of a definition of the question's subject."""
    subject = [word for word in WORD.findall(question.query.lower()) if terms(word)]
    if not 0 < len(subject) <= 4 or question.kind == "list":
        return False
    term = re.escape(subject[-1].removesuffix("s")) + r"\w{0,2}\W?"
    described = rf"\b{term}(?: ?\(.*?\))?,? (?:(?:is|are) (?:an?|the|defined|when)|refers? to|means?|describes)\b"
    named = rf"\b(?:called|known as|termed) (?:\S+ ){{0,3}}\W?{term}|\({term}\)"
    return bool(re.search(f"{described}|{named}", sentence.text.lower()))


def _introduces_list(sentence: Excerpt) -> bool:
    return sentence.text.endswith(":")


def _grown(sentence: Excerpt, words: int) -> Excerpt:
    """With the sentence that it refers back to, and those that carry it on."""
    grown = sentence.widened(before=1) if sentence.looks_back else sentence
    for following in sentences_of(sentence.passage):
        if following.start < grown.end:
            continue
        new_paragraph = "\n\n" in sentence.passage.text[grown.end : following.start]
        size = _length(grown) + _length(following)
        if new_paragraph or size > words + (25 if following.looks_back or _length(grown) < 0.6 * words else 5):
            break
        grown = Excerpt(sentence.passage, grown.start, following.end)
    return grown


def _speaks_of(sentence: Excerpt, side: set[str]) -> bool:
    return share(side, stems(sentence.text)) >= 0.6


def _other_sides(question: Question, best: Excerpt, scored: Sequence[tuple[float, Excerpt]]) -> list[Excerpt]:
    """For each thing compared, the best sentence about it, unless the first one already sets them side by side."""
    if _CONTRAST.search(best.text.lower()) and all(_speaks_of(best, side) for side in question.sides):
        return [_grown(best, 40)]
    found = []
    for side in question.sides:
        about = [each for _, each in scored if _speaks_of(each, side)]
        alone = [each for each in about if not all(_speaks_of(each, other) for other in question.sides)]
        found += [_grown(each, 10) for each in (alone or about)[:1]]
    return found
