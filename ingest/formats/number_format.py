"""Shows a value as a spreadsheet's format code says, such as `"$"#,##0.00` or `d mmm yyyy`."""

import datetime
import math
import operator
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import groupby
from typing import NamedTuple

GENERAL = "General"

_ISO_DATE = "yyyy-mm-dd"
_ACCOUNTS = '_({0}* #,##0{1}_);_({0}* (#,##0{1});_({0}* "-"_);_(@_)'
BUILT_IN = {
    **dict(enumerate(("0", "0.00", "#,##0", "#,##0.00"), 1)),
    **dict(enumerate(["$#,##0;($#,##0)"] * 2 + ["$#,##0.00;($#,##0.00)"] * 2, 5)),
    **dict(enumerate(("0%", "0.00%", "0.00E+00", "# ?/?", "# ??/??", _ISO_DATE, "d-mmm-yy", "d-mmm", "mmm-yy"), 9)),
    **dict(enumerate(("h:mm AM/PM", "h:mm:ss AM/PM", "h:mm", "h:mm:ss", f"{_ISO_DATE} hh:mm"), 18)),
    **dict.fromkeys((*range(27, 32), 36, *range(50, 59), *range(71, 75), 81), _ISO_DATE),
    **dict.fromkeys((32, 34, 75), "h:mm"),
    **dict.fromkeys((33, 35, 76), "h:mm:ss"),
    **dict(enumerate(["#,##0;(#,##0)"] * 2 + ["#,##0.00;(#,##0.00)"] * 2, 37)),
    **dict(enumerate((_ACCOUNTS.format(sign, cents) for cents in ("", ".00") for sign in ("", "$")), 41)),
    **dict(enumerate(("mm:ss", "[h]:mm:ss", "mm:ss.0", "##0.0E+0", "@"), 45)),
}
"""The codes that a workbook names by number. A date that each country shows in its own way is written as ISO 8601."""

_TOKEN = re.compile(
    r'"(?P<quoted>[^"]*)"?|\\(?P<escaped>.)|(?P<padding>[_*].)|\[\$(?P<currency>[^]-]*)[^]]*]'
    r"|(?P<condition>\[(?:[<>]=?|<>|=) *-?(?:\d+\.?\d*|\.\d+)])|(?P<time>\[(?:h+|m+|s+)]|am/pm|a/p|y+|m+|d+|h+|s+)"
    r"|(?P<colour>\[[^]]*])|(?P<general>general|standard)|(?P<exponent>e[+-])|(?P<era>g+|e+|b+)"
    r"|(?P<digit>[0#?])|(?P<sign>[.,%/@;])|(?P<other>.)",
    re.IGNORECASE | re.DOTALL,
)
_LITERALS = ("quoted", "escaped", "currency", "other")
_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq, "<>": operator.ne}
_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_SECONDS = {"h": 3600, "m": 60, "s": 1}
_DAY = 86_400
_LAST_DAY = 2_957_003
"""The end of the year 9999, in the date system that reaches it first."""
_ROUNDING = Context(prec=2000, rounding=ROUND_HALF_UP)


class _Token(NamedTuple):
    kind: str
    """A group of `_TOKEN`, "literal", or the sign itself."""
    text: str


@dataclass(frozen=True)
class _Section:
    """One of a code's parts between semicolons."""

    tokens: tuple[_Token, ...]
    kinds: frozenset[str]
    condition: tuple[str, float] | None

    @cached_property
    def plain(self) -> tuple[str, str, Decimal, str] | None:
        """For the commonest codes, which Python formats far faster: what goes before, a format, a step, what after."""
        shape = "".join("_" if token.kind == "literal" else token.text for token in self.tokens)
        if not (match := re.fullmatch(r"(_*)(#,##)?0(?:\.(0+))?(_*)", shape)) or "digit" not in self.kinds:
            return None
        texts = [token.text for token in self.tokens]
        step = Decimal(1).scaleb(-len(match[3] or ""))
        return "".join(texts[: match.end(1)]), ",f" if match[2] else "f", step, "".join(texts[match.start(4) :])

    @cached_property
    def literals(self) -> str:
        return "".join(token.text.strip() for token in self.tokens if token.kind == "literal")


