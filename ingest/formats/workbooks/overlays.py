"""What lies over the cells of an XLSX or XLSB sheet: threaded comments, text boxes and check boxes."""

import re
from collections import defaultdict
from collections.abc import Iterator

from lxml import etree

from ingest.formats.characters import one_line
from ingest.formats.office.package import Member
from ingest.formats.runs import Position, Run, check_box, joined
from ingest.formats.workbooks.sheet import Comment, Sheet, position
from qa.errors import ReadError

_ROW_PIXELS = 20


def add_overlays(sheet: Sheet, part: Member, workbook: Member) -> None:
    """A thread replaces the note that stands in for it."""
    threads: defaultdict[tuple[int, int], list[Comment]] = defaultdict(list)
    people = {one.get("id"): one.get("displayName", "") for one in elements(workbook, "person", "person")}
    for remark in elements(part, "threadedComment", "threadedComment"):
        author = people.get(remark.get("personId"), "")
        threads[position(remark.get("ref", "A1"))].append(Comment(remark.findtext("{*}text", ""), author))
    sheet.comments |= threads
    boxes = (box for box in elements(part, "drawing", "txBody") if not _is_hidden(box))
    sheet.text_boxes += ("\n".join(joined(_runs(line)) for line in box.iter("{*}p")) for box in boxes)
    if controls := part.by_kind("vmlDrawing"):
        # Excel leaves <br> unclosed in these parts.
        markup = re.sub(rb"<br\b[^>]*>", b" ", part.archive.read(controls.name))
        root = etree.fromstring(markup or b"<xml/>", etree.XMLParser(resolve_entities=False, recover=True))
        for control in root.iter("{*}ClientData") if root is not None else ():
            _add_check_box(sheet, control)


def sheet_part(workbook: Member, link: str) -> Member:
    if part := workbook.by_id(link):
        return part
    raise ReadError("it is damaged: one of its sheets is missing")


def elements(source: Member, kind: str, tag: str) -> Iterator[etree._Element]:
    """The elements of a name in the related part of a kind, if there is one."""
    part = source.by_kind(kind)
    return part.root.iter(f"{{*}}{tag}") if part else iter(())


def _is_hidden(box: etree._Element) -> bool:
    """The shape behind a check box is, and repeats its label."""
    shape = box.getparent()
    return shape is not None and shape.find("*/{*}cNvPr[@hidden='1']") is not None


def _runs(paragraph: etree._Element) -> Iterator[Run]:
    for run in paragraph.iter("{*}r", "{*}fld", "{*}br"):
        style = next((dict(one.items()) for one in run.iter("{*}rPr")), {})
        baseline = style.get("baseline", "0").rstrip("%")
        shift: Position = "" if not float(baseline) else "sub" if baseline[0] == "-" else "super"
        yield Run(run.findtext("{*}t", "\n"), shift, style.get("strike", "noStrike") != "noStrike")


def _add_check_box(sheet: Sheet, control: etree._Element) -> None:
    """Writes it into the cell that it lies on."""
    anchor, shape = re.findall(r"\d+", control.findtext("{*}Anchor", "")), control.getparent()
    if control.get("ObjectType") not in ("Checkbox", "Radio") or len(anchor) != 8 or shape is None:
        return
    column, _, top, below_top, _, _, bottom, below_bottom = map(int, anchor)
    row = int((top + bottom + (min(below_top, _ROW_PIXELS) + min(below_bottom, _ROW_PIXELS)) / _ROW_PIXELS) / 2)
    label = "".join(text for box in shape.iter("{*}textbox") for text in box.itertext())
    ticked = control.findtext("{*}Checked", "0").strip() != "0"
    sheet.put(row, column, one_line(f"{sheet.get(row, column)} {check_box(ticked)} {label}"))
