"""The styles and numbering of an OpenDocument file."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from ingest.formats.elements import Element, attribute, integer, name
from ingest.formats.numbering import Level
from ingest.formats.office.story import Look
from ingest.formats.office.symbols import bullet

_LINE_THROUGH = ("text-line-through-style", "text-line-through-type")
_NUMERALS = {
    "": "none",
    "a": "alpha",
    "A": "upper alpha",
    "i": "roman",
    "I": "upper roman",
    "01": "padded",
    "1st": "ordinal",
    "One": "cardinal word",
    "First": "ordinal word",
    "①": "circled",
    "一": "chinese",
    "甲": "stems",
    "ア": "katakana",
    "가": "ganada",
    "α": "greek",
    "а": "russian",
    "А": "upper russian",
    "א": "hebrew",
    "أ": "arabic",
}


class Styles:
    def __init__(self, sheets: Iterable[Element]) -> None:
        """Of two styles with one name, that of the later sheet counts."""
        self._styles: dict[tuple[str, str], Element] = {}
        self._lists: dict[str, Element] = {}
        self._fonts: dict[str, str] = {}
        self.outline = ""
        """The name of the list style that numbers headings."""
        for sheet in sheets:
            self._fonts |= {
                attribute(face, "name"): attribute(face, "font-family") for face in sheet.iter("{*}font-face")
            }
            for style in sheet.iter("{*}style", "{*}list-style", "{*}outline-style"):
                if name(style) == "style":
                    self._styles[attribute(style, "family"), attribute(style, "name")] = style
                elif name(style) == "list-style":
                    self._lists[attribute(style, "name")] = style
                else:
                    self.outline = attribute(style, "name", "Outline")
                    self._lists[self.outline] = style
        self.look = cache(self._look)
        self.levels = cache(self._levels)
        self.is_title = cache(self._is_title)

    def lineage(self, family: str, key: str) -> Iterator[Element]:
        """A style and those that it inherits from."""
        seen = set()
        while key not in seen and (style := self._styles.get((family, key))) is not None:
            yield style
            seen.add(key)
            key = attribute(style, "parent-style-name")

    def list_of(self, paragraph_style: str) -> str | None:
        """The list style that a paragraph's style names. It is "" where that switches numbering off."""
        names = (attribute(style, "list-style-name", "\0") for style in self.lineage("paragraph", paragraph_style))
        return next((each for each in names if each != "\0"), None)

    def _is_title(self, paragraph_style: str) -> bool:
        parent = attribute(self._styles.get(("paragraph", paragraph_style)), "parent-style-name")
        return "Title" in (paragraph_style, parent)

    def _font(self, properties: Element | None) -> str:
        """A font goes by a name of the file's own, such as "Symbol2", or by its family."""
        key = attribute(properties, "font-name")
        return (self._fonts.get(key) or attribute(properties, "font-family", key)).strip("'\"")

    def _look(self, applied: tuple[tuple[str, str], ...]) -> Look:
        """The look of text under these styles, each a family and a name, from the outermost."""
        found: dict[str, str] = {}
        struck, font = False, ""
        for family, key in applied:
            for style in reversed(list(self.lineage(family, key))):
                for properties in style.iterchildren("{*}text-properties"):
                    given = {key.rpartition("}")[2]: value for key, value in properties.items()}
                    found |= given
                    font = self._font(properties) or font
                    if line := {given[key] for key in _LINE_THROUGH if key in given}:
                        struck = "none" not in line
                    if family != "text" and next(style.iterancestors("{*}automatic-styles"), None) is None:
                        found.pop("font-weight", None)  # Only bold that was put on by hand makes a heading.
        offset = found.get("text-position", "").partition(" ")[0].strip("0.%")
        return Look(
            gone=struck or found.get("display") == "none",
            position="sub" if offset.startswith(("-", "sub")) else "super" if offset else "",
            bold=found.get("font-weight") in ("bold", "700"),
            font=font,
        )

    def _levels(self, key: str) -> dict[int, Level]:
        return {
            integer(level, "level", 1) - 1: _level(level, self._font(level.find("{*}text-properties")))
            for level in self._lists.get(key, ())
        }


def _level(level: Element, font: str) -> Level:
    if name(level) in ("list-level-style-bullet", "list-level-style-image"):
        return Level(bullet(attribute(level, "bullet-char"), font), "none")
    depth = min(integer(level, "level", 1), 10)
    style = _NUMERALS.get(attribute(level, "num-format").partition(",")[0], "decimal")
    if attribute(level, "num-letter-sync") == "true":
        style = style.replace("alpha", "letter")
    shown = range(max(depth - integer(level, "display-levels", 1), 0) + 1, depth + 1)
    template = attribute(level, "num-prefix") + ".".join(f"%{n}%" for n in shown) + attribute(level, "num-suffix")
    template = re.sub(r"(%\d+)%", r"\1", attribute(level, "num-list-format", template))
    return Level(template, style, integer(level, "start-value", 1), attribute(level, "is-legal") == "true")
