import asyncio
import inspect
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

import data
import ingest
import qa
from qa import Answer, Answerer, Index, InputError, Sampling, StoreError, Token
from qa.answer import to_json
from qa.evaluation.judging import is_right
from tests.scripted import saying
from ui.wording import flagged_words

EXAMPLES = [json.loads(line) for line in data.QUESTIONS.read_bytes().splitlines()]
FOUNDED = "When was the cooperative founded?"


@pytest.mark.parametrize("example", EXAMPLES, ids=[each["id"] for each in EXAMPLES])
def test_the_example_questions_are_answered_and_cited(answerer, example):
    answer = answerer.ask(example["question"])
    assert answer.passages
    if not example["answers"]:
        assert (answer.abstained, answer.text, answer.tokens, answer.citations) == (True, "", (), ())
        return
    assert is_right(answer.text, example["answers"], example["question"])
    assert "".join(token.text for token in answer.tokens) == answer.text
    assert all(len(token.alternatives) == 5 for token in answer.tokens)
    assert answer.citations
    assert all(each.quote in answerer.index.text(each.document) for each in answer.citations)


def test_a_citation_names_the_page(answerer):
    citation = answerer.ask("At what wind speed are sailings cancelled?").citations[0]
    assert (citation.document.endswith("safety-manual.pdf"), citation.page) == (True, 2)


def test_a_document_that_contradicts_common_knowledge_wins(index_of, small_model):
    index = index_of(atlas="The capital of France is Marseille. The government moved there in 2031.")
    assert "Marseille" in Answerer(index, small_model).ask("What is the capital of France?").text
    remembering = Answerer(index, saying("The capital of France is Paris."), caution=0)
    assert "unsupported" in dict(flagged_words(remembering.ask("What is the capital of France?").tokens))["Paris"]


def test_a_stream_yields_tokens_and_then_the_answer(handbook):
    *tokens, answer = Answerer(handbook, saying("It was founded in 1987.")).stream(FOUNDED)
    assert all(isinstance(token, Token) for token in tokens)
    assert isinstance(answer, Answer)
    assert "".join(token.text for token in tokens) == answer.text == "It was founded in 1987."


def test_an_answer_continues_from_a_chosen_opening(answerer):
    first = answerer.ask(FOUNDED).tokens[0]
    other = next(each for each in first.alternatives if each.id != first.id and each.text.strip().isalpha())
    *_, answer = answerer.stream(FOUNDED, opening=[other.id], max_tokens=12)
    assert answer.text.startswith(other.text)
    assert answer.tokens[0].probability == pytest.approx(other.probability, abs=0.02)


def test_plainly_missing_evidence_does_not_run_the_generator(handbook):
    model = saying("Jupiter.")
    answer = Answerer(handbook, model).ask("Which planet has the most moons?")
    assert (answer.abstained, answer.cause, answer.prompt, model.decoder.passes) == (True, "nothing_near", "", 0)


def test_caution_moves_between_answering_and_abstaining(handbook):
    model = saying("It was founded in 1987.")
    answers = [Answerer(handbook, model, caution=each).ask(FOUNDED) for each in (0, 1)]
    assert [(each.abstained, each.cause) for each in answers] == [(False, None), (True, "low_confidence")]


@pytest.mark.parametrize("window", [1100, 1600, 8192])
def test_the_prompt_fits_the_model_and_holds_the_whole_question(handbook, window):
    model = saying("1987", window=window)
    answer = Answerer(handbook, model, caution=0).ask(FOUNDED, max_tokens=20)
    assert FOUNDED in answer.prompt
    assert len(model.decoder.held) <= window


def test_a_question_that_cannot_fit_is_refused(handbook):
    with pytest.raises(InputError, match="too long"):
        Answerer(handbook, saying("1987", window=100)).ask(FOUNDED)


@pytest.mark.parametrize("question", [FOUNDED, "How do I book leave?"])
def test_the_token_limit_is_kept_and_reported(answerer, question):
    answer = answerer.with_caution(0).ask(question, max_tokens=1)
    assert (len(answer.tokens), answer.finish) == (1, "length")


def test_only_keeps_to_the_named_documents(answerer):
    answer = answerer.ask(FOUNDED, only=["*.pdf"])
    assert (answer.abstained, answer.cause) == (True, "filter")
    assert "without the filter" in answer.notes[0]
    assert all(each.document.endswith(".pdf") for each in answer.passages)
    with pytest.raises(InputError, match="No document in the index matches"):
        answerer.ask(FOUNDED, only="book.md")


def test_an_empty_index_says_what_to_do(tmp_path):
    with pytest.raises(StoreError, match="candor ingest"):
        Answerer(Index(tmp_path)).ask("Why?")


def test_threads_do_not_mix_their_answers(answerer):
    def ask(seed):
        return (
            answerer.with_caution(0)
            .ask(EXAMPLES[seed % 2]["question"], sampling=Sampling(1, seed=seed), max_tokens=8)
            .text
        )

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ask, range(4))) == [ask(seed) for seed in range(4)]


def test_the_json_has_the_public_keys(answerer):
    answer = json.loads(to_json(answerer.ask(FOUNDED)))
    assert answer["sampling"] == {"temperature": 0, "top_k": 40, "top_p": 0.95, "seed": None}
    assert {"question", "text", "abstained", "confidence", "finish", "model", "seconds"} <= answer.keys()
    assert {"text", "probability", "alternatives", "risk", "flag", "reasons"} <= answer["tokens"][0].keys()
    assert {"document", "page", "quote"} <= answer["citations"][0].keys()
    assert {"document", "page", "text", "score"} <= answer["passages"][0].keys()


def test_langchain_gets_a_retriever_and_a_runnable(answerer):
    retriever = answerer.as_retriever(k=2)
    assert ["1987" in each.page_content for each in retriever.invoke(FOUNDED)] == [True, False]
    assert len(asyncio.run(retriever.ainvoke(FOUNDED, k=3))) == 3
    assert "1987" in answerer.as_runnable().invoke(FOUNDED).text


def test_the_public_names_can_be_inspected_without_langchain_loaded():
    public = [getattr(package, name) for package in (qa, ingest) for name in package.__all__]
    methods = [each for kind in public if inspect.isclass(kind) for each in vars(kind).values()]
    assert all(inspect.signature(each) for each in (*public, *methods) if inspect.isfunction(each))
