"""Converts one value to a float or a string, or raises KNNError.

Extreme numbers are rejected here, so that no formula needs a check for overflow.
"""

from math import inf
from typing import Any

from ..errors import KNNError, Option, quote
from .dates import date_to_days, days_to_date, get_utc_offset, is_date, to_date
from .formats import BOOLEAN_WORDS

MAX_MAGNITUDE = 1e100
MIN_RANGE = 1e-100
MAX_EXACT_INTEGER = 2.0**53  # a float represents every integer below this exactly


def is_missing(value: Any) -> bool:
    """Return True for None, a NaN of any type, and pandas' NA and NaT."""
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return True
    return hasattr(value, "__float__") and not hasattr(value, "__len__") and bool(value != value)


def to_number(value: Any) -> float:
    """Convert any numeric type to a finite float, without losing an integer's digits."""
    if type(value) in (float, int) and -MAX_EXACT_INTEGER < value < MAX_EXACT_INTEGER:
        return float(value)
    if is_date(value):
        raise KNNError(f"{quote(value)} is a date in a column of numbers. Correct it")
    if isinstance(value, str):
        raise KNNError(
            f"{quote(value)} is text in a column of numbers. Correct it, or if the column"
            " holds codes name it in ",
            Option("categorical"),
        )
    try:
        number = float(value.__float__())
    except OverflowError:
        number = inf
    except AttributeError, TypeError, ValueError:
        raise KNNError(f"{quote(value)} is neither a number nor text. Convert it to one") from None
    if not abs(number) <= MAX_MAGNITUDE:
        raise KNNError(f"{quote(value)} is infinite or exceeds 1e100. Correct it, or change units")
    is_large_integer = abs(number) >= MAX_EXACT_INTEGER and hasattr(value, "__index__")
    if is_large_integer and int(value) != int(number):
        raise KNNError(
            f"{quote(value)} is too long an integer for a float to hold exactly. Subtract an"
            " offset from the column, or if it holds codes name it in ",
            Option("categorical"),
        )
    return number


def boolean_to_number(value: Any) -> float:
    """Convert a boolean, a number, or "true" or "false" in any case, to a float."""
    if not isinstance(value, str):
        return to_number(value)
    if value.strip().lower() not in BOOLEAN_WORDS:
        raise KNNError(
            f"{quote(value)} is neither true nor false. Correct it, or name the column in ",
            Option("categorical"),
        )
    return float(BOOLEAN_WORDS[value.strip().lower()])


def to_text(value: Any) -> str:
    """Convert a string, or an instance of a subclass, to a plain `str`."""
    if not isinstance(value, str):
        raise KNNError(
            f"{quote(value)} is not text, but the column is. Correct it, or if the column"
            " mixes numbers and text name it in ",
            Option("categorical"),
        )
    return str.__str__(value)


def to_code(value: Any) -> str:
    """Convert a category to text, so that 7, 7.0 and "7" are one code.

    >>> to_code(7), to_code(7.0), to_code("7"), to_code(0.5)
    ('7', '7', '7', '0.5')
    """
    if isinstance(value, str):
        return to_text(value)
    is_integer = hasattr(value, "__index__") and not hasattr(value, "__len__")
    if is_integer and abs(value) <= MAX_MAGNITUDE:
        return str(int(value))
    if is_date(value):
        date = to_date(value)
        return str(days_to_date(date_to_days(date), is_zoned=get_utc_offset(date) is not None))
    if type(value).__name__ in ("Interval", "Period"):  # pandas' bins and periods
        return str(value)
    return format_code(to_number(value))


def format_code(number: float) -> str:
    return str(int(number)) if number == int(number) else str(number)
