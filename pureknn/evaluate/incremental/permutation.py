"""Predictions for a row with one feature changed, in a time that is independent of the features.

A Minkowski distance to the power p is a sum with one term for each feature. So a changed feature
changes one term of each distance, and the rest of the sum can be reused.
"""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import inf, sqrt, sumprod
from typing import Any, NamedTuple

from ...centers import LocalCenter
from ...ldknn import LDKNN, compute_memberships, replace_zero_variances
from ...model.fitting import FittedModel
from ...model.planning import can_cache_predictions
from ...neighbors import Plan
from ...rule import Neighborhood, Rule, Scores
from ...search.heap import (
    Candidates,
    filter_by_radius,
    group_by_label,
    merge_tied_distances,
    select_neighbors,
)
from ...search.index import compute_search_limit
from ...verdict import Prediction
from ...vote import inverse_square_weights
from .centroids import PairwiseSquares, supports_pairwise
from .ranking import compute_steps, compute_tie_margin

MAX_ROWS_PER_FEATURE = 20  # with more training rows, a new query to the index is faster
# An updated sum has lost too many digits if it is below this fraction of the old one, or this size.
MIN_SUM_RATIO = 1e-4
MIN_SUM = 1e-200
CUTOFF_MARGIN = 1 + 1e-6  # covers the rounding error of the sums
MIN_CENTROID_RATIO = 1e-3  # of D^2 to the mean squared distance, for the same reason


def supports_distance_updates(fitted: FittedModel) -> bool:
    """Return True if `DistanceUpdater` supports the model, and would save time."""
    plan = fitted.plan
    if plan.metric.power not in (1, 2) or fitted.whitening or plan.k is None:
        return False
    is_wide = len(fitted.points) <= MAX_ROWS_PER_FEATURE * len(fitted.scales)
    return is_wide and can_cache_predictions(plan)


class PairwiseCentroidRule(Rule):
    """A centroid rule under Euclidean distance, computed as `PairwiseCentroid` does.

    A class's variance does not depend on the query, so it is cached for each set of neighbors.
    """

    def __init__(self, rule: Rule, pairwise_squares: PairwiseSquares) -> None:
        self.rule = rule
        self.pairwise_squares = pairwise_squares
        self.variances: dict[frozenset[int], float] = {}

    def compute_variance(self, indices: Sequence[int], weights: Sequence[float]) -> float:
        key = frozenset(indices)
        if key not in self.variances:
            triangle = self.pairwise_squares.get_triangle(indices)
            row_sums = [sumprod(row, weights[: len(row)]) for row in triangle]
            self.variances[key] = sumprod(weights, row_sums) / sum(weights) ** 2
        return self.variances[key]

    def scores(self, neighborhood: Neighborhood) -> Scores:
        squares = [distance * distance for distance in neighborhood.distances]
        neighbors = zip(neighborhood.indices, neighborhood.row_weights, squares)
        classes = group_by_label(neighborhood.labels, neighbors)
        counts, variances, distances = [], [], []
        for members in classes.values():
            indices, weights, class_squares = zip(*members)
            variance = self.compute_variance(indices, weights)
            mean_square = sumprod(weights, class_squares) / sum(weights)
            if not mean_square - variance > MIN_CENTROID_RATIO * mean_square + MIN_SUM:
                return self.rule.scores(neighborhood)
            counts.append(len(members))
            variances.append(variance)
            distances.append(sqrt(mean_square - variance))
        if isinstance(self.rule, LDKNN):
            scores = compute_memberships(counts, replace_zero_variances(variances), distances)
        else:
            scores = inverse_square_weights(distances)
        return dict(zip(classes, scores))


class SortedRows(NamedTuple):
    """All the training rows, or one class's, from the nearest to the unchanged query."""

    sums: Sequence[float]  # each distance to the power p
    indices: Sequence[int]


