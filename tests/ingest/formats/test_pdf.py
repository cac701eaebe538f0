import io

import pypdfium2
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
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


def rule(left, y, right, bottom=None):
    return f"0.5 w {left} {792 - y} m {right} {792 - (bottom or y)} l S\n"


def typed(x, text):
    """In Courier, whose letters are 6 points wide."""
    return x, 200, text, 10, "Courier"


RENT = [typed(72, "The rent is 900750 euros.")]


@pytest.mark.parametrize(
    "strike",
    [
        {"prefix": rule(144, 197, 162)},
        {"prefix": "144 594.7 18 0.6 re f\n"},
        {"prefix": "0 1 -1 0 792 0 cm\n" + rule(144, 197, 162), "page_entries": "/Rotate 90"},
        {"extra": ["<</Subtype/StrikeOut/Rect[144 589 162 601]>>"], "page_entries": "/Annots[3 0 R]"},
    ],
    ids=["line", "thin box", "turned page", "annotation"],
)
def test_struck_out_text_is_left_out(reading, pdf, strike):
    assert reading(pdf(RENT, **strike)).texts() == ["The rent is 750 euros."]


@pytest.mark.parametrize("line", [rule(144, 201, 162), rule(20, 197, 590)], ids=["underline", "line of a chart"])
def test_other_lines_strike_nothing_out(reading, pdf, line):
    assert reading(pdf(RENT, prefix=line)).texts() == ["The rent is 900750 euros."]


def written(x, text, before=""):
    return f"q {before} BT /Courier 10 Tf {x} 592 Td ({text}) Tj ET Q\n"


def painted(colour, x=143, width=20):
    return f"q {colour} rg {x} 589 {width} 13 re f Q\n"


OLD_RENT = written(72, "The rent is 900 euros.")
ELSEWHERE = "BT /Courier 10 Tf 72 300 Td (Signed.) Tj ET\n"


@pytest.mark.parametrize("between", ["", ELSEWHERE], ids=["at once", "at the end"])
@pytest.mark.parametrize("x", [144, 146])
def test_a_correction_takes_the_place_of_what_is_painted_over(reading, pdf, between, x):
    result = reading(pdf([], prefix=OLD_RENT + between + painted("1 1 1") + written(x, "750")))
    assert result.texts()[0] == "The rent is 750 euros."
    assert "900" not in result.text


@pytest.mark.parametrize(
    "hiding",
    [
        {"prefix": OLD_RENT + painted("0 0 0")},
        {"prefix": "0 1 -1 0 792 0 cm\n" + OLD_RENT + painted("1 1 1"), "page_entries": "/Rotate 90"},
        {"prefix": written(72, "The rent is") + written(144, "900", "1 g") + written(168, "euros.")},
        {"prefix": painted("0 0 0") + OLD_RENT},
        {
            "prefix": OLD_RENT,
            "extra": ["<</Subtype/Square/Rect[141 587 165 604]/IC[1 1 1]/C[1 1 1]>>"],
            "page_entries": "/Annots[3 0 R]",
        },
    ],
    ids=["blacked out", "turned page", "white", "black on black", "annotation"],
)
def test_text_that_does_not_show_is_left_out(reading, pdf, hiding):
    assert reading(pdf([], **hiding)).text.split() == ["The", "rent", "is", "euros."]


@pytest.mark.parametrize(
    "drawing",
    [
        painted("0 0 0.5", 70, 200) + written(72, "The rent is 900 euros.", "1 g"),
        "q 14 w 70 595 m 270 595 l S Q\n" + written(72, "The rent is 900 euros.", "1 g"),
        OLD_RENT + "q 0 0 1 1 re W n\n" + painted("1 1 1") + "Q\n",
        OLD_RENT + painted("1 1 1", 70, 200) + OLD_RENT,
        written(72, "The rent is 900 euros.", "3 Tr") + painted("1 1 0"),
    ],
    ids=["white on blue", "white on a thick line", "a cover that is clipped away", "written again", "a scan's layer"],
)
def test_text_that_only_seems_hidden_is_read(reading, pdf, drawing):
    assert reading(pdf([], prefix=drawing)).texts() == ["The rent is 900 euros."]


@pytest.mark.parametrize("scale", [1, 0.6, 0.4])
def test_small_print_in_doubt_keeps_its_points_and_signs(reading, pdf, scale):
    lines = (f"BT /Helvetica 7 Tf {72 + n * 0.37} {600 - n * 25.31} Td (Pay -12.50 at 1:3) Tj ET\n" for n in range(12))
    cover = "q 0 0 1 1 re W n 1 g 60 300 200 320 re f Q\n"
    result = reading(pdf([], prefix=f"{scale} 0 0 {scale} 0 0 cm 0.6 g\n{''.join(lines)}{cover}"))
    assert result.text.count("Pay -12.50 at 1:3") == 12


