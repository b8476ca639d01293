"""Local linear regression: fit a plane to the neighbors, and evaluate it at the query.

A weighted mean cannot follow a slope. At the edge of the data all the neighbors lie on one
side, so their mean is biased. A plane, fitted by weighted least squares, corrects that. With
w the `gaussian` weights divided by their sum, x a neighbor's point and y its target:

    1. centroid = sum w x                        mean_y = sum w y
    2. C = sum w (x - centroid)(x - centroid)'   b = sum w (x - centroid)(y - mean_y)
    3. slopes = (C + ridge mean(diagonal of C) I)^-1 b
    4. prediction = mean_y + (query - centroid) . slopes

The `ridge` term shrinks the slopes toward 0, and so the prediction toward the weighted mean.
It also makes step 3 solvable with fewer neighbors than features.
"""

from collections.abc import Sequence
from math import sumprod

from .centers import compute_centroid, weighted_mean
from .cholesky import cholesky, solve_triangular
from .metrics import Point
from .one_hot import encode_one_hot, find_common_categories
from .rule import Neighborhood, Plane, Rule, ScoreDetails
from .vote import gaussian_weights

DEFAULT_RIDGE = 0.1


def compute_covariances(
    columns: Sequence[Sequence[float]], weights: Sequence[float]
) -> list[list[float]]:
    """Return the weighted covariance of each pair of centered columns, as a lower triangle.

    >>> compute_covariances([[-1.0, 1.0], [-3.0, 3.0]], weights=[1.0, 1.0])
    [[1.0], [3.0, 9.0]]
    """
    total = sum(weights)
    matrix = []
    for i in range(len(columns)):
        weighted = [w / total * x for w, x in zip(weights, columns[i])]
        matrix.append([sumprod(weighted, other) for other in columns[: i + 1]])
    return matrix


def solve_ridge(matrix: Sequence[Sequence[float]], b: Sequence[float], ridge: float) -> list[float]:
    """Return (C + ridge mean(diagonal of C) I)^-1 b, where `matrix` is C's lower triangle.

    >>> solve_ridge([[2.0]], [8.0], ridge=1.0)
    [2.0]

    If C is zero, all the neighbors are one point, and the slopes are zero:

    >>> solve_ridge([[0.0]], [0.0], ridge=1.0)
    [0.0]
    """
    penalty = ridge * sum([row[-1] for row in matrix]) / len(matrix)
    if penalty == 0:
        return [0.0] * len(b)
    # With L L' as the penalized matrix, solve L z = b forward, and then L' slopes = z backward.
    factor = cholesky([list(row[:-1]) + [row[-1] + penalty] for row in matrix])
    slopes = solve_triangular(factor, b)
    for i in range(len(b) - 1, -1, -1):
        slopes[i] /= factor[i][i]
        for j in range(i):
            slopes[j] -= factor[i][j] * slopes[i]
    return slopes


def fit_plane(
    points: Sequence[Point], targets: Sequence[float], weights: Sequence[float], ridge: float
) -> Plane:
    """Return the centroid, the mean target and the slopes of numeric points: steps 1 to 3.

    >>> fit_plane([(0.0,), (2.0,)], [10.0, 26.0], weights=[1.0, 1.0], ridge=3.0)
    ([1.0], 18.0, [2.0])
    """
    centroid = compute_centroid(points, weights)
    mean_target = weighted_mean(targets, weights)
    columns = [[x - mean for x in column] for column, mean in zip(zip(*points), centroid)]
    columns.append([y - mean_target for y in targets])
    # The last row holds each feature's covariance with the target, which is b.
    matrix = compute_covariances(columns, weights)
    b = matrix.pop()[:-1]
    return centroid, mean_target, solve_ridge(matrix, b, ridge)


def evaluate_plane(plane: Plane, query: Point) -> float:
    """Return the plane's height at the query: step 4.

    >>> evaluate_plane(([1.0], 18.0, [2.0]), query=(4.0,))
    24.0
    """
    centroid, mean_target, slopes = plane
    offsets = [x - mean for x, mean in zip(query, centroid)]
    return mean_target + sumprod(offsets, slopes)


def encode_neighborhood(neighborhood: Neighborhood) -> tuple[Point, list[Point]]:
    """Return the query and the neighbors' points, one-hot encoding the neighbors' categories."""
    query, points = neighborhood.query, neighborhood.points
    if not any(isinstance(value, str) for value in query):
        return query, points
    categories = find_common_categories(points)
    return encode_one_hot(query, categories), [encode_one_hot(x, categories) for x in points]


class LocalLinear(Rule):
    """A rule for regression only. A larger `ridge` gives a flatter plane."""

    uses_centroids = True

    def __init__(self, ridge: float = DEFAULT_RIDGE) -> None:
        self.ridge = ridge
        self.name = "local_linear" if ridge == DEFAULT_RIDGE else f"local_linear({ridge})"

    def estimate_target(self, neighborhood: Neighborhood) -> tuple[float, ScoreDetails]:
        """Return the prediction, and the weights and plane that gave it."""
        weights = gaussian_weights(neighborhood.distances)
        query, points = encode_neighborhood(neighborhood)
        plane = fit_plane(points, neighborhood.labels, weights, self.ridge)
        return evaluate_plane(plane, query), ScoreDetails({}, weights, plane=plane)
