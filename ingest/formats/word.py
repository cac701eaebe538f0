"""Word documents, as they read with every tracked change accepted."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ingest.content import Content
from ingest.formats.container import open_container
from ingest.formats.elements import Element, alternative, attribute, children, integer, is_on, name, outermost
from ingest.formats.equations import office_equation
from ingest.formats.flow import Cell, Comment, Paragraph, Part, Table, as_line
from ingest.formats.office.graphics import graphic_parts
from ingest.formats.office.imported import imported
from ingest.formats.office.margins import Margins
from ingest.formats.office.package import Member
from ingest.formats.office.story import BODY_TEXT, Form, Look, Story
from ingest.formats.office.word_styles import NUMERALS, Numbering, Styles, flattened
from ingest.formats.runs import check_box
from qa.errors import ReadError

_MARGIN_PART = re.compile(r"word/(header|footer)\d*\.xml")
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_MERGES = ("hMerge", "vMerge")
_IS_FORMER = "ancestor::*[local-name() = 'sectPrChange']"


def read(path: Path) -> Content:
    with open_container(path) as archive:
        main = Member(archive).by_kind("officeDocument") or Member(archive, "word/document.xml")
        if (body := main.root.find("{*}body")) is None:
            raise ReadError(f"it is not really a {path.suffix} file")
        document = _Document(main)
        parts = _Reader(document, main).parts(body)
        unshown = _unshown_margins(main)
        for member in sorted(archive.namelist(), key=lambda member: ("footer" in member, member)):
            if (place := _MARGIN_PART.fullmatch(member)) and member not in unshown:
                margin = Member(archive, member)
                document.margins.add(place[1], _Reader(document, margin, margin=True).parts(margin.root))
    return replace(document.margins.around(parts), problems=tuple(document.problems))


def _unshown_margins(main: Member) -> set[str]:
    """Word keeps the header of first or even pages, with its old text, after they are told to have none."""
    settings = main.by_kind("settings")
    sections = list(main.root.iter("{*}sectPr"))
    shown = {
        "first": any(is_on(section.find("{*}titlePg")) for section in sections),
        "even": settings is None or is_on(settings.root.find("{*}evenAndOddHeaders")),
    }
    names: dict[bool, set[str]] = {False: set(), True: set()}
    for section in sections:
        for reference in section.iter("{*}headerReference", "{*}footerReference"):
            if member := main.by_id(attribute(reference, "id")):
                names[shown.get(attribute(reference, "type"), True)].add(member.name)
    return names[False] - names[True]


class _Document:
    """What a document's stories share."""

    def __init__(self, main: Member) -> None:
        styles, numbering = main.by_kind("styles"), main.by_kind("numbering")
        self.styles = Styles(styles.root if styles else None)
        self.numbering = Numbering(numbering.root if numbering else None, self.styles)
        self.margins = Margins()
        self.problems: list[str] = []
        self.remarks = {
            (f"{kind}Reference", attribute(remark, "id")): (member, remark)
            for kind in ("footnote", "endnote", "comment")
            if (member := main.by_kind(f"{kind}s"))
            for remark in member.root
        }
        """The notes and comments that have not been called yet."""
        self._settings = settings.root if (settings := main.by_kind("settings")) else None
        self._sections = (each for each in main.root.iter("{*}sectPr") if not each.xpath(_IS_FORMER))
        self.begin_section()

    def begin_section(self) -> None:
        """A section's properties stand at its end."""
        self.margins.begin_section()
        section = next(self._sections, None)
        for series, key, usual in (
            (self.margins.footnotes, "footnotePr", "decimal"),
            (self.margins.endnotes, "endnotePr", "lowerRoman"),
        ):
            given = children(children(self._settings).get(key)) | children(children(section).get(key))
            series.style = NUMERALS.get(attribute(given.get("numFmt"), "val", usual), "decimal")
            series.start = integer(given.get("numStart"), "val", 1)
            series.restarts = attribute(given.get("numRestart"), "val") == "eachSect"


