"""Gathers a story, Word's name for the body, a note, a header or a text box, from its runs, fields and marks.

DOCX, DOC and RTF are three ways to store the same stories.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ingest.formats.flow import BULLET, Paragraph, Part
from ingest.formats.office.margins import PAGE_NUMBER
from ingest.formats.office.symbols import in_font
from ingest.formats.runs import Position, Run, check_box, joined

BODY_TEXT = 9
"""The outline level of a paragraph that is no heading."""

_LEAST_SHIFT = 4
_HEADING = re.compile(r"heading ?([1-9])")
_PAGE_REFERENCE = re.compile(r"(?i)(?:\d|\t[ivxlc]+)\s*$")
_CODE_STYLES = ("source code", "html preformatted")
_RUBY = re.compile(r"\\o(?:\\a\w)?\(\\s\\(?:up|do) ?\d+\([^()]*\)[,;]([^()]*)\)")
"""A word with its pronunciation above it."""
_FRACTION = re.compile(r"(?i)\s*EQ\s*\\f\s*\((\w+)[,;] ?(\w+)\)\s*")
_SYMBOL = re.compile(r'(?i)SYMBOL\s+(0x[\da-f]{1,4}|\d{1,5})(?:.*\\f\s*"([^"]*)")?')


def position_at(rise: int) -> Position:
    """That of text which was raised by hand, or lowered, by so many half-points."""
    return "super" if rise >= _LEAST_SHIFT else "sub" if rise <= -_LEAST_SHIFT else ""


class Look(NamedTuple):
    """The formatting of a run, as far as it bears on the text."""

    gone: bool = False
    """Struck out, hidden or deleted."""
    position: Position = ""
    bold: bool = False
    font: str = ""


class Form(NamedTuple):
    """The state of a form field: a box's tick, or the choice from a list."""

    value: int = 0
    choices: Sequence[str] = ()


@dataclass
class Field:
    """A field that has begun and not ended."""

    form: Form = field(default_factory=Form)
    code: str = ""
    in_result: bool = False
    has_result: bool = False

    @property
    def kind(self) -> str:
        return "".join(self.code.split(maxsplit=1)[:1]).upper()


class Story:
    def __init__(self, margin: bool = False) -> None:
        """In a `margin`, a header or footer, page numbers are marked."""
        self.fields: list[Field] = []
        self._margin = margin
        self._parts: list[Part] = []
        self._runs: list[Run] = []
        self._anchored: list[Part] = []
        self._bold, self._lost_text = True, False
        self._automatic_number = 0

    @property
    def has_text(self) -> bool:
        """Whether the open paragraph shows anything."""
        return any(run.text.strip() for run in self._runs)

    def write(self, text: str, look: Look) -> None:
        if look.gone or not text:
            self._lost_text = self._lost_text or bool(text)
            return
        for open_field in reversed(self.fields):
            if not open_field.in_result:
                open_field.code += text
                return
            open_field.has_result = True
            if open_field.kind in ("SET", "ASK"):  # These store a value for other fields, and show none.
                return
        self._runs.append(Run(in_font(text, look.font), look.position))
        self._bold = self._bold and (look.bold or not text.strip())

    def anchor(self, parts: Iterable[Part]) -> None:
        """Puts a comment or a text box after the open paragraph."""
        self._anchored += parts

    def begin_field(self, form: Form | None = None, code: str = "") -> None:
        self.fields.append(Field(form or Form(), code))

    def begin_result(self) -> None:
        if self.fields:
            self.fields[-1].in_result = True
            if self._margin and self.fields[-1].kind in ("PAGE", "NUMPAGES", "SECTIONPAGES"):
                self.write(PAGE_NUMBER, Look())

    def end_field(self, look: Look) -> None:
        if self.fields and not self.fields[-1].in_result:
            self.begin_result()
        if self.fields and not (ended := self.fields.pop()).has_result:
            self.write(self._computed(ended), look._replace(font=""))

    def write_field(self, code: str, result: str, look: Look, form: Form | None = None) -> None:
        self.begin_field(form, code)
        self.begin_result()
        self.write(result, look)
        self.end_field(look)

    def end_paragraph(self, style: str = "", outline: int = BODY_TEXT, label: str = "", depth: int = 0) -> None:
        """`style` is the name of the paragraph's style, and `outline` its level in the outline, from 0."""
        style = style.lower()
        named = _HEADING.fullmatch(style)
        heading = 1 if style == "title" else int(named[1]) if named else outline + 1 if outline < BODY_TEXT else 0
        text, code = joined(self._runs), style in _CODE_STYLES
        if heading and (text.rstrip().endswith((".", ";")) and label):
            heading = 0  # Contracts number whole clauses through the heading styles.
        is_contents = style == "toc heading" or (style.startswith("toc ") and _PAGE_REFERENCE.search(text))
        is_only_number = label not in ("", BULLET) and not self._lost_text  # As in a table's column of numbers.
        if not is_contents and (code or text.strip() or is_only_number):
            self._parts.append(Paragraph(text, label, depth, heading, self._bold, code))
        self._parts += self._anchored
        # Only a condition's code runs on to another paragraph. Any other has lost its end, and would hide the rest.
        self.fields = [each for each in self.fields if each.in_result or each.kind == "IF"]
        self._runs, self._anchored, self._bold, self._lost_text = [], [], True, False

    def take(self) -> list[Part]:
        """Ends the open paragraph, and returns what was gathered since the last call."""
        if self._runs or self._anchored:
            self.end_paragraph()
        parts, self._parts = self._parts, []
        return parts

    def _computed(self, ended: Field) -> str:
        """What shows for the fields that store no result."""
        match ended.kind:
            case "FORMCHECKBOX":
                return f"{check_box(bool(ended.form.value))} "
            case "FORMDROPDOWN":
                return "".join(ended.form.choices[ended.form.value :][:1])
            case "MACROBUTTON" | "GOTOBUTTON":
                return "".join(ended.code.split(maxsplit=2)[2:]).strip()
            case "SYMBOL" if symbol := _SYMBOL.search(ended.code):
                return in_font(chr(int(symbol[1], 16 if "x" in symbol[1].lower() else 10)), symbol[2] or "")
            case "AUTONUM" | "AUTONUMLGL":
                self._automatic_number += 1
                return f"{self._automatic_number}."
            case "EQ" if ruby := _RUBY.search(ended.code):
                return ruby[1]
            case "EQ" if fraction := _FRACTION.fullmatch(ended.code):
                return f" {fraction[1]}/{fraction[2]}"
            case "EQ" | "EMBED":  # Another program draws it. The mark shows that something is missing.
                return "[equation]" if ended.kind == "EQ" or "equation" in ended.code.lower() else "[object]"
        return ""
