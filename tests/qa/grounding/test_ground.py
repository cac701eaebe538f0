from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from qa import Models
from qa.grounding.claims import THRESHOLD, Source
from qa.grounding.ground import ground
from qa.models.encoders import Embedder, Entailer, Verdict
from qa.text import WORD

RULES = [
    "Staff get 28 days of leave.",
    "The notice period is 30 days.",
    "Vaccines are stored at -18 degrees.",
    "There is no charge for bicycles.",
    "Children under 8 must swim with an adult.",
    "Books are lent for 21 days.",
    "Films are lent for 7 days.",
    "Vessel: Petrel; Built: 1998; Captain: Ann Oduya",
    "Vessel: Skua; Built: 2011; Captain: Bram Visser",
    "No dogs are allowed on deck.",
]
SOURCES = [Source(text) for text in RULES]


def real():
    return Entailer.load(Models.entailer)


def always(entailed, contradicted=0):
    return lambda: SimpleNamespace(judge=lambda pairs: [Verdict(entailed, contradicted)] * len(pairs))


def never(*_):
    pytest.fail("A model was loaded.")


def marked(text, sources=SOURCES, question="", entailer=real):
    marks = ground(text, sources, question, entailer).marks
    return [text[mark.start : mark.end] for mark in marks if mark.risk >= THRESHOLD]


@pytest.mark.parametrize(
    "text",
    [
        "Staff get 28 days of leave.",
        "1. Stop it:\ncargo test -- --nocapture",
        "Der Turm ist 42 Meter hoch.",
        "灯塔高42米。",
    ],
)
def test_a_copy_needs_no_model(text, monkeypatch):
    monkeypatch.setattr(Embedder, "load", never)
    sources = [*SOURCES, *map(Source, text.splitlines())]
    assert marked(f"Yes.\n{text}", sources, entailer=never) == []


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("Staff get 30 days of leave.", "30"),
        ("Staff get 28 weeks of leave.", "weeks"),
        ("Vaccines are stored at 18 degrees.", "18"),
        ("The Skua was built in 1998.", "1998"),
        ("Books are lent for 21 days, while films are lent for 21.", "21"),
    ],
)
def test_a_figure_must_belong_to_the_thing_claimed_whatever_the_model_says(text, word, embedder):
    assert word in marked(text, entailer=always(1))


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("Dogs are allowed on deck.", "Dogs"),
        ("Films are not lent for 7 days.", "not"),
        ("The captain of the Petrel is Bram Visser.", "Visser"),
        ("Staff get 28 days of leave. They also receive a company car and a gym pass.", "car"),
    ],
)
def test_negations_names_and_additions_are_marked(text, word):
    assert word in marked(text)


@pytest.mark.parametrize(
    ("text", "question", "sources"),
    [
        ("Bikes go free.", "", [(3,)]),
        ("Books are lent for 21 days, while films are lent for 7.", "", [(5,), (6,)]),
        ("Books are lent for three weeks.", "", [(5,)]),
        ("No. The Skua was built in 2011.", "Is the Skua from 1998?", [(8,)]),
        (
            "Children under 8 must swim with an adult. She is 6, which is under 8. So no, she cannot go in alone.",
            "My daughter is 6. Can she swim by herself?",
            [(4,), (4,), ()],
        ),
    ],
)
def test_a_right_answer_is_left_alone_and_each_claim_names_its_source(text, question, sources):
    grounding = ground(text, SOURCES, question, real)
    assert max(mark.risk for mark in grounding.marks) < THRESHOLD
    assert [claim.sources for claim in grounding.claims] == sources


def test_a_false_premise_is_marked_though_the_question_holds_it():
    assert "35" in marked("Staff get 35 days of leave.", question="Why do staff get 35 days of leave?")


def test_a_conclusion_may_not_bring_in_a_new_fact():
    text = "Children under 8 must swim with an adult. So you need a passport."
    assert "passport" in marked(text, question="What do I need to swim?")


def test_a_false_comparison_is_marked(embedder):
    text, question = "Books are lent for 21 days. Two weeks is 14 days, which is {} than 21.", "I've had it two weeks."
    right, wrong = (ground(text.format(word), SOURCES, question, always(0)) for word in ("less", "more"))
    assert (right.false_comparison, wrong.false_comparison) == (False, True)
    assert marked(text.format("less"), question=question, entailer=always(0)) == []
    assert "more" in marked(text.format("more"), question=question, entailer=always(0))


def test_the_heading_and_the_sentence_before_say_what_a_source_is_about():
    sources = [Source("The fee is $40.", "Acme contract"), Source("The fee is $75.", "Bolt contract")]
    sources += map(Source, ["The Elm bridge is old.", "It is 90 m long.", "The Oak bridge is new.", "It is 60 m long."])
    assert marked("Bolt's fee is $75. The Oak bridge is 60 m long.", sources) == []
    assert {"40", "90"} <= set(marked("Bolt's fee is $40. The Oak bridge is 90 m long.", sources))


