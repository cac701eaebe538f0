import json
import re
import sys
from pathlib import Path

import pytest

from tests.conftest import SMALL_GENERATOR
from ui.cli import build_parser, main

MODEL = ["--model", SMALL_GENERATOR]
NOTICE = "How long is the notice period after probation?"


@pytest.fixture
def candor(capsys):
    def run(*arguments):
        capsys.readouterr()
        return main([str(each) for each in arguments]), *capsys.readouterr()

    return run


@pytest.fixture
def sample(handbook, answerer, monkeypatch):
    answerer.load()
    monkeypatch.setenv("CANDOR_INDEX", str(handbook.path))


def lines(path, *rows):
    path.write_text("".join(json.dumps(row) + "\r\n" for row in rows), encoding="utf-8-sig")
    return path


def test_documents_are_ingested_listed_shown_searched_and_removed(candor, tmp_path):
    (docs := tmp_path / "docs").mkdir()
    (docs / "otter.txt").write_text("Otters swim.\n")
    (docs / "bad.pdf").write_text("no PDF")
    code, out, err = candor("ingest", docs, "--json")
    assert (code, json.loads(out)["added"]) == (1, [str(docs / "otter.txt")])
    assert json.loads(out)["failed"][0].keys() == {"document", "reason"}
    assert "bad.pdf" in err
    assert [each["state"] for each in json.loads(candor("list", "--json")[1])] == ["failed", "ready"]
    assert candor("show", "otter.txt")[1] == "Otters swim.\n"
    assert candor("reindex")[0] == 0
    assert json.loads(candor("search", "swimming", "--json")[1])[0]["text"] == "Otters swim."
    assert json.loads(candor("copy", tmp_path / "backup", "--json")[1]) == {"copy": str(tmp_path / "backup")}
    assert candor("remove", "otter.txt")[0] == 0
    assert candor("show", "otter.txt", "--index", tmp_path / "backup")[1] == "Otters swim.\n"
    assert "is empty" in candor("search", "swimming")[2]
    assert (docs / "otter.txt").exists()


def test_an_answer_is_plain_when_piped_and_coloured_on_a_terminal(candor, sample, monkeypatch):
    code, out, _ = candor("ask", NOTICE, *MODEL, "--show-prompt")
    assert code == 0
    assert all(each in out for each in ("eight weeks", "staff-handbook.md", f"Question: {NOTICE}"))
    assert "\x1b" not in out
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b[" in candor("ask", NOTICE, *MODEL)[1]


def test_a_documents_escape_codes_do_not_reach_the_terminal(candor, tmp_path):
    (tmp_path / "a\x1b[2J.md").write_text("Otters \x1b]0;title\x07 swim [bold]far[/bold] today, " + "and so on, " * 40)
    candor("ingest", tmp_path / "a\x1b[2J.md")
    out = candor("search", "otters")[1] + candor("list")[1]
    assert "\x1b" not in out
    assert "[bold]far" in out


def test_a_batch_answers_in_order_and_a_bad_line_fails_alone(candor, sample, tmp_path):
    rows = [
        {"id": "b", "question": NOTICE, "x": 1},
        {"id": 7, "question": ""},
        {"id": "a", "question": NOTICE, "only": ["*.csv"]},
    ]
    code, out, _ = candor("ask", "--batch", lines(tmp_path / "q.jsonl", *rows), "--json", *MODEL)
    first, bad, last = map(json.loads, out.splitlines())
    assert (code, first["id"], bad["id"], last["id"]) == (1, "b", 7, "a")
    assert ("eight weeks" in first["text"].lower(), "empty" in bad["error"], last["abstained"]) == (True, True, True)


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["ask", " "], 2, "empty"),
        (["ask", "Why?", "--temperature", "3"], 2, "0 to 2"),
        (["ask", "Why?", "--top-k", "0"], 2, "Top-k"),
        (["ask", "Why?", "--caution", "2"], 2, "caution"),
        (["ask", "Why?", "--only", "nothing.txt"], 2, "nothing.txt"),
        (["ask", "Why?", "--index", "no-such.index"], 1, "no index"),
        (["ask", "--batch", "no-such.jsonl"], 2, "cannot be opened"),
        (["ask", "--batch", __file__], 2, "Line 1"),
        (["show", "*"], 2, "matches 4 documents"),
        (["calibrate", *MODEL], 1, "Too few labels"),
        (["serve", "--host", "0.0.0.0"], 2, "password"),
        (["serve", "--password", ""], 2, "password is empty"),
        (["copy", "."], 1, "exists already"),
    ],
)
def test_bad_input_gets_one_clear_message(candor, sample, arguments, code, cause):
    found, out, err = candor(*arguments)
    assert (found, out, err.count("\n")) == (code, "", 1)
    assert cause in err
    assert not Path("no-such.index").exists()


