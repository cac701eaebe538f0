import hypothesis
import pytest

import data
from ingest import add_documents, add_text
from qa import Answerer, Index, LanguageModel
from qa.models.encoders import Embedder
from tests import servers
from tests.scripted import hashing_embedder

SMALL_GENERATOR = "HuggingFaceTB/SmolLM2-135M-Instruct"

hypothesis.settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("quick")


@pytest.fixture(autouse=True)
def own_index_and_settings(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("CANDOR_INDEX", str(tmp_path / "default.index"))
    (settings := tmp_path_factory.getbasetemp() / "no-settings.toml").touch()
    monkeypatch.setenv("CANDOR_SETTINGS", str(settings))
    for name in ("CANDOR_PASSWORD", "CANDOR_API_KEY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def small_model():
    return LanguageModel.load(SMALL_GENERATOR)


@pytest.fixture(scope="session")
def handbook(tmp_path_factory):
    """The sample collection's index. Tests must not change it."""
    index = Index(tmp_path_factory.mktemp("handbook") / "index")
    assert not add_documents(index, data.HANDBOOK).failed
    return index


@pytest.fixture(scope="session")
def answerer(handbook, small_model):
    """The small generator is too weak to choose quotes."""
    return Answerer(handbook, small_model, evidence="narrow")


@pytest.fixture
def index_of(tmp_path):
    """Makes an index of texts, given by name."""

    def make(**texts):
        index = Index(tmp_path / "texts.index")
        for name, text in texts.items():
            add_text(index, name, text)
        return index

    return make


@pytest.fixture
def embedder(monkeypatch):
    """Puts a scripted embedder in the place of every real one."""
    scripted = hashing_embedder()
    monkeypatch.setattr(Embedder, "load", lambda name: scripted)
    return scripted


@pytest.fixture(scope="session")
def running_llama():
    with servers.small_llama_server() as url:
        yield url


@pytest.fixture
def llama(running_llama, monkeypatch):
    """The address of a real llama-server with the small generator. Its key is in the environment."""
    monkeypatch.setenv("CANDOR_API_KEY", servers.KEY)
    return running_llama


@pytest.fixture
def mock_server():
    started = []
    yield lambda answer: started.append(servers.Mock(answer)) or started[-1]
    for server in started:
        server.shutdown()
        server.server_close()
