import pytest


@pytest.mark.parametrize(
    ("sheet", "old"),
    [
        ("", "<del>900</del>"),
        ("", "<s><b>9</b>00</s>"),
        ("", "<strike>900</strike>"),
        ("", '<span style="TEXT-DECORATION: red line-through">900</span>'),
        ("", '<span class="old line-through">900</span>'),
        ("", '<span hidden="hidden">900</span>'),
        ("", "<button>Buy</button><span hidden>900</span><button></button>"),
        ("", "<span hidden><math><mn>9</mn></math>00</span>"),
        ("", '<span style="visibility:hidden">900</span>'),
        (".was { text-decoration-line: line-through }", '<span class="was">900</span>'),
        ("", '<span style="opacity: 0.0">900</span>'),
        ("i { font-size: 0px }", "<i>900</i>"),
        (".was { opacity: 0 } p .was { display: inline }", "<i class=was>900</i>"),
        ("h1, p { color: red; b, i { text-decoration: line-through } }", "<i>900</i>"),
        ("i { &.was { @media screen { display: none } } }", "<i class=was>900</i>"),
        ("i { body > p & { display: none } }", "<i>900</i>"),
        (":root { --Old: var(--a); --a: line-through } i { text-decoration: var(--Old) }", "<i>900</i>"),
        ("i { --a: var(--a); display: var(--b, none); top: var(--a) var() }", "<i>900</i>"),
        ("", '<b style="--shown: none"><i style="display: var(--shown)">900</i></b>'),
        ("@media screen { p > i:first-child { display: none } }", "<i>900</i>"),
        (
            "#a { display: none !important } .b { display: inline }",
            '<i id="a" class="b" style="display:inline">900</i>',
        ),
    ],
)
def test_text_that_is_struck_out_or_hidden_is_left_out(reading, sheet, old):
    assert reading("a.html", f"<style>{sheet}</style><p>Rent is {old}750.</p>").text == "Rent is 750."


@pytest.mark.parametrize(
    ("sheet", "page"),
    [
        ("p { text-decoration: line-through } .new { text-decoration: none }", "<p class=new>Kept."),
        ("p:hover { text-decoration: line-through } p::after { display: none } p!! { display: none }", "<p>Kept."),
        ("@media print { p { display: none } } @media (max-width: 9em) { p { display: none } }", "<p>Kept."),
        (".mark { display: none }", '<p><span class="mark"/>Kept.'),
        ("div { b, p { display: none } }", "<p>Kept."),
        (":root { --a: none } p { --a: block; display: var(--a) }", "<p>Kept."),
        (".a { display: none; &.open { display: block } }", "<p class=a>Kept."),
        (".a { display: none; @media (min-width: 9em) { display: block } }", "<p class=a>Kept."),
        (".a { opacity: 0 } .a.seen { opacity: 1 }", "<p class=a>Kept."),
        ("p { opacity: 0; animation: appear 1s forwards }", "<p>Kept."),
        ("div { font-size: 0 } p { font-size: 9pt; opacity: 0.5 }", "<div><p>Kept."),
        ("body { display: none }", "<p>Kept."),
        (".answer { display: none } .open .answer { display: block }", "<p class=answer>Kept."),
        (".wide { display: none } @media (min-width: 9em) { .wide { display: block } }", "<p class=wide>Kept."),
        ("", "<button aria-controls=a></button><hr><p id=a hidden>Kept."),
    ],
)
def test_text_that_shows_or_can_be_opened_is_kept(reading, sheet, page):
    assert reading("a.html", f"<style>{sheet}</style>{page}").text == "Kept."


def test_a_struck_item_keeps_its_number_and_a_struck_cell_its_column(reading):
    result = reading(
        "a.html",
        "<ol><li class=strike>Old<li>New</ol>"
        "<table><tr><th>Item<th>Was<th>Now<tr><td>Oar<td class=strike>9<td>7"
        "<tr class=strike><td>Sail<td>1<td>2</table>",
    )
    assert (result.texts("paragraph"), result.records) == (["2. New"], [{"Item": "Oar", "Now": "7"}])


