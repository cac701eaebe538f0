from hypothesis import given
from hypothesis import strategies as st

from ingest.content import Block, Content
from ingest.formats import markdown
from ingest.passages import split
from qa.config import EMBEDDER
from qa.models.encoders import Embedder

PIECES = [
    "Otters swim. ",
    "word ",
    "\n\n",
    "\n\n# Heading\n\n",
    "\n- item",
    "渡轮船长" * 40,
    "x" * 300,
    "1,2;" * 90,
    "é🎉 ",
]


def passages_of(text):
    content = markdown.parse(text)
    return content, list(split("doc", content, Embedder.load(EMBEDDER)))


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_passages_fit_the_window_keep_their_offsets_and_lose_nothing(text):
    embedder = Embedder.load(EMBEDDER)
    content, passages = passages_of(text)
    assert all(content.text[each.start : each.end] == each.quote == each.text for each in passages)
    assert all(embedder.count(each.searchable) <= embedder.window for each in passages)
    covered = {at for each in passages for at in range(each.start, each.end)}
    prose = (at for block in content.blocks if block.kind != "heading" for at in range(block.start, block.end))
    assert all(at in covered or content.text[at].isspace() for at in prose)


def test_passages_end_at_sentences_and_headings():
    _, passages = passages_of(
        "# Zoo\n\n## Otters\n\n" + "Otters swim all day long. " * 70 + "\n\n## Owls\n\nOwls hoot."
    )
    assert all(each.text.endswith(".") for each in passages)
    assert passages[-1].searchable == "Zoo\nOwls\nOwls hoot."
    assert {each.heading for each in passages[:-1]} == {"Otters"}


def test_a_row_too_wide_for_the_window_keeps_its_name_in_every_part():
    columns = range(150)
    header, row = "|".join(f"Measure {n}" for n in columns), "|".join(f"v{n}" for n in columns)
    _, passages = passages_of(f"|Name|{header}|\n{'|-' * 151}|\n|Puffin|{row}|\n")
    assert len(passages) > 1
    assert all(each.text.startswith("Name: Puffin; ") for each in passages)
    assert len({cell for each in passages for cell in each.cells}) == 151


def test_the_parts_of_a_wide_row_quote_only_their_own_values():
    header, row = "|".join(f"Measure {n}" for n in range(900)), "|".join(f"v{n}" for n in range(900))
    content, passages = passages_of(f"|Name|{header}|\n{'|-' * 901}|\n|Puffin|{row}|\n")
    assert all(content.text[each.start : each.end] == each.quote for each in passages)
    assert all(value in each.quote for each in passages for _, value in each.cells[1:])
    assert sum(len(each.quote) for each in passages) <= len(f"|Puffin|{row}|")


def test_a_long_first_cell_is_not_stored_with_every_part():
    _, passages = passages_of(f"|Story|Year|\n|-|-|\n|{'Otters swim all day. ' * 400}|1999|\n")
    assert all(each.cells for each in passages)
    assert sum(len(each.quote) + len(str(each.cells)) for each in passages) < 30_000


def test_each_message_of_a_mailbox_has_its_own_title():
    blocks = (
        Block(0, 4, "heading", 1, place="message 1"),
        Block(5, 9, place="message 1"),
        Block(10, 14, place="message 2"),
    )
    passages = split("doc", Content("Rent Pay. Bye.", blocks), Embedder.load(EMBEDDER))
    assert [each.searchable for each in passages] == ["Rent\nPay.", "Bye."]