def test_a_slanted_watermark_is_one_word(reading, pdf):
    watermark = "BT /Helvetica 70 Tf 0.7 0.7 -0.7 0.7 200 200 Tm (DRAFT) Tj ET\n"
    assert reading(pdf(column(PROSE), prefix=watermark)).texts() == ["DRAFT", JOINED]


def test_a_reviewers_replacement_and_comment_are_read(reading, pdf):
    remarks = [
        "<</Subtype/StrikeOut/Rect[0 0 1 1]/QuadPoints[144 601 180 601 144 589 180 589]>>",
        "<</Subtype/Caret/Rect[178 589 184 597]/Contents(600)>>",
        "<</Subtype/Highlight/Rect[72 589 90 601]/T(Ann)/Contents(Too high)>>",
    ]
    result = reading(pdf(RENT, extra=remarks, page_entries="/Annots[3 0 R 4 0 R 5 0 R]"))
    assert result.texts() == ["The rent is 600 euros.", "[Comment by Ann: Too high]"]


def test_a_quote_is_marked_across_what_is_struck_out(pdf):
    path = pdf(RENT, prefix=rule(144, 197, 162))
    assert render(path, 1, "rent is 750 euros") != render(path, 1, "absent words")


def test_raised_and_lowered_text_does_not_run_into_its_line(reading, pdf):
    line = [typed(72, "Up to 10"), (120, 196, "4", 7, "Courier"), typed(124.2, ", in CO")]
    line += [(166.2, 202, "2", 7, "Courier"), typed(170.4, " a day.")]
    assert reading(pdf(line)).texts() == ["Up to 10^4, in CO2 a day."]


MEALS = [(90, 200, "Vegetarian"), (190, 200, "Fish")]


def test_a_forms_check_boxes_stand_beside_their_labels(reading, pdf):
    boxes = [
        f"<</Type/Annot/Subtype/Widget/FT/Btn/T(Box{x})/V/{state}/AS/{state}/Rect[{x} 590 {x + 10} 600]>>"
        for x, state in ((75, "Yes"), (175, "Off"))
    ]
    entries = {"page_entries": "/Annots[3 0 R 4 0 R]", "catalog_entries": "/AcroForm<</Fields[3 0 R 4 0 R]>>"}
    assert reading(pdf(MEALS, extra=boxes, **entries)).texts() == ["☒ Vegetarian ☐ Fish"]


@pytest.mark.parametrize(("tick", "letter"), [("77 595 m 79 592 l 84 599 l S\n", []), ("", [(77, 200, "X")])])
def test_drawn_check_boxes_are_read(reading, pdf, tick, letter):
    squares = "75 590 10 10 re S 175 590 10 10 re S\n"
    assert reading(pdf(MEALS + letter, prefix=squares + tick)).texts() == ["☒ Vegetarian ☐ Fish"]


def test_a_list_in_a_form_gives_the_label_that_it_shows(reading, pdf):
    field = "<</Subtype/Widget/FT/Ch/Ff 131072/T(Land)/Opt[[(1)(Chad)][(2)(Peru)]]/V(2)/Rect[72 72 200 90]>>"
    path = pdf([], extra=[field], page_entries="/Annots[3 0 R]", catalog_entries="/AcroForm<</Fields[3 0 R]>>")
    assert reading(path).texts() == ["Land: Peru"]


@pytest.mark.parametrize(
    "margin",
    [
        lambda n: [(72, 40, f"Invoice number {1040 + n}")],
        lambda n: [(72, 40, f"Week {n}")],
        lambda n: [(500, 40, f"{1040 + n}")],
        lambda n: [(72, 40, "Invoice"), (130, 40, f"{100 + n}")],
        lambda n: [(72, 40, f"Invoice {1040 + n}"), (480, 40, "Page 1 of 1")],
        lambda n: [(72, 750, "Total"), (500, 750, f"{n * 37}")],
        lambda n: [(72, 750, "Amount due: $50")],
    ],
)
@pytest.mark.parametrize("count", [1, 3])
def test_a_fact_in_the_margin_stays_on_its_page(reading, pdf, margin, count):
    result = reading(pdf(*(margin(n) + column(PROSE) for n in range(1, count + 1))))
    assert all(" ".join(text for *_, text in margin(n)) in result.texts(page=n) for n in range(1, count + 1))


