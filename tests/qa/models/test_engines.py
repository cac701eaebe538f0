"""The fast path against float32 transformers and sentence-transformers."""

import shutil

import numpy as np
import pytest
import torch
import transformers
from sentence_transformers import SentenceTransformer

import data
from qa import LanguageModel, Models
from qa.config import EMBEDDER
from qa.generation.backend import Prompt
from qa.generation.decoding import CachedDecoder
from qa.models import hub, prepare
from qa.models.card import Card
from qa.models.encoders import Embedder, Entailer, Reader, Reranker
from qa.models.onnx_models import OnnxDecoder
from qa.models.torch_decoder import TorchDecoder, Weights

TEXT = (data.HANDBOOK / "staff-handbook.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def reference(small_model):
    model = transformers.AutoModelForCausalLM.from_pretrained(hub.fetch(small_model.name), dtype=torch.float32)
    return lambda ids: model(torch.tensor([ids])).logits[0].softmax(-1).detach().numpy()


def test_the_8_bit_generator_follows_float32(small_model, reference):
    tokens = small_model.score(TEXT).tokens
    exact = reference([token.id for token in tokens])[:-1]
    tops = [token.alternatives[0] for token in tokens[1:]]
    assert len(tokens) > 512, "long enough for the key-value buffers to grow"
    assert np.mean([top.id == row.argmax() for top, row in zip(tops, exact, strict=True)]) >= 0.95
    assert np.mean([abs(top.probability - row[top.id]) for top, row in zip(tops, exact, strict=True)]) <= 0.02


@pytest.mark.parametrize("prompt", ["Roses are red, violets are", "The capital of France is"])
def test_the_token_tools_agree_with_float32(small_model, reference, prompt):
    encode = small_model.backend.vocabulary.encode
    exact = reference(encode(prompt))[-1]
    for token in small_model.next_tokens(prompt):
        assert token.probability == pytest.approx(exact[encode(token.text)[0]], abs=0.05)
    for word in small_model.compare(prompt, ["blue", "Paris"]):
        assert word.probability == pytest.approx(exact[encode(" " + word.text)[0]], abs=0.05)


def test_both_engines_have_the_same_inner_state(small_model):
    ids = small_model.backend.vocabulary.encode(TEXT)[:40]
    exact = CachedDecoder(TorchDecoder(Weights(hub.fetch(small_model.name), "cpu"))).values(ids)
    small_model.score(TEXT[:400])
    state = small_model.backend.state(Prompt((), "", ids))
    assert state.shape == exact.shape
    assert np.corrcoef(state.ravel(), exact.ravel())[0, 1] > 0.99


def test_a_chat_is_encoded_as_transformers_encodes_it(small_model):
    tokenizer = transformers.AutoTokenizer.from_pretrained(hub.fetch(small_model.name))
    expected = tokenizer.apply_chat_template([{"role": "user", "content": "Hé"}], add_generation_prompt=True)
    assert small_model.backend.vocabulary.encode_chat([("user", "Hé")]) == expected["input_ids"]


def test_the_8_bit_embedder_follows_sentence_transformers():
    texts = [each for each in TEXT.split("\n\n") if each]
    exact = SentenceTransformer(str(hub.fetch(EMBEDDER)), device="cpu").encode(texts, normalize_embeddings=True)
    assert (Embedder.load(EMBEDDER).embed_passages(texts) * exact).sum(axis=1).min() > 0.995


def test_a_score_does_not_depend_on_its_batch():
    reranker = Reranker.load(Models.reranker)
    assert reranker.score("Why?", ["Because.", TEXT])[0] == pytest.approx(
        reranker.score("Why?", ["Because."])[0], abs=0.01
    )


def test_the_readers_span_has_exact_offsets():
    text = "Bridges\nThe bridge was opened in 1932 by the mayor."
    span = Reader.load(Models.reader).read("When did the bridge open?", [(text, 8)])[0][0]
    assert text[span.start : span.end] == "1932"


def test_a_model_that_cannot_be_exported_runs_in_transformers(tmp_path, monkeypatch, small_model):
    monkeypatch.setenv("CANDOR_CACHE", str(tmp_path / "cache"))
    torch.manual_seed(0)
    config = transformers.GPT2Config(vocab_size=49152, n_embd=16, n_layer=2, n_head=2, initializer_range=0.5)
    tiny = transformers.GPT2LMHeadModel(config).eval()
    tiny.save_pretrained(tmp_path / "tiny")
    transformers.AutoTokenizer.from_pretrained(hub.fetch(small_model.name)).save_pretrained(tmp_path / "tiny")

    model = LanguageModel.load(str(tmp_path / "tiny"))
    assert prepare.graph_in(prepare.prepare(model.name, "generator")) is None
    prompt = model.backend.vocabulary.encode("one two one two")
    expected = tiny.generate(torch.tensor([prompt]), max_new_tokens=8, do_sample=False)[0, len(prompt) :]
    assert [token.id for token in model.generate("one two one two", raw=True, max_tokens=8).tokens] == expected.tolist()


@pytest.mark.parametrize(("kind", "name"), [(Reranker, Models.reranker), (Entailer, Models.entailer)])
def test_a_lean_8_bit_classifier_follows_transformers(kind, name):
    pair = TEXT[:600], "The cooperative was founded in 1987."
    inputs = transformers.AutoTokenizer.from_pretrained(hub.fetch(name))(*pair, return_tensors="pt")
    exact = transformers.AutoModelForSequenceClassification.from_pretrained(hub.fetch(name))(**inputs).logits[0]
    ours = kind.load(name)
    assert ours._forward([ours._tokenizer.encode(*pair)])[0] == pytest.approx(exact.detach().numpy(), abs=0.5)


def test_a_text_longer_than_the_window_is_counted_whole():
    assert Embedder.load(EMBEDDER).count("word " * 2000) == 2000


def test_a_kept_opening_and_settling_change_no_result_and_a_damaged_opening_is_made_again(small_model, tmp_path):
    folder = prepare.prepare(small_model.name, "generator")
    for name in ("model.onnx", "model.onnx.data"):
        shutil.copy(folder / name, tmp_path)
    ids = small_model.backend.vocabulary.encode(TEXT)[:50]

    def logits(*, settled=False):
        decoder = OnnxDecoder(tmp_path / "model.onnx", Card.load(folder))
        decoder.open_with(ids[:40])
        if settled:
            decoder.pack_weights()
        return decoder.forward(ids[40:], 40, 3).tolist()

    computed, (file,) = logits(), tmp_path.glob("opening-*")
    assert logits() == logits(settled=True) == computed
    file.write_bytes(file.read_bytes()[:1000])
    assert logits() == computed
    assert file.stat().st_size > 1000
