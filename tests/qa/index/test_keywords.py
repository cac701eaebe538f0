from unicodedata import normalize

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from qa.index.keywords import indexed_form
from tests.folders import by_keyword

pytestmark = pytest.mark.usefixtures("embedder")
LETTERS = st.characters(categories=["L", "M", "Nd"], max_codepoint=0xFFFF)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(noise=st.text("\"'*^:()-+ {}_NEARODT", max_size=12))
def test_nothing_in_a_query_is_read_as_search_syntax(index_of, noise):
    assert by_keyword(index_of(a="Otters swim."), f"{noise} otters {noise}") == ["a"]


def test_chinese_is_found_by_keyword(index_of):
    assert by_keyword(index_of(a="渡轮的船长是王明。", b="今天天气很好。"), "谁是船长") == ["a"]


@pytest.mark.parametrize("word", ["Müller", "서울", "Αθήνα", "Йошкар", "Nguyễn", "ガイド", "أحمد"])
def test_a_word_is_found_however_its_accents_are_encoded(index_of, word):
    index = index_of(NFC=f"One {word}.", NFD=f"Two {normalize('NFD', word)}.", other="Mu ller 부산 Σπάρτη カイト")
    for form in ("NFC", "NFD"):
        assert sorted(by_keyword(index, normalize(form, word))) == ["NFC", "NFD"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("ΑΘΗΝΑΣ", "Αθήνας"),
        ("ёлка", "Елка"),
        ("Straße", "STRASSE"),
        ("ofﬁce", "office"),
        ("ＡＢ１２", "ab12"),
        ("ｶﾞｲﾄﾞ", "ガイド"),
        ("Ver\u00adtrag", "Vertrag"),
        ("مُحَمَّد", "محمد"),
        ("שָׁלוֹם", "שלום"),
        ("Acme™", "acme"),
    ],
)
def test_spellings_that_differ_only_in_form_find_each_other(index_of, one, other):
    index = index_of(a=f"One {one}.", b=f"Two {other}.", c="Three.")
    assert sorted(by_keyword(index, one)) == sorted(by_keyword(index, other)) == ["a", "b"]


def test_a_power_is_not_found_as_another_number(index_of):
    assert by_keyword(index_of(a="It is 10⁴ metres.", b="It is 104 metres."), "104") == ["b"]


@settings(max_examples=500)
@given(text=st.text(LETTERS | st.sampled_from(" e\u0301\u0308\u0345\u1100\u1161\u3099")))
def test_equivalent_texts_have_the_same_terms(text):
    assert indexed_form(normalize("NFC", text)) == indexed_form(normalize("NFD", text)) == indexed_form(text)
