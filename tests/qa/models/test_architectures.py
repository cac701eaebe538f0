"""Other people's models, as tiny checkpoints with random weights, against transformers."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st

from qa import LanguageModel, ModelError
from qa.generation.decoding import CachedDecoder
from qa.generation.local import LocalModel
from qa.generation.vocabulary import Vocabulary
from qa.models import prepare, torch_decoder
from qa.models.card import Card
from qa.models.torch_decoder import TorchDecoder, Weights
from tests.scripted import STOP, byte_tokenizer

SHAPE = {"vocab_size": 257, "hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2, "eos_token_id": STOP}
SHAPE |= {"num_attention_heads": 4, "num_key_value_heads": 2, "head_dim": 16, "initializer_range": 0.08}
SHAPE |= {"max_position_embeddings": 512, "bos_token_id": STOP, "pad_token_id": STOP}
SLIDING = {"sliding_window": 32, "layer_types": ["sliding_attention", "full_attention"], "query_pre_attn_scalar": 16}
KINDS = {
    "llama": transformers.LlamaConfig(**SHAPE),
    "qwen2": transformers.Qwen2Config(**SHAPE),
    "qwen3": transformers.Qwen3Config(**SHAPE),
    "gemma2": transformers.Gemma2Config(**SHAPE, **SLIDING),
    "gemma3": transformers.Gemma3TextConfig(**SHAPE, **SLIDING),
    "smollm3": transformers.SmolLM3Config(**SHAPE, no_rope_layers=[1, 0]),
    "mamba": transformers.MambaConfig(vocab_size=257, hidden_size=32, num_hidden_layers=2, eos_token_id=STOP),
}
TURNS = "{% for m in messages %}<{{ m.role }}>{{ m.content }}<|end|>{% endfor %}<assistant>"
TEXT = "The ferry leaves the north pier at seven, and the ferry comes back to the north pier at nine."


def checkpoint(folder, kind):
    torch.manual_seed(0)
    model = transformers.AutoModelForCausalLM.from_config(KINDS[kind]).eval()
    model.save_pretrained(folder)
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=byte_tokenizer(), eos_token="<|end|>")
    tokenizer.chat_template = TURNS
    tokenizer.save_pretrained(folder)
    return lambda ids: model(torch.tensor([ids])).logits[0].detach().numpy()


@pytest.mark.parametrize("kind", ["smollm3", "qwen3", "gemma2", "gemma3"])
def test_a_folder_is_prepared_and_follows_transformers(kind, tmp_path, monkeypatch):
    monkeypatch.setenv("CANDOR_CACHE", str(tmp_path / "cache"))
    exact = checkpoint(tmp_path / kind, kind)
    model = LanguageModel.load(str(tmp_path / kind))
    assert kind == "gemma3" or prepare.graph_in(prepare.prepare(model.name, "generator"))
    tokens = [*model.score(TEXT).tokens, *model.generate(TEXT, raw=True, max_tokens=12).tokens]
    ids = [each.id for each in tokens]
    wanted = torch.tensor(exact(ids)).log_softmax(-1)[range(len(ids) - 1), ids[1:]].numpy()
    assert np.abs(np.log([each.probability for each in tokens[1:]]) - wanted).max() < 0.15 * wanted.std()


@pytest.mark.parametrize("kind", KINDS)
def test_the_torch_path_winds_its_cache_back_exactly(kind, tmp_path):
    exact, ids = checkpoint(tmp_path, kind), list(TEXT.encode())
    decoder = CachedDecoder(TorchDecoder(Weights(tmp_path, "cpu")))
    for sequence, last in ((ids[:60], 1), (ids[:66], 4), ([*ids[:45], 7, 8], 2), (ids[5:9], 1)):
        assert decoder.logits(sequence, last) == pytest.approx(exact(sequence)[-last:], abs=1e-3)


@pytest.mark.parametrize("kind", ["llama", "gemma3"])
def test_sequences_in_one_batch_get_what_they_get_alone(kind, tmp_path):
    exact, weights = checkpoint(tmp_path, kind), Weights(tmp_path, "cpu")
    sequences = [torch_decoder._Sequence() for _ in range(3)]

    @settings(max_examples=25)
    @given(st.lists(st.tuples(st.integers(0, 80), st.lists(st.integers(0, 255), min_size=1, max_size=40)), min_size=3))
    def holds(moves):
        passes = []
        for sequence, (start, ids) in zip(sequences, moves, strict=False):
            start = min(start, len(sequence.ids))
            sequence.ids[start:] = ids
            passes.append(torch_decoder._Pass(sequence, start, 1 + len(ids) // 3))
        weights._waiting += passes[1:]
        weights.run(passes[0])
        for each in passes:
            assert each.logits.result(0) == pytest.approx(exact(each.sequence.ids)[-each.last :], abs=1e-3)

    holds()


def test_lanes_in_threads_write_what_one_alone_does(tmp_path):
    checkpoint(tmp_path, "qwen2")
    weights = Weights(tmp_path, "cpu")
    weights.batches = True
    model = LanguageModel(LocalModel("tiny", byte_tokenizer(), Card(window=512), TorchDecoder(weights)))
    workers = [LanguageModel(each) for each in model.backend.workers()]

    def write(worker, number):
        return [each.id for each in worker.generate(TEXT[number:], raw=True, max_tokens=8).tokens]

    with ThreadPoolExecutor(len(workers)) as pool:
        assert list(pool.map(write, workers, range(len(workers)))) == [write(model, n) for n in range(16)]


@pytest.mark.parametrize(
    "template",
    [
        "{% if messages[0].role == 'system' %}{{ raise_exception('No system role') }}{% endif %}" + TURNS,
        TURNS.replace("in messages", "in messages if m.role != 'system'"),
    ],
    ids=["refused", "dropped"],
)
def test_without_a_system_role_its_words_open_the_first_turn(template):
    vocabulary = Vocabulary(byte_tokenizer(), Card(window=99, chat_template=template))
    assert vocabulary.render([("system", "Be brief."), ("user", "Hi")]) == "<user>Be brief.\n\nHi<|end|><assistant>"


def test_a_model_without_a_template_gets_plain_text():
    vocabulary = Vocabulary(byte_tokenizer(), Card(window=99))
    assert vocabulary.render([("user", "A?"), ("assistant", "B."), ("user", "C?")]) == "A?\nB.\n\nC?\n"


def test_a_template_may_mark_turns_for_training():
    template = TURNS.replace("{{ m.content }}", "{% generation %}{{ m.content }}{%- endgeneration %}")
    assert "<user>Hi<" in Vocabulary(byte_tokenizer(), Card(window=99, chat_template=template)).render([("user", "Hi")])


@pytest.mark.parametrize(
    ("config", "reason"),
    [
        ({"model_type": "t5", "is_encoder_decoder": True}, "its kind is encoder-decoder"),
        ({"model_type": "bert", "architectures": ["BertForSequenceClassification"]}, "must be a causal language model"),
        ({"model_type": "homemade", "auto_map": {"AutoConfig": "own.Config"}}, "never runs code"),
    ],
)
def test_an_unsupported_kind_is_refused_and_its_code_is_not_run(config, reason, tmp_path, monkeypatch):
    monkeypatch.setenv("CANDOR_CACHE", str(tmp_path / "cache"))
    (folder := tmp_path / "model").mkdir()
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(ModelError, match=reason):
        LanguageModel.load(str(folder))
    assert not (tmp_path / "ran").exists()
