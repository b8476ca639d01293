"""`fit`, and steps 1 to 3 joined: from a row to its nearest training rows.

kNN is a *lazy* learner. Fitting only learns the scaling and stores the training points, and
the work is done when a query arrives.

    >>> fitted = fit(Plan(k=2, normalize=None), rows=[[0], [3], [4]], labels=["a", "b", "c"])
    >>> query = fitted.scale([1])
    >>> fitted.keep_nearest(query, fitted.measure(query)).list_neighbors()
    [Neighbor(index=0, distance=1.0, label='a'), Neighbor(index=1, distance=2.0, label='b')]
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import Any

from .errors import KNNError
from .metrics import METRICS, Distance, Metric, Point, Weights
from .normalize import Scale, fit_scale, scale_row
from .rule import Neighborhood, Rule, Scores
from .search.heap import (
    Candidates,
    ClassSearch,
    HeapSearch,
    PerClassSearch,
    Search,
    filter_by_radius,
    select_k_nearest,
    select_neighbors,
)
from .verdict import sort_labels
from .vote import Vote, compute_class_weights, equal_weights

MAJORITY_VOTE = Vote("majority", equal_weights)


@dataclass(frozen=True, kw_only=True)
class Plan:
    """The hyperparameters. model/estimators.py describes each in full."""

    normalize: str | None = "zscore"  # step 1: "zscore", "minmax" or None
    metric: Metric = METRICS["euclidean"]  # step 2
    feature_weights: Weights | str = ()  # step 2: one for each feature, or "learn"
    k: int | None = 5  # step 3: None takes every row within the radius
    radius: float | str | None = None  # step 3: a maximum distance, or a percentile
    ties: str = "keep"  # step 3: "keep" or "first"
    rule: Rule = MAJORITY_VOTE  # step 4
    class_weights: Scores | str | None = None  # step 4: by label, or "balanced"
    min_share: float | None = None  # step 5: abstain below this fraction of the total score

    # The estimators in model/ read these two. The core ignores them.
    search: str = "heap"
    regress: bool = False


@dataclass(kw_only=True, eq=False, repr=False)
class Fitted:
    """A training set, prepared for queries. `fit`, below, builds one."""

    plan: Plan
    scales: Sequence[Scale]  # one for each feature
    points: list[Point]  # the scaled training rows
    labels: Sequence[Any]
    classes: Sequence[Any]  # the distinct labels, sorted
    class_weights: Scores  # empty if all are 1
    distance: Distance  # the metric's formula, with the feature weights bound
    radius: float  # inf if there is none
    search: Search
    class_search: ClassSearch  # for the rules that take k neighbors from each class
    row_weights: Sequence[float] | None = None  # from `Rule.weigh_row`; None if all are 1

    # The estimators in model/ supply these two. `fit` leaves them at their defaults.
    transform: Callable[[Point], Point] | None = None  # applied to a query after scaling
    tolerance: Callable[[Point], float] | None = None  # a query's absolute tolerance for ties

    def scale(self, row: Sequence[Any]) -> Point:
        """Step 1: convert a row to a point."""
        query = scale_row(row, self.scales)
        return self.transform(query) if self.transform else query

    def measure(self, query: Point) -> list[Candidates]:
        """Step 2: measure the distances, and return the rows that could be neighbors.

        The result holds one list of (distance, row index) pairs, or under a per-class rule one
        for each class. search/heap.py measures them, and explains candidates and ties.
        """
        candidate_lists = self.find_candidate_lists(query, self.plan.k, self.plan.rule.per_class)
        return self.apply_radius(query, candidate_lists)

    def keep_nearest(self, query: Point, candidate_lists: list[Candidates]) -> Neighborhood:
        """Step 3: select the k nearest candidates, and resolve ties."""
        tolerance = self.compute_tolerance(query)
        nearest = select_neighbors(candidate_lists, self.plan.k, self.plan.ties, tolerance)
        return self.build_neighborhood(query, nearest, tolerance)

    def find_candidate_lists(
        self, query: Point, k: int | None, per_class: bool
    ) -> list[Candidates]:
        """Return one list of candidates, or one for each class."""
        if k is None:
            return [self.search.find_within(query, self.radius)]
        if per_class:
            return self.class_search.find_class_candidates(query, k)
        return [self.search.find_candidates(query, k)]

    def apply_radius(self, query: Point, candidate_lists: list[Candidates]) -> list[Candidates]:
        """Remove the candidates that are outside the radius."""
        if self.radius == inf:
            return candidate_lists
        tolerance = self.compute_tolerance(query)
        return [filter_by_radius(each, self.radius, tolerance) for each in candidate_lists]

    def compute_tolerance(self, query: Point) -> float:
        """Return the absolute difference within which two distances from `query` are tied."""
        return self.tolerance(query) if self.tolerance else 0.0

    def build_neighborhood(
        self, query: Point, nearest: Candidates, tolerance: float
    ) -> Neighborhood:
        """Look up the labels, points and weights of the selected rows."""
        distances, indices, labels, points, row_weights = [], [], [], [], []
        for distance, index in nearest:
            distances.append(distance)
            indices.append(index)
            labels.append(self.labels[index])
            points.append(self.points[index])
            row_weights.append(1.0 if self.row_weights is None else self.row_weights[index])
        return Neighborhood(
            query=query,
            distances=distances,
            indices=indices,
            labels=labels,
            points=points,
            row_weights=row_weights,
            metric=self.distance,
            tolerance=tolerance,
            classes=self.classes,
            class_weights=self.class_weights,
        )

    def compute_row_weight(self, point: Point, label: Any) -> float:
        """Return a training row's weight. Of the built-in rules, only `centers.LPC` sets one."""

        def find_nearby_labels(count: int) -> list[Any]:
            candidates = self.search.find_candidates(point, count)
            nearest = select_k_nearest(candidates, count, "keep", self.compute_tolerance(point))
            return [self.labels[index] for _, index in nearest]

        return self.plan.rule.weigh_row(label, find_nearby_labels)


def fit(plan: Plan, rows: Sequence[Sequence[Any]], labels: Sequence[Any]) -> Fitted:
    """Scale a training set, and prepare a brute-force search over it.

    A row holds numbers, strings for categories, and None for missing values. This function
    trusts its input. The estimators in model/ validate theirs, and add faster searches.
    """
    weights, radius = plan.feature_weights, plan.radius
    if isinstance(weights, str) or isinstance(radius, str) or plan.metric.needs_whitening:
        raise KNNError(
            "learned feature_weights, a percentile radius and the mahalanobis metric are outside"
            " the core. Use KNNClassifier or KNNRegressor"
        )
    scales = [fit_scale(column, plan.normalize) for column in zip(*rows)]
    points = [scale_row(row, scales) for row in rows]
    distance = plan.metric.bind_weights(weights)
    fitted = Fitted(
        plan=plan,
        scales=scales,
        points=points,
        labels=labels,
        classes=sort_labels(labels),
        class_weights=compute_class_weights(plan.class_weights, Counter(labels)),
        distance=distance,
        radius=inf if radius is None else radius,
        search=HeapSearch(points, distance),
        class_search=PerClassSearch(points, labels, partial(HeapSearch, distance=distance)),
    )
    if plan.rule.weighs_rows:
        fitted.row_weights = list(map(fitted.compute_row_weight, points, labels))
    return fitted
