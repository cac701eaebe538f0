import pytest

from ingest import add_documents
from qa import Index, InputError, check

CONTEXT = "The Marlow bridge was opened in 1932 by the mayor, Ada Roe. It is 410 metres long and carries two lanes."


def marked(text, *arguments, **options):
    return [text[span.start : span.end] for span in check(text, *arguments, **options).spans]


def test_supported_text_has_no_spans_and_more_confidence():
    right, wrong = (check(f"Ada Roe opened the bridge in {year}.", CONTEXT) for year in (1932, 1952))
    assert right.spans == ()
    assert right.confidence > 0.7 > wrong.confidence


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("The bridge is 450 metres long.", "450"),
        ("🎉 The bridge was opened by Carl Benz.", "Carl Benz"),
        (
            "It carries two lanes. Its towers were painted gold to honour drowned sailors, and attract rare falcons.",
            "gold",
        ),
        ("The Marlow bridge was not opened in 1932.", "not"),
    ],
)
def test_what_the_context_lacks_is_marked(text, word):
    spans = marked(text, CONTEXT)
    assert any(word in span for span in spans)
    assert not any("two lanes" in span for span in spans)


def test_without_a_context_the_index_is_the_source(handbook):
    assert marked("Probation lasts four months.", index=handbook) == []
    assert any("77" in span for span in marked("Sailings are cancelled above 77 knots.", index=handbook))


def test_a_claim_that_rests_on_a_changed_file_is_marked(tmp_path):
    for name, text in {"lease.txt": "The rent is 900 euros.", "pets.txt": "Cats are allowed."}.items():
        (tmp_path / name).write_text(text)
        add_documents(index := Index(tmp_path / "index"), tmp_path / name)
    (tmp_path / "lease.txt").write_text("The rent is 750 euros.")
    assert marked("The rent is 900 euros. Cats are allowed.", index=index) == ["The rent is 900 euros"]
    assert check("The rent is 900 euros.", index=index).notes[0].startswith("lease.txt has changed")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [((" ", CONTEXT), "empty"), (("a" * 20_001, CONTEXT), "limit"), (("Hi",), "context or an index")],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises(InputError, match=cause):
        check(*arguments)


def test_each_claim_comes_with_its_source_and_its_rivals(index_of):
    index = index_of(old="The office is in Leeds. Staff get 28 days of leave.", new="Staff get 25 days of leave.")
    result = check("Staff get 28 days of leave.", index=index)
    (claim,), (span,) = result.claims, result.spans
    assert [(each.document, each.text) for each in claim.sources + claim.rivals] == [
        ("old", "Staff get 28 days of leave."),
        ("new", "Staff get 25 days of leave."),
    ]
    assert span.reasons == ("disputed",)
