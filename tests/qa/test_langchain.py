import asyncio
import subprocess
import sys

import pytest
from langchain_core.documents import Document
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnableLambda
from langchain_tests.integration_tests import RetrieversIntegrationTests

from ingest import add_documents, add_langchain_documents
from qa import Answer, Answerer, Index, InputError, Token
from tests.scripted import saying

FOUNDED, MANAGER = "When was the cooperative founded?", "Who is the general manager?"


class TestTheStandardRetrieverSuite(RetrieversIntegrationTests):
    retriever_query_example = FOUNDED

    @pytest.fixture(autouse=True)
    def _with_answerer(self, answerer):
        self.answerer = answerer

    @property
    def retriever_constructor(self):
        return self.answerer.as_retriever


def test_the_runnable_invokes_and_batches(answerer):
    runnable = answerer.as_runnable()
    alone = [runnable.invoke(FOUNDED).text, asyncio.run(runnable.ainvoke(MANAGER)).text]
    assert "1987" in alone[0]
    assert [each.text for each in runnable.batch([FOUNDED, MANAGER])] == alone
    assert [each.text for each in asyncio.run(runnable.abatch([FOUNDED, MANAGER]))] == alone


def test_the_runnable_streams_tokens_and_then_the_answer(handbook):
    runnable = Answerer(handbook, saying("In 1987.")).as_runnable()

    async def collect(streaming):
        return [item async for item in streaming.astream(FOUNDED)]

    for *tokens, answer in (list(runnable.stream(FOUNDED)), asyncio.run(collect(runnable))):
        assert ({type(each) for each in tokens}, type(answer)) == ({Token}, Answer)
    chain = RunnableLambda(str.strip) | runnable | (lambda answer: answer.text)
    assert list(chain.stream(FOUNDED)) == asyncio.run(collect(chain)) == [chain.invoke(FOUNDED)] == ["In 1987."]


def test_a_loaders_documents_keep_their_source_and_page(tmp_path, small_model):
    index = Index(tmp_path / "index")
    pages = ["Welcome aboard.", "The lighthouse was built in 1874."]
    documents = [Document(text, metadata={"source": "guide.pdf", "page": n}) for n, text in enumerate(pages)]
    documents += [Document("Otters swim."), Document(" ", id="blank")]
    report = add_langchain_documents(index, iter(documents))
    assert (len(report.added), [each.document for each in report.skipped]) == (2, ["blank"])
    citation = Answerer(index, small_model).ask("When was the lighthouse built?").citations[0]
    assert (citation.document, citation.page, citation.quote) == ("guide.pdf", 2, pages[1])
    assert add_langchain_documents(index, documents).unchanged == report.added
    with pytest.raises(InputError, match="add_langchain_documents"):
        add_documents(index, documents)


def test_the_default_prompt_is_a_template_that_gives_the_same_prompt(handbook):
    plain = Answerer(handbook, saying("In 1987."))
    through_langchain = Answerer(handbook, plain.model, prompt=plain.prompt)
    assert isinstance(plain.prompt, ChatPromptTemplate)
    assert through_langchain.ask(FOUNDED).prompt == plain.ask(FOUNDED).prompt
    assert through_langchain.identity == plain.identity


def test_a_replaced_prompt_is_sent_and_braces_in_documents_stay_text(index_of):
    index = index_of(note="The {question} club was founded in 1987.")
    prompt = ChatPromptTemplate([("system", "Be brief."), ("human", "{question} / {context}")])
    answerer = Answerer(index, saying("In 1987."), prompt=prompt)
    assert answerer.ask("When was the club founded?").prompt == (
        "<system>Be brief.<|end|><user>When was the club founded? / [note]\nThe {question} club was founded in 1987."
        "<|end|><assistant>"
    )
    assert "prompt" in answerer.identity


@pytest.mark.parametrize("prompt", ["{question}", "{context} {question} {style}", "{context", 5])
def test_a_prompt_that_cannot_work_is_refused(handbook, prompt):
    with pytest.raises(InputError, match="The prompt"):
        Answerer(handbook, prompt=prompt)


def test_an_ordinary_answer_imports_no_optional_library(answerer):
    answerer.load()
    script = f"""import sys, ui.cli
ui.cli.main(["ask", {FOUNDED!r}, "--index", {str(answerer.index.path)!r}, "--model", {answerer.model.name!r}])
print({{"langchain_core", "openai", "ray", "torch", "gradio", "huggingface_hub"}} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("\nset()\n")
