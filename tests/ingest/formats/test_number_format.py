from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.formats.number_format import BUILT_IN, shown


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (0.00001234, "General", "0.00001234"),
        (True, "0.00", "TRUE"),
        (1200, '"$"#,##0.00', "$1,200.00"),
        (1200, "[$¥-411]#,##0", "¥1,200"),
        (-1200.5, "#,##0.00\\ [$€-407]", "-1,200.50 €"),
        (5, "Fr. 0.00", "Fr. 5.00"),
        (501, "00000", "00501"),
        (2.675, "0.00", "2.68"),
        (-0.004, "0.00", "0.00"),
        (5, "0.##", "5"),
        (0.0725, "0.0%", "7.3%"),
        (7, '0" %"', "7 %"),
        (1_250_000, '0.0,,"M"', "1.3M"),
        (-5.5, BUILT_IN[44], "$(5.50)"),
        (0, BUILT_IN[44], "$-"),
        (-500, "#,##0;[Red]#,##0", "-500"),
        (-500, '0" Cr";0" Dr"', "500 Dr"),
        (5551234567, "[<=9999999]###-####;(###) ###-####", "(555) 123-4567"),
        (12345678, "[>=10000000]##\\,##\\,##\\,##0;##,##0", "1,23,45,678"),
        (-2, '[=1]0" day";0" days"', "-2 days"),
        (3, 'General" kg"', "3 kg"),
        (3, "0 ms", "3 ms"),
        (1, '"Yes";;"No"', "Yes"),
        (9, ";;;", ""),
        (99999.6, "0.00E+00", "1.00E+05"),
        (0.012345, "##0.0E+0", "12.3E-3"),
        (1.5, "# ?/?", "1 1/2"),
        (2.99, "# ?/8", "3"),
        (45355, BUILT_IN[14], "2024-03-04"),
        (45355, "dddd, d mmm yy", "Monday, 4 Mar 24"),
        (45355.6042, "mm/dd/yyyy h:mm AM/PM", "03/04/2024 2:30 PM"),
        (45355, "[$-411]ggge.m.d", "2024-03-04"),
        (1, "yyyy-mm-dd", "1900-01-01"),
        (1.5208333333, "[h]:mm", "36:30"),
        (0.0123, "mm:ss.0", "17:42.7"),
        (1e12, "yyyy-mm-dd", "1000000000000"),
        ("A7", '"Room "@', "Room A7"),
        ("A7", "0.00", "A7"),
    ],
)
def test_a_value_is_shown_as_its_code_says(value, code, text):
    assert shown(value, code) == text


def test_dates_count_from_1904_where_the_workbook_says_so():
    assert shown(43893, "yyyy-mm-dd", from_1904=True) == "2024-03-04"


@settings(derandomize=True, max_examples=200, deadline=None)
@given(cents=st.integers(-(10**14), 10**14))
def test_money_agrees_with_pythons_own_formatting(cents):
    assert shown(cents / 100, "#,##0.00") == f"{Decimal(cents).scaleb(-2):,f}"


PARTS = [*'0#?.,%/@;"\\_*[]ymdhse 8', "E+", "[h]", "[<5]", "[$€]", "AM/PM", "General"]


@settings(derandomize=True, max_examples=600, deadline=None)
@given(value=st.floats() | st.floats(-1e5, 1e5), code=st.lists(st.sampled_from(PARTS), max_size=8).map("".join))
def test_no_code_however_odd_fails_a_workbook(value, code):
    assert isinstance(shown(value, code), str)
