from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qa import InputError, Sampling
from qa.generation.decoding import CachedDecoder, decode
from qa.generation.sampling import distribution
from tests.scripted import ScriptedDecoder

CHANCES = np.log([0.5, 0.23, 0.05] + [0.01] * 22)


@pytest.mark.parametrize(
    ("top_k", "top_p", "kept"), [(2, 1, 2), (40, 0.75, 3), (40, 0.73, 2), (2, 0.95, 2), (40, 0, 1), (1000, 1, 25)]
)
def test_top_k_and_then_top_p_keep_tokens_by_their_own_probabilities(top_k, top_p, kept):
    for temperature in (0.1, 1, 2):
        assert len(distribution(CHANCES, Sampling(temperature, top_k, top_p))[0]) == kept


def test_temperature_reshapes_only_what_is_kept():
    _, chances = distribution(CHANCES, Sampling(0.5, top_k=2))
    assert chances == pytest.approx(np.array([0.25, 0.0529]) / 0.3029)


@given(
    st.lists(st.floats(-60, 0), min_size=1, max_size=30),
    st.floats(0, 2) | st.sampled_from([0.0001, 5e-324]),
    st.integers(1, 40),
    st.floats(0, 1),
)
def test_any_setting_gives_a_distribution_led_by_the_likeliest_token(logs, temperature, top_k, top_p):
    ids, chances = distribution(np.array(logs), Sampling(temperature, top_k, top_p))
    assert ids[0] == np.argmax(logs)
    assert len(ids) <= top_k
    assert chances.sum() == pytest.approx(1)


@pytest.mark.parametrize(
    "setting",
    [
        {"temperature": -0.1},
        {"temperature": 2.1},
        {"temperature": float("nan")},
        {"temperature": "1"},
        {"top_k": 0},
        {"top_k": 1.5},
        {"top_p": 1.1},
        {"seed": -1},
    ],
)
def test_a_value_out_of_range_is_refused_by_name(setting):
    with pytest.raises(InputError, match="(?i)" + next(iter(setting)).replace("_", "-")):
        Sampling(**setting)


def chain(ids):
    return {1: 0.5, 2: 0.23, 3: 0.05} if ids[-1] != 2 else {3: 0.6, 1: 0.3}


def sample(sampling, count, sources):
    decoder = ScriptedDecoder(chain)
    return [token for token, _ in decode(CachedDecoder(decoder), [0], sampling, count, sources)], decoder.passes


@pytest.mark.parametrize("sources", [[], [[1, 1, 2, 3, 1, 1, 1]]], ids=["plain", "drafted"])
def test_sampled_frequencies_match_the_specified_distribution(sources):
    runs = 3000
    seen = Counter(tuple(sample(Sampling(0.7, 40, 0.75, seed), 2, sources)[0]) for seed in range(runs))

    def shaped(chances):
        return {token: p ** (1 / 0.7) / sum(q ** (1 / 0.7) for q in chances.values()) for token, p in chances.items()}

    expected = {(a, b): p * q for a, p in shaped(chain([0])).items() for b, q in shaped(chain([a])).items()}
    assert set(seen) <= set(expected)
    for pair, chance in expected.items():
        assert seen[pair] / runs == pytest.approx(chance, abs=4 * (chance / runs) ** 0.5)


@given(st.integers(0, 1000), st.lists(st.lists(st.integers(1, 3), max_size=12), max_size=3))
def test_drafts_never_change_what_a_seed_gives(seed, sources):
    sampling = Sampling(1.3, seed=seed)
    assert sample(sampling, 15, sources)[0] == sample(sampling, 15, [])[0]


def test_right_drafts_save_passes():
    assert sample(Sampling(), 30, [[1] * 40])[1] <= 4


def test_a_model_that_repeats_itself_is_its_own_draft():
    assert sample(Sampling(), 30, [])[1] <= 10
