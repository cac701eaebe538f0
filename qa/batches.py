"""Answers many questions, in order, with as many at once as the generator gains from."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from queue import SimpleQueue

from qa.answer import Answer
from qa.answerer import Answerer
from qa.errors import InputError
from qa.generation.sampling import Sampling
from qa.index.index import Only


@dataclass(frozen=True)
class Asked:
    question: str
    only: Only = None
    sampling: Sampling = Sampling()
    max_tokens: int | None = None


def ask_all(answerer: Answerer, questions: Iterable[Asked | str]) -> Iterator[Answer | InputError]:
    """A question that cannot be used as given yields its error, and the rest go on."""
    answerer.index.require_passages()
    workers = answerer.workers()
    free: SimpleQueue[Answerer] = SimpleQueue()
    for worker in workers:
        free.put(worker)

    def ask(asked: Asked | str) -> Answer | InputError:
        asked, worker = asked if isinstance(asked, Asked) else Asked(asked), free.get()
        try:
            return worker.ask(asked.question, only=asked.only, sampling=asked.sampling, max_tokens=asked.max_tokens)
        except InputError as error:
            return error
        finally:
            free.put(worker)

    if len(workers) == 1:
        yield from map(ask, questions)
        return
    pool, running = ThreadPoolExecutor(len(workers)), deque[Future[Answer | InputError]]()
    try:
        for asked in questions:
            running.append(pool.submit(ask, asked))
            if len(running) > 2 * len(workers):
                yield running.popleft().result()
        yield from (each.result() for each in running)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
