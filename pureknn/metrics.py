"""Step 2: measure the distance between two points.

Most metrics start from the absolute difference in each feature, and they differ
in how they combine those. A feature weight w says that a difference counts w times as much.
The article calls that stretching the feature's axis.

    euclidean      sqrt(sum w difference^2)       the L2 distance
    manhattan      sum w difference               the L1 distance
    minkowski(p)   (sum w difference^p)^(1/p)     those two are p = 2 and p = 1
    chebyshev      max difference                 the limit as p grows
    cosine         1 - cos(angle)                 direction alone
    haversine      great-circle distance          latitude and longitude

A custom metric is any function of two rows. axioms.py tests whether it is a true metric.

These are the reference implementations, which `search="heap"` runs. The other searches use
the optimized equivalents in search/kernels.py.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from math import asin, cos, inf, radians, sin, sqrt
from typing import Any

from .errors import KNNError

type Point = Sequence[Any]  # numbers, and strings for categories
type Weights = Sequence[float]  # one for each feature, or empty if all are 1
type Distance = Callable[[Any, Any], float]

MIN_COSINE_DISTANCE = 1e-28  # a smaller one is rounding error
EARTH_RADIUS_KM = 6371.0088  # the mean radius


def category_difference(x: str, y: Any) -> float:
    """Return 0 if two categories are equal, and otherwise 1.

    >>> category_difference("red", "red"), category_difference("red", "blue")
    (0.0, 1.0)

    If `y` belongs to a centroid, it holds the proportion of each category. The result is then
    the mean difference from the centroid's members:

    >>> category_difference("red", {"red": 0.75, "blue": 0.25})
    0.25
    """
    if isinstance(y, dict):
        return 1 - float(y.get(x, 0))
    return 0.0 if x == y else 1.0


def encode_ranks(order: Sequence[Any]) -> dict[Any, float]:
    """Map ordinal categories to numbers, so that "low" is nearer to "mid" than to "high".

    >>> encode_ranks(["low", "mid", "high"])
    {'low': 0.0, 'mid': 1.0, 'high': 2.0}
    """
    return {category: float(rank) for rank, category in enumerate(order)}


def compute_differences(a: Point, b: Point) -> list[float]:
    """Return the absolute difference between two points in each feature.

    >>> compute_differences((1.0, "red"), (4.0, "blue"))
    [3.0, 1.0]
    """
    return [category_difference(x, y) if isinstance(x, str) else abs(x - y) for x, y in zip(a, b)]


def euclidean(a: Point, b: Point, weights: Weights = ()) -> float:
    """Return the straight-line distance.

        distance = sqrt(sum w difference^2)

    >>> euclidean((0, 0), (3, 4))
    5.0
    >>> euclidean((0, 0), (1, 1), weights=(3, 1))
    2.0
    """
    weights = weights or [1.0] * len(a)
    differences = compute_differences(a, b)
    return sqrt(sum([w * d * d for w, d in zip(weights, differences)]))


def manhattan(a: Point, b: Point, weights: Weights = ()) -> float:
    """Return the distance along the axes.

        distance = sum w difference

    >>> manhattan((0, 0), (3, 4))
    7.0
    """
    weights = weights or [1.0] * len(a)
    differences = compute_differences(a, b)
    return sum([w * d for w, d in zip(weights, differences)])


def compute_axis_factor(weight: float, p: float) -> float:
    """Return the factor on a difference that equals a weight on its p-th power.

        w difference^p = (w^(1/p) difference)^p

    >>> compute_axis_factor(9.0, p=2)
    3.0
    """
    return float(weight ** (1 / p))


def minkowski_distance(a: Point, b: Point, weights: Weights = (), p: float = 2.0) -> float:
    """Return the Minkowski distance of order p >= 1.

        distance = (sum w difference^p)^(1/p)

    >>> minkowski_distance((0, 0), (3, 4), p=1)
    7.0
    """
    differences = compute_differences(a, b)
    if weights:
        differences = [compute_axis_factor(w, p) * d for w, d in zip(weights, differences)]
    # 3000^100 overflows a float, so divide by the largest difference first.
    largest = max(differences) or 1.0
    return float(largest * sum([(d / largest) ** p for d in differences]) ** (1 / p))


class minkowski:
    """`minkowski_distance` with its order fixed, for use as `metric=minkowski(3)`."""

    def __init__(self, p: float) -> None:
        self.p = p

    def __call__(self, a: Point, b: Point, weights: Weights = ()) -> float:
        return minkowski_distance(a, b, weights, self.p)

    def __repr__(self) -> str:
        return f"minkowski({self.p})"


def chebyshev(a: Point, b: Point) -> float:
    """Return the largest difference in any one feature.

    >>> chebyshev((0.0, 0.0), (3.0, 4.0))
    4.0
    """
    return max(compute_differences(a, b))


def unit_vector(point: Point) -> list[float]:
    """Return the vector of length 1 in a point's direction.

    >>> unit_vector((3, 4))
    [0.6, 0.8]
    """
    largest = max(map(abs, point))
    if largest == 0:
        raise KNNError("all zeros: cosine needs a direction. Remove the row or change the metric")
    # Dividing first keeps the squares from overflowing.
    ratios = [x / largest for x in point]
    length = sqrt(sum([x * x for x in ratios]))
    return [x / length for x in ratios]


def cosine(a: Point, b: Point) -> float:
    """Return the cosine distance: 0 for one direction, 1 at right angles, 2 for opposites.

        distance = 1 - cos(angle) = |unit(a) - unit(b)|^2 / 2

    >>> cosine((1, 0), (5, 0)), cosine((1, 0), (0, 5))
    (0.0, 1.0)

    The second form cannot round to a negative number. Cosine distance is not a true metric.
    """
    if not any(a) or not any(b):  # the centroid of opposite points has no direction
        return 1.0
    distance = sum([(x - y) * (x - y) for x, y in zip(unit_vector(a), unit_vector(b))]) / 2
    return distance if distance > MIN_COSINE_DISTANCE else 0.0


def haversine(a: Point, b: Point) -> float:
    """Return the great-circle distance in kilometers between (latitude, longitude) in degrees.

    >>> round(haversine((0, 179.5), (0, -179.5)), 3)
    111.195
    """
    if len(a) != 2:
        raise KNNError(f"haversine needs 2 features, latitude and longitude, got {len(a)}")
    (a_latitude, a_longitude), (b_latitude, b_longitude) = a, b
    if abs(a_latitude) > 90 or abs(b_latitude) > 90:
        latitude = max(a_latitude, b_latitude, key=abs)
        raise KNNError(
            f"haversine needs a latitude from -90 to 90, got {latitude}. Put the latitude first"
        )
    north_south = sin(radians(b_latitude - a_latitude) / 2) ** 2
    east_west = sin(radians(b_longitude - a_longitude) / 2) ** 2
    h = north_south + cos(radians(a_latitude)) * cos(radians(b_latitude)) * east_west
    return 2 * EARTH_RADIUS_KM * asin(sqrt(min(h, 1.0)))


@dataclass(frozen=True)
class Metric:
    """A distance formula, and the properties that the rest of the library relies on."""

    name: str
    formula: Callable[..., float]
    power: float | None = None  # the order p of a Minkowski metric, which the indexes need
    supports_weights: bool = False
    supports_categorical: bool = True
    is_angular: bool = False  # it compares directions, so by default the rows are not scaled
    takes_coordinates: bool = False  # its features have fixed units, and cannot be averaged
    needs_whitening: bool = False  # it applies to transformed points: see whitening.py

    def bind_weights(self, weights: Weights) -> Distance:
        """Return the formula as a function of two points."""
        return partial(self.formula, weights=weights) if weights else self.formula


METRICS = {
    "euclidean": Metric("euclidean", euclidean, power=2, supports_weights=True),
    "manhattan": Metric("manhattan", manhattan, power=1, supports_weights=True),
    "chebyshev": Metric("chebyshev", chebyshev, power=inf),
    "cosine": Metric("cosine", cosine, supports_categorical=False, is_angular=True),
    "haversine": Metric("haversine", haversine, supports_categorical=False, takes_coordinates=True),
    "mahalanobis": Metric("mahalanobis", euclidean, power=2, needs_whitening=True),
}