class _Reader:
    """Reads one story."""

    def __init__(self, document: _Document, member: Member, margin: bool = False) -> None:
        self._document, self._member, self._margin = document, member, margin
        self._story = Story(margin)

    def parts(self, container: Element) -> list[Part]:
        parts: list[Part] = []
        for block in outermost(container, "p", "tbl", "altChunk", "oMathPara"):
            match name(block):
                case "p":
                    self._paragraph(block)
                case "tbl":
                    parts += self._story.take()
                    parts.append(self._table(block))
                case "oMathPara":
                    self._story.write(office_equation(block), Look())
                    self._story.end_paragraph()
                case _ if member := self._member.by_id(attribute(block, "id")):
                    parts += [*self._story.take(), content := imported(member)]
                    self._document.problems += content.problems
        return parts + self._story.take()

    def _table(self, table: Element) -> Table:
        rows = ((row, children(row.find("{*}trPr"))) for row in outermost(table, "tr"))
        return Table([self._row(row, settings) for row, settings in rows if "del" not in settings])

    def _row(self, row: Element, of_row: dict[str, Element]) -> list[Cell]:
        skipped, header = integer(of_row.get("gridBefore"), "val"), is_on(of_row.get("tblHeader"))
        cells = [Cell(columns=skipped)] if skipped > 0 else []
        for cell in outermost(row, "tc"):
            settings = children(cell.find("{*}tcPr"))
            across, down = (key in settings and attribute(settings[key], "val") != "restart" for key in _MERGES)
            columns = max(integer(settings.get("gridSpan"), "val"), 1)
            if across and cells:
                cells[-1] = replace(cells[-1], columns=cells[-1].columns + columns)
            else:
                parts = [] if "cellDel" in settings else self.parts(cell)
                cells.append(Cell(parts, columns, continues=down, header=header))
        return cells

    def _paragraph(self, paragraph: Element) -> None:
        styles, own = self._document.styles, flattened(paragraph.find("{*}pPr"))
        style = attribute(own.get("pStyle"), "val", styles.default)
        self._inline(paragraph, style, deleted=False)
        if "sectPr" in own:
            self._document.begin_section()
        mark = children(own.get("rPr"))
        is_drop_cap = attribute(own.get("framePr"), "dropCap", "none") != "none"
        if "del" in mark or "moveFrom" in mark or is_drop_cap:
            return  # What is left of it joins the next paragraph.
        if is_on((styles.properties(style, "rPr") | mark).get("vanish")) and not self._story.has_text:
            return
        properties = styles.properties(style, "pPr") | own
        outline = integer(properties.get("outlineLvl"), "val", BODY_TEXT)
        label, depth = self._document.numbering.label(properties, style)
        self._story.end_paragraph(styles.name(style), outline, label, depth)

    def _inline(self, container: Element | None, style: str, deleted: bool) -> None:
        for element in () if container is None else container:
            match name(element):
                case "r":
                    look = self._document.styles.look(element.find("{*}rPr"), style)
                    self._run(element, style, look._replace(gone=True) if deleted else look)
                case "pPr":
                    pass
                case "del" | "moveFrom":
                    self._inline(element, style, deleted=True)
                case "oMath" | "oMathPara":
                    self._story.write(office_equation(element), Look(gone=deleted))
                case "fldSimple":
                    self._story.begin_field(code=attribute(element, "instr"))
                    self._story.begin_result()
                    self._inline(element, style, deleted)
                    self._story.end_field(Look(gone=deleted))
                case "sdt":
                    self._control(element, style, deleted)
                case "AlternateContent":
                    self._inline(alternative(element), style, deleted)
                case _:
                    self._inline(element, style, deleted)

    def _control(self, control: Element, style: str, deleted: bool) -> None:
        """A check box may be drawn with any character, so its state is read."""
        box, content = control.find("{*}sdtPr/{*}checkbox"), control.find("{*}sdtContent")
        if box is None or content is None or len("".join(run.text or "" for run in content.iter("{*}t"))) > 1:
            self._inline(content, style, deleted)
        else:
            gone = deleted or content.find("{*}del") is not None
            gone = gone or self._document.styles.look(content.find("{*}r/{*}rPr"), style).gone
            self._story.write(check_box(is_on(box.find("{*}checked"))), Look(gone))

    def _run(self, run: Element | None, style: str, look: Look) -> None:
        story = self._story
        for element in () if run is None else run:
            match kind := name(element):
                case "t":
                    story.write((element.text or "").replace("\n", " "), look)
                case "rPr":
                    pass
                case "instrText" if story.fields and not story.fields[-1].in_result:
                    story.write(element.text or "", Look())
                case "fldChar":
                    self._field_mark(element, look)
                case "sym" if re.fullmatch("[0-9a-fA-F]{1,4}", code := attribute(element, "char")):
                    story.write(chr(int(code, 16)), look._replace(font=attribute(element, "font")))
                case "footnoteReference" | "endnoteReference" | "commentReference":
                    self._remark(element, look)
                case "AlternateContent":
                    self._run(alternative(element), style, look)
                case "ruby":
                    self._inline(element.find("{*}rubyBase"), style, look.gone)
                case "drawing" | "pict" | "object" if not look.gone:
                    story.anchor(self._drawn(element))
                    if program := attribute(element.find("{*}OLEObject"), "ProgID"):
                        story.write_field(f"EMBED {program}", "", look)
                case _ if kind in _CHARACTERS:
                    story.write(_CHARACTERS[kind], look)

    def _field_mark(self, mark: Element, look: Look) -> None:
        match attribute(mark, "fldCharType"):
            case "begin":
                self._story.begin_field(_form(children(mark.find("{*}ffData"))))
            case "separate":
                self._story.begin_result()
            case "end":
                self._story.end_field(look)

    def _remark(self, call: Element, look: Look) -> None:
        """A comment on struck-out words still shows, and may say why they are struck out."""
        kind, key = name(call), attribute(call, "id")
        if (kind, key) not in self._document.remarks or _is_deleted(call):
            return
        member, remark = self._document.remarks.pop((kind, key))
        parts = _Reader(self._document, member).parts(remark)
        if kind == "commentReference":
            self._story.anchor([Comment(as_line(parts), attribute(remark, "author"))])
        else:
            numbered = attribute(call, "customMarkFollows") not in ("1", "true", "on")
            mark = self._document.margins.note(parts, kind == "endnoteReference", numbered, look.gone)
            self._story.write(mark, Look(bold=True))

    def _drawn(self, drawing: Element) -> Iterator[Part]:
        """The text boxes, WordArt, charts and diagrams of a drawing, however they are grouped."""
        if attribute(drawing.find("*/{*}docPr"), "hidden") not in ("1", "true"):
            for element in outermost(drawing, "txbxContent", "textpath", "chart", "relIds"):
                if name(element) == "txbxContent":
                    yield from _Reader(self._document, self._member, self._margin).parts(element)
                elif name(element) == "textpath":
                    yield Paragraph(attribute(element, "string"))
                else:
                    yield from graphic_parts(element, self._member)


def _is_deleted(element: Element) -> bool:
    return next(element.iterancestors("{*}del", "{*}moveFrom"), None) is not None


def _form(data: dict[str, Element]) -> Form:
    if "ddList" in data:
        settings = children(data["ddList"])
        choices = [attribute(entry, "val") for entry in data["ddList"].iter("{*}listEntry")]
        return Form(integer(settings.get("result", settings.get("default")), "val"), choices)
    settings = children(data.get("checkBox"))
    return Form(is_on(settings.get("checked", settings.get("default"))))
