"""JSON and JSON Lines: lists of flat records become rows, and everything else short "key: value" paragraphs."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from ingest import limits
from ingest.content import Content
from ingest.formats.characters import decode, one_line
from ingest.formats.writer import Writer
from qa.errors import ReadError

_PARAGRAPH_LENGTH = 400
_MOST_COLUMNS = 50
_SPACE = re.compile(r"\s*")
# Numbers stay as they are written: 1.50 keeps its zero, and a long identifier its digits.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)


def read(path: Path) -> Content:
    values = list(_values(decode(path.read_bytes())))
    writer = Writer()
    _write(writer, values[0] if len(values) == 1 else values, "", 0)
    return writer.content()


def _values(text: str) -> Iterator[object]:
    """One value or several, since JSON Lines is often named .json."""
    position = 0
    while (gap := _SPACE.match(text, position)) and gap.end() < len(text):
        try:
            value, position = _DECODER.raw_decode(text, gap.end())
        except json.JSONDecodeError as error:
            raise ReadError(
                f"it is not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}"
            ) from error
        yield value


def _write(writer: Writer, value: object, path: str, depth: int) -> None:
    if depth > limits.NESTING:
        raise ReadError(f"it is nested more than the limit of {limits.NESTING} levels deep")
    if isinstance(value, list) and (grid := _grid(value)):
        writer.place = None
        writer.table(grid, caption=path, place=f"{path}, record {{item}}".lstrip(", "), headed=True)
    elif isinstance(value, list) and not _is_leaf(value):
        for number, item in enumerate(value, 1):
            _write(writer, item, f"{path or 'record'} {number}", depth + 1)
    elif isinstance(value, dict):
        _write_fields(writer, [f"{key}: {_shown(item)}" for key, item in value.items() if _is_filled_leaf(item)], path)
        for key, item in value.items():
            if not _is_leaf(item):
                _write(writer, item, f"{path} > {key}" if path else key, depth + 1)
    else:
        _write_fields(writer, [_shown(value)], path)


def _write_fields(writer: Writer, fields: list[str], path: str) -> None:
    """Each paragraph opens with the path, so that it says what it is about when read alone."""
    writer.place = one_line(path) or None
    length, start = 0, 0
    for end, field in enumerate(fields, 1):
        length += len(field)
        if length > _PARAGRAPH_LENGTH or end == len(fields):
            writer.paragraph("\n".join([path and f"{path}:", *fields[start:end]]))
            length, start = 0, end


def _grid(items: list[object]) -> list[list[str]]:
    """The header and rows of a list of records, or nothing where they are nested deeply or have little in common."""
    records = [_flat(item) for item in items]
    names = list(dict.fromkeys(name for record in records for name in record))
    if len(records) < 2 or not all(records) or len(names) > _MOST_COLUMNS:
        return []
    return [names, *([record.get(name, "") for name in names] for record in records)]


def _flat(item: object) -> dict[str, str]:
    if not isinstance(item, dict):
        return {}
    fields: list[tuple[str, object]] = []
    for key, value in item.items():
        fields += (
            [(f"{key} > {name}", inner) for name, inner in value.items()] if isinstance(value, dict) else [(key, value)]
        )
    flat = {name: _shown(value) for name, value in fields if _is_leaf(value)}
    return flat if len(flat) == len(fields) else {}


def _is_leaf(value: object) -> bool:
    if isinstance(value, list):
        return not any(isinstance(item, list | dict) for item in value)
    return not isinstance(value, dict)


def _is_filled_leaf(value: object) -> bool:
    return _is_leaf(value) and value not in (None, "", [])


def _shown(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_shown, value))
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)
