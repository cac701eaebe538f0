"""Works out the few CSS properties that decide what a page's text is."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import groupby, takewhile
from typing import Any

import cssselect2
import tinycss2
from lxml.html import HtmlElement

Declarations = dict[str, list[Any]]
"""The tokens of each property's value."""

_ALIASES = {"text-decoration-line": "text-decoration", "list-style-type": "list-style", "font": "font-family"}
_ALIASES |= {"transition-property": "transition", "animation-name": "animation"}
_PROPERTIES = {"display", "visibility", "vertical-align", "content", "counter-reset", "counter-increment"}
_PROPERTIES |= {"top", "font-size", "opacity", "transform", *_ALIASES, *_ALIASES.values()}
_HIDING = {"display": {"none"}, "visibility": {"hidden", "collapse"}, "opacity": set[str]()}
_MATTERS = re.compile(
    r"(?i)line-through|counter|(?<!-)content\s*:|list-style|display\s*:\s*(?:none|block|table|(?:inline-)?(?:flex|grid))"
    r"|visibility\s*:\s*(?:hid|coll)|vertical-align\s*:\s*(?:su[pb]|[\d.])|(?<!-)top\s*:\s*-"
    r"|(?:opacity|font-size)\s*:\s*[0.]+(?![\d.])|symbol|dings|(?<![\w-])--\w"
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
        self._showing: dict[str, list[tuple[str, bool]]] = {name: [] for name in _HIDING}
        """For each property that can hide, the selectors that set it to show, and whether only on some screens."""
        self._variables: dict[HtmlElement, Declarations] = {}
        self._has_rules = False
        sheets = [_USUAL, *sheets]
        for sheet in sheets if _MATTERS.search("".join(sheets[1:])) else sheets[:1]:
            for selectors, declarations, always in _parsed(sheet):
                winners = _winners(declarations)
                for name in _HIDING.keys() & winners.keys():
                    if not hides(winners, name):
                        self._showing[name].append((selectors, not always))
                if always:
                    self._add_rule(selectors, declarations)

    def styled(self) -> Iterator[tuple[HtmlElement, Declarations, Declarations]]:
        """Yields elements in document order, with their own declarations and those of their `::before`."""
        if not self._has_rules:
            matters = cache(_MATTERS.search)  # A generated page repeats a few styles thousands of times.
            for style in self._root.xpath("//@style"):
                if matters(str(style)):
                    yield style.getparent(), self._computed(style.getparent(), _declarations(style)), {}
            return
        for wrapper in cssselect2.ElementWrapper.from_html_root(self._root).iter_subtree():
            own: list[Any] = []
            before: list[Any] = []
            for _, _, pseudo, declarations in self._matcher.match(wrapper):
                (before if pseudo else own).extend(declarations)
            if inline := wrapper.etree_element.get("style"):
                own += _declarations(inline)
            if own or before:
                element = wrapper.etree_element
                yield element, self._computed(element, own), self._computed(element, before)

    def can_be_opened(self, element: HtmlElement, name: str) -> bool:
        """Whether a rule undoes the property that hides the element, as in a tab, a fold or another size of window."""
        classes = set(element.get("class", "").split())
        return any(
            classes.intersection(_CLASS.findall(selector)) and (sometimes or len(re.findall(r"[.:\[]", selector)) > 1)
            for selector, sometimes in self._showing[name]
        )

    def _computed(self, element: HtmlElement, declarations: list[Any]) -> Declarations:
        winners = _winners(declarations)
        if variables := {name: winners.pop(name) for name in list(winners) if name.startswith("--")}:
            self._variables[element] = variables | self._variables.get(element, {})
        return {name: list(self._substituted(tokens, element)) for name, tokens in winners.items()}

    def _substituted(self, tokens: list[Any], element: HtmlElement, within: tuple[str, ...] = ()) -> Iterator[Any]:
        """With the value of each `var()`. `within` are the variables that lead here, which may form a cycle."""
        for token in tokens:
            if token.type != "function" or token.lower_name != "var":
                yield token
                continue
            name, *fallback = [each for each in token.arguments if each.type != "whitespace"] or [token]
            key = name.serialize()
            owners = (each for each in (element, *element.iterancestors()) if key in self._variables.get(each, ()))
            if key not in within and (owner := next(owners, None)) is not None:
                yield from self._substituted(self._variables[owner][key], owner, (*within, key))
            else:
                yield from self._substituted(fallback[1:], element, within)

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


def _rules(rules: list[Any], always: bool, parent: str = "") -> Iterator[tuple[str, list[Any], bool]]:
    """`parent` is the selector of the rule that these are nested in."""
    if parent and (declarations := _relevant(rules)):
        yield parent, declarations, always
    for rule in rules:
        if rule.type == "at-rule" and rule.lower_at_keyword in ("media", "layer", "supports") and rule.content:
            media = tinycss2.serialize(rule.prelude) if rule.lower_at_keyword == "media" else ""
            if media.strip().lower() != "print":
                yield from _rules(_contents(rule.content), always and applies(media), parent)
        elif rule.type == "qualified-rule":
            yield from _rules(_contents(rule.content), always, _selectors(rule.prelude, parent))


def _selectors(prelude: list[Any], parent: str) -> str:
    """Those of a nested rule are relative to its parent's."""
    if not parent:
        return str(tinycss2.serialize(prelude))
    listed = (tinycss2.serialize(tokens) for comma, tokens in groupby(prelude, lambda each: each == ",") if not comma)
    return ",".join((each if "&" in each else f"& {each}").replace("&", f":is({parent.strip()})") for each in listed)


def applies(media: str) -> bool:
    """Whether a media query holds on every screen."""
    return any(map(_ALWAYS.fullmatch, media.split(",")))


def keywords(declarations: Declarations, name: str) -> set[str]:
    return {token.lower_value for token in declarations.get(name, ()) if token.type == "ident"}


def hides(declarations: Declarations, name: str) -> bool:
    """Whether the property has a value under which text does not show."""
    sizes = (token for token in declarations.get(name, ()) if token.type in ("number", "percentage", "dimension"))
    return any(size.value == 0 for size in sizes) or bool(keywords(declarations, name) & _HIDING.get(name, set()))


def font(declarations: Declarations) -> str:
    """The first family that is named. In the `font` shorthand it follows the size."""
    words: list[str] = []
    for token in takewhile(lambda each: each != ",", declarations.get("font-family", ())):
        if token.type != "whitespace":
            words = [*words, token.value] if token.type in ("ident", "string") else []
    return "" if words == ["inherit"] else " ".join(words)


def _contents(source: str | list[Any]) -> list[Any]:
    return list(tinycss2.parse_blocks_contents(source, skip_comments=True, skip_whitespace=True))


def _declarations(style: str) -> list[Any]:
    return _relevant(_contents(style))


def _relevant(contents: list[Any]) -> list[Any]:
    declarations = (each for each in contents if each.type == "declaration")
    return [each for each in declarations if each.lower_name in _PROPERTIES or each.name.startswith("--")]


def _winners(declarations: list[Any]) -> Declarations:
    """Only a variable's name has a case."""
    return {
        each.name if each.name.startswith("--") else _ALIASES.get(each.lower_name, each.lower_name): each.value
        for each in sorted(declarations, key=lambda each: each.important)
    }
