"""Turns text and chat messages into a generator's token ids, and ids back into text."""

import re
from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from typing import NoReturn

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from tokenizers import Tokenizer

from qa.errors import ModelError
from qa.generation.backend import Message
from qa.models.card import Card

_PLAIN_TEMPLATE = "{% for message in messages %}{{ message.content }}\n{{ '\n' if message.role != 'user' }}{% endfor %}"
_OVERRIDE = "/system_override"
"""Keeps SmolLM3's template from adding a header with today's date, which would make answers differ by the day."""


class Vocabulary:
    def __init__(self, tokenizer: Tokenizer, card: Card) -> None:
        tokenizer.no_truncation()
        tokenizer.no_padding()
        self._card = card
        self.tokenizer = tokenizer
        specials = [token.content for token in tokenizer.get_added_tokens_decoder().values() if token.special]
        self._special = re.compile("|".join(map(re.escape, specials)) or "(?!)")
        environment = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        environment.globals.update(raise_exception=_refuse, strftime_now=lambda form: datetime.now().strftime(form))
        # Some templates mark the assistant's turns for training, in a tag that is no part of Jinja.
        source = re.sub(r"({%-?\s*(?:end)?)generation(\s*-?%})", r"\1with\2", card.chat_template or _PLAIN_TEMPLATE)
        self._template = environment.from_string(source)

    @cached_property
    def _without_specials(self) -> Tokenizer:
        tokenizer: Tokenizer = Tokenizer.from_str(self.tokenizer.to_str())
        tokenizer.encode_special_tokens = True
        return tokenizer

    def encode(self, text: str, *, opening: bool = False) -> list[int]:
        """Text stays text, even if it spells a special token. `opening` adds what the model expects at the start."""
        tokenizer = self._without_specials if self._special.search(text) else self.tokenizer
        ids: list[int] = tokenizer.encode(text, add_special_tokens=opening).ids
        return ids

    def render(self, messages: Sequence[Message]) -> str:
        """The prompt for a chat. An invisible mark breaks up any special token that the messages spell."""
        safe = [(role, self._special.sub(lambda m: f"{m[0][0]}\u200b{m[0][1:]}", text)) for role, text in messages]
        if _OVERRIDE in (self._card.chat_template or ""):
            safe = [(role, f"{text} {_OVERRIDE}" if role == "system" else text) for role, text in safe]
        try:
            return self._render(safe if self._has_system_role else _without_system_role(safe))
        except TemplateError as error:
            raise ModelError(f"The model's chat template refuses the prompt: {error}") from error

    @cached_property
    def _has_system_role(self) -> bool:
        """Some templates refuse a system message, and some drop it without a word."""
        try:
            return "\ue000" in self._render([("system", "\ue000"), ("user", "Hello")])
        except TemplateError:
            return False

    def _render(self, messages: Sequence[Message]) -> str:
        return self._template.render(
            messages=[{"role": role, "content": text} for role, text in messages],
            add_generation_prompt=True,
            enable_thinking=False,
            **self._card.special_tokens,
        )

    def encode_chat(self, messages: Sequence[Message]) -> list[int]:
        plain = self._card.chat_template is None
        ids: list[int] = self.tokenizer.encode(self.render(messages), add_special_tokens=plain).ids
        return ids

    def piece(self, before: Sequence[int], token: int) -> str:
        """The text that one token adds, with its real leading space."""
        context = list(before[-4:])
        old: str = self.tokenizer.decode(context, skip_special_tokens=False)
        new: str = self.tokenizer.decode([*context, token], skip_special_tokens=False)
        return new[len(old.rstrip("\ufffd")) :]


def _without_system_role(messages: Sequence[Message]) -> list[Message]:
    """What the system says opens the first turn instead."""
    told = [text for role, text in messages if role == "system"]
    (role, text), *rest = [each for each in messages if each[0] != "system"] or [("user", "")]
    return [(role, "\n\n".join([*told, text]).rstrip("\n")), *rest] if told else list(messages)


def _refuse(message: str) -> NoReturn:
    raise TemplateError(message)
