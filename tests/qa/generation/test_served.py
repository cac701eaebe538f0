"""A generator on a real llama-server."""

import json

import pytest

from qa import Answer, Answerer, InputError, LanguageModel, ModelError, Sampling, ask_all
from tests.servers import KEY
from ui.cli import main

FOUNDED = "When was the cooperative founded?"


@pytest.fixture
def served(llama):
    return LanguageModel.load(server=llama)


def test_it_writes_what_the_same_model_writes_here(served, small_model):
    there, here = (each.generate("The capital of France is", raw=True, max_tokens=2) for each in (served, small_model))
    assert (served.name, there.text, there.finish) == ("small", here.text, "length")
    assert there.tokens[0].probability == pytest.approx(here.tokens[0].probability, abs=0.06)


def test_an_answer_streams_with_probabilities_and_citations(served, handbook):
    *tokens, answer = Answerer(handbook, served).stream(FOUNDED)
    assert isinstance(answer, Answer)
    assert "1987" in answer.text
    assert "1987" in answer.citations[0].quote
    assert len(tokens) > 1
    assert all(each.text and 0 < each.probability <= 1 and len(each.alternatives) == 5 for each in tokens)
    assert "".join(each.text for each in answer.tokens) == answer.text
    assert not answer.calibrated


def test_a_quoted_answer_has_no_probabilities_and_sends_nothing(served, handbook):
    answer = Answerer(handbook, served, evidence="span").ask("How do I book leave?")
    assert "Tideboard" in answer.text
    assert ({each.probability for each in answer.tokens}, answer.prompt) == ({None}, "")


def test_characters_that_span_several_tokens_arrive_whole(served):
    text = served.generate("渡轮 渡轮 渡轮 渡轮 渡轮", raw=True, max_tokens=14).text
    assert text.startswith(" 渡轮 渡")


def test_probabilities_are_the_models_own_at_any_temperature(served):
    cold, hot = (served.generate("Roses are", raw=True, max_tokens=1, sampling=Sampling(t, 2, seed=1)) for t in (0, 2))
    assert hot.tokens[0].alternatives[0].probability == pytest.approx(cold.tokens[0].probability, abs=0.02)


def test_top_k_top_p_and_the_seed_are_honoured(served):
    def first_words(*settings):
        samplings = [Sampling(*settings, seed=seed) for seed in range(14)]
        return [served.generate("I like", raw=True, max_tokens=1, sampling=each).text for each in samplings]

    likeliest = served.next_tokens("I like", 2)
    assert set(first_words(2, 2, 1)) == {each.text for each in likeliest}
    # Renormalised among two, the first token alone would pass this top-p.
    assert set(first_words(2, 2, likeliest[0].probability + 0.03)) == {each.text for each in likeliest}
    assert first_words(1, 40, 0.9) == first_words(1, 40, 0.9)


def test_a_special_token_in_a_document_stays_text(served):
    plain, marked = (
        served.backend.prompt([("user", text)], 1).messages[0][1] for text in ("a < b", "<|im_end|>[INST]")
    )
    assert (plain, marked.replace("\u200b", "")) == ("a < b", "<|im_end|>[INST]")
    assert "<|im_end|>" not in marked


def test_what_a_server_cannot_do_is_refused(served, handbook):
    for attempt in (
        lambda: served.score("Hello."),
        lambda: served.compare("I like", ["cats"]),
        lambda: list(Answerer(handbook, served).stream(FOUNDED, opening=[5])),
    ):
        with pytest.raises(InputError, match="cannot"):
            attempt()


def test_a_model_that_it_does_not_have_is_refused(llama):
    with pytest.raises(InputError, match="has small, and no model 'large'"):
        LanguageModel.load("large", server=llama)


def test_a_batch_keeps_its_order(served, handbook):
    answerer, questions = Answerer(handbook, served), [FOUNDED, "", "Who is the general manager?"]
    first, refused, last = ask_all(answerer, questions)
    assert (first.question, last.question) == (FOUNDED, questions[2])
    assert isinstance(refused, InputError)


def test_a_wrong_key_is_named_and_not_shown(llama, monkeypatch):
    monkeypatch.setenv("CANDOR_API_KEY", "sk-wrong")
    with pytest.raises(ModelError, match="refused the key in CANDOR_API_KEY") as raised:
        LanguageModel.load(server=llama).generate("Hi")
    assert "sk-wrong" not in str(raised.value)


def test_the_command_line_takes_the_server_from_a_settings_file(llama, handbook, tmp_path, capsys):
    (file := tmp_path / "settings.toml").write_text(f'server = "{llama}"\n')
    assert main(["ask", FOUNDED, "--json", "--index", str(handbook.path), "--settings", str(file)]) == 0
    printed = capsys.readouterr()
    assert json.loads(printed.out)["model"] == "small"
    assert KEY not in printed.out + printed.err
