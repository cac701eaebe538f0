import pytest

from ingest.english import is_english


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
def test_foreign_names_leave_a_text_english(text):
    assert is_english(text)


@pytest.mark.parametrize("text", ["Was ist in der Kiste?", "¿Quién fundó la empresa?", "谁是船长?", "Кто капитан?"])
def test_other_languages_are_told_from_english(text):
    assert not is_english(text)
