"""Scores the predictions for an input file that has true labels."""

from collections import Counter
from collections.abc import Sequence
from math import sqrt
from typing import Any

from ..errors import KNNError, Option
from ..evaluate.results import Evaluation, evaluate_predictions
from ..formatting import format_count
from ..model.base import Model
from ..records.labels import validate_true_labels
from ..rule import Scores
from .arguments import format_option
from .output import print_to_stderr
from .queries import QueryBatch

MAX_CHANCE_Z_SCORE = 3  # more training rows than this are not chance duplicates


def validate_batch_labels(batch: QueryBatch, model: Model, allow_unusual: bool) -> None:
    """Reject true labels that are encoded unlike the classes, or discard them if allowed."""
    if model.regress or not batch.labels:
        return
    try:
        validate_true_labels(batch.labels, model.fitted.classes)
    except KNNError as error:
        if not allow_unusual:
            remedy = ", or predict without a score by adding ", Option("allow_unusual")
            raise KNNError(f"{batch.source_name}: ", error, *remedy) from None
        print_to_stderr(f"{batch.source_name}: there is no score, because {error}")
        batch.labels = None


def score_batch(
    batch: QueryBatch, model: Model, predictions: Sequence[Any], probabilities: Sequence[Scores]
) -> dict[str, Any]:
    """Print the evaluation of the labeled rows that are new to the model, and return its fields."""
    labels = batch.labels or []
    indices = [index for index, label in enumerate(labels) if label is not None]
    if not indices:
        return {}
    seen_indices, are_leaked = find_training_rows(batch, indices, model)
    counts = {"labeled_rows": len(indices), "rows_in_model": len(seen_indices)}
    title = f"{batch.source_name}: {format_count(len(indices), 'row')} with a label"
    if are_leaked:
        indices = [index for index in indices if index not in seen_indices]
        title += f", {len(seen_indices)} of them in the training set"
        if not indices:
            print_to_stderr(f"{title}, so there is no score. `pureknn evaluate` estimates one")
            return {"rmse" if model.regress else "accuracy": None} | counts
        title += f"; the scores are for the other {len(indices)}"
    elif seen_indices:
        title += f", {len(seen_indices)} of them in the training set, which repeats rows as often"

    y_pred = [predictions[index] for index in indices]
    if model.regress and y_pred.count(None) == len(y_pred):
        print_to_stderr(f"{title}; the model abstained on all, so there is no RMSE")
        return {"coverage": 0.0} | counts
    result = evaluate_predictions(
        title,
        [labels[index] for index in indices],
        y_pred,
        None if model.regress else [probabilities[index] for index in indices],
        model.regress,
    )
    if isinstance(result, Evaluation):
        result.supports_class_weights = model.fitted.plan.rule.supports_class_weights
    for line in str(result.report(format_option)).split("\n"):
        print_to_stderr(line)
    return result.as_dict() | counts


def find_training_rows(
    batch: QueryBatch, indices: Sequence[int], model: Model
) -> tuple[set[int], bool]:
    """Return the `indices` whose features and label are a training row's, and whether they leaked.

    If the features have few values, new rows equal training rows by chance, and excluding them
    would bias the score. The training set's own fraction of duplicates estimates that chance.
    """
    assert batch.labels is not None
    dataset = model.fitted.dataset
    counts = Counter(zip(dataset, dataset.labels, strict=True))
    seen_indices = set()
    for index in indices:
        try:
            row = tuple(dataset.schema.validate_row(batch.rows[index]))
        except KNNError:  # the row has no prediction, and its warning says why
            continue
        if (row, batch.labels[index]) in counts:
            seen_indices.add(index)
    chance = sum(count for count in counts.values() if count > 1) / len(dataset)
    expected_count = chance * len(indices)
    standard_deviation = sqrt(expected_count * (1 - chance))
    is_significant = len(seen_indices) > expected_count + MAX_CHANCE_Z_SCORE * standard_deviation
    is_whole_training_set = len(seen_indices) == len(indices) == len(dataset)
    return seen_indices, is_significant or is_whole_training_set
