import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.formats import markdown, plain

FRAGMENTS = ["# ", "- ", "1. ", "> ", "```", "---", "===", "    ", "[a]: b", "<div>", "Word", "end.", " ", "\xa0", "|"]
ODD = ["\n", "\n", "\n\n", "\r\n", "\r", "\0", "\ud800", "\x0c", "\u2028", "\t", "a: b", "| a | b |\n|-|-|\n"]
documents = st.lists(st.sampled_from(FRAGMENTS + ODD), max_size=30).map("".join)


@settings(derandomize=True, max_examples=400, deadline=None)
@pytest.mark.parametrize("parse", [plain.parse, markdown.parse])
@given(text=documents)
def test_no_line_is_left_out_of_the_blocks(checked, parse, text):
    result = checked(parse(text))
    in_blocks = {index for block in result.blocks for index in range(block.start, block.end)}
    start = 0
    for line in result.text.split("\n"):
        in_table_header = parse is markdown.parse and re.search(r"\||^[\s:-]+$", line) and "|" in text
        assert in_table_header or not line.strip() or in_blocks.intersection(range(start, start + len(line)))
        start += len(line) + 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_the_usual_encodings_give_the_same_text(reading, encoding):
    text = "Der Käse kostet 15 € – „frisch“ aus München.\nWir öffnen täglich für Gäste.\n"
    assert reading("a.txt", text.replace("\n", "\r\n").encode(encoding)).text == text


def test_an_accent_far_into_a_long_file_is_decoded(reading):
    assert reading("a.txt", "Plain words here.\n" * 20_000 + "Zoë").text.endswith("Zoë")


def test_short_unpunctuated_lines_before_text_are_headings(reading):
    title = "A title that goes on " * 6 + "and on"
    result = reading("a.txt", f"{title}\n\nIt starts.\n\nHow do I stop?\n\nDo this:\n\n- press\n\nLast words")
    assert result.texts("heading", level=1) == [title]
    assert result.texts("heading", level=2) == ["How do I stop?"]


def test_markdown_blocks_point_into_the_source(reading):
    source = "---\ntitle: Rules\n---\n\n## Steps ##\n\n1. Open\n\n2. Shut\n\n```sh\n# not a heading\n```\n"
    result = reading("a.md", source)
    assert result.text == source
    assert result.texts("heading") == result.texts(level=2) == ["Steps"]
    assert result.texts("paragraph") == ["---\ntitle: Rules\n---", "1. Open\n\n2. Shut"]
    assert result.texts("code") == ["```sh\n# not a heading\n```"]


def test_markdown_table_rows_keep_their_column_names(reading):
    result = reading("a.md", "| **Size** | 1 |\n|--|--|\n| S \\| M | 2 |\n")
    assert result.records == [{"Size": "S | M", "1": "2"}]
    assert result.texts() == ["| S \\| M | 2 |"]


def test_rst_has_headings_code_and_tables_but_no_metadata(reading):
    result = reading(
        "a.rst",
        "=====\nGuide\n=====\n\n.. meta::\n   :keywords: x\n\nUse\n---\nRun it::\n\n    go now\n\n"
        "====  ===\nName  Age\n====  ===\nAnn   30\nBo    41\n====  ===\n\n"
        "+------+-----+\n| Town | Pop |\n+======+=====+\n| Ulm  | 126 |\n+------+-----+\n",
    )
    assert (result.texts(level=1), result.texts(level=2), result.texts("code")) == (["Guide"], ["Use"], ["go now"])
    assert result.records == [{"Name": "Ann", "Age": "30"}, {"Name": "Bo", "Age": "41"}, {"Town": "Ulm", "Pop": "126"}]
    assert result.texts("row") == ["Ann   30", "Bo    41", "| Ulm  | 126 |"]
    assert not any("keywords" in text for text in result.texts())


def test_source_code_is_cited_by_line_and_keeps_a_function_whole(reading):
    result = reading("a.py", "import os\n\n\ndef f():\n    a = 1\n\n    return a\n")
    assert result.texts("code", place="line 4") == ["def f():\n    a = 1\n\n    return a"]


@pytest.mark.parametrize(
    ("line", "is_heading"),
    [
        ("https://example.org/report", False),
        ("Checksum f13c88733ea45be9e923a282", False),
        ("Author: Ada Roe", False),
        ("Room: 4 Floor: 2", False),
        ("Chapter 2: The crossing", True),
        ("Internationalisation", True),
    ],
)
def test_an_address_or_a_field_is_no_heading(line, is_heading):
    kinds = [block.kind for block in plain.parse(f"Title\n\n{line}\n\nText.").blocks]
    assert (kinds[1] == "heading") == is_heading


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_log_is_read_without_its_terminal_codes(reading, encoding):
    line = "\x1b[1;32mINFO\x1b(B\x1b[m Tür geöffnet für Gäste \x1b]8;;file:a\x07heute\x1b]8;;\x1b\\\x1b[K\n"
    assert reading("a.log", (line * 20).encode(encoding)).text == "INFO Tür geöffnet für Gäste heute\n" * 20


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Item,Price\n" + "Tea and cake,£3.50\n" * 40, "cp1252"),
        ("Rent 750 €", "cp1252"),
        ("Dose: 5 µg", "cp1252"),
        ("Łódź 500 €", "cp1250"),
        ("Цена 500 руб.", "cp1251"),
    ],
)
def test_a_few_lines_keep_the_signs_beside_their_figures(reading, text, encoding):
    assert reading("a.txt", text.encode(encoding)).text == text
