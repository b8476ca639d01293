"""Queries between calls to `add`, without refitting the scaling each time.

An added row changes every feature's scale a little, and so moves every point. But running sums
give the new scales at once, and no distance changes by more than a known factor. So the old
index still supplies the candidates, and only those are scaled and measured again.

This supports the Minkowski metrics, without imputation, per-class rules or learned parameters.
Anything else is refitted, and so is a model whose scales have drifted far.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import inf, sqrt
from typing import Any

from ..metrics import Point
from ..normalize import Scale, scale_row
from ..search.heap import Candidates, compute_tie_limit
from .fitting import FittedModel
from .learned import learns_beyond_scaling

MAX_DRIFT = 1.25  # the factor by which a divisor may change before a refit pays
MAX_GROWTH = 2  # the factor by which the row count may; the tolerance of ties depends on it
ROUNDING_MARGIN = 1 + 1e-7


def supports_running_scales(fitted: FittedModel) -> bool:
    plan = fitted.plan
    return bool(
        plan.normalize
        and plan.metric.power
        and plan.search != "heap"
        and not plan.rule.per_class
        and not plan.rule.weighs_rows
        and not learns_beyond_scaling(plan)
        and not fitted.dataset.schema.fills_missing
    )


class RunningScale:
    """What `fit_scale` would return for a numeric column, as values are appended to it."""

    def __init__(self, values: Sequence[float], method: str | None, scale: Scale) -> None:
        self.method = method
        self.initial = scale
        self.count = len(values)
        self.minimum, self.maximum = min(values), max(values)
        # Sums of deviations from the initial mean stay small, and so keep their precision.
        self.deviation_sum = 0.0
        self.square_sum = self.count * scale.divisor**2 if scale.divisor < inf else 0.0

    def append(self, value: float) -> None:
        deviation = value - self.initial.offset
        self.count += 1
        self.deviation_sum += deviation
        self.square_sum += deviation * deviation
        self.minimum, self.maximum = min(self.minimum, value), max(self.maximum, value)

    def compute_scale(self) -> Scale:
        """Return the current offset and divisor. The fill is not kept up to date."""
        if self.minimum == self.maximum:
            return self.initial
        if self.method == "minmax":
            return Scale(self.minimum, self.maximum - self.minimum, self.initial.fill)
        shift = self.deviation_sum / self.count
        variance = max(self.square_sum / self.count - shift * shift, 0.0)
        return Scale(self.initial.offset + shift, sqrt(variance), self.initial.fill)


class RescaledPoints(dict[int, Point]):
    """The training points under new scales, by index. Each is computed when it is first read."""

    def __init__(self, fitted: FittedModel, scales: Sequence[Scale]) -> None:
        self.dataset = fitted.dataset
        self.scales = scales

    def __missing__(self, index: int) -> Point:
        point = self[index] = scale_row(self.dataset[index], self.scales)
        return point


class RescaledSearch:
    """Searches the points under new scales, through the index of `fitted`, which has the old."""

    def __init__(self, fitted: FittedModel, points: RescaledPoints, max_ratio: float) -> None:
        self.fitted = fitted
        self.points = points
        self.max_ratio = max_ratio  # old distance <= max_ratio * new distance

    def convert_query(self, query: Point) -> Point:
        """Return the query under the old scales."""
        converted = []
        for value, new, old in zip(query, self.points.scales, self.fitted.scales):
            if new is not old:
                value = (value * new.divisor + (new.offset - old.offset)) / old.divisor
            converted.append(value)
        return tuple(converted)

    def remeasure(self, query: Point, candidates: Candidates) -> Candidates:
        """Return the same candidates, with their distances under the new scales."""
        distance = self.fitted.backend.distance
        return [(distance(query, self.points[index]), index) for _, index in candidates]

    def find_within(self, query: Any, radius: float) -> Candidates:
        tolerance = self.fitted.rounding.max_tolerance
        limit = compute_tie_limit(radius, tolerance)
        old_radius = limit * self.max_ratio * ROUNDING_MARGIN + tolerance
        candidates = self.fitted.search.find_within(self.convert_query(query), old_radius)
        return [pair for pair in self.remeasure(query, candidates) if pair[0] <= limit]

    def find_candidates(self, query: Any, k: int) -> Candidates:
        # Any k rows give an upper bound on the k-th distance, and the old neighbors a close one.
        old_neighbors = sorted(self.fitted.search.find_candidates(self.convert_query(query), k))
        upper_bound, _ = max(self.remeasure(query, old_neighbors[:k]))
        return self.find_within(query, upper_bound)


class RunningScales:
    """The running scale of each numeric feature of a model, from its last full fit on."""

    def __init__(self, fitted: FittedModel) -> None:
        self.initial_row_count = len(fitted.points)
        self.by_feature = {
            index: RunningScale(column[: self.initial_row_count], fitted.plan.normalize, scale)
            for index, (column, scale) in enumerate(zip(fitted.dataset.columns, fitted.scales))
            if not isinstance(scale.fill, str)
        }

    def append(self, row: Sequence[Any]) -> None:
        for index, running_scale in self.by_feature.items():
            running_scale.append(row[index])

    def build_view(self, fitted: FittedModel) -> FittedModel | None:
        """Return `fitted` under the current scales, or None if it needs a refit.

        The view serves predictions only, since its `points` can be indexed but not iterated.
        """
        if len(fitted.dataset) > MAX_GROWTH * self.initial_row_count:
            return None
        scales, max_ratio = list(fitted.scales), 1.0
        for index, running_scale in self.by_feature.items():
            old, new = scales[index], running_scale.compute_scale()
            if new is not old:
                ratio = new.divisor / old.divisor
                if not 1 / MAX_DRIFT <= ratio <= MAX_DRIFT:
                    return None
                scales[index], max_ratio = new, max(max_ratio, ratio)
        points: Any = RescaledPoints(fitted, scales)
        search = RescaledSearch(fitted, points, max_ratio)
        return replace(fitted, scales=scales, points=points, search=search, offsets=())
