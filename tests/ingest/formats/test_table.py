import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.formats import read
from ingest.formats.cells import Strong
from ingest.formats.writer import Writer
from qa.errors import ReadError

RECORDS = [{"Item": "Tea", "Price": "3"}, {"Item": "Cake", "Price": "4"}]


@pytest.mark.parametrize(
    "text",
    [
        "Item,Price\nTea,3\nCake,4",
        "\ufeffItem;Price\r\nTea;3\r\nCake;4\r\n",
        "sep=;\nItem;Price\nTea;3\nCake;4\n",
        'Item\tPrice\n"Tea"\t3\nCake\t4\n',
        "Menu, spring\n\nItem;Price\n;\nTea;3\n\nCake;4\n",
        ",Menu,,\n,,,\n,Item, Price ,\n,Tea,3,\n,Cake,4,\n",
        "```csv\nItem,Price\nTea,3\nCake,4\n```\n",
        "Item,Price\nTea,3\nItem,Price\nCake,4\n",
    ],
)
def test_a_table_saved_another_way_gives_the_same_rows(reading, text):
    assert reading("a.csv", text).records == RECORDS


def test_decimal_commas_do_not_split_a_semicolon_file(reading):
    assert reading("a.csv", "Item;Price, net\nTea;3,50\nCake;4,20\n").records[1] == {
        "Item": "Cake",
        "Price, net": "4,20",
    }


def test_a_row_has_its_title_its_number_and_its_own_text(reading):
    result = reading("a.csv", 'Menu,\n\nItem,Price\n"Tea\nin a pot",3\nCake,4\n')
    assert [(row.caption, row.place) for row in result.rows] == [("Menu", "row 4"), ("Menu", "row 5")]
    assert result.texts() == ["Menu,", '"Tea\nin a pot",3', "Cake,4"]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (
            ',,"Years Ended March 31,",\n,2019,2018,2017',
            [f"Years Ended March 31, {year}" for year in (2019, 2018, 2017)],
        ),
        (",2019,,2018,\n,Men,Women,Men,Women", ["2019 Men", "2019 Women", "2018 Men", "2018 Women"]),
        (",,,Change,\n,2019,2018,$,%", ["2019", "2018", "Change $", "Change %"]),
        ("Country,2019,2018", ["2019", "2018"]),
        (",2019,2018\n,(in millions),", ["2019 (in millions)", "2018 (in millions)"]),
    ],
)
def test_a_header_of_several_rows_gives_each_column_one_name(reading, header, names):
    result = reading("a.csv", f"{header}\nSales{',$ 50' * len(names)}\nLoss{',(1.6)' * len(names)}\n")
    assert [row.cells[1:] for row in result.rows] == [tuple((n, value) for n in names) for value in ("$ 50", "(1.6)")]


def test_a_label_row_captions_the_rows_down_to_its_total(reading):
    result = reading("a.csv", ",2019\nCurrent assets:,\nCash,5\nTotal current assets,5\nGoodwill,9\n")
    assert [row.caption for row in result.rows] == ["Current assets:", "Current assets:", ""]


def test_a_record_with_empty_cells_is_not_a_label(reading):
    result = reading("a.csv", "Name,Age,Score\nAnn,30,1\nBo,,\nCy,41,2\n")
    assert result.records[1] == {"Name": "Bo"}
    assert result.rows[2].caption == ""


def test_a_table_without_a_header_keeps_its_first_row(reading):
    assert reading("a.csv", "Ann,2019,30\nBo,2020,41\n").rows[0].cells == (("", "Ann"), ("", "2019"), ("", "30"))


def test_a_second_table_below_a_gap_has_its_own_header(reading):
    result = reading("a.csv", "Item,Price\nTea,3\nCake,4\n\nStaff\nName,Age\nAnn,30\n")
    assert result.records == [*RECORDS, {"Name": "Ann", "Age": "30"}]
    assert result.rows[2].caption == "Staff"


@pytest.mark.parametrize("number", ["INV-2041", "12041"])
def test_an_invoice_has_the_names_of_its_own_header(reading, number):
    letterhead = f"Acme Ltd,,INVOICE,\n12 Mill Lane,,Number,{number}\nLeeds,,Date,4 Mar 2026\n\nBill to:\nBo Ray\n\n"
    result = reading("a.csv", f"{letterhead}Item,Count,Price,Amount\nDoor,2,40,80\n\n,,Total,80\n\nPay within 30 days")
    assert result.records == [
        {"Item": "Door", "Count": "2", "Price": "40", "Amount": "80"},
        {"": "Total", "Amount": "80"},
    ]
    assert {f"12 Mill Lane,,Number,{number}", "Pay within 30 days"} < set(result.texts("paragraph"))


def test_the_particulars_above_a_statement_are_no_table(reading):
    result = reading("a.csv", "Holder,Ann Lee\nAccount,12345678\n\nDetails,Debit,Balance\nRent,750,50\n")
    assert result.records == [{"Details": "Rent", "Debit": "750", "Balance": "50"}]
    assert result.texts("paragraph") == ["Holder,Ann Lee", "Account,12345678"]


def test_a_table_of_words_is_not_the_header_of_the_figures_below_it(reading):
    result = reading("a.csv", "Name,Role\nAnn,Chair\n\nName,Hours,Pay\nAnn,10,200\nBo,12,180\n")
    assert result.records[:2] == [{"Name": "Ann", "Role": "Chair"}, {"Name": "Ann", "Hours": "10", "Pay": "200"}]


def test_words_among_figures_are_no_header_for_a_note_beside_them(reading):
    result = reading("a.csv", "Item,Q1,Q2,\nTea,free,free,new\nCake,3,4,\nBun,5,6,\n")
    assert result.records[1] == {"Item": "Cake", "Q1": "3", "Q2": "4"}


