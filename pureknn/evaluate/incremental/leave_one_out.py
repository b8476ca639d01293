"""Leave-one-out with the predictions of a refit for each row, at the cost of one fit.

Leaving a row out changes the scaling slightly, so the full model's neighbors are not quite the
refitted model's. But the new scaling follows from the old one, and it shrinks no distance by more
than a known factor. So take extra candidates from the full model, measure them under the new
scaling, and take more until that factor proves that no other row could be nearer.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import fsum, inf, sqrt
from typing import Any, Self

from ...metrics import Point
from ...model.fitting import fit_dataset
from ...model.learned import learns_beyond_scaling
from ...model.validation import validate_query
from ...neighbors import Plan
from ...normalize import Scale, find_mode, fit_scale, mean, rescale, scale_row
from ...records import Dataset
from ...rule import Rule
from ...search.heap import Candidates, select_k_nearest
from ...search.index import compute_search_limit
from ...vote import compute_class_weights
from .lazy_list import LazyList

SHRINK_MARGIN = 1 - 1e-7  # covers the rounding error of the updated divisors


def depends_on_scaling(plan: Plan, dataset: Dataset) -> bool:
    """Return True if the points depend on the training set, through scaling or imputation."""
    return bool(plan.normalize) or any(None in column for column in dataset.columns)


def can_skip_refit(plan: Plan, dataset: Dataset) -> bool:
    """Return True if `LeaveOneOutModel` supports the plan."""
    # The effect of a new scaling on a distance is bounded only under the Minkowski metrics.
    is_bounded = plan.metric.power is not None or not depends_on_scaling(plan, dataset)
    return is_bounded and plan.search != "heap" and not learns_beyond_scaling(plan)


class FeatureStatistics:
    """The sums from which a feature's `Scale` without any one row follows in constant time."""

    def __init__(self, column: Sequence[Any], method: str | None, scale: Scale) -> None:
        self.column = column
        self.method = method
        self.scale = scale
        values = [value for value in column if value is not None]
        self.count = len(values)
        self.has_missing_values = self.count < len(column)
        self.is_categorical = isinstance(values[0], str)
        if self.is_categorical:
            counts = Counter(values)
            counts[scale.fill] -= 1
            self.reduced_mode = find_mode(counts.elements()) if self.count > 1 else scale.fill
        else:
            self.mean = mean(values)
            self.square_sum = fsum([(value - self.mean) ** 2 for value in values])
            extremes = min(values), max(values)
            self.is_constant = extremes[0] == extremes[1]
            self.unique_extremes = [value for value in extremes if values.count(value) == 1]

    def fit_scale_without(self, index: int) -> Scale:
        """Return what `fit_scale` would, if the row at `index` were left out."""
        value, count = self.column[index], self.count
        if value is None:
            return self.scale
        if self.is_categorical:
            is_mode = value == self.scale.fill
            return self.scale._replace(fill=self.reduced_mode) if is_mode else self.scale
        if value in self.unique_extremes:  # at most two rows; only these can dominate the sums
            return fit_scale([*self.column[:index], *self.column[index + 1 :]], self.method)
        if self.is_constant:
            return self.scale
        offset, divisor, _ = self.scale
        new_mean = self.mean - (value - self.mean) / (count - 1)
        if self.method == "zscore":
            square_sum = self.square_sum - (value - self.mean) ** 2 * count / (count - 1)
            offset, divisor = new_mean, sqrt(square_sum / (count - 1))
        return Scale(offset, divisor, rescale(new_mean, offset, divisor))


