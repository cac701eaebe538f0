import pytest
from hypothesis import given
from hypothesis import strategies as st
from qa.language import is_english

from qa.text import sentences, stem


def split(text):
    return [text[start:end] for start, end in sentences(text)]


@pytest.mark.parametrize(
    "parts",
    [
        ["Dr. Lee paid $3.50 on Jan. 5, e.g. for tea.", "She left."],
        ["all in lower case.", "and so is this."],
        ['He said "Stop."', "Did she?", "Yes!"],
        ["J. R. Smith et al. found 12.", "It was odd."],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(parts):
    assert split(" ".join(parts)) == parts


def test_list_items_and_chinese_sentences_stand_alone():
    assert split("Do this:\n1. Open it\n2. Shut it") == ["Do this:", "1. Open it", "2. Shut it"]
    assert split("第一句。第二句？") == ["第一句。", "第二句？"]


@given(st.text('ab1 .!?\n:-。"', max_size=60))
def test_sentences_hold_all_but_the_white_space(text):
    assert "".join("".join(split(text)).split()) == "".join(text.split())


@pytest.mark.parametrize("forms", ["Opened opens opening open", "1,200 1200", "two 2", "café Cafe", "carries carry"])
def test_the_forms_of_a_word_share_a_stem(forms):
    assert len({stem(word) for word in forms.split()}) == 1


@pytest.mark.parametrize(
    "text",
    [
        "Who founded Los Angeles?",
        "What is 北京?",
        "os module",
        "new LA office",
        "Roe et al., " * 12,
        "Who was von Neumann?",
    ],
)
def test_foreign_names_leave_a_question_english(text):
    assert is_english(text)


@pytest.mark.parametrize("text", ["Was ist in der Kiste?", "¿Quién fundó la empresa?", "谁是船长?", "Кто капитан?"])
def test_other_languages_are_told_from_english(text):
    assert not is_english(text)
