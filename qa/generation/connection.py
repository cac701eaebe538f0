"""Requests to an OpenAI-compatible server, through the official client, with every failure put in plain words."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import httpx2
import openai

from qa.errors import InputError, ModelError
from qa.generation.server import Server

_SETTINGS = ("top_logprobs", "logprobs", "max_tokens", "temperature", "top_p", "top_k", "seed")


class RefusedError(ModelError):
    """The server understood a request and would not carry it out."""


class Connection:
    def __init__(self, server: Server) -> None:
        self._server, self._key = server, server.key()
        self._client = openai.OpenAI(
            base_url=server.base,
            api_key=self._key or "none",
            timeout=openai.Timeout(server.timeout, connect=min(server.timeout, 10)),
            max_retries=server.retries,
            # Neither a redirect nor a proxy may carry documents to a host that the user did not name.
            http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=not server.is_local),
        )
        if not server.is_openai:
            self._client.organization = self._client.project = None
        self._rejected: dict[bool, set[str]] = {True: set(), False: set()}
        """The defaults that the server has rejected, for chats and for raw text."""

    def models(self) -> list[dict[str, Any]]:
        """What the server says of its models. Empty if it does not list them."""
        try:
            with self._explained():
                return [each.to_dict(warnings=False) for each in self._client.models.list().data or []]
        except RefusedError:
            return []

    def stream(self, body: Mapping[str, Any], chosen: Collection[str]) -> Iterator[dict[str, Any]]:
        """The first choice of each part of a reply, to a chat if `body` has messages and else to raw text."""
        with self._explained(), self._open(body, chosen) as parts:
            for part in parts:
                yield from (part.to_dict(warnings=False).get("choices") or [])[:1]

    def _open(self, body: Mapping[str, Any], chosen: Collection[str]) -> Any:
        """A default that the server rejects is left out from then on. A setting that the user chose never is."""
        is_chat = "messages" in body
        route: Any = self._client.chat.completions if is_chat else self._client.completions
        while True:
            rejected = self._rejected[is_chat].difference(chosen)
            sent = {name: value for name, value in body.items() if name not in rejected}
            if "max_tokens" in rejected:
                sent["max_completion_tokens"] = body["max_tokens"]
            required = {name: sent.pop(name) for name in ("model", "messages", "prompt") if name in sent}
            try:
                with self._explained():
                    return route.create(**required, stream=True, extra_body=sent)
            except RefusedError as error:
                named = [name for name in _SETTINGS if name in sent and re.search(rf"(?i)\b{name}\b", str(error))]
                # A prompt that is too long is often blamed on max_tokens.
                if not named or (named[0] == "max_tokens" and "max_completion_tokens" not in str(error)):
                    raise
                if named[0] in chosen:
                    raise InputError(f"The server does not take this {named[0]}. {error}") from None
                self._rejected[is_chat] |= {"logprobs", "top_logprobs"} if named[0] == "logprobs" else {named[0]}

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """No cause is chained, as the client's errors hold the request with its key."""
        server, tries = f"The server at {self._server.url}", self._server.retries + 1
        try:
            yield
        except openai.APITimeoutError, httpx2.TimeoutException:
            raise ModelError(f"{server} did not reply within {self._server.timeout:g} s. Raise --timeout.") from None
        except openai.APIConnectionError, httpx2.HTTPError:
            raise ModelError(f"{server} cannot be reached, or broke off. Check that it is running.") from None
        except openai.AuthenticationError:
            state = "refused the key in" if self._key else "wants a key. Set"
            raise ModelError(f"{server} {state} CANDOR_API_KEY.") from None
        except openai.RateLimitError as error:
            raise ModelError(f"{server} is limiting requests, after {tries} tries: {self._said(error)}") from None
        except openai.APIStatusError as error:
            if error.status_code < 400:
                raise ModelError(f"{server} redirects elsewhere. Name the address that it leads to.") from None
            message = f"{server} answered {error.status_code}: {self._said(error)}"
            refused = error.status_code < 500 or error.status_code == 501
            raise (RefusedError if refused else ModelError)(message) from None
        except openai.APIError as error:
            raise ModelError(f"{server} reported a fault: {self._said(error)}") from None
        except (ValueError, AttributeError) as error:
            if isinstance(error, InputError):
                raise
            raise ModelError(f"{server} does not answer as an OpenAI-compatible one. Check the address.") from None

    def _said(self, error: openai.APIError) -> str:
        said = str(error.body.get("message") or error.body if isinstance(error.body, dict) else error.message)
        return " ".join((said.replace(self._key, "[key]") if self._key else said).split())[:400]
