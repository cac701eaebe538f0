"""The styles and numbering of a DOCX file."""

from collections import defaultdict
from functools import cache

from ingest.formats.elements import Element, attribute, children, integer, is_on, name
from ingest.formats.numbering import Level, ListCounter
from ingest.formats.office.story import Look, position_at
from ingest.formats.office.symbols import bullet
from ingest.formats.runs import Position

Properties = dict[str, Element]

_POSITIONS: dict[str, Position] = {"superscript": "super", "subscript": "sub"}
NUMERALS = {
    "upperRoman": "upper roman",
    "lowerRoman": "roman",
    "upperLetter": "upper letter",
    "lowerLetter": "letter",
    "ordinal": "ordinal",
    "cardinalText": "cardinal word",
    "ordinalText": "ordinal word",
    "decimalZero": "padded",
    "decimalEnclosedCircle": "circled",
    "decimalEnclosedCircleChinese": "circled",
    "chineseCounting": "chinese",
    "chineseCountingThousand": "chinese",
    "japaneseCounting": "chinese",
    "taiwaneseCounting": "chinese",
    "taiwaneseCountingThousand": "chinese",
    "ideographTraditional": "stems",
    "aiueo": "katakana",
    "aiueoFullWidth": "katakana",
    "ganada": "ganada",
    "russianLower": "russian",
    "russianUpper": "upper russian",
    "hebrew2": "hebrew",
    "arabicAlpha": "arabic",
    "arabicAbjad": "abjad",
    "chicago": "asterisk",
    "none": "none",
}


class Styles:
    def __init__(self, root: Element | None) -> None:
        styles = [] if root is None else root.findall("{*}style")
        self._styles = {attribute(style, "styleId"): style for style in styles}
        defaults = (style for style in styles if attribute(style, "default") in ("1", "true"))
        self.default = next((attribute(s, "styleId") for s in defaults if attribute(s, "type") == "paragraph"), "")
        self.properties = cache(self._properties)

    def name(self, style: str) -> str:
        return attribute(children(self._styles.get(style)).get("name"), "val", style)

    def look(self, own: Element | None, paragraph_style: str) -> Look:
        """The look of a run that has these properties."""
        direct = children(own)
        of_paragraph = self.properties(paragraph_style, "rPr")
        of_run = self.properties(attribute(direct.get("rStyle"), "val"), "rPr") | direct
        found = of_paragraph | of_run
        position = _POSITIONS.get(attribute(found.get("vertAlign"), "val"), "")
        return Look(
            gone=any(is_on(found[key]) for key in ("strike", "dstrike", "vanish") if key in found),
            position=position or position_at(integer(of_run.get("position"), "val")),
            bold=is_on(of_run.get("b")),
            font=attribute(found.get("rFonts"), "ascii"),
        )

    def _properties(self, style: str, kind: str) -> Properties:
        """A style's "pPr" or "rPr", with those that it inherits."""
        found: Properties = {}
        seen = set()
        while style in self._styles and style not in seen:
            seen.add(style)
            parts = children(self._styles[style])
            found = flattened(parts.get(kind)) | found
            style = attribute(parts.get("basedOn"), "val")
        return found


def flattened(properties: Element | None) -> Properties:
    """Properties by name. A paragraph's list and its depth in it are inherited separately."""
    found = children(properties)
    return found | children(found.get("numPr"))


class Numbering:
    """Labels paragraphs in the order in which they come. Lists of one abstract definition count on together."""

    def __init__(self, root: Element | None, styles: Styles) -> None:
        elements = [] if root is None else list(root)
        self._abstract = {attribute(each, "abstractNumId"): each for each in elements if name(each) == "abstractNum"}
        self._lists = {attribute(each, "numId"): each for each in elements if name(each) == "num"}
        self._styles = styles
        self._counters: defaultdict[Element, ListCounter] = defaultdict(ListCounter)
        self._definition = cache(self._read_definition)

    def label(self, properties: Properties, style: str) -> tuple[str, int]:
        """The label of the next paragraph, and its depth."""
        definition = self._definition(attribute(properties.get("numId"), "val"))
        if definition is None:
            return "", 0
        abstract, levels, depths, restarts = definition
        depth = min(max(integer(properties.get("ilvl"), "val", depths.get(style, 0)), 0), 8)
        return self._counters[abstract].label(levels, depth, restarts.pop(depth, None)), depth

    def _read_definition(self, key: str) -> tuple[Element, dict[int, Level], dict[str, int], dict[int, int]] | None:
        """A list's abstract definition, its levels, the depths of styles, and the restarts that are yet to happen."""
        if (abstract := self._abstract_of(key)) is None:
            return None
        if (link := abstract.find("{*}numStyleLink")) is not None:
            linked = self._styles.properties(attribute(link, "val"), "pPr").get("numId")
            if (abstract := self._abstract_of(attribute(linked, "val"))) is None:
                return None
        found = {
            integer(level, "ilvl"): level for each in (abstract, self._lists[key]) for level in each.iter("{*}lvl")
        }
        restarts = {
            integer(start.getparent(), "ilvl"): integer(start, "val")
            for start in self._lists[key].iter("{*}startOverride")
        }
        levels = {depth: _level(children(level), restarts.get(depth)) for depth, level in found.items()}
        depths = {attribute(level.find("{*}pStyle"), "val"): depth for depth, level in found.items()}
        depths.pop("", None)
        return abstract, levels, depths, restarts

    def _abstract_of(self, key: str) -> Element | None:
        return self._abstract.get(attribute(children(self._lists.get(key)).get("abstractNumId"), "val", "none"))


def _level(parts: Properties, start: int | None) -> Level:
    template, style = attribute(parts.get("lvlText"), "val"), attribute(parts.get("numFmt"), "val")
    if style == "bullet":
        return Level(bullet(template, attribute(children(parts.get("rPr")).get("rFonts"), "ascii")), "none")
    return Level(
        template,
        NUMERALS.get(style, "decimal"),
        integer(parts.get("start"), "val") if start is None else start,
        is_on(parts.get("isLgl")),
        integer(parts["lvlRestart"], "val") if "lvlRestart" in parts else None,
    )
