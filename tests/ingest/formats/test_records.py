import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.formats import read
from qa.errors import ReadError


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", '[{"n": "Ann", "pay": {"net": 1.50}}, {"n": "Bo", "pay": {"net": 2}}]'),
        ("a.jsonl", '{"n": "Ann", "pay": {"net": 1.50}}\n\n{"n": "Bo", "pay": {"net": 2}}\n'),
    ],
)
def test_records_become_rows_with_their_numbers_as_written(reading, name, text):
    result = reading(name, text)
    assert result.records == [{"n": "Ann", "pay > net": "1.50"}, {"n": "Bo", "pay > net": "2"}]
    assert result.rows[1].place == "record 2"


def test_a_fact_at_the_end_of_one_long_line_is_in_a_short_block_with_its_path(reading):
    settings = {f"option {n}": n for n in range(2000)} | {"gate code": 4711}
    last = reading("a.json", json.dumps({"site": settings})).texts()[-1]
    assert last.startswith("site:\n")
    assert last.endswith("gate code: 4711")
    assert len(last) < 500


def test_invalid_json_is_refused_with_its_line(reading):
    with pytest.raises(ReadError, match="line 2"):
        reading("a.jsonl", '{"a": 1}\n{"a": ')


@pytest.mark.parametrize("depth", [150, 100_000])
def test_nesting_past_the_limit_is_refused(reading, depth):
    with pytest.raises(ReadError, match="nested"):
        reading("a.json", "[" * depth + "]" * depth)


keys = st.sampled_from(["a", "b", "", "\ud800", "a > b"])
values = st.recursive(
    st.sampled_from(["fact", "fact\0\ud800", None, 1]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(value=values)
def test_every_value_is_in_a_block_and_storable(tmp_path_factory, checked, value):
    path = tmp_path_factory.getbasetemp() / "value.json"
    path.write_text(json.dumps(value))
    result = checked(read(path))
    assert "".join(result.texts()).count("fact") == json.dumps(value).count("fact")
    assert "\ud800" not in "".join(f"{block.place}{block.caption}" for block in result.blocks)


def test_a_notebook_gives_prose_code_and_printed_text_by_cell(reading):
    outputs = [{"text": ["\x1b[32m42\x1b[0m\n"]}, {"data": {"image/png": "AAAA", "text/plain": "<Figure>"}}]
    cells = [
        {"cell_type": "markdown", "source": ["# Sums\n", "\n", "Add up."]},
        {"cell_type": "code", "source": "print(40 + 2)", "outputs": outputs},
    ]
    result = reading("a.ipynb", json.dumps({"cells": cells}))
    assert result.texts("heading", place="cell 1") == ["Sums"]
    assert result.texts("code", place="cell 2") == ["print(40 + 2)", "42"]
