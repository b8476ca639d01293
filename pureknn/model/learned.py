"""What a fit learns besides the scaling, when a parameter asks for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import ceil
from typing import Any

from ..errors import KNNError, Option
from ..metric_learning import learn_feature_weights
from ..metrics import Point, Weights, compute_axis_factor
from ..neighbors import Plan
from ..normalize import Scale
from ..records import Dataset
from ..records.rounding_error import RoundingBound
from ..search.heap import TOLERANCE, Search
from ..whitening import Whitening, fit_whitening


@dataclass(frozen=True, kw_only=True)
class LearnedState:
    """Results that a saved or reduced model keeps. A fit computes whichever are omitted."""

    scales: Sequence[Scale] = ()
    feature_weights: Weights = ()
    whitening: Whitening | None = None
    radius: float | None = None


def learns_beyond_scaling(plan: Plan) -> bool:
    """Return True if the metric, feature weights or radius depend on the training set."""
    return (
        plan.metric.needs_whitening
        or isinstance(plan.feature_weights, str)
        or isinstance(plan.radius, str)
    )


def fit_feature_weights(plan: Plan, points: Sequence[Point], labels: Sequence[Any]) -> Weights:
    """Return the plan's feature weights, learning them if it says "learn"."""
    if isinstance(plan.feature_weights, str):
        return learn_feature_weights(points, labels, plan.regress, plan.metric.power or 2)
    return plan.feature_weights


def fit_optional_whitening(
    plan: Plan, points: Sequence[Point], labels: Sequence[Any]
) -> Whitening | None:
    """Return the transform of the Mahalanobis metric, or None under any other metric."""
    if not plan.metric.needs_whitening:
        return None
    return fit_whitening(points, None if plan.regress else labels)


def fit_percentile_radius(
    percentile: str, points: Sequence[Point], search: Search, are_hashable: bool
) -> float:
    """For "95%", return the distance within which 95% of the points have another point."""
    if len(points) < 2:
        raise KNNError(Option("radius", percentile), " needs at least two rows. Give a distance")

    def measure_to_nearest(point: Point) -> float:
        distance, _ = sorted(search.find_candidates(point, 2))[1]  # the first is the point itself
        return distance

    measure = cache(measure_to_nearest) if are_hashable else measure_to_nearest
    distances = sorted(map(measure, points))
    fraction = float(percentile.removesuffix("%")) / 100
    return distances[ceil(fraction * len(distances) * (1 - TOLERANCE)) - 1]


def fit_rounding_bound(plan: Plan, dataset: Dataset, learned: LearnedState) -> RoundingBound:
    """Bound the rounding error of distances. It is known only for the Minkowski metrics."""
    factors = []  # by which the metric multiplies each feature's difference
    if plan.metric.power:
        gain = 1 / min(row[-1] for row in learned.whitening.factor) if learned.whitening else 1.0
        for weight in learned.feature_weights or [1.0] * len(learned.scales):
            factors.append(gain * compute_axis_factor(weight, plan.metric.power))
    epsilons = [column_format.epsilon for column_format in dataset.schema.formats]
    is_whitened = learned.whitening is not None
    return RoundingBound(dataset.columns, learned.scales, factors, is_whitened, epsilons)
