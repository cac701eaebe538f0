import struct

import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from ingest import limits
from qa.errors import ReadError

WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:v="urn:schemas-microsoft-com:vml"'
ODF = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "text", "table"))


def paragraph(text, more=""):
    return f"<w:p><w:r><w:t>{text}</w:t>{more}</w:r></w:p>"


def test_word_gives_headings_tables_text_boxes_notes_and_footers(reading, archive):
    rows = (("Item", "Price"), ("Tea", "3"))
    table = "".join("<w:tr>" + "".join(f"<w:tc>{paragraph(c)}</w:tc>" for c in row) + "</w:tr>" for row in rows)
    boxed = f"<w:txbxContent>{paragraph('Boxed.')}</w:txbxContent>"
    box = f"<w:pict><v:shape><v:textbox>{boxed}</v:textbox></v:shape></w:pict>"
    note = f'<w:footnote w:id="2">{paragraph("Not Sundays.")}</w:footnote>'
    body = (
        '<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr><w:r><w:t>Menu</w:t></w:r></w:p>'
        + paragraph("Served daily.", '<w:footnoteReference w:id="2"/>' + box)
        + f"<w:tbl>{table}</w:tbl>"
    )
    members = {
        "word/document.xml": f"<w:document {WORD}><w:body>{body}</w:body></w:document>",
        "word/footnotes.xml": f"<w:footnotes {WORD}>{note}</w:footnotes>",
        "word/footer1.xml": f"<w:ftr {WORD}>{paragraph('Ref. AB-7')}{paragraph('Page 1 of 2')}</w:ftr>",
    }
    result = reading(archive("a.docx", members))
    assert result.texts() == ["Menu", "Served daily.[1]", "Boxed.", "Tea | 3", "1. Not Sundays.", "Ref. AB-7"]
    assert (result.texts("heading"), result.records) == (["Menu"], [{"Item": "Tea", "Price": "3"}])


def test_opendocument_text_gives_headings_lists_notes_and_tables(reading, archive):
    rows = (("Item", "Price"), ("Tea", "3"))
    cell = "<table:table-cell><text:p>{}</text:p></table:table-cell>".format
    table = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    body = (
        '<text:h text:outline-level="2">Menu</text:h><text:p>Served<text:s/>daily<text:note><text:note-citation>1'
        "</text:note-citation><text:note-body><text:p>Not Sundays</text:p></text:note-body></text:note>.</text:p>"
        f"<text:list><text:list-item><text:p>Hot</text:p></text:list-item></text:list><table:table>{table}</table:table>"
    )
    body = f"<office:body><office:text>{body}</office:text></office:body>"
    content = f"<office:document-content {ODF}>{body}</office:document-content>"
    result = reading(archive("a.odt", {"content.xml": content}))
    assert result.texts() == ["Menu", "Served daily [Not Sundays].", "- Hot", "Tea | 3"]
    assert (result.texts(level=2), result.records) == (["Menu"], [{"Item": "Tea", "Price": "3"}])


def test_slides_are_cited_by_number_with_their_notes_groups_and_charts(reading, tmp_path):
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[6])
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Sales"
    slide.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "Up again."
    data = CategoryChartData()
    data.categories = ["North"]
    data.add_series("Units", [12.0])
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 9, 9, data)
    slide.notes_slide.notes_text_frame.text = "Thank Ann."
    deck.save(tmp_path / "a.pptx")
    result = reading("a.pptx")
    assert result.texts(place="slide 2") == ["Sales", "Up again.", "North | 12"]
    assert result.records == [{"": "North", "Units": "12"}]
    assert result.texts(place="slide 2, notes") == ["Thank Ann."]


def test_rtf_gives_its_code_page_and_its_tables(reading):
    result = reading(
        "a.rtf",
        r"{\rtf1\ansi\ansicpg1250 Prosz\'ea a|b \u-10179?\u-8704?.\par\trowd\pard\intbl Item\cell Price\cell\row"
        r"\trowd\pard\intbl Green\par tea\cell 3\cell\row\pard Done.\par}",
    )
    assert result.texts() == ["Proszę a|b 😀.", "Green tea | 3", "Done."]
    assert result.records == [{"Item": "Green tea", "Price": "3"}]


def test_an_rtf_file_that_is_cut_short_is_refused(reading):
    with pytest.raises(ReadError, match="cut short"):
        reading("a.rtf", r"{\rtf1 Half a sen")


