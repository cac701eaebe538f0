"""PowerPoint presentations: each slide's title, text, tables, charts and speaker's notes."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from lxml import etree
from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape

from ingest.content import Content
from ingest.formats.container import open_container
from ingest.formats.number_format import shown
from ingest.formats.writer import Merged, Writer

_FURNITURE = (PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.DATE)


def read(path: Path) -> Content:
    open_container(path).close()
    writer = Writer()
    for number, slide in enumerate(Presentation(str(path)).slides, 1):
        writer.place = f"slide {number}"
        title = slide.shapes.title
        if title is not None and title.has_text_frame:
            writer.heading(title.text_frame.text)
        _write_shapes(writer, (shape for shape in slide.shapes if shape != title))
        for relation in slide.part.rels.values():
            if relation.reltype.endswith("/diagramData"):  # SmartArt keeps its words in a part of its own.
                diagram = etree.fromstring(relation.target_part.blob, etree.XMLParser(resolve_entities=False))
                lines = ("".join(run.text or "" for run in line.iter("{*}t")) for line in diagram.iter("{*}p"))
                writer.paragraph("\n".join(lines))
        if slide.has_notes_slide and slide.notes_slide.notes_text_frame is not None:
            writer.place = f"slide {number}, notes"
            writer.paragraph(_text(slide.notes_slide.notes_text_frame))
    return writer.content()


def _write_shapes(writer: Writer, shapes: Iterable[Any]) -> None:
    for shape in shapes:
        if isinstance(shape, GroupShape):
            _write_shapes(writer, shape.shapes)
        elif shape.is_placeholder and shape.placeholder_format.type in _FURNITURE:
            continue
        elif shape.has_text_frame:
            writer.paragraph(_text(shape.text_frame))
        elif getattr(shape, "has_table", False):
            writer.table(_grid(shape.table))
        elif getattr(shape, "has_chart", False):
            _write_chart(writer, shape.chart)


def _text(frame: Any) -> str:
    return "\n".join("  " * paragraph.level + paragraph.text.replace("\v", " ") for paragraph in frame.paragraphs)


def _grid(table: Any) -> list[list[str]]:
    grid = [[cell.text for cell in row.cells] for row in table.rows]
    for top, row in enumerate(table.rows):
        for left, cell in enumerate(row.cells):
            if cell.is_merge_origin:
                for spanned in grid[top : top + cell.span_height]:
                    spanned[left : left + cell.span_width] = [cell.text] + [Merged(cell.text)] * (cell.span_width - 1)
    return grid


def _write_chart(writer: Writer, chart: Any) -> None:
    title = chart.chart_title.text_frame.text if chart.has_title else ""
    writer.paragraph(title)
    try:
        grids = [list(_plot_rows(plot)) for plot in chart.plots]
    except (NotImplementedError, ValueError):  # python-pptx does not know every type of chart.
        return
    for grid in grids:
        writer.table(grid, caption=title, headed=True)


def _plot_rows(plot: Any) -> Iterator[list[str]]:
    series = list(plot.series)
    yield ["", *(one.name for one in series)]
    for label, *values in zip(plot.categories, *(one.values for one in series), strict=False):
        yield [str(label), *map(shown, values)]
