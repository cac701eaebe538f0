"""Reads the stories of an RTF document from its groups."""

import re
from dataclasses import dataclass, field, replace

from lxml import etree

from ingest.formats.characters import one_line
from ingest.formats.elements import Element
from ingest.formats.equations import office_equation
from ingest.formats.flow import Comment, Part, as_line
from ingest.formats.office.grid import RowShape, TableStack
from ingest.formats.office.margins import Margins
from ingest.formats.office.rtf_groups import Group, Word
from ingest.formats.office.story import BODY_TEXT, Form, Look, Story, position_at
from ingest.formats.office.symbols import bullet
from ingest.formats.runs import Position

_CHARACTERS = {"tab": "\t", "emdash": "—", "endash": "–", "bullet": "•", "lquote": "‘", "rquote": "’"}
_CHARACTERS |= {"ldblquote": "“", "rdblquote": "”", "emspace": " ", "enspace": " ", "qmspace": " "}
_CHARACTERS |= dict.fromkeys(("line", "column", "page"), "\n")
_REMOVING = {"strike", "striked", "deleted", "v", "mvf"}
_POSITIONS: dict[str, Position] = {"super": "super", "sub": "sub", "nosupersub": ""}
_UNREAD = {"fonttbl", "colortbl", "stylesheet", "info", "pict", "listtable", "listoverridetable", "revtbl", "filetbl"}
_UNREAD |= {"nonshppict", "nonesttables", "xe", "tc", "ftnsep", "ftnsepc", "aftnsep", "aftnsepc", "pn", "sp"}
_MARGINS = {f"{place}{side}": (place, side) for place in ("header", "footer") for side in ("", "l", "r", "f")}
_NOTE_SETTING = re.compile(r"s?(a?)ftn(start|restart|rstcont|n\w+)")
_NOTE_STYLES = {"nalc": "letter", "nauc": "upper letter", "nrlc": "roman", "nruc": "upper roman", "nchi": "asterisk"}
_USUAL_SHIFT = 6
_UNSET = 25
"""The result of a form field that has its default value."""


@dataclass
class _State:
    """The formatting that a group's end restores."""

    removed: frozenset[str] = frozenset()
    position: Position = ""
    bold: bool = False
    font: int | None = None
    style: int = 0
    outline: int = BODY_TEXT
    list_depth: int = 0
    table_depth: int = 0


@dataclass
class Document:
    """What a document's stories share."""

    root: Group
    margins: Margins = field(default_factory=Margins)

    def __post_init__(self) -> None:
        self.fonts = self._names("fonttbl", "f")
        self.styles = self._names("stylesheet", "s")
        self.switches = set(self.root.words)

    def _names(self, table: str, key: str) -> dict[int | None, str]:
        entries = next(self.root.groups(table), Group()).groups()
        return {each.words[key]: each.text.strip("; ") for each in entries if key in each.words}


