from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.formats.numbering import Level, ListCounter, numeral


@pytest.mark.parametrize(
    ("number", "style", "text"),
    [
        (1994, "upper roman", "MCMXCIV"),
        (28, "letter", "bb"),
        (28, "alpha", "ab"),
        (7, "padded", "07"),
        (112, "ordinal", "112th"),
        (22, "ordinal", "22nd"),
        (3, "cardinal word", "Three"),
        (21, "chinese", "二十一"),
        (21, "circled", "21"),
        (0, "roman", "0"),
        (10**9, "letter", "1000000000"),
    ],
)
def test_numbers_are_spelled_in_their_style(number, style, text):
    assert numeral(number, style) == text


@settings(derandomize=True)
@given(st.lists(st.integers(0, 2)))
def test_each_clause_comes_after_the_one_before(depths):
    levels, counter = dict(enumerate(map(Level, ("%1", "%1.%2", "%1.%2.%3")))), ListCounter()
    labels = [list(map(int, counter.label(levels, depth).split("."))) for depth in depths]
    assert all(earlier < later for earlier, later in pairwise(labels))


def test_a_depth_that_never_restarts_counts_through_the_document():
    levels, counter = {0: Level("%1", "upper letter"), 1: Level("%2", restarts_within=0)}, ListCounter()
    assert [counter.label(levels, depth) for depth in (0, 1, 0, 1)] == ["A", "1", "B", "2"]
