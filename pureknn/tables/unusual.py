"""Compares a batch of queries with the training set, one feature at a time.

A few unusual values get a warning. If most of a feature's values are unusual, its units or
spellings probably differ from the training set's, and every prediction would be wrong.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from ..errors import quote, quote_list
from ..formatting import format_count, format_value
from ..model.fitting import FittedModel
from ..normalize import zscore

# New categories are expected if training had more singletons than this count and this fraction.
MAX_SINGLETON_COUNT = 10
MAX_SINGLETON_FRACTION = 0.25

MAX_Z_SCORE = 4
SMALL_SAMPLE_ALLOWANCE = 100  # divided by the training size, and added to MAX_Z_SCORE
MAGNITUDE_RATIO = 10
UNIT_RATIO = 2  # the smallest change of units that is detected; pounds to kilograms is 2.2
SPREAD_RATIO = 1.5  # the same change in the spread, allowing for sampling error
TAIL_FRACTION = 0.01
MIN_DISTINCT_QUERY_VALUES = 5  # fewer do not show a distribution
MIN_PRECISE_QUERY_VALUES = 15  # with fewer, the median may leave the training range by chance
MIN_TRAINING_VALUES = 20

MAX_MISSING_FRACTION = 0.9
SIGNIFICANCE_LEVEL = 0.01


class UnusualFeature(NamedTuple):
    """The values of one feature that are unlike the training set's."""

    row_indices: list[int]
    warning: str  # for each of those rows
    description: str  # for the batch
    remedy: str | None  # how to correct the batch, or None if its predictions are still useful


def compare_with_training_set(
    rows: Sequence[Sequence[Any]], fitted: FittedModel, expects_outliers: bool
) -> list[UnusualFeature]:
    """Return the features with unusual values in `rows`. Rows with no values are ignored.

    `expects_outliers` means that a radius will reject distant rows, so they need no remedy.
    """
    schema = fitted.dataset.schema
    row_count = sum(row.count(None) < len(row) for row in rows)
    features = []
    for index, name in enumerate(schema.names):
        if fitted.feature_weights and not fitted.feature_weights[index]:
            continue
        values = [row[index] for row in rows]
        training_values = fitted.dataset.columns[index]
        feature = check_missing_values(name, values, training_values, row_count)
        # Validation rejects an unknown ordinal value, and dates have no units.
        if feature is None and index not in schema.orders and index not in schema.date_indices:
            if index in schema.categorical_indices:
                feature = check_categories(name, values, training_values)
            else:
                has_units = not fitted.plan.metric.is_angular
                feature = check_numbers(name, values, training_values, expects_outliers, has_units)
        if feature:
            features.append(feature)
    return features


def check_missing_values(
    name: Any, values: Sequence[Any], training_values: Sequence[Any], row_count: int
) -> UnusualFeature | None:
    """Detect a feature that nearly all of `row_count` queries lack, though training had it."""
    missing_count = row_count - (len(values) - values.count(None))
    if missing_count < max(2, MAX_MISSING_FRACTION * row_count):
        return None
    training_fraction = sum(value is None for value in training_values) / len(training_values)
    if training_fraction > 0.5 or training_fraction**missing_count > SIGNIFICANCE_LEVEL:
        return None
    return UnusualFeature(
        row_indices=find_row_indices(values, {None}),
        warning=f"{name} is missing",
        description=f"{quote(name)} is missing in {missing_count} of {row_count} rows, but in"
        f" {training_fraction:.0%} of the training set",
        remedy="Supply its values, or train without it",
    )


def check_categories(
    name: Any, values: Sequence[Any], training_values: Sequence[Any]
) -> UnusualFeature | None:
    """Detect unseen categories, unless the training set shows that new ones are common."""
    counts = Counter(value for value in training_values if value is not None)
    singleton_count = list(counts.values()).count(1)
    if singleton_count > max(MAX_SINGLETON_COUNT, MAX_SINGLETON_FRACTION * counts.total()):
        return None
    row_indices = find_row_indices(values, set(values) - {None, *counts})
    if not row_indices:
        return None
    return UnusualFeature(
        row_indices=row_indices,
        warning=f"{name} is an unseen category",
        description=f"in {format_count(len(row_indices), 'row')}, {quote(name)} (such as"
        f" {quote(values[row_indices[0]])}) is an unseen category: the training set has"
        f" {quote_list(sorted(counts), 4)}",
        remedy="Use the same spellings" if is_majority(row_indices, values) else None,
    )