class DistanceUpdater:
    """Predicts for the permuted copies of test rows, under one fitted model."""

    def __init__(
        self,
        fitted: FittedModel,
        predict_from_neighborhood: Callable[[Plan, Neighborhood], Prediction],
    ) -> None:
        kernel, plan = fitted.backend.kernel, fitted.plan
        assert kernel
        if isinstance(plan.rule, LocalCenter | LDKNN) and supports_pairwise(kernel):
            rule = PairwiseCentroidRule(plan.rule, PairwiseSquares(fitted, kernel))
            plan = replace(plan, rule=rule)
        self.fitted = fitted
        self.kernel = kernel
        self.k = fitted.plan.k or 0
        self.predict_from_neighborhood = partial(predict_from_neighborhood, plan)
        self.columns = list(zip(*fitted.points))
        self.ranges = [(min(column), max(column)) for column in self.columns]
        all_indices = list(range(len(fitted.points)))
        self.row_groups = [all_indices]
        if fitted.plan.rule.per_class:
            self.row_groups = list(group_by_label(fitted.labels, all_indices).values())

    def prepare(self, row: Sequence[Any]) -> Callable[[int, int], Prediction]:
        """Measure a test row's distances once, and return its `PermutedPredictor`."""
        fitted, distance, p = self.fitted, self.kernel.distance, self.kernel.p
        point = fitted.scale(row)
        tolerance = fitted.compute_tolerance(point)
        groups = []
        for indices in self.row_groups:
            pairs = sorted([(distance(point, fitted.points[i]) ** p, i) for i in indices])
            groups.append(SortedRows(*zip(*pairs)))
        query = list(point)

        def predict(feature: int, source_index: int) -> Prediction:
            query[feature] = self.columns[feature][source_index]
            candidate_lists = []
            for rows in groups:
                candidates = self.find_candidates(rows, query, feature, point[feature], tolerance)
                if fitted.radius < inf:
                    candidates = filter_by_radius(candidates, fitted.radius, tolerance)
                candidate_lists.append(candidates)
            nearest = self.select_nearest(candidate_lists, tolerance)
            neighborhood = fitted.build_neighborhood(query, nearest, tolerance)
            prediction = self.predict_from_neighborhood(neighborhood)
            query[feature] = point[feature]  # restoring one value is faster than copying them all
            return prediction

        return predict

    def select_nearest(self, candidate_lists: list[Candidates], tolerance: float) -> Candidates:
        """Return the result of `select_neighbors`, which is needed only if there are ties."""
        nearest = []
        for candidates in filter(None, candidate_lists):
            candidates.sort()
            distances = [distance for distance, _ in candidates[: self.k + 1]]
            if min(compute_steps(distances)) <= compute_tie_margin(distances[-1], tolerance):
                return select_neighbors(candidate_lists, self.k, self.fitted.plan.ties, tolerance)
            nearest += candidates[: self.k]
        return merge_tied_distances(nearest, tolerance) if len(candidate_lists) > 1 else nearest

    def find_candidates(
        self, rows: SortedRows, query: list[Any], feature: int, old_value: Any, tolerance: float
    ) -> Candidates:
        """Return the candidates of `query`, whose value of `feature` was `old_value`."""
        p, factor = self.kernel.p, self.kernel.factors[feature]
        candidates = self.update_distances(rows, slice(self.k), query, feature, old_value)
        # A sum falls by at most the old term. So a row beyond this cutoff cannot be a neighbor.
        max_difference = 1.0
        if not isinstance(old_value, str):
            low, high = self.ranges[feature]
            max_difference = max(old_value - low, high - old_value)
        limit = compute_search_limit(max(candidates)[0], tolerance)
        cutoff = (limit**p + (factor * max_difference) ** p) * CUTOFF_MARGIN
        others = slice(self.k, bisect_right(rows.sums, cutoff))
        return candidates + self.update_distances(rows, others, query, feature, old_value)

    def update_distances(
        self, rows: SortedRows, span: slice, query: list[Any], feature: int, old_value: Any
    ) -> Candidates:
        """Return the distances from `query` to a span of the rows."""
        is_euclidean, factor = self.kernel.p == 2, self.kernel.factors[feature]
        column, new_value = self.columns[feature], query[feature]
        is_categorical = isinstance(old_value, str)
        weight = factor * factor if is_euclidean else factor
        candidates = []
        for old_sum, index in zip(rows.sums[span], rows.indices[span]):
            value = column[index]
            if is_categorical:
                change = (new_value != value) - (old_value != value)
            elif is_euclidean:
                new, old = new_value - value, old_value - value
                change = new * new - old * old
            else:
                change = abs(new_value - value) - abs(old_value - value)
            new_sum = old_sum + weight * change
            if new_sum > MIN_SUM_RATIO * old_sum + MIN_SUM:
                candidates.append((sqrt(new_sum) if is_euclidean else new_sum, index))
            else:
                candidates.append((self.kernel.distance(query, self.fitted.points[index]), index))
        return candidates
