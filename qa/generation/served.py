"""A generator on an OpenAI-compatible server."""

import math
import re
from collections.abc import Generator, Sequence
from pathlib import PurePath
from typing import Any, NoReturn

from qa.errors import InputError, ModelError
from qa.generation.backend import ALTERNATIVES, MOST_LISTED, Backend, Message, Prompt, Writing
from qa.generation.connection import Connection, RefusedError
from qa.generation.replies import read_reply
from qa.generation.sampling import Sampling
from qa.generation.server import Server
from qa.generation.tokens import ComparedWord, Generation, NextToken, Token
from qa.text import UNSPACED

_WORKERS = 4
_USUALLY_LISTED = 20
_TAKE_TOP_K = ("llamacpp", "vllm", "sglang")
"""By `owned_by` in the list of models. Others reject top-k or, like Ollama, drop it without a word."""
_SPECIAL = re.compile(r"<(?=[|｜]|/?(?:s|bos|eos|think|start_of_turn|end_of_turn)>)|\[(?=/?(?:INST|SYSTEM_PROMPT)\])")
_WORD = re.compile(rf"\s*(?:[^\W{UNSPACED}]+|\S)|\s+")


class ServedModel(Backend):
    server: Server

    def __init__(self, server: Server, name: str | None) -> None:
        self.server, self._connection = server, Connection(server)
        listed = {str(each.get("id")): each for each in self._connection.models()}
        if name is None and len(listed) != 1:
            offered = f" It offers {', '.join(sorted(listed)[:8])}." if listed else " It lists none: check the address."
            raise InputError(f"Say with --model which model of the server at {server.url} to use.{offered}")
        self.name = name or next(iter(listed))
        self._is_llama_cpp = any(each.get("owned_by") == "llamacpp" for each in listed.values())
        if self._is_llama_cpp and not any(self.name in _names_of(each) for each in listed.values()):
            # It would answer with the model that it has, whatever the name.
            raise InputError(f"The server at {server.url} has {', '.join(listed)}, and no model {self.name!r}.")
        self._takes_top_k = any(each.get("owned_by") in _TAKE_TOP_K for each in listed.values())
        self.most_listed = MOST_LISTED if self._is_llama_cpp else _USUALLY_LISTED

    def workers(self) -> Sequence[Backend]:
        return [self] * _WORKERS

    def prompt(self, messages: Sequence[Message], room: int) -> Prompt:
        safe = tuple((role, _as_text(text)) for role, text in messages)
        return Prompt(safe, "\n\n".join(f"[{role}]\n{text}" for role, text in safe))

    def require(self, sampling: Sampling, opening: Sequence[int] = ()) -> None:
        if opening:
            self._refuse("continue an answer from a chosen token")
        if "top_k" in _chosen(sampling) and not self._takes_top_k:
            raise InputError(f"The server at {self.server.url} is not known to apply top-k. Leave that setting out.")

    def write(
        self,
        prompt: Prompt,
        sampling: Sampling,
        max_tokens: int,
        *,
        opening: Sequence[int] = (),
        sources: Sequence[str] = (),
    ) -> Writing:
        self.require(sampling, opening)
        return self._reply(_chat(prompt, ALTERNATIVES), sampling, max_tokens)

    def quote(self, prompt: Prompt, text: str, max_tokens: int | None) -> Writing:
        """A server rates only what it writes, so the tokens are words, without probabilities."""
        words = _WORD.findall(text)
        yield from (Token(word, None, (), None) for word in words[:max_tokens])
        return "length" if max_tokens and max_tokens < len(words) else "stop"

    def generate(self, prompt: str, sampling: Sampling, max_tokens: int, raw: bool) -> Writing:
        self.require(sampling)
        if raw:
            return self._continue(prompt, sampling, max_tokens, ALTERNATIVES)
        return self.write(self.prompt([("user", prompt)], max_tokens), sampling, max_tokens)

    def next_tokens(self, prompt: str, k: int) -> list[NextToken]:
        tokens = list(self._continue(prompt, Sampling(), 1, k))
        listed = tokens[0].alternatives if tokens else ()
        if len(listed) < k:
            self._refuse(f"list {k} next tokens here (it gave {len(listed)})")
        total = sum(each.probability for each in listed)
        return [
            NextToken(e.text, math.log(e.probability or 1e-300), e.probability, e.probability / total) for e in listed
        ]

    def compare(self, prompt: str, words: Sequence[str]) -> list[ComparedWord]:
        self._refuse("compare words, as it rates only the text that it writes")

    def scoring(self, text: str) -> Generator[Token, None, Generation]:
        self._refuse("score a text, as it rates only the text that it writes")

    def _continue(self, text: str, sampling: Sampling, max_tokens: int, listed: int) -> Writing:
        try:
            return (
                yield from self._reply({"prompt": _as_text(text), "logprobs": listed}, sampling, max_tokens, listed)
            )
        except RefusedError as error:
            raise ModelError(f"The server cannot continue raw text with {self.name}. {error}") from None

    def _reply(self, body: dict[str, Any], sampling: Sampling, max_tokens: int, listed: int = ALTERNATIVES) -> Writing:
        body = {"model": self.name, **body, "max_tokens": max_tokens, "temperature": 0}
        if not sampling.is_greedy:
            body |= {"temperature": sampling.temperature, "top_p": sampling.top_p}
            body |= {"top_k": sampling.top_k} if self._takes_top_k else {}
            body |= {} if sampling.seed is None else {"seed": sampling.seed}
        if self._is_llama_cpp:
            # Each of its filters renormalises, so top-p goes first to see the model's own probabilities.
            body["samplers"] = ["top_p", "top_k", "temperature"]
        if self._takes_top_k and "messages" in body:
            body["chat_template_kwargs"] = {"enable_thinking": False}
        return read_reply(
            self._connection.stream(body, _chosen(sampling) + ["logprobs"] * (listed != ALTERNATIVES)), listed
        )

    def _refuse(self, what: str) -> NoReturn:
        raise InputError(f"The server at {self.server.url} cannot {what}. Use a local model for that.")


def _chat(prompt: Prompt, listed: int) -> dict[str, Any]:
    messages = [{"role": role, "content": text} for role, text in prompt.messages]
    return {"messages": messages, "logprobs": True, "top_logprobs": listed}


def _chosen(sampling: Sampling) -> list[str]:
    """The settings that differ from their defaults and bear on the result."""
    defaults = vars(Sampling())
    return [] if sampling.is_greedy else [name for name, value in vars(sampling).items() if value != defaults[name]]


def _as_text(text: str) -> str:
    """A server makes special tokens of a chat's usual markers wherever they stand. An invisible mark stops it."""
    return _SPECIAL.sub("\\g<0>\u200b", text)


def _names_of(model: dict[str, Any]) -> list[str]:
    """llama.cpp names a model by its file, unless it is given an alias."""
    file = PurePath(str(model.get("id")))
    return [str(model.get("id")), file.name, file.stem, *(model.get("aliases") or ())]