@pytest.mark.parametrize(
    ("page", "lines"),
    [
        ("<ol type=a start=26><li>x<li>y<li value=2>z</ol>", ["z. x", "aa. y", "b. z"]),
        ("<ol><div><li>x</li></div><li>y</ol>", ["1. x", "2. y"]),
        (
            "<style>li{counter-increment: n} li:before{content: counter(n) ')'}</style><ol><li><h2>A</h2><li><p>b",
            ["1) A", "2) b"],
        ),
        ("<ol reversed><li>x<li>y</ol>", ["2. x", "1. y"]),
        ("<style>ol ol { list-style: upper-roman }</style><ol><li>x<ol><li>y</ol></ol>", ["1. x", "I. y"]),
        ("<ol><li>x<pre>code</pre><li>y</ol>", ["1. x", "code", "2. y"]),
        (
            "<style>ol { counter-reset: n } li::before { counter-increment: n; content: counters(n, '.') }</style>"
            "<ol><li>a<ol><li>b<li>c</ol><li>d<ol><li>e</ol></ol>",
            ["1 a", "1.1 b", "1.2 c", "2 d", "2.1 e"],
        ),
        (
            "<style>h2 { counter-increment: a; counter-reset: b } p { counter-increment: b }"
            "p:before { content: counter(a) '(' counter(b, lower-alpha) ')' }</style><h2>A</h2><p>x<p>y<h2>B</h2><p>z",
            ["A", "1(a) x", "1(b) y", "B", "2(a) z"],
        ),
    ],
)
def test_items_have_the_numbers_that_a_browser_gives_them(reading, page, lines):
    assert [line.strip() for line in reading("a.html", page).text.split("\n") if line] == lines


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("<input type=checkbox>Fish <input type=radio checked>Soup", "☐ Fish ☒ Soup"),
        ("For <input value=Acme><input type=password value=x> by <select><option>a<option selected>b", "For Acme by b"),
        ("<style>.c1{vertical-align:super}</style>10<span class=c1>4</span> of CO<sub>2</sub>", "10^4 of CO2"),
        ("If <math><msup><mn>10</mn><mn>4</mn></msup></math>.", "If 10^4."),
        ("If <span hidden><math><mi>x</mi></math></span><img>.", "If x."),
        ("<style>i::before { content: '-$' } b::before { content: '*' }</style><i>45</i> <b>6</b>", "-$45 6"),
        ("See<video>No player.</video>.", "See."),
        ("5 <span style='font-family:\"Symbol\",serif'><b>m</b><i style='font:9pt Arial'>g</i>&nbsp;</span>", "5 μg"),
        ("5 <font face=Symbol>m</font>g", "5 μg"),
        ("<table><tr><td>Total<td>12</table>", "Total | 12"),
        ("10<span style='position:relative; top:-.5em; font-size:70%'>4</span>", "10^4"),
        ("<style>i { vertical-align: 33%; font-size: 7pt } b { top: -1em }</style>10<i>4</i> <b>m</b>", "10^4 m"),
        ("<pre>10<sup><b>4</b></sup>  m</pre>", "10^4  m"),
        ("<div role=checkbox aria-checked=true>Fish</div>", "☒ Fish"),
    ],
)
def test_forms_formulas_and_raised_text_read_as_they_show(reading, page, text):
    assert reading("a.html", page).text == text


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("<div style='display:flex'><span>Count 3</span><span>40 euros</span></div>", "Count 3 40 euros"),
        ("<div class=d-flex><b>$</b><b>12</b><b>.50</b><i>each</i></div>", "$12.50 each"),
        ("<style>b { display: block }</style>1<b>200</b>3", "1 200 3"),
        ("<b style='display:block; float:left'>T</b>he <span>1</span><span>00</span>", "The 100"),
        ("Room 1<textarea>2 beds</textarea>", "Room 1 2 beds"),
    ],
)
def test_text_in_boxes_of_its_own_does_not_fuse(reading, page, text):
    assert reading("a.html", page).text == text


