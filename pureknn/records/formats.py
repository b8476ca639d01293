"""A column's type and text format. Both are inferred once, from the training set."""

from collections.abc import Iterable
from enum import StrEnum
from sys import float_info
from typing import NamedTuple

BOOLEAN_WORDS = {"true": True, "false": False}
DATE_ORDERS = ("dmy", "mdy", "ymd")
POSIX_FIRST_YEAR = 1969  # `strptime` reads two-digit years as 1969 to 2068


class ColumnType(StrEnum):
    """After validation, the values of a categorical type are strings, and all others floats."""

    NUMBER = "number"
    BOOLEAN = "boolean"  # measured as 0 or 1
    TIME = "time"  # a time of day or a duration, measured in days
    DATE = "date"  # measured in days
    ZONED_DATE = "zoned date"  # measured in days, in UTC
    RANK = "rank"  # ordinal: measured by its index in a given order
    TEXT = "text"  # categorical
    CODE = "code"  # categorical, and a value may be given as a number
    INDICATOR = "indicator"  # categorical: one value, or "" where that is absent


CATEGORICAL_TYPES = (ColumnType.TEXT, ColumnType.CODE, ColumnType.INDICATOR)
DATE_TYPES = (ColumnType.DATE, ColumnType.ZONED_DATE)


class ColumnFormat(NamedTuple):
    """How a column's values were written in the training set, and how queries are parsed.

    None means that the training set did not determine the field, so a query file does.
    """

    type: ColumnType
    missing_values: tuple[str, ...] = ()  # missing-value markers, besides the default ones
    decimal: str | None = None  # the decimal mark: "." or ","
    groups_thousands: bool = False  # the other mark occurred as a thousands separator
    unit: str | None = None  # every number's prefix or suffix, such as "$" or "kg"; or ""
    date_order: str | None = None  # one of DATE_ORDERS
    first_year: int | None = None  # two-digit years lie in the 100 years from this one
    short_time: str | None = None  # the meaning of a time such as 3:10: "h:m" or "m:s"
    case: str | None = None  # "keep" or "fold": whether letter case distinguishes categories
    code_width: int = 0  # codes of digits are zero-padded to this width
    epsilon: float = float_info.epsilon  # the machine epsilon of the values' floating-point type

    def pad_code(self, code: str) -> str:
        """Restore the leading zeros that a spreadsheet or a data frame has removed."""
        return code.zfill(self.code_width) if code.isdecimal() else code


def infer_code_width(codes: Iterable[object]) -> int:
    """Return the common width of zero-padded codes, or 0 if they are not padded to one width.

    >>> infer_code_width(["02134", "10001", None]), infer_code_width(["007", "7"])
    (5, 0)
    """
    digit_codes = {code for code in codes if isinstance(code, str) and code.isdecimal()}
    widths = set(map(len, digit_codes))
    if len(widths) == 1 and any(code.startswith("0") for code in digit_codes):
        return widths.pop()
    return 0
