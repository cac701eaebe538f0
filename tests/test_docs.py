import re
import shlex
from pathlib import Path

import pytest

import data
from qa.generation import local
from ui.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)
    assert found
    return found


@pytest.fixture
def small_generators(tmp_path, monkeypatch, small_model):
    """An empty working folder, in which every generator that an example names is the small one."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("qa.loading.prepare_all", lambda models: None)
    monkeypatch.setattr(local, "load_local", lambda name: small_model.backend)


@pytest.mark.parametrize(
    ("page", "printed"), [("python.md", "12 June"), ("langchain.md", "1874"), ("team.md", "staff-handbook.md")]
)
def test_the_python_examples_run(small_generators, capsys, page, printed):
    names = {}
    for example in examples(page, "python"):
        exec(example, names)
    assert printed in capsys.readouterr().out


def run_commands(block):
    for line in block.splitlines():
        assert main(shlex.split(line.replace("handbook/", str(data.HANDBOOK)), comments=True)[1:]) == 0


def test_the_examples_of_presets_models_and_settings_run(small_generators, capsys):
    Path("settings.toml").write_text(examples("models.md", "toml")[0], encoding="utf-8")
    Path("berichte").mkdir()
    Path("berichte", "turm.txt").write_text("Der Leuchtturm wurde 1874 von Klara Wendt erbaut.", encoding="utf-8")
    for block in examples("models.md", "sh"):
        run_commands(block)
    printed = capsys.readouterr().out
    assert ("1987" in printed, "Klara Wendt" in printed) == (True, True)


def test_the_examples_of_a_server_run(llama, small_generators, capsys):
    run_commands("candor ingest handbook/")
    (commands,), (script,) = examples("model-servers.md", "sh"), examples("model-servers.md", "python")
    run_commands(commands.replace("http://127.0.0.1:8080/v1", llama))
    assert "1987" in capsys.readouterr().out
    exec(script.replace("http://127.0.0.1:8080/v1", llama), {})
    assert "1987" in capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if heading:
            assert f"# {heading.replace('-', ' ')}\n" in target.read_text("utf-8").lower().replace("-", " ")
