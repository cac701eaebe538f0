"""Reads the paragraphs, lists, tables and drawings that OpenDocument texts and slides are both made of."""

import posixpath
from dataclasses import dataclass, field, replace
from zipfile import ZipFile

from ingest import limits
from ingest.formats.container import xml_member
from ingest.formats.elements import Element, attribute, integer, name, outermost
from ingest.formats.equations import mathml_equation
from ingest.formats.flow import Cell, Comment, Part, Table, as_line, leaves
from ingest.formats.numbering import ListCounter
from ingest.formats.office.odf_chart import show_values
from ingest.formats.office.odf_styles import Styles
from ingest.formats.office.story import BODY_TEXT, Form, Look, Story
from ingest.formats.runs import check_box
from qa.errors import ReadError

Applied = tuple[tuple[str, str], ...]
"""The styles around some text, each a family and a name, from the outermost."""

_UNREAD = {
    "tracked-changes",
    "table-of-content",
    "forms",
    "notes",
    "binary-data",
    "title",
    "desc",
    "index-title-template",
}
_UNREAD_INLINE = {"number", "ruby-text", "script"}
_PRESENTATION_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:presentation:1.0}style-name"
_CHARACTERS = {"s": " ", "tab": "\t", "line-break": "\n"}


@dataclass
class _List:
    style: str
    counter: ListCounter = field(default_factory=ListCounter)
    depth: int = 0
    waiting: Element | None = None
    """The item whose first paragraph is yet to come."""


