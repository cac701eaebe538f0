"""Writes equations on one line, as `(a+b)/2` and `x^2`, from Office's notation and from MathML."""

import re
import unicodedata

from lxml import etree

from ingest.formats.elements import attribute, children, is_on, name

_TERM = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d]+|\([^()]*\)|.?")
_STYLED_LETTERS = re.compile("[\U0001d400-\U0001d7ffℎ]")
_INVISIBLE = dict.fromkeys(range(0x2061, 0x2064)) | {0x2064: " "}
_EDGE = "\0"
"""The open end of a fraction, script or root. It becomes a space where two terms would fuse."""


def office_equation(element: etree._Element) -> str:
    """The text of an `oMath` or `oMathPara` element."""
    return _plain(_office(element))


def mathml_equation(element: etree._Element) -> str:
    return _plain(_mathml(element))


def _plain(text: str) -> str:
    """Unicode's mathematical italics are what an equation's letters are stored as, and not what anyone types."""
    text = _STYLED_LETTERS.sub(lambda letter: unicodedata.normalize("NFKC", letter[0]), text)
    text = re.sub(rf"(?<=\w){_EDGE}+(?=\w)", " ", text.translate(_INVISIBLE)).replace(_EDGE, "")
    return " ".join(text.split())


def _office(element: etree._Element | None) -> str:
    if element is None or (kind := name(element)).endswith("Pr") or kind in ("del", "moveFrom"):
        return ""
    parts = children(element)
    settings = children(parts.get(f"{kind}Pr"))

    def part(key: str) -> str:
        return _office(parts.get(key))

    def setting(key: str, default: str) -> str:
        return attribute(settings.get(key), "val", default)

    def each(key: str) -> list[str]:
        return [_office(child) for child in element.iterchildren(f"{{*}}{key}")]

    match kind:
        case "t":
            return element.text or ""
        case "r" if any(map(is_on, element.iter("{*}strike", "{*}dstrike", "{*}vanish", "{*}del"))):
            return ""
        case "f":
            return _fraction(part("num"), part("den"))
        case "sSup" | "sSub" | "sSubSup":
            return _scripted(part("e"), part("sub"), part("sup"))
        case "sPre":
            return f"{_scripted('', part('sub'), part('sup'))} {part('e')}"
        case "limLow":
            return _scripted(part("e"), part("lim"), "")
        case "limUpp":
            return _scripted(part("e"), "", part("lim"))
        case "rad":
            return _root(part("e"), part("deg"))
        case "nary":
            return f"{_scripted(setting('chr', '∫'), part('sub'), part('sup'))} {part('e')}"
        case "d":
            return setting("begChr", "(") + setting("sepChr", "|").join(each("e")) + setting("endChr", ")")
        case "func":
            return f"{part('fName')} {part('e')}"
        case "acc":
            return _grouped(part("e")) + setting("chr", "\u0302")
        case "bar":
            return _grouped(part("e")) + "\u0305"
        case "m" | "eqArr" | "oMathPara":
            return "; ".join(each("mr") or each("e") or each("oMath"))
        case "mr":
            return ", ".join(each("e"))
    return "".join(map(_office, element.iterchildren("{*}*")))


def _mathml(element: etree._Element) -> str:
    kind = name(element)
    if kind in ("annotation", "annotation-xml", "mphantom") or "strike" in element.get("notation", ""):
        return ""
    parts = [_mathml(child) for child in element.iterchildren("{*}*")]
    first, second, third = [*parts, "", "", ""][:3]
    match kind:
        case "mtext":
            return f" {element.text or ''} "
        case "mspace":
            return " "
        case "mfrac":
            return _fraction(first, second)
        case "msup" | "mover":
            return _scripted(first, "", second)
        case "msub" | "munder" | "msubsup" | "munderover":
            return _scripted(first, second, third)
        case "msqrt":
            return _root("".join(parts), "")
        case "mroot":
            return _root(first, second)
        case "mfenced":
            return element.get("open", "(") + ", ".join(parts) + element.get("close", ")")
        case "mtable":
            return "; ".join(parts)
        case "mtr":
            return ", ".join(parts)
    return (element.text or "").strip() + "".join(parts)


def _grouped(text: str) -> str:
    text = text.strip(f" {_EDGE}")
    return text if _TERM.fullmatch(text) else f"({text})"


def _fraction(numerator: str, denominator: str) -> str:
    below = f"({denominator})" if denominator.isalpha() and len(denominator) > 1 else _grouped(denominator)
    return f"{_EDGE}{_grouped(numerator)}/{below}{_EDGE}"


def _scripted(base: str, below: str, above: str) -> str:
    return _grouped(base) + (below and f"_{_grouped(below)}") + (above and f"^{_grouped(above)}") + _EDGE


def _root(radicand: str, degree: str) -> str:
    return f"{_EDGE}{_grouped(radicand)}^(1/{_grouped(degree)})" if degree else f"√{_grouped(radicand)}{_EDGE}"