@pytest.mark.parametrize(
    "margin",
    [
        lambda n: [(300, 760, f"- {n} -")],
        lambda n: [(300, 760, f"Seite {n} von 3")],
        lambda n: [(72, 760, f"Annual report 2023 | {n + 10}")],
        lambda n: [(72, 40, f"Chapter on {'boats' * n}"), (520, 40, f"{n + 10}")],
        lambda n: [(72, 40, "Confidential")],
    ],
)
def test_page_furniture_goes(reading, pdf, margin):
    assert reading(pdf(*(margin(n) + column(PROSE) for n in (1, 2, 3)))).texts() == [JOINED] * 3


def test_a_running_line_that_states_something_is_kept_once(reading, pdf):
    result = reading(pdf(*[[(72, 40, "Account 4711"), *column(PROSE)]] * 3))
    assert result.texts() == ["Account 4711", *[JOINED] * 3]


def table(rows, y, x=72):
    return [(x + 120 * at, y + 14 * n, cell) for n, row in enumerate(rows) for at, cell in enumerate(row) if cell]


STOCK = [
    ("Depot", "Bikes", "Pumps"),
    ("Ashby", "23", "96"),
    ("Elm", "59", "86"),
    ("Oak", "14", "82"),
    ("Yew", "7", "5"),
]


@pytest.mark.parametrize(
    "pages",
    [
        [table(STOCK[:3], 700), table(STOCK[3:], 72)],
        [table(STOCK[:3], 700), table(STOCK[3:], 72, x=110)],
        [table(STOCK[:3], 700), table(STOCK[:1] + STOCK[3:], 72)],
        [table(STOCK[:3], 700), [(72, 60, "(continued)"), *table(STOCK[3:], 90)]],
        [table(STOCK[:4], 690), table(STOCK[4:], 72)],
        [column(PROSE) + table(STOCK[:1], 720), table(STOCK[1:], 72)],
        [table(STOCK[:2], 700), table(STOCK[2:4], 72), table(STOCK[4:], 72)],
    ],
    ids=["plain", "other margins", "header again", "a note", "one row", "only the header", "three pages"],
)
def test_a_table_keeps_its_column_names_across_pages(reading, pdf, pages):
    result = reading(pdf(*pages))
    assert result.records == [dict(zip(STOCK[0], row, strict=True)) for row in STOCK[1:]]
    assert result.rows[-1].page == len(pages)


def test_a_table_goes_on_with_a_row_that_has_no_figures(reading, pdf):
    rest = [("Oak", "n/a", "n/a"), *STOCK[1:3]]
    assert reading(pdf(table(STOCK, 680), table(rest, 72))).records[4] == dict(zip(STOCK[0], rest[0], strict=True))


def test_another_table_on_the_next_page_keeps_its_own_names(reading, pdf):
    result = reading(pdf(table(STOCK, 680), table([("Name", "Age", "Floor"), ("Ann", "30", "2")], 72)))
    assert result.records[-1] == {"Name": "Ann", "Age": "30", "Floor": "2"}


def test_a_struck_out_row_does_not_end_its_table(reading, pdf):
    result = reading(pdf(table(STOCK, 300), prefix=rule(72, 325, 323)))
    assert [record["Depot"] for record in result.records] == ["Ashby", "Oak", "Yew"]


def ruled(heights, places=(70, 190, 310, 430)):
    down = "".join(rule(x, heights[0], x, heights[-1]) for x in places)
    return down + "".join(rule(places[0], y, places[-1]) for y in heights)


def test_the_borders_of_a_table_tell_its_cells(reading, pdf):
    page = [(115, 312, "Item"), (235, 312, "Use"), (350, 312, "Price")]
    page += [(72, 338, "Rope"), (192, 332, "For mooring and"), (192, 344, "towing"), (415, 338, "12")]
    page += [(72, 362, "Sail"), (192, 362, "Not sold this year")]
    borders = ruled([300, 320, 350, 370], (70, 190, 430)) + rule(310, 300, 310, 350)
    assert reading(pdf(page, prefix=borders)).records == [
        {"Item": "Rope", "Use": "For mooring and towing", "Price": "12"},
        {"Item": "Sail", "Use": "Not sold this year", "Price": "Not sold this year"},
    ]


def test_rows_between_the_same_two_rules_stay_apart(reading, pdf):
    result = reading(pdf(table(STOCK, 311), prefix=ruled([300, 314, 400])))
    assert result.records == [dict(zip(STOCK[0], row, strict=True)) for row in STOCK[1:]]


