"""A passage as the plain sentences that a model reads and quotes, each with its place in the document."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate
from pathlib import PurePath
from typing import TYPE_CHECKING, Literal

from rapidfuzz.distance import Indel

from qa.index.records import Passage
from qa.text import ITEM, WORD, sentences, trimmed

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

Kind = Literal["prose", "item", "code", "row"]

_MARKDOWN = (".md", ".markdown", ".mdx", ".qmd", ".rmd", ".ipynb", "")
"""Suffixes. Text that was added under a name has none."""
_ADDRESS = re.compile(r"\]\([^)\s]*\)")
_FENCE = re.compile(r"^[ \t>]*(```|~~~)", re.MULTILINE)


@dataclass(frozen=True)
class Sentence:
    """A sentence, an item of a list, a block of code or a row of a table."""

    passage: Passage
    text: str
    """Without Markdown's marks and link addresses. A row has its column names."""
    quote: str
    """The document's own characters."""
    kind: Kind = "prose"
    opens_line: bool = True

    @cached_property
    def about(self) -> str:
        """Its document's title or name, and its heading."""
        parts = (self.passage.title or re.sub(r"[-_]", " ", PurePath(self.passage.document).stem), self.passage.heading)
        return " > ".join(dict.fromkeys(_plain_line(self.passage, part) for part in parts if part))

    @property
    def line(self) -> str:
        return " ".join(self.text.split())


def sentences_of(passage: Passage, before: Sequence[Passage] = ()) -> list[Sentence]:
    """`before` holds the passages ahead of it in its section, which may have left a block of code open."""
    if passage.cells:
        return [Sentence(passage, _plain_line(passage, passage.text), passage.quote, "row")]
    found = _from_markdown(passage, before) if _is_markdown(passage) else _from_text(passage)
    return [each for each in found if WORD.search(each.text)]


def runs(sentences: Iterable[Sentence]) -> list[list[Sentence]]:
    """Each list or block of code together with the sentence that leads into it, and any other sentence alone."""
    found: list[list[Sentence]] = []
    for each in sentences:
        last = found[-1][-1] if found else None
        if last and last.about == each.about and (each.kind in ("item", "code") or last.text.endswith((":", "："))):
            found[-1].append(each)
        else:
            found.append([each])
    return found


def _is_markdown(passage: Passage) -> bool:
    return PurePath(passage.document).suffix.lower() in _MARKDOWN


def _from_text(passage: Passage) -> Iterator[Sentence]:
    text, done = passage.text, 0
    kind: Kind = "prose"
    for start, end in sentences(text):
        if opens_line := not done or "\n" in text[done:start]:
            kind = "item" if ITEM.match(text[start:end]) else "prose"
        yield Sentence(passage, re.sub(r"[ \t]*\n[ \t]*", "\n", text[start:end]), text[start:end], kind, opens_line)
        done = end


def _from_markdown(passage: Passage, before: Sequence[Passage]) -> Iterator[Sentence]:
    fences = [mark for each in before for mark in _FENCE.findall(each.text)]
    source = (fences[-1] if len(fences) % 2 else "") + "\n" + passage.text
    lines = list(accumulate((len(line) + 1 for line in source.split("\n")), initial=0))
    depth, number, counts = 0, "", dict[int, int]()
    for token in _parser().parse(source, _references(source)):
        if token.type == "ordered_list_open":
            counts[depth + 1] = int(token.attrs.get("start", 1)) - 1
        if token.type in ("list_item_open", "list_item_close"):
            # A list may have "1." before every item, and is shown counting up.
            depth += token.nesting
            counts[depth] = counts.get(depth, 0) + bool(token.info)
            number = token.info and f"{counts[depth]}. "
        if not (token.map and token.content):
            continue
        raw = source[slice(*trimmed(source, max(lines[token.map[0]], lines[1]), min(lines[token.map[1]], len(source))))]
        if token.type in ("fence", "code_block"):
            yield Sentence(passage, token.content.strip("\n"), raw, "code")
            continue
        plain = _plain(token.content)
        for index, (start, end) in enumerate(sentences(plain)):
            text, number = number + plain[start:end], ""
            yield Sentence(passage, text, _original(raw, plain, start, end), "item" if depth else "prose", not index)


def _original(raw: str, plain: str, start: int, end: int) -> str:
    """The stretch of `raw` that became `plain[start:end]`, with the marks that cling to its ends."""
    # An address often repeats its link's words, and must not be taken for them.
    shown = _ADDRESS.sub(lambda found: "\0" * len(found[0]), raw)
    kept = [
        block.b + at - block.a
        for block in Indel.editops(plain, shown).as_matching_blocks()
        for at in range(max(start, block.a), min(end, block.a + block.size))
    ]
    if not kept:
        return raw
    first = len(raw[: kept[0]].rstrip("*_`[!<")) if start else 0
    return raw[first : len(raw) - len(shown[kept[-1] + 1 :].lstrip("*_`>\0"))]


def _plain_line(passage: Passage, text: str) -> str:
    return _plain(text) if _is_markdown(passage) else text


def _plain(markdown: str) -> str:
    tokens = _parser().parseInline(markdown, _references(markdown))[0].children or []
    breaks = {"softbreak": " ", "hardbreak": "\n"}
    parts = (breaks.get(each.type, each.content) for each in tokens if not _is_tag(each.type, each.content))
    return "".join(parts).strip()


def _is_tag(kind: str, content: str) -> bool:
    """A bare word in angle brackets may be a placeholder or a type, as in "Vec<T>", so only HTML's own are dropped."""
    from markdown_it.common.html_blocks import block_names

    bare = re.fullmatch(r"<([\w-]+)>", content)
    inline = ("a", "b", "i", "u", "em", "br", "kbd", "sub", "sup", "code", "span", "strong")
    return kind == "html_inline" and (not bare or bare[1] in block_names or bare[1] in inline)


def _references(markdown: str) -> dict[str, object]:
    """A link of the form [text][label] is defined elsewhere in its document."""
    labels = re.findall(r"(?<!\w)\[[^][]+\]\[([^][]+)\]", markdown)
    return {"references": {" ".join(label.split()).upper(): {"href": "", "title": ""} for label in labels}}


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark")
