"""A 95% confidence interval for a score, from a seeded bootstrap over the test rows."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from math import exp, sqrt
from random import Random
from typing import Any

from ..normalize import zscore
from ..search.heap import group_by_label
from .predictions import FoldPredictions

type Interval = tuple[float, float]

NORMAL_QUANTILE = 1.96  # at 97.5%
# Cross-validation's predictions are correlated, as rows are each other's neighbors. The
# bootstrap treats them as independent, and so underestimates the standard error.
CORRELATION_FACTOR = 1.1
RESAMPLE_COUNT = 200
# A larger test set is resampled at about this size, and the standard error is rescaled.
RESAMPLE_ROW_COUNT = 1000
MIN_RESAMPLE_UNIT_COUNT = 20
MIN_RESAMPLE_CLASS_SIZE = 20
PER_CLASS_SCORES = ("balanced_accuracy", "f1", "auc")


def compute_confidence_interval(
    predictions: FoldPredictions, score_name: str, units: Sequence[Any], seed: int
) -> Interval | None:
    """Return a 95% interval for the true score, or None with fewer than two sampling units.

    `units` has each prediction's group, or else its row. A unit is resampled as a whole.
    """
    positions = range(len(units))
    if score_name == "rmse":
        scored = [position for position in positions if predictions.y_pred[position] is not None]
    else:
        scored = list(positions)
    clusters = list(group_by_label([units[position] for position in scored], scored).values())
    if len(clusters) < 2:
        return None
    score = predictions.score(score_name)
    standard_error = bootstrap_standard_error(predictions, score_name, clusters, seed)
    quantile = CORRELATION_FACTOR * approximate_t_quantile(len(clusters) - 1)
    if score_name == "rmse":  # an error's distribution is skewed, so work on its logarithm
        factor = exp(quantile * standard_error / score) if score else 1.0
        return score / factor, score * factor

    is_multiclass_brier = score_name == "brier" and len(set(predictions.y_true)) > 2
    maximum = 2.0 if is_multiclass_brier else 1.0
    proportion = score / maximum
    if standard_error and 0 < proportion < 1:
        sample_size = proportion * (1 - proportion) / (standard_error / maximum) ** 2
    elif score_name in PER_CLASS_SCORES:  # a perfect score does not vary, but is still uncertain
        sample_size = min(len(clusters), compute_balanced_sample_size(predictions.y_true))
    else:
        sample_size = len(clusters)
    low, high = compute_wilson_interval(proportion, sample_size, quantile)
    return low * maximum, high * maximum


def bootstrap_standard_error(
    predictions: FoldPredictions, score_name: str, clusters: list[list[int]], seed: int
) -> float:
    """Return the standard deviation of the score over resamples of the clusters of positions.

    A resample of m of the n clusters varies sqrt(n / m) times as much as one of all n. So a
    large test set costs no more than a small one.
    """
    row_count = sum(map(len, clusters))
    fraction = RESAMPLE_ROW_COUNT / row_count
    if score_name in PER_CLASS_SCORES:
        class_sizes = Counter(predictions.y_true).values()
        if len(class_sizes) * MIN_RESAMPLE_CLASS_SIZE < RESAMPLE_ROW_COUNT:
            fraction = max(fraction, MIN_RESAMPLE_CLASS_SIZE / min(class_sizes))
    size = min(len(clusters), max(MIN_RESAMPLE_UNIT_COUNT, round(fraction * len(clusters))))
    random = Random(seed)
    scores = []
    for _ in range(RESAMPLE_COUNT):
        positions = list(chain.from_iterable(random.choices(clusters, k=size)))
        scores.append(predictions.take(positions).score(score_name))
    if min(scores) == max(scores):
        return 0.0
    _, standard_deviation = zscore(scores)
    return standard_deviation * sqrt(size / (len(clusters) - 1))


def compute_balanced_sample_size(y_true: Sequence[Any]) -> float:
    """Return the size of a balanced sample whose mean recall is as precise as this one's.

    >>> compute_balanced_sample_size("aabb"), compute_balanced_sample_size("aaaab")
    (4.0, 3.2)
    """
    class_sizes = Counter(y_true).values()
    return len(class_sizes) ** 2 / sum(1 / size for size in class_sizes)


def approximate_t_quantile(degrees_of_freedom: int) -> float:
    """Return Student's t at 97.5%, by the Cornish-Fisher expansion. A table has 2.776 and 2.042:

    >>> round(approximate_t_quantile(4), 2), round(approximate_t_quantile(30), 2)
    (2.73, 2.04)
    """
    z = NORMAL_QUANTILE
    first_order = (z**3 + z) / (4 * degrees_of_freedom)
    second_order = (5 * z**5 + 16 * z**3 + 3 * z) / (96 * degrees_of_freedom**2)
    return z + first_order + second_order


def compute_wilson_interval(proportion: float, sample_size: float, quantile: float) -> Interval:
    """Return Wilson's score interval, which stays within 0 to 1 and has a width at both ends.

    >>> [round(limit, 3) for limit in compute_wilson_interval(1.0, 100, quantile=1.96)]
    [0.963, 1.0]
    """
    prior = quantile**2 / sample_size
    midpoint = (proportion + prior / 2) / (1 + prior)
    half_width = sqrt(prior * proportion * (1 - proportion) + prior**2 / 4) / (1 + prior)
    # Rounding error must not leave the proportion outside its own interval.
    low = min(proportion, midpoint - half_width)
    high = max(proportion, midpoint + half_width)
    return max(0.0, low), min(1.0, high)
