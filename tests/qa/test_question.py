import pytest

from qa import InputError
from qa.question import Question


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("When did the bridge open?", "fact"),
        ("What is a snap-back zone?", "definition"),
        ("Why are sticks banned?", "reason"),
        ("How do I book leave?", "steps"),
        ("Could you explain the rota?", "explanation"),
        ("What is the difference between amber and red days?", "comparison"),
        ("tea vs coffee", "comparison"),
        ("What is this document about?", "summary"),
        ("Can I bring my dog?", "yes_no"),
        ("Can you smoke on deck?", "yes_no"),
        ("Was Gerald R. Ford born in Omaha?", "yes_no"),
        ("Is the zone red or yellow?", "fact"),
        ("sick leave", "topic"),
    ],
)
def test_wording_tells_the_kind(text, kind):
    assert Question.parse(text).kind == kind


def test_a_comparison_knows_its_two_sides():
    assert Question.parse("How does an amber day differ from a red day?").sides == [{"amber"}, {"red"}]


def test_a_yes_or_no_question_becomes_a_claim():
    assert Question.parse("Are life jackets inspected?").claim == "life jackets are inspected."


@pytest.mark.parametrize(("text", "cause"), [("", "empty"), (" \n", "empty"), ("a" * 1001, "limit"), (None, "text")])
def test_an_unusable_question_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        Question.parse(text)
