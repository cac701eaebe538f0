"""Jupyter notebooks: their prose, their code and the text that it printed."""

import json
import re
from pathlib import Path
from typing import Any

from ingest.content import Content
from ingest.formats import markdown
from ingest.formats.characters import decode
from ingest.formats.markup import parse_html, write_markup
from ingest.formats.writer import Writer

_EMBEDDED = re.compile(r"data:[\w/+.-]+;base64,[\w+/=]+")


def read(path: Path) -> Content:
    writer = Writer()
    for number, cell in enumerate(json.loads(decode(path.read_bytes()))["cells"], 1):
        writer.place = f"cell {number}"
        source = "".join(cell.get("source", ""))
        if cell["cell_type"] == "markdown":
            writer.include(markdown.parse(_EMBEDDED.sub("", source)))
        else:
            writer.code(source)
        for output in cell.get("outputs", ()):
            _write_output(writer, output)
    return writer.content()


def _write_output(writer: Writer, output: dict[str, Any]) -> None:
    data = output.get("data", {})
    if "<table" in (markup := "".join(data.get("text/html", ""))):
        write_markup(writer, parse_html(markup))
    elif not any(kind.startswith("image/") for kind in data):
        writer.code("".join(output.get("text") or data.get("text/plain", "")))
