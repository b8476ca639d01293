"""Maps a query to a point under Mahalanobis and cosine, whose stored rows are points.

A feature that lies on a grid is first converted to a count, as in quantization.py, because
scaling 1013.1 directly would lose its last digit in 32 bits. The rest of the scaling is then
applied to the count, or merged into the whitening.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ..whitening import Whitening
from .encoding import Encoding
from .features import Feature
from .options import Form
from .quantization import Axis, find_grid_step


class InputMapping(NamedTuple):
    """For one feature, count = value / step - offset, and scaled value = count * gain + bias."""

    step: float
    offset: float
    fill: Any  # a count or a category
    gain: float = 1.0
    bias: float = 0.0
    is_exact: bool = False  # the values lie on the grid of `step`


def build_input_mapping(feature: Feature, form: Form, can_use_grid: bool) -> InputMapping:
    scale_offset, divisor, fill = feature.scale
    grid_step = None
    if can_use_grid and not feature.is_constant and not feature.is_categorical:
        grid_step = find_grid_step(feature.distinct_values)
    if grid_step is None:
        step = form.round_float(divisor)
        return InputMapping(step, scale_offset / step, fill)
    offset = round(feature.distinct_values[0] / grid_step)
    gain = grid_step / divisor
    bias = (offset * grid_step - scale_offset) / divisor
    step = form.round_float(grid_step)
    return InputMapping(step, offset, (fill - bias) / gain, gain, bias, is_exact=True)


def build_input_mappings(encoding: Encoding) -> list[InputMapping]:
    """Return a mapping for each feature, or [] if queries are quantized as the rows are."""
    if not encoding.stores_points:
        return []
    fitted, form = encoding.fitted, encoding.form
    can_use_grid = bool(fitted.whitening or fitted.plan.normalize) and form is not Form.DOUBLE
    return [build_input_mapping(each, form, can_use_grid) for each in encoding.input_features]


def merge_whitening(
    whitening: Whitening, mappings: Sequence[InputMapping], axes: Sequence[Axis]
) -> tuple[list[float], list[list[float]]]:
    """Return the center and the Cholesky factor that whiten a query's counts to stored counts."""
    categories, origin, factor = whitening
    axis_mappings = []  # one-hot encoding gives a categorical feature several axes
    for mapping, common_categories in zip(mappings, categories, strict=True):
        axis_mappings += [mapping] * (len(common_categories) or 1)
    center, merged_factor = [], []
    for coordinate, row, mapping in zip(origin, factor, axis_mappings, strict=True):
        merged_row = [entry * axis.step / mapping.gain for entry, axis in zip(row, axes)]
        offset = sum(entry * axis.offset for entry, axis in zip(merged_row, axes))
        center.append((coordinate - mapping.bias) / mapping.gain + offset)
        merged_factor.append(merged_row)
    return center, merged_factor
