"""Spreadsheets: every sheet, with each cell as it is shown."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ingest.content import Content
from ingest.formats.characters import one_line
from ingest.formats.container import open_container, refuse_encrypted
from ingest.formats.office.package import Member
from ingest.formats.runs import comment
from ingest.formats.workbooks import ods, xlsx
from ingest.formats.workbooks.sheet import Sheet, address
from ingest.formats.writer import Writer
from qa.errors import ReadError

_NOT_CALCULATED = "[not calculated]"
_UNAPPLIED = "is read without its conditional formats, which may strike out cells or show their figures otherwise"
_LONGEST_LABEL = 80
_SIGNATURES = (b"PK", b"\xd0\xcf", b"\x09\x00", b"\x09\x02", b"\x09\x04", b"\x09\x08")
"""Of an archive, an OLE file, and the bare records of Excel 2 to 5."""


def read(path: Path) -> Content:
    """Goes by the contents, since many programs export a workbook of another kind, a web page or text as .xls."""
    refuse_encrypted(path)
    with path.open("rb") as file:
        opening = file.read(4096)
    if path.suffix.lower() == ".xls" and not opening.startswith(_SIGNATURES):
        return _export(path, opening)
    writer, problems = Writer(), []
    for sheet in _zipped(path) if opening.startswith(b"PK") else _binary(path):
        if sheet.uncalculated:
            problems.append(_mark_uncalculated(sheet))
        if sheet.has_unapplied_rules:
            problems.append(f"sheet {one_line(sheet.name)} {_UNAPPLIED}")
        _write(writer, sheet)
    return replace(writer.content(), problems=tuple(problems))


def _export(path: Path, opening: bytes) -> Content:
    opening = opening.replace(b"\0", b"").lower()
    if any(tag in opening for tag in (b"<html", b"<table")) and b"<workbook" not in opening:
        from ingest.formats import web

        return web.read(path)
    if b"\t" in opening and b"<?xml" not in opening:
        from ingest.formats import delimited

        return delimited.read(path)
    raise ReadError("it is damaged, or not really a .xls file; save it as .xlsx")


def _binary(path: Path) -> Iterator[Sheet]:
    from ingest.formats.workbooks import xls

    return xls.sheets(path)


def _zipped(path: Path) -> Iterator[Sheet]:
    with open_container(path) as archive:
        part = Member(archive).by_kind("officeDocument")
        if part is None and "content.xml" in archive.namelist():
            yield from ods.sheets(archive)
        elif part and part.name.endswith(".bin"):
            from ingest.formats.workbooks import xlsb

            yield from xlsb.sheets(part)
        else:
            yield from xlsx.sheets(part or Member(archive, "xl/workbook.xml"), path)


def _mark_uncalculated(sheet: Sheet) -> str:
    for row, column in sheet.uncalculated:
        sheet.put(row, column, _NOT_CALCULATED)
    return (
        f"sheet {one_line(sheet.name)} was saved without the results of {len(sheet.uncalculated):,} formula(s), from "
        f"cell {address(*min(sheet.uncalculated))} on; open it in a spreadsheet program and save it again"
    )


def _write(writer: Writer, sheet: Sheet) -> None:
    if not (sheet.rows or sheet.comments or any(sheet.text_boxes)):
        return
    place = writer.place = f"sheet {one_line(sheet.name)}"
    writer.heading(sheet.name)
    grid = sheet.grid()
    writer.table(grid.values(), numbers=grid, place=f"{place}, row {{row}}")
    for text in sheet.text_boxes:
        writer.paragraph(text)
    for (row, column), remarks in sorted(sheet.comments.items()):
        # The row's first cell and the cell's own text say what the comment is about.
        about = dict.fromkeys([next(filter(None, grid.get(row + 1, ())), ""), sheet.get(row, column)])
        subject = " | ".join(cell[:_LONGEST_LABEL] for cell in about if cell)
        writer.place = f"{place}, cell {address(row, column)}"
        for text, author in remarks:
            writer.paragraph(comment(text.removeprefix(f"{author}:"), author, subject))
