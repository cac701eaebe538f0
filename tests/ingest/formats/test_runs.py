import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.formats.runs import Run, comment, joined


def runs(notation):
    """Reads "<raised>", "{lowered}" and "~struck~"."""
    positions = {"<": "super", "{": "sub"}
    parts = filter(None, re.split(r"(<.*?>|\{.*?\}|~.*?~)", notation))
    return [Run(part.strip("<>{}~"), positions.get(part[0], ""), part[0] == "~") for part in parts]


@pytest.mark.parametrize(
    ("notation", "text"),
    [
        ("10<4> cells", "10^4 cells"),
        ("10<−><1><2 >m", "10^−12 m"),
        ("x<n+1>", "x^(n+1)"),
        ("<1>5 days", "^(1)5 days"),
        ("the 21<st> of May, le 1<er> mai", "the 21st of May, le 1er mai"),
        ("Acme<®> Rope<TM> 900<[2]> 40<*>", "Acme® RopeTM 900[2] 40*"),
        ("H{2}O, Ca(OH){2}, Ca<2+>", "H2O, Ca(OH)2, Ca^2+"),
        ("101{2} and V{max}", "101_2 and V_max"),
        ("~900~750 euros", "750 euros"),
        ("a< >b", "a b"),
        ("2<3>/{4} in, <1>⁄{2} cup, m<2>/s", "2 3/4 in, 1/2 cup, m^2/s"),
    ],
)
def test_raised_lowered_and_struck_text_keeps_its_meaning(notation, text):
    assert joined(runs(notation)) == text


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.tuples(st.from_regex(r"[0-9]{1,3}", fullmatch=True), st.sampled_from(["super", "sub"]))))
def test_digits_on_and_off_the_line_never_fuse(shifted):
    text = joined(run for digits, position in shifted for run in (Run("7"), Run(digits, position)))
    assert re.findall(r"\d+", text) == [number for digits, _ in shifted for number in ("7", digits)]


def test_a_comment_is_marked_as_one():
    assert [comment("Too\nlow.", "Ann"), comment("Why?"), comment(" ", "Ann")] == [
        "[Comment by Ann: Too low.]",
        "[Comment: Why?]",
        "",
    ]
