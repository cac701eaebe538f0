"""Changes a tree of HTML elements so that its text is what a browser shows, without what is struck out."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import Any

from lxml.html import HtmlElement

from ingest.formats.css import Cascade, Declarations, applies, font, hides, keywords
from ingest.formats.equations import mathml_equation
from ingest.formats.numbering import numeral
from ingest.formats.office.symbols import in_font, is_symbolic
from ingest.formats.runs import check_box

NUMERALS = {
    "1": "decimal",
    "a": "alpha",
    "A": "upper alpha",
    "i": "roman",
    "I": "upper roman",
    "decimal": "decimal",
    "decimal-leading-zero": "padded",
    "lower-alpha": "alpha",
    "lower-latin": "alpha",
    "upper-alpha": "upper alpha",
    "upper-latin": "upper alpha",
    "lower-roman": "roman",
    "upper-roman": "upper roman",
    "lower-greek": "greek",
    "cjk-ideographic": "chinese",
    "simp-chinese-informal": "chinese",
}
"""By the `type` of a list or an item, into which its `list-style` is copied."""
OWN_NUMBER = "own"
"""The `type` of an item whose number is in its text."""

_BULLETS = {"none", "disc", "circle", "square"}
_INLINE = ("span", "font", "a", "small", "i", "b", "em", "strong")
_ROWS = {"flex", "inline-flex", "grid", "inline-grid"}
"""The values of `display` that put each child in a box of its own."""
_RAISED = {"em": 0.25, "rem": 0.25, "%": 25, "px": 3, "pt": 2}
"""How far above the line small text is a superscript."""
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_CELL_ROLES = {"cell": "td", "gridcell": "td", "columnheader": "th", "rowheader": "th"}
_SIGN = re.compile(r"[-−]?[$€£¥₹]? ?")
_FONT = re.compile(r"(?i)(?<!-)font(?:-family)?\s*:(?!\s*inherit)")
_UNTYPED = ("hidden", "password", "submit", "button", "reset", "image", "file", "search", "range", "color")


def render(root: HtmlElement, linked: Callable[[str], str]) -> None:
    """`linked` gives the style sheet at an address."""
    _show_controls(root)
    for formula in list(root.iter("math", "m:math", "mml:math")):
        _replace(formula, formula.get("alttext") or mathml_equation(formula))
    cascade, counters = Cascade(root, _sheets(root, linked)), _Counters()
    hidden = root.xpath("//@hidden[. != 'until-found']/..")
    struck = list(root.iter("del", "s", "strike"))
    boxes = root.xpath("//textarea")
    fonts = {each: each.get("face").partition(",")[0].strip(" '\"") for each in root.xpath("//@face/..")}
    for element, own, before in list(cascade.styled()):
        if hides(own, "display"):
            if "display" in element.get("style", "").lower() or not cascade.can_be_opened(element, "display"):
                hidden.append(element)
                continue
        elif _is_invisible(element, own, cascade):
            struck.append(element)
        if family := font(own):
            fonts[element] = family
        if "line-through" in keywords(own, "text-decoration"):
            struck.append(element)
        if element.tag in _INLINE:
            element.tag = _shift(own) or element.tag
        if (display := keywords(own, "display")) & _ROWS:
            boxes += element
        if display & {"block", "flex", "grid", "table", "table-row", "table-cell"}:
            boxes.append(element)
        if style := keywords(own, "list-style") & {*NUMERALS, *_BULLETS}:
            element.set("type", min(style))
        if number := counters.generated(element, own, before):
            _prefix(element, number)
            element.set("type", OWN_NUMBER)
        elif element.tag == "li" and any(map(_is_counter, before.get("content", ()))):
            element.set("type", "1")  # The browser's own counter, in the page's own style.
        elif element.tag in (*_INLINE, "td") and (element.text or "")[:1].isdigit():
            signs = (token.value for token in before.get("content", ()) if token.type == "string")
            element.text = "".join(filter(_SIGN.fullmatch, signs)) + (element.text or "")
    for element, family in fonts.items():
        if is_symbolic(family):
            _apply_font(element, family, fonts)
    controlled = _controlled(root) if hidden else set()
    for element in dict.fromkeys(hidden):
        is_whole_page = element.tag in ("html", "body")  # Until a script has run.
        if not (is_whole_page or _is_formula(element) or _is_panel(element, controlled)):
            element.drop_tree()
        elif (opener := element.getprevious()) is not None and opener.tag == "button":
            opener.tag = "div"
    _apply_roles(root)
    for element in struck:  # Emptied and not dropped, as an item keeps its number and a cell its column.
        if element.tag not in ("html", "body"):
            element.text = None
            for inner in element.iterdescendants():
                inner.text = inner.tail = None
            for picture in element.iter("img"):
                picture.set("alt", "")
    for element in boxes:
        if element.tag in (*_INLINE, "label", "time", "textarea") and (parent := element.getparent()) is not None:
            _set_apart(element, parent)


def _is_invisible(element: HtmlElement, own: Declarations, cascade: Cascade) -> bool:
    """Whether it keeps its place and shows nothing. A control or a formula that is transparent is drawn another way."""
    if hides(own, "visibility") and not cascade.can_be_opened(element, "visibility"):
        return True
    is_clear = hides(own, "opacity") and not (_fades_in(element, own) or cascade.can_be_opened(element, "opacity"))
    # Around other elements, which have their own sizes, a size of 0 only closes the gaps.
    is_blank = is_clear or (hides(own, "font-size") and not len(element))
    return is_blank and element.tag not in ("input", "select", "math") and not _is_formula(element)


def _fades_in(element: HtmlElement, own: Declarations) -> bool:
    """By its style, or by a script, as whole sections do and the elements that Webflow marks."""
    moves = any(name in own and "none" not in keywords(own, name) for name in ("transition", "animation", "transform"))
    return moves or "data-w-id" in element.attrib or next(element.iterdescendants(*_HEADINGS), None) is not None


def _is_formula(element: HtmlElement) -> bool:
    """A formula that shows as a picture has its text beside it, hidden."""
    return element.text_content().strip() == element.findtext("math")


def _apply_font(element: HtmlElement, family: str, fonts: dict[HtmlElement, str]) -> None:
    """Down to the elements that name their own."""
    element.text = in_font(element.text or "", family)
    for child in element:
        child.tail = in_font(child.tail or "", family)
        if child not in fonts and not _FONT.search(child.get("style", "")):
            _apply_font(child, family, fonts)


def _shift(own: Declarations) -> str:
    """The tag for text that its style raises or lowers."""
    if named := keywords(own, "vertical-align") & {"super", "sub"}:
        return named.pop()[:3]
    for name, sign in (("vertical-align", 1), ("top", -1)) if "font-size" in own else ():
        for token in own.get(name, ()):
            unit = token.lower_unit if token.type == "dimension" else "%" if token.type == "percentage" else ""
            if unit in _RAISED and sign * token.value >= _RAISED[unit]:
                return "sup"
    return ""


def _prefix(element: HtmlElement, number: str) -> None:
    """Puts the number on the element's first line, which may be that of a paragraph or a heading within it."""
    while not (element.text or "").strip() and len(element) and element[0].tag in ("p", "div", *_HEADINGS):
        element = element[0]
    element.text = f"{number} {element.text or ''}"


