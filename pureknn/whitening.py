"""Further reading: the Mahalanobis distance, a kind of metric learning.

With S the covariance matrix of the features within a class, `metric="mahalanobis"` is

    distance = sqrt(difference' S^-1 difference)

So a difference counts for little in a direction in which one class's rows vary anyway, even if
that direction is not along an axis. *Whitening* is the linear map after which S is the identity
matrix. The Euclidean distance between whitened points is the Mahalanobis distance.

S depends on the labels, so a score on the training set is optimistically biased.
"""

from collections.abc import Sequence
from itertools import repeat
from math import dist, fsum, sqrt
from operator import mul, sub
from typing import Any, NamedTuple

from .centers import compute_centroid
from .cholesky import cholesky, solve_triangular
from .errors import KNNError, Option
from .metrics import Point
from .normalize import mean
from .one_hot import count_encoded_features, encode_one_hot, find_common_categories
from .search.heap import MIN_DISTANCE, TOLERANCE, group_by_label

MAX_ENCODED_FEATURES = 200  # whitening a row takes time in proportion to their square
SHRINKAGE = 0.1


class Whitening(NamedTuple):
    """The parameters of `whiten`. They are plain data, so that they can be saved."""

    values: list[list[str]]  # from `find_common_categories`
    origin: list[float]  # a training point; subtracting it keeps the numbers small
    factor: list[list[float]]  # the lower triangular L with L L' = S


def compute_pooled_covariance(groups: Sequence[Sequence[Point]]) -> list[list[float]]:
    """Return the covariance matrix about each group's own centroid, as a lower triangle.

        W[i][j] = mean (x_i - centroid_i) (x_j - centroid_j)

    >>> compute_pooled_covariance([[(0, 0), (2, 4)], [(10, 0), (12, 4)]])
    [[1.0], [2.0, 4.0]]
    """
    deviations = []
    for points in groups:
        centroid = compute_centroid(sorted(map(tuple, points)))  # the same in any row order
        deviations += [list(map(sub, point, centroid)) for point in points]
    columns = list(zip(*deviations))
    matrix = []
    for i, column in enumerate(columns):
        matrix.append([fsum(map(mul, column, other)) / len(column) for other in columns[: i + 1]])
    return matrix


def fit_whitening(points: Sequence[Point], labels: Sequence[Any] | None) -> Whitening:
    """Return the map that makes the classes spherical; or with no labels, the whole set.

        S = 0.9 W + 0.1 mean(diagonal of W) I

    W is the pooled covariance. The second term is *shrinkage*: without it, a direction of zero
    variance would get infinite weight. If no feature varies, S = I.
    """
    categories = find_common_categories(points)
    feature_count = count_encoded_features(categories)
    if feature_count > MAX_ENCODED_FEATURES:
        raise KNNError(
            Option("metric", "mahalanobis"),
            f" takes up to {MAX_ENCODED_FEATURES} columns after one-hot encoding, got"
            f" {feature_count}. Use fewer columns, or another metric",
        )
    encoded = [encode_one_hot(point, categories) for point in points]
    groups = [encoded] if labels is None else list(group_by_label(labels, encoded).values())
    covariance = compute_pooled_covariance(groups)
    mean_variance = mean([row[-1] for row in covariance])

    origin = min(encoded)
    extent = max(map(dist, repeat(origin), encoded))
    # Dividing by a negligible variance would make the distances between classes overflow.
    has_variance = sqrt(mean_variance) > MIN_DISTANCE + TOLERANCE**2 * extent
    shrunk = [[(1 - SHRINKAGE) * entry for entry in row] for row in covariance]
    for row in shrunk:
        row[-1] += SHRINKAGE * mean_variance if has_variance else 1.0
    return Whitening(categories, origin, cholesky(shrunk))


def whiten(point: Point, whitening: Whitening) -> tuple[float, ...]:
    """Map a point, so that the Euclidean distance between mapped points is Mahalanobis's.

        difference' S^-1 difference = |L^-1 difference|^2

    Both classes below lie along the diagonal. So a step along it is short, and across it long:

    >>> whitening = fit_whitening([(0, 0), (2, 2), (4, 4), (3, 0), (5, 2), (7, 4)], "aaabbb")
    >>> start = whiten((0, 0), whitening)
    >>> [round(dist(start, whiten(end, whitening)), 2) for end in [(1, 1), (1, -1)]]
    [0.63, 2.74]
    """
    offsets = list(map(sub, encode_one_hot(point, whitening.values), whitening.origin))
    return tuple(solve_triangular(whitening.factor, offsets))
