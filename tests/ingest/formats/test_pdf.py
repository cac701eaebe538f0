import io

import pypdfium2
import pytest
from PIL import Image, ImageChops

from ingest.formats.page_image import render
from qa.errors import ReadError

PROSE = [
    "The harbour bridge was opened to traffic after a long con-",
    "struction period, and the well-known arch is still a well-",
    "known sight from every ferry that crosses the water.",
]
JOINED = (
    "The harbour bridge was opened to traffic after a long construction period, and the well-known arch is still a "
    "well-known sight from every ferry that crosses the water."
)


def column(lines, x=72, y=200):
    return [(x, y + 12 * index, line) for index, line in enumerate(lines)]


def test_wrapped_lines_are_joined_and_only_breaking_hyphens_go(reading, pdf):
    result = reading(pdf(column(PROSE), [], column(["Second page."])))
    assert (result.texts(page=1), result.texts(page=3)) == ([JOINED], ["Second page."])


def test_larger_and_bold_lines_are_headings_and_list_items_keep_their_lines(reading, pdf):
    page = [
        (72, 150, "Bridges", 18),
        *column(PROSE),
        (72, 260, "Crossing", 10, "Helvetica-Bold"),
        *column(["1. Buy a ticket at the kiosk that stands beside the northern", "tower.", "2. Walk."], y=274),
        (72, 340, "walk --north", 10, "Courier"),
    ]
    result = reading(pdf(page))
    assert (result.texts(level=1), result.texts(level=2)) == (["Bridges"], ["Crossing"])
    assert (
        result.texts("paragraph")[1] == "1. Buy a ticket at the kiosk that stands beside the northern tower.\n2. Walk."
    )
    assert result.texts("code") == ["walk --north"]


def test_columns_drawn_across_the_page_are_read_down_each(reading, pdf):
    right = [
        "Ferries leave the quay at every full hour of the day",
        "and they return to it by the same route as before",
    ]
    right.append("unless the weather keeps all of them in the harbour.")
    page = [line for pair in zip(column(PROSE, x=40), column(right, x=340), strict=True) for line in pair]
    assert reading(pdf(page)).texts() == [JOINED, " ".join(right)]


def test_running_headers_and_page_numbers_go_but_facts_in_the_margin_stay(reading, pdf):
    pages = [
        [(72, 40, f"Annual report, page {n}"), (72, 70, f"Invoice {n * 37}"), *column(PROSE), (300, 760, str(n))]
        for n in (1, 2, 3)
    ]
    assert reading(pdf(*pages)).texts(page=2) == ["Invoice 74", JOINED]


@pytest.mark.parametrize("turned", [{}, {"page_entries": "/Rotate 90", "prefix": "0 1 -1 0 792 0 cm\n"}])
def test_a_table_without_borders_gives_rows_with_names(reading, pdf, turned):
    grid = [("Part", "Mass", "Finish"), ("Long bolt", "12", "zinc"), ("Nut", "", "brass"), ("Pin", "3", "steel")]
    page = [(72 + 120 * x, 300 + 14 * y, cell) for y, row in enumerate(grid) for x, cell in enumerate(row) if cell]
    result = reading(pdf(page, **turned))
    assert result.records[:2] == [
        {"Part": "Long bolt", "Mass": "12", "Finish": "zinc"},
        {"Part": "Nut", "Finish": "brass"},
    ]
    assert result.text.startswith("Part | Mass | Finish\nLong bolt | 12 | zinc\n")


def test_a_filled_form_field_is_read_with_its_name(reading, pdf):
    path = pdf(
        column(PROSE),
        extra=["<</Type/Annot/Subtype/Widget/FT/Tx/T(Surname)/V(Okafor)/Rect[72 72 200 90]>>"],
        page_entries="/Annots[3 0 R]",
        catalog_entries="/AcroForm<</Fields[3 0 R]>>",
    )
    assert reading(path).texts(page=1) == [JOINED, "Surname: Okafor"]


def test_a_locked_pdf_says_that_it_needs_a_password(reading, pdf):
    lock = f"<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>"
    with pytest.raises(ReadError, match="needs a password"):
        reading(pdf(column(PROSE), extra=[lock], trailer_entries="/Encrypt 3 0 R/ID[<01><01>]"))


def picture(path):
    with pypdfium2.PdfDocument(path) as document:
        return document[0].render(scale=1.5).to_pil().convert("RGB").crop((60, 250, 560, 400))


def test_one_scanned_page_among_typeset_ones_is_read(reading, pdf, tmp_path):
    picture(pdf(column(PROSE))).rotate(2, Image.Resampling.BICUBIC, fillcolor="white").save(
        tmp_path / "scan.pdf", resolution=400
    )
    with (
        pypdfium2.PdfDocument(pdf(column(["Typeset."]))) as mixed,
        pypdfium2.PdfDocument(tmp_path / "scan.pdf") as scan,
    ):
        mixed.import_pages(scan)
        mixed.save(tmp_path / "mixed.pdf")
    result = reading("mixed.pdf")
    assert (result.texts(page=1), result.texts(page=2)) == (["Typeset."], [JOINED])


def test_a_sideways_picture_is_read_and_has_no_page(reading, pdf, tmp_path):
    picture(pdf(column(PROSE))).rotate(90, expand=True).save(tmp_path / "a.png")
    assert reading("a.png").texts(page=None) == [JOINED]


def test_a_quote_is_marked_where_it_stands_despite_hyphenation(pdf):
    path = pdf([], [*column(PROSE), (72, 600, "Something else.")])
    plain, marked = (Image.open(io.BytesIO(render(path, 2, quote))) for quote in ("absent words", "long construction"))
    _, top, _, bottom = ImageChops.difference(plain, marked).getbbox()
    assert 185 < top * 792 / marked.height < 200 < 210 < bottom * 792 / marked.height < 220


def test_a_page_that_is_gone_cannot_be_shown(pdf):
    with pytest.raises(ReadError, match="no page 2"):
        render(pdf(column(PROSE)), 2, "bridge")
