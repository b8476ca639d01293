"""Step 1: scale the features, so that none dominates the distance by its units alone.

Salaries differ by thousands and ages by tens, so an unscaled distance is almost all salary.
Both methods subtract an offset from a feature and divide the result:

    minmax   (x - min) / (max - min)             min-max scaling
    zscore   (x - mean) / standard deviation     standardization

The offset and divisor come from the training set alone. A query is scaled by the same
numbers, so it may fall outside the training range. Categories are strings, and are not scaled.

A *row* holds the user's values. Once scaled, it is a *point*.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import fsum, inf, sqrt
from typing import Any, NamedTuple


class Scale(NamedTuple):
    """How one feature is scaled."""

    offset: float
    divisor: float
    fill: Any  # replaces a missing value; it is already scaled


def mean(values: Sequence[float]) -> float:
    """Return the arithmetic mean. `fsum` rounds once, so the order of the values is irrelevant."""
    return fsum(values) / len(values)


def minmax(values: Sequence[float]) -> tuple[float, float]:
    """Return the offset and divisor that map the minimum to 0 and the maximum to 1.

    >>> minmax([2.0, 4.0, 10.0])
    (2.0, 8.0)
    """
    return min(values), max(values) - min(values)


def zscore(values: Sequence[float]) -> tuple[float, float]:
    """Return the mean and the standard deviation, as an offset and a divisor.

        standard deviation = sqrt(sum (x - mean)^2 / n)

    >>> zscore([1.0, 1.0, 7.0, 7.0])
    (4.0, 3.0)
    """
    offset = mean(values)
    variance = mean([(x - offset) * (x - offset) for x in values])
    return offset, sqrt(variance)


SCALING_METHODS = {"minmax": minmax, "zscore": zscore}


def find_mode(categories: Iterable[str]) -> str:
    """Return the most frequent category. A tie goes to the first in sorted order.

    >>> find_mode(["red", "blue", "red"])
    'red'
    """
    counts = Counter(categories)
    return max(sorted(counts), key=lambda category: counts[category])


def rescale(value: float, offset: float, divisor: float) -> float:
    """Scale one number.

    >>> rescale(7.0, offset=4.0, divisor=2.0)
    1.5
    """
    return (value - offset) / divisor


def fit_scale(column: Iterable[Any], method: str | None) -> Scale:
    """Learn a feature's scale from its training values, in which None is a missing value.

    A missing number is imputed with the mean, and a missing category with the mode.

    >>> fit_scale([2.0, None, 4.0, 12.0], "minmax")
    Scale(offset=2.0, divisor=10.0, fill=0.4)

    A constant feature carries no information. An infinite divisor maps it to 0 in every row.

    >>> fit_scale([0.1, 0.1, 0.1], "zscore")
    Scale(offset=0.1, divisor=inf, fill=0.0)
    """
    values = [value for value in column if value is not None]
    if not values:
        return Scale(0.0, inf, fill=0.0)
    first = values[0]
    if isinstance(first, str):
        return Scale(0.0, 1.0, fill=find_mode(values))

    # Compare the values themselves: after rounding, three 0.1s have a nonzero variance.
    is_constant = all(value == first for value in values)
    if method is None:
        return Scale(0.0, 1.0, fill=first if is_constant else mean(values))
    if is_constant:
        return Scale(first, inf, fill=0.0)

    offset, divisor = SCALING_METHODS[method](values)
    if divisor == 0:  # the squared differences underflowed
        divisor = inf
    return Scale(offset, divisor, fill=rescale(mean(values), offset, divisor))


def scale_row(row: Sequence[Any], scales: Sequence[Scale]) -> Sequence[Any]:
    """Convert a row to a point: scale its numbers, keep its categories, impute the rest.

    >>> ages, colors = [20.0, 60.0, 30.0], ["red", "red", "blue"]
    >>> scale_row([70.0, None], [fit_scale(ages, "minmax"), fit_scale(colors, "minmax")])
    (1.25, 'red')
    """
    if not scales:  # under a custom metric, a row may be any object, such as a word or a set
        return row
    point = []
    for value, scale in zip(row, scales):
        if value is None:
            point.append(scale.fill)
        elif type(value) is str:
            point.append(value)
        else:
            point.append(rescale(value, scale.offset, scale.divisor))
    return tuple(point)