@pytest.mark.parametrize(
    ("first", "second", "disputed"),
    [
        (Source("Staff get 28 days of leave."), Source("Staff get 25 days of leave."), True),
        (Source("Staff get 28 days of leave."), Source("Employees get 25 days of leave."), True),
        (Source("The ferry is 28 m long."), Source("The ferry is 28 ft long."), True),
        (Source("The office opened on 5 March."), Source("The office opened on 9 April."), True),
        (Source("Staff get 28 days of leave."), Source("Staff get 4 weeks of leave."), False),
        (Source("Staff get 28 days of leave."), Source("Staff get 10 days of sick leave."), False),
        (Source("Books are lent for 21 days."), Source("Films are lent for 7 days."), False),
        (Source("Sales were $5M in 2022."), Source("Sales were $7M in 2023."), False),
        (Source("Sales were $5M.", "Report 2022"), Source("Sales were $7M.", "Report 2023"), False),
        (Source("The deadline is 5 March 2024."), Source("The deadline is 9 April 2025."), True),
        (Source("Route 12 costs $2."), Source("Route 27 costs $2."), False),
        (Source("let x = 5;"), Source("let x = 6;"), False),
        (Source("Item: bolt; Price: $4"), Source("Item: screw; Price: $3"), False),
    ],
)
def test_sources_are_disputed_only_about_the_same_thing(first, second, disputed):
    grounding = ground(first.text, [first, second], "", real)
    assert grounding.claims[0].rivals == (1,) * disputed
    assert any("disputed" in mark.reasons and mark.risk >= THRESHOLD for mark in grounding.marks) == disputed


@pytest.mark.parametrize(
    ("question", "old", "new", "disputed"),
    [
        ("How long is the notice?", "The notice period is four weeks.", "Give a notice period of three months.", True),
        ("How long is the notice?", "The notice period is four weeks.", "The notice period is one week.", True),
        ("How much is the deposit?", "The deposit is 300 euros.", "The deposit is 300 dollars.", True),
        ("When is the meeting?", "The meeting is on 3 May 2024.", "The meeting takes place on 5 May 2024.", True),
        ("What does parking cost?", "Parking costs $5 a day.", "The daily parking fee is $8.", True),
        ("How much is the deposit?", "The deposit is 300 euros.", "The key deposit is 20 euros.", False),
        ("What was the profit?", "Profit was $2M.", "The company made a profit of $3M in 2022.", False),
        ("What does a bolt cost?", "Item: bolt; Stock: yes; Price: $4", "Item: nut; Stock: yes; Price: $3", False),
    ],
)
def test_two_documents_may_disagree_in_other_words(question, old, new, disputed):
    sources = [Source(old, "Terms v1", "old"), Source(new, "Terms v2", "new")]
    assert ground(old, sources, question, real).claims[0].rivals == (1,) * disputed


def test_another_heading_of_one_document_is_another_thing():
    sources = [Source("The fee is $5.", "Plans > Basic", "plans"), Source("The fee is $9.", "Plans > Premium", "plans")]
    assert ground("The fee is $5.", sources, "What is the fee?", real).claims[0].rivals == ()


def test_facts_are_the_figures_names_and_negations(embedder):
    text = "1. The Skua was not sold to Ann Oduya for $5 million on 3 May."
    facts = ground(text, SOURCES, "", always(0)).facts
    assert [text[start:end] for start, end in facts] == ["Skua", "not", "Ann Oduya", "$5 million", "3 May"]


PARTS = [
    "Ann",
    "leave",
    "28",
    "days",
    "is",
    "over",
    "not",
    "-",
    "$",
    "1.",
    ".",
    ", while",
    "\n",
    "🎉",
    "灯",
    "Step",
    "[2]",
]
TEXTS = st.lists(st.sampled_from(PARTS), max_size=25).map(" ".join)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(TEXTS, st.lists(TEXTS.map(Source), max_size=4), TEXTS, st.sampled_from([(1, 0), (0, 1), (0, 0)]))
def test_every_word_has_one_mark_and_claims_do_not_overlap(embedder, text, sources, question, verdict):
    grounding = ground(text, sources, question, always(*verdict))
    assert [(mark.start, mark.end) for mark in grounding.marks] == [found.span() for found in WORD.finditer(text)]
    assert all(0 <= mark.risk <= 1 for mark in grounding.marks)
    offsets = [0, *(at for claim in grounding.claims for at in (claim.start, claim.end)), len(text)]
    assert offsets == sorted(offsets)
    assert all(index < len(sources) for claim in grounding.claims for index in claim.sources + claim.rivals)
