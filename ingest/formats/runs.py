"""How every format writes what plain text cannot show: raised, lowered and struck-out text, boxes and comments."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import Literal, NamedTuple

from ingest.formats.characters import one_line

Position = Literal["", "super", "sub"]

_LONGEST_SHIFTED = 40
"""Longer raised text, or a whole paragraph of it, is small print."""
_READS_ON_THE_LINE = re.compile(r"(?i:tm|sm)|[^\w+−-]*|[ºª⁰¹²³⁴-⁹₀-₉]+|\[.*\]")
_ORDINAL = re.compile(r"(?i:st|nd|rd|th|[eè]re?|(?:i?[eè]m)?e|nde)s?|[oa]")
_ONE_TERM = re.compile(r"[+−-]?\d+(?:\.\d+)?|[^\W\d]+|\d*[+−-]|\([^()]*\)")


class Run(NamedTuple):
    """A stretch of text in one style."""

    text: str
    position: Position = ""
    struck: bool = False


def joined(runs: Iterable[Run]) -> str:
    """The text without what is struck out, and with `10^4`, `x^(n+1)`, `V_max`, `CO2` and `1st`.

    Raised digits are not written as "⁴", which searches and tokenizers fold to "4".
    """
    current = [run for run in runs if run.text and not run.struck]
    if not any(run.position for run in current):
        return "".join([run.text for run in current])
    groups = [(key, "".join(run.text for run in group)) for key, group in groupby(current, lambda run: run.position)]
    groups = _with_fractions(groups)
    parts = [text for _, text in groups]
    for index, (position, text) in enumerate(groups):
        if position and len(groups) > 1 and 0 < len(core := text.strip()) <= _LONGEST_SHIFTED:
            before = (parts[index - 1][-1:] if index else "") + text[: text.index(core)]
            after = text[text.index(core) + len(core) :] + "".join(parts[index + 1 : index + 2])[:1]
            parts[index] = text.replace(core, _shifted(core, position, before[-1:], after[:1]), 1)
    return "".join(parts)


def check_box(ticked: bool) -> str:
    return "☒" if ticked else "☐"


def comment(text: str, author: str = "", subject: str = "") -> str:
    """A remark on the document, told apart from what the document says. An empty one is left out.

    `subject` is what it is about, where it does not stand beside that.
    """
    text, author, subject = one_line(text), one_line(author), one_line(subject)
    return text and f"[Comment{author and f' by {author}'}{subject and f' on “{subject}”'}: {text}]"


def _with_fractions(groups: list[tuple[Position, str]]) -> list[tuple[Position, str]]:
    """Raised digits, a slash and lowered digits are a fraction that was set by hand."""
    result: list[tuple[Position, str]] = []
    for group in groups:
        result.append(group)
        match result[-3:]:
            case [("super", above), ("", "/" | "⁄"), ("sub", below)] if (above + below).strip().isdecimal():
                gap = " " * any(text[-1].isdigit() for _, text in result[-4:-3])
                result[-3:] = [("", f"{gap}{above}/{below}")]
    return result


def _shifted(text: str, position: Position, before: str, after: str) -> str:
    if _READS_ON_THE_LINE.fullmatch(text) or (position == "super" and before.isdigit() and _ORDINAL.fullmatch(text)):
        return text
    runs_on = (text[-1].isdigit() and after.isdigit()) or (text[-1].isalpha() and after.isalpha())
    if position == "sub" and text.isdigit() and (before.isalpha() or before == ")") and not runs_on:
        return text  # As people type a chemical formula.
    mark = "^" if position == "super" else "_"
    return mark + text if _ONE_TERM.fullmatch(text) and not runs_on else f"{mark}({text})"
