"""Builds the core's `Fitted` from validated inputs, adding learned transforms and an index."""

from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from math import inf
from operator import sub, truediv
from typing import Any

from ..metrics import Distance, Metric, Point, Weights
from ..neighbors import Fitted, Plan
from ..normalize import Scale, fit_scale, scale_row
from ..records import ColumnType, Dataset
from ..records.rounding_error import RoundingBound
from ..search.backends import (
    Backend,
    LazySearch,
    find_tied_candidates,
    search_batch,
    select_backend,
)
from ..search.heap import Candidates, select_k_nearest
from ..vote import compute_class_weights
from ..whitening import Whitening, whiten
from .early_exit import supports_early_exit
from .learned import (
    LearnedState,
    fit_feature_weights,
    fit_optional_whitening,
    fit_percentile_radius,
    fit_rounding_bound,
)
from .validation import validate_points, validate_query

NOTHING_LEARNED = LearnedState()


@dataclass(kw_only=True, eq=False, repr=False)
class FittedModel(Fitted):
    """A `Fitted`, with what evaluation, explanation, storage and export need besides."""

    dataset: Dataset
    unreduced_dataset: Dataset  # the same, unless reduce.py has removed rows
    are_scales_from_dataset: bool  # False if they were saved, or kept from before a reduction
    feature_weights: Weights  # given or learned
    whitening: Whitening | None
    rounding: RoundingBound
    backend: Backend
    supports_early_exit: bool  # see early_exit.py
    query_count: float  # how many queries are expected, which decides whether an index pays
    # The scales again, by field, if `scale` may skip the reference and its `transform`.
    offsets: Sequence[float] = ()
    divisors: Sequence[float] = ()

    def scale(self, row: Sequence[Any]) -> Point:
        """Step 1, with the loop in C if the row is an array, which validation makes of floats."""
        if self.offsets and type(row) is array:
            return tuple(map(truediv, map(sub, row, self.offsets), self.divisors))
        return super().scale(row)

    def find_nearest(
        self, query: Point, k: int, ties: str, excluded_index: int | None = None
    ) -> Candidates:
        """Return the k nearest rows of any class, ignoring the radius."""
        if excluded_index is None:
            candidates = find_tied_candidates(self.search, query, k, ties)
        else:
            candidates = find_tied_candidates(self.search, query, k + 1, ties)
            candidates = [pair for pair in candidates if pair[1] != excluded_index]
        return select_k_nearest(candidates, k, ties, self.compute_tolerance(query))

    def find_row_neighbors(self, index: int, k: int) -> Candidates:
        """Return a training row's k nearest other rows, which include its duplicates."""
        return self.find_nearest(self.points[index], k, self.plan.ties, excluded_index=index)

    def iterate_row_neighbors(
        self, rows: Sequence[int], k: int
    ) -> Iterator[tuple[int, Candidates]]:
        """Yield each of the `rows` with its `find_row_neighbors`, in the order that is fastest."""
        queries, ties = [self.points[row] for row in rows], self.plan.ties
        for index, candidates in search_batch(self.search, queries, k + 1, ties):
            row = rows[index]
            others = [pair for pair in candidates if pair[1] != row]
            yield row, select_k_nearest(others, k, ties, self.compute_tolerance(queries[index]))

    def compute_row_weights(self) -> list[float] | None:
        """Return the rule's weight for each training row, or None if it has no row weights."""
        if not self.plan.rule.weighs_rows:
            return None
        # Duplicate rows have equal weights. Only feature vectors are certain to be hashable.
        compute = cache(self.compute_row_weight) if self.scales else self.compute_row_weight
        return list(map(compute, self.points, self.labels))


def transform_query(
    metric: Metric,
    distance: Distance,
    whitening: Whitening | None,
    training_point: Point,
    query: Point,
) -> Point:
    """Whiten a scaled query if the metric needs that, and check that it can be measured."""
    if whitening:
        query = whiten(query, whitening)
    validate_query(metric, distance, query, training_point)
    return query


def uses_class_search(plan: Plan) -> bool:
    """Return True if predictions query `Fitted.class_search`, and not `Fitted.search`."""
    return plan.rule.per_class and plan.k is not None


def build_searches(
    backend: Backend, plan: Plan, points: Sequence[Point], dataset: Dataset, query_count: float
) -> tuple[LazySearch, LazySearch]:
    """Return the overall and the per-class search. Each is built when it is first used."""
    overall = partial(backend.build_search, points, plan.k, query_count)
    per_class = partial(backend.build_class_search, points, dataset.labels, plan.k, query_count)
    return LazySearch(overall), LazySearch(per_class)


def fit_scales(dataset: Dataset, method: str | None) -> list[Scale]:
    """Fit each feature's scale. An indicator's missing value means absent, not the mode."""
    scales = [fit_scale(column, method) for column in dataset.columns]
    for index in dataset.schema.find_indices(ColumnType.INDICATOR):
        scales[index] = scales[index]._replace(fill="")
    return scales


def fit_dataset(
    plan: Plan, dataset: Dataset, query_count: float = inf, learned: LearnedState = NOTHING_LEARNED
) -> FittedModel:
    """Fit a validated dataset. It follows `neighbors.fit`, and reuses what `learned` holds."""
    labels = dataset.labels
    scales = learned.scales or fit_scales(dataset, plan.normalize)
    points = [scale_row(row, scales) for row in dataset]
    validate_points(plan.metric, points)
    feature_weights = learned.feature_weights or fit_feature_weights(plan, points, labels)
    whitening = learned.whitening or fit_optional_whitening(plan, points, labels)
    if whitening:
        points = [whiten(point, whitening) for point in points]

    state = LearnedState(scales=scales, feature_weights=feature_weights, whitening=whitening)
    rounding = fit_rounding_bound(plan, dataset, state)
    backend = select_backend(
        plan.search, plan.metric, feature_weights, points[0], rounding.max_tolerance
    )
    if plan.rule.weighs_rows or isinstance(plan.radius, str):
        query_count += len(dataset)  # the fit itself searches around every row
    search, class_search = build_searches(backend, plan, points, dataset, query_count)

    radius = plan.radius if learned.radius is None else learned.radius
    if isinstance(radius, str):
        radius = fit_percentile_radius(radius, points, search, are_hashable=bool(scales))

    # Build the search that predictions use now, so that the first query does not wait for it.
    is_per_class = uses_class_search(plan)
    fitted = FittedModel(
        plan=plan,
        scales=scales,
        points=points,
        labels=labels,
        classes=[] if plan.regress else dataset.classes,
        class_weights=compute_class_weights(plan.class_weights, Counter(labels)),
        distance=backend.centroid_distance,
        radius=inf if radius is None else radius,
        search=search if is_per_class else search.index,
        class_search=class_search.index if is_per_class else class_search,
        transform=partial(transform_query, plan.metric, backend.distance, whitening, points[0]),
        tolerance=rounding.compute_tolerance,
        dataset=dataset,
        unreduced_dataset=dataset,
        are_scales_from_dataset=not learned.scales,
        feature_weights=feature_weights,
        whitening=whitening,
        rounding=rounding,
        backend=backend,
        supports_early_exit=supports_early_exit(plan),
        query_count=query_count,
    )
    # Unweighted, no such array's distances can overflow, so it needs no further validation.
    if backend.kernel and not feature_weights and not whitening:
        fitted.offsets, fitted.divisors, _ = zip(*scales)
    fitted.row_weights = fitted.compute_row_weights()
    return fitted
