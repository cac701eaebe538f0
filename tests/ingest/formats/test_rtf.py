import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.formats.rtf import parse

FONTS = r"{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset204 Arial;}{\f2\fcharset2 Symbol;}{\f3\fcharset128 Mincho;}}"
STYLES = r"{\stylesheet{\s0 Normal;}{\s1 heading 1;}}"


@pytest.fixture
def rtf(reading):
    return lambda body: reading("a.rtf", rf"{{\rtf1\ansi\deff0{FONTS}{STYLES}{body}}}")


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (r"Rent {\strike 900}750", "Rent 750"),
        (r"Rent \striked1 900\striked0 750", "Rent 750"),
        (r"Rent \deleted 9\par 00\plain 750{\v  or 700}", "Rent 750"),
        (r"10{\super 4} CO\sub 2\nosupersub  10{\up6 3}", "10^4 CO2 10^3"),
        (r"101{\dn6 2} x{\dn1 y}", "101_2 xy"),
        (r"12\column 34\line\li0\lin0 56", "12\n34\n56"),
        (r"{\rtlch\fcs1 \af0\afs20 \ltrch\fs20\strike 900}\fi-360 750", "750"),
        (r"{\f1 \'e4\'e0} \'e4 5 {\f2 m}g {\f3 \'95\'5c}", "да ä 5 μg 表"),
        (r"\uc2\u8364\'80\'80 5 \uc0\u8364 6", "€ 5 €6"),
        ("Müller pays 5 € 😀", "Müller pays 5 € 😀"),
        (r"For {\field{\*\fldinst DOCPROPERTY Client}{\fldrslt Acme}}.", "For Acme."),
        (r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres1}}}{\fldrslt}} Soup", "☒ Soup"),
        (r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres25\ffdefres0}}}} Fish", "☐ Fish"),
        (r"If {\mmath{\*\moMath{\mf{\mnum{\mr a+b}}{\mden{\mr 2}}}}{\mmathPict{\pict 00}}}.", "If (a+b)/2."),
        (r"May.{\*\atnauthor Ann}\chatn{\*\annotation June.}", "May.\n\n[Comment by Ann: June.]"),
        (r"Daily.{\super\chftn}{\footnote\chftn Not Sundays.}", "Daily.[1]\n\n1. Not Sundays."),
        (r"\ftnstart4\ftnnrlc\aftnnar A\chftn{\footnote B}", "A[iv]\n\niv. B"),
        (r"\ftnnchi A\chftn{\footnote B}\chftn{\footnote C}", "A[*][†]\n\n*. B\n\n†. C"),
        (r"\ftnrestart A\chftn{\footnote B}\sect C\chftn{\footnote D}", "A[1]\n\nC[1]\n\n1. B\n1. D"),
        (r"A*{\footnote *B}", "A*\n\n*B"),
        (r"See.{\shp{\*\shpinst{\sp{\sn a}{\sv 1}}{\shptxt Box.}}{\shprslt{\dptxbxtext Box.}}}", "See.\n\nBox."),
        (r"{\listtext 2.1\tab}\ilvl1 Due.\par{\listtext\f2\'b7\tab}Soon.", "2.1 Due.\n  - Soon."),
        (r"{\footer Ref. 7, page \chpgn}{\headerf Unused}Body.", "Body.\n\nRef. 7,"),
        ("One} two", "One two"),
        ("One {two", "One two"),
        (r"A{\pict\bin3 }{}}B{\*\unknown C}", "AB"),
    ],
)
def test_text_reads_as_it_is_shown(rtf, body, text):
    assert rtf(body).text == text


def test_fonts_that_are_listed_twice_over_are_found(reading):
    assert reading("a.rtf", rf"{{\rtf1{{\upr{FONTS}{{\*\ud{FONTS}}}}}5 {{\f2 m}}g}}").text == "5 μg"


def test_a_western_font_keeps_its_letters_in_a_cyrillic_document(rtf):
    assert rtf(r"\ansicpg1251 caf\'e9 {\f1 \'e9}").text == "café й"


def test_styles_make_the_headings_where_there_are_any(rtf):
    assert rtf(r"\s1{\listtext 1\tab}Rent\par\pard Short line\par It is due.").texts("heading") == ["1 Rent"]


def test_without_styles_a_short_line_is_a_heading_unless_it_ends_a_list(rtf):
    assert rtf(r"1. Keys\par Bring these.\par 1. Brass\par 2. Steel\par Keep them.").texts("heading") == ["1. Keys"]


def test_cells_are_placed_by_their_edges_and_merges(rtf):
    result = rtf(
        r"\trowd\clvmgf\cellx1000\cellx3000\intbl Item\cell Price\cell\row"
        r"\trowd\clvmrg\cellx1000\cellx2000\cellx3010\cell Net\cell Gross\cell\row"
        r"\trowd\cellx1000\cellx2000\cellx3000 Tea\cell 3\cell 4\cell\row"
        r"\trowd\cellx1000\clmgf\cellx2000\clmrg\cellx3000 Pot\cell 9\cell\cell\row"
    )
    assert result.records == [
        {"Item": "Tea", "Price Net": "3", "Price Gross": "4"},
        {"Item": "Pot", "Price Net": "9", "Price Gross": "9"},
    ]


WORDS = [rf"\{word} " for word in ("par", "cell", "row", "intbl", "pard", "trowd", "cellx900", "itap2", "nestcell")]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*WORDS, r"\nestrow ", r"\clmrg ", r"\clvmrg ", "x", "x", "x"]), max_size=25))
def test_no_text_is_lost_however_the_marks_of_a_table_fall(items):
    words = [f" word{index}. " if item == "x" else item for index, item in enumerate(items)]
    text = parse(rf"{{\rtf1 {''.join(words)}}}".encode()).text
    assert [word for word in words if word.startswith(" ") and word.strip() not in text] == []