def shown(value: object, code: str = GENERAL, *, from_1904: bool = False) -> str:
    """The value under a format code, without the padding. `from_1904` is the workbook's date system."""
    if value is None or isinstance(value, bool):
        return "" if value is None else str(value).upper()
    if not isinstance(value, int | float):
        return _text(str(value), code)
    if code == GENERAL or not math.isfinite(value):
        return _general(value)
    section, signed = _choose(_sections(code), value)
    if "time" in section.kinds:
        return _moment(section, value, from_1904) if abs(value) <= _LAST_DAY else _general(value)
    text = " ".join(_number(section, abs(value)).split())
    if value < 0 and signed and (re.search("[1-9]", text) if "digit" in section.kinds else text):
        return f"-{text}"
    return text


def serial(moment: datetime.datetime, *, from_1904: bool = False) -> float:
    """The number that a workbook holds for a date."""
    return (moment.replace(tzinfo=None) - _epoch(from_1904)) / datetime.timedelta(days=1)


def _epoch(from_1904: bool) -> datetime.datetime:
    return datetime.datetime(1904, 1, 1) if from_1904 else datetime.datetime(1899, 12, 30)


def _general(value: float) -> str:
    """Without the noise of storage: 3 for 3.0, and 0.3 for 0.1 + 0.2."""
    text = f"{value + 0:.15g}"
    return f"{Decimal(text):f}" if "e-0" in text else text


@lru_cache(maxsize=1024)
def _sections(code: str) -> tuple[_Section, ...]:
    parts: list[list[_Token]] = [[]]
    for match in _TOKEN.finditer(code or GENERAL):
        kind = match.lastgroup or ""
        if match.group() == ";":
            parts.append([])
        elif kind not in ("padding", "colour"):
            text = match[kind].lower() if kind == "time" else match[kind]
            parts[-1].append(_Token("literal" if kind in _LITERALS else text if kind == "sign" else kind, text))
    return tuple(map(_section, parts))


def _section(tokens: list[_Token]) -> _Section:
    tests = [token.text[1:-1] for token in tokens if token.kind == "condition"]
    condition = (tests[0].rstrip("-.0123456789 "), float(tests[0].lstrip("<>="))) if tests else None
    tokens = [token for token in tokens if token.kind != "condition"]
    kinds = {token.kind for token in tokens}
    if {"era", "time"} <= kinds and "#" not in (token.text for token in tokens):
        return _Section(_sections(_ISO_DATE)[0].tokens, frozenset({"time"}), condition)  # Another calendar's year.
    # Letters beside digits are a unit that was typed without quotation marks. Only seconds have digits after them.
    timed = "digit" not in kinds or re.search(r"s]?[.,]0", "".join(token.text for token in tokens))
    letters = ("era",) if timed else ("era", "time")
    tokens = [token._replace(kind="literal") if token.kind in letters else token for token in tokens]
    return _Section(tuple(tokens), frozenset(token.kind for token in tokens), condition)


def _text(text: str, code: str) -> str:
    sections = _sections(code)
    if len(sections) < 4 and "@" not in sections[-1].kinds:
        return text
    return "".join(text if token.kind in ("@", "general") else token.text for token in sections[-1].tokens)


def _choose(sections: Sequence[_Section], value: float) -> tuple[_Section, bool]:
    """The section for a number, and whether a minus goes before it."""
    if value > 0 and not sections[0].condition and "@" not in sections[0].kinds:
        return sections[0], True
    sections = [section for section in sections[:3] if "@" not in section.kinds] or _sections(GENERAL)
    usual = [(">" if len(sections) > 2 else ">=", 0.0), ("<", 0.0)]
    for index, section in enumerate(sections):
        test, bound = section.condition or usual[min(index, 1)]
        is_last = index == len(sections) - 1
        if _TESTS[test](value, bound) or (is_last and not section.condition):
            for_negatives = test == "<" and bound <= 0 and (section.condition or not sections[0].condition)
            # Where only its colour sets a negative number apart, plain text needs the minus.
            return section, not for_negatives or section.literals == (sections[0].literals if index else "")
    return _sections(GENERAL)[0], True


