"""Generators that yield as they work and return a result at the end."""

from collections.abc import Generator
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def finished(stream: Generator[Item, None, Result]) -> Result:
    """Runs a stream to its end, for its result."""
    while True:
        try:
            next(stream)
        except StopIteration as stop:
            result: Result = stop.value
            return result


def recorded(stream: Generator[Item, None, Result], items: list[Item]) -> Generator[Item, None, Result]:
    """Passes a stream on, and appends what it yields to `items`."""
    while True:
        try:
            items.append(next(stream))
        except StopIteration as stop:
            result: Result = stop.value
            return result
        yield items[-1]