class TextReader:
    def __init__(self, archive: ZipFile, root: Element, styles: Styles, margin: bool = False) -> None:
        self._archive, self._styles, self._margin = archive, styles, margin
        self._controls = {attribute(each, "id"): each for form in root.iter("{*}form") for each in form}
        self._deletions = {attribute(each.getparent(), "id") for each in root.iter("{*}deletion")}
        self._open_deletions: set[str] = set()
        self._counters: dict[tuple[str, str], ListCounter] = {}
        """The latest list of each style, and the lists that have an id."""
        self._repeats = 0

    def parts(self, element: Element, applied: Applied = (), within: _List | None = None) -> list[Part]:
        """What a block, or anything that holds blocks, shows."""
        kind = name(element)
        if kind in _UNREAD or attribute(element, "display") == "none" or attribute(element, "is-hidden") == "true":
            return []
        match kind:
            case "p" | "h":
                return self._paragraph(element, applied, within)
            case "list" | "numbered-paragraph":
                return self._list(element, applied, within)
            case "table":
                return [Table([row for each in outermost(element, "table-row") for row in self._rows(each, applied)])]
            case "annotation":
                text = as_line(part for child in element for part in self.parts(child))
                return [Comment(text, element.findtext("{*}creator") or "")]
            case "change-start" | "change-end":
                self._track(element)
            case "object" | "control":
                story = Story()
                self._drawing(element, story, applied)
                return story.take()
        if "drawing:" in str(element.tag):
            family = "presentation" if _PRESENTATION_STYLE in element.attrib else "graphic"
            applied, within = (*applied, (family, attribute(element, "style-name"))), None
        return [part for child in element for part in self.parts(child, applied, within)]

    def _list(self, element: Element, applied: Applied, outer: _List | None) -> list[Part]:
        style = attribute(element, "style-name") or (outer.style if outer else "")
        first = next(element.iter("{*}p", "{*}h"), None)
        style = style or self._styles.list_of(attribute(first, "style-name")) or ""
        if outer:
            within = _List(style, outer.counter, outer.depth + 1)
        else:
            within = _List(style, self._counter(element, style), min(max(integer(element, "level"), 1), 10) - 1)
        parts: list[Part] = []
        for item in element if name(element) == "list" else [element]:
            within.waiting = None if name(item) == "list-header" else item
            parts += (part for child in item for part in self.parts(child, applied, within))
        return parts

    def _counter(self, element: Element, style: str) -> ListCounter:
        """That of the list which this one continues, or a new one."""
        continued = attribute(element, "continue-list") or attribute(element, "list-id")
        resumes = attribute(element, "continue-numbering") == "true" or style == self._styles.outline
        key = ("id", continued) if continued else ("style", style)
        counter = self._counters.setdefault(key, ListCounter()) if continued or resumes else ListCounter()
        self._counters["style", style] = self._counters["id", attribute(element, "id")] = counter
        return counter

    def _paragraph(self, element: Element, applied: Applied, within: _List | None) -> list[Part]:
        if any(attribute(mark, "is-hidden") == "true" for mark in element.iterchildren("{*}hidden-paragraph")):
            return []
        style = attribute(element, "style-name")
        outline = integer(element, "outline-level", 1) if name(element) == "h" else 0
        if outline and not within and self._styles.list_of(style) in (None, self._styles.outline):
            counter = self._counters.setdefault(("style", self._styles.outline), ListCounter())
            within = _List(self._styles.outline, counter, min(outline, 10) - 1, element)
        label, depth = "", 0
        if within and (item := within.waiting) is not None and attribute(element, "is-list-header") != "true":
            levels, within.waiting = self._styles.levels(attribute(item, "style-override") or within.style), None
            restart = integer(item, "start-value") if attribute(item, "start-value") else None
            label, depth = within.counter.label(levels, within.depth, restart), within.depth
        story = Story(self._margin)
        self._inline(element, story, (*applied, ("paragraph", style)))
        story.end_paragraph(
            "title" if self._styles.is_title(style) else "", outline - 1 if outline else BODY_TEXT, label, depth
        )
        return story.take()

    def _inline(self, element: Element, story: Story, applied: Applied) -> None:
        story.write((element.text or "").replace("\n", " "), self._look(applied))
        for child in element:
            look = self._look(applied)
            match kind := name(child):
                case "span" | "a" if "drawing:" not in str(child.tag):
                    self._inline(child, story, (*applied, ("text", attribute(child, "style-name"))))
                case "note":  # In brackets where it is called, so that its sentence stays whole.
                    parts = [part for body in child.iterfind("{*}note-body") for part in self.parts(body)]
                    story.write(f" [{as_line(parts)}]", Look(look.gone, bold=True))
                    story.anchor(part for part in leaves(parts) if isinstance(part, Comment))
                case "annotation":
                    story.anchor([] if self._open_deletions else self.parts(child))
                case "change-start" | "change-end":
                    self._track(child)
                case "page-number" | "page-count":
                    story.write_field("PAGE", child.text or "", look)
                case "fieldmark" if "FORM" in (code := attribute(child, "type").rpartition(".")[2]):
                    story.write_field(code, "", look, _form(child))
                case "hidden-text" if attribute(child, "is-hidden") == "true":
                    pass
                case _ if kind in _CHARACTERS:
                    story.write(_CHARACTERS[kind], look)
                case _ if "drawing:" in str(child.tag):
                    if not look.gone:
                        self._drawing(child, story, ())
                case _ if kind not in _UNREAD_INLINE:
                    self._inline(child, story, applied)
            story.write((child.tail or "").replace("\n", " "), self._look(applied))

    def _drawing(self, element: Element, story: Story, applied: Applied) -> None:
        """A form's control or a formula stands in its line. Anything else comes after the paragraph."""
        held = element if name(element) == "object" else element.find("{*}object")
        if name(element) == "control":
            story.write(_control_text(self._controls.get(attribute(element, "control"))), Look())
        elif held is None:
            story.anchor(self.parts(element, applied))
        else:
            member = posixpath.normpath(posixpath.join(attribute(held, "href"), "content.xml"))
            stored = attribute(held, "href") and member in self._archive.NameToInfo
            root = xml_member(self._archive, member) if stored else held
            if (formula := next(root.iter("{*}math"), None)) is not None:
                story.write(mathml_equation(formula), Look())
            else:  # A chart or a sheet.
                title = "; ".join(line.text or "" for line in root.iterfind(".//{*}chart//{*}title/{*}p"))
                show_values(root)
                tables = (part for table in outermost(root, "table") for part in self.parts(table))
                story.anchor(replace(table, caption=title) for table in tables if isinstance(table, Table))

    def _rows(self, row: Element, applied: Applied) -> list[list[Cell]]:
        header = any(name(parent) == "table-header-rows" for parent in row.iterancestors())
        cells: list[Cell] = []
        gap = 0
        for element in row.iterchildren("{*}table-cell"):
            parts = self.parts(element, (*applied, ("table-cell", attribute(element, "style-name"))))
            across, down = (integer(element, f"number-{side}-spanned", 1) for side in ("columns", "rows"))
            cell, count = Cell(parts, across, down, header=header), integer(element, "number-columns-repeated", 1)
            if not parts and count > 1:
                gap += count  # It may run to the edge of a sheet.
                continue
            self._repeat(gap + count)
            cells += [Cell(header=header)] * gap + [cell] * count
            gap = 0
        count = integer(row, "number-rows-repeated", 1) if any(cell.parts for cell in cells) else 1
        self._repeat((count - 1) * len(cells))
        return [cells] * count

    def _repeat(self, cells: int) -> None:
        self._repeats += max(cells, 0)
        if self._repeats > limits.CELLS:
            raise ReadError(f"it has tables of over {limits.CELLS:,} cells; split it")

    def _track(self, mark: Element) -> None:
        """Some programs leave deleted text in its place, between two marks."""
        if name(mark) == "change-end":
            self._open_deletions.discard(attribute(mark, "change-id"))
        elif attribute(mark, "change-id") in self._deletions:
            self._open_deletions.add(attribute(mark, "change-id"))

    def _look(self, applied: Applied) -> Look:
        return Look(gone=True) if self._open_deletions else self._styles.look(applied)


def _form(mark: Element) -> Form:
    settings = [(attribute(each, "name"), attribute(each, "value")) for each in mark]
    choices = [value for key, value in settings if key == "Dropdown_ListEntry"]
    chosen = dict(settings).get("Dropdown_Selected", "")
    return Form(int(chosen) if chosen.isdecimal() else ("Checkbox_Checked", "true") in settings, choices)


def _control_text(control: Element | None) -> str:
    if control is None or name(control) in ("button", "password", "hidden"):
        return ""
    if name(control) in ("checkbox", "radio"):
        state = attribute(control, "current-state") or attribute(control, "current-selected")
        return f"{check_box(state in ('checked', 'true'))} {attribute(control, 'label')}"
    chosen = [attribute(option, "label") for option in control if attribute(option, "current-selected") == "true"]
    return ", ".join(chosen) or attribute(control, "current-value") or attribute(control, "label")
