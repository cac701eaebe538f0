"""The slides of a presentation in any format, and the places that cite them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from ingest.content import Content
from ingest.formats.flow import Paragraph, Part, as_line, write_flow
from ingest.formats.writer import Writer


@dataclass
class Slide:
    title: list[Part] = field(default_factory=list)
    body: list[Part] = field(default_factory=list)
    notes: list[Part] = field(default_factory=list)
    footer: list[Part] = field(default_factory=list)
    hidden: bool = False
    """Left out of the show, though whoever opens the file sees it."""


def deck_content(slides: Iterable[Slide]) -> Content:
    """A footer is kept where it first shows, as it may hold the only copy of a source or a reference."""
    writer, footers = Writer(), set()
    for number, slide in enumerate(slides, 1):
        writer.place = f"slide {number}, hidden" if slide.hidden else f"slide {number}"
        writer.heading(as_line(slide.title))
        # The title stays the heading of all that is on the slide.
        write_flow(writer, (replace(part, bold=False) if isinstance(part, Paragraph) else part for part in slide.body))
        if (footer := as_line(slide.footer)) not in footers:
            footers.add(footer)
            writer.paragraph(footer)
        writer.place += ", notes"
        write_flow(writer, slide.notes)
    return writer.content()
