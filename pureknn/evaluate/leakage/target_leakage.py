"""Detects features that encode the label, and ids that were assigned in label order."""

from collections import Counter
from collections.abc import Sequence
from math import sqrt, sumprod
from operator import ge, le
from typing import Any, NamedTuple

from ...records import Dataset
from ..standardization import standardize_column
from .evidence import (
    MIN_GROUP_COUNT,
    MIN_ROW_COUNT,
    MIN_SUPPORT,
    LabelRelation,
    are_integers,
)

PREVIEW_SIZE = 32  # the first values of a feature, which rule out most features cheaply
MAX_COPY_ERROR = 0.01  # the proportion of rows that may contradict an encoding of the label
MIN_COPY_CORRELATION = 1 - 1e-6
MIN_DISTINCT_ID_FRACTION = 0.95
MIN_ROW_NUMBER_DENSITY = 0.85  # of the integers between the first and the last
MIN_ROW_NUMBER_AGREEMENT = 0.25


def find_label_copies(relation: LabelRelation, features: list[int]) -> set[int]:
    """Return the features that encode the label, alone or together."""
    dataset = relation.dataset
    if relation.regress:
        return {feature for feature in features if is_target_copy(dataset, feature)}
    if len(dataset) - max(relation.class_counts.values()) < MIN_SUPPORT:
        return set()
    copies = {feature for feature in features if is_class_copy(relation, feature)}
    return copies.union(find_class_indicators(dataset, features))


def is_target_copy(dataset: Dataset, feature: int) -> bool:
    """Return True if the feature is the regression target, perhaps in other units."""
    if feature in dataset.schema.categorical_indices:
        return False
    for size in (PREVIEW_SIZE, len(dataset)):
        pairs = zip(dataset.columns[feature][:size], dataset.labels, strict=False)
        present = [(value, target) for value, target in pairs if value is not None]
        correlation = compute_correlation(present)
        if correlation is not None and abs(correlation) < MIN_COPY_CORRELATION:
            return False
    return correlation is not None and len(present) >= MIN_ROW_COUNT


def compute_correlation(pairs: list[tuple[float, float]]) -> float | None:
    """Return Pearson's correlation, or None if either variable is constant."""
    if not pairs:
        return None
    xs, ys = (standardize_column(values) for values in zip(*pairs, strict=True))
    if not any(xs) or not any(ys):
        return None
    return float(sumprod(xs, ys)) / len(pairs)


def is_class_copy(relation: LabelRelation, feature: int) -> bool:
    """Return True if the feature has one value for each class, or is a few subclasses."""
    dataset = relation.dataset
    max_value_count = len(relation.class_counts)
    if feature in dataset.schema.categorical_indices:
        max_value_count = max(max_value_count, MIN_GROUP_COUNT - 1)
    label_by_value: dict[Any, Any] = {}
    present_count = 0
    for value, label in zip(dataset.columns[feature], dataset.labels, strict=True):
        if value is None:
            continue
        present_count += 1
        if label_by_value.setdefault(value, label) != label:
            return False
        if len(label_by_value) > max_value_count:
            return False
    min_present_count = max(MIN_ROW_COUNT, 2 * len(label_by_value))
    return present_count >= min_present_count and len(set(label_by_value.values())) > 1


class Indicator(NamedTuple):
    """A binary feature, one of whose values occurs only in one class."""

    feature: int
    label: Any
    rows: set[int]  # that have the value


def find_class_indicators(dataset: Dataset, features: list[int]) -> list[int]:
    """Return the binary features that together are a one-hot encoding of the label, if any.

    Each marks rows of one class, no two mark the same row, and the unmarked rows have one class.
    So `is_a` and `is_b` reveal both the label `kind` and the label `is_c`.
    """
    indicators = []
    for feature in features:
        column = dataset.columns[feature]
        if len(set(column[:PREVIEW_SIZE])) > 2 or len(set(column)) != 2:
            continue
        combinations = set(zip(column, dataset.labels, strict=True))
        class_counts = Counter(value for value, _ in combinations)
        for value, label in combinations:
            if class_counts[value] == 1:
                marked = {index for index, other in enumerate(column) if other == value}
                indicators.append(Indicator(feature, label, marked))
    if len(indicators) * MIN_SUPPORT > len(dataset):  # so many rare ones could fit by chance
        indicators = [indicator for indicator in indicators if len(indicator.rows) >= MIN_SUPPORT]
    if not indicators:
        return []

    unmarked = set(range(len(dataset)))
    selected = []
    for feature, label, marked in sorted(indicators, key=lambda indicator: -len(indicator.rows)):
        if marked <= unmarked:
            unmarked -= marked
            selected.append((feature, label))
    if not unmarked:
        return [feature for feature, _ in selected]
    [(remaining_class, count)] = Counter(dataset.labels[i] for i in unmarked).most_common(1)
    if len(unmarked) - count > MAX_COPY_ERROR * (len(dataset) - len(unmarked)):
        return []
    return [feature for feature, label in selected if label != remaining_class]


def is_monotonic(values: Sequence[float]) -> bool:
    return all(map(le, values, values[1:])) or all(map(ge, values, values[1:]))


def looks_like_ids(values: Sequence[float]) -> bool:
    """Return True if the values follow the row order, or are nearly all distinct integers."""
    if is_monotonic(values):
        return True
    return are_integers(values) and len(set(values)) >= MIN_DISTINCT_ID_FRACTION * len(values)


def is_revealing_id(relation: LabelRelation, feature: int) -> bool:
    """Return True if a numeric feature looks like an id or a timestamp, and predicts the label.

    A table may be sorted by a real feature, so the label must be nearly sorted along it. Row
    numbers, which are consecutive integers, need only predict it significantly.
    """
    column = relation.dataset.columns[feature]
    if feature in relation.dataset.schema.categorical_indices:
        return False
    preview = [value for value in column[:PREVIEW_SIZE] if value is not None]
    if not is_monotonic(preview) and not are_integers(preview):
        return False
    distinct = set(column) - {None}
    if len(distinct) < MIN_ROW_COUNT:
        return False
    values = [column[index] for index in sorted(relation.indices) if column[index] is not None]
    if not looks_like_ids(values):
        return False
    _, pairs = relation.list_adjacent_pairs(feature)
    if relation.are_labels_sorted(pairs):
        return True
    span = max(distinct) - min(distinct) + 1
    if not are_integers(distinct) or len(distinct) < MIN_ROW_NUMBER_DENSITY * max(
        span, len(values)
    ):
        return False
    three_standard_errors = 3 / sqrt(len(pairs))
    return relation.compute_agreement(pairs) > max(MIN_ROW_NUMBER_AGREEMENT, three_standard_errors)