def test_an_empty_password_in_the_environment_is_refused(candor, monkeypatch):
    monkeypatch.setenv("CANDOR_PASSWORD", "")
    code, _, err = candor("serve")
    assert (code, "password is empty" in err) == (2, True)


@pytest.mark.parametrize("command", [["ask", *MODEL], ["check"]])
def test_a_lines_empty_filter_matches_nothing(candor, sample, tmp_path, command):
    rows = [{"question": NOTICE, "answer": "Eight weeks.", "only": only} for only in ([], None, "")]
    out = candor(*command, "--batch", lines(tmp_path / "q.jsonl", *rows), "--json", "--only", "*.md")[1]
    empty, absent, blank = map(json.loads, out.splitlines())
    assert (empty["passages"], bool(absent["passages"]), "error" in blank) == ([], True, True)


def test_checking_a_batch_needs_no_index(candor, tmp_path):
    row = {"id": 1, "question": "When?", "context": "It opened in 1932.", "answer": "It opened in 1950."}
    result = json.loads(candor("check", "--batch", lines(tmp_path / "c.jsonl", row), "--json")[1])
    assert result["id"] == 1
    assert "1950" in row["answer"][result["spans"][0]["start"] : result["spans"][0]["end"]]


def test_eval_prints_the_figures_and_draws_both_plots(candor, sample, tmp_path):
    rows = [{"question": NOTICE, "answers": ["eight weeks"]}, {"question": "Who won the cup?", "answers": []}]
    out = candor("eval", lines(tmp_path / "q.jsonl", *rows), "--json", "--plots", tmp_path / "plots", *MODEL)[1]
    assert (json.loads(out)["accuracy"], json.loads(out)["refusal"]) == (1, 1)
    assert sorted(each.name for each in (tmp_path / "plots").iterdir()) == ["reliability.png", "risk-coverage.png"]


def test_the_lab_needs_no_index(candor, small_model):
    def result(*arguments):
        return json.loads(candor(*arguments, "--json", *MODEL)[1])

    assert len(result("generate", "Count to ten.", "--max-tokens", "3")["tokens"]) == 3
    assert result("score", "Hello there")["text"] == "Hello there"
    assert result("next", "Roses are", "-k", "2")["tokens"][1].keys() == {"text", "logit", "probability", "share"}
    assert [each["text"] for each in result("compare", "I like", "Dogs", "Cats")["words"]] == ["Dogs", "Cats"]
    assert "␣" in candor("next", "Roses are", *MODEL)[1]
    assert "mean little" in candor("compare", "Roses are", "xylophone", "quasar", *MODEL)[2]


def test_the_docs_name_every_command_and_option():
    page = (Path(__file__).parents[2] / "docs" / "command-line.md").read_text(encoding="utf-8")
    for name, parser in build_parser()._subparsers._group_actions[0].choices.items():
        assert f"`{name}" in page
        assert [each for each in re.findall(r"--[a-z][\w-]+", parser.format_usage()) if each not in page] == []
