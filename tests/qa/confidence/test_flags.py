from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest import add_documents
from qa import Answerer, Index, Sampling, Token
from qa.confidence import probe
from qa.confidence.flags import flagged
from qa.config import GENERATOR
from qa.grounding.claims import Mark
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


def test_a_false_premise_is_never_echoed_unflagged(handbook):
    answerer = Answerer(handbook, saying("Marit Okonedo founded the cooperative in 1990."), caution=0)
    assert "unsupported" in flags(answerer.ask("Who founded the cooperative in 1990?"))["1990"]


def test_a_name_in_the_question_that_the_context_lacks_is_pointed_out(handbook):
    answer = Answerer(handbook, saying("It was built in 1984."), caution=0).ask("When was the vessel Cormorant built?")
    assert "does not mention Cormorant" in answer.notes[0]
    assert flags(answer)


@pytest.mark.parametrize(("now", "said"), [(b"The rent is 750 euros.", "has changed"), (None, "is gone")])
def test_an_answer_from_a_file_that_has_changed_since_says_so(tmp_path, now, said):
    (file := tmp_path / "lease.txt").write_text(old := "The rent is 900 euros a month.")
    add_documents(index := Index(tmp_path / "index"), file)
    answerer = Answerer(index, saying(old))
    assert not flags(answerer.ask("How much is the rent?"))
    file.write_bytes(now) if now else file.unlink()
    answer = answerer.ask("How much is the rent?")
    assert (answer.text, "900" in flags(answer)) == (old, True)
    assert answer.notes[0].startswith(f"lease.txt {said}")


@pytest.mark.parametrize(("compared", "false"), [("under", False), ("over", True)])
def test_a_false_comparison_is_flagged(index_of, compared, false):
    rule = "Users must be at least 13 years old."
    model = saying(f"{rule} He is 11, which is {compared} 13.", quoting=[rule])
    answer = Answerer(index_of(terms=rule), model, caution=0).ask("My son is 11. Is he old enough to be a user?")
    assert any("comparison" in note for note in answer.notes) == false
    assert any("unsupported" in token.reasons or "disputed" in token.reasons for token in answer.tokens) == false


@pytest.mark.parametrize(
    ("question", "old", "new"),
    [
        ("How long is the notice period?", "The notice period is four weeks.", "Give a notice period of three months."),
        ("How much is the deposit?", "The deposit is 300 euros.", "The deposit is 300 dollars."),
        ("When is the meeting?", "The meeting is on 3 May 2024.", "The meeting takes place on 5 May 2024."),
    ],
)
def test_documents_that_disagree_are_both_cited(index_of, question, old, new):
    answer = Answerer(index_of(old=old, new=new), saying(old, quoting=[old])).ask(question)
    assert any("disputed" in reasons for reasons in flags(answer).values())
    assert {(each.document, each.disputes) for each in answer.citations} == {("old", False), ("new", True)}


def test_an_identical_copy_is_neither_agreement_nor_dispute(index_of):
    text, question = "The notice period is four weeks. Pay is monthly.", "How long is the notice period?"
    alone = Answerer(index_of(one=text), saying("Four weeks.")).ask(question)
    copied = Answerer(index_of(two=text, three=text), saying("Four weeks.")).ask(question)
    assert (copied.confidence, len(copied.passages)) == (pytest.approx(alone.confidence, abs=0.002), 1)


def test_a_model_without_a_calibration_says_so_and_its_probabilities_do_not_count(handbook):
    sure, unsure = (Answerer(handbook, saying("It was founded in 1987.", each)).ask(FOUNDED) for each in (0.99, 0.2))
    assert not sure.calibrated
    assert "Uncalibrated" in sure.notes[-1]
    assert sure.confidence == unsure.confidence


def test_the_probe_speaks_only_for_the_generator_that_it_was_fitted_on(handbook):
    model = saying("It was founded in 1987.")
    model.decoder.values = lambda _: state
    weights = probe.shipped()[:-1].reshape(-1, 512)
    state = np.zeros((36, 512), np.float32)
    state[probe.LAYERS] = -np.sign(weights)
    assert "holds_answer" not in Answerer(handbook, model).ask(FOUNDED).signals
    model.name = model.backend.name = GENERATOR
    doubtful = Answerer(handbook, model).ask(FOUNDED)
    state = -state
    sure = Answerer(handbook, model).ask(FOUNDED)
    assert doubtful.signals["holds_answer"] < 0 < sure.signals["holds_answer"]
    assert (doubtful.cause, sure.abstained) == ("low_confidence", False)


@given(st.lists(st.integers(1, 24), unique=True))
def test_a_flag_covers_its_whole_word_however_it_is_tokenised(cuts):
    text = "Take vitamin B12-rich food"
    edges = [0, *sorted(cuts), len(text)]
    tokens = [Token(text[a:b], 1, (), 0) for a, b in pairwise(edges)]
    result = flagged(tokens, [Mark(14, 16, 0.9, ("unsupported",))])
    assert [token.flag != "ok" for token in result] == [a < 21 and b > 13 for a, b in pairwise(edges)]
