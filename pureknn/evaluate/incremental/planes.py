"""`local_linear` at several values of k and ridge.

The Gaussian weights change with k, so each k needs its own covariances. But every ridge shares
them, and the slopes are never needed. With L L' the penalized covariance matrix,

    (query - centroid) . slopes = (L^-1 (query - centroid)) . (L^-1 b)
"""

from collections.abc import Sequence
from itertools import repeat
from math import sqrt, sumprod
from operator import mul, sub
from typing import Any, NamedTuple

from ...metrics import Point
from ...one_hot import encode_one_hot, find_common_categories
from ...vote import gaussian_weights

# Outside this range of penalties, products could underflow or overflow.
MIN_PENALTY = 1e-150
MAX_PENALTY = 1e150

type Factor = list[tuple[list[float], float]]  # each row of L: left of the diagonal, and on it


class Moments(NamedTuple):
    """Steps 1 and 2 of local_linear.py, which do not depend on the ridge."""

    mean_target: float
    query_offsets: list[float]  # from the centroid
    covariances: list[list[float]]  # C, as a lower triangle
    target_covariances: list[float]  # b


def substitute_forward(factor: Factor, values: Sequence[float]) -> list[float]:
    """Return `solve_triangular`'s result. This layout of L suits the faster `sumprod`.

    >>> substitute_forward([([], 2.0), ([1.0], 4.0)], [6.0, 11.0])
    [3.0, 2.0]
    """
    solution: list[float] = []
    for (row, diagonal), value in zip(factor, values):
        solution.append((value - sumprod(row, solution)) / diagonal)
    return solution


def predict_from_moments(moments: Moments, ridge: float) -> float | None:
    """Return the plane's height at the query, or None if the rule must decide."""
    covariances = moments.covariances
    penalty = ridge * sum([row[-1] for row in covariances]) / len(covariances)
    if not MIN_PENALTY < penalty < MAX_PENALTY:
        return None
    factor: Factor = []
    for row in covariances:
        left = substitute_forward(factor, row)
        factor.append((left, sqrt(row[-1] + penalty - sumprod(left, left))))
    offsets = substitute_forward(factor, moments.query_offsets)
    slopes = substitute_forward(factor, moments.target_covariances)
    return moments.mean_target + sumprod(offsets, slopes)


def subtract_first(values: Sequence[float]) -> list[float]:
    return list(map(sub, values, repeat(values[0])))


class LocalPlanes:
    """One query's planes. `distances`, `points` and `targets` are its candidates', nearest first.

    Every column is measured from the nearest neighbor, which has the largest weight. So the mean
    is small beside the variation, and `mean(x y) - mean(x) mean(y)` loses few digits.
    """

    def __init__(
        self,
        query: Point,
        distances: Sequence[float],
        points: Sequence[Point],
        targets: Sequence[float],
    ) -> None:
        self.distances = distances
        self.first_target = targets[0]
        self.targets = subtract_first(targets)
        self.numeric_columns: list[tuple[float, list[float]]] = []  # with the query's value
        self.categorical_columns: list[tuple[str, Sequence[str]]] = []
        for query_value, values in zip(query, zip(*points)):
            if isinstance(query_value, str):
                self.categorical_columns.append((query_value, values))
            else:
                self.numeric_columns.append((query_value - values[0], subtract_first(values)))
        self.moments: dict[int, Moments] = {}  # by neighbor count

    def predict(self, ridge: float, counts: list[int]) -> list[Any]:
        """Return the prediction for each neighbor count, or None where the rule must decide."""
        predictions = {}
        for count in dict.fromkeys(counts):  # ties can repeat a count
            if count not in self.moments:
                self.moments[count] = self.compute_moments(count)
            predictions[count] = predict_from_moments(self.moments[count], ridge)
        return [predictions[count] for count in counts]

    def encode_columns(self, count: int) -> list[tuple[float, list[float]]]:
        """Return the query's value and the first `count` neighbors', for each encoded feature."""
        columns = [(query_value, values[:count]) for query_value, values in self.numeric_columns]
        for query_value, values in self.categorical_columns:
            categories = find_common_categories([(value,) for value in values[:count]])
            codes = {
                value: encode_one_hot((value,), categories)
                for value in {query_value, *values[:count]}
            }
            indicators = zip(*map(codes.__getitem__, values[:count]))
            for query_code, column in zip(codes[query_value], indicators):
                columns.append((query_code - column[0], subtract_first(column)))
        return columns

    def compute_moments(self, count: int) -> Moments:
        weights = gaussian_weights(self.distances[:count])
        weights = list(map(mul, weights, repeat(1 / sum(weights))))
        targets = self.targets[:count]
        mean_target = sumprod(weights, targets)
        moments = Moments(self.first_target + mean_target, [], [], [])
        previous: list[tuple[list[float], float]] = []  # each column so far, with its mean
        for query_value, column in self.encode_columns(count):
            weighted = list(map(mul, weights, column))
            mean = sum(weighted)
            previous.append((column, mean))
            moments.query_offsets.append(query_value - mean)
            moments.covariances.append(
                [sumprod(weighted, other) - mean * other_mean for other, other_mean in previous]
            )
            moments.target_covariances.append(sumprod(weighted, targets) - mean * mean_target)
        return moments
