import json
from dataclasses import replace

import numpy as np
import pytest

from qa import Answer, Answerer, CandorError, LanguageModel, Sampling, StoreError, Token
from qa.confidence.calibration import FILE, Calibration, say_once
from qa.evaluation import Outcome, add_mark, calibrate, figures
from qa.evaluation.judging import is_right
from qa.evaluation.marks import read_marks
from qa.logistic import fit_logistic
from tests.scripted import saying
from tests.servers import reply


def outcome(text, confidence, labelled, flag="ok"):
    tokens = (Token(text, 1, (), 0, flag=flag),) if text else ()
    return Outcome.of(Answer("When?", text, not text, confidence, "stop", tokens, (), (), "m", Sampling(), 1), labelled)


@pytest.mark.parametrize(
    ("answer", "label", "right"),
    [
        ("It opened in 1932.", "1932", True),
        ("It opened in 1933.", "1932", False),
        ("It didn't open in 1932.", "1932", False),
        ("1930, 1931 or 1932", "1932", False),
        ("No. It is shut.", "no", True),
        ("Yes, with no delay.", "no", False),
    ],
)
def test_an_answer_is_judged_by_its_words(answer, label, right):
    assert is_right(answer, [label], "When did it open?") == right


def test_the_figures_follow_their_definitions():
    outcomes = [
        outcome("1932", 0.9, ["1932"]),
        outcome("1932", 0.5, ["1932"], "check"),
        outcome("1950", 0.6, ["1932"]),
        outcome("1950", 0.4, [], "doubt"),
        outcome("", 0, []),
        outcome("", 0, ["1932"]),
    ]
    assert figures(outcomes) == pytest.approx(
        {
            "questions": 6,
            "accuracy": 2 / 4,
            "wrong": 2 / 6,
            "silent_wrong": 1 / 6,
            "clean_right": 1 / 2,
            "refusal": 1 / 2,
            "flagged_tokens": 2 / 4,
            "auroc": 3 / 4,
            "calibration_error": (0.1 + 0.5 + 0.6 + 0.4) / 4,
            "median_words": 1,
            "median_seconds": 1,
        }
    )


def test_a_fit_recovers_the_weights_that_made_the_labels():
    random = np.random.default_rng(0)
    values = random.normal(3, 2, 5000)
    labels = random.random(5000) < 1 / (1 + np.exp(2 - 0.8 * values))
    model = fit_logistic([{"x": each} for each in values], labels, ["x"], stiffness=1)
    assert (model.bias, model.weights["x"]) == pytest.approx((-2, 0.8), abs=0.12)


@pytest.fixture
def asked(index_of):
    answerer = Answerer(index_of(bridge="The bridge was opened in 1932."), saying("It opened in 1932."), caution=0)
    return answerer, answerer.ask("When was the bridge opened?")


def test_too_few_labels_change_nothing(asked):
    answerer, answer = asked
    add_mark(answerer.index.path, answer, right=True)
    with pytest.raises(CandorError, match="Too few labels"):
        calibrate(answerer)
    assert not (answerer.index.path / FILE).exists()


def test_marks_refit_the_calibration_that_the_index_keeps(asked):
    answerer, answer = asked
    for number in range(40):
        add_mark(answerer.index.path, replace(answer, question=f"{number}?"), right=number < 10)
    assert calibrate(answerer) == {"reader": 40}
    again = answerer.ask(answer.question)
    assert (answer.calibrated, again.calibrated) == (False, True)
    assert again.confidence == pytest.approx(0.25, abs=0.1)


def test_a_calibration_counts_also_for_a_server_that_gives_no_probabilities(index_of, mock_server):
    model = LanguageModel.load(server=mock_server(lambda _: reply("In 1932.")).url)
    answerer = Answerer(index_of(note="The bridge was opened in 1932."), model, caution=0)
    answer = answerer.ask("When was the bridge opened?")
    for number in range(40):
        add_mark(answerer.index.path, replace(answer, question=f"{number}?"), right=number < 10)
    calibrate(answerer)
    assert answerer.ask(answer.question).confidence == pytest.approx(0.25, abs=0.1)


def test_a_later_mark_replaces_an_earlier_one(asked):
    answerer, answer = asked
    for right in (True, False):
        add_mark(answerer.index.path, answer, right)
    assert [each.right for each in read_marks(answerer.index.path, answer.model)] == [False]


@pytest.mark.parametrize(("content", "cause"), [("{", "damaged"), ('{"format": 99}', "newer")])
def test_an_unusable_calibration_is_named(tmp_path, content, cause):
    (tmp_path / FILE).write_text(content)
    with pytest.raises(StoreError, match=cause):
        Calibration.load(tmp_path / FILE)


def test_a_calibration_and_marks_of_format_1_are_kept_and_said_once_not_to_count(asked, caplog):
    answerer, answer = asked
    folder, part = answerer.index.path, {"bias": -9, "weights": {"reader_margin": 0.2}}
    old = json.dumps({"format": 1, "models": {"generator": "scripted"}, "parts": {"fact": part}})
    mark = json.dumps({"key": "a", "model": "scripted", "route": "fact", "signals": {"covered": 1}, "right": True})
    (folder / FILE).write_text(old)
    (folder / "marks.jsonl").write_text(f"\n{mark}")
    for _ in range(2):
        say_once.cache_clear()
        assert answerer.ask(answer.question).confidence == answer.confidence
        assert read_marks(folder, "scripted") == []
    assert caplog.text.count("from an earlier Candor") == 2
    for number in range(40):
        add_mark(folder, replace(answer, question=f"{number}?"), right=number < 10)
    assert calibrate(answerer) == {"reader": 40}
    assert (folder / "calibration.1.json").read_text() == old
    assert mark in (folder / "marks.jsonl").read_text()
