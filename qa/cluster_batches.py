"""Answers many questions on a Ray cluster. Each node gets a copy of the index, which is deleted afterwards."""

import shutil
import sqlite3
import tempfile
import uuid
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from filelock import FileLock

from qa.answer import Answer
from qa.answerer import Answerer
from qa.batches import Asked, ask_all
from qa.errors import InputError
from qa.index.database import FILE
from qa.index.index import Index, recorded_name
from qa.integrations.ray import Cluster
from qa.settings import Settings

_PART_BYTES = 64_000_000
_MOST_CPUS = 8
"""For one set of models. More cores than this add little to one answer."""
_AT_ONCE_ON_A_GPU = 16


@dataclass(frozen=True)
class _Copy:
    """An index in Ray's object store, as the names of its files with references to their parts."""

    name: str
    parts: tuple[tuple[str, Any], ...]

    @property
    def folder(self) -> Path:
        import ray

        context: Any = ray.get_runtime_context()
        return Path(tempfile.gettempdir(), f"candor-{self.name}-{context.get_node_id()[:12]}")


def ask_all_on_ray(
    address: str, index: Index, questions: Iterable[Asked | str], settings: Settings = Settings()
) -> Iterator[Answer | InputError]:
    """As `ask_all` with `settings.answerer(index)`."""
    index.require_passages()
    if settings.model and not settings.server:
        settings = replace(settings, model=recorded_name(settings.model))
    with closing(Cluster(address)) as cluster:
        nodes = cluster.nodes().values()
        cpus = int(min([_MOST_CPUS, *(each["CPU"] for each in nodes)])) if nodes else 1
        gpus = int(any(each.get("GPU", 0) >= 1 for each in nodes))
        copy, remaining = _shared(index, cluster), (_placed(each, index) for each in questions)
        running: deque[Future[list[Answer | InputError]]] = deque()
        try:
            while some := list(islice(remaining, _AT_ONCE_ON_A_GPU if gpus else 1)):
                running.append(cluster.submit(_ask, copy, settings, some, cpus=cpus, gpus=gpus))
                if len(running) >= 4 * cluster.slots(cpus):
                    yield from running.popleft().result()
            for each in running:
                yield from each.result()
        finally:
            cluster.on_every_node(_delete, copy)


def _placed(asked: Asked | str, index: Index) -> Asked | InputError:
    """A filter may be a path from this working folder, which a worker does not share."""
    asked = asked if isinstance(asked, Asked) else Asked(asked)
    try:
        return replace(asked, only=index.select(asked.only))
    except InputError as error:
        return error


def _shared(index: Index, cluster: Cluster) -> _Copy:
    parts = []
    with tempfile.TemporaryDirectory(prefix="candor-") as scratch:
        index.copy_to(folder := Path(scratch, "index"))
        # A worker cannot see the documents' files, so it is told which have changed, and that there are none.
        with closing(sqlite3.connect(folder / FILE)) as database, database:
            changed = [[path] for path in index.store.paths() if index.files.change_of(path)]
            database.executemany("UPDATE documents SET state = 'stale' WHERE path = ?", changed)
            database.execute("UPDATE documents SET stamp = NULL")
        for path in filter(Path.is_file, folder.iterdir()):
            with path.open("rb") as file:
                while data := file.read(_PART_BYTES):
                    parts.append((path.name, cluster.ray.put(data)))
    return _Copy(uuid.uuid4().hex, tuple(parts))


# The rest runs on a worker.


def _ask(copy: _Copy, settings: Settings, questions: Sequence[Asked | InputError]) -> list[Answer | InputError]:
    answers = ask_all(_answerer(copy, settings), [each for each in questions if isinstance(each, Asked)])
    return [next(answers) if isinstance(each, Asked) else each for each in questions]


@lru_cache(maxsize=1)
def _answerer(copy: _Copy, settings: Settings) -> Answerer:
    import ray

    copy.folder.mkdir(mode=0o700, exist_ok=True)
    whole, draft = copy.folder / "index", copy.folder / "partial"
    with FileLock(copy.folder / "lock"):
        if not whole.exists():
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            for name, part in copy.parts:
                with (draft / name).open("ab") as file:
                    file.write(ray.get(part))
            draft.rename(whole)
    return settings.answerer(Index(whole, create=False))


def _delete(copy: _Copy) -> None:
    shutil.rmtree(copy.folder, ignore_errors=True)