def _number(section: _Section, value: float) -> str:
    if section.plain:
        before, layout, step, after = section.plain
        return f"{before}{Decimal(f'{value:.15g}').quantize(step, context=_ROUNDING):{layout}}{after}"
    tokens = section.tokens
    if "digit" not in section.kinds:
        return "".join(_general(value) if token.kind == "general" else token.text for token in tokens)
    kinds = [token.kind for token in tokens]
    number = Decimal(_general(value)) * 100 ** kinds.count("%")
    if "exponent" in kinds:
        return _scientific(tokens[: (at := kinds.index("exponent"))], tokens[at], tokens[at + 1 :], number)
    if "/" in kinds and kinds[(at := kinds.index("/")) - 1] == "digit" and (text := _fraction(tokens, at, number)):
        return text
    return _decimal(tokens, number)


@lru_cache(maxsize=1024)
def _layout(tokens: tuple[_Token, ...]) -> tuple[list[_Token], list[_Token], bool, int]:
    """The tokens before and after the point, whether thousands are grouped, and how many thousands are scaled away."""
    digits = [index for index, token in enumerate(tokens) if token.kind == "digit"] or [-1]
    point = next((i for i, token in enumerate(tokens) if token.kind == "." and _is_point(tokens, i)), digits[-1] + 1)
    whole_end = max((index for index in digits if index < point), default=-1)
    commas = [index for index, token in enumerate(tokens) if token.kind == "," and index > digits[0]]
    scale = sum(index > whole_end and tokens[index - 1].kind in ("digit", ",", ".") for index in commas)
    whole, rest = ([token for token in part if token.kind != ","] for part in (tokens[:point], tokens[point:]))
    return whole, rest, any(index < whole_end for index in commas), scale


def _is_point(tokens: Sequence[_Token], index: int) -> bool:
    """Not the full stop of "Fr. 0.00"."""
    return any(token.kind == "digit" for token in tokens[max(index - 1, 0) : index + 2])


def _rounded(number: Decimal, places: int) -> Decimal:
    return number.quantize(Decimal(1).scaleb(-places), context=_ROUNDING)


def _decimal(tokens: tuple[_Token, ...], number: Decimal) -> str:
    whole, rest, grouped, scale = _layout(tokens)
    places = sum(token.kind == "digit" for token in rest)
    digits, _, decimals = f"{_rounded(number.scaleb(-3 * scale), places):f}".partition(".")
    remaining = iter(decimals.rstrip("0"))
    after = [next(remaining, token.text.strip("#?")) if token.kind == "digit" else token.text for token in rest]
    if rest and rest[0].kind == "." and places and not any(map(str.isdigit, after)):
        after[0] = ""
    return _integer(whole, digits.lstrip("0"), grouped) + "".join(after)


def _integer(tokens: Sequence[_Token], digits: str, grouped: bool = False) -> str:
    """Fills the places from the right. The first takes all the digits that are left."""
    places = [token.text for token in tokens if token.kind == "digit"]
    if "0" in places:
        digits = digits.zfill(len(places) - places.index("0"))
    units = [digit + "," * (grouped and at > 0 and at % 3 == 0) for at, digit in enumerate(reversed(digits))][::-1]
    units = [""] * (len(places) - len(units)) + units
    extra = len(units) - len(places) + 1
    filling = iter(["".join(units[:extra]), *units[extra:]])
    text = "".join(next(filling) if token.kind == "digit" else token.text for token in tokens)
    return text if places else text + "".join(units)


