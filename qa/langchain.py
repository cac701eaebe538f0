"""Candor as LangChain's retriever and runnable."""

from collections.abc import Callable

from langchain_core.callbacks import AsyncCallbackManagerForRetrieverRun, CallbackManagerForRetrieverRun
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import Runnable, RunnableLambda
from langchain_core.runnables.config import run_in_executor

from qa.answer import Answer
from qa.index.index import Only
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


def answer_runnable(ask: Callable[[str], Answer]) -> Runnable[str, Answer]:
    return RunnableLambda(ask, name="candor")
