"""Works out the few CSS properties that decide what a page's text is."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import Any

import cssselect2
import tinycss2
from lxml.html import HtmlElement

Declarations = dict[str, list[Any]]
"""The tokens of each property's value."""

_ALIASES = {"text-decoration-line": "text-decoration", "list-style-type": "list-style"}
_PROPERTIES = {"display", "visibility", "vertical-align", "content", "counter-reset", "counter-increment"}
_PROPERTIES |= {"top", "font-size", *_ALIASES, *_ALIASES.values()}
_MATTERS = re.compile(
    r"(?i)line-through|counter|(?<!-)content\s*:|list-style|display\s*:\s*(?:none|block|table|(?:inline-)?(?:flex|grid))"
    r"|visibility\s*:\s*(?:hid|coll)|vertical-align\s*:\s*(?:su[pb]|[\d.])|(?<!-)top\s*:\s*-"
)
_ALWAYS = re.compile(r"(?i)\s*(?:only\s+)?(?:screen|all|)\s*")
_CLASS = re.compile(r"\.([\w-]+)(?=[^\s>+~,]*\s*(?:,|$))")
_USUAL = """
    .line-through, .text-decoration-line-through, .strike, .strikethrough { text-decoration: line-through }
    .flex, .d-flex { display: flex } .d-block { display: block }
"""
"""What these classes mean wherever they are used, for a page whose style sheet is another file."""


class Cascade:
    """The declarations that win for each element of a page."""

    def __init__(self, root: HtmlElement, sheets: Iterable[str]) -> None:
        self._root = root
        self._matcher = cssselect2.Matcher()
        self._classes = {name for value in root.xpath("//@class", smart_strings=False) for name in value.split()}
        self._showing: list[tuple[str, bool]] = []
        """The selectors that give `display` a value other than none, and whether only on some screens."""
        self._has_rules = False
        sheets = [_USUAL, *sheets]
        for sheet in sheets if _MATTERS.search("".join(sheets[1:])) else sheets[:1]:
            for selectors, declarations, always in _parsed(sheet):
                if keywords(_winners(declarations), "display") - {"none"}:
                    self._showing.append((selectors, not always))
                if always:
                    self._add_rule(selectors, declarations)

    def styled(self) -> Iterator[tuple[HtmlElement, Declarations, Declarations]]:
        """Yields elements in document order, with their own declarations and those of their `::before`."""
        if not self._has_rules:
            matters = cache(_MATTERS.search)  # A generated page repeats a few styles thousands of times.
            for style in self._root.xpath("//@style"):
                if matters(str(style)):
                    yield style.getparent(), _winners(_declarations(style)), {}
            return
        for wrapper in cssselect2.ElementWrapper.from_html_root(self._root).iter_subtree():
            own: list[Any] = []
            before: list[Any] = []
            for _, _, pseudo, declarations in self._matcher.match(wrapper):
                (before if pseudo else own).extend(declarations)
            if inline := wrapper.etree_element.get("style"):
                own += _declarations(inline)
            if own or before:
                yield wrapper.etree_element, _winners(own), _winners(before)

    def can_be_opened(self, element: HtmlElement) -> bool:
        """Whether a rule shows the hidden element in another state, as in a tab, a fold or another size of window."""
        classes = set(element.get("class", "").split())
        return any(
            classes.intersection(_CLASS.findall(selector)) and (sometimes or len(re.findall(r"[.:\[]", selector)) > 1)
            for selector, sometimes in self._showing
        )

    def _add_rule(self, selectors: str, declarations: list[Any]) -> None:
        """Most of a site's rules are for its other pages, and a selector is slow to compile."""
        if all("(" not in one and set(_CLASS.findall(one)) - self._classes for one in selectors.split(",")):
            return
        try:
            compiled = cssselect2.compile_selector_list(selectors)
        except cssselect2.SelectorError:  # A browser too skips a rule that it does not know.
            return
        for selector in compiled:
            if selector.pseudo_element in (None, "before", "marker"):
                self._matcher.add_selector(selector, declarations)
                self._has_rules = self._has_rules or bool(_MATTERS.search(tinycss2.serialize(declarations)))


@lru_cache(maxsize=8)
def _parsed(sheet: str) -> list[tuple[str, list[Any], bool]]:
    """Each rule's selectors and declarations, and whether it holds on every screen. A book's chapters share a sheet."""
    return list(_rules(tinycss2.parse_stylesheet(sheet, skip_comments=True, skip_whitespace=True), always=True))


def _rules(rules: list[Any], always: bool) -> Iterator[tuple[str, list[Any], bool]]:
    for rule in rules:
        if rule.type == "at-rule" and rule.lower_at_keyword in ("media", "layer", "supports") and rule.content:
            media = tinycss2.serialize(rule.prelude) if rule.lower_at_keyword == "media" else ""
            if media.strip().lower() != "print":
                inner = tinycss2.parse_rule_list(rule.content, skip_comments=True, skip_whitespace=True)
                yield from _rules(inner, always and applies(media))
        elif rule.type == "qualified-rule" and (declarations := _declarations(rule.content)):
            yield tinycss2.serialize(rule.prelude), declarations, always


def applies(media: str) -> bool:
    """Whether a media query holds on every screen."""
    return any(map(_ALWAYS.fullmatch, media.split(",")))


def keywords(declarations: Declarations, name: str) -> set[str]:
    return {token.lower_value for token in declarations.get(name, ()) if token.type == "ident"}


def _declarations(source: str | list[Any]) -> list[Any]:
    parsed = tinycss2.parse_blocks_contents(source, skip_comments=True, skip_whitespace=True)
    return [each for each in parsed if each.type == "declaration" and each.lower_name in _PROPERTIES]


def _winners(declarations: list[Any]) -> Declarations:
    ordered = sorted(declarations, key=lambda each: each.important)
    return {_ALIASES.get(each.lower_name, each.lower_name): each.value for each in ordered}
