"""Downloads, against a hub that the tests stand up on loopback."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from benchmarks.llama import free_port
from qa import ModelError
from qa.config import EMBEDDER
from qa.models import hub, memory, prepare


def candor(*arguments, **environment):
    environment = {**os.environ, "NO_PROXY": "127.0.0.1", **environment}
    return subprocess.run([sys.executable, "-m", "ui", *arguments], env=environment, capture_output=True, text=True)


@pytest.fixture
def closed_hub():
    return f"http://127.0.0.1:{free_port()}"


@pytest.fixture
def empty_hub():
    class Hub(BaseHTTPRequestHandler):
        """Has one model, which is gated: its files are listed, and cannot be fetched."""

        def do_GET(self):
            listed, files = (
                "/api/models/maker/gated" in self.path,
                [{"path": "config.json", "rfilename": "config.json"}],
            )
            files[0] |= {"type": "file", "size": 9, "oid": "0" * 40}
            body = files if "/tree/" in self.path else {"id": "maker/gated", "sha": "1" * 40, "siblings": files}
            self.send_response(200 if listed else 401 if "gated" in self.path else 404)
            self.send_header("X-Error-Code", "GatedRepo" if "gated" in self.path else "RepoNotFound")
            self.end_headers()
            if listed:
                self.wfile.write(json.dumps(body).encode())

        def do_HEAD(self):
            self.do_GET()

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_gated_model_gets_one_message_on_how_to_get_access(tmp_path, empty_hub):
    done = candor("next", "Hi", "--model", "maker/gated", HF_ENDPOINT=empty_hub, HF_HUB_CACHE=str(tmp_path))
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "Ask for access at https://huggingface.co/maker/gated" in done.stderr


def test_no_network_on_the_first_run_gets_one_message(tmp_path, closed_hub):
    done = candor("next", "Hi", HF_ENDPOINT=closed_hub, HF_HUB_CACHE=str(tmp_path), CANDOR_CACHE=str(tmp_path))
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1
    assert "cannot be reached" in done.stderr


@pytest.mark.parametrize("name", ["nobody/nothing", "not a name!"])
def test_an_unknown_model_gets_one_message(empty_hub, name):
    done = candor("next", "Hi", "--model", name, HF_ENDPOINT=empty_hub)
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1
    assert f"Unknown model {name!r}" in done.stderr


def test_later_runs_need_no_network(handbook, answerer, closed_hub):
    answerer.load()
    arguments = ["ask", "How do I book leave?", "--index", str(handbook.path), "--model", answerer.model.name]
    done = candor(*arguments, "--evidence", "narrow", HF_ENDPOINT=closed_hub)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Tideboard" in done.stdout


def test_an_interrupted_preparation_leaves_nothing_half_made(tmp_path, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setenv("CANDOR_CACHE", str(tmp_path))
    monkeypatch.setattr(subprocess, "run", interrupt)
    with pytest.raises(KeyboardInterrupt):
        prepare.prepare(EMBEDDER, "embedder")
    assert not [each for each in (tmp_path / "models").iterdir() if each.is_dir()]


def test_telemetry_is_off_before_any_library_that_has_it_loads():
    probe = "import sys, os, ui.cli; print({'onnxruntime', 'huggingface_hub', 'gradio', 'torch'} & set(sys.modules), "
    probe += "os.environ['ORT_DISABLE_TELEMETRY'], os.environ['GRADIO_ANALYTICS_ENABLED'])"
    environment = {**os.environ, "ORT_DISABLE_TELEMETRY": "0"}
    assert subprocess.check_output([sys.executable, "-c", probe], env=environment, text=True) == "set() 1 False\n"


def test_too_little_memory_is_said_before_anything_is_fetched(tmp_path, monkeypatch):
    monkeypatch.setenv("CANDOR_CACHE", str(tmp_path))
    monkeypatch.setattr(memory, "free_memory", lambda: 3e9)
    scripted = {"configuration": lambda _: {}, "weights_size": lambda _: 6.15e9}
    for name, function in (scripted | {"fetch": pytest.fail}).items():
        monkeypatch.setattr(hub, name, function)
    with pytest.raises(ModelError, match=r"needs 5\.3 GB of memory, and 3\.0 GB are free.*--preset fast`, which fits"):
        prepare.prepare("maker/large", "generator")
