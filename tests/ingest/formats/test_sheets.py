import datetime
import struct
import tracemalloc
import zipfile

import openpyxl
import pytest
import xlsxwriter
import xlwt
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.styles import Font

from ingest import limits
from qa.errors import ReadError

SHOWN = [{"Item": "Rent", "Price": "$1,200.00", "Area": "75 m^2"}, {"Item": "Fee", "Price": "$5.50"}]


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book, book.active


def rewrite(path, member, old, new):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    assert old in members[member]
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data.replace(old, new) if name == member else data)


@pytest.mark.parametrize("name", ["a.xlsx", "misnamed.xls"])
def test_every_sheet_is_read_with_its_title_and_header(reading, tmp_path, name):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Sales")
    for row in (["Report"], [], ["Day", "North"], [None, "Units", "Share"], [datetime.date(2024, 1, 5), 3.0, 0.07]):
        sheet.append([None, *row])
    sheet.merge_cells("B1:D1")
    sheet.merge_cells("C3:D3")
    sheet["D5"].number_format = "0%"
    book.save(tmp_path / name)
    result = reading(name)
    assert result.records == [{"Day": "2024-01-05", "North Units": "3", "North Share": "7%"}]
    assert (result.rows[0].place, result.rows[0].caption) == ("sheet Sales, row 5", "Report")


def test_xlsx_cells_are_read_as_shown(reading, tmp_path):
    struck, raised = InlineFont(strike=True), InlineFont(vertAlign="superscript")
    area = CellRichText(TextBlock(struck, "90"), "75 m", TextBlock(raised, "2"))
    book, sheet = workbook(["Item", "Price", "Area"], ["Rent", 1200, area], ["Fee", 5.5, 9])
    sheet["B2"].number_format = sheet["B3"].number_format = '"$"#,##0.00'
    sheet["C3"].font = Font(strike=True)
    sheet["B2"].comment = Comment("Ann:\nDue in May", "Ann")
    book.save(tmp_path / "a.xlsx")
    rewrite(tmp_path / "a.xlsx", "xl/styles.xml", b'family val="2"', b'family val="34"')
    result = reading("a.xlsx")
    assert result.records == SHOWN
    assert result.texts("paragraph", place="sheet Sheet, cell B2") == [
        "[Comment by Ann on “Rent | $1,200.00”: Due in May]"
    ]


def test_xls_cells_are_read_as_shown(reading, tmp_path):
    book = xlwt.Workbook()
    sheet, money = book.add_sheet("Costs"), xlwt.easyxf(num_format_str='"$"#,##0.00')
    for row, cells in enumerate((["Item", "Price", "Area"], ["Rent", 1200], ["Fee", 5.5])):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell, money)
    struck, raised = xlwt.easyfont("struck_out on"), xlwt.easyfont("escapement superscript")
    sheet.write_rich_text(1, 2, [("90", struck), ("75 m", xlwt.Font()), ("2", raised)])
    sheet.write(2, 2, 9, xlwt.easyxf("font: struck_out on"))
    book.save(tmp_path / "a.xls")
    assert reading("a.xls").records == SHOWN


def relationships(**targets):
    links = "".join(f'<Relationship Id="{kind}" Type="t/{kind}" Target="{name}"/>' for kind, name in targets.items())
    return f"<Relationships>{links}</Relationships>"


