"""Parses a column of numbers: its decimal mark, thousands separators, unit and sentinel values."""

import re
from collections import Counter
from collections.abc import Sequence
from math import hypot
from typing import Any

from ..errors import KNNError, Option, quote
from ..records.formats import ColumnFormat
from ..records.inference import take_sample
from ..records.number_syntax import (
    MISSING_MARKERS,
    OTHER_MARK,
    ParsedNumber,
    is_currency,
    is_missing_marker,
    is_symbol,
    parse_isolated_number,
    parse_number,
    parse_numeric_markers,
    validate_unit,
)
from ..records.values import MAX_EXACT_INTEGER, to_number
from .raw_table import AmbiguityError, ParseError, RawTable

PLAIN_NUMBER_BYTES = b"0123456789.,+-eE \n"
MAX_INTEGER_LENGTH = 100
MAX_EXACT_DIGITS = 15
MIN_HUNDREDS_COUNT = 5
SENTINEL_SAMPLE_SIZE = 500
MIN_SENTINEL_COUNT = 3
MIN_DISTINCT_BESIDE_SENTINEL = 10
MIN_DISTINCT_BESIDE_NINES = 4  # 99 beside a scale of 1 to 5
SENTINEL_DISTANCE = 2  # from the other values, as a multiple of their range
ZERO_SENTINEL_DISTANCE = 10  # zero is an ordinary count or amount
NEGATIVE_SENTINEL_STEPS = 20  # below nonnegative values, as a multiple of their mean spacing
MAX_NEGATIVE_SENTINEL = -9


def infer_number_format(table: RawTable, index: int, column_format: ColumnFormat) -> ColumnFormat:
    """Add the decimal mark and the unit of a training column to `column_format`."""
    text = table.join_column(index)
    decimal = table.decimal_mark  # integers prove nothing
    if "." in text or "," in text:
        decimal = select_decimal_mark(table, text, column_format)
    groups_thousands = decimal is not None and OTHER_MARK[decimal] in text
    unit = find_modal_unit(table, index)
    if unit and not is_symbol(unit):
        table.report_change(index, f"read the values as numbers, without the unit {quote(unit)}")
    return column_format._replace(decimal=decimal, groups_thousands=groups_thousands, unit=unit)


def find_modal_unit(table: RawTable, index: int) -> str:
    """Return the most frequent prefix or suffix. Only a currency may be on a minority of values."""
    encoded = table.join_column(index).encode(errors="replace")
    other_characters = set(encoded.translate(None, PLAIN_NUMBER_BYTES).decode())
    if not other_characters:
        return ""
    cells, markers = table.columns[index], table.missing_markers[index]
    texts = list(take_sample([cell for cell in cells if cell not in markers]))
    for symbol in sorted(filter(is_currency, other_characters)):
        texts.append(next(cell for cell in cells if symbol in cell))
    numbers = [parse_isolated_number(text.strip()) for text in texts]
    units = Counter(number.unit for number in numbers if number and (number.value or number.unit))
    ranked_units = [unit for unit, _ in units.most_common()]
    if not ranked_units:  # the sample had only zeros and missing values
        numbers = list(map(parse_isolated_number, table.count_values(index)))
        return next((number.unit for number in numbers if number and number.value), "")
    return next(filter(is_currency, ranked_units), ranked_units[0])


def find_proven_marks(text: str) -> list[str]:
    """Return each decimal mark under which alone some number in a column's text is valid."""
    present_marks = [mark for mark in ".," if mark in text]
    proven_marks = [mark for mark in present_marks if is_used_as_decimal(text, mark)]
    if len(proven_marks) < len(present_marks):
        for mark in present_marks:
            if re.search(rf"\{mark}\d{{2,3}}\{mark}\d{{3}}", text):  # 1,234,567
                proven_marks.append(OTHER_MARK[mark])
    return sorted(set(proven_marks))


