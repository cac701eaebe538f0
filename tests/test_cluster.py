"""A Ray cluster gives what a local run does, also when it loses a node."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import pytest
from PIL import Image, ImageDraw, ImageFont

import data
from benchmarks.llama import free_port
from benchmarks.scale import write_notes
from qa import Index
from tests.cluster import QUESTIONS
from tests.servers import require
from ui.cli import main

AS_ROOT = [] if hasattr(os, "geteuid") and os.geteuid() == 0 else ["--map-root-user"]
ISOLATED = ["unshare", "--net", *AS_ROOT, "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


@pytest.fixture(scope="module")
def run(tmp_path_factory, answerer):
    can_isolate = shutil.which("unshare") and not subprocess.run([*ISOLATED, "true"], capture_output=True).returncode
    require(find_spec("ray") and can_isolate, "Ray, and unshare and ip to make a network namespace")
    answerer.load()
    folder = tmp_path_factory.mktemp("cluster")
    shutil.copytree(data.HANDBOOK, documents := folder / "documents")
    write_notes(documents / "notes", 30, 6)
    (documents / "broken.pdf").write_bytes(b"%PDF-1.4 cut short")
    shutil.copy(documents / "fleet.csv", documents / "fleet copy.csv")
    scan = Image.new("RGB", (700, 120), "white")
    ImageDraw.Draw(scan).text((20, 30), "The gate code is 4417", "black", ImageFont.load_default(44))
    scan.save(documents / "scan.png")
    rows = [*QUESTIONS, {"id": "bad", "question": "Why?", "only": ["absent.txt"]}, *QUESTIONS]
    (folder / "questions.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    # Ray's sockets need a short path.
    with tempfile.TemporaryDirectory() as scratch:
        command = [*ISOLATED, sys.executable, "-m", "tests.cluster", folder, answerer.model.name]
        environment = {**os.environ, "RAY_TMPDIR": scratch, "TMPDIR": scratch, "RAY_AUTH_TOKEN": "for-this-test"}
        subprocess.run(command, check=True, timeout=900, cwd=Path(__file__).parents[1], env=environment)
        (folder / "left").write_text(str(len(list(Path(scratch).glob("candor-*/index")))))
    return folder


def contents(folder):
    store = Index(folder, create=False).store
    documents = [(each.document, each.state, each.reason, store.text(each.document)) for each in store.documents()]
    vectors = store.vectors(store.text_ids_after(0).tolist())[1]
    return documents, [store.passages(path) for path in store.paths()], vectors.tobytes()


def test_ingest_gives_the_same_index_and_report(run):
    assert (run / "whole.ingest").read_text() == (run / "local.ingest").read_text()
    assert contents(run / "whole") == contents(run / "local")
    assert "4417" in Index(run / "whole").text("scan.png")


def test_ingest_outlives_a_node(run):
    assert json.loads((run / "alive").read_text()) == [False, False, True]
    assert contents(run / "killed") == contents(run / "local")


def test_a_batch_outlives_a_node_and_gives_the_same_answers_in_order(run):
    killed, local = (
        [json.loads(line) | {"seconds": 0} for line in (run / name).read_text().splitlines()]
        for name in ("killed.ask", "local.ask")
    )
    assert len(local) == 2 * len(QUESTIONS) + 1
    assert killed == local


def test_only_the_killed_node_keeps_its_copy_of_the_index(run):
    assert int((run / "left").read_text()) <= 1


@pytest.mark.parametrize(
    ("address", "code", "cause"), [("local", 2, "HOST:PORT"), ("127.0.0.1:{}", 1, "No Ray cluster")]
)
def test_an_address_without_a_cluster_is_refused_before_ray_starts(address, code, cause, capsys):
    require(find_spec("ray"), "Ray")
    assert main(["ingest", str(data.HANDBOOK), "--ray", address.format(free_port())]) == code
    assert cause in capsys.readouterr().err
