import pytest
from hypothesis import given
from hypothesis import strategies as st

from qa.text import sentences, stem


def split(text):
    return [text[start:end] for start, end in sentences(text)]


@pytest.mark.parametrize(
    "parts",
    [
        ["Dr. Lee paid $3.50 on Jan. 5, e.g. for tea.", "She left."],
        ["all in lower case.", "and so is this."],
        ['He said "Stop."', "Did she?", "Yes!"],
        ["No.", "Dogs aren't allowed.", "See No. 5 in the list."],
        ['It is 5" long.', "It is light.", 'It is 6" wide.'],
        ["Am 3. Oktober kam z. B. Dr. Weiß bzw. Frau Roth.", "Das war im 19. Jahrhundert.", "Er ging."],
        ["Steps: 1. Open it.", "2. Shut it."],
        ["1.1. The mill delivers.", "1.2. The buyer pays."],
        ["It is 750 euros [Comment by Ann: Too low. Ask for 900.] a month.", "It is due."],
        ["J. R. Smith et al. found 12.", "It was odd."],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(parts):
    assert split(" ".join(parts)) == parts


def test_list_items_and_chinese_sentences_stand_alone():
    assert split("Do this:\n1. Open it\n2. Shut it") == ["Do this:", "1. Open it", "2. Shut it"]
    assert split("第一句。第二句？") == ["第一句。", "第二句？"]


@given(st.text('abN1 .!?\n\r:-。"(é🎉', max_size=60))
def test_sentences_hold_all_but_the_white_space(text):
    assert "".join("".join(split(text)).split()) == "".join(text.split())


@pytest.mark.parametrize("forms", ["Opened opens opening open", "1,200 1200", "two 2", "café Cafe", "carries carry"])
def test_the_forms_of_a_word_share_a_stem(forms):
    assert len({stem(word) for word in forms.split()}) == 1


def test_offsets_hold_across_a_long_text():
    parts = [f"Größe {number} 🎉 passt gut." for number in range(900)]
    assert split(" ".join(parts)) == parts


def test_a_wrapped_line_ends_no_sentence():
    assert split("It was sold to\nAda Roe. She kept it.\r\n\r\nNotes") == [
        "It was sold to\nAda Roe.",
        "She kept it.",
        "Notes",
    ]
