"""Fits the probe, on the generator's state after a question, with and without the sentences that answer it."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from benchmarks.evidence import Case, cases, holds
from benchmarks.sets import CORE, Sets
from qa.confidence import probe
from qa.config import GENERATOR, PRESETS
from qa.generation.local import load_local
from qa.models.encoders import Reranker
from qa.prompt import Chats, build_prompt
from qa.sentences import Sentence

Example = tuple[NDArray[np.float32], bool]
QUESTIONS = {"asked/policy": 50, "asked/rust": 45, "manual": 35, "tables": 12, "stories": 15} | dict.fromkeys(CORE, 30)


def fit_probe(by_set: Iterable[Sequence[Example]]) -> NDArray[np.float32]:
    """There are ten times as many weights as examples, so they are held hard towards zero."""
    states, labels = zip(*(each for found in by_set for each in found), strict=True)
    rows = np.array([probe.features(state)[:-1] for state in states])
    centre, spread = rows.mean(axis=0), rows.std(axis=0)
    model = LogisticRegression(C=0.0005).fit((rows - centre) / spread, labels)
    weights = model.coef_[0] / spread
    return np.append(weights, model.intercept_[0] - weights @ centre).astype(np.float32)


@contextmanager
def held_out(by_set: Mapping[str, Sequence[Example]], name: str) -> Iterator[None]:
    """Puts a probe that was fitted without that set's documents in place of the shipped one, if there are examples."""
    others = [found for each, found in by_set.items() if each != name]
    with patch.object(probe, "shipped", return_value=fit_probe(others) if others else probe.shipped()):
        yield


def all_examples(sets: Sets, preset: str) -> dict[str, list[Example]]:
    """By set. The other presets fit no probe."""
    return {name: examples(sets, name) for name in QUESTIONS if preset == "default"}


def examples(sets: Sets, name: str) -> list[Example]:
    preset, model, found = PRESETS["default"], load_local(GENERATOR), []
    model.pack_weights()
    for case in cases(sets, name, QUESTIONS[name]):
        for sentences, answered in _contexts(case, Reranker.load(preset.models.reranker)):
            state = model.state(build_prompt([Chats.of(preset).own], sentences, case.context.question, model, 0)[0])
            assert state is not None
            found.append((state, answered))
    return found


def _contexts(case: Case, reranker: Reranker) -> Iterator[tuple[Sequence[Sentence], bool]]:
    """The two of a pair are alike in length and subject, so neither that nor the question's style tells them apart."""
    question, pool = case.context.question, case.context.nearby
    scores = dict(zip(pool, reranker.score(question, [f"{each.about}\n{each.text}" for each in pool]), strict=True))
    ranked, chance = sorted(pool, key=lambda each: -scores[each]), random.Random(question)
    holders = [[each for each in ranked if holds(each.text, piece)] for piece in case.evidence]
    count, answering = chance.choice([1, 2, 3, 4, 6]), [each for found in holders for each in found]
    # Half of the near misses keep the rest of the answer's passage, which names the subject and lacks the fact.
    removed = {each.passage for each in answering} if chance.random() < 0.5 else set()
    others = [each for each in ranked if each not in answering and each.passage not in removed]
    if holders and all(holders):
        shown = [found[0] for found in holders] + [each for each in ranked if each not in answering][: count - 1]
        yield [each for each in pool if each in shown], True
    if others and all(holders):
        yield [each for each in pool if each in others[: count + max(0, len(holders) - 1)]], False
