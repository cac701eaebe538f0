"""What the page and the HTTP API share: one answerer, and one queue for its models."""

import asyncio
import threading
from collections.abc import AsyncGenerator, Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from typing import Any

from qa import Answerer, CandorError, Document, InputError
from qa.text import storable

QUEUE = 16
"""The most callers that may wait for the models."""

_CALLERS_ON_A_SERVER = 4
"""Callers that are served at once when the generator is on a server, as they mostly wait for it."""

_END: Any = object()


class BusyError(CandorError):
    pass


class ReadOnlyError(CandorError):
    pass


class Service:
    def __init__(self, answerer: Answerer, *, read_only: bool = False, examples: Sequence[str] = ()) -> None:
        self.answerer, self.index = answerer, answerer.index
        self.read_only, self.examples = read_only, examples
        self._worker = ThreadPoolExecutor(_CALLERS_ON_A_SERVER if answerer.model.server else 1, "candor-models")
        self._places = threading.BoundedSemaphore(QUEUE)

    def require_writable(self) -> None:
        if self.read_only:
            raise ReadOnlyError("This server is read-only: it takes no uploads, removals or marks.")

    def documents(self) -> list[Document]:
        # The folder may have been replaced, by a copy that nothing has opened yet.
        self.index.recover()
        return self.index.documents()

    def remove(self, document: str) -> list[str]:
        """Takes only a document's whole name, so that a request which is repeated can remove no other."""
        self.require_writable()
        with self.index.writing() as store:
            if storable(document) != document or not store.document(document):
                raise InputError(f"No document is named {document!r}. Give its whole name, as it is listed.")
            return self.index.remove(document)

    async def stream[Item](self, work: Callable[[], Iterable[Item]]) -> AsyncGenerator[Item]:
        """Runs `work` when its turn comes. Once the caller stops listening, the work stops at its next item."""
        if not self._places.acquire(blocking=False):
            raise BusyError(f"{QUEUE} requests are waiting already. Try again in a moment.")
        loop, left = asyncio.get_running_loop(), threading.Event()
        items: asyncio.Queue[Item] = asyncio.Queue()

        def produce() -> None:
            self.index.recover()
            for item in work():
                if left.is_set():
                    return
                loop.call_soon_threadsafe(items.put_nowait, item)

        job = self._worker.submit(produce)
        job.add_done_callback(lambda _: self._places.release())
        done = asyncio.wrap_future(job)
        done.add_done_callback(lambda _: items.put_nowait(_END))
        try:
            while (item := await items.get()) is not _END:
                yield item
            await done
        finally:
            left.set()
            job.cancel()
            done.cancel()

    async def call[Item](self, work: Callable[[], Item]) -> Item:
        async with aclosing(self.stream(lambda: [work()])) as results:
            return await anext(results)
