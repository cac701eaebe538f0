import pytest


def cues(*texts, mark="."):
    times = (f"01:00:{5 * n:02}{mark}000 --> 01:00:{5 * n + 5:02}{mark}000" for n in range(len(texts)))
    return "".join(f"{n}\n{time}\n{text}\n\n" for n, (time, text) in enumerate(zip(times, texts, strict=True), 1))


SPEECH = ("Chair: Let us <i>start</i>.", "Ann Roe: The budget\ncomes to", "Ann Roe: exactly\n32000")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.srt", cues(*SPEECH, mark=",")),
        ("a.srt", "\ufeff\n" + cues(*SPEECH, mark=",").replace("\n", "\r\n")),
        ("a.vtt", "WEBVTT\n\nNOTE not spoken\n\n" + cues(*SPEECH)),
        ("a.vtt", cues(*SPEECH)),
        ("a.vtt", cues(*SPEECH, mark=",")),
        ("a.vtt", "WEBVTT\n\n" + cues("<v Chair>Let us start.</v>", "<v Ann Roe>The budget comes to", "exactly 32000")),
    ],
)
def test_cues_become_turns_that_are_cited_by_time(reading, name, text):
    result = reading(name, text)
    assert result.texts() == ["Chair: Let us start.", "Ann Roe: The budget comes to exactly 32000"]
    assert [block.place for block in result.blocks] == ["01:00:00", "01:00:05"]


def test_a_dash_starts_another_voice_but_a_minus_or_a_colon_does_not(reading):
    result = reading("a.srt", cues("{\\an8}- How cold?\n- It fell to", "-5 and so", "The rule is: stay in", mark=","))
    assert result.texts() == ["How cold?", "It fell to -5 and so The rule is: stay in"]


def test_captions_that_scroll_are_read_once(reading):
    assert reading("a.vtt", cues("we open", "we open\nin May", "in May\nat last")).texts() == ["we open in May at last"]


def test_a_long_turn_is_cut_at_a_sentence_and_keeps_its_speaker(reading):
    result = reading("a.vtt", cues(*(f"Ann: {'word ' * 30}number {n}." for n in range(6))))
    assert [(block.place, text[:4]) for block, text in zip(result.blocks, result.texts(), strict=True)] == [
        ("01:00:00", "Ann:"),
        ("01:00:15", "Ann:"),
    ]


@pytest.mark.parametrize(("name", "mark"), [("a.vtt", "."), ("a.srt", ",")])
def test_a_cue_with_a_broken_time_keeps_its_words(reading, name, mark):
    result = reading(name, cues("One.", "Two.", "Three.", mark=mark).replace(f"01:00:05{mark}000 -->", "soon -->"))
    assert all(word in result.text for word in ("One.", "Two.", "Three."))
    assert "soon" not in result.text


@pytest.mark.parametrize(("name", "mark"), [("a.vtt", "."), ("a.srt", ",")])
def test_struck_out_words_are_left_out(reading, name, mark):
    assert reading(name, cues("It costs <s>900</s> 750.", mark=mark)).texts() == ["It costs 750."]
