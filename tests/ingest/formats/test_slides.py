from copy import deepcopy

import pptx
import pytest
from lxml import etree
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI

DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
ALTERNATIVE = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"


@pytest.fixture
def deck():
    return pptx.Presentation()


@pytest.fixture
def slide(deck):
    return deck.slides.add_slide(deck.slide_layouts[1])


@pytest.fixture
def shown(deck, reading, tmp_path):
    def run():
        deck.save(tmp_path / "a.pptx")
        return reading("a.pptx")

    return run


def text_box(slide, text=""):
    box = slide.shapes.add_textbox(0, 0, 9, 9)
    box.text = text
    return box


def test_struck_out_runs_and_hidden_shapes_go_and_raised_runs_are_marked(slide, shown):
    paragraph = text_box(slide).text_frame.paragraphs[0]
    for text, look in (("900", {"strike": "sngStrike"}), ("10", {"baseline": "0"}), ("4", {"baseline": "30000"})):
        run = paragraph.add_run()
        run.text = text
        run.font._element.attrib.update(look)
    text_box(slide, "Old").element.nvSpPr.cNvPr.set("hidden", "1")
    assert shown().text == "10^4"


def test_a_shape_that_is_stored_in_two_forms_is_read_once(slide, shown):
    shape = text_box(slide, "The fee is 12 pounds").element
    wrapper = etree.SubElement(shape.getparent(), f"{ALTERNATIVE}AlternateContent")
    etree.SubElement(wrapper, f"{ALTERNATIVE}Choice").append(shape)
    etree.SubElement(wrapper, f"{ALTERNATIVE}Fallback").append(deepcopy(shape))
    assert shown().text == "The fee is 12 pounds"


def test_numbers_come_from_the_layout_and_count_on_past_deeper_items(slide, shown):
    style = next(slide.slide_layout.placeholders[1].element.iter(f"{DRAWING}lstStyle"))
    etree.SubElement(etree.SubElement(style, f"{DRAWING}lvl1pPr"), f"{DRAWING}buAutoNum", type="romanUcPeriod")
    frame = slide.placeholders[1].text_frame
    frame.text = "Survey\nRoof\n\nTender"
    frame.paragraphs[1].level = 1
    assert shown().text.split() == ["I.", "Survey", "-", "Roof", "II.", "Tender"]


def test_merged_cells_name_their_columns(slide, shown):
    table = slide.shapes.add_table(3, 3, 0, 0, 90, 90).table
    for each, text in zip(
        table.iter_cells(), ["Site", "Cost", "", "", "Plan", "Actual", "Quay", "4", "5"], strict=True
    ):
        each.text = text
    table.cell(0, 0).merge(table.cell(1, 0))
    table.cell(0, 1).merge(table.cell(0, 2))
    assert shown().records == [{"Site": "Quay", "Cost Plan": "4", "Cost Actual": "5"}]


def test_a_chart_gives_its_values_in_their_format_and_under_their_own_categories(slide, shown):
    data = CategoryChartData(number_format="0%")
    data.categories = ["North", "South"]
    data.add_series("Share", [None, 0.25])
    slide.shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, 0, 0, 9, 9, data)
    assert shown().records == [{"": "South", "Share": "25%"}]


def test_a_comment_is_marked_and_a_hidden_slide_is_cited_as_one(deck, slide, shown):
    slide.element.set("show", "0")
    for owner, kind, xml in (
        (deck.part, "commentAuthors", '<list><cmAuthor id="3" name="Ann"/></list>'),
        (slide.part, "comments", '<list><cm authorId="3"><text>Too low.</text></cm></list>'),
    ):
        owner.relate_to(Part(PackURI(f"/ppt/{kind}1.xml"), "application/xml", owner.package, xml.encode()), f"x/{kind}")
    assert shown().texts(place="slide 1, hidden") == ["[Comment by Ann: Too low.]"]


def test_a_charts_values_keep_the_unit_that_its_axis_names(slide, shown):
    data = CategoryChartData()
    data.categories = ["North"]
    data.add_series("Sales", [4])
    chart = slide.shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 9, 9, data).chart
    chart.chart_title.text_frame.text, chart.value_axis.axis_title.text_frame.text = "2024", "Million euros"
    assert [row.caption for row in shown().rows] == ["2024; Million euros"]


def test_a_footer_is_kept_where_it_first_shows(deck, shown):
    for text in ("Ref. 7", "Ref. 7", "Source: the harbour board"):
        slide = deck.slides.add_slide(deck.slide_layouts[6])
        slide.shapes.element.append(deepcopy(list(slide.slide_layout.placeholders)[1].element))
        slide.shapes[0].text = text
    result = shown()
    assert [result.texts(place=f"slide {n}") for n in (1, 2, 3)] == [["Ref. 7"], [], ["Source: the harbour board"]]


@pytest.mark.parametrize(
    ("rows", "order"),
    [
        (["Rent|750", "Deposit|1500"], "Rent 750 Deposit 1500"),
        (["Rent|Deposit", "€750|€1500"], "Rent €750 Deposit €1500"),
        (["Owner|Ann", "Site|Quay", "State|Open"], "Owner Ann Site Quay State Open"),
        (["Chair|Clerk|Cook", "Ann|Bo|Cy"], "Chair Ann Clerk Bo Cook Cy"),
        (["Costs", "Rent|Fuel", "7|8", "Tax|Pay", "9|10", "Net"], "Costs Rent 7 Tax 9 Fuel 8 Pay 10 Net"),
    ],
)
def test_text_boxes_are_read_by_position_with_each_label_beside_its_value(slide, shown, rows, order):
    boxes = [(text, 900 * x, 90 * y + x) for y, row in enumerate(rows) for x, text in enumerate(row.split("|"))]
    for text, left, top in sorted(boxes):
        slide.shapes.add_textbox(left, top, 800, 100).text = text
    assert shown().text.split() == order.split()


def test_a_placeholder_lies_where_its_master_has_it_and_a_group_stays_together(slide, shown):
    slide.placeholders[1].text = "Body"
    group = slide.shapes.add_group_shape()
    for shapes, text, left, top in ((group.shapes, "B", 0, 50), (group.shapes, "A", 0, 0), (slide.shapes, "C", 50, 25)):
        shapes.add_textbox(left, top, 9, 9).text = text
    assert shown().text.split() == ["A", "B", "C", "-", "Body"]


def test_a_title_on_a_page_of_notes_is_read(slide, shown):
    slide.notes_slide.notes_text_frame.text = "Thank Ann."
    slide.notes_slide.notes_placeholder.element.ph.set("type", "title")
    assert shown().texts(place="slide 1, notes") == ["Thank Ann."]
