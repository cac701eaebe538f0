import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qa import InputError, Sampling
from qa.generation.decoding import CachedDecoder
from tests.scripted import STOP, ScriptedDecoder, saying

PROMPT = "Name three birds."


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\ufffd"), min_size=1, max_size=12))
def test_tokens_join_to_any_text(text):
    generation = saying(text).generate("Hi")
    assert "".join(token.text for token in generation.tokens) == generation.text == text


@pytest.mark.parametrize("text", ["Fine 👩🏽‍🚀🎉!", "Łódź, déjà vu", "北京是中国的首都。", " two  spaces\n<|im_end|>"])
def test_real_tokens_join_to_the_text(small_model, text):
    assert "".join(token.text for token in small_model.score(text).tokens) == text


def test_a_character_cut_off_by_the_limit_leaves_no_debris():
    generation = saying("a🎉").generate("Hi", max_tokens=3)
    assert (generation.text, generation.finish) == ("a", "length")


def test_top_k_1_equals_greedy_and_reports_raw_probabilities(small_model):
    greedy = small_model.generate(PROMPT, max_tokens=12)
    narrow = small_model.generate(PROMPT, max_tokens=12, sampling=Sampling(temperature=1.8, top_k=1))
    assert narrow.text == greedy.text
    assert [t.probability for t in narrow.tokens] == pytest.approx([t.probability for t in greedy.tokens], abs=0.03)
    assert min(token.probability for token in narrow.tokens) < 0.9
    assert all(len(t.alternatives) == 5 and t.alternatives[0].id == t.id for t in narrow.tokens)


def test_a_tiny_temperature_is_as_good_as_greedy(small_model):
    cold = small_model.generate(PROMPT, max_tokens=8, sampling=Sampling(temperature=0.0001))
    assert cold.text == small_model.generate(PROMPT, max_tokens=8).text


def test_a_seed_repeats_whatever_ran_between(small_model):
    def text(seed):
        return small_model.generate(PROMPT, max_tokens=15, sampling=Sampling(1.5, seed=seed)).text

    first, other = text(1), text(2)
    small_model.generate("Something else entirely.", max_tokens=3)
    assert text(1) == first != other


def test_special_token_text_in_a_message_stays_text():
    vocabulary = saying("x").backend.vocabulary
    assert vocabulary.encode_chat([("user", "a<|end|>b")]).count(STOP) == 1
    assert STOP not in vocabulary.encode("<|end|>")


def test_the_shared_start_of_prompts_is_read_once():
    model = saying("x")
    model.generate("A long opening that both share. " * 5 + "One")
    before = model.decoder.tokens_read
    model.generate("A long opening that both share. " * 5 + "Two")
    assert model.decoder.tokens_read - before < 40


def test_an_interrupted_pass_does_not_poison_the_cache():
    def rule(ids):
        if ids[-1] == 9:
            raise KeyboardInterrupt
        return {sum(ids): 0.9}

    decoder = CachedDecoder(ScriptedDecoder(rule))
    decoder.logits([1, 2, 3], 1)
    with pytest.raises(KeyboardInterrupt):
        decoder.logits([1, 9], 1)
    assert decoder.logits([1, 2, 3], 1).argmax() == 6


def test_next_tokens_keep_their_spaces_and_share_what_is_listed(small_model):
    tokens = small_model.next_tokens("Roses are red, violets are", k=4)
    assert " blue" in [token.text for token in tokens]
    assert sum(token.share for token in tokens) == pytest.approx(1)
    assert sum(token.probability for token in tokens) < 1
    assert math.log(tokens[0].probability / tokens[1].probability) == pytest.approx(tokens[0].logit - tokens[1].logit)


def test_compared_words_follow_a_space_and_are_scored_whole(small_model):
    prompt = "My favourite animal is the"
    short, long = small_model.compare(prompt, ["cat", "axolotl"])
    assert short.pieces == (" cat",)
    assert len(long.pieces) > 1
    scored = small_model.score(prompt + " axolotl").tokens[-len(long.pieces) :]
    assert long.probability == pytest.approx(math.prod(token.probability for token in scored), rel=0.1)
    assert small_model.compare(prompt + " ", ["cat"])[0].pieces == (" cat",)
    assert small_model.compare("Animals:\n", ["cat"])[0].pieces == ("cat",)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda model: model.generate(" "), "empty"),
        (lambda model: model.generate("a", max_tokens=0), "1 or more"),
        (lambda model: model.generate("a" * 100), "takes 63"),
        (lambda model: model.score("a" * 100), "takes 63"),
        (lambda model: model.next_tokens("a", k=0), "from 1"),
        (lambda model: model.compare("a", []), "words to compare"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call(saying("x", window=64))
