"""Numbers with their signs and units, dates and times, as values that code can compare."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from types import SimpleNamespace

from qa.text import WORD

_SIZES: dict[str, dict[str, float]] = {
    "time": {"ms milliseconds": 0.001, "seconds secs": 1, "minutes mins": 60, "hours hrs h": 3600, "days": 86400,
             "weeks": 604800, "fortnights": 1209600, "months": 2629800, "years yrs": 31557600, "decades": 315576000},
    "length": {"mm millimetres": 0.001, "cm centimetres": 0.01, "m metres": 1, "km kilometres": 1000,
               "inch inches": 0.0254, "ft foot feet": 0.3048, "yards": 0.9144, "miles": 1609.344},
    "mass": {"mcg µg micrograms": 1e-6, "mg milligrams": 0.001, "g grams": 1, "kg kilos kilograms": 1000,
             "tonnes tons": 1e6, "oz ounces": 28.3495, "lbs": 453.592},
    "volume": {"ml millilitres": 0.001, "l litres": 1, "gallons": 3.78541, "cups": 0.24, "tsp teaspoons": 0.005,
               "tbsp tablespoons": 0.015},
    "data": {"kb kilobytes": 1e3, "mb megabytes": 1e6, "gb gigabytes": 1e9, "tb terabytes": 1e12},
    "speed": {"km/h kph": 1, "mph": 1.609344, "knots": 1.852},
    "power": {"w watts": 1, "kw kilowatts": 1e3, "mw megawatts": 1e6, "gw gigawatts": 1e9},
    "heat": {"c celsius centigrade": 1, "f fahrenheit": 5 / 9},
    "%": {"% percent": 1}, "$": {"$ usd dollars": 1, "cents": 0.01}, "€": {"€ eur euros": 1},
    "£": {"£ gbp": 1, "pence": 0.01}, "¥": {"¥ jpy yen": 1}, "₹": {"₹ inr rupees": 1}, "chf": {"chf francs": 1},
}  # fmt: skip
_UNITS = {
    spelling: (kind, size)
    for kind, sizes in _SIZES.items()
    for names, size in sizes.items()
    for name in names.replace("tres", "ters").split() + names.split()
    for spelling in (name, name[:-1] if len(name) > 2 and name[-1] == "s" else name)
}
_MAGNITUDES = {"hundred": 1e2, "k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6, "b": 1e9, "bn": 1e9}
_MAGNITUDES |= {"billion": 1e9, "trillion": 1e12, "dozen": 12}
_MONTH = (
    r"(?:January|February|March|April|May|June|July|August|September|October|November|December"
    r"|(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)(?:\.(?= \d))?)\b"
)
_DAY = r"[0-3]?\d(?:st|nd|rd|th)?\b(?![.,:]\d)"
_MOMENT = re.compile(
    rf"\b(?:(?P<date>{_DAY}(?: of)?\s{_MONTH}|{_MONTH}\s{_DAY}|\d{{4}}-\d\d-\d\d\b)"
    rf"|(?P<month>(?!(?<![\w,] )May [a-zI]){_MONTH})"
    r"|(?P<clock>\d\d?(?:[:.]\d\d)? ?(?i:[ap]m\b|[ap]\.m\b)|\d\d?:\d\d\b(?!:)|noon\b|midnight\b)"
    r"|(?P<weekday>(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day)s?\b)"
)
_BEFORE = re.compile(r"(?P<sign>(?<![\w%°)-])[-−–]|\b[Mm]inus )?(?P<unit>[$€£¥₹] ?|\b[A-Z]{3} )?(?<![A-Za-z]-)\Z")
_AFTER = re.compile(
    r"(?P<magnitude>[ -](?:hundred|thousand|[mb]illion|trillion|dozen|bn)\b|(?:[kKMB]|bn)\b)?(?:st\b|nd\b|rd\b|th\b)?"
    r"(?P<degrees> ?[°º]|[ -]degrees?\b)?"
    r"(?:[ -]?(?:(?:working|business|calendar|full|more|US) )?(?P<unit>[%$€£]|km/h|per cent|[a-zA-Zµ]+\b))?"
)
_RANGE = re.compile(r" ?[-–] ?| (?:to|and|or|through|until) ")


@dataclass(frozen=True)
class Figure:
    start: int
    end: int
    written: float
    """The number as it stands. A date is 100 times its month plus its day, and a time of day is in minutes."""
    kind: str = ""
    """What it measures: "length", "$", "date" and so on. Empty for a bare number."""
    size: float = 1
    """Of its unit and magnitude, in the base unit of its kind."""
    step: float = 1
    """The value of its last digit. 0 for "a year", "one" and "first", which are often no figures at all."""
    year: int = 0

    @property
    def value(self) -> float:
        return (self.written - 32 * (self.kind == "heat" and self.size != 1)) * self.size

    def is_given_by(self, other: Figure) -> bool:
        """Whether `other` says as much, in this unit or another. A table's bare number has its unit in the header."""
        if self.kind != other.kind:
            bare, full = (self, other) if self.kind in ("", "year") else (other, self)
            if bare.kind not in ("", "year") or full.kind in ("date", "weekday", "clock"):
                return False
            return (bare.written == full.written and bare.size == 1) or (bare.size > 1 and bare.value == full.value)
        if self.kind == "date":
            return self.written in (other.written, other.written // 100 * 100)
        if self.size == other.size or self.written == other.written:
            return self.written == other.written and (self.size == other.size or (not self.kind and other.size == 1))
        rounding = min(self.step * self.size / 2, 0.03 * abs(other.value) + (self.kind == "heat"))
        return math.isclose(self.value, other.value, abs_tol=rounding)


def figures(text: str) -> list[Figure]:
    """In order, and none overlapping. The year of a date is a figure of its own."""
    moments = list(_moments(text))
    taken = {at for each in moments for at in range(each.start, each.end)}
    found = list(moments)
    for start, end, written, step in sorted(_numbers(text)):
        if start not in taken:
            figure = _with_unit(text, Figure(start, end, written, step=step))
            figure = replace(figure, start=start) if figure.start in taken else figure
            figure = replace(figure, end=end) if figure.end - 1 in taken else figure
            found.append(figure)
            taken.update(range(figure.start, figure.end))
    found.sort(key=lambda each: each.start)
    for index in reversed(range(len(found) - 1)):
        found[index : index + 2] = _completed(found[index], found[index + 1], text)
    return found


def _completed(first: Figure, second: Figure, text: str) -> tuple[Figure, Figure]:
    """The ends of a range share a unit or a month: "5 to 10 kg", "1 to 10 March"."""
    between = text[first.end : second.start]
    if (first.kind, second.kind) == ("date", "year") and between in (" ", ", "):
        first = replace(first, year=int(second.written))
    elif _RANGE.fullmatch(between):
        if second.kind == "date" and not first.kind and 0 < first.written < second.written % 100:
            first = replace(first, kind="date", written=second.written // 100 * 100 + first.written)
        elif first.kind == "date" and not second.kind and 0 < first.written % 100 < second.written < 32:
            second = replace(second, kind="date", written=first.written // 100 * 100 + second.written)
        elif second.kind in _SIZES and not first.kind and first.size == 1 and first.written < second.written:
            first = replace(first, kind=second.kind, size=second.size)
        first = replace(first, year=first.year or second.year)
    return first, second


def _moments(text: str) -> Iterator[Figure]:
    from dateutil.parser import parse

    for found in _MOMENT.finditer(text):
        kind = str(found.lastgroup)
        spelled = {"noon": "12:00", "midnight": "0:00"}.get(found[kind]) or re.sub(r"(?<=\d)\.", ":", found[kind])
        with suppress(ValueError):
            # The year 4 has a 29 February, and is in no document.
            at = parse(spelled.lower(), default=datetime(4, 1, 1))
            values = {"clock": 60 * at.hour + at.minute, "weekday": at.weekday(), "month": 100 * at.month}
            value, year = values.get(kind, 100 * at.month + at.day), at.year * (at.year > 4)
            if year:
                yield Figure(found.start(), found.start() + 4, year, "year")
            yield Figure(found.start() + 5 * bool(year), found.end(), value, kind.replace("month", "date"), year=year)


def _numbers(text: str) -> Iterator[tuple[int, int, float, float]]:
    """The place, value and last digit's value of each number, in digits or in words."""
    from price_parser.parser import parse_number
    from text_to_num import find_numbers

    for found in re.finditer(r"\d{1,30}(?:[.,]\d{1,30}){0,9}", text):
        number = parse_number(found[0], "." if re.fullmatch(r"\d+\.\d+", found[0]) else None)
        if number is not None:
            yield *found.span(), float(number), 10.0 ** int(number.as_tuple().exponent)
    words = list(re.finditer(rf"{WORD.pattern}|[^\s-]", text))
    for each in find_numbers([_token(word[0]) for word in words], "en", 0):
        start, end = words[each.start].start(), words[each.end - 1].end()
        yield start, end, each.value, each.value > 1 and not each.is_ordinal
    for found in re.finditer(r"(?i)\b(half )?an?(?= (?:hour|day|week|fortnight|month|year|decade|dozen)\b)", text):
        yield *found.span(), 0.5 if found[1] else 1, 0


def _token(word: str) -> SimpleNamespace:
    """A word as text2num takes it."""
    text = word if word.isascii() else "?"
    return SimpleNamespace(text=lambda: text, nt_separated=lambda _: word == "second", not_a_number_part=lambda: False)


def _with_unit(text: str, number: Figure) -> Figure:
    before, after = _BEFORE.search(text, max(0, number.start - 10), number.start), _AFTER.match(text, number.end)
    assert after
    start, written, (kind, size) = number.start, number.written, ("", 1.0)
    if before and (currency := _UNITS.get((before["unit"] or "").strip().lower())):
        start, (kind, size) = before.start("unit"), currency
    if before and before["sign"]:
        start, written = before.start(), -written
    end, word = max(number.end, after.end("magnitude"), after.end("degrees")), (after["unit"] or "").lower()
    if kind and word in _MAGNITUDES:
        end, size = after.end(), _MAGNITUDES[word]
    elif not kind and (unit := _UNITS.get(word.replace(" ", ""))):
        end, (kind, size) = after.end(), unit
    size *= _MAGNITUDES.get((after["magnitude"] or "").strip(" -").lower(), 1)
    if text.startswith(" below zero", end):
        end, written = end + len(" below zero"), -written
    if re.fullmatch(r"1[0-9]{3}|20\d\d", text[start:end]):
        kind = "year"
    return Figure(start, end, written, kind, size, number.step)