class LeaveOneOutModel:
    """A `SplitModel` that is fitted to every row, and adjusted by `leave_out` to exclude one.

    A distance under the new scaling is at least `shrink_factor * (old distance - shift)`.
    """

    anchors = None  # the points move with each row that is left out
    pairwise_squares = None
    tie_counter = None

    def __init__(
        self, search_plan: Plan, plans: Sequence[Plan], dataset: Dataset, query_count: int
    ) -> None:
        full_plan = replace(search_plan, rule=Rule(), k=search_plan.k and 2 * search_plan.k)
        self.full = full = fit_dataset(full_plan, dataset, query_count)
        self.views = [replace(full, plan=plan, class_weights={}) for plan in plans]
        self.class_counts = Counter(dataset.labels)
        self.features = []
        if depends_on_scaling(search_plan, dataset):
            for column, scale in zip(dataset.columns, full.scales):
                self.features.append(FeatureStatistics(column, search_plan.normalize, scale))
        self.has_missing_values = any(feature.has_missing_values for feature in self.features)
        self.excluded_index = 0
        self.points: Any = full.points
        self.shrink_factor = 1.0
        self.shift = 0.0

    def leave_out(self, index: int) -> Self:
        """Become the model of every row but the one at `index`."""
        self.excluded_index = index
        if self.features:
            self.update_scaling()
        for view in self.views:
            plan = view.plan
            view.points = self.points
            if plan.rule.weighs_rows:
                row_weights: Any = LazyList(partial(self.compute_row_weight, plan.rule))
                view.row_weights = row_weights
            if plan.class_weights:
                counts = self.class_counts - Counter([self.full.labels[index]])
                view.class_weights = compute_class_weights(plan.class_weights, counts)
        return self

    def update_scaling(self) -> None:
        """Set `points`, `shrink_factor` and `shift` for the scaling without the excluded row."""
        scales = [feature.fit_scale_without(self.excluded_index) for feature in self.features]
        dataset = self.full.dataset
        self.points = LazyList(lambda index: scale_row(dataset[index], scales))
        ratios = [
            old.divisor / new.divisor * SHRINK_MARGIN
            for old, new in zip(self.full.scales, scales)
            if old.divisor < inf
        ]
        self.shrink_factor = min([1.0, *ratios])
        if self.has_missing_values:
            self.shift = self.measure_imputation_shift(scales)

    def measure_imputation_shift(self, scales: list[Scale]) -> float:
        """Return how far the new imputed values are from the old ones, under the old scaling."""
        old_fills = [scale.fill for scale in self.full.scales]
        new_fills = list(old_fills)
        for position, (feature, (offset, divisor, fill)) in enumerate(zip(self.features, scales)):
            if feature.has_missing_values and divisor < inf:
                unscaled_fill = fill if feature.is_categorical else fill * divisor + offset
                (new_fills[position],) = scale_row([unscaled_fill], [feature.scale])
        return self.full.backend.distance(old_fills, new_fills)

    def scale(self, row: Sequence[Any]) -> Point:
        """Return the point of the excluded row, which `row` must be."""
        query: Point = self.points[self.excluded_index]
        validate_query(self.full.plan.metric, self.full.backend.distance, query, self.points[0])
        return query

    def find_candidate_lists(
        self, query: Point, k: int | None, per_class: bool
    ) -> list[Candidates]:
        if k is None:
            candidate_lists = [self.find_within_radius(query)]
        else:
            candidate_lists = self.search_around(self.excluded_index, k, per_class)
        return self.full.apply_radius(query, candidate_lists)

    def remeasure(self, query: Point, candidates: Candidates) -> Candidates:
        """Measure the full model's candidates under the new scaling, without the excluded row."""
        distance, points, excluded = self.full.backend.distance, self.points, self.excluded_index
        return sorted([(distance(query, points[i]), i) for _, i in candidates if i != excluded])

    def search_around(self, index: int, k: int, per_class: bool) -> list[Candidates]:
        """Return the candidate lists of the training row at `index`, under the new scaling."""
        full, query = self.full, self.points[index]
        search_k = k + k // 4 + 4  # this many extra candidates are nearly always enough
        while True:
            candidate_lists = []
            for old_candidates in full.find_candidate_lists(
                full.points[index], search_k, per_class
            ):
                candidates = self.remeasure(query, old_candidates)
                if len(old_candidates) >= search_k:  # otherwise they are all of the rows
                    old_distance, _ = sorted(old_candidates)[search_k - 1]
                    min_unlisted_distance = self.shrink_factor * (old_distance - self.shift)
                    limit = compute_search_limit(candidates[k - 1][0], full.rounding.max_tolerance)
                    if min_unlisted_distance <= limit:
                        search_k = 2 * len(old_candidates)
                        break
                candidate_lists.append(candidates)
            else:
                return candidate_lists

    def find_within_radius(self, query: Point) -> Candidates:
        """Return a superset of the rows that are within the radius under the new scaling."""
        full = self.full
        radius = compute_search_limit(full.radius, full.rounding.max_tolerance)
        old_radius = radius / self.shrink_factor + self.shift if self.shrink_factor else inf
        old_candidates = full.search.find_within(full.points[self.excluded_index], old_radius)
        return self.remeasure(query, old_candidates)

    def compute_row_weight(self, rule: Rule, index: int) -> float:
        """Return the weight that `rule` gives to a training row, without the excluded row."""
        labels = self.full.labels

        def find_nearby_labels(count: int) -> list[Any]:
            (candidates,) = self.search_around(index, count, per_class=False)
            tolerance = self.full.compute_tolerance(self.points[index])
            return [labels[i] for _, i in select_k_nearest(candidates, count, "keep", tolerance)]

        return rule.weigh_row(labels[index], find_nearby_labels)
