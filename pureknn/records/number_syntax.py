"""Numbers and missing values as text. These functions take one stripped value at a time."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple
from unicodedata import category

from ..errors import KNNError, Option, quote

MISSING_MARKERS = frozenset({"", "?"})  # in any column
MISSING_NUMBER_MARKERS = MISSING_MARKERS | {  # in lower case
    *("na", "n/a", "nan", "null", "<na>", "nat", "\\n"),  # from R, pandas and databases
    *("#n/a", "#div/0!", "#value!", "#num!", "#ref!"),  # from spreadsheets
}
MAX_SI_SYMBOL_LENGTH = 4
OTHER_MARK = {".": ",", ",": "."}


class ParsedNumber(NamedTuple):
    value: float
    prefix: str
    suffix: str

    @property
    def unit(self) -> str:
        return self.prefix + self.suffix


@cache
def compile_number_pattern(decimal: str) -> re.Pattern[str]:
    mark = re.escape(decimal)
    separator = f"[{OTHER_MARK[decimal]} '’\u00a0\u202f]"
    return re.compile(
        rf"""(?x)
        (?P<sign> [-+−(]? )
        (?: (?P<prefix> [^-+−\d\s.,;|()]{{1,4}}+ (?: (?<=\w)\. )?+ ) \s? (?P<inner_sign> [-−(]? ) )?
        (?= {mark}?\d )
        (?P<whole> [1-9]\d{{0,2}} (?: {separator}\d{{3}} )+                # 1,234,567
                 | [1-9]\d? (?: {separator}\d\d )+ {separator}\d{{3}}      # 12,34,567
                 | \d* )
        (?: {mark} (?: (?P<fraction> \d* ) | [-–] ) )?                     # 5,50 or 5,-
        (?: [eE] (?P<exponent> [-+]?\d{{1,4}} ) )?
        (?: \s? (?P<suffix>
              (?: [^-+−\d\s.,;:/|()] | /[^\W\d] ) [^\d\s,;|()]{{0,11}}     # kg or /mo
              (?: [23] | (?<=/)100[ ]?km | (?: [ ][^\W\d]{{1,8}}\.? ){{1,2}} )?  # m2 or sq ft
            | / (?: 5 | 10 | 100 )                                         # a rating
        ) )?
        (?P<closing> \)? )
        """
    )


def parse_number(text: str, decimal: str) -> ParsedNumber | None:
    """Parse a number with any prefix or suffix. A percentage is divided by 100.

    >>> [parse_number(text, ",").value for text in ("1.234,5", "(R$ 250)", "5%", "2,5 kg")]
    [1234.5, -250.0, 0.05, 2.5]
    """
    match = compile_number_pattern(decimal).fullmatch(text)
    if match is None:
        symbol = text.replace("-", "", 1).strip()
        is_accounting_zero = symbol != text and is_currency(symbol)  # "$ -"
        return ParsedNumber(0.0, symbol, "") if is_accounting_zero else None
    sign, prefix, inner_sign, whole, fraction, exponent, suffix, closing = match.groups("")
    signs = sign + inner_sign
    if len(signs) > 1 or (signs == "(") != (closing == ")"):
        return None
    digits = whole if whole.isdecimal() else "".join(filter(str.isdecimal, whole))
    power = int(exponent or 0)
    if suffix == "%":
        power -= 2
    value = float(f"{digits}.{fraction or 0}e{power}")
    return ParsedNumber(value if signs in ("", "+") else -value, prefix, suffix)


@lru_cache(maxsize=256)  # detection and inference examine the same sample several times
def parse_isolated_number(text: str) -> ParsedNumber | None:
    """Parse a number whose column format is unknown. A lone comma is the decimal mark."""
    if "," in text:
        return parse_number(text, ",") or parse_number(text, ".")
    return parse_number(text, ".") or parse_number(text, ",")


def parse_numeric_markers(markers: Iterable[str]) -> set[float]:
    """Return the numbers among missing-value markers, so that -999 also matches -999.0."""
    numbers = map(parse_isolated_number, markers)
    return {number.value for number in numbers if number and not number.unit}


def is_currency(unit: str) -> bool:
    """Return True for a Unicode currency symbol, alone or after capitals as in "R$"."""
    if not unit or category(unit[-1]) != "Sc":
        return False
    return len(unit) == 1 or (unit[:-1].isalpha() and unit.isupper())


def is_symbol(unit: str) -> bool:
    """Return True for a unit that can only belong to a number."""
    return unit == "%" or is_currency(unit)


def normalize_unit(unit: str) -> str:
    """Remove a unit's spaces, periods, plural and case, unless they may change its meaning.

    >>> [normalize_unit(unit) for unit in ("Months", "lbs.", "KG", "sq. ft.", "ms", "MW")]
    ['month', 'lb', 'kg', 'sqft', 'ms', 'MW']
    """
    key = unit.replace(".", "").replace(" ", "")
    # M is mega and m is milli; B is a byte and b is a bit.
    is_case_sensitive = len(key) <= MAX_SI_SYMBOL_LENGTH and re.match("[mM]|[kKGT]i?[bB]", key)
    if not is_case_sensitive:
        key = key.lower()
    return key.removesuffix("s") if len(key) > len("ms") else key


def validate_unit(text: str, number: ParsedNumber, unit: str, is_query: bool) -> None:
    """Raise KNNError unless a number is on the scale of a column that has this `unit`."""
    if number.unit == unit or number.value == 0:
        return
    if normalize_unit(number.unit) == normalize_unit(unit):
        return
    if not number.unit:
        # A spreadsheet omits a currency from some cells, and stores a percentage as a fraction.
        if is_currency(unit) or (is_query and (unit != "%" or abs(number.value) < 1)):
            return
    elif is_query and not unit and is_currency(number.unit):
        return
    actual = f"the unit {quote(number.unit)}" if number.unit else "no unit"
    expected = quote(unit) if unit else "none"
    if is_query:
        raise KNNError(
            f"{quote(text)} has {actual}, but the training values have {expected}. Write it as"
            " they are written"
        )
    raise KNNError(
        f"{quote(text)} has {actual}, but other values have {expected}. Convert the column to one"
        " unit, or name it in ",
        Option("drop"),
    )


def is_number(text: str) -> bool:
    """Return True for a number whose only unit, if any, is a currency symbol or a percent sign."""
    # The pattern is slow to compile and to match, so common values are decided without it.
    if text.removeprefix("-").replace(".", "", 1).isdecimal():
        return True
    if not text or text.replace("e", "").islower():
        return False
    if text.isalnum() and text[0].isalpha():  # such as A11
        return False
    if not any(map(str.isdecimal, text)):
        return False
    number = parse_isolated_number(text)
    return number is not None and (not number.unit or is_symbol(number.unit))


def is_quantity(text: str) -> bool:
    """Return True for a number, or a number that is followed by any unit, such as "5.1 cm"."""
    if is_number(text):
        return True
    return text.lstrip("-")[:1].isdecimal() and parse_isolated_number(text) is not None


def is_missing_marker(text: str) -> bool:
    return text.lower() in MISSING_NUMBER_MARKERS


def is_word(text: str) -> bool:
    """Return True for text that is neither a number nor a missing-value marker."""
    return not is_missing_marker(text) and not is_number(text)


def is_zero_padded(text: str) -> bool:
    return len(text) > 1 and text.startswith("0") and text.isdecimal()
