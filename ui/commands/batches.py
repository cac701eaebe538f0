"""JSON Lines in, and one result out for each line."""

import json
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from qa import InputError
from qa.answer import to_json
from qa.errors import ReadError
from ui.terminal import say, tell

Row = dict[str, Any]


def read_text(name: str) -> str:
    """The text of a file, or of standard input for "-"."""
    from ingest.formats.characters import decode

    try:
        data = sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
        return decode(data) if data else ""
    except OSError as error:
        raise InputError(f"{name} cannot be opened: {error.strerror}.") from error
    except ReadError as error:
        raise InputError(f"{name} cannot be read: {error}.") from error


def read_rows(name: str, *required: str) -> list[Row]:
    """Reads the whole file first, so that a mistake in its last line does not cost a long run."""
    rows = []
    for number, line in enumerate(read_text(name).split("\n"), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise InputError(f"Line {number} of {name} is not JSON. Each line must be one object.") from error
        if missing := [key for key in required if not isinstance(row, dict) or key not in row]:
            raise InputError(f'Line {number} of {name} must be an object with the key "{missing[0]}".')
        rows.append({"id": number} | row)
    if not rows:
        raise InputError(f"{name} is empty. It needs one JSON object on each line.")
    return rows


def print_rows[Result](
    rows: list[Row], results: Iterable[Result | InputError], show: Callable[[Row, Result], None] | None
) -> int:
    """Prints each result with `show`, or else as JSON. A bad row fails alone, and makes the exit code 1."""
    code = 0
    for row, result in zip(rows, results, strict=True):
        if isinstance(result, InputError):
            code = 1
            tell(f"candor: {row['id']}: {result}")
            if not show:
                say(to_json({"id": row["id"], "error": str(result)}))
        elif show:
            show(row, result)
        else:
            say(to_json({"id": row["id"], **vars(result)}))
    return code
