"""A class's centroid distance D and variance s^2, as its neighbors are added one at a time.

There are two ways to compute them. `DifferenceCentroid` takes a step for each neighbor and
feature. `PairwiseCentroid` takes one for each pair of neighbors, whatever the number of features.
Both give NaN for a value that is so small that rounding error could change the prediction.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import accumulate, repeat
from math import hypot, nan, sqrt, sumprod
from operator import itemgetter, mul, ne, sub, truediv
from typing import NamedTuple

from ...metrics import Point
from ...neighbors import Fitted
from ...search.heap import Candidates, group_by_label
from ...search.kernels import MinkowskiKernel, minkowski_norm
from .lazy_list import LazyList
from .ranking import Ranking

type OptionalWeights = Sequence[float] | None  # None if they are all equal

MIN_RELATIVE_DISTANCE = 1e-4  # of D, to the distance of the class's farthest neighbor
MIN_VARIANCE_RATIO = 100  # of s^2, to the square of the smallest reliable D
MAX_PAIRWISE_NEIGHBORS_PER_FEATURE = 3  # with more, `DifferenceCentroid` is faster


def accumulate_weights(weights: OptionalWeights, count: int) -> Iterable[float]:
    """Return the total weight of the first 1, 2, 3... of `count` neighbors."""
    return accumulate(weights) if weights else range(1, count + 1)


def accumulate_weighted(values: Iterable[float], weights: OptionalWeights) -> Iterable[float]:
    return accumulate(map(mul, values, weights) if weights else values)


def supports_pairwise(kernel: MinkowskiKernel) -> bool:
    """Return True if the distance is Euclidean on numbers, as `PairwiseCentroid` requires."""
    return kernel.p == 2 and not kernel.categorical_indices


class PairwiseSquares:
    """The squared distances between training rows of the same class, computed on demand."""

    def __init__(self, fitted: Fitted, kernel: MinkowskiKernel) -> None:
        self.fitted = fitted
        self.distance = kernel.distance
        self.class_points = group_by_label(fitted.labels, fitted.points)
        self.positions: dict[int, int] = {}  # of each row, within its class
        for indices in group_by_label(fitted.labels, range(len(fitted.labels))).values():
            self.positions.update(zip(indices, range(len(indices))))
        self.rows = LazyList(self._compute_row)

    def _compute_row(self, index: int) -> list[float]:
        members = self.class_points[self.fitted.labels[index]]
        distances = map(self.distance, repeat(self.fitted.points[index]), members)
        return [distance * distance for distance in distances]

    def get_triangle(self, indices: Sequence[int]) -> list[Sequence[float]]:
        """For each of some rows of one class, return its squared distances to those before it."""
        if len(indices) == 1:
            return [()]
        get_squares = itemgetter(*map(self.positions.__getitem__, indices))
        rows = self.rows
        return [get_squares(rows[index])[:rank] for rank, index in enumerate(indices)]


class Query(NamedTuple):
    """A query point, with what the centroid rules need to know about the training set."""

    point: Point
    training_points: Sequence[Point]
    kernel: MinkowskiKernel
    pairwise_squares: PairwiseSquares | None  # None unless they are supported, and often reused
    rank: Callable[[Candidates], Ranking]
    min_distance: float  # below this, the rounding error of the coordinates could matter


class RunningCentroid:
    """The centroids of a class's first 1, 2, 3... neighbors. This base class handles only one.

    Attributes:
        distances: D for each of those centroids, with equal weights.
    """

    def __init__(self, query: Query, indices: Sequence[int], farthest_distance: float) -> None:
        self.query = query
        self.indices = indices
        self.points = [query.training_points[index] for index in indices]
        self.min_distance = MIN_RELATIVE_DISTANCE * farthest_distance + query.min_distance
        self.prepare()
        self.distances = self.compute_distances(None)

    def prepare(self) -> None:
        """Compute what does not depend on the weights."""

    def compute_distances(self, weights: OptionalWeights) -> list[float]:
        """Return D for each weighted centroid."""
        distance = self.query.kernel.distance(self.query.point, self.points[0])
        return [distance if distance > self.min_distance else nan]

    def estimate_variances(self) -> list[float]:
        """Return s^2 for each centroid, with any rounding error. The metric must be Euclidean."""
        return [0.0]

    def compute_variances(self) -> list[float]:
        """Return s^2 for each centroid. It is exactly 0 while the neighbors are duplicates."""
        points = self.points
        duplicate_count = 1
        while duplicate_count < len(points) and points[duplicate_count] == points[0]:
            duplicate_count += 1
        variances = [0.0] * duplicate_count
        if duplicate_count < len(points):
            minimum = MIN_VARIANCE_RATIO * self.min_distance * self.min_distance
            estimates = self.estimate_variances()[duplicate_count:]
            variances += [variance if variance > minimum else nan for variance in estimates]
        return variances


class DifferenceCentroid(RunningCentroid):
    """In each feature, the query's difference from a centroid is its mean one from the members.

    That holds for categorical features too, so cumulative sums of the differences give every D.
    """

    def prepare(self) -> None:
        kernel = self.query.kernel
        self.columns: list[list[float]] = []
        features = zip(zip(*self.points), self.query.point, kernel.is_categorical, kernel.factors)
        for values, query_value, is_categorical, factor in features:
            differences = map(ne if is_categorical else sub, values, repeat(query_value))
            if factor != 1:
                differences = map(mul, differences, repeat(factor))
            self.columns.append(list(differences))

    def compute_distances(self, weights: OptionalWeights) -> list[float]:
        sums = [accumulate_weighted(column, weights) for column in self.columns]
        p = self.query.kernel.p
        norms = map(hypot, *sums) if p == 2 else map(partial(minkowski_norm, p), zip(*sums))
        distances = map(truediv, norms, accumulate_weights(weights, len(self.points)))
        minimum = self.min_distance
        return [distance if distance > minimum else nan for distance in distances]

    def estimate_variances(self) -> list[float]:
        """The mean squared distance from the query is s^2 + D^2."""
        square_sums = accumulate([d * d for d in map(hypot, *self.columns)])
        variances = [
            square_sum / count - d * d
            for count, (square_sum, d) in enumerate(zip(square_sums, self.distances), 1)
        ]
        # For a category, that counted the variance of the mismatches with the query. Replace it
        # with the mean squared difference between the members and their centroid.
        kernel = self.query.kernel
        for feature, factor in zip(kernel.categorical_indices, kernel.categorical_factors):
            frequencies: Counter[str] = Counter()
            for n, point in enumerate(self.points, 1):
                frequencies[point[feature]] += 1
                matching = frequencies[self.query.point[feature]] / n
                correct_term = sum([m * (n - m) * (n - m) for m in frequencies.values()]) / n**3
                variances[n - 1] += factor * factor * (correct_term - matching * (1 - matching))
        return variances


class PairwiseCentroid(RunningCentroid):
    """In Euclidean space, s^2 and D follow from distances alone. With W the sum of the weights:

    s^2 = sum over pairs of w_i w_j d(x_i, x_j)^2 / W^2
    D^2 = sum w_i d(query, x_i)^2 / W - s^2
    """

    def prepare(self) -> None:
        query = self.query
        assert query.pairwise_squares
        self.triangle = query.pairwise_squares.get_triangle(self.indices)
        distances = map(query.kernel.distance, repeat(query.point), self.points)
        self.squares = [distance * distance for distance in distances]

    def accumulate_pairs(self, weights: OptionalWeights) -> Iterable[float]:
        """Return the numerator of s^2 for each centroid."""
        if not weights:
            return accumulate(map(sum, self.triangle))
        row_sums = [sumprod(row, weights[: len(row)]) for row in self.triangle]
        return accumulate_weighted(row_sums, weights)

    def compute_distances(self, weights: OptionalWeights) -> list[float]:
        minimum = self.min_distance * self.min_distance
        distances = []
        for square_sum, pair_sum, total in zip(
            accumulate_weighted(self.squares, weights),
            self.accumulate_pairs(weights),
            accumulate_weights(weights, len(self.points)),
        ):
            square = (square_sum - pair_sum / total) / total
            distances.append(sqrt(square) if square > minimum else nan)
        return distances

    def estimate_variances(self) -> list[float]:
        return [pair_sum / (n * n) for n, pair_sum in enumerate(self.accumulate_pairs(None), 1)]


def build_running_centroid(
    query: Query, indices: Sequence[int], farthest_distance: float
) -> RunningCentroid:
    """Return the fastest `RunningCentroid` for one class's neighbors, which are nearest first."""
    if len(indices) == 1:
        return RunningCentroid(query, indices, farthest_distance)
    max_pairwise_count = MAX_PAIRWISE_NEIGHBORS_PER_FEATURE * len(query.point)
    if query.pairwise_squares and len(indices) <= max_pairwise_count:
        return PairwiseCentroid(query, indices, farthest_distance)
    return DifferenceCentroid(query, indices, farthest_distance)
