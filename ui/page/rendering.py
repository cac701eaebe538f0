"""Results as HTML. Templates escape every value, so text from a document, a question or a model stays text."""

import base64
import json
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from qa import Alternative, Answer, Citation, Passage, Token
from qa.confidence.flags import CHECK, DOUBT
from ui import wording

FOLDER = Path(__file__).parent

_templates = Environment(
    loader=FileSystemLoader([FOLDER / "templates", FOLDER / "static"]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_markdown = (
    MarkdownIt("commonmark", {"html": False}).enable("table").disable(["image", "link", "autolink", "reference"])
)


def render(template: str, **values: Any) -> str:
    return _templates.get_template(template).render(values)


@dataclass(frozen=True)
class Source:
    """A passage, with the citations that quote it."""

    passage: Passage
    citations: tuple[Citation, ...]

    @property
    def parts(self) -> list[tuple[str, Citation | None]]:
        """The passage's text in stretches, each with the citation that quotes it, if one does."""
        if self.passage.cells:
            return [(self.passage.text, next(iter(self.citations), None))]
        parts: list[tuple[str, Citation | None]] = []
        rest = self.passage.text
        for wanted in sorted(dict.fromkeys(each.quote for each in self.citations), key=rest.find):
            before, quote, after = rest.partition(wanted)
            if quote:
                # One sentence may be the source of several claims.
                same = [each for each in self.citations if each.quote == quote]
                whole = replace(same[0], start=min(each.start for each in same), end=max(each.end for each in same))
                parts += [(before, None), (quote, whole)]
                rest = after
        return [*parts, (rest, None)]

    @property
    def picture(self) -> str | None:
        if not (self.passage.page and self.passage.document.lower().endswith(".pdf")):
            return None
        quote = "\n".join(citation.quote for citation in self.citations)[:1500]
        return "api/documents/page?" + urlencode(
            {"document": self.passage.document, "page": self.passage.page, "quote": quote}
        )


def sources_of(answer: Answer) -> list[Source]:
    """The cited passages in the order of their citations, then the others."""
    quoting: dict[Passage, list[Citation]] = {}
    for citation in answer.citations:
        for passage in answer.passages:
            if (passage.document, passage.page) == (
                citation.document,
                citation.page,
            ) and citation.quote in passage.quote:
                quoting.setdefault(passage, []).append(citation)
                break
    return [Source(each, tuple(quoting.get(each, ()))) for each in dict.fromkeys([*quoting, *answer.passages])]


def heat(probability: float | None) -> str:
    """A CSS colour from clear, for a certain token, through yellow and orange to red."""
    doubt = 0 if probability is None else 1 - probability
    return f"hsl({min(52, 80 - 80 * doubt):.0f} 100% 50% / {min(0.6, 1.5 * doubt):.2f})"


def _alternatives(token: Token) -> str:
    """For the pop-up. A token that was not among the five likeliest comes last."""
    own = token.text if token.id is None else token.id
    listed: list[Alternative | Token] = [*token.alternatives]
    chosen = [(each.text if token.id is None else each.id) == own for each in listed]
    if not any(chosen):
        listed, chosen = [*listed, token], [*chosen, True]
    return json.dumps(
        [
            [
                wording.visible(each.text),
                wording.percent(each.probability),
                round(each.probability or 0, 3),
                each.id,
                it,
            ]
            for each, it in zip(listed, chosen, strict=True)
        ]
    )


def _download(text: str, media_type: str) -> str:
    return f"data:{media_type};charset=utf-8;base64,{base64.b64encode(text.encode(errors='replace')).decode()}"


_templates.globals.update(wording=wording, sources_of=sources_of, CHECK=CHECK, DOUBT=DOUBT)
_templates.filters.update(
    heat=heat,
    alternatives=_alternatives,
    download=_download,
    percent=wording.percent,
    visible=wording.visible,
    name=lambda path: PurePath(path).name,
    folder=lambda path: str(PurePath(path).parent),
    markdown=lambda text: Markup(_markdown.render(text)),
)
