"""The geometry of a model with two features.

Plots work in the data's own units and ask the model for each distance, so they need not know
how it scales, weights or whitens the features.
"""

from collections.abc import Sequence
from math import cos, inf, pi, sin
from typing import Any

from ..errors import KNNError, Option, quote_list
from ..formatting import format_value
from ..model.base import Model, validate_model
from ..model.fitting import FittedModel
from ..model.planning import require_numeric_features
from .axis import Axis
from .frame import DataPoint

# The plot area, in pixels.
MIN_WIDTH, MAX_WIDTH = 360, 480
MIN_HEIGHT, MAX_HEIGHT = 240, 420

VIEW_PADDING = 1.12  # the range of an axis, relative to the range of the data
MIN_RELATIVE_SPAN = 1e-9  # of an axis, so that floats can distinguish its pixels
MAX_AXIS_TITLE_LENGTH = 48
RAY_ANGLES = [index * pi / 60 for index in range(120)]
BISECTION_STEPS = 14


def validate_plottable(model: Model) -> None:
    """Raise KNNError unless `model` is a classifier fitted on two numeric features."""
    validate_model(model)
    fitted = model.fitted
    schema = fitted.dataset.schema
    if model.regress:
        raise KNNError("this plot needs a classifier, got a regressor. Use the accuracy plot")
    require_numeric_features(schema, "this plot", "use the accuracy plot")
    if not schema.names:  # a custom metric's rows may be any objects
        if not all(map(is_numeric_pair, fitted.points)):
            raise KNNError("this plot needs a model that was fitted on rows of two numbers")
    elif len(schema.names) != 2:
        raise KNNError(
            f"this plot needs two numeric features, but the model has {quote_list(schema.names)}."
            " Select two with ",
            Option("use"),
        )


def is_numeric_pair(row: object) -> bool:
    if not isinstance(row, (tuple, list)) or len(row) != 2:
        return False
    return all(isinstance(value, (int, float)) for value in row)


def get_feature_names(fitted: FittedModel) -> list[str]:
    names = fitted.dataset.schema.names or (0, 1)
    return [name if isinstance(name, str) else f"feature {name}" for name in names]


def locate_row(fitted: FittedModel, row: Sequence[Any]) -> DataPoint:
    """Return where a validated row is plotted. A missing value is at its imputed value."""
    if None not in row:
        return tuple(row)
    point = []
    for value, (offset, divisor, scaled_fill) in zip(row, fitted.scales, strict=True):
        if value is None:
            # A constant feature's divisor is infinite, and 0 * inf is NaN.
            value = offset + scaled_fill * divisor if scaled_fill else offset
        point.append(value)
    return tuple(point)


def locate_training_rows(fitted: FittedModel) -> list[DataPoint]:
    return [locate_row(fitted, row) for row in fitted.dataset]


def compute_unit_lengths(fitted: FittedModel) -> list[float]:
    """Return the change in each feature that makes a distance of 1.

    A divisor or a weight that removes a feature from the distance is treated as 1.
    """
    divisors = [divisor for _, divisor, _ in fitted.scales] or [1.0, 1.0]
    weights = fitted.feature_weights or (1, 1)
    exponent = 1 / (fitted.plan.metric.power or 1)
    return [
        (divisor if divisor < inf else 1.0) / (weight**exponent or 1.0)
        for divisor, weight in zip(divisors, weights, strict=True)
    ]


def find_boundary_fraction(
    fitted: FittedModel, center: DataPoint, ray: DataPoint, radius: float
) -> float:
    """Return the largest t in [0, 1] for which `center + t * ray` is within `radius` of center."""
    scaled_center = fitted.scale(center)

    def compute_distance(fraction: float) -> float:
        point = center[0] + fraction * ray[0], center[1] + fraction * ray[1]
        return fitted.backend.distance(scaled_center, fitted.scale(point))

    def is_inside(fraction: float) -> bool:
        try:
            return compute_distance(fraction) <= radius
        except KNNError:  # outside the metric's domain, such as a latitude over 90
            return False

    if fitted.plan.metric.power:  # a norm is proportional to t
        ray_length = compute_distance(1)
        return radius / ray_length if ray_length > radius else 1.0
    low, high = 0.0, 1.0
    for _ in range(BISECTION_STEPS):
        middle = (low + high) / 2
        if is_inside(middle):
            low = middle
        else:
            high = middle
    return low


def sample_ball_boundary(fitted: FittedModel, center: DataPoint, radius: float) -> list[DataPoint]:
    """Return points at the distance `radius` from `center`, or none if the ball is unbounded."""
    if not fitted.plan.metric.power or 0 in fitted.feature_weights:
        return []
    # A ball that extends over 100 times its nominal size counts as unbounded.
    ray_width, ray_height = (100 * radius * length for length in compute_unit_lengths(fitted))
    boundary: list[DataPoint] = []
    for angle in RAY_ANGLES:
        dx, dy = ray_width * cos(angle), ray_height * sin(angle)
        fraction = find_boundary_fraction(fitted, center, (dx, dy), radius)
        if fraction == 1:
            return []
        boundary.append((center[0] + fraction * dx, center[1] + fraction * dy))
    return boundary


def choose_axes(fitted: FittedModel, points: Sequence[DataPoint]) -> tuple[Axis, Axis]:
    """Return axes that include all `points`, and on which equal distances look equal.

    Under mahalanobis the axes are still the original features, so a ball is an ellipse.
    """
    unit_lengths = compute_unit_lengths(fitted)
    ranges = [(min(values), max(values)) for values in zip(*points, strict=True)]
    spans = []  # in units of distance
    min_span = 0.0
    for (low, high), unit_length in zip(ranges, unit_lengths, strict=True):
        spans.append((high - low) / unit_length * VIEW_PADDING)
        min_span = max(min_span, MIN_RELATIVE_SPAN * max(abs(low), abs(high)) / unit_length)
    distance_per_pixel = max(spans[0] / MAX_WIDTH, spans[1] / MAX_HEIGHT)
    if distance_per_pixel == 0:  # all points coincide
        min_span = max(1, 1000 * min_span)
    distance_per_pixel = max(distance_per_pixel, min_span / MIN_HEIGHT)

    def build_axis(index: int, min_pixels: int) -> Axis:
        pixels = max(round(spans[index] / distance_per_pixel), min_pixels)
        half_span = pixels * distance_per_pixel * unit_lengths[index] / 2
        middle = sum(ranges[index]) / 2
        name = format_value(get_feature_names(fitted)[index], MAX_AXIS_TITLE_LENGTH)
        is_date = index in fitted.dataset.schema.date_indices
        return Axis(
            name, middle - half_span, middle + half_span, pixels, "date" if is_date else "linear"
        )

    return build_axis(0, MIN_WIDTH), build_axis(1, MIN_HEIGHT)