class StoryReader:
    def __init__(self, document: Document, margin: bool = False) -> None:
        self._document, self._margin = document, margin
        self._story, self._tables, self._row = Story(margin), TableStack(), RowShape()
        self._label = self._author = ""
        self._awaits_note = False
        """Whether an automatic number has come, which calls the next note."""

    def parts(self, group: Group) -> list[Part]:
        state = _State()
        self._read(group, state)
        self._end_paragraph(state, 0)
        return self._tables.finish()

    def _read(self, group: Group, state: _State) -> None:
        for item in group.items:
            if isinstance(item, str):
                self._story.write(item, self._look(state))
            elif isinstance(item, Word):
                self._format(item, state)
                self._act(item, state)
            else:
                self._group(item, _State(**vars(state)))

    def _look(self, state: _State) -> Look:
        return Look(bool(state.removed), state.position, state.bold, self._document.fonts.get(state.font, ""))

    def _format(self, word: Word, state: _State) -> None:
        name, value = word
        if name in _REMOVING:
            state.removed = state.removed - {name} if value == 0 else state.removed | {name}
        elif name in _POSITIONS:
            state.position = "" if value == 0 else _POSITIONS[name]
        match name:
            case "plain":
                state.removed, state.position, state.bold, state.font = frozenset(), "", False, None
            case "pard":
                state.style, state.outline, state.list_depth, state.table_depth = 0, BODY_TEXT, 0, 0
            case "up" | "dn":
                state.position = position_at((_USUAL_SHIFT if value is None else value) * (1 if name == "up" else -1))
            case "b":
                state.bold = value != 0
            case "f":
                state.font = value
            case "s":
                state.style = value or 0
            case "outlinelevel":
                state.outline = value or 0
            case "ilvl":
                state.list_depth = min(value or 0, 8)
            case "intbl":
                state.table_depth = max(state.table_depth, 1)
            case "itap":
                state.table_depth = value or 0

    def _act(self, word: Word, state: _State) -> None:
        name, value = word
        match name:
            case "par" | "sect" if "deleted" not in state.removed:
                self._end_paragraph(state, state.table_depth)
                if name == "sect":
                    self._document.margins.begin_section()
            case "chftn":
                self._awaits_note = True
            case "cell" | "nestcell":
                depth = 1 if name == "cell" else max(state.table_depth, 2)
                self._end_paragraph(state, depth)
                self._tables.end_cell(depth)
            case "row" | "nestrow":
                self._tables.end_row(1 if name == "row" else max(state.table_depth, 2), self._row)
            case "trowd":
                self._row = RowShape()
            case "trleft":
                self._row.edges[0] = value or 0
            case "trhdr":
                self._row.header = True
            case "cellx":
                self._row.edges.append(value or 0)
            case "clmrg" | "clvmrg":
                (self._row.joins_left if name == "clmrg" else self._row.joins_above).add(len(self._row.edges) - 1)
            case "chpgn":
                self._story.write_field("PAGE", "", self._look(state))
            case _ if name in _CHARACTERS:
                self._story.write(_CHARACTERS[name], self._look(state)._replace(font=""))
            case _ if "ftn" in name and (setting := _NOTE_SETTING.fullmatch(name)):
                series = self._document.margins.endnotes if setting[1] else self._document.margins.footnotes
                if setting[2] == "start":
                    series.start = value or 1
                elif setting[2].startswith("n"):
                    series.style = _NOTE_STYLES.get(setting[2], "decimal")
                else:
                    series.restarts = setting[2] == "restart"

    def _end_paragraph(self, state: _State, depth: int) -> None:
        style = self._document.styles.get(state.style, "")
        self._story.end_paragraph(style, state.outline, self._label, state.list_depth)
        self._label = ""
        # Some programs leave out the word that puts a cell's paragraph in the table.
        self._tables.add(self._story.take(), depth or self._tables.in_row)

    def _group(self, group: Group, state: _State) -> None:
        match name := group.name:
            case "field":
                self._field(group, state)
            case "listtext" | "pntext":
                self._label = self._list_label(group)
            case "footnote":
                numbered, self._awaits_note = self._awaits_note or "chftn" in group.words, False
                if not state.removed & {"deleted", "mvf"}:
                    endnote, gone = "ftnalt" in group.words, bool(state.removed)
                    mark = self._document.margins.note(self._inner(group), endnote, numbered, gone)
                    self._story.write(mark, Look(bold=True))
            case "atnauthor":
                self._author = group.text
            case "annotation":
                self._story.anchor([Comment(as_line(self._inner(group)), self._author)])
            case "shp" | "shpgrp" | "do":
                for box in () if state.removed else group.groups("shptxt", "dptxbxtext", "shprslt"):
                    self._story.anchor([] if box.name == "shprslt" else self._inner(box))
            case "mmath":
                for equation in group.groups("moMathPara", "moMath"):
                    self._story.write(office_equation(_as_element(equation)), Look(bool(state.removed)))
            case "object":
                program = "".join(kind.text for kind in group.groups("objclass"))
                shown = as_line(part for result in group.groups("result") for part in self._inner(result))
                self._story.write_field(f"EMBED {program}", shown, self._look(state))
            case "upr":  # The same text twice, the second time in Unicode.
                for unicode in group.groups("ud"):
                    self._read(unicode, state)
            case "nesttableprops":
                outer = self._row
                self._read(group, state)
                self._row = outer
            case _ if name in _MARGINS:
                place, side = _MARGINS[name]
                if side not in ("f", "l") or {"f": "titlepg", "l": "facingp"}[side] in self._document.switches:
                    self._document.margins.add(place, StoryReader(self._document, margin=True).parts(group))
            case _ if not group.optional and name not in _UNREAD:
                self._read(group, state)

    def _inner(self, group: Group) -> list[Part]:
        return StoryReader(self._document, self._margin).parts(group)

    def _field(self, group: Group, state: _State) -> None:
        form = next(map(_form, group.groups("formfield")), None)
        self._story.begin_field(form)
        for item in group.items:
            if isinstance(item, Word):
                self._format(item, state)
            elif isinstance(item, Group) and item.name == "fldinst":
                self._read(item, replace(state, removed=frozenset()))
            elif isinstance(item, Group):
                self._story.begin_result()
                self._group(replace(item, optional=item.optional and item.name != "fldrslt"), replace(state))
        self._story.end_field(self._look(state))

    def _list_label(self, group: Group) -> str:
        """RTF stores each item's number as it last showed, for readers that do not count."""
        label = as_line(self._inner(group))
        return label if len(label) > 1 or (label.isalnum() and label != "o") else label and bullet(label, "")


def _form(group: Group) -> Form:
    words = {name: value for each in (group, *group.groups()) for name, value in each.words.items()}
    value = words.get("ffres", _UNSET)
    return Form((words.get("ffdefres") if value == _UNSET else value) or 0, [each.text for each in group.groups("ffl")])


def _as_element(group: Group) -> Element:
    """An equation in RTF is Office's XML, with a group for each element."""
    name = group.name
    element = etree.Element(name[1:] if name.startswith("m") and name[1:] else "group", val=one_line(group.text))
    for item in group.items:
        if isinstance(item, Group):
            element.append(_as_element(item))
        elif isinstance(item, str):
            etree.SubElement(element, "t").text = one_line(item)
    return element