def encrypted_package():
    """The smallest OLE file with the stream that Office writes for a document with a password."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF

    def entry(name, kind, child):
        return struct.pack(
            "<64sHBB3I36xIQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, free, free, child, end, 0
        )

    signature = bytes.fromhex("d0cf11e0a1b11ae1")
    header = struct.pack("<8s16x5H6x10I", signature, 62, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, end, 0, end, 0, 0)
    table = struct.pack("<2I", 0xFFFFFFFD, end)
    directory = entry("Root Entry", 5, 1) + entry("EncryptedPackage", 2, free)
    return header.ljust(512, b"\xff") + table.ljust(512, b"\xff") + directory.ljust(512, b"\0")


@pytest.mark.parametrize("name", ["a.docx", "a.xlsx", "a.pptx"])
def test_a_locked_office_file_says_that_it_needs_a_password(reading, name):
    with pytest.raises(ReadError, match="needs a password"):
        reading(name, encrypted_package())


@pytest.mark.parametrize("name", ["a.odt", "a.ods"])
def test_a_locked_opendocument_file_says_that_it_needs_a_password(reading, archive, name):
    with pytest.raises(ReadError, match="needs a password"):
        reading(archive(name, {"META-INF/manifest.xml": "<manifest><encryption-data/></manifest>"}))


@pytest.mark.parametrize("name", ["a.docx", "a.xlsx", "a.pptx", "a.odt", "a.epub"])
def test_an_archive_that_unpacks_past_the_limit_is_refused(reading, archive, monkeypatch, name):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.MEGABYTE)
    with pytest.raises(ReadError, match="unpacks to over the limit of 1 MB"):
        reading(archive(name, {"content.xml": " " * 2 * limits.MEGABYTE}))


def opendocument(body, head=""):
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("style", "drawing"))
    body = f"<office:body><office:text>{body}</office:text></office:body>"
    return {"content.xml": f"<office:document-content {ODF} {spaces}>{head}{body}</office:document-content>"}


@pytest.mark.parametrize("font", ['font-name="Symbol2"', 'font-family="&apos;Symbol&apos;"'])
def test_an_opendocument_font_is_known_by_its_family(reading, archive, font):
    head = '<style:font-face name="Symbol2" font-family="Symbol"/>'
    head += f'<style:style name="T" family="text"><style:text-properties {font}/></style:style>'
    members = opendocument('<text:p>5 <text:span style-name="T">m</text:span>g</text:p>', head)
    assert reading(archive("a.odt", members)).text == "5 μg"


def test_an_opendocument_chart_has_dates_and_gaps(reading, archive):
    cell = '<table:table-cell value="{0}"><text:p>{0}</text:p></table:table-cell>'.format
    rows = (("Day", "In", "Out"), (45296, 7, "NaN"))
    table = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    chart = f'<chart><axis axis-type="date"/><table:table>{table}</table:table></chart>'
    members = opendocument(f"<text:p><drawing:object>{chart}</drawing:object></text:p>")
    assert reading(archive("a.odt", members)).records == [{"Day": "2024-01-05", "In": "7"}]


@pytest.mark.parametrize(
    ("series", "stacked", "figures"),
    [("", "false", ["25.6%", "-20%"]), ("", "true", ["0.256", "-0.2"]), ("Cost", "true", ["$0.256", "-$0.20"])],
)
def test_an_opendocument_chart_has_the_unit_of_its_series_or_axis(reading, archive, series, stacked, figures):
    cell = '<table:table-cell value="{0}"><text:p>{0}</text:p></table:table-cell>'.format
    rows = (("Site", "Share", "Boats"), ("Quay", 0.256, 3), ("Pier", -0.2, 4))
    table = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    chart = f"""
        <percentage-style name="N1"><number decimal-places="0"/><text>%</text></percentage-style>
        <currency-style name="N2"><currency-symbol>$</currency-symbol><number decimal-places="2"/></currency-style>
        <style name="Axis" data-style-name="N1"/><style name="Cost" data-style-name="N2"/>
        <style name="Plot"><chart-properties percentage="{stacked}"/></style>
        <chart><plot-area style-name="Plot"><axis name="primary-y" style-name="Axis"/>
        <series style-name="{series}" values-cell-range-address="local-table.$B$2:.$B$3"/>
        <series attached-axis="secondary-y" values-cell-range-address="local-table.$C$2:.$C$3"/>
        </plot-area><table:table>{table}</table:table></chart>"""
    members = opendocument(f"<text:p><drawing:object>{chart}</drawing:object></text:p>")
    records = reading(archive("a.odt", members)).records
    assert [(each["Share"], each["Boats"]) for each in records] == list(zip(figures, "34", strict=True))


def test_opendocument_slides_are_read_by_position(reading, archive):
    box = '<drawing:frame x="{}" y="{}" width="4cm" height="1cm"><text:p>{}</text:p></drawing:frame>'.format
    boxes = box("0cm", "1in", "Fuel") + box("0cm", "0cm", "Rent") + box("5cm", "0cm", 7) + box("50mm", "25mm", 8)
    members = opendocument(f"<drawing:page><drawing:g>{boxes}</drawing:g></drawing:page>")
    members["content.xml"] = members["content.xml"].replace("office:text", "office:presentation")
    assert reading(archive("a.odp", members)).text.split() == ["Rent", "7", "Fuel", "8"]