def _scientific(mantissa: tuple[_Token, ...], mark: _Token, exponent: Sequence[_Token], number: Decimal) -> str:
    whole, rest, _, _ = _layout(mantissa)
    step, places = (sum(token.kind == "digit" for token in part) for part in (whole, rest))
    step = max(step, 1)
    power = number.adjusted() // step * step if number else 0
    if _rounded(number.scaleb(-power), places) >= 10**step:
        power += step
    sign = "-" if power < 0 else mark.text[1].strip("-")
    return _decimal(mantissa, number.scaleb(-power)) + mark.text[0] + sign + _integer(exponent, str(abs(power)))


def _fraction(tokens: tuple[_Token, ...], slash: int, number: Decimal) -> str:
    """Nothing where no denominator follows the slash, as in `0/h`."""
    after = "".join(token.text for token in tokens[slash + 1 :])
    if not (below := re.match(r"[1-9]\d*|[0#?]+", after)):
        return ""
    start = slash
    while start and tokens[start - 1].kind == "digit":
        start -= 1
    if below.group()[0] in "0#?":
        top, bottom = Fraction(number).limit_denominator(10 ** below.end() - 1).as_integer_ratio()
    else:
        bottom = int(below.group())
        top = int(_rounded(number * bottom, 0))
    lead, tail = tokens[:start], after[below.end() :]
    if not any(token.kind == "digit" for token in lead):
        return f"{_integer(lead, '')}{top}/{bottom}{tail}"
    whole, top = divmod(top, bottom)
    mixed = _decimal(lead, Decimal(whole))
    if not top:
        return (mixed if any(map(str.isdigit, mixed)) else f"{mixed.strip()}0") + tail
    return f"{mixed} {top}/{bottom}{tail}"


def _moment(section: _Section, value: float, from_1904: bool) -> str:
    places = min(sum(token.kind == "digit" for token in section.tokens), 6)
    elapsed = any(token.kind == "time" and token.text[0] == "[" for token in section.tokens)
    if value < 0 and not elapsed and any(token.text[0] in "yd" for token in section.tokens if token.kind == "time"):
        if value < -600_000:
            return _general(value)
        days = value  # LibreOffice counts back from the epoch.
    else:
        days = abs(value)
    seconds = _rounded(Decimal(days) * _DAY, places)
    # The 1900 system counts a 29 February that never was.
    moment = _epoch(from_1904) + datetime.timedelta(not from_1904 and 0 <= days < 60, float(seconds))
    return "-" * (days != value) + "".join(_time_fields(section.tokens, moment, int(seconds))).strip()


def _time_fields(tokens: Sequence[_Token], moment: datetime.datetime, seconds: int) -> Iterator[str]:
    fields = [token.text.strip("[]") for token in tokens if token.kind == "time"]
    hour = (moment.hour - 1) % 12 + 1 if any("/" in field for field in fields) else moment.hour
    at = 0
    for kind, run in groupby(tokens, lambda token: token.kind):
        texts = [token.text for token in run]
        if kind != "time":
            yield f"{moment.microsecond:06}"[: len(texts)] if kind == "digit" else "".join(texts)
            continue
        for text in texts:
            letter, size = fields[at][0], len(fields[at])
            is_minute = (at > 0 and fields[at - 1][0] == "h") or "".join(fields[at + 1 : at + 2])[:1] == "s"
            at += 1
            if text[0] == "[":
                yield str(seconds // _SECONDS[letter]).zfill(size)
            elif letter == "a":
                yield text.upper().split("/")[moment.hour >= 12]
            elif letter == "y":
                yield f"{moment.year:04}"[0 if size > 2 else 2 :]
            elif letter in "md" and size > 2:
                name = _MONTHS.split()[moment.month - 1] if letter == "m" else _DAYS.split()[moment.weekday()]
                yield name[:3] if size == 3 else name[0] if (letter, size) == ("m", 5) else name
            else:
                month_or_minute = moment.minute if is_minute else moment.month
                numbers = {"d": moment.day, "m": month_or_minute, "h": hour, "s": moment.second}
                yield str(numbers[letter]).zfill(min(size, 2))
