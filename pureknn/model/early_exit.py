"""An optimized `classify` for when only the label is needed.

The neighbors are some of the candidates. If one class wins whichever of them those are, the
ties need no resolving and the classes no scoring. That holds for most queries:

    any built-in rule    every candidate has the same class
    the majority vote    the other classes cannot fill half of the k neighbors

Any other query goes through the reference steps.
"""

from collections.abc import Sequence
from typing import Any

from ..classifier import classify_neighborhood
from ..neighbors import Fitted, Plan
from .planning import can_cache_predictions

MAX_K = 50  # counting labels takes up to k^2 / 2 steps


def supports_early_exit(plan: Plan) -> bool:
    has_one_list = plan.k is not None and plan.k <= MAX_K and not plan.rule.per_class
    return has_one_list and plan.radius is None and can_cache_predictions(plan)


def classify_with_early_exit(fitted: Fitted, row: Sequence[Any]) -> Any:
    """Return `classify(fitted, row).label`, for a plan that `supports_early_exit`."""
    plan, all_labels = fitted.plan, fitted.labels
    k = plan.k or 0
    query = fitted.scale(row)
    candidates = fitted.search.find_candidates(query, k)
    labels = [all_labels[index] for _, index in candidates]

    # How many candidates may have other classes than the winner's?
    is_majority = plan.rule.name == "majority" and not plan.min_share and not plan.class_weights
    max_other_count = (k - 1) // 2 if is_majority else 0
    for label in labels[: max_other_count + 1]:  # a winner must be one of these
        if len(labels) - labels.count(label) <= max_other_count:
            return label
    return classify_neighborhood(plan, fitted.keep_nearest(query, [candidates])).label
