from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qa import Answerer, Sampling, Token
from qa.confidence.flags import Mark, flagged
from qa.confidence.words import words_of
from tests.scripted import saying
from ui.wording import flagged_words

HOT = Sampling(temperature=1, top_p=0.1)
FOUNDED = "When was the cooperative founded?"


def flags(answer):
    return dict(flagged_words(answer.tokens))


def test_harmless_wording_is_not_flagged_however_unsure_the_model(handbook):
    answer = Answerer(handbook, saying("The cooperative was established in 1987.", probability=0.3)).ask(FOUNDED)
    assert (answer.text, flags(answer)) == ("The cooperative was established in 1987.", {})


@pytest.mark.parametrize(
    ("said", "word"),
    [
        ("It was founded in 1978.", "1978"),
        ("It was founded in 1987 in Bergen.", "Bergen"),
        ("Napoleon founded it in 1987.", "Napoleon"),
        ("It was not founded in 1987.", "not"),
        ("It was founded in 1987 by forty members.", "forty"),
    ],
)
def test_what_the_sources_lack_is_flagged_however_sure_the_model(handbook, said, word):
    answer = Answerer(handbook, saying(said, probability=0.999), caution=0).ask(FOUNDED, sampling=HOT)
    assert answer.text == said
    assert "unsupported" in flags(answer)[word]


def test_a_false_premise_is_pointed_out_and_never_echoed_unflagged(handbook):
    answerer = Answerer(handbook, saying("Marit Okonedo founded the cooperative in 1990."), caution=0)
    question = "Who founded the cooperative in 1990?"
    assert "unsupported" in flags(answerer.ask(question, sampling=HOT))["1990"]
    assert all("does not mention 1990" in answerer.with_caution(each).ask(question).notes[0] for each in (0, 1))


@pytest.mark.parametrize(
    ("question", "old", "new"),
    [
        ("How long is the notice period?", "The notice period is four weeks.", "Give a notice period of three months."),
        ("Who is the treasurer?", "The club's treasurer is Ann Lowe.", "Bob Hart, the treasurer, gave a report."),
        ("Where is the meeting held?", "The meeting is held in the library.", "The meeting takes place in the hall."),
    ],
)
def test_documents_that_disagree_are_both_cited(index_of, question, old, new):
    answer = Answerer(index_of(old=old, new=new), saying("")).ask(question)
    assert any("disputed" in reasons for reasons in flags(answer).values())
    assert {each.document for each in answer.citations} == {"old", "new"}


def test_an_identical_copy_is_neither_agreement_nor_dispute(index_of):
    text, question = "The notice period is four weeks. Pay is monthly.", "How long is the notice period?"
    alone = Answerer(index_of(one=text), saying("")).ask(question)
    copied = Answerer(index_of(two=text, three=text), saying("")).ask(question)
    assert (copied.confidence, len(copied.passages)) == (alone.confidence, 1)


def test_a_model_without_a_calibration_says_so_and_its_probabilities_do_not_count(handbook):
    sure, unsure = (Answerer(handbook, saying("It was founded in 1987.", each)).ask(FOUNDED) for each in (0.99, 0.2))
    assert not sure.calibrated
    assert "Uncalibrated" in sure.notes[-1]
    assert sure.confidence == unsure.confidence


@given(st.lists(st.integers(1, 24), unique=True))
def test_a_flag_covers_its_whole_word_however_it_is_tokenised(cuts):
    text = "Take vitamin B12-rich food"
    edges = [0, *sorted(cuts), len(text)]
    tokens = [Token(text[a:b], 1, (), 0) for a, b in pairwise(edges)]
    result = flagged(tokens, [Mark(14, 16, 0.9, ("unsupported",))])
    assert [token.flag != "ok" for token in result] == [a < 21 and b > 13 for a, b in pairwise(edges)]


def test_list_numbers_and_other_spellings_of_a_number_are_not_invented():
    words = words_of("1. Pay 1200 euros.\n2. Wait 3 days.", "Pay 1,200 euros and wait three days.", "")
    assert not any(word.is_invented for word in words)