def _set_apart(box: HtmlElement, parent: HtmlElement) -> None:
    """Puts a space where the text of a box would fuse with its neighbour's. A lone letter may be a word's initial."""
    text, previous, following = box.text_content(), box.getprevious(), box.getnext()
    before = parent.text if previous is None else previous.tail or previous.text_content()
    after = box.tail or ("" if following is None else following.text_content())
    if text[:1].isalnum() and (before or "")[-1:].isalnum():
        box.text = f" {box.text or ''}"
    if text[-1:].isalnum() and after[:1].isalnum() and not (len(text) == 1 and text.isalpha()):
        box.tail = f" {box.tail or ''}"


def _sheets(root: HtmlElement, linked: Callable[[str], str]) -> Iterator[str]:
    for element in root.xpath("//style[not(ancestor::noscript)] | //link[@rel]"):
        if applies(element.get("media", "")) and element.get("rel", "stylesheet").lower() == "stylesheet":
            yield (element.text or "") if element.tag == "style" else linked(element.get("href", ""))


def _show_controls(root: HtmlElement) -> None:
    for control in root.xpath("//input[not(@role = 'button')] | //select"):
        kind = control.get("type", "").lower()
        if control.tag == "select":
            _replace(control, ", ".join(option.text_content() for option in control.xpath(".//option[@selected]")))
        elif kind in ("checkbox", "radio"):
            _replace(control, f" {check_box('checked' in control.attrib)} ")
        elif kind not in _UNTYPED:
            _replace(control, f" {control.get('value', '')} ")
    for box in root.xpath("//@aria-checked/parent::*[@role = 'checkbox' or @role = 'radio'][not(self::input)]"):
        if box.find(".//input") is None:
            box.text = f" {check_box(box.get('aria-checked') == 'true')} {box.text or ''}"


