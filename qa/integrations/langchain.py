"""Candor as LangChain's retriever and runnable, and its prompt as LangChain's template."""

from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any

from langchain_core.callbacks import AsyncCallbackManagerForRetrieverRun, CallbackManagerForRetrieverRun
from langchain_core.documents import Document
from langchain_core.messages import convert_to_openai_messages
from langchain_core.prompts import BasePromptTemplate, ChatPromptTemplate, PromptTemplate
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langchain_core.runnables.config import run_in_executor

from qa.answer import Answer
from qa.errors import InputError
from qa.generation.backend import Message
from qa.index.index import Only
from qa.prompt import Template
from qa.retrieval import Retriever


class PassageRetriever(BaseRetriever):
    retriever: Retriever
    k: int = 4
    only: Only = None

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, k: int | None = None
    ) -> list[Document]:
        return [
            Document(
                each.text,
                metadata={"source": each.document, "page": each.page, "place": each.place, "score": each.score},
            )
            for each in self.retriever.search(query, self.k if k is None else k, self.only)
        ]

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, k: int | None = None
    ) -> list[Document]:
        """LangChain's default takes no `k`."""
        return await run_in_executor(None, self._get_relevant_documents, query, run_manager=run_manager.get_sync(), k=k)


class AnswerRunnable(RunnableLambda[str, Answer]):
    """Invokes and batches as the plain function does. In a stream, provisional tokens come before the answer."""

    def __init__(self, ask: Callable[[str], Answer], streaming: Callable[[str], Iterator[Any]]) -> None:
        def stream(question: str) -> Iterator[Any]:
            yield from streaming(question)

        async def astream(question: str) -> AsyncIterator[Any]:
            items = stream(question)
            while (item := await run_in_executor(None, next, items, None)) is not None:
                yield item

        super().__init__(lambda question: ask(question), name="candor")
        self._streaming: Runnable[str, Any] = RunnableLambda(stream, astream, name="candor")

    def transform(self, input: Iterator[str], config: RunnableConfig | None = None, **options: Any) -> Iterator[Answer]:
        return self._streaming.transform(input, config, **options)

    async def atransform(
        self, input: AsyncIterator[str], config: RunnableConfig | None = None, **options: Any
    ) -> AsyncIterator[Answer]:
        async for item in self._streaming.atransform(input, config, **options):
            yield item


def chat_template(template: Template) -> BasePromptTemplate[Any]:
    return ChatPromptTemplate.from_messages(template("{context}", "{question}"))


def as_template(prompt: BasePromptTemplate[Any] | str) -> BasePromptTemplate[Any]:
    try:
        template = PromptTemplate.from_template(prompt) if isinstance(prompt, str) else prompt
    except ValueError as error:
        raise InputError(f"The prompt is not a template: {error}. Write a brace that is only text twice.") from error
    if not isinstance(template, BasePromptTemplate):
        raise InputError(f"The prompt must be a langchain-core template or text, not {type(prompt).__name__}.")
    if set(template.input_variables) != {"context", "question"}:
        has = ", ".join(template.input_variables) or "none"
        raise InputError(f"The prompt must have the variables context and question, and no others. It has {has}.")
    return template


def template_from(prompt: BasePromptTemplate[Any] | str) -> Template:
    template = as_template(prompt)

    def chat(context: str, question: str) -> list[Message]:
        messages = template.format_prompt(context=context, question=question).to_messages()
        return [(each["role"], each["content"]) for each in convert_to_openai_messages(messages)]

    return chat
