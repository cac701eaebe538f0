"""The parts that XLSX and XLSB files have in common: relationships, threaded comments, text boxes and check boxes."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

from ingest.formats.characters import one_line
from ingest.formats.container import xml_member
from ingest.formats.runs import Position, Run, check_box, comment, joined
from ingest.formats.workbooks.sheet import Sheet

_ROW_PIXELS = 20


class Part(NamedTuple):
    kind: str
    """The last word of its relationship's type, such as "worksheet"."""
    name: str


class Package:
    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        self._names = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
        found = [*self.related("", "officeDocument"), self._names.get("xl/workbook.xml", "")]
        self.workbook = found[0]
        """The name of the main part, or "" if there is none."""

    def parts(self, source: str) -> dict[str, Part]:
        """The parts that one refers to, by the identifier of the relationship."""
        folder, name = posixpath.split(source.replace("\\", "/"))
        listing = self._names.get(posixpath.join(folder, "_rels", f"{name}.rels").lower())
        found = {}
        for link in xml_member(self.archive, listing) if listing else ():
            target = posixpath.normpath(posixpath.join("/", folder, unquote(link.get("Target", "")).replace("\\", "/")))
            if member := self._names.get(target.lstrip("/").lower()):
                found[link.get("Id", "")] = Part(link.get("Type", "").rpartition("/")[2], member)
        return found

    def related(self, source: str, kind: str) -> list[str]:
        return [part.name for part in self.parts(source).values() if part.kind == kind]

    def elements(self, source: str, kind: str, tag: str) -> Iterator[etree._Element]:
        """The elements of a name in the related parts of a kind."""
        for name in self.related(source, kind):
            yield from xml_member(self.archive, name).iter(f"{{*}}{tag}")

    def add_overlays(self, sheet: Sheet, source: str) -> None:
        """Adds what lies over a sheet's cells. A thread replaces the note that stands in for it."""
        threads: defaultdict[tuple[int, int], list[str]] = defaultdict(list)
        if remarks := list(self.elements(source, "threadedComment", "threadedComment")):
            people = {one.get("id"): one.get("displayName", "") for one in self.elements(self.workbook, "person", "*")}
            for remark in remarks:
                text = comment(remark.findtext("{*}text", ""), people.get(remark.get("personId"), ""))
                threads[position(remark.get("ref", "A1"))].append(text)
        sheet.comments |= {cell: " ".join(texts) for cell, texts in threads.items()}
        boxes = (box for box in self.elements(source, "drawing", "txBody") if not _is_hidden(box))
        sheet.text_boxes += ("\n".join(joined(_runs(line)) for line in box.iter("{*}p")) for box in boxes)
        for name in self.related(source, "vmlDrawing"):
            # Excel leaves <br> unclosed in these parts.
            markup = re.sub(rb"<br\b[^>]*>", b" ", self.archive.read(name))
            root = etree.fromstring(markup or b"<xml/>", etree.XMLParser(resolve_entities=False, recover=True))
            for control in root.iter("{*}ClientData") if root is not None else ():
                _add_check_box(sheet, control)


def position(reference: str) -> tuple[int, int]:
    """The row and column of "B12", from 0."""
    letters = reference.rstrip("0123456789")
    return int(reference[len(letters) :] or 1) - 1, column_of(letters)


@cache
def column_of(letters: str) -> int:
    column = 0
    for letter in letters.replace("$", "").upper():
        column = 26 * column + ord(letter) - ord("A") + 1
    return column - 1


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
