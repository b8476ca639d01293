"""Permutation importance: how much the loss rises when a feature's value is another row's."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from math import log, sqrt
from random import Random
from typing import Any

from ..errors import KNNError
from ..model.base import Model
from ..model.fitting import FittedModel, fit_dataset
from ..normalize import mean, zscore
from ..verdict import Prediction
from .folds import CrossValidator
from .incremental.permutation import DistanceUpdater, supports_distance_updates

QUERY_BUDGET = 8000  # for all the features together, within these limits for each:
MIN_FEATURE_QUERIES = 100
MAX_FEATURE_QUERIES = 400
DISCOUNT = 1.5  # standard errors, subtracted from each importance

# Predicts for a test row, with one feature's value taken from the training row at an index.
type PermutedPredictor = Callable[[int, int], Prediction]


def compute_row_loss(prediction: Prediction, label: Any, regress: bool) -> float | None:
    """Return the squared error, or None if a regressor abstains; or 1 - P(label).

    A probability responds to smaller changes than the predicted class does.
    """
    if not regress:
        return 1 - prediction.probabilities.get(label, 0.0)
    return None if prediction.label is None else float((prediction.label - label) ** 2)


def build_permuted_predictor(
    model: Model, fitted: FittedModel, row: Sequence[Any]
) -> PermutedPredictor:
    """The reference implementation: it predicts again from the start."""

    def predict(feature: int, source_index: int) -> Prediction:
        permuted = list(row)
        permuted[feature] = fitted.dataset.columns[feature][source_index]
        return model.predict_row(fitted, permuted)

    return predict


def measure_loss_increases(
    model: Model,
    fitted: FittedModel,
    test_rows: Sequence[tuple[Sequence[Any], Any]],
    repeats: int,
    random: Random,
) -> Iterator[tuple[Any, list[float]]]:
    """For each (row, label) with a loss, yield the label and each feature's mean loss increase."""

    def try_loss(label: Any, predict: Callable[..., Prediction], *arguments: Any) -> float | None:
        try:
            return compute_row_loss(predict(*arguments), label, model.regress)
        except KNNError:  # cosine distance is undefined for a row of zeros
            return None

    updater = None
    if supports_distance_updates(fitted):
        updater = DistanceUpdater(fitted, model.predict_from_neighborhood)
    training_indices = range(len(fitted.dataset))
    for row, label in test_rows:
        original_loss = try_loss(label, model.predict_row, fitted, row)
        if original_loss is None:
            continue
        predict = updater.prepare(row) if updater else build_permuted_predictor(model, fitted, row)
        increases = []
        for feature in range(len(row)):
            sources = random.choices(training_indices, k=repeats)
            losses = [try_loss(label, predict, feature, source) for source in sources]
            increases.append(mean([0.0 if x is None else x - original_loss for x in losses]))
        yield label, increases


def compute_permutation_importance(
    model: Model, validator: CrossValidator, per_class: bool
) -> list[float]:
    """Return each feature's mean loss increase on the test folds, less its sampling error.

    With `per_class`, every class counts equally, whatever its size.
    """
    dataset, random = model.fitted.dataset, Random(validator.seed)
    feature_count = len(dataset.columns)
    query_count = min(max(QUERY_BUDGET // feature_count, MIN_FEATURE_QUERIES), MAX_FEATURE_QUERIES)
    splits = validator.sample_test_rows(validator.splits, query_count, per_class)
    class_counts = Counter(dataset.labels[index] for split in splits for index in split.test)
    repeats = query_count // class_counts.total() or 1

    loss_increases = []  # by test row, and then by feature
    for split in splits:
        split_query_count = len(split.test) * feature_count * repeats
        fitted = fit_dataset(model.fitted.plan, dataset.take(split.train or []), split_query_count)
        test_rows = [(dataset[index], dataset.labels[index]) for index in split.test]
        for label, increases in measure_loss_increases(model, fitted, test_rows, repeats, random):
            divisor = class_counts[label] if per_class else 1
            loss_increases.append([increase / divisor for increase in increases])
    if not loss_increases or not is_significant(loss_increases):
        return [0.0] * feature_count
    return [compute_lower_bound(column, DISCOUNT) for column in zip(*loss_increases)]


def compute_lower_bound(values: Sequence[float], standard_errors: float) -> float:
    """Return the mean less that many standard errors, or 0 if that is negative.

    >>> compute_lower_bound([1.0, 5.0, 1.0, 5.0], standard_errors=1)
    2.0
    """
    average, deviation = zscore(values)
    return max(0.0, average - standard_errors * deviation / sqrt(len(values)))


def is_significant(loss_increases: list[list[float]]) -> bool:
    """Return True if any feature's mean exceeds `1 + sqrt(2 ln feature_count)` standard errors.

    The root corrects for multiple comparisons: it bounds the expected maximum of pure noise.
    """
    standard_errors = 1 + sqrt(2 * log(len(loss_increases[0])))
    return any(compute_lower_bound(column, standard_errors) for column in zip(*loss_increases))
