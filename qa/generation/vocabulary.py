"""Turns text and chat messages into a generator's token ids, and ids back into text."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import NoReturn

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from tokenizers import Tokenizer

from qa.models.card import Card

Message = tuple[str, str]
"""A role ("system", "user" or "assistant") and what it says."""

_PLAIN_TEMPLATE = "{% for message in messages %}{{ message.content }}\n{{ '\n' if message.role != 'user' }}{% endfor %}"


class Vocabulary:
    def __init__(self, tokenizer: Tokenizer, card: Card) -> None:
        tokenizer.no_truncation()
        tokenizer.no_padding()
        self._card = card
        self._with_specials = tokenizer
        self.tokenizer = Tokenizer.from_str(tokenizer.to_str())
        self.tokenizer.encode_special_tokens = True
        specials = [token.content for token in tokenizer.get_added_tokens_decoder().values() if token.special]
        self._special = re.compile("|".join(map(re.escape, specials)) or "(?!)")
        environment = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        environment.globals.update(raise_exception=_refuse, strftime_now=lambda form: datetime.now().strftime(form))
        self._template = environment.from_string(card.chat_template or _PLAIN_TEMPLATE)

    def encode(self, text: str, *, opening: bool = False) -> list[int]:
        """Text stays text, even if it spells a special token. `opening` adds what the model expects at the start."""
        ids: list[int] = self.tokenizer.encode(text, add_special_tokens=opening).ids
        return ids

    def render(self, messages: Sequence[Message]) -> str:
        """The prompt for a chat. An invisible mark breaks up any special token that the messages spell."""
        safe = [(role, self._special.sub(lambda m: f"{m[0][0]}\u200b{m[0][1:]}", text)) for role, text in messages]
        return self._template.render(
            messages=[{"role": role, "content": text} for role, text in safe],
            add_generation_prompt=True,
            enable_thinking=False,
            **self._card.special_tokens,
        )

    def encode_chat(self, messages: Sequence[Message]) -> list[int]:
        plain = self._card.chat_template is None
        ids: list[int] = self._with_specials.encode(self.render(messages), add_special_tokens=plain).ids
        return ids

    def piece(self, before: Sequence[int], token: int) -> str:
        """The text that one token adds, with its real leading space."""
        context = list(before[-4:])
        old: str = self.tokenizer.decode(context, skip_special_tokens=False)
        new: str = self.tokenizer.decode([*context, token], skip_special_tokens=False)
        return new[len(old.rstrip("\ufffd")) :]


def _refuse(message: str) -> NoReturn:
    raise TemplateError(message)