def test_xlsb_cells_are_read_as_shown(reading, archive):
    def record(kind, layout="", *values, tail=b""):
        data = struct.pack(f"<{layout}", *values) + tail
        return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(data)]) + data

    def wide(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    def row(number, *texts):
        return record(0, "I", number) + b"".join(record(6, "2I", at, 0, tail=wide(t)) for at, t in enumerate(texts))

    fonts = b"".join(record(43, "4H", 200, flags, 400, shift) for flags, shift in ((0, 0), (8, 0), (0, 1)))
    styles = b"".join(record(47, "3H", 0, code, font) for code, font in ((0, 0), (164, 0), (0, 1)))
    cells = (
        row(0, "Item", "Price", "Area"),
        row(1, "Rent") + record(5, "2Id", 1, 1, 1200) + record(7, "3I", 2, 0, 0),
        row(2, "Fee") + record(2, "3I", 1, 1, 550 << 2 | 3) + record(16, "Id", 2, 9),
    )
    members = {
        "_rels/.rels": relationships(officeDocument="xl/book.bin"),
        "xl/_rels/book.bin.rels": relationships(worksheet="a.bin", styles="styles.bin", sharedStrings="texts.bin"),
        "xl/book.bin": record(156, "2I", 0, 1, tail=wide("worksheet") + wide("Costs")),
        "xl/styles.bin": record(44, "H", 164, tail=wide('"$"#,##0.00')) + fonts + record(617) + styles,
        "xl/texts.bin": record(19, "B", 1, tail=wide("9075 m2") + struct.pack("<I6H", 3, 0, 1, 2, 0, 6, 2)),
        "xl/a.bin": b"".join(cells),
    }
    assert reading(archive("a.xlsb", members)).records == SHOWN


def ods(*rows):
    names = " ".join(
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text", "style")
    )
    styles = "".join(
        f'<style:style style:name="{name}" style:family="{family}">'
        f"<style:text-properties style:text-{setting}/></style:style>"
        for name, setting in (("struck", 'line-through-type="single"'), ("raised", 'position="super 58%"'))
        for family in ("text", "table-cell")
    )
    table = f'<office:body><office:spreadsheet><table:table table:name="Costs">{"".join(rows)}</table:table>'
    return {
        "content.xml": f"<office:document-content {names}><office:automatic-styles>{styles}</office:automatic-styles>"
        f"{table}</office:spreadsheet></office:body></office:document-content>"
    }


def ods_row(*cells, attributes=""):
    cells = (cell if cell.startswith("<table:") else ods_cell(cell) for cell in cells)
    return f"<table:table-row {attributes}>{''.join(cells)}</table:table-row>"


def ods_cell(text="", attributes="", before=""):
    return f"<table:table-cell {attributes}>{before}{text and f'<text:p>{text}</text:p>'}</table:table-cell>"


def test_ods_cells_are_read_as_shown(reading, archive):
    area = '<text:span text:style-name="struck">90</text:span>75 m<text:span text:style-name="raised">2</text:span>'
    note = "<office:annotation><text:p>Due in May</text:p></office:annotation>"
    members = ods(
        ods_row("Item", "Price", "Area"),
        ods_row("Rent", ods_cell("$1,200.00", 'office:value="1200"', note), area),
        ods_row(
            ods_cell("", 'table:number-columns-repeated="16384"'), attributes='table:number-rows-repeated="999997"'
        ),
        ods_row("Fee", "$5.50", ods_cell("9", 'table:style-name="struck"')),
    )
    result = reading(archive("a.ods", members))
    assert (result.records, result.rows[1].place) == (SHOWN, "sheet Costs, row 1000000")
    assert result.texts()[-1] == "[Comment on “Rent | $1,200.00”: Due in May]"


def test_an_ods_rule_that_may_strike_a_cell_is_reported(reading, archive):
    rule = '<style:style style:name="due" style:family="table-cell">'
    rule += '<style:map style:apply-style-name="struck"/></style:style>'
    content = ods(ods_row("Fee", ods_cell("9", 'table:style-name="due"')))["content.xml"]
    content = content.replace("</office:automatic-styles>", f"{rule}</office:automatic-styles>")
    assert "without its conditional formats" in reading(archive("a.ods", {"content.xml": content})).problems[0]


def test_a_filled_cell_repeated_past_the_limit_is_refused(reading, archive):
    row = ods_row(
        ods_cell("x", 'table:number-columns-repeated="16384"'), attributes='table:number-rows-repeated="999999"'
    )
    with pytest.raises(ReadError, match=f"over {limits.CELLS:,} cells"):
        reading(archive("a.ods", ods(row)))


def test_every_value_stands_under_its_own_column_in_the_text(reading, tmp_path):
    book, sheet = workbook(["Name", "Mon", "Tue", "Wed"], ["Ann", "Leave", None, "Office"], [None, None, "Closed"])
    sheet.merge_cells("B2:C2")
    book.save(tmp_path / "a.xlsx")
    assert reading("a.xlsx").texts("row") == ["Ann | Leave | Leave | Office", "|  | Closed"]


def test_formulas_without_results_are_calculated(reading, tmp_path):
    book, sheet = workbook(
        ["Item", "Count", "Total"],
        ["Rope", 3, "=B2*7"],
        ["Sail", 2, '=IF(B3>5,1,"few")'],
        ["Oar", -5, '=TEXT(B4,"0.0;(0.0)")'],
        ["Pin", "2.5", '=TEXT(B5,"0.00")&"/"&TEXT(Z9,"0")'],
    )
    sheet["C2"].number_format = "0.00"
    book.save(tmp_path / "a.xlsx")
    with xlsxwriter.Workbook(tmp_path / "zeros.xlsx") as other:  # It saves 0 as every result.
        sheet = other.add_worksheet()
        for index, row in enumerate((["Item", "Count", "Total"], ["Rope", 3, "=B2*7"])):
            sheet.write_row(index, 0, row)
    assert [record["Total"] for record in reading("a.xlsx").records] == ["21.00", "few", "(5.0)", "2.50/0"]
    assert reading("zeros.xlsx").records[0]["Total"] == "21"


@pytest.mark.parametrize("formula", ["=IFERROR(MYMACRO(B2),0)", "=C2+1", "=[1]Other!A1"])
def test_a_formula_that_cannot_be_calculated_is_marked_and_reported(reading, tmp_path, formula):
    workbook(["Item", "Count", "Total"], ["Rope", 3, formula])[0].save(tmp_path / "a.xlsx")
    result = reading("a.xlsx")
    assert result.records == [{"Item": "Rope", "Count": "3", "Total": "[not calculated]"}]
    assert "without the results of 1 formula(s), from cell C2" in result.problems[0]


def test_an_array_formula_without_results_fills_all_its_cells(reading, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for index, row in enumerate((["Item", "Count", "Twice"], ["Rope", 5], ["Sail", 7])):
            sheet.write_row(index, 0, row)
        sheet.write_array_formula("C2:C3", "{=B2:B3*2}")
    assert [record["Twice"] for record in reading("a.xlsx").records] == ["10", "14"]


def priced(tmp_path, *rules):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet("Costs")
        for index, row in enumerate((["Item", "Price", "State"], ["Rope", 900, "old"], ["Boat", 2_500_000, "new"])):
            sheet.write_row(index, 0, row)
        for cells, rule, look in rules:
            sheet.conditional_format(cells, rule | {"format": book.add_format(look)})
    return "a.xlsx"


STRIKE = {"font_strikeout": True}
IS_OLD = {"type": "formula", "criteria": '=$C2="old"'}


@pytest.mark.parametrize(
    ("rules", "prices"),
    [
        ([("B2:B1048576", IS_OLD, STRIKE)], [None, "2500000"]),
        ([("B2:B3", {"type": "cell", "criteria": ">", "value": 1e6}, {"num_format": '0.0,,"M"'})], ["900", "2.5M"]),
        ([("B2:B3", IS_OLD | {"stop_if_true": True}, {"bold": True}), ("B2:B3", IS_OLD, STRIKE)], ["900", "2500000"]),
    ],
    ids=["strike", "number format", "a rule that stops the rest"],
)
def test_conditional_formats_are_applied(reading, tmp_path, rules, prices):
    result = reading(priced(tmp_path, *rules))
    assert ([record.get("Price") for record in result.records], result.problems) == (prices, ())


@pytest.mark.parametrize("rule", [{"type": "top", "value": 1}, {"type": "formula", "criteria": "=ISSTALE(B2)"}])
def test_a_strike_whose_condition_cannot_be_tried_is_reported(reading, tmp_path, rule):
    (problem,) = reading(priced(tmp_path, ("B2:B3", rule, STRIKE))).problems
    assert problem.startswith("sheet Costs is read without its conditional formats")


def test_text_boxes_and_check_boxes_are_read(reading, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["Guest", "Ann"])
        sheet.write("B1", "Meal")
        sheet.insert_textbox("E5", "Doors open at six.")
        sheet.insert_button("B2", {"caption": "Fish"})
    ticked = b'ObjectType="Checkbox"><x:Checked>1</x:Checked>'
    rewrite(tmp_path / "a.xlsx", "xl/drawings/vmlDrawing1.vml", b'ObjectType="Button">', ticked)
    result = reading("a.xlsx")
    assert (result.records, result.texts()[-1]) == ([{"Guest": "Ann", "Meal": "☒ Fish"}], "Doors open at six.")


@pytest.mark.parametrize("stray", ["A1048576", "XFD1", "XFD3", "XFD1048576"])
def test_a_stray_cell_far_from_the_data_costs_nothing(reading, tmp_path, stray):
    book, sheet = workbook(["Item", "Price"], *([f"P{n}", n] for n in range(200)))
    sheet[stray] = "stray"
    book.save(tmp_path / "a.xlsx")
    tracemalloc.start()
    result = reading("a.xlsx")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (result.records[0], result.records[199]) == ({"Item": "P0", "Price": "0"}, {"Item": "P199", "Price": "199"})
    assert "stray" in result.text
    assert peak < 10 * limits.MEGABYTE


@pytest.mark.parametrize(
    "text", ["Item\tPrice\nTea\t3\n", "<table><tr><td>Item<td>Price<tr><td>Tea<td>3</table>"], ids=["text", "web page"]
)
def test_an_export_that_is_only_named_xls_is_read(reading, text):
    assert reading("a.xls", text).records == [{"Item": "Tea", "Price": "3"}]


def test_a_thread_of_comments_replaces_the_note_that_stands_in_for_it(reading, archive):
    thread = "".join(
        f'<threadedComment ref="A1" personId="p"><text>{text}</text></threadedComment>' for text in ("Why?", "Tax.")
    )
    members = {
        "xl/workbook.xml": '<workbook xmlns:r="r"><sheets><sheet name="A" r:id="worksheet"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": relationships(worksheet="a.xml", person="people.xml"),
        "xl/_rels/a.xml.rels": relationships(comments="notes.xml", threadedComment="threads.xml"),
        "xl/a.xml": "<worksheet><sheetData><row><c><v>7</v></c></row></sheetData></worksheet>",
        "xl/people.xml": '<people><person id="p" displayName="Ann"/></people>',
        "xl/notes.xml": '<comments><comment ref="A1"><text><t>[Threaded comment]</t></text></comment></comments>',
        "xl/threads.xml": f"<threads>{thread}</threads>",
    }
    assert reading(archive("a.xlsx", members)).texts("paragraph") == [
        "[Comment by Ann on “7”: Why?]",
        "[Comment by Ann on “7”: Tax.]",
    ]
