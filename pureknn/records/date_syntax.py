"""Dates, times of day and durations as text. These functions take one stripped value at a time."""

import re
from datetime import date, time, timedelta, timezone
from typing import NamedTuple

from .formats import POSIX_FIRST_YEAR

MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
MONTH_PATTERN = f"(?:{'|'.join(MONTHS)})[a-z]{{0,6}}"
SHORT_MONTH_PATTERN = rf"{MONTH_PATTERN}(?:[-/]|[ ]?')\d\d"  # Mar-22, as spreadsheets write it
COMPACT_DATE_PATTERN = r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"  # 20240131
NUMERIC_DATE_PATTERN = r"\d\d?[-/.]\d\d?[-/.]"  # the start of a date whose order is open
ZONE_ABBREVIATION_PATTERN = r"[ecmp][sd]t|ces?t"  # EST, PDT, CET, CEST
# The groups are the date, the time of day and the UTC offset. An abbreviation such as EST or CET
# is matched but not captured, so such a time is naive.
DATETIME_PATTERN = rf"""(?ix) (?: (?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?[ ] )?
    ( \d{{4}} [-/.年] \d\d? [-/.月] \d\d? 日? | \d{{4}}-\d\d
    | \d\d? [-/.] \d\d? [-/.] \d{{4}} | \d\d? [-/] \d\d? [-/] \d\d | \d\d\.\d\d\.\d\d
    | \d\d? (?:st|nd|rd|th|\.)? [-/ ]? {MONTH_PATTERN} [.,]? [-/ ]? (?:\d\d){{1,2}}
    | {MONTH_PATTERN} \.? [- ] (?: \d\d? (?:st|nd|rd|th)? ,? [- ] )? \d{{4}}
    | {SHORT_MONTH_PATTERN} | {COMPACT_DATE_PATTERN} | \d\d?/(?:19|20)\d\d
    )
    (?: (?:T|,?[ ]+) ( \d\d?:\d\d (?::\d\d (?:\.\d+)? )? (?:\s?[ap]m)? | \d\d?\.\d\d\.\d\d )
        [ ]? (?: (z | utc | gmt | (?: [-+]\d\d | (?:utc|gmt)[-+]\d\d? ) (?::?\d\d)? )
               | {ZONE_ABBREVIATION_PATTERN} )?
    )?"""
TIME_PATTERN = r"""(?ix)
    ( \d{1,4} (?: :[0-5]\d ){1,2} | (?: [01]?\d | 2[0-3] ) (?: \.[0-5]\d ){2} (?![.,]) )
    (?: [.,] (\d+) )? \s? ([ap]m)?"""


class ParsedTime(NamedTuple):
    """A time of day or a duration, before it is known whether 3:10 is hours or minutes."""

    fields: list[int]  # two or three
    fraction: str  # the digits after the seconds
    meridiem: str  # "am", "pm" or ""

    def to_days(self, short_time: str | None) -> float:
        """Return the fraction of a day. `short_time` is "m:s" if two fields start with minutes."""
        if len(self.fields) == 3:
            hours, minutes, seconds = self.fields
        elif self.fraction or (short_time == "m:s" and not self.meridiem):
            hours, minutes, seconds = 0, *self.fields
        else:
            hours, minutes, seconds = *self.fields, 0
        duration = timedelta(
            hours=to_24_hours(hours, self.meridiem),
            minutes=minutes,
            seconds=seconds,
            microseconds=to_microseconds(self.fraction),
        )
        return duration / timedelta(days=1)


def to_24_hours(hour: int, meridiem: str) -> int:
    if meridiem == "am":
        return hour % 12
    if meridiem == "pm":
        return hour % 12 + 12
    return hour


def to_microseconds(fraction: str) -> int:
    """Convert the digits after a second's decimal mark, truncating those beyond six."""
    return int(fraction.ljust(6, "0")[:6])


def parse_time(text: str) -> ParsedTime | None:
    """Parse a time that has no date: 9:30, 6:00 PM, 42:45, 1:02:00.5 or 18.05.00."""
    match = re.fullmatch(TIME_PATTERN, text)
    if match is None:
        return None
    digits, fraction, meridiem = match.groups("")
    fields = [int(field) for field in digits.replace(".", ":").split(":")]
    return ParsedTime(fields, fraction, meridiem.lower())


def split_date(text: str, order: str) -> tuple[str, str, str]:
    """Return the digits of the year, month and day. `order` applies if the text leaves it open."""
    if text.isdecimal():
        return text[:4], text[4:6], text[6:]
    parts = re.findall(r"\d+", text)
    month_name = re.search(MONTH_PATTERN, text.lower()) if len(parts) < 3 else None
    if month_name:
        month = str(MONTHS.index(month_name[0][:3]) + 1)
        day = parts[0] if len(parts) == 2 else "1"
        return parts[-1], month, day
    if len(parts[0]) == 4:
        return parts[0], parts[1], parts[2] if len(parts) == 3 else "1"
    if len(parts) == 2:
        return parts[1], parts[0], "1"
    return parts[order.index("y")], parts[order.index("m")], parts[order.index("d")]


def parse_date(text: str, order: str, first_year: int = POSIX_FIRST_YEAR) -> date | None:
    """Parse the date group of DATETIME_PATTERN. Return None if there is no such date.

    >>> [str(parse_date(text, "mdy")) for text in ("1/2/24", "2024/1/2", "2 Jan 2024", "13/2/24")]
    ['2024-01-02', '2024-01-02', '2024-01-02', 'None']
    """
    year_digits, month, day = split_date(text, order)
    if len(year_digits) == 1:
        return None
    year = int(year_digits)
    if len(year_digits) == 2:
        year = first_year + (year - first_year) % 100
    try:
        return date(year, int(month), int(day))
    except ValueError:
        return None


def parse_clock_time(text: str, zone: str | None) -> time:
    """Parse the time and zone groups of DATETIME_PATTERN. Raise ValueError if out of range."""
    hour, minute, second, fraction, *_ = *re.findall(r"\d+", text), "0", "0"
    time_zone = None
    if zone:
        offset_hours, offset_minutes, *_ = *re.findall(r"\d\d?", zone), "0", "0"
        offset = timedelta(hours=int(offset_hours), minutes=int(offset_minutes))
        time_zone = timezone(-offset if "-" in zone else offset)
    hours = to_24_hours(int(hour), text[-2:].lower())
    return time(hours, int(minute), int(second), to_microseconds(fraction), time_zone)
