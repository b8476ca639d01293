"""Optimized equivalents of the Minkowski metrics, specialized for one training set.

The formulas in metrics.py are the reference. A kernel's `distance` returns the same value, up
to rounding error, with the loop over the features moved into C by `math.dist` or `map`.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import compress, repeat
from math import dist, hypot, inf, pow
from operator import itemgetter, mul, ne, sub

from ..metrics import Distance, Point, Weights, compute_axis_factor

# Within these bounds, difference^p neither overflows nor underflows.
MAX_DIRECT_POWER = 5
MIN_DIRECT_DISTANCE = 1e-50
MAX_DIRECT_DISTANCE = 1e50


def numeric_manhattan(a: Point, b: Point) -> float:
    return sum(map(abs, map(sub, a, b)))  # type: ignore[no-any-return]


def numeric_chebyshev(a: Point, b: Point) -> float:
    return max(map(abs, map(sub, a, b)))  # type: ignore[no-any-return]


UNWEIGHTED_DISTANCES: dict[float, Distance] = {
    1: numeric_manhattan,
    2: dist,
    inf: numeric_chebyshev,
}


def minkowski_norm(p: float, differences: Iterable[float]) -> float:
    """Return the p-norm of signed differences.

    >>> minkowski_norm(1, [3, -4]), minkowski_norm(2, [3, -4]), minkowski_norm(inf, [3, -4])
    (7.0, 5.0, 4.0)
    """
    if p == 2:
        return hypot(*differences)
    magnitudes = list(map(abs, differences))
    if p == 1:
        return float(sum(magnitudes))
    largest = float(max(magnitudes))
    if p == inf or largest == 0:
        return largest
    return float(largest * sum([(x / largest) ** p for x in magnitudes]) ** (1 / p))


def make_feature_getter(indices: list[int]) -> Callable[[Point], Point]:
    """Return a function that selects these features of a point, always as a sequence."""
    if len(indices) > 1:
        return itemgetter(*indices)
    if indices:  # itemgetter(index) would return a bare value
        return itemgetter(slice(indices[0], indices[0] + 1))
    return itemgetter(slice(0))


class MinkowskiKernel:
    """The Minkowski distance of order `p`, for given feature weights and feature types.

    Euclidean, Manhattan and Chebyshev distance are the orders 2, 1 and infinity.

    >>> MinkowskiKernel(1, weights=[2, 1], is_categorical=[False, True]).distance(
    ...     (1.0, "red"), (4.0, "blue")
    ... )
    7.0
    """

    def __init__(self, p: float, weights: Weights, is_categorical: Sequence[bool]) -> None:
        self.p = p
        self.is_categorical = is_categorical
        # Each feature's difference is multiplied by its factor.
        self.factors = [compute_axis_factor(weight, p) for weight in weights]
        if not weights:
            self.factors = [1.0] * len(is_categorical)
        self.is_unweighted_numeric = not any(is_categorical) and set(self.factors) == {1.0}

        # These omit the features whose weight is 0.
        weighted_indices = [index for index, factor in enumerate(self.factors) if factor]
        self.numeric_indices = [i for i in weighted_indices if not is_categorical[i]]
        self.categorical_indices = [i for i in weighted_indices if is_categorical[i]]
        self.get_numbers = make_feature_getter(self.numeric_indices)
        self.get_categories = make_feature_getter(self.categorical_indices)
        self.numeric_factors = self.get_numbers(self.factors)
        self.categorical_factors = self.get_categories(self.factors)

        self.distance = self._select_distance()

    def _select_distance(self) -> Distance:
        """Return the fastest implementation that supports these features."""
        if any(self.is_categorical):
            if self.p == 2 and set(self.numeric_factors) <= {1.0}:
                return self._mixed_euclidean
            return self._mixed_minkowski
        if self.is_unweighted_numeric and self.p in UNWEIGHTED_DISTANCES:
            return UNWEIGHTED_DISTANCES[self.p]
        if self.is_unweighted_numeric and self.p <= MAX_DIRECT_POWER:
            return self._unweighted_minkowski
        return self._weighted_minkowski

    def _unweighted_minkowski(self, a: Point, b: Point) -> float:
        if MIN_DIRECT_DISTANCE < dist(a, b) < MAX_DIRECT_DISTANCE:
            return pow(sum(map(pow, map(abs, map(sub, a, b)), repeat(self.p))), 1 / self.p)
        return self._weighted_minkowski(a, b)

    def _weighted_minkowski(self, a: Point, b: Point) -> float:
        return minkowski_norm(self.p, map(mul, map(sub, a, b), self.factors))

    def _mixed_minkowski(self, a: Point, b: Point) -> float:
        get_numbers, get_categories = self.get_numbers, self.get_categories
        differences = map(mul, map(sub, get_numbers(a), get_numbers(b)), self.numeric_factors)
        is_unequal = map(ne, get_categories(a), get_categories(b))
        mismatches = compress(self.categorical_factors, is_unequal)
        return minkowski_norm(self.p, [0.0, *differences, *mismatches])  # 0.0: never empty

    def _mixed_euclidean(self, a: Point, b: Point) -> float:
        get_numbers, get_categories = self.get_numbers, self.get_categories
        is_unequal = map(ne, get_categories(a), get_categories(b))
        mismatches = compress(self.categorical_factors, is_unequal)
        return hypot(dist(get_numbers(a), get_numbers(b)), *mismatches)
