"""Scales the axes' lengths to integers, so that a board can rank rows without floats.

    difference in search units = (difference in counts * factor) >> shift

MicroPython allocates no memory for an integer below 2^30. The scale is therefore as fine as
it can be while the usual squared differences stay below that.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor, log2, sqrt

from ..model.fitting import FittedModel
from ..normalize import zscore
from ..search.kernels import minkowski_norm
from .quantization import Axis

COMPACT_EXTENT = 16_000  # the longest axis in search units, at most, in the compact form
MAX_SCALE_TRIALS = 1000
ERROR_MARGIN = 2.2  # two distances may each be off by the error, plus a tenth for safety


@dataclass(frozen=True, slots=True, kw_only=True)
class IntegerMetric:
    scale: float  # the search units in a distance of 1
    factors: list[int]  # for each axis
    shift: int = 0
    flags: Sequence[int] = ()  # for each axis: 1 if it has two bytes, plus any category difference
    max_error: int = 0  # how far rounding can move two distances apart, in search units
    resolution: float = 0.0  # distances that differ by less than this are often misranked
    distortion: float = 0.0  # the relative error that rounding the factors makes between axes


def list_extents(axes: Sequence[Axis]) -> list[float]:
    """Return the largest difference between training rows on each axis, in counts."""
    return [1 if axis.categories else axis.max_count or 1 for axis in axes]


def compute_max_length(axes: Sequence[Axis]) -> float:
    """Return the largest distance between training rows along any one axis."""
    return max(extent * axis.length for extent, axis in zip(list_extents(axes), axes)) or 1.0


def round_to_even(number: float) -> int:
    return 2 * round(number / 2)


def build_compact_metric(axes: Sequence[Axis]) -> IntegerMetric:
    """Return a metric with no shift, whose factors are as near to proportional as possible."""
    lengths = [axis.length for axis in axes]
    if not any(axis.is_exact for axis in axes):  # `build_uniform_axes` made the lengths equal
        resolution = 2 * sqrt(len(axes)) * max(lengths)
        scale = 1 / (max(lengths) or 1)
        return IntegerMetric(scale=scale, factors=[1] * len(axes), resolution=resolution)

    def measure_distortion(scale: float) -> float:
        exact_factors = [length * scale for length in lengths if length]
        ratios = [round_to_even(factor) / factor for factor in exact_factors]
        return max(ratios, default=1) - min(ratios, default=0)

    # Even factors keep a query halfway between two grid points exact.
    limit = floor(COMPACT_EXTENT / compute_max_length(axes) * max(lengths))
    half_factors = range(limit, limit // 2, -1 - limit // (2 * MAX_SCALE_TRIALS))
    scales = [2 * half_factor / (max(lengths) or 1) for half_factor in half_factors]
    scale = min(scales, key=measure_distortion, default=1)
    factors = [round_to_even(length * scale) for length in lengths]
    return IntegerMetric(scale=scale, factors=factors, distortion=measure_distortion(scale))


def estimate_typical_distance(fitted: FittedModel) -> float:
    """Return the root-mean-square distance between rows, or 4 standard deviations if more."""
    variances = [zscore(values)[1] ** 2 for values in zip(*fitted.points)]
    if fitted.feature_weights:
        variances = [w * variance for w, variance in zip(fitted.feature_weights, variances)]
    return max(sqrt(2 * sum(variances)), 4 * sqrt(max(variances)))


def build_streamed_metric(axes: Sequence[Axis], fitted: FittedModel) -> IntegerMetric:
    """Return a metric that is precise enough to decide alone. Rare squares exceed 30 bits."""
    max_length = compute_max_length(axes)
    scale = 2**15 / (estimate_typical_distance(fitted) or max_length)
    shift = max(1, floor(29 - log2(max_length * scale)))
    return build_shifted_metric(axes, 2, scale, shift)


def build_candidate_metric(axes: Sequence[Axis], power: float, shift: int) -> IntegerMetric:
    """Return a metric for finding candidates, under which the longest axis has 14 bits."""
    return build_shifted_metric(axes, power, 2**14 / compute_max_length(axes), shift)


def build_shifted_metric(
    axes: Sequence[Axis], power: float, scale: float, shift: int
) -> IntegerMetric:
    """Return a metric with `scale` search units per unit distance, and `shift` fraction bits."""
    factors, flags, errors = [], [], []
    for axis, extent in zip(axes, list_extents(axes), strict=True):
        exact_factor = axis.length * scale * 2**shift
        factor = round(exact_factor)
        errors.append(1 + extent * abs(exact_factor - factor) / 2**shift)
        width_flag = 1 if axis.type_code == "H" else 0
        if axis.categories:
            # Any two categories differ by the same amount, which the flags' other bits hold.
            difference = factor - factor % 2
            factors.append(1 if difference else 0)
            flags.append(difference + width_flag)
        else:
            factors.append(factor)
            flags.append(width_flag)
    max_error = ceil(ERROR_MARGIN * minkowski_norm(power, errors))
    return IntegerMetric(
        scale=scale,
        factors=factors,
        shift=shift,
        flags=flags,
        max_error=max_error,
        resolution=max_error / 4 / scale,
    )
