import pytest
from hypothesis import given
from hypothesis import strategies as st

from qa.grounding.comparisons import comparisons
from qa.grounding.figures import figures


def is_given(claimed, source):
    return all(any(map(each.is_given_by, figures(source))) for each in figures(claimed))


@pytest.mark.parametrize(
    ("claimed", "source"),
    [
        ("twenty-one days", "3 weeks"),
        ("$1.2B", "1,200 million dollars"),
        ("£5m", "GBP 5,000,000"),
        ("minus 18 degrees", "-18 °C"),
        ("74 °C", "165°F"),
        ("12 percent", "12%"),
        ("March 5th, 2024", "2024-03-05"),
        ("March", "5 March"),
        ("9.30pm", "21:30"),
        ("5 P.M.", "17:00"),
        ("5 kg", "5 to 10 kilograms"),
        ("410 metres", "Length (m): 410"),
        ("30 minutes", "half an hour"),
    ],
)
def test_a_figure_may_be_written_another_way(claimed, source):
    assert figures(claimed)
    assert is_given(claimed, source)


@pytest.mark.parametrize(
    ("claimed", "source"),
    [
        ("18 degrees", "-18 degrees"),
        ("28 weeks", "28 days"),
        ("€24", "£24"),
        ("$900 billion", "$900M"),
        ("85 °F", "85 °C"),
        ("5 mg", "5 ml"),
        ("5 March", "March"),
        ("8 pm", "8 am"),
        ("125", "0.125"),
        ("4 weeks", "30 days"),
        ("-10", "5-10"),
    ],
)
def test_a_sign_unit_or_magnitude_makes_another_figure(claimed, source):
    assert not is_given(claimed, source)


@given(st.integers(-(10**9), 10**9), st.sampled_from(["{:,}", "{}", "{}.00"]), st.sampled_from(["kg", "days", "%"]))
def test_a_number_is_read_with_its_sign_and_unit(number, form, unit):
    written = f"{form.format(number)} {unit}"
    text = f"It came to {written} in all."
    (figure,) = figures(text)
    assert (figure.written, text[figure.start : figure.end]) == (number, written)


PARTS = ["1", "20", "2024", "-", "$", "USD", " ", " ", ".", ",", ":", "May", "two", "a", "day", "m", "pm", "to", "年"]


@given(st.lists(st.sampled_from(PARTS), max_size=20).map("".join))
def test_figures_come_in_order_and_do_not_overlap(text):
    offsets = [0, *(at for each in figures(text) for at in (each.start, each.end)), len(text)]
    assert offsets == sorted(offsets)


@pytest.mark.parametrize(
    ("text", "verdicts"),
    [
        ("11 is over 13.", [False]),
        ("She is 6, which is under 8.", [True]),
        ("She is 6. That is over 8.", [False]),
        ("Your son is 11, so he is not over the minimum age of 13.", [True]),
        ("Two weeks is 14 days, which is more than 21.", [True, False]),
        ("Two weeks is 15 days.", [False]),
        ("5 March falls outside 1 to 10 March.", [False]),
        ("5 January is between 20 December and 10 January.", [True]),
        ("5 March 2023 is before 1 April 2022.", [False]),
        ("$900M is more than $1.2B.", [False]),
        ("250 is at least 300.", [False]),
        ("300 is at least 300.", [True]),
        ("Your 25 kg bag is over the 20 kg limit.", [True]),
        ("$40 does not exceed $50.", [True]),
        ("12 children are under 8.", []),
        ("He is 11, and he must be at least 13.", []),
        ("For 10 rooms the discount is under 5.", []),
        ("€5 is more than $6.", []),
    ],
)
def test_code_decides_a_comparison(text, verdicts):
    assert [each.true for each in comparisons(text, figures(text))] == verdicts
