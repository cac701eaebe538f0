"""Adds text that does not come from a file."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ingest.content import Block, Content
from ingest.passages import split
from ingest.report import Problem, Report
from ingest.storing import put
from qa.errors import InputError
from qa.index.index import Index
from qa.index.records import Document
from qa.text import storable

if TYPE_CHECKING:
    from langchain_core.documents import Document as LangChainDocument


def add_text(index: Index, name: str, text: str) -> Report:
    """Stores text or Markdown that has no file, under `name`, in place of any document of that name."""
    content, report = _joined([(text, None)]), Report()
    if not content.blocks:
        raise InputError(f"The text for {name!r} is empty.")
    _put(index, {name: content}, report)
    return report


def add_langchain_documents(index: Index, documents: Iterable[LangChainDocument]) -> Report:
    """Those with one `source` in their metadata become one document, in place of any of that name.

    One without a source is named by its `id`, or else by its text.
    """
    parts: dict[str, list[tuple[str, int | None]]] = {}
    for each in documents:
        if not hasattr(each, "page_content"):
            raise InputError(f"A LangChain Document was expected, not {type(each).__name__}.")
        name = each.metadata.get("source") or each.id or f"text-{_digest(storable(each.page_content))[:12]}"
        # Loaders count `page` from 0, and `page_number` from 1.
        page, number = each.metadata.get("page"), each.metadata.get("page_number")
        page = number if type(number) is int else page + 1 if type(page) is int else None
        parts.setdefault(str(name), []).append((each.page_content, page))
    contents = {name: _joined(texts) for name, texts in parts.items()}
    report = Report(skipped=[Problem(name, "it holds no text") for name, each in contents.items() if not each.blocks])
    _put(index, {name: each for name, each in contents.items() if each.blocks}, report)
    return report


def _joined(parts: Sequence[tuple[str, int | None]]) -> Content:
    """Texts with their pages, as one. Each begins a passage of its own, as it may be a row or a record."""
    from ingest.formats import markdown

    texts: list[str] = []
    blocks: list[Block] = []
    offset = 0
    for number, (text, page) in enumerate(parts, 1):
        content = markdown.parse(text)
        place = f"part {number}" if page is None and len(parts) > 1 else None
        blocks += (
            replace(each, start=each.start + offset, end=each.end + offset, page=page, place=place or each.place)
            for each in content.blocks
        )
        texts.append(content.text)
        offset += len(content.text) + 2
    return Content("\n\n".join(texts), tuple(blocks))


def _put(index: Index, contents: dict[str, Content], report: Report) -> None:
    for name in contents:
        if not name.strip() or storable(name) != name:
            raise InputError(f"A document needs a name made of ordinary text, not {name!r}.")
    with index.writing() as store:
        for name, content in contents.items():
            pages = "".join(f" {each.page}" for each in content.blocks if each.page)
            document, old = Document(name, digest=_digest(content.text + pages)), store.document(name)
            if old and old.digest == document.digest:
                report.unchanged.append(name)
            else:
                put(store, document, content.text, split(name, content, index.embedder), index.embedder.embed_passages)
                (report.updated if old else report.added).append(name)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
