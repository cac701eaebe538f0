import pytest

from ingest import add_documents
from qa import Answerer
from qa.evidence.tables import figure
from tests.scripted import saying

ACCOUNTS = """Item,2019,2018
Revenue,"1,204.5","1,310.0"
Bad debt expense,(1.6),2.4
Interest income,48,31
"""


@pytest.fixture(scope="module")
def ask(handbook):
    """With a generator that says nothing, so that the evidence alone makes the answer."""
    return Answerer(handbook, saying("")).ask


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("What is a snap-back zone?", ["area of deck that a mooring rope would sweep"]),
        ("Why is leave limited in summer?", ["passenger numbers triple"]),
        ("Explain how the harbour share is divided", ["hours worked"]),
        ("What is the difference between an amber day and a red day?", ["outer decks are closed", "stay in port"]),
        ("What do I do if someone falls overboard?", ["lifebuoy", "rescue boat"]),
        ("How do I reset my pasword?", ["Forgotten password", "14 characters"]),
        ("sick leave", ["duty officer"]),
        ("What is safety-manual.pdf about?", ["keep passengers and each other safe"]),
        ("Who is the captain of the Puffin?", ["Owen Hale"]),
        ("Which vessel was built in 2009?", ["Kittiwake"]),
        ("Which vessel carries the most passengers?", ["Shearwater"]),
        ("Which vessel is the fastest?", ["Kittiwake"]),
    ],
)
def test_each_kind_of_question_gets_what_it_needs(ask, question, wanted):
    text = ask(question).text
    assert [each for each in wanted if each not in text] == []


@pytest.mark.parametrize(
    ("question", "verdict"), [("May passengers smoke on board?", "No."), ("Is a fire drill held monthly?", "Yes.")]
)
def test_a_yes_or_no_comes_with_the_sentence_that_decides_it(ask, question, verdict):
    answer = ask(question)
    assert answer.text.startswith(verdict)
    assert answer.text[len(verdict) + 1 :] in answer.citations[0].quote


def test_a_long_answer_is_cited_sentence_by_sentence(ask):
    answer = ask("How do I book leave?")
    assert len(answer.citations) == 4
    assert all(answer.text[each.start : each.end] == each.quote for each in answer.citations)


@pytest.mark.parametrize("question", ["Wie lang ist die Kündigungsfrist nach der Probezeit?", "试用期有多长？"])
def test_another_language_never_gets_a_confident_answer(answerer, question):
    answer = answerer.with_caution(0).ask(question)
    assert answer.confidence <= 0.5
    assert any(token.flag != "ok" for token in answer.tokens)
    assert "English only" in answer.notes[0]


def test_two_documents_are_joined_by_a_name(index_of):
    index = index_of(
        film="# Salt Roads\n\nSalt Roads is a 1994 drama film directed by Ilka Moravec.",
        director="# Ilka Moravec\n\nIlka Moravec is a writer. She was born in the town of Brezno.",
        other="# Tom Ruud\n\nTom Ruud is a film director. He was born in the town of Hamar.",
    )
    answer = Answerer(index, saying(""), caution=0).ask("In which town was the director of the film Salt Roads born?")
    assert "Brezno" in answer.text
    assert {each.document for each in answer.citations if not each.disputes} == {"film", "director"}


def test_cells_are_copied_verbatim_and_comparisons_are_flagged(tmp_path, index_of):
    (tmp_path / "accounts.csv").write_text(ACCOUNTS)
    add_documents(index := index_of(), tmp_path / "accounts.csv")
    ask = Answerer(index, saying("It was 1.6.")).ask
    assert ask("What was the bad debt expense in 2019?").text == "(1.6)"
    compared = ask("In which year was revenue higher?")
    assert compared.text == "2018"
    assert compared.tokens[0].flag != "ok"


def test_a_markdown_table_is_read_with_its_column_names(index_of):
    index = index_of(rooms="| Room | Seats | Floor |\n|---|---|---|\n| Oak | 12 | 3 |\n| Elm | 40 | 1 |\n")
    answer = Answerer(index, saying("")).ask("How many seats does the Elm room have?")
    assert (answer.text, answer.citations[0].quote) == ("40", "| Elm | 40 | 1 |")
    assert "Room: Elm; Seats: 40" in answer.prompt


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        ("$ 1,204.5", 1204.5),
        ("(1.6)", -1.6),
        ("$(426)", -426),
        ("3,5", 3.5),
        ("12%", 12),
        ("Room 12", None),
        ("—", None),
    ],
)
def test_a_cells_figure_is_read_as_an_accountant_would(cell, number):
    assert figure(cell) == number
