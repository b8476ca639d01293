"""Parses a column of dates or times, and infers its date order, century and time fields."""

import re
from collections.abc import Collection, Iterable, Sequence
from datetime import date, datetime
from functools import cache
from itertools import pairwise
from typing import Any

from ..errors import KNNError, Option, quote
from ..records.date_syntax import (
    DATETIME_PATTERN,
    NUMERIC_DATE_PATTERN,
    SHORT_MONTH_PATTERN,
    ZONE_ABBREVIATION_PATTERN,
    parse_clock_time,
    parse_date,
    parse_time,
    split_date,
)
from ..records.formats import DATE_ORDERS, POSIX_FIRST_YEAR, ColumnFormat, ColumnType
from ..records.inference import take_sample
from ..records.number_syntax import is_missing_marker
from .numbers import build_sentinel_error, find_sentinel
from .raw_table import ParseError, RawTable

MAX_FUTURE_YEARS = 10  # for a column that starts in the past, such as one of due dates
MAX_DAY_OF_MONTH = 31
MAX_DURATION_HOURS = 3  # beside 1:02:00, 21:00 is minutes and seconds
MIN_CLOCK_HOURS = 10  # beside 14:15:30, 21:00 is hours and minutes


def parse_dates(
    table: RawTable, index: int, column_format: ColumnFormat
) -> tuple[list[Any], ColumnFormat]:
    """Parse a column as `date` or `datetime` values. Infer what `column_format` leaves open."""
    name, markers = table.names[index], table.missing_markers[index]
    match_datetime = re.compile(DATETIME_PATTERN).fullmatch
    parts_by_cell = {}
    for cell in dict.fromkeys(map(str.strip, table.columns[index])):
        if cell not in markers and (match := match_datetime(cell)):
            parts_by_cell[cell] = match.groups()
    reject_mixed_zones(name, (cell for cell in parts_by_cell if cell[-1] in "Tt"))
    date_texts = dict.fromkeys(date_text for date_text, _, _ in parts_by_cell.values())

    order = table.options.dates or infer_date_order(name, date_texts, column_format.date_order)
    if not table.options.dates and not column_format.first_year:
        reject_month_days(name, date_texts)
    first_year = column_format.first_year or POSIX_FIRST_YEAR
    dates = {text: parse_date(text, order or "ymd", first_year) for text in date_texts}
    if not column_format.first_year:
        first_year = resolve_centuries(table, index, dates, order or "ymd")
    parse_cached_time = cache(parse_clock_time)

    def parse_cell(cell: str) -> date | None:
        if cell in markers or is_missing_marker(cell):
            return None
        date_text, time_text, zone = parts_by_cell.get(cell, (None, None, None))
        try:
            if day := dates.get(date_text):
                return (
                    datetime.combine(day, parse_cached_time(time_text, zone)) if time_text else day
                )
        except ValueError:
            pass
        raise ParseError(cell, "a date like the column's others")

    zones = (zone for _, time_text, zone in parts_by_cell.values() if time_text)
    column_type = ColumnType.ZONED_DATE if next(zones, None) else ColumnType.DATE
    column_format = column_format._replace(
        type=column_type, date_order=order, first_year=first_year
    )
    return table.convert(index, parse_cell), column_format


def reject_mixed_zones(name: str, texts: Iterable[str]) -> None:
    """Raise KNNError if the abbreviations that end `texts` name several time zones.

    Abbreviations are ambiguous (CST is used in America and in China), so they are not converted.
    """
    find_abbreviation = re.compile(f"(?:{ZONE_ABBREVIATION_PATTERN})$", re.IGNORECASE).search
    text_by_zone: dict[str, str] = {}
    for text in texts:
        if match := find_abbreviation(text):
            # Standard and daylight saving time, such as EST and EDT, are one zone.
            text_by_zone.setdefault(re.sub("[sd]?t$", "", match[0].lower()), text)
    if len(text_by_zone) > 1:
        first, second, *_ = text_by_zone.values()
        raise KNNError(
            f"column {quote(name)}: {quote(first)} and {quote(second)} are in different time"
            " zones. Write each zone as a UTC offset, such as -05:00, or name the column in ",
            Option("drop"),
        )


def reject_date_sentinel(table: RawTable, index: int, dates: Sequence[date | None]) -> None:
    """Raise KNNError if a training column seems to mark missing values as 9999-12-31 does."""
    days = [None if value is None else float(value.toordinal()) for value in dates]
    sentinel = find_sentinel(days)
    if sentinel is None:
        return
    others = [int(day) for day in days if day is not None and day != sentinel]
    other_range = f"{date.fromordinal(min(others))} to {date.fromordinal(max(others))}"
    text = table.columns[index][days.index(sentinel)].strip()
    raise build_sentinel_error(table.names[index], text, days.count(sentinel), other_range)


def infer_date_order(name: str, texts: Iterable[str], training_order: str | None) -> str | None:
    """Return the order of day, month and year under which the most dates are valid.

    The training set's order wins a tie. Return None if the order makes no difference to the text.
    """
    numeric_dates = list(filter(re.compile(NUMERIC_DATE_PATTERN).match, texts))
    if not numeric_dates:
        return training_order
    sample = take_sample(numeric_dates)
    valid_orders = [order for order in DATE_ORDERS if all(parse_date(x, order) for x in sample)]
    if len(valid_orders) == 1:
        return valid_orders[0]
    readings = {order: [parse_date(x, order) for x in numeric_dates] for order in DATE_ORDERS}
    min_invalid_count = min(dates.count(None) for dates in readings.values())
    best_orders = [order for order in readings if readings[order].count(None) == min_invalid_count]
    if training_order in best_orders:
        return training_order
    best, *alternatives = best_orders
    for alternative in alternatives:
        for text, first, second in zip(numeric_dates, readings[best], readings[alternative]):
            if first and second and first != second:
                raise KNNError(
                    f"column {quote(name)}: {quote(text)} is ambiguous: it may be {first} or"
                    f" {second}. Give the order of day, month and year: ",
                    Option("dates", best),
                    " or ",
                    Option("dates", alternative),
                )
    return best


