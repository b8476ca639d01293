"""Bounds the rounding error of distances, so that rounding does not break an exact tie.

A float has 16 significant digits. In 1700000000.1, ten precede the point, so its difference from
1700000000.2 has only six. A float32 has 7 digits. Scaling rounds again. Integers are exact.
"""

from collections.abc import Sequence
from itertools import compress
from math import hypot, inf, sqrt
from operator import mul
from sys import float_info
from typing import Any

from ..normalize import Scale

RELATIVE_ERROR = 2 * float_info.epsilon  # half an ulp for each of two rows, and twice for the query
HEADROOM = 4  # for queries and added rows that are larger than any training row


def has_fractions(values: Sequence[Any]) -> bool:
    try:
        return not all(map(float.is_integer, filter(None, values)))
    except TypeError:  # categorical
        return False


class RoundingBound:
    """`compute_tolerance(query)` bounds the difference between two equal distances from `query`.

    `factors` are what the metric multiplies each feature's difference by; with none, the tolerance
    is 0. `epsilons` are the columns' machine epsilons. A query that `is_whitened` no longer has
    the features' values, so it gets `max_tolerance`.
    """

    def __init__(
        self,
        columns: Sequence[Sequence[Any]],
        scales: Sequence[Scale],
        factors: Sequence[float],
        is_whitened: bool,
        epsilons: Sequence[float],
    ) -> None:
        self.is_inexact: list[bool] = []
        # For each inexact column: its error, as a multiple of that of a 64-bit float.
        error_ratios: list[float] = []
        offsets, magnitudes = [], []
        rounding_count = 1
        for values, scale, factor, epsilon in zip(columns, scales, factors, epsilons):
            is_fractional = has_fractions(values)
            is_scaled = (scale.offset, scale.divisor) != (0, 1)
            is_measured = factor > 0 and scale.divisor < inf and not isinstance(scale.fill, str)
            self.is_inexact.append(is_measured and (is_fractional or is_scaled))
            if not self.is_inexact[-1]:
                continue
            ratio = epsilon / float_info.epsilon if is_fractional else 1.0
            error_ratios.append(ratio)
            if is_fractional:
                offsets.append(ratio * factor * scale.offset / scale.divisor)
            if is_scaled:
                rounding_count = 2
                magnitudes.append(ratio * sqrt(len(values)))  # the largest possible z-score
            else:
                magnitudes.append(ratio * max(map(abs, filter(None, values))))

        max_factor = max(compress(factors, self.is_inexact), default=0.0)
        self.relative_error = RELATIVE_ERROR * rounding_count * max_factor
        self.error_ratios = error_ratios if max(error_ratios, default=1) > 1 else None
        offset_error = RELATIVE_ERROR * sum(map(abs, offsets))
        self.max_tolerance = HEADROOM * (offset_error + self.relative_error * hypot(*magnitudes))
        self.min_tolerance = self.max_tolerance if is_whitened else offset_error

    def compute_tolerance(self, query: Sequence[Any]) -> float:
        if self.min_tolerance == self.max_tolerance:
            return self.min_tolerance
        if self.error_ratios:
            magnitude = hypot(*map(mul, compress(query, self.is_inexact), self.error_ratios))
        else:
            magnitude = hypot(*compress(query, self.is_inexact))
        tolerance = self.min_tolerance + self.relative_error * magnitude
        return tolerance if tolerance < self.max_tolerance else self.max_tolerance