def is_used_as_decimal(text: str, mark: str) -> bool:
    """Return True if `mark` occurs where a thousands separator could not."""
    point, other = re.escape(mark), re.escape(OTHER_MARK[mark])
    contexts = [
        rf"(?<![^\W\d]{point})(?:\d\d?|\d{{4,}})(?![\d{point}])",  # 5.3, but not Rs.45
        rf"(?:(?<=\b0{point})|(?<![\w.,]{point}))\d",  # 0.125 or .125
        rf"(?:(?<=\d{{4}}{point})|(?<=\d[{other} ]\d{{3}}{point}))\d",  # 1234.567 or 1,234.567
    ]
    return re.search(f"{point}(?:{'|'.join(contexts)})", text) is not None


def select_decimal_mark(table: RawTable, text: str, column_format: ColumnFormat) -> str | None:
    """Return the decimal mark for values such as 1.234 in a column, or None if it is ambiguous.

    The evidence, in order: the option, the column, the training set, and the rest of the file.
    """
    if table.options.decimal:
        return table.options.decimal
    if "." not in text and "," not in text:
        return "."
    proven_marks = find_proven_marks(text)
    if proven_marks:
        return proven_marks[0] if len(proven_marks) == 1 else None

    if column_format.decimal:
        if table.decimal_mark:
            return table.decimal_mark
        # A spreadsheet program in another locale changes the delimiter and the mark together.
        conventional_mark = {",": ".", ";": ","}.get(table.delimiter) if table.width > 1 else None
        is_consistent = conventional_mark in (None, column_format.decimal)
        if is_consistent or column_format.groups_thousands:
            return column_format.decimal

    # Beside several values such as 950, the mark in 1,200 groups thousands.
    hundreds = set(re.findall(r"(?m)^[^\d\n]*([1-9]\d\d)(?![\d.,])", text))
    has_hundreds = len(hundreds) >= MIN_HUNDREDS_COUNT
    if "," in text:
        return table.decimal_mark or ("." if has_hundreds else None)
    if has_hundreds and table.delimiter == ";" and table.decimal_mark != ".":
        return ","
    # Beside decimal commas, or as 1.200 beside 950 between semicolons, a point may group digits.
    is_beside_hundreds = table.delimiter == ";" and re.search(r"(?m)^ *-?\d{3} *$", text)
    return None if is_beside_hundreds or "," in table.proven_decimal_marks else "."


def parse_numbers(table: RawTable, index: int, column_format: ColumnFormat) -> list[Any]:
    """Parse a column as floats, with None for a missing value."""
    cells, markers = table.columns[index], table.missing_markers[index]
    numeric_markers = parse_numeric_markers(markers - MISSING_MARKERS)
    text = table.join_column(index)
    decimal = select_decimal_mark(table, text, column_format)
    needs_unit = column_format.unit == "%"
    numbers: list[Any] | None = None if needs_unit else parse_plain_numbers(cells, text, decimal)
    if numbers is None:
        is_plain = not column_format.unit and decimal == "."

        def parse_cell(cell: str) -> float | None:
            if cell in markers or is_missing_marker(cell):
                return None
            if is_plain and len(cell) <= MAX_EXACT_DIGITS and cell.replace(".", "", 1).isdecimal():
                return float(cell)  # a fast path
            number = parse_with_marks(cell, decimal, table.options.decimal or ".,")
            if not number.unit and number.value in numeric_markers:
                return None
            if number.unit and not is_symbol(number.unit) and not column_format.unit:
                raise ParseError(cell, "a number")
            if column_format.unit is not None:
                validate_unit(cell, number, column_format.unit, table.is_query_file)
            is_integer = cell.lstrip("+-").isdecimal() and len(cell) < MAX_INTEGER_LENGTH
            return to_number(int(cell) if is_integer else number.value)

        numbers = table.convert(index, parse_cell)
    if numeric_markers:
        return [None if number in numeric_markers else number for number in numbers]
    return numbers


