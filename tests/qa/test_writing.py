import pytest

from qa import Answerer
from tests.scripted import saying


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        (" Run **make all**.", "Run make all."),
        ("Run *make* 2 * 3 times.", "Run make 2 * 3 times."),
        ("## Steps\nRun `make all`.", "Steps\nRun make all."),
        ("```sh\nmake all\n```", "make all\n"),
        ("Run [make](https://example.org/make) all.", "Run make all."),
    ],
)
def test_no_markdown_reaches_an_answer(index_of, said, shown):
    answerer = Answerer(index_of(guide="To build it, run **make all**."), saying(said), caution=0)
    *tokens, answer = answerer.stream("How do I build it?")
    assert answer.text == "".join(each.text for each in tokens) == shown
    assert len(tokens) == len(said)


def test_the_same_characters_stay_where_the_documents_have_them_as_text(index_of):
    index = index_of(guide="To square it, write `v[0]**2` in the cell.")
    assert Answerer(index, saying("Write v[0]**2."), caution=0).ask("How do I square it?").text == "Write v[0]**2."
