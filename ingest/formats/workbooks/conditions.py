"""The conditional formats of an XLSX sheet that change what a cell says: a strike, or another number format."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from lxml import etree

from ingest.formats.workbooks.sheet import Area, Style, address, area_of, column_of

_REFERENCE = re.compile(r""""[^"]*"|'[^']*'|(?<![\w.$])(\$?)([A-Z]{1,3})(\$?)(\d+)(?![\w(!])""")
_COMPARISONS = {
    "equal": "{cell}=({0})",
    "notEqual": "{cell}<>({0})",
    "lessThan": "{cell}<({0})",
    "lessThanOrEqual": "{cell}<=({0})",
    "greaterThan": "{cell}>({0})",
    "greaterThanOrEqual": "{cell}>=({0})",
    "between": "AND({cell}>=({0}),{cell}<=({1}))",
    "notBetween": "OR({cell}<({0}),{cell}>({1}))",
}


@dataclass(frozen=True)
class Rule:
    areas: list[Area]
    formula: str
    """As for the first cell of the first area. It is "" for a rule without one, such as "the top ten"."""
    priority: int
    is_last: bool
    """Whether the rules after it are passed over where it holds."""
    strikes: bool
    code: str

    @property
    def changes_text(self) -> bool:
        return self.strikes or bool(self.code)

    def formula_at(self, row: int, column: int) -> str:
        down, across = row - self.areas[0].top, column - self.areas[0].left

        def moved(match: re.Match[str]) -> str:
            if not match[2]:
                return match[0]
            return address(int(match[4]) - 1 + down * (not match[3]), column_of(match[2]) + across * (not match[1]))

        return _REFERENCE.sub(moved, self.formula)


def rules_of(group: etree._Element, looks: Sequence[etree._Element]) -> Iterator[Rule]:
    """Those of a `conditionalFormatting` element that bear on the text. `looks` are the workbook's `dxf` elements."""
    areas = [*map(area_of, (group.get("sqref") or group.findtext("{*}sqref", "")).split())]
    for rule in group.iterfind("{*}cfRule") if areas else ():
        index = int(rule.get("dxfId", len(looks)))
        look = looks[index] if index < len(looks) else rule
        strikes = any(each.get("val", "1") in ("1", "true") for each in look.iter("{*}strike"))
        code = next((each.get("formatCode", "") for each in look.iter("{*}numFmt")), "")
        is_last = rule.get("stopIfTrue") in ("1", "true")
        terms = [each.text or "" for each in rule.iterchildren("{*}formula", "{*}f")]
        template = _COMPARISONS.get(rule.get("operator", ""), "") if rule.get("type") == "cellIs" else "{0}"
        if strikes or code or is_last:
            formula = template.format(*terms, "", cell=address(*areas[0][:2])) if terms else ""
            yield Rule(areas, formula, int(rule.get("priority", 0)), is_last, strikes, code)


def restyled(style: Style, holding: Sequence[Rule]) -> Style:
    """A cell's style under the rules that hold for it."""
    code = ""
    for rule in sorted(holding, key=lambda rule: rule.priority):
        code = code or rule.code
        if rule.strikes:
            style = replace(style, font=style.font._replace(struck=True))
        if rule.is_last:
            break
    return replace(style, code=code or style.code)