def reject_month_days(name: str, texts: Collection[str]) -> None:
    """Raise KNNError if values such as Mar-22 seem to be days without a year, and not months."""
    is_short_month = re.compile(SHORT_MONTH_PATTERN, re.IGNORECASE).fullmatch
    if not texts or not all(map(is_short_month, texts)):
        return
    months = {text[:3].lower() for text in texts}
    numbers = {int(text[-2:]) for text in texts}
    if len(numbers) > 2 * len(months) and min(numbers) >= 1 and max(numbers) <= MAX_DAY_OF_MONTH:
        raise KNNError(
            f"column {quote(name)}: {quote(next(iter(texts)))} is ambiguous: its number may be a"
            " day or a year. If it is a day, add the year; if it is a year, use ",
            Option("dates", "mdy"),
        )


def resolve_centuries(table: RawTable, index: int, dates: dict[str, Any], order: str) -> int:
    """Correct the century of each two-digit year in `dates`, which maps text to date.

    Return the first year of the 100 that are centered on the column, for parsing queries.
    """
    short_years: dict[str, int] = {}
    full_years = set()
    for text, day in dates.items():
        if day and f"{day.year:04}" in text:
            full_years.add(day.year)
        elif day:
            short_years[text] = int(split_date(text, order)[0])
    if full_years:
        low, high = min(full_years), max(full_years)
    elif short_years:
        low, high = find_year_range(set(short_years.values()), date.today().year)
    else:
        return POSIX_FIRST_YEAR
    first_year = max(1, (low + high + 1) // 2 - 50)
    if full_years and high <= date.today().year:
        first_year = min(first_year, date.today().year + MAX_FUTURE_YEARS - 99)
    for text in short_years:
        dates[text] = parse_date(text, order, first_year)
    if years := {dates[text].year for text in short_years if dates[text]}:
        table.report_change(index, f"read two-digit years as {min(years)} to {max(years)}")
    return first_year


def find_year_range(short_years: Collection[int], current_year: int) -> tuple[int, int]:
    """Return the first and last year of the shortest span that is not in the future.

    >>> find_year_range({55, 58, 70, 85}, 2025), find_year_range({98, 3, 27}, 2025)
    ((1955, 1985), (1998, 2027))
    """
    years = sorted(current_year - (current_year - year) % 100 for year in short_years)
    low, high = years[0], years[-1]
    # The years lie on a circle. Cut it at today, unless another interval is much larger.
    largest_interval = max(2 * (low + 100 - high), MAX_FUTURE_YEARS)
    for before, after in pairwise(years):
        if after - before > largest_interval:
            largest_interval = after - before
            low, high = after, before + 100
    if high > current_year + MAX_FUTURE_YEARS:
        return low - 100, high - 100
    return low, high


def parse_times(
    table: RawTable, index: int, column_format: ColumnFormat
) -> tuple[list[Any], ColumnFormat]:
    """Parse a column of times of day or durations, as fractions of a day."""
    markers = table.missing_markers[index]
    short_time = column_format.short_time or infer_short_time(table, index)

    def parse_cell(cell: str) -> float | None:
        if cell in markers or is_missing_marker(cell):
            return None
        parsed_time = parse_time(cell)
        if parsed_time is None:
            raise ParseError(cell, "a time like the column's others")
        return parsed_time.to_days(short_time)

    return table.convert(index, parse_cell), column_format._replace(short_time=short_time)


def infer_short_time(table: RawTable, index: int) -> str:
    """Return "h:m" or "m:s": the meaning of a time with two fields, such as 3:10, in a column."""
    times = {text: time for text in table.count_values(index) if (time := parse_time(text))}
    short_times = {text: time.fields[0] for text, time in times.items() if len(time.fields) == 2}
    hours = [time.fields[0] for time in times.values() if len(time.fields) == 3]
    if any(time.meridiem for time in times.values()):
        return "h:m"
    if any(times[text].fraction for text in short_times):
        is_minutes = True
    elif not short_times:
        is_minutes = max(hours, default=0) <= MAX_DURATION_HOURS
    else:
        is_minutes = are_minutes(table.names[index], short_times, hours)
    if is_minutes and short_times:
        table.report_change(index, f"read {quote(next(iter(short_times)))} as minutes and seconds")
    return "m:s" if is_minutes else "h:m"


def are_minutes(name: str, short_times: dict[str, int], hours: Sequence[int]) -> bool:
    """Compare the first fields of two-field times with the `hours` of three-field ones."""
    max_field = max(short_times.values())
    if not hours:
        return max_field > 24 or any(re.match(r"24:(?!00)", text) for text in short_times)
    if max(hours) >= MIN_CLOCK_HOURS:
        return False
    if max_field >= 24 or max(hours) <= MAX_DURATION_HOURS:
        return max_field > max(hours)
    if all(re.match(r"\d\d:", text) for text in short_times) and max_field <= max(hours) + 1:
        return False
    raise KNNError(
        f"column {quote(name)}: {quote(next(iter(short_times)))} is ambiguous: it may be hours and"
        " minutes, or minutes and seconds. Write every value as h:mm:ss, or name the column in ",
        Option("drop"),
    )
