"""Reads XML by local names, as each Office format comes in more than one set of namespaces."""

from collections.abc import Iterator

from lxml import etree

Element = etree._Element


def name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def children(element: Element | None) -> dict[str, Element]:
    """The last child of each name."""
    return {} if element is None else {name(child): child for child in element}


def attribute(element: Element | None, key: str, default: str = "") -> str:
    for qualified, value in () if element is None else element.items():
        if qualified.endswith(key) and qualified.rpartition("}")[2] == key:
            return value
    return default


def integer(element: Element | None, key: str, default: int = 0) -> int:
    value = attribute(element, key).strip()
    return int(value) if value.removeprefix("-").isdecimal() and len(value) < 12 else default


def is_on(switch: Element | None) -> bool:
    """Whether an Office element such as `<w:b/>` or `<w:b w:val="0"/>` is there and switches its property on."""
    return switch is not None and attribute(switch, "val") not in ("0", "false", "off")


def alternative(element: Element) -> Element | None:
    """Of the forms in which an `AlternateContent` holds one thing, the first that has text, or else the last."""
    forms = list(element.iterchildren("{*}Choice", "{*}Fallback"))
    return next((form for form in forms if form.find(".//{*}t") is not None), forms[-1] if forms else None)


def outermost(element: Element, *names: str) -> Iterator[Element]:
    """The descendants of these names that lie in no other such, and in only one form of each alternative."""
    for child in element:
        if (kind := name(child)) in names:
            yield child
        elif (within := alternative(child) if kind == "AlternateContent" else child) is not None:
            yield from outermost(within, *names)
