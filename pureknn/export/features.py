"""A model's features as the exporter sees them, and those that 32-bit floats cannot resolve.

A 32-bit float holds 1799400000 only to the nearest 128. A board's integers are exact, so an
exported file can subtract an *origin* from an integer feature before it converts it to a float.
"""

from collections.abc import Mapping, Sequence
from math import inf
from typing import Any, NamedTuple

from ..model.fitting import FittedModel
from ..normalize import Scale

# The integers that get an origin. Smaller ones are exact even as 30-bit floats, and larger
# ones are near the limit of the library's own 64-bit floats.
MIN_LARGE_INTEGER = 2**19
MAX_LARGE_INTEGER = 10**14
MAX_SINGLE_MAGNITUDE = 1e16  # beyond this or its reciprocal, a 32-bit square is out of range
SENSITIVITY_RATIO = 10  # features within this factor of the most sensitive are reported with it


class Feature(NamedTuple):
    """One column of the training set. None is a missing value."""

    values: Sequence[Any]
    distinct_values: list[Any]  # sorted, without None, and from before any reduction
    scale: Scale
    weight: float

    @property
    def is_categorical(self) -> bool:
        return isinstance(self.scale.fill, str)

    @property
    def is_constant(self) -> bool:
        """Whether scaling maps every value to 0."""
        return self.scale.divisor == inf

    @property
    def value_range(self) -> float:
        return float(self.distinct_values[-1] - self.distinct_values[0])

    @property
    def magnitude(self) -> float:
        return float(max(-self.distinct_values[0], self.distinct_values[-1]))

    def subtract_origin(self, origin: int) -> Feature:
        return Feature(
            values=[None if value is None else value - origin for value in self.values],
            distinct_values=[value - origin for value in self.distinct_values],
            scale=self.scale._replace(offset=self.scale.offset - origin),
            weight=self.weight,
        )


def list_features(fitted: FittedModel, origins: Mapping[int, int] = {}) -> list[Feature]:
    """Return the model's input features, less their `origins`, which are given by index."""
    features = []
    for index, scale in enumerate(fitted.scales):
        feature = Feature(
            values=fitted.dataset.columns[index],
            distinct_values=sorted(set(fitted.unreduced_dataset.columns[index]) - {None}),
            scale=scale,
            weight=fitted.feature_weights[index] if fitted.feature_weights else 1.0,
        )
        features.append(feature.subtract_origin(origins[index]) if index in origins else feature)
    return features


def list_point_features(fitted: FittedModel) -> list[Feature]:
    """Return the coordinates of the model's points, as features that need no scaling."""
    unscaled = Scale(offset=0.0, divisor=1.0, fill=0.0)
    return [Feature(values, sorted(set(values)), unscaled, 1.0) for values in zip(*fitted.points)]


def find_integer_origins(fitted: FittedModel) -> dict[int, int]:
    """Return the minimum of each feature whose values are integers far from 0, by index."""
    origins = {}
    for index, feature in enumerate(list_features(fitted)):
        if feature.is_categorical or not MIN_LARGE_INTEGER < feature.magnitude < MAX_LARGE_INTEGER:
            continue
        is_far_from_zero = feature.magnitude > 2 * feature.value_range
        if is_far_from_zero and all(value.is_integer() for value in feature.distinct_values):
            origins[index] = int(feature.distinct_values[0])
    return origins


def measure_sensitivity(feature: Feature) -> float:
    """Return a feature's magnitude over its interquartile range: the precision that it needs."""
    if feature.is_categorical or not feature.weight or not feature.value_range:
        return 0.0
    if not 1 / MAX_SINGLE_MAGNITUDE < feature.magnitude < MAX_SINGLE_MAGNITUDE:
        return inf
    values = feature.distinct_values
    quartile_index = len(values) // 4
    return feature.magnitude / float(values[-1 - quartile_index] - values[quartile_index])


def find_imprecise_features(fitted: FittedModel) -> tuple[Any, ...]:
    """Return the names of the features that lose the most by rounding to 32 bits."""
    features = list_features(fitted, find_integer_origins(fitted))
    sensitivities = list(map(measure_sensitivity, features))
    threshold = max(sensitivities) / SENSITIVITY_RATIO
    pairs = zip(fitted.dataset.schema.names, sensitivities, strict=True)
    return tuple(name for name, sensitivity in pairs if sensitivity and sensitivity >= threshold)
