"""The precision and recall of a binary classifier at several decision thresholds.

Predicting the positive class when its probability p exceeds t is the same as giving it the class
weight w = (1 - t) / t, because w p > 1 - p exactly when p > t.
"""

from math import isclose
from typing import Any, NamedTuple

from .predictions import FoldPredictions

THRESHOLDS = (0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7)
TIE_AVOIDANCE_FACTOR = 1.01


class Threshold(NamedTuple):
    threshold: float
    class_weight: float  # of the positive class, which applies this threshold
    precision: float
    recall: float


def compute_thresholds(predictions: FoldPredictions, positive_class: Any) -> list[Threshold]:
    """Return a row for each of THRESHOLDS that selects some rows, and not the same as the next."""
    probabilities = [row.get(positive_class, 0.0) for row in predictions.probabilities]
    distinct_probabilities = set(probabilities)
    positive_count = predictions.y_true.count(positive_class)
    rows_by_selected_count = {}
    for nominal_threshold in THRESHOLDS:
        class_weight = find_class_weight(nominal_threshold, distinct_probabilities)
        threshold = 1 / (1 + class_weight)
        pairs = zip(predictions.y_true, probabilities, strict=True)
        selected = [label for label, probability in pairs if probability > threshold]
        if selected:
            true_positives = selected.count(positive_class)
            rows_by_selected_count[len(selected)] = Threshold(
                threshold=threshold,
                class_weight=class_weight,
                precision=true_positives / len(selected),
                recall=true_positives / positive_count,
            )
    return list(rows_by_selected_count.values())


def find_class_weight(threshold: float, probabilities: set[float]) -> float:
    """Return the threshold's class weight to three digits, raised until no probability ties.

    A tied vote goes to the nearest neighbor, which no threshold can express.

    >>> find_class_weight(0.2, {0.5}), find_class_weight(0.2, {0.2})
    (4.0, 4.04)
    """
    weight = float(f"{(1 - threshold) / threshold:.3g}")
    while any(isclose(weight * p, 1 - p, rel_tol=1e-6) for p in probabilities):
        weight = float(f"{weight * TIE_AVOIDANCE_FACTOR:.3g}")
    return weight
