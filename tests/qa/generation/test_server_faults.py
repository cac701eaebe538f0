"""What hosted servers do and a llama-server does not."""

import logging
import pickle
import threading
import traceback

import pytest

from benchmarks.llama import free_port
from qa import Answerer, InputError, LanguageModel, ModelError, Sampling, Server
from tests.servers import KEY, reply

FOUNDED = "When was the cooperative founded?"


def model_on(server, **options):
    return LanguageModel.load(server=Server(server.url, **options))


def test_a_rate_limit_is_waited_out(mock_server):
    server = mock_server(lambda _: reply("Hi") if len(server.bodies) > 2 else (429, "Slow", {"retry-after-ms": "1"}))
    assert model_on(server).generate("Hello").text == "Hi"


def test_a_lasting_rate_limit_is_reported(mock_server):
    server = mock_server(lambda _: (429, "Quota used up", {"retry-after-ms": "1"}))
    with pytest.raises(ModelError, match="after 3 tries: Quota used up"):
        model_on(server, retries=2).generate("Hello")
    assert len(server.bodies) == 3


def test_a_silent_server_times_out(mock_server):
    with pytest.raises(ModelError, match=r"did not reply within 0\.5 s"):
        model_on(mock_server(lambda _: threading.Event().wait(3)), timeout=0.5, retries=0).generate("Hello")


def test_a_server_that_is_not_there_is_named():
    with pytest.raises(ModelError, match="cannot be reached"):
        LanguageModel.load(server=Server(f"http://127.0.0.1:{free_port()}", retries=0))


def test_a_reply_that_breaks_off_is_no_answer(mock_server):
    with pytest.raises(ModelError, match="broke off"):
        model_on(mock_server(lambda _: reply("It was", finish=None))).generate("Hello")


def test_the_key_is_sent_and_shows_nowhere(mock_server, monkeypatch, caplog):
    monkeypatch.setenv("CANDOR_API_KEY", KEY)
    caplog.set_level(logging.DEBUG)
    model = model_on(server := mock_server(lambda _: (400, f"Bad key {KEY}")))
    with pytest.raises(ModelError) as raised:
        model.generate("Hello")
    assert server.headers[0]["Authorization"] == f"Bearer {KEY}"
    assert KEY not in "".join(traceback.format_exception(raised.value)) + caplog.text + str(pickle.dumps(model.server))


def test_openais_key_and_a_proxy_are_not_used_for_a_server_of_ones_own(mock_server, monkeypatch):
    proxy, server = mock_server(lambda _: reply("proxy")), mock_server(lambda _: reply("own"))
    for name, value in {"OPENAI_API_KEY": KEY, "OPENAI_ORG_ID": KEY, "http_proxy": proxy.url, "no_proxy": ""}.items():
        monkeypatch.setenv(name, value)
    assert model_on(server).generate("Hello").text == "own"
    assert KEY not in str(server.headers[0])


def test_a_redirect_is_not_followed(mock_server):
    elsewhere = mock_server(lambda _: reply("Hi"))
    with pytest.raises(ModelError, match="redirects"):
        model_on(mock_server(lambda _: (307, "", {"Location": f"{elsewhere.url}/chat/completions"}))).generate("Hello")
    assert not elsewhere.bodies


def strict(body):
    """As a hosted reasoning model answers."""
    if "max_tokens" in body:
        return 400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
    if unknown := {"logprobs", "top_logprobs", "temperature", "top_k", "top_p", "seed"} & body.keys():
        return 400, f"Unsupported parameter: '{min(unknown)}'."
    return reply("It was founded", " in", " **", "1987", "**.")


def test_the_defaults_work_on_a_server_that_takes_few_settings(mock_server, handbook):
    answer = Answerer(handbook, model_on(mock_server(strict))).ask(FOUNDED)
    assert answer.text == "It was founded in 1987."
    assert {each.probability for each in answer.tokens} == {None}
    assert "mean_log_probability" not in answer.signals


@pytest.mark.parametrize(("sampling", "named"), [(Sampling(0.5), "temperature"), (Sampling(1, top_k=3), "top-k")])
def test_a_chosen_setting_that_it_cannot_honour_is_refused(mock_server, sampling, named):
    with pytest.raises(InputError, match=named):
        model_on(mock_server(strict)).generate("Hello", sampling=sampling)


def test_a_setting_that_changes_nothing_is_not_refused(mock_server):
    model = model_on(mock_server(lambda _: reply("Hi")))
    for sampling in (Sampling(0, top_k=3), Sampling(1, top_k=1), Sampling(0.7)):
        assert model.generate("Hello", sampling=sampling).text == "Hi"


def test_an_unknown_log_probability_is_null(mock_server):
    tokens = model_on(mock_server(lambda _: reply(("A", -9999.0), ("B", 0.0), ("", 0.0)))).generate("Hello").tokens
    assert [(each.text, each.probability, len(each.alternatives)) for each in tokens] == [("A", None, 0), ("B", 1, 1)]


def test_without_probabilities_an_invented_number_is_still_flagged(mock_server, handbook):
    model = model_on(mock_server(lambda _: reply("It was founded in", " 1961", ".")))
    answer = Answerer(handbook, model, caution=0).ask(FOUNDED, sampling=Sampling(0.7))
    assert [each.text for each in answer.tokens if each.flag == "doubt"] == [" 1961"]


@pytest.mark.parametrize("url", ["ftp://127.0.0.1", "127.0.0.1:80", "http://me:secret@127.0.0.1", "http://[", 5])
def test_a_bad_address_is_refused_without_being_repeated(url):
    with pytest.raises(InputError) as raised:
        Server(url)
    assert "secret" not in str(raised.value)


def test_one_refused_value_does_not_change_later_requests(mock_server):
    server = mock_server(
        lambda body: (400, "temperature is at most 1") if body.get("temperature", 1) > 1 else reply("Hi")
    )
    model = model_on(server)
    with pytest.raises(InputError, match="temperature is at most 1"):
        model.generate("Hello", sampling=Sampling(1.5))
    model.generate("Hello")
    assert server.bodies[-1]["temperature"] == 0
