"""`cap` and `lpc` at every k.

Every class has a centroid, but few can win. A lower bound on D rules the others out: a vector is
at least as long as its projection on any line, and the projection of a mean is the mean of the
projections. On the line from the query to a fixed *anchor* point a, the law of cosines gives a
member x the projection

    (d(query, x)^2 - d(x, a)^2 + d(query, a)^2) / (2 d(query, a))
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import repeat
from math import inf
from operator import attrgetter, gt, truediv
from typing import Any, NamedTuple

from ...neighbors import Fitted
from ...search.heap import Candidates, group_by_label
from ...search.kernels import MinkowskiKernel
from .centroids import (
    OptionalWeights,
    Query,
    RunningCentroid,
    accumulate_weighted,
    accumulate_weights,
    build_running_centroid,
)
from .ranking import Ranking, select_clear_winners

PROJECTION_MARGIN = 1e-6  # relative to the squared distances; it covers their rounding error
CLEARLY_FARTHER_RATIO = 1.0001


class Anchors:
    """A central point for each class, and each row's squared distance from its class's anchor."""

    def __init__(self, fitted: Fitted, kernel: MinkowskiKernel) -> None:
        self.points = {}
        for label, members in group_by_label(fitted.labels, fitted.points).items():
            self.points[label] = tuple(
                values[0] if is_categorical else sum(values) / len(values)
                for values, is_categorical in zip(zip(*members), kernel.is_categorical)
            )
        anchors = [self.points[label] for label in fitted.labels]
        self.squares = [d * d for d in map(kernel.distance, fitted.points, anchors)]
        class_squares = group_by_label(fitted.labels, self.squares)
        self.max_squares = {label: max(squares) for label, squares in class_squares.items()}


class Projection(NamedTuple):
    """The terms of the projection formula, for one query and one class."""

    offset: float  # d(query, a)^2, less a margin
    divisor: float  # 2 d(query, a)
    anchor_squares: Sequence[float]  # d(x, a)^2, by row index


class Contender:
    """A class that might have the nearest centroid. Its properties are computed on demand.

    `lower_bound` is at most its D, at every k and under any row weights.
    """

    def __init__(
        self,
        query: Query,
        label: Any,
        candidates: Candidates,
        lower_bound: float = -inf,
        projection: Projection | None = None,
    ) -> None:
        self.query = query
        self.label = label
        self.candidates = candidates
        self.lower_bound = lower_bound
        self.projection = projection

    @cached_property
    def ranking(self) -> Ranking:
        return self.query.rank(self.candidates)

    @cached_property
    def centroid(self) -> RunningCentroid:
        return build_running_centroid(self.query, self.ranking.indices, self.ranking.distances[-1])

    @cached_property
    def projections(self) -> list[float]:
        """The projection of each candidate, nearest first."""
        if not self.projection:
            return [-inf] * len(self.candidates)
        offset, divisor, anchor_squares = self.projection
        members = zip(self.ranking.distances, self.ranking.indices)
        return [(d * d - anchor_squares[index] + offset) / divisor for d, index in members]

    def get_weights(self, row_weights: OptionalWeights) -> OptionalWeights:
        """Return the candidates' row weights, or None if they are all equal."""
        if row_weights is None:
            return None
        weights = [row_weights[index] for index in self.ranking.indices]
        return weights if min(weights) < max(weights) else None

    def select_at_ks(self, table: Sequence[float], ks: list[int]) -> list[float]:
        """Return the entry for each k, from a table with one for each neighbor count."""
        return [table[count - 1] for count in self.ranking.count_neighbors(ks)]

    def compute_lower_bounds(self, row_weights: OptionalWeights, ks: list[int]) -> list[float]:
        """Return the mean projection at each k, which is at most D."""
        weights = self.get_weights(row_weights)
        sums = accumulate_weighted(self.projections, weights)
        totals = accumulate_weights(weights, len(self.candidates))
        return self.select_at_ks(list(map(truediv, sums, totals)), ks)

    def compute_distances(self, row_weights: OptionalWeights, ks: list[int]) -> list[float]:
        """Return D at each k."""
        weights = self.get_weights(row_weights)
        table = self.centroid.compute_distances(weights) if weights else self.centroid.distances
        return self.select_at_ks(table, ks)


def compute_pruning_limit(distance: float, query: Query) -> float:
    """Return the bound above which a class is clearly farther than `distance`, which may be NaN."""
    return distance * CLEARLY_FARTHER_RATIO + query.min_distance if distance > 0 else inf


def find_contenders(
    query: Query, candidate_lists: list[Candidates], labels: Sequence[Any], anchors: Anchors | None
) -> list[Contender]:
    """Return the nearest row's class, and then its rivals in the order of their lower bounds."""
    nearest_rows = list(map(min, candidate_lists))
    first = nearest_rows.index(min(nearest_rows))
    leader = Contender(query, labels[nearest_rows[first][1]], candidate_lists[first])
    # A centroid is no farther than its farthest member.
    limit = compute_pruning_limit(max(leader.candidates)[0], query)
    point, distance = query.point, query.kernel.distance

    rivals = []
    for candidates, (nearest_distance, index) in zip(candidate_lists, nearest_rows):
        label = labels[index]
        if candidates is leader.candidates:
            continue
        if not anchors:
            rivals.append(Contender(query, label, candidates))
            continue
        nearest_square, max_square = nearest_distance * nearest_distance, anchors.max_squares[label]
        # D^2 is the mean squared distance less the variance, which is at most `max_square`.
        if nearest_square * (1 - PROJECTION_MARGIN) - max_square > limit * limit:
            continue
        anchor_distance = distance(point, anchors.points[label])
        square = anchor_distance * anchor_distance
        offset = square - PROJECTION_MARGIN * (square + max_square)
        divisor = 2 * anchor_distance or 1.0
        lower_bound = (nearest_square - max_square + offset) / divisor
        if not lower_bound > limit:  # a NaN rules nothing out
            projection = Projection(offset, divisor, anchors.squares)
            rivals.append(Contender(query, label, candidates, lower_bound, projection))
    return [leader, *sorted(rivals, key=attrgetter("lower_bound"))]


def predict_nearest_centroids(
    contenders: list[Contender], row_weights: OptionalWeights, ks: list[int]
) -> list[Any]:
    """Return the class with the nearest centroid at each k, or None where it is not clear."""
    leader, *rivals = contenders
    query = leader.query
    max_limit = compute_pruning_limit(max(leader.candidates)[0], query)
    if all(min(rival.projections) > max_limit for rival in rivals):
        return [leader.label] * len(ks)

    distances = {leader.label: leader.compute_distances(row_weights, ks)}
    limits = list(map(compute_pruning_limit, distances[leader.label], repeat(query)))
    max_limit = max(limits)
    for rival in rivals:
        if rival.lower_bound > max_limit:
            break
        if min(rival.projections) > max_limit:
            continue
        if all(map(gt, rival.compute_lower_bounds(row_weights, ks), limits)):
            continue
        distances[rival.label] = rival.compute_distances(row_weights, ks)
        limits = [
            compute_pruning_limit(distance, query) if distance < limit else limit
            for distance, limit in zip(distances[rival.label], limits)
        ]
        max_limit = max(limits)
    if len(distances) == 1:
        return [leader.label] * len(ks)
    scores = [[1 / (d * d) for d in table] for table in distances.values()]
    return select_clear_winners(list(distances), zip(*scores))
