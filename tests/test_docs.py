import re
from pathlib import Path

import pytest

from qa.generation import local

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_python_examples_run(tmp_path, monkeypatch, capsys, small_model):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("qa.loading.prepare_all", lambda models: None)
    monkeypatch.setattr(local, "load_local", lambda name: small_model)
    for example in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text("utf-8"), re.DOTALL):
        exec(example, {})
    assert "12 June" in capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if heading:
            assert f"# {heading.replace('-', ' ')}\n" in target.read_text("utf-8").lower().replace("-", " ")
