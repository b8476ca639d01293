"""An axis, and its ticks: round values that are far enough apart for their labels."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from itertools import chain, count, pairwise
from math import ceil, floor, log10
from typing import Literal, NamedTuple

from ..records.dates import date_to_days
from .svg import estimate_text_width

type Tick = tuple[float, str]  # a value and its label

SECONDS_PER_DAY = 86_400
DAYS_PER_MONTH = 30.44
SECOND_STEPS = (1, 5, 15, 60, 300, 900, 3600, 3 * 3600, 6 * 3600, 12 * 3600)
DAY_STEPS = (1, 2, 7, 14)
MONTH_STEPS = (1, 3, 6, *(12 * years for years in (1, 2, 5, 10, 20, 50, 100, 500, 2000)))
SUFFIXES = {"T": 1e12, "B": 1e9, "M": 1e6}


class Axis(NamedTuple):
    """A range of values, drawn over `pixels` pixels.

    Under kind="log", `low` and `high` are logarithms. Under "date" they are days since 1970, and
    under "percent" fractions.
    """

    name: str
    low: float
    high: float
    pixels: int
    kind: Literal["linear", "integer", "log", "date", "percent"] = "linear"
    min_tick_spacing: int = 44  # in pixels

    @property
    def span(self) -> float:
        return self.high - self.low


def compute_ticks(axis: Axis, is_horizontal: bool = True) -> list[Tick]:
    """Return the densest round ticks that have room for their labels.

    >>> [label for _, label in compute_ticks(Axis("x", 0.95, 3.1, 300))]
    ['1', '1.5', '2', '2.5', '3']
    >>> [label for _, label in compute_ticks(Axis("x", 0, 1.5, 300, "log"))]
    ['1', '2', '5', '10', '20']
    >>> [label for _, label in compute_ticks(Axis("x", 0, 6e7, 200))]
    ['0', '20M', '40M', '60M']
    >>> [label for _, label in compute_ticks(Axis("x", 20400, 20600, 200, "date"))]
    ['2026-01', '2026-04']
    """
    if axis.kind == "log":
        return compute_log_ticks(axis)
    if axis.kind == "percent":
        percent_axis = axis._replace(low=100 * axis.low, high=100 * axis.high, kind="integer")
        ticks = compute_ticks(percent_axis, is_horizontal)
        return [(value / 100, f"{label}%") for value, label in ticks if 0 <= value <= 100]
    candidates = generate_linear_ticks(axis)
    if axis.kind == "date":  # the linear ticks are the fallback
        candidates = chain(generate_date_ticks(axis), candidates)
    return next(
        ticks for ticks in candidates if not (is_horizontal and labels_overlap(axis, ticks))
    )


def labels_overlap(axis: Axis, ticks: list[Tick]) -> bool:
    return any(
        (next_value - value) / axis.span * axis.pixels < estimate_text_width(label + "  ")
        for (value, label), (next_value, _) in pairwise(ticks)
    )


def list_multiples(step: float, low: float, high: float) -> list[float]:
    return [index * step for index in range(ceil(low / step), floor(high / step) + 1)]


def compute_log_ticks(axis: Axis) -> list[Tick]:
    pixels_per_decade = axis.pixels / axis.span
    exponent_step = ceil(axis.min_tick_spacing / pixels_per_decade)
    mantissas = (1, 2, 5) if pixels_per_decade > 120 else (1,)
    ticks = []
    for exponent in range(floor(axis.low), ceil(axis.high) + 1, exponent_step):
        for mantissa in mantissas:
            logarithm = exponent + log10(mantissa)
            value = mantissa * 10.0**exponent
            if axis.low <= logarithm <= axis.high:
                ticks.append((logarithm, format_tick(value, step=value, magnitude=value)))
    return ticks


def generate_linear_ticks(axis: Axis) -> Iterator[list[Tick]]:
    """Yield the ticks for each step of 1, 2 or 5 times a power of 10, densest first."""
    min_step = axis.span * axis.min_tick_spacing / axis.pixels
    if axis.kind == "integer":
        min_step = max(min_step, 1)
    magnitude = max(abs(axis.low), abs(axis.high))
    for exponent in count(floor(log10(min_step))):
        for mantissa in (1, 2, 5):
            step = mantissa * 10.0**exponent
            if step >= min_step:
                values = list_multiples(step, axis.low, axis.high)
                yield [(value, format_tick(value, step, magnitude)) for value in values]


def format_tick(value: float, step: float, magnitude: float) -> str:
    """Format a multiple of `step`, on an axis whose largest absolute value is `magnitude`.

    >>> format_tick(4.5e11, 5e10, 5e11), format_tick(1700000001.0, 1, 2e9)
    ('450B', '1700000001')
    >>> format_tick(0.00002, 0.00001, 0.0001), format_tick(2e90, 1e90, 3e90)
    ('0.00002', '2e+90')
    """
    if value == 0:
        return "0"
    if magnitude >= 1e15 or magnitude < 1e-6:
        significant_digits = floor(log10(magnitude)) - floor(log10(step)) + 1
        return f"{value:.{max(significant_digits, 1)}g}"
    for suffix, unit in SUFFIXES.items():
        if magnitude >= unit and step >= unit / 1000:
            return f"{value / unit:.12g}{suffix}"
    decimals = -floor(log10(step))
    if decimals <= 0:
        return f"{value:.0f}"
    return f"{value:.{decimals}f}".rstrip("0").removesuffix(".")


def generate_date_ticks(axis: Axis) -> Iterator[list[Tick]]:
    """Yield the ticks for each step of the clock and the calendar, densest first."""
    if axis.low < date_to_days(date.min) or axis.high > date_to_days(date.max):
        return
    min_step_days = axis.span * axis.min_tick_spacing / axis.pixels
    epoch = datetime(1970, 1, 1)
    for step in (*SECOND_STEPS, *(days * SECONDS_PER_DAY for days in DAY_STEPS)):
        if step / SECONDS_PER_DAY < min_step_days:
            continue
        pattern = "%Y-%m-%d"
        if step < SECONDS_PER_DAY:
            pattern = "%H:%M:%S" if step < 60 else "%m-%d %H:%M"
        seconds = list_multiples(step, axis.low * SECONDS_PER_DAY, axis.high * SECONDS_PER_DAY)
        moments = [epoch + timedelta(seconds=second) for second in seconds]
        yield [(date_to_days(moment), moment.strftime(pattern)) for moment in moments]

    first_year, last_year = ((epoch + timedelta(days)).year for days in (axis.low, axis.high))
    for step in MONTH_STEPS:
        if step * DAYS_PER_MONTH < min_step_days:
            continue
        ticks = []
        for month_index in list_multiples(step, 12 * first_year, 12 * last_year + 11):
            year, month = divmod(int(month_index), 12)
            days = date_to_days(date(year, month + 1, 1))
            if axis.low <= days <= axis.high:
                ticks.append((days, f"{year}-{month + 1:02}" if step < 12 else str(year)))
        yield ticks