def test_names_set_to_the_left_belong_to_the_figures_set_to_the_right(reading, pdf):
    page = [(72, 300, "Line"), (130, 300, "Plan"), (232, 300, "Actual"), (334, 300, "Share")]
    for n, row in enumerate((("Rent", "1200", "1250", "45.6"), ("Roof", "3000", "2900", "54.4"))):
        page += [(x, 314 + 14 * n, cell) for x, cell in zip((72, 205, 307, 409), row, strict=True)]
    assert reading(pdf(page)).records[0] == {"Line": "Rent", "Plan": "1200", "Actual": "1250", "Share": "45.6"}


def test_a_figure_that_nearly_touches_the_next_cell_stays_in_its_own(reading, pdf):
    rows = (
        [(72, "Part"), (140, "Count"), (190, "Finish")],
        [(72, "Nut"), (174, "12"), (190, "brass")],
        [(72, "Pin"), (174, "70")],
    )
    page = [(x, 300 + 14 * n, text, 10, "Courier") for n, row in enumerate(rows) for x, text in row]
    assert reading(pdf(page)).records[0] == {"Part": "Nut", "Count": "12", "Finish": "brass"}


def test_figures_that_touch_the_next_cell_in_every_row_stay_in_their_own(reading, pdf):
    rows = ([(72, "Part"), (130, "Count"), (190, "Finish")], *[[(72, "Nut"), (174, "12"), (190, "dull brass")]] * 2)
    page = [(x, 300 + 14 * n, text, 10, "Courier") for n, row in enumerate(rows) for x, text in row]
    assert reading(pdf(page)).records == [{"Part": "Nut", "Count": "12", "Finish": "dull brass"}] * 2


def test_a_table_keeps_its_column_names_after_an_empty_row(reading, pdf):
    result = reading(pdf(table([*STOCK[:3], (), (), STOCK[1]], 300)))
    assert result.records[-1] == dict(zip(STOCK[0], STOCK[1], strict=True))


def test_a_table_that_a_sentence_announces_does_not_take_the_names_above_it(reading, pdf):
    sentence = (72, 350, "The pumps that are due in all of the years to come are as follows:", 7)
    later = table([("Now", "", "12"), ("Soon", "", "14"), ("Later", "", "16")], 364)
    assert reading(pdf([*table(STOCK[:3], 300), sentence, *later])).rows[-1].cells == (("", "Later"), ("", "16"))


def test_a_name_over_two_columns_does_not_shift_those_under_it(reading, pdf):
    page = [(204, 286, "Q1"), (384, 286, "Q2"), *((160 + 90 * at, 300, ("Plan", "Real")[at % 2]) for at in range(4))]
    for n, label in enumerate(("Rent", "Roof")):
        page += [(72, 314 + 14 * n, label), *((190 + 90 * at, 314 + 14 * n, f"12{at}.5") for at in range(4))]
    assert [name for name, _ in reading(pdf(page)).rows[0].cells] == ["", "Q1 Plan", "Q1 Real", "Q2 Plan", "Q2 Real"]


def test_a_letterhead_does_not_name_the_columns_below_it(reading, pdf):
    letterhead = [("Acme Ltd", "", "INVOICE"), ("12 Mill Lane", "", "INV-2041"), ("Leeds", "", "4 March"), ()]
    result = reading(pdf(table([*letterhead, *STOCK], 300)))
    assert result.records[-4:] == [dict(zip(STOCK[0], row, strict=True)) for row in STOCK[1:]]


places = st.tuples(st.sampled_from([72, 192, 312]), st.sampled_from(range(310, 380, 14)))
cells = st.dictionaries(places, st.sampled_from(["Fact", "7", "12.50", "Total", "x"]), max_size=12)
lines = st.sampled_from([ruled([300, 314, 342, 370]), rule(72, 321, 92), rule(72, 335, 330), "175 470 10 10 re S\n"])


@settings(
    derandomize=True, max_examples=120, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(pages=st.lists(cells, min_size=1, max_size=3), drawn=st.sets(lines))
def test_whatever_is_drawn_the_text_that_no_line_crosses_is_read(reading, pdf, pages, drawn):
    placed = [[(x, y, text) for (x, y), text in sorted(page.items(), key=lambda cell: cell[0][::-1])] for page in pages]
    result = reading(pdf(*placed, prefix="".join(sorted(drawn))))
    assert result.text.count("Fact") >= sum(
        text == "Fact" and y not in (324, 338) for page in placed for _, y, text in page
    )
