"""Subtitles and transcripts, as running speech. A paragraph is one speaker's turn, cited by the time that it starts."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import webvtt

from ingest.content import Content
from ingest.formats import plain
from ingest.formats.characters import decode, one_line
from ingest.formats.writer import Writer
from qa.errors import ReadError

_LONG_TURN = 350
"""Characters. A longer turn is cut at a sentence, so that its time stays close to its words."""
_PAUSE = 10
"""Seconds."""
_NEXT_VOICE = re.compile(r"\n|(?=<v[ .])")
_UNSPOKEN = re.compile(
    r"\{\\[^}]*}|(?:<|&lt;)s(?:>|&gt;)(?s:.*?)(?:<|&lt;)/s(?:>|&gt;)|^(?:\d+\n)?.*(?:-->|--&gt;).*\d:\d\d.*$",
    re.MULTILINE,
)
"""A position on the screen, struck-out words, or the number and broken time of a cue that has run into this one."""
_SPEAKER = re.compile(r"(?P<change>(?:>>|[-–—](?!\d)) ?)?(?:(?P<name>[^\W\d][^:：!?]{0,40})(?:: |：|:$))?")
_SENTENCE_END = re.compile(r"[.!?…。！？؟][\"'”’)]*$")


@dataclass(frozen=True)
class _Speech:
    text: str
    speaker: str
    start: float
    end: float
    is_new_voice: bool = False


def read(path: Path) -> Content:
    text = decode(path.read_bytes()).strip()
    if "-->" not in text:
        return plain.parse(text.removeprefix("WEBVTT"))
    # Each ending is often found on the other format, and WebVTT without its first line.
    is_srt = not text.startswith("WEBVTT") and re.search(r"\d,\d+ *-->", text)
    header = "" if is_srt or text.startswith("WEBVTT") else "WEBVTT\n\n"
    try:
        cues = webvtt.from_buffer((header + text).split("\n"), format="srt" if is_srt else "vtt")
    except webvtt.WebVTTError as error:
        raise ReadError(f"it is damaged, or not really a {path.suffix} file ({one_line(str(error))[:120]})") from error
    writer = Writer()
    for turn in _turns(_speeches(cues.captions)):
        minutes, seconds = divmod(int(turn.start), 60)
        writer.place = f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
        writer.paragraph(f"{turn.speaker}: {turn.text}" if turn.speaker else turn.text)
    problems = []
    for issue in cues.parse_issues:  # Its words are kept, without a time.
        writer.place = f"line {issue.line - len(header.splitlines())}"
        writer.paragraph(" ".join(line for line in issue.lines if "-->" not in line and not line.isdigit()))
        problems.append(f"{writer.place} has no valid time")
    return replace(writer.content(), problems=tuple(problems))


def _speeches(cues: Iterable[webvtt.Caption]) -> Iterator[_Speech]:
    shown, until = "", -1.0
    for cue in cues:
        start, end = cue.start_in_milliseconds / 1000, cue.end_in_milliseconds / 1000
        parts = (webvtt.Caption(text=part) for part in _NEXT_VOICE.split(_UNSPOKEN.sub("", cue.raw_text)))
        lines = [(part.voice or "", words) for part in parts if (words := one_line(part.text))]
        # Captions that scroll show the last line again, above the new one or for an instant.
        scrolls = start <= until and (len(lines) > 1 or end - start < 0.1)
        speaker = ""
        for voice, words in lines[bool(scrolls and lines and lines[0][1] == shown) :]:
            opening = _SPEAKER.match(words)
            assert opening
            name = opening["name"] if not voice and opening["name"] and _is_name(opening["name"]) else ""
            words = words[opening.end() if name else len(opening["change"] or "") :]
            speaker = voice or name or ("" if opening["change"] else speaker)
            yield _Speech(words, speaker, start, end, bool(opening["change"]))
        shown, until = lines[-1][1] if lines else shown, end


def _is_name(words: str) -> bool:
    first, *rest = words.split()
    return len(rest) < 4 and not any(word[0].islower() for word in (first, *rest[-1:]))


def _turns(speeches: Iterable[_Speech]) -> Iterator[_Speech]:
    turn = None
    for speech in speeches:
        if turn and not _ends(turn, speech):
            turn = replace(turn, text=f"{turn.text} {speech.text}".strip(), end=speech.end)
            continue
        if turn:
            yield turn
        turn = speech
    if turn:
        yield turn


def _ends(turn: _Speech, following: _Speech) -> bool:
    if following.speaker not in ("", turn.speaker) or (following.is_new_voice and not following.speaker):
        return True
    is_long = len(turn.text) > (_LONG_TURN if _SENTENCE_END.search(turn.text[-4:]) else 2 * _LONG_TURN)
    return is_long or following.start - turn.end > _PAUSE
