"""A user's own verdicts on answers, kept with the index for `calibrate`. No text of a document is stored."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from qa.answer import Answer
from qa.confidence.calibration import FORMAT, say_once
from qa.errors import InputError, StoreError
from qa.evaluation.fitting import Observation

FILE = "marks.jsonl"


def add_mark(folder: Path, answer: Answer, right: bool) -> None:
    """A later mark on the same answer to the same question replaces an earlier one."""
    if answer.abstained:
        raise InputError("No answer was given, so there is nothing to mark.")
    key = hashlib.sha256(json.dumps([answer.question, answer.text, answer.model]).encode()).hexdigest()[:16]
    mark = {"key": key, "model": answer.model, "route": answer.route, "signals": answer.signals, "right": right}
    try:
        with (folder / FILE).open("a", encoding="utf-8") as file:
            # The line break comes first, so that a line cut short by a full disk cannot spoil the next.
            file.write("\n" + json.dumps(mark | {"format": FORMAT}))
    except OSError as error:
        raise StoreError(f"The mark cannot be stored in {folder}: {error.strerror}.") from error


def read_marks(folder: Path, model: str) -> list[Observation]:
    """The marks on one generator's answers."""
    marks = {}
    for line in (folder / FILE).read_bytes().splitlines() if (folder / FILE).exists() else []:
        with suppress(json.JSONDecodeError):
            mark = json.loads(line)
            if mark.get("format") != FORMAT:
                say_once(folder / FILE, "Its marks are kept, but only new ones count towards a calibration.")
            elif mark["model"] == model:
                marks[mark["key"]] = Observation(mark["route"], mark["signals"], mark["right"])
    return list(marks.values())