def test_a_cell_may_be_a_picture_or_reach_to_the_last_row(reading):
    result = reading(
        "a.html",
        "<table><tr><th>Boat<th>Part<th>Stock<tr><td rowspan=0>Gig<td>Oar<td><img alt=Yes>"
        "<tr><td>Sail<td><s><img alt=Yes></s></table>",
    )
    assert result.records == [{"Boat": "Gig", "Part": "Oar", "Stock": "Yes"}, {"Boat": "Gig", "Part": "Sail"}]


@pytest.mark.parametrize(("menu", "kept"), [("", ["Pay within 30 days."]), ("<nav>Home</nav>", [])])
def test_a_footer_is_dropped_only_from_a_sites_page(reading, menu, kept):
    assert reading("a.html", f"{menu}<p>Due.</p><footer>Pay within 30 days.</footer>").texts() == ["Due.", *kept]


def test_a_books_style_sheet_may_import_others(reading, archive):
    members = {
        "META-INF/container.xml": '<c><rootfile full-path="book.opf"/></c>',
        "book.opf": '<p><item id="a" href="a.xhtml" media-type="application/xhtml+xml"/><itemref idref="a"/></p>',
        "a.xhtml": '<link rel="Stylesheet" href="css/a.css"/><p><i>900</i><b>750</b>',
        "css/a.css": "@import url('b.css'); b { text-decoration: none }",
        "css/b.css": '@import "a.css"; i, b { text-decoration: line-through }',
    }
    assert reading(archive("a.epub", members)).text == "750"


def test_a_button_is_read_where_it_names_a_fold_or_a_column(reading):
    result = reading(
        "a.html",
        "<h2><button>Refunds</button></h2><h2>Fees<button>Copy</button></h2><button>When?</button><p hidden>In May.</p>"
        "<table><tr><th><button>Name</button><th><button>Pay</button><tr><td>Ann<td>5</table>",
    )
    assert (result.texts("heading"), result.texts("paragraph")) == (["Refunds", "Fees"], ["When?", "In May."])
    assert result.records == [{"Name": "Ann", "Pay": "5"}]


def test_a_tables_foot_comes_last_wherever_it_is_written(reading):
    page = "<table><thead><tr><th>Item<th>Price<tfoot><tr><td>Total<td>3<tbody><tr><td>Tea<td>3</table>"
    assert reading("a.html", page).texts("row") == ["Tea | 3", "Total | 3"]


def test_a_table_may_be_made_of_other_elements(reading):
    def row(role, *texts):
        return "<div role=row>" + "".join(f"<span role={role}>{text}</span>" for text in texts) + "</div>"

    rows = row("columnheader", "Item", "Count") + row("cell", "Oar 3", "12") + "<div role=row><b>More.</b></div>"
    result = reading("a.html", f"<div role=table>{rows}</div>")
    assert (result.records, result.texts("paragraph")) == ([{"Item": "Oar 3", "Count": "12"}], ["More."])


@pytest.mark.parametrize(
    ("sheet", "page"),
    [
        (".greek { font-family: Symbol, serif }", "5 <span class=greek>m</span>g"),
        ("i { font: italic 9pt/1.2 'Symbol' }", "5 <i><b>m</b></i>g"),
        ("p { --greek: Symbol; font-family: var(--greek) } i { font-family: Arial }", "<p>5 m<i>g</i>"),
        ("", '<p style="font-family: Symbol">5 m<i style="font: 9pt Arial">g</i>'),
        ("p { font-family: Segoe UI Symbol }", "<p>5 μg"),
    ],
)
def test_a_symbol_font_holds_wherever_it_is_named_and_down_to_the_next_font(reading, sheet, page):
    assert reading("a.html", f"<style>{sheet}</style>{page}").text == "5 μg"


def test_what_is_transparent_until_a_script_runs_or_is_drawn_another_way_is_kept(reading):
    page = "<style>#app, input, span { opacity: 0 }</style><div id=app><h1>Menu</h1>"
    page += "<p><input type=checkbox checked>Fish for <span><math><mn>2</mn></math></span></div>"
    assert reading("a.html", page).texts() == ["Menu", "☒ Fish for 2"]
