"""Generators that yield as they work and return a result at the end."""

from collections.abc import Callable, Generator, Iterator


def finished[Item, Result](
    stream: Generator[Item, None, Result], on_item: Callable[[Item], object] = lambda _: None
) -> Result:
    """Runs a stream to its end, for its result."""
    while True:
        try:
            item = next(stream)
        except StopIteration as stop:
            result: Result = stop.value
            return result
        on_item(item)


def then_result[Item, Result](stream: Generator[Item, None, Result]) -> Iterator[Item | Result]:
    """What a stream yields, and last what it returns."""
    result = yield from stream
    yield result


def mapped[Item, Result](
    stream: Generator[Item, None, Result], change: Callable[[Item], Item | None]
) -> Generator[Item, None, Result]:
    """Passes a stream on with each item changed, or left out where that gives None, and returns its result."""
    while True:
        try:
            item = change(next(stream))
        except StopIteration as stop:
            result: Result = stop.value
            return result
        if item is not None:
            yield item


def recorded[Item, Result](stream: Generator[Item, None, Result], items: list[Item]) -> Generator[Item, None, Result]:
    """Passes a stream on, and appends what it yields to `items`."""

    def record(item: Item) -> Item:
        items.append(item)
        return item

    return mapped(stream, record)
