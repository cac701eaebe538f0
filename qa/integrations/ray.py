"""Runs functions on a Ray cluster that a user has named. A task whose node is lost runs again on another."""

import logging
import socket
import sys
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import redirect_stdout, suppress
from typing import Any
from urllib.parse import urlsplit

from qa.errors import CandorError, InputError

_RETRIES = 5


class Cluster:
    def __init__(self, address: str) -> None:
        """Joins a running cluster, and never starts one. If this program has joined one already, that is used."""
        try:
            import ray
        except ImportError as error:
            raise CandorError('Ray is not installed. Install Candor with its extra: pip install ".[ray]"') from error
        self.ray: Any = ray
        self._joined = not ray.is_initialized()
        if self._joined:
            _require_listener(address)
            try:
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
            except (OSError, RuntimeError, ValueError) as error:
                raise CandorError(f"The Ray cluster at {address} cannot be joined: {error}") from error
        self._task, self._version = self.ray.remote(max_calls=0)(_run), _version()

    def nodes(self) -> dict[str, dict[str, float]]:
        """The resources of each living node that takes work, by its id."""
        return {
            n["NodeID"]: n["Resources"] for n in self.ray.nodes() if n["Alive"] and n["Resources"].get("CPU", 0) >= 1
        }

    def slots(self, cpus: int) -> int:
        return max(1, sum(int(each["CPU"] // cpus) for each in self.nodes().values()))

    def submit[Result](
        self, work: Callable[..., Result], *arguments: object, cpus: int, gpus: int = 0
    ) -> Future[Result]:
        """The future raises what `work` raised, if that is one of Candor's errors."""
        task = self._task.options(num_cpus=cpus, num_gpus=gpus, max_retries=_RETRIES)
        result: Future[Result] = Future()

        def settle(done: Future[Any]) -> None:
            if error := done.exception():
                cause = str(error).strip().splitlines()[-1:]
                result.set_exception(CandorError(f"A Ray worker failed ({''.join(cause)}). Does each have Candor?"))
            elif isinstance(outcome := done.result(), CandorError):
                result.set_exception(outcome)
            else:
                result.set_result(outcome)

        task.remote(self._version, work, *arguments).future().add_done_callback(settle)
        return result

    def on_every_node(self, work: Callable[..., object], *arguments: object) -> None:
        """Waits a while for it, and passes over a node that is lost."""
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

        places = (NodeAffinitySchedulingStrategy(node, soft=False) for node in self.nodes())
        options = (self._task.options(num_cpus=0, max_retries=0, scheduling_strategy=place) for place in places)
        tasks = [each.remote(self._version, work, *arguments) for each in options]
        with suppress(self.ray.exceptions.RayError):
            self.ray.wait(tasks, num_returns=len(tasks), timeout=30)

    def close(self) -> None:
        if self._joined:
            # Ray prints the news that it had held back.
            with redirect_stdout(sys.stderr):
                self.ray.shutdown()


def _require_listener(address: str) -> None:
    """Ray itself tries a dead address for minutes, and takes some others as an order to start a cluster."""
    if address == "auto":
        return
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        place = parts.hostname, parts.port
    except ValueError:
        place = None, None
    if not (place[0] and place[1]):
        raise InputError(f"A Ray address is HOST:PORT, ray://HOST:PORT or auto, not {address!r}.")
    try:
        socket.create_connection((place[0], place[1]), timeout=10).close()
    except OSError as error:
        raise CandorError(f"No Ray cluster answers at {address}: {error.strerror or error}.") from error


def _version() -> str:
    from importlib.metadata import version

    return version("candor-qa")


def _run(wanted: str, work: Callable[..., object], *arguments: object) -> object:
    """Runs on a worker. Candor's errors travel as results, as Ray would reword them."""
    if (own := _version()) != wanted:
        return CandorError(f"A Ray worker has Candor {own}, and this computer {wanted}. Install the same on all.")
    try:
        return work(*arguments)
    except CandorError as error:
        return error