def _apply_roles(root: HtmlElement) -> None:
    """Retags the tables that are made of other elements, and the buttons that are all of a heading's text."""
    for element in root.xpath("//*[@role]"):
        if element.get("role") in _CELL_ROLES:
            element.tag = _CELL_ROLES[element.get("role")]
    # Text that lies in a table or a row, and in none of its cells, would not be read.
    for row in root.xpath("//*[@role = 'row'][not(text()[normalize-space()] | *[not(self::td or self::th)])]"):
        row.tag = "tr"
    for table in root.xpath("//*[@role = 'table' or @role = 'grid'][not(text()[normalize-space()])]"):
        table.tag = "table"
    for button in list(root.iter("button")):
        heading = next(button.iterancestors("th", "dt", *_HEADINGS), None)
        if heading is not None and heading.text_content().strip() == button.text_content().strip():
            button.tag = "div"


def _replace(element: HtmlElement, text: str) -> None:
    del element[:]
    element.text = text


def _controlled(root: HtmlElement) -> set[str]:
    """The ids of the elements that a tab or a button opens."""
    targets = root.xpath("//@aria-controls | //@data-target | //@data-bs-target | //*[@role = 'tab']/@href")
    return {name.removeprefix("#") for value in targets for name in value.split()}


def _is_panel(element: HtmlElement, controlled: set[str]) -> bool:
    """Whether the element is a tab or a fold, which whoever reads the page can open."""
    previous = element.getprevious()
    after_button = previous is not None and (previous.tag == "button" or "onclick" in previous.attrib)
    is_fold = after_button and element.tag not in _INLINE
    return is_fold or element.get("role") == "tabpanel" or element.get("id") in controlled


class _Counters:
    """CSS counters, with which pages number their clauses. Elements must come in document order."""

    def __init__(self) -> None:
        self._stacks: dict[str, list[tuple[HtmlElement | None, int]]] = {}
        """For each name its nested counters, each with the element within which it holds."""

    def generated(self, element: HtmlElement, own: Declarations, before: Declarations) -> str:
        """Counts the element, and returns the text before it if that holds a number."""
        for declarations, scope in ((own, element.getparent()), (before, element)):
            for name, value in _amounts(declarations.get("counter-reset", ()), 0):
                stack = self._stack(name, element)
                stack[:] = [*(entry for entry in stack if entry[0] is not scope), (scope, value)]
            for name, value in _amounts(declarations.get("counter-increment", ()), 1):
                stack = self._stack(name, element)
                holder, count = stack.pop() if stack else (scope, 0)
                stack.append((holder, count + value))
        content = [token for token in before.get("content", ()) if token.type == "string" or _is_counter(token)]
        if not any(map(_is_counter, content)):
            return ""
        texts = [token.value if token.type == "string" else self._spelled(token, element) for token in content]
        numbers = [text for text, token in zip(texts, content, strict=True) if _is_counter(token)]
        return "".join(texts) if all(numbers) else ""

    def _spelled(self, call: Any, element: HtmlElement) -> str:
        name, *style = [token.value for token in call.arguments if token.type == "ident"] or [""]
        separator = "".join(token.value for token in call.arguments if token.type == "string")
        numbers = [numeral(count, NUMERALS.get("".join(style), "decimal")) for _, count in self._stack(name, element)]
        return separator.join(numbers if call.lower_name == "counters" else numbers[-1:])

    def _stack(self, name: str, element: HtmlElement) -> list[tuple[HtmlElement | None, int]]:
        around = {None, element, *element.iterancestors()}
        self._stacks[name] = [entry for entry in self._stacks.get(name, ()) if entry[0] in around]
        return self._stacks[name]


def _is_counter(token: Any) -> bool:
    return token.type == "function" and token.lower_name in ("counter", "counters")


def _amounts(tokens: Iterable[Any], default: int) -> Iterator[tuple[str, int]]:
    for token, following in pairwise([*(token for token in tokens if token.type != "whitespace"), None]):
        if token is not None and token.type == "ident":
            yield token.value, int(following.value) if following and following.type == "number" else default
