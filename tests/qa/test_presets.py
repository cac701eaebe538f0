import json

import pytest

from ingest import add_text
from qa import Answerer, Index, InputError, Sampling, Settings
from qa.confidence.calibration import identity_of, shipped
from qa.config import MULTILINGUAL, PRESETS
from tests.scripted import saying
from ui.cli import main

FOUNDED = "When was the cooperative founded?"
TEXTS = {
    "de": "Die Genossenschaft betreibt drei Fähren. Der Leuchtturm am Nordkai wurde 1874 von Klara Wendt erbaut.",
    "zh": "图书馆每天九点开门。图书馆的馆长是王明，他来自上海。",
    "en": "The bakery on the pier sells rye bread. It opens at seven o'clock.",
}


@pytest.fixture(scope="module")
def polyglot(tmp_path_factory, small_model):
    """The small generator knows English alone, so the reader's span is the answer."""
    index = Index(tmp_path_factory.mktemp("languages") / "index", preset="multilingual")
    for name, text in TEXTS.items():
        add_text(index, name, text)
    return Answerer(index, small_model, evidence="span")


@pytest.mark.parametrize("name", PRESETS)
def test_each_preset_has_its_own_calibration(name):
    assert shipped(name).models == identity_of(PRESETS[name])


def test_in_the_fast_preset_the_span_leads_unless_one_samples(handbook):
    answerer = Answerer(handbook, saying("It was founded in 1987, I think."), preset="fast")
    answer = answerer.ask(FOUNDED)
    assert (answer.text, answer.quoted, answer.tokens[0].probability < 0.5) == ("1987", True, True)
    assert answerer.ask(FOUNDED, sampling=Sampling(0.1, seed=0)).text == "It was founded in 1987, I think."


@pytest.mark.parametrize(
    ("question", "wanted", "document"),
    [
        ("Wer hat den Leuchtturm erbaut?", "Klara Wendt", "de"),
        ("图书馆的馆长是谁？", "王明", "zh"),
        ("Who built the lighthouse?", "Klara Wendt", "de"),
        ("When does the bakery open?", "seven", "en"),
    ],
)
def test_a_multilingual_index_is_answered_in_any_of_its_languages(polyglot, question, wanted, document):
    answer = polyglot.ask(question)
    assert wanted in answer.text
    assert len(answer.text) < len(TEXTS[document])
    assert answer.citations[0].document == document
    assert answer.citations[0].quote in TEXTS[document]


def test_the_generator_quotes_and_writes_in_other_languages_too(polyglot):
    said = "Die Genossenschaft betreibt drei Fähren."
    answer = Answerer(polyglot.index, saying(f"Ja. {said}", quoting=[said]), caution=0).ask("Gibt es Fähren?")
    assert (answer.text, answer.citations[0].quote) == (f"Ja. {said}", said)


def test_it_abstains_in_other_languages_too(polyglot):
    assert polyglot.ask("Welcher Planet hat die meisten Monde?").abstained


def test_ingest_suggests_the_multilingual_preset_when_it_is_needed(tmp_path, capsys):
    for name in ("en", "de"):
        (tmp_path / f"{name}.txt").write_text(TEXTS[name], encoding="utf-8")
        assert main(["ingest", str(tmp_path / f"{name}.txt")]) == 0
        assert ("candor reindex --preset multilingual" in capsys.readouterr().err) == (name == "de")
    assert main(["reindex", "--preset", "multilingual", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {"embedder": MULTILINGUAL.embedder}


def test_a_settings_file_is_read_as_windows_saves_it(tmp_path):
    (file := tmp_path / "settings.toml").write_bytes(
        b'\xef\xbb\xbfpreset = "fast"\r\nmodel = "./own"\r\ncaution = 1\r\n'
    )
    assert Settings.load(file) == Settings("fast", str(tmp_path / "own"), caution=1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('modle = "x"', "unknown setting 'modle'"),
        ('api_key = "x"', "CANDOR_API_KEY"),
        ('caution = "high"', "must be a number"),
        ("model = x", "not TOML"),
        ('preset = "quick"', "no preset 'quick'"),
        ('evidence = "all"', "must be one of"),
    ],
)
def test_a_mistake_in_a_settings_file_is_named(tmp_path, handbook, text, cause):
    (file := tmp_path / "settings.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        Settings.load(file).answerer(handbook)


def test_the_command_line_overrules_the_settings_file(tmp_path, answerer, monkeypatch, capsys):
    (file := tmp_path / "own.toml").write_text(f'model = "{answerer.model.name}"\ncaution = 1')
    monkeypatch.setenv("CANDOR_SETTINGS", str(file))
    for more, abstained in (([], True), (["--caution", "0"], False)):
        assert main(["ask", FOUNDED, "--json", "--index", str(answerer.index.path), *more]) == 0
        answer = json.loads(capsys.readouterr().out)
        assert (answer["model"], answer["abstained"]) == (answerer.model.name, abstained)