def parse_plain_numbers(cells: Sequence[str], text: str, decimal: str | None) -> list[float] | None:
    """Parse a whole column at the speed of `float`. Return None if any cell needs more."""
    if decimal is None or OTHER_MARK[decimal] in text or "_" in text:
        return None
    try:
        numbers = list(map(float, text.replace(",", ".").split("\n") if "," in text else cells))
    except ValueError:
        return None
    is_ordinary = len(numbers) == len(cells) and hypot(*numbers) < MAX_EXACT_INTEGER
    return numbers if is_ordinary else None


def parse_with_marks(cell: str, decimal: str | None, allowed_marks: str) -> ParsedNumber:
    """Parse a cell under `decimal`, or under another allowed mark if only that is valid."""
    if decimal and (number := parse_number(cell, decimal)):
        return number
    readings = list(filter(None, [parse_number(cell, mark) for mark in allowed_marks]))
    if not readings:
        raise ParseError(cell, "a number")
    if readings[0].value != readings[-1].value:
        raise AmbiguityError(
            f"{quote(cell)} is ambiguous: it may be {readings[0].value:g} or"
            f" {readings[-1].value:g}. Give the decimal mark: ",
            Option("decimal", "."),
            " or ",
            Option("decimal", ","),
        )
    return readings[0]


def find_sentinel(numbers: Sequence[float | None]) -> float | None:
    """Return a repeated minimum or maximum that is far from all other values, such as -200."""
    # Counting all distinct values is slow. A value that is frequent enough to matter is sampled.
    step = 2 * len(numbers) // SENTINEL_SAMPLE_SIZE
    # Two consecutive steps cannot both match the period of regularly spaced values.
    if step > 1 and not find_isolated_extremes([*numbers[::step], *numbers[:: step + 1]]):
        return None
    extremes = find_isolated_extremes(numbers)
    return next((value for value in extremes if numbers.count(value) >= MIN_SENTINEL_COUNT), None)


def find_isolated_extremes(numbers: Sequence[float | None]) -> list[float]:
    """Return the minimum, the maximum, both or neither: those far from all other values."""
    values: set[Any] = set(numbers) - {None}
    if len(values) <= MIN_DISTINCT_BESIDE_NINES:
        return []
    low, second_lowest, *_, second_highest, high = sorted(values)
    extremes = []
    if is_far_outside(low, second_lowest, high, len(values) - 1):
        extremes.append(low)
    if is_far_outside(high, low, second_highest, len(values) - 1):
        extremes.append(high)
    return extremes


def is_far_outside(value: float, low: float, high: float, distinct_count: int) -> bool:
    """Return True if `value` is isolated from `distinct_count` values between `low` and `high`."""
    distance, value_range = max(low - value, value - high), high - low
    is_nines = set(f"{abs(value):.0f}") == {"9"}
    if distinct_count < (MIN_DISTINCT_BESIDE_NINES if is_nines else MIN_DISTINCT_BESIDE_SENTINEL):
        return False
    if value == 0:
        return distance > ZERO_SENTINEL_DISTANCE * value_range
    is_sole_negative = value <= MAX_NEGATIVE_SENTINEL and value.is_integer() and low >= 0
    if is_sole_negative and distance > NEGATIVE_SENTINEL_STEPS * value_range / distinct_count:
        return True
    return distance > SENTINEL_DISTANCE * value_range


def reject_sentinel(name: str, numbers: Sequence[float | None]) -> None:
    """Raise KNNError if a training column seems to mark missing values with a number."""
    sentinel = find_sentinel(numbers)
    if sentinel is None:
        return
    others = [number for number in numbers if number is not None and number != sentinel]
    other_range = f"{min(others):g} to {max(others):g}"
    raise build_sentinel_error(name, f"{sentinel:.15g}", numbers.count(sentinel), other_range)


def build_sentinel_error(name: str, text: str, count: int, other_range: str) -> KNNError:
    return KNNError(
        f"column {quote(name)}: {text} occurs {count} times, far from the other values"
        f" ({other_range}). If it means missing, use ",
        Option("missing_values", f"{name}={text}"),
        "; if it is a real value, use ",
        Option("keep", name),
    )
