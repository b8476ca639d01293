"""Infers the type of a column of text, whether it comes from a file, a data frame or a list.

The majority decides, so that a typo is reported as an error and does not change the type.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from .formats import BOOLEAN_WORDS, DATE_ORDERS, ColumnType
from .number_syntax import (
    ParsedNumber,
    is_currency,
    is_missing_marker,
    is_number,
    normalize_unit,
    parse_isolated_number,
)

SAMPLE_SIZE = 64
MAX_CATEGORY_COUNT = 20  # more distinct numbers than this are measurements, not categories
MAX_UNIT_CATEGORY_COUNT = 5  # "36 months" and "60 months" are categories
MAX_MIXED_UNIT_COUNT = 3
MIN_UNIT_FRACTION = 0.9
MIN_DOTTED_NON_DATE_FRACTION = 0.2
MIN_ID_DIGITS = 4


def take_sample[T](values: Sequence[T], size: int = SAMPLE_SIZE) -> Sequence[T]:
    """Return at most `size` evenly spaced values."""
    return values[:: len(values) // size + 1]


def count_present(cells: Iterable[str], markers: Collection[str] = ()) -> Counter[str]:
    """Count the stripped cells (or a Counter of them), without the missing-value markers."""
    counts: Counter[str] = Counter()
    for cell, count in Counter(cells).items():
        text = cell.strip()
        if text not in markers and not is_missing_marker(text):
            counts[text] = counts.get(text, 0) + count
    return counts


def infer_text_type(counts: Mapping[str, int]) -> ColumnType:
    """Return NUMBER, BOOLEAN, DATE, TIME or TEXT for the result of `count_present`.

    >>> columns = "¥100 ¥250", "TRUE false", "Mar-22 Apr-22", "09:30 42:45", "P01 P02"
    >>> print(*[infer_text_type(Counter(column.split())) for column in columns])
    number boolean date time text
    """
    if counts and all(text.lower() in BOOLEAN_WORDS for text in counts):
        return ColumnType.BOOLEAN
    sample = {text: counts[text] for text in take_sample(list(counts))}
    if not any(map(str.isdecimal, "".join(sample))):
        return ColumnType.TEXT
    temporal_type = infer_temporal_type(sample)
    if temporal_type:
        return temporal_type
    if has_open_ended_bin(counts):
        return ColumnType.TEXT
    if is_mostly_numeric(counts) or has_unit(counts, list(sample)):
        return ColumnType.NUMBER
    # Many numbers, with one more frequent marker such as "-" among them.
    non_numbers = [text for text in sample if not is_number(text)]
    if len(counts) > MAX_CATEGORY_COUNT and len(non_numbers) <= 1:
        return ColumnType.NUMBER
    return ColumnType.TEXT


def has_open_ended_bin(counts: Mapping[str, int]) -> bool:
    """Return True for a few integers and a bin that recurs, as in 0, 1, 2 and "3+"."""
    if len(counts) > MAX_CATEGORY_COUNT:
        return False
    bins = [text for text in counts if not text.isdecimal()]
    is_bin = re.compile(r"\d+ ?(?:\+|(?:or )?more)|[<>≤≥]=? ?\d+").fullmatch
    return bool(bins) and all(is_bin(text) and counts[text] > 1 for text in bins)


def is_mostly_numeric(counts: Mapping[str, int]) -> bool:
    """Return True if at least half of the values are numbers, which includes "5.1 cm"."""
    numeric_count = 0
    for text, count in counts.items():
        if is_number(text) or re.fullmatch(r"-?\d+[.,]\d+ ?[^\d.,-]{1,8}|-?inf", text):
            numeric_count += count
    return numeric_count > 0 and numeric_count * 2 >= sum(counts.values())


def is_majority(sample: Mapping[str, int], predicate: Callable[[str], object]) -> bool:
    """Return True if `predicate` holds for most rows, or for most distinct values."""
    counts = [count for text, count in sample.items() if predicate(text)]
    return len(counts) * 2 > len(sample) or sum(counts) * 2 > sum(sample.values())


def infer_temporal_type(sample: Mapping[str, int]) -> ColumnType | None:
    """Return DATE, TIME or None. Codes such as 12-34-56 are neither."""
    if not any(re.search(r"\d\d", text) and not text.isdecimal() for text in sample):
        return None
    # Most files have no dates, and are read sooner without this module.
    from .date_syntax import DATETIME_PATTERN, parse_date, parse_time

    def is_date(text: str) -> bool:
        match = re.fullmatch(DATETIME_PATTERN, text)
        return match is not None and any(parse_date(match[1], order) for order in DATE_ORDERS)

    if is_majority(sample, parse_time):
        # 18.05.00 may be a date too. It is one if the whole column can be.
        times = [text for text in sample if parse_time(text)]
        non_date_count = sum(not is_date(text) for text in times)
        if len(times) == len(sample) and non_date_count:
            return ColumnType.TIME
        if non_date_count > MIN_DOTTED_NON_DATE_FRACTION * len(times):
            return ColumnType.TIME
    return ColumnType.DATE if is_majority(sample, is_date) else None


def has_unit(counts: Mapping[str, int], sample: Sequence[str]) -> bool:
    """Return True for quantities such as "450kg" or "USD 450", but not for ids such as "P0012"."""
    numbers = {text: parse_isolated_number(text) for text in sample}
    quantities = {text: number for text, number in numbers.items() if number}
    units = {normalize_unit(number.unit) for number in quantities.values()} - {""}
    if not units or len(quantities) < min(MIN_UNIT_FRACTION * len(sample), len(sample) - 1):
        return False
    if any(re.search(r"(?<![\d.,])(?<!\d[\s'’])0\d", text) for text in quantities):
        return False  # zero-padded
    has_prefix = any(number.prefix for number in quantities.values())
    if has_prefix and not are_amounts(counts, quantities):
        return False
    is_complete = len(quantities) == len(sample) and all(x.unit for x in quantities.values())
    if len(units) == 1 and is_complete:
        is_mostly_distinct = len(counts) > 2 and len(counts) * 2 > sum(counts.values())
        return len(counts) > MAX_UNIT_CATEGORY_COUNT or is_mostly_distinct
    # The parser reports the mixed units or the typo. Seats such as 12A and 12B are categories.
    are_letters = len(units) > 1 and all(len(unit) == 1 for unit in units)
    are_phrases = len(units) > 1 and all(" " in number.unit for number in quantities.values())
    if are_letters or are_phrases:  # phrases such as "12 Elm Street" are addresses
        return False
    return len(counts) > MAX_CATEGORY_COUNT and len(units) <= MAX_MIXED_UNIT_COUNT


def are_amounts(counts: Mapping[str, int], quantities: Mapping[str, ParsedNumber]) -> bool:
    """Tell a currency abbreviation ("USD 450", "Rs. 99") from a numbered name ("Lot 12")."""
    prefixed = {text: number for text, number in quantities.items() if number.prefix}
    if all(is_currency(number.prefix) for number in prefixed.values()):
        return True
    if not all(re.fullmatch(r"[^\W\d_]{2,3}\.?", number.prefix) for number in prefixed.values()):
        return False
    if all(re.search(r"\d[.,]\d\d", text) for text in prefixed):
        return True
    if not all(re.search(r"[\s.]\d", text) for text in prefixed):
        return False
    values = [number.value for number in prefixed.values()]
    is_sequence = max(values) - min(values) < 2 * len(counts)
    widths = {len(f"{value:.0f}") for value in values}
    is_unique = len(counts) == sum(counts.values())
    is_serial_number = is_unique and len(widths) == 1 and min(widths) >= MIN_ID_DIGITS
    return not is_sequence and not is_serial_number