def test_a_sum_without_a_label_closes_its_section(reading):
    result = reading("a.csv", ",2025\nCosts,\nWages,21\nRent,6\n,27\nProfit,26\n")
    assert [row.caption for row in result.rows] == ["Costs", "Costs", "Costs", ""]


def test_a_label_with_its_value_does_not_name_the_next_one(reading):
    assert reading("a.csv", "Bill to,Date: 4 March\nBo,Due: 3 April\n").records == [
        {"Bill to": "Bo", "": "Due: 3 April"}
    ]


def test_a_header_for_another_year_renames_the_columns_below_it(reading):
    result = reading("a.csv", ",Fiscal 2019,\n,Q1,Q2\nSales,5,6\n,Fiscal 2018,\n,Q1,Q2\nSales,3,4\n")
    assert result.records[1:] == [{"": "Sales", "Fiscal 2018 Q1": "3", "Fiscal 2018 Q2": "4"}]


def test_the_last_row_of_a_long_table_keeps_its_names(reading):
    result = reading("a.csv", "Part,Mass\n" + "".join(f"P{n},{n}.5\n" for n in range(500)))
    assert (result.records[-1], result.rows[-1].place) == ({"Part": "P499", "Mass": "499.5"}, "row 501")


def test_an_unclosed_quotation_mark_is_refused_with_its_line(reading):
    with pytest.raises(ReadError, match="line 2 is never closed"):
        reading("a.csv", 'Item,Price\n"Tea,3\nCake,4\n')


grids = st.lists(st.lists(st.sampled_from(["", "", "a", "b:", "Total", "7", "2019", "—", "(in t)"]), max_size=5))


@settings(derandomize=True, max_examples=400, deadline=None)
@given(grid=grids)
def test_any_grid_keeps_its_last_row_and_invents_no_value(checked, grid):
    writer = Writer()
    writer.table(grid, place="{row}")
    result = checked(writer.content())
    filled = [str(number) for number, row in enumerate(grid, 1) if any(row)]
    assert [block.place for block in result.blocks[-1:]] == filled[-1:]
    for row in result.rows:
        assert [value for _, value in row.cells] == [cell for cell in grid[int(row.place) - 1] if cell]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    names=st.lists(st.text('ab ,;"é', min_size=1).map(lambda text: f"x{text}y"), min_size=1, max_size=6),
    delimiter=st.sampled_from(",;\t"),
)
def test_values_come_back_as_a_spreadsheet_saved_them(tmp_path_factory, checked, names, delimiter):
    records = [{"Name": name, "Count": str(count), "Town": "Ulm"} for count, name in enumerate(names)]
    saved = io.StringIO()
    writer = csv.DictWriter(saved, records[0], delimiter=delimiter)
    writer.writeheader()
    writer.writerows(records)
    path = tmp_path_factory.mktemp("table") / "a.csv"
    path.write_bytes(saved.getvalue().encode())
    assert checked(read(path)).records == records


@pytest.mark.parametrize("values", ["13.00,2024-11-23", "low,soon"])
def test_names_under_groups_are_the_second_row_of_the_header(reading, values):
    result = reading("a.csv", f"Details,,Values,\nItem,Town,Price,Date\nSail,Ulm,{values}")
    assert [list(each) for each in result.records] == [["Details Item", "Details Town", "Values Price", "Values Date"]]


def test_a_column_without_a_name_does_not_make_the_next_row_a_header(reading):
    assert len(reading("a.csv", "Name,,Town\nAnn,new,Ulm\nBo,old,Rome\n").rows) == 2


def table(checked, grid):
    writer = Writer()
    writer.table(grid)
    return checked(writer.content())


@pytest.mark.parametrize(
    "grid",
    [
        [["Landlord", "Acme Ltd"], ["Tenant", "Bo Ray"], ["Agent", "Cy Lee"]],
        [["Landlord", "Acme Ltd"], ["Tenant", "Bo"], ["Rent", "750"]],
        [[Strong("Colour"), "red"], [Strong("Finish"), "matt"]],
        [["Ann", "yes", "fish"], ["Bo", "no", "fish"], ["Cy", "yes", "meat"]],
    ],
)
def test_a_first_row_that_is_like_the_others_is_no_header(checked, grid):
    assert [row.cells for row in table(checked, grid).rows] == [tuple(("", cell) for cell in row) for row in grid]


@pytest.mark.parametrize(
    "header", [["Role", "Holder"], [Strong("Role"), Strong("Full Name")]], ids=["plain words", "bold"]
)
def test_a_header_over_words_names_them(checked, header):
    assert table(checked, [header, ["Chair", "Ann Roe"]]).records == [
        dict(zip(header, ["Chair", "Ann Roe"], strict=True))
    ]


def test_names_in_bold_after_a_gap_begin_another_table(checked):
    grid = [["Item", "Price"], ["Tea", "3"], [], [Strong("Supplier"), Strong("Contact")], ["Alder", "Ann"]]
    assert table(checked, grid).records == [RECORDS[0], {"Supplier": "Alder", "Contact": "Ann"}]


def test_bold_numbers_that_count_upwards_are_a_header(checked):
    grid = [[*map(Strong, ["Kilos", "1", "2", "5"])], ["Zone A", "4.50", "5.50", "8"]]
    assert table(checked, grid).records == [dict(zip(*grid, strict=True))]


def test_a_first_row_that_may_be_data_can_still_be_found(checked):
    assert table(checked, [["Colour", "red"], ["Finish", "matt"]]).texts("paragraph") == ["Colour | red"]
