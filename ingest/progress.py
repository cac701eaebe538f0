"""How far a piece of work has come."""

from collections.abc import Callable, Iterable, Iterator

from qa.index.records import Passage

Progress = Callable[[str, float], None]
"""Is told the document in hand, and the share of the work that is done."""


class Meter:
    """Turns bytes and passages into one share of the work."""

    _PER_FILE = 500

    def __init__(self, progress: Progress | None, sizes: list[int]) -> None:
        self._progress, self._total = progress, sum(sizes) + self._PER_FILE * len(sizes)
        self._path, self._done, self._size = "", 0, 0

    def begin(self, path: str, size: int) -> None:
        self._path, self._done, self._size = path, self._done + self._size, size + self._PER_FILE
        self._tell(0)

    def watch(self, passages: Iterable[Passage], length: int) -> Iterator[Passage]:
        for passage in passages:
            self._tell(passage.start / length)
            yield passage

    def _tell(self, part: float) -> None:
        if self._progress:
            self._progress(self._path, (self._done + part * self._size) / self._total)
