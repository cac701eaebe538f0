import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.formats import markdown


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("Rent is ~~900~~750.", "Rent is 750."),
        ("Rent is ~$900 a month~ 750.", "Rent is 750."),
        ("Rent is <del>9\n00</del><s>800</s>750.<!-- or 700 -->", "Rent is 750."),
        ('Rent is <span style="text-decoration: line-through">900</span>750.', "Rent is 750."),
        ('<span style="text-decoration: line-through"><span>9</span>00</span>750.', "750."),
        ('Rent is <span style="opacity: 0">900</span>750.', "Rent is 750."),
        ("[//]: # (Ask for 700.)\nRent is 750.", "Rent is 750."),
        ("A wave ~~~ and ~~900~~ 750.", "A wave ~~~ and 750."),
        ("Rules:\n- [x] ~~Dogs~~\n- Cats\n", "Rules:\n- Cats\n"),
        ("- ~~Dogs~~ \n- Cats", "- Cats"),
        ("<del>\n\nDogs.\n\nHens.\n\n</del>\nCats.", "Cats."),
        ("10<sup>4</sup> of CO<sub>2</sub> on the 1<sup>st</sup>", "10^4 of CO2 on the 1st"),
        ("1. a\n1. b\n   1. c\n   1. d\n1. e", "1. a\n2. b\n   1. c\n   2. d\n3. e"),
    ],
)
def test_markdown_reads_as_it_is_shown(reading, source, text):
    assert reading("a.md", source).text == text


@pytest.mark.parametrize(
    "source",
    [
        "Type `~~a~~` or \\~~b~~, for ~5 to ~10.",
        "```\n~~a~~ <s>b</s>\n```\n\n    ~~c~~",
        "- Run:\n\n  ~~~\n  a ~~b~~\n\n  ~~~",
        "H~2~O takes ~3~5 days, or ~5 ms/~10 ms, in ~/a and ~ann/b~1.",
        "About ~~5\n\nor 6~~.",
        '<span style="border: none">Shown</span>',
        "2019. One year\n2021. Another",
    ],
)
def test_what_only_looks_struck_out_stays(reading, source):
    assert reading("a.md", source).text == source


def test_a_markdown_tables_cells_are_edited_with_its_text(reading):
    result = reading("a.md", "| Item | m<sup>2</sup> |\n|-|-|\n| ~~Shed~~ | ~~4~~ |\n| Hall | ~~900~~ 750 |\n")
    assert (result.records, result.texts()) == ([{"Item": "Hall", "m^2": "750"}], ["| Hall | 750 |"])


PIECES = [
    "~~gone~~",
    "<del>gone</del>",
    "<sup>4</sup>",
    " kept ",
    "\n",
    "\n\n",
    "\n- ",
    "\n1. ",
    "\n# ",
    " | ",
    "\n|-|-|\n",
]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map(lambda pieces: "".join(f"{piece}." for piece in pieces)))
def test_edits_keep_the_blocks_in_order_and_take_only_what_is_struck(checked, source):
    result = checked(markdown.parse(source))
    assert "gone" not in result.text
    assert result.text.count("kept") == source.count("kept")


def test_rst_reads_as_it_is_shown(reading):
    result = reading(
        "a.rst",
        "Lease\n=====\n\n.. sectnum::\n\n.. Ask for\n   700.\n\nRent\n----\n\n"
        "#. It is :strike:`900`\\ 750.\n\n#. Store 10\\ :sup:`4`, not ``:sup:`x```.\n\nKeys\n----\n\n#. Two.\n\n"
        "====  ===========\nRoom  m\\ :sup:`2`\n====  ===========\nHall  :del:`9` 7\n====  ===========\n",
    )
    assert result.texts("heading") == ["Lease", "1 Rent", "2 Keys"]
    assert result.texts("paragraph") == ["1. It is 750.", "2. Store 10^4, not ``:sup:`x```.", "1. Two."]
    assert result.records == [{"Room": "Hall", "m^2": "7"}]


@pytest.mark.parametrize(
    ("source", "texts"),
    [
        ("Pay |fee|, no |tip|.\n\n.. |fee| replace:: 7\n   €", ["Pay 7 €, no |tip|.", ".. |fee| replace:: 7\n   €"]),
        (".. role:: old\n   :class: strike\n\nPay :old:`900` :code:`750`.", ["Pay :code:`750`."]),
        (".. _rent:\nRent\n----\n\n.. Not yet.\n..  note:: Pay.", ["Rent", "..  note:: Pay."]),
        (".. math:: E = mc^2\n\n.. math::\n\n   x = 1", [".. math:: E = mc^2", "x = 1"]),
        ("+---+---+\n| a\n+---+---+", ["+---+---+\n| a\n+---+---+"]),
        (".. csv-table::\n\n   Tea, 3\nAfter.", ["Tea, 3", "After."]),
        (".. list-table::\n\n   * - Tea\n   Not a row.", [".. list-table::", "* - Tea\n   Not a row."]),
    ],
)
def test_rst_directives_give_what_they_show_and_hide_nothing_else(reading, source, texts):
    assert reading("a.rst", source).texts() == texts


@pytest.mark.parametrize(
    "table",
    [
        ".. list-table:: Menu\n   :header-rows: 1\n\n   * - Item\n     - Price\n   * - Green\n       tea\n     - 3\n\n"
        "   * - Cake\n     - -5",
        '.. csv-table:: Menu\n   :header: "Item", "Price"\n   :widths: 2, 1\n\n   "Green\n   tea", 3\n\n   Cake, -5',
        "=========  =====\nItem       Price\n=========  =====\nGreen tea  3\n\nCake       -5\n=========  =====",
    ],
)
def test_every_kind_of_rst_table_keeps_its_column_names(reading, table):
    result = reading("a.rst", f"{table}\n\nAfter.")
    assert result.records == [{"Item": "Green tea", "Price": "3"}, {"Item": "Cake", "Price": "-5"}]
    assert result.texts("paragraph") == ["After."]


def test_an_html_table_in_markdown_has_its_column_names(reading):
    result = reading(
        "a.md",
        "# Prices\nA `<table>` or <table> follows.\n\n<table>\n<tr><th>Item</th><th>Was</th><th>Now</th></tr>\n\n"
        '<tr><td>Oar &amp; pin</td><td class="strike">9</td><td>~~8~~ 7</td></tr>\n</table>\nNet.\n\n## Terms\n',
    )
    assert result.records == [{"Item": "Oar & pin", "Now": "7"}]
    assert result.texts("heading") == ["Prices", "Terms"]
    assert result.texts("paragraph") == ["A `<table>` or <table> follows.", "Net."]


@pytest.mark.parametrize("around", ["```\n{}\n```", "    {}", "Write `{}`.", "<table><tr><td>\n\n    {}\n\n</table>"])
def test_an_html_table_that_is_code_or_holds_code_stays_as_it_is(reading, around):
    source = around.format("<table><tr><th>Item<th>Price<tr><td>Oar<td>7</table>")
    assert reading("a.md", source).text == source
