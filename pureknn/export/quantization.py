"""Converts a feature's values to *counts*, the numbers that a stored row holds.

    count = value / step - offset

Measurements often lie on a grid, as 5.1, 5.2 and 5.4 do. Such a feature is stored exactly, so
that its ties survive, and in one byte if that is enough. For an integer search, the range of
any other feature is divided into about 65,000 steps.
"""

from collections.abc import Sequence
from itertools import pairwise
from math import gcd, inf, log2
from typing import Any, NamedTuple

from ..errors import KNNError
from ..metrics import compute_axis_factor
from .features import Feature
from .options import Form, round_to_single

MAX_BYTE = 255
MAX_WORD = 65_535
STEP_COUNT = MAX_WORD - 99  # leaves room for rounding the step and the offset
DECIMAL_STEPS = (1.0, 0.1, 0.01, 0.001, 0.0001, 1e-5, 1e-6)
MAX_GRID_INDEX = 4e6  # a 30-bit float holds integers up to 2^22
GRID_TOLERANCE = 1e-7  # in steps


class Axis(NamedTuple):
    """How one feature is stored."""

    step: float
    offset: float
    max_count: float
    length: float  # the distance that a difference of one count makes
    type_code: str  # for `struct`
    is_exact: bool = True  # the values lie on the grid of `step`
    categories: Sequence[str] = ()  # of a categorical feature, whose count is an index in these


def find_grid_step(values: Sequence[float]) -> float | None:
    """Return a step of which every value is a small enough multiple, or None.

    >>> find_grid_step([5.1, 5.2, 5.4]), find_grid_step([0, 500, 1500]), find_grid_step([1, 2**0.5])
    (0.1, 500.0, None)
    """
    ordered = sorted({0, *values})
    min_difference = min([b - a for a, b in pairwise(ordered)], default=1)
    magnitude = max(-ordered[0], ordered[-1])
    for step in (*DECIMAL_STEPS, min_difference):
        if step >= min_difference * 1.001 or magnitude >= step * MAX_GRID_INDEX:
            continue
        if all(abs(value / step - round(value / step)) < GRID_TOLERANCE for value in ordered):
            if max(values) - min(values) > MAX_BYTE * step:
                return step * gcd(*[round(value / step) for value in ordered])
            return step
    return None


def select_type_code(max_value: int) -> str:
    """Return the `struct` code of the smallest unsigned integer that holds `max_value`."""
    if max_value <= MAX_BYTE:
        return "B"
    return "H" if max_value <= MAX_WORD else "I"


def build_index_map(values: Sequence[Any]) -> dict[Any, int]:
    """Map each category or class to its index."""
    if len(values) > MAX_WORD:
        raise KNNError(
            f"cannot export {len(values):,} distinct categories or classes; the limit is"
            f" {MAX_WORD:,}. Merge the rare ones, or drop the feature"
        )
    return {value: index for index, value in enumerate(values)}


def compute_unit_length(feature: Feature, power: float) -> float:
    """Return the distance that a difference of 1 in a feature makes, under a Minkowski `power`."""
    return compute_axis_factor(feature.weight, power) / feature.scale.divisor


def build_categorical_axis(feature: Feature, unit_length: float) -> Axis:
    categories = sorted({feature.scale.fill, *feature.values} - {None})
    type_code = select_type_code(len(categories) - 1)
    return Axis(1, 0, len(categories), unit_length, type_code, categories=categories)


def build_float_axis(feature: Feature, unit_length: float, form: Form) -> Axis:
    minimum = feature.distinct_values[0]
    grid_step = None if form is Form.DOUBLE else find_grid_step(feature.distinct_values)
    if grid_step:
        step = round_to_single(grid_step)
        minimum = round(minimum / step)
    else:
        # Dividing by a power of two loses no digit, and keeps the squares in range.
        step = 1024.0 ** -round(log2(unit_length or 1) / 10)
    offset = 0 if unit_length else minimum  # `add` expects a constant feature's count to be 0
    return Axis(step, offset, inf, unit_length * step, form.float_type_code, bool(grid_step))


def build_stepped_axis(feature: Feature, unit_length: float, step: float, is_exact: bool) -> Axis:
    """Return an integer axis on which the feature's minimum has the count 0."""
    step = round_to_single(step)
    offset = round(feature.distinct_values[0] / step)
    max_count = round(feature.distinct_values[-1] / step) - offset
    return Axis(step, offset, max_count, unit_length * step, select_type_code(max_count), is_exact)


def build_integer_axis(feature: Feature, unit_length: float) -> Axis:
    """Return an exact axis if the feature's grid fits two bytes, and otherwise a rounded one."""
    step = find_grid_step(feature.distinct_values)
    if step and None in feature.values:
        # The fill value lies between grid points, so refine the grid while two bytes allow it.
        while max(feature.value_range, feature.magnitude / 2) < step * (STEP_COUNT // 10):
            step /= 10
    if step and feature.value_range < step * MAX_WORD:
        return build_stepped_axis(feature, unit_length, step, is_exact=True)
    step = feature.value_range / STEP_COUNT or feature.magnitude
    return build_stepped_axis(feature, unit_length, step, is_exact=False)


def build_uniform_axes(features: Sequence[Feature], unit_lengths: Sequence[float]) -> list[Axis]:
    """Return two-byte axes on all of which one count has the same length."""
    pairs = list(zip(features, unit_lengths, strict=True))
    length = max(feature.value_range * unit_length for feature, unit_length in pairs) / STEP_COUNT
    axes = []
    for feature, unit_length in pairs:
        axis = build_stepped_axis(feature, unit_length, length / unit_length, is_exact=False)
        axes.append(axis._replace(type_code="H"))
    return axes


def build_axes(features: Sequence[Feature], form: Form, power: float) -> list[Axis]:
    """Choose how to store each feature. `power` is the metric's Minkowski order."""
    unit_lengths = [compute_unit_length(feature, power) for feature in features]
    axes = []
    for feature, unit_length in zip(features, unit_lengths, strict=True):
        if feature.is_categorical:
            axes.append(build_categorical_axis(feature, unit_length))
        elif form.is_integer:
            axes.append(build_integer_axis(feature, unit_length))
        else:
            axes.append(build_float_axis(feature, unit_length, form))
    is_continuous = all(axis.length and axis.max_count and not axis.is_exact for axis in axes)
    if form is Form.COMPACT and is_continuous:
        return build_uniform_axes(features, unit_lengths)
    return axes


def quantize_fill(feature: Feature, axis: Axis, form: Form) -> Any:
    """Return the count, or the category, that replaces a missing value."""
    offset, divisor, fill = feature.scale
    if feature.is_categorical:
        return fill
    value = offset if feature.is_constant else offset + fill * divisor
    count = form.round_float(value / axis.step - axis.offset)
    # A query's missing value must match a training row's, which is stored as an integer.
    return round(count) if form.is_integer and None in feature.values else count


def quantize_values(feature: Feature, axis: Axis, form: Form) -> list[float]:
    """Return the count of each of a feature's values, with missing values filled."""
    fill = quantize_fill(feature, axis, form)
    if feature.is_categorical:
        indices = build_index_map(axis.categories)
        return [indices[fill if value is None else value] for value in feature.values]
    counts = []
    for value in feature.values:
        if value is None:
            counts.append(fill)
        elif form.is_integer or axis.is_exact:
            counts.append(round(value / axis.step - axis.offset))
        else:
            counts.append(value / axis.step - axis.offset)
    return counts