def check_numbers(
    name: Any,
    values: Sequence[Any],
    training_values: Sequence[Any],
    expects_outliers: bool,
    has_units: bool,
) -> UnusualFeature | None:
    """Detect values, or a whole batch, on a larger or smaller scale than the training set."""
    numbers = [x for x in values if x is not None]
    training = [x for x in training_values if x is not None]
    low, high = min(training, default=0), max(training, default=0)
    if low == high:  # a constant feature adds the same to every distance
        return None
    unusual = find_outliers(numbers, training)
    is_mismatch = is_majority(find_row_indices(numbers, unusual), numbers)
    if is_mismatch:
        is_mismatch = not expects_outliers
    elif has_units:
        unusual |= find_tiny_values(numbers, low, high)
        rescaled = find_rescaled_values(numbers, training)
        is_mismatch = bool(rescaled) or is_majority(find_row_indices(numbers, unusual), numbers)
        unusual |= rescaled
    row_indices = find_row_indices(values, unusual)
    if not row_indices:
        return None
    return UnusualFeature(
        row_indices=row_indices,
        warning=f"{name} is out of range",
        description=f"in {format_count(len(row_indices), 'row')}, {quote(name)} (such as"
        f" {format_value(values[row_indices[0]])}) is on another scale than the training set's"
        f" {format_value(low)} to {format_value(high)}",
        remedy="Use the same units" if is_mismatch else None,
    )


def find_outliers(numbers: Sequence[float], training: Sequence[float]) -> set[float]:
    """Return the numbers that are outside the training range by many standard deviations.

    A number within a factor of UNIT_RATIO of the range, such as a later year, needs
    MAGNITUDE_RATIO times as many.

    >>> sorted(find_outliers([2013, 1970, 13], [2010, 2011] * 50))
    [13, 1970]
    """
    low, high = min(training), max(training)
    outside = {x for x in numbers if not low <= x <= high}
    if not outside:
        return outside
    mean, standard_deviation = zscore(training)
    max_z_score = MAX_Z_SCORE + SMALL_SAMPLE_ALLOWANCE / len(training)

    def is_outlier(x: float) -> bool:
        z_score = abs(x - mean) / standard_deviation
        bound = high if x > high else low
        if bound and 1 / UNIT_RATIO < x / bound < UNIT_RATIO:
            return z_score > MAGNITUDE_RATIO * max_z_score
        return z_score > max_z_score

    return set(filter(is_outlier, outside))


def find_tiny_values(numbers: Sequence[float], low: float, high: float) -> set[float]:
    """Return the nonzero numbers that are much nearer to zero than a range that excludes zero.

    A z-score cannot show these, because zero is seldom many standard deviations from the mean.
    Their ratio to the range must exceed both MAGNITUDE_RATIO and the ratio within the range.

    >>> find_tiny_values([1.8, 900.0, 0.0], low=1613.0, high=4997.0)
    {1.8}
    """
    if low <= 0 <= high:
        return set()
    smallest, largest = sorted([abs(low), abs(high)])
    limit = smallest / max(MAGNITUDE_RATIO, largest / smallest)
    return {x for x in numbers if 0 < abs(x) < limit}


def find_rescaled_values(numbers: Sequence[float], training: Sequence[float]) -> set[float]:
    """If the batch is the training distribution in other units, return its values out of range.

    A change of units moves the median magnitude out of the training range, and multiplies the
    median and the spread alike. A continuing counter moves only the median. Zeros are ignored,
    because they are the same in any units.
    """
    distinct_count = len(set(numbers) - {0})
    if distinct_count < MIN_DISTINCT_QUERY_VALUES:
        return set()
    batch = sorted(abs(x) for x in numbers if x)
    reference = sorted(abs(x) for x in training if x)
    if len(reference) < MIN_TRAINING_VALUES:
        return set()
    median, reference_median = get_quantile(batch, 0.5), get_quantile(reference, 0.5)
    spread, reference_spread = (
        compute_interdecile_range(batch),
        compute_interdecile_range(reference),
    )
    low, high = get_quantile(reference, TAIL_FRACTION), reference[-1]
    margin = UNIT_RATIO if distinct_count < MIN_PRECISE_QUERY_VALUES else 1
    if median < min(low / margin, reference_median / UNIT_RATIO):
        is_rescaled = spread < reference_spread / SPREAD_RATIO
    elif median > max(high * margin, reference_median * UNIT_RATIO):
        is_rescaled = spread > reference_spread * SPREAD_RATIO
    else:
        is_rescaled = False
    return {x for x in numbers if x and not low <= abs(x) <= high} if is_rescaled else set()


def get_quantile(sorted_numbers: Sequence[float], fraction: float) -> float:
    return sorted_numbers[int(fraction * len(sorted_numbers))]


def compute_interdecile_range(sorted_numbers: Sequence[float]) -> float:
    """Return a measure of spread that a few outliers do not change."""
    return get_quantile(sorted_numbers, 0.9) - get_quantile(sorted_numbers, 0.1)


def find_row_indices(values: Sequence[Any], selected: Collection[Any]) -> list[int]:
    if not selected:
        return []
    return [index for index, value in enumerate(values) if value in selected]


def is_majority(row_indices: Sequence[int], values: Sequence[Any]) -> bool:
    """Return True if the rows are at least two, and over half of those that have a value."""
    return len(row_indices) > max(1, (len(values) - values.count(None)) / 2)
