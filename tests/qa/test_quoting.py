import pytest
from hypothesis import given
from hypothesis import strategies as st

from qa import Answerer, LanguageModel, Sampling
from qa.generation.decoding import CachedDecoder, walk
from tests.scripted import ScriptedDecoder, saying
from tests.servers import reply

FOUNDED = "When was the cooperative founded?"
COMPARED = "amber day vs red day"
AMBER = "On an amber day the vessels sail, but the outer decks are closed and no freight is carried."
RED = "On a red day all vessels stay in port, and the crew double the mooring ropes."


def quotes_in(answer):
    return [" ".join(each.quote.split()) for each in answer.citations]


def test_a_sure_reader_quotes_and_the_generator_reads_only_that(handbook):
    answer = Answerer(handbook, saying("It was founded in 1987.")).ask(FOUNDED)
    assert (answer.route, answer.text, answer.quoted) == ("reader", "It was founded in 1987.", False)
    assert answer.prompt.endswith("Quote: 1987\nAnswer (fact):\n")
    assert "214 members" not in answer.prompt


def test_a_generator_that_objects_to_the_readers_quote_reads_the_whole_context(handbook):
    answer = Answerer(handbook, saying("In 1987.", quoting=["none"])).ask(FOUNDED)
    assert answer.abstained
    assert "214 members" in answer.prompt


def test_otherwise_the_generator_quotes_whole_sentences(handbook):
    answer = Answerer(handbook, saying(f"{AMBER} {RED}", quoting=[AMBER, RED]), caution=0).ask(COMPARED)
    assert answer.route == "generator"
    assert answer.prompt.endswith(f"Quote: {AMBER}\nQuote: {RED}\nAnswer (fact):\n")
    assert quotes_in(answer) == [AMBER, RED]
    assert [answer.text[each.start : each.end] for each in answer.citations][-1] in RED


def test_a_quote_may_begin_within_its_sentence_and_cites_the_whole(handbook):
    model = saying("The crew double the ropes.", quoting=["The crew double the mooring ropes."])
    answer = Answerer(handbook, model, caution=0).ask(COMPARED)
    assert "Quote: The crew double the mooring ropes.\nAnswer" in answer.prompt
    assert quotes_in(answer) == [RED]


@pytest.mark.parametrize(("quoted", "wanted"), [([0, 1], range(8)), ([0], [0]), ([2, 3], [2, 3])])
def test_a_list_that_is_quoted_from_its_top_is_quoted_to_its_end(index_of, quoted, wanted):
    steps = [f"{n}. Turn valve {name}." for n, name in enumerate("ABCDEFGH", 1)]
    index = index_of(boiler="To drain the boiler:\n\n" + "\n".join(steps))
    answer = Answerer(index, saying("So.", quoting=[steps[n] for n in quoted]), caution=0).ask("how do i drain it")
    assert answer.prompt.endswith("<assistant>" + "".join(f"Quote: {steps[n]}\n" for n in wanted) + "Answer (fact):\n")


def test_a_generator_that_would_quote_a_sentence_again_has_finished(handbook):
    answer = Answerer(handbook, saying(RED, quoting=[RED, RED]), caution=0).ask(COMPARED)
    assert answer.prompt.endswith(f"<assistant>Quote: {RED}\nAnswer (fact):\n")


@pytest.mark.parametrize("form", ["in full", "yes or no", "rule, case, conclusion"])
def test_the_generator_chooses_the_form_of_its_answer(handbook, form):
    assert Answerer(handbook, saying(RED, form=form), caution=0).ask(COMPARED).prompt.endswith(f"Answer ({form}):\n")


def test_it_cannot_quote_what_the_context_lacks(handbook):
    model = saying("They fly.", quoting=["On a red day all vessels fly."])
    assert Answerer(handbook, model, caution=0).ask(COMPARED).prompt.endswith(f"Quote: {RED}\nAnswer (fact):\n")


def test_with_nothing_to_quote_nothing_is_written(handbook):
    (answer,) = Answerer(handbook, saying("Blue.", quoting=["none"]), caution=0).stream(COMPARED)
    assert (answer.abstained, answer.cause, answer.route) == (True, "nothing_near", "")


@pytest.mark.parametrize("evidence", ["span", "narrow"])
def test_on_less_evidence_the_generator_never_chooses(handbook, evidence):
    answerer = Answerer(handbook, saying("Use the app.", quoting=["none"]), caution=0, evidence=evidence)
    answer = answerer.ask("How do I book leave?")
    assert (answer.route, answer.quoted, len(set(quotes_in(answer)))) == ("reranker", evidence == "span", 4)
    assert (answer.text == "Use the app.") == (evidence == "narrow")


@pytest.mark.parametrize("question", [FOUNDED, COMPARED, "How do I book leave?"])
def test_sampling_acts_on_every_answer(handbook, question):
    answerer = Answerer(handbook, saying("It was in the year 1987.", probability=0.5), caution=0)
    first, again, other = (answerer.ask(question, sampling=Sampling(2, seed=n), max_tokens=20).text for n in (1, 1, 2))
    assert first == again != other


def test_a_server_names_numbered_sentences_and_words_the_answer_from_those(mock_server, index_of):
    index = index_of(days=f"Days have colours. {AMBER} {RED}")
    server = mock_server(lambda _: reply("2-3, 99") if len(server.bodies) == 1 else reply(AMBER))
    answer = Answerer(index, LanguageModel.load(server=server.url), caution=0).ask(COMPARED)
    numbering, writing = (each["messages"][-1]["content"] for each in server.bodies)
    assert f"(1) Days have colours.\n(2) {AMBER}\n(3) {RED}" in numbering
    assert (RED in writing, "colours" in writing) == (True, False)
    assert (answer.route, answer.text, quotes_in(answer)) == ("generator", AMBER, [AMBER, RED])


def test_a_server_that_names_none_is_asked_once(mock_server, handbook):
    server = mock_server(lambda _: reply("none"))
    assert Answerer(handbook, LanguageModel.load(server=server.url), caution=0).ask(COMPARED).abstained
    assert len(server.bodies) == 1


@pytest.mark.parametrize("question", ["MIT license terms", "Los Angeles office address", "Dan Smith's phone number?"])
def test_english_with_foreign_looking_words_is_answered(index_of, question):
    facts = {
        "MIT": "The terms of the MIT license allow any use.",
        "Los": "The address of the Los Angeles office is 12 Pine Street.",
        "Dan": "The phone number of Dan Smith is 555 0134.",
    }
    said = facts[question[:3]]
    assert Answerer(index_of(**facts), saying(said, quoting=[said])).ask(question).text == said


def test_weights_tip_a_choice_and_leave_its_chances_alone():
    decoder = CachedDecoder(ScriptedDecoder(lambda _: {0: 0.6, 1: 0.4}))
    (chances, index), (same, other) = (walk(decoder, [7], [[0], [1]], None, each) for each in ((), (0.5, 1)))
    assert (index, other, same) == (0, 1, chances)


@given(st.lists(st.lists(st.integers(0, 2), max_size=5).map(lambda ids: (*ids, 9)), min_size=1, unique=True))
def test_a_held_decoding_is_greedy_among_the_options(options):
    decoder = ScriptedDecoder(lambda _: {0: 0.4, 1: 0.3, 2: 0.2, 9: 0.05})
    chances, index = walk(CachedDecoder(decoder), [7], options, None)
    assert options[index] == min(options)
    assert all(0 < each <= 1 for each in chances)
    assert decoder.passes < len(options)
