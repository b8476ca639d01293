"""Line charts."""

from collections.abc import Mapping
from functools import partial
from math import isfinite, log10

from ..errors import KNNError, Option, quote
from ..evaluate import Comparison
from ..evaluate.predictions import format_score
from .axis import Axis
from .frame import Frame
from .svg import Picture, get_color, render_marker, render_polyline, render_ring, render_text

CHART_WIDTH, CHART_HEIGHT = 520, 320
MAX_MARKERS = 60  # on one curve; more would hide the line
MAX_LINEAR_K = 100  # beyond this, a linear axis would crowd the small values of k


def lines(
    curves: Mapping[str, Mapping[float, float]],
    title: str = "",
    across: str = "k",
    up: str = "",
    *,
    subtitle: str = "",
    rings: Mapping[str, tuple[float, float]] = {},
    log: bool = False,
) -> Picture:
    """Plot a line chart.

    curves       {name: {x: y}}
    across, up   the titles of the x axis and the y axis
    rings        {name: (x, y)}, the points to circle
    log          whether the x axis is logarithmic
    """
    points = [point for curve in curves.values() for point in curve.items()]
    points += rings.values()
    validate_points(points, log)
    transform_x = log10 if log else float
    xs = [transform_x(x) for x, _ in points]
    ys = [y for _, y in points]
    x_padding = 0.03 * (max(xs) - min(xs)) or 1
    y_padding = 0.08 * max(max(ys) - min(ys), 0.01 * abs(max(ys))) or 1
    x_axis = Axis(across, min(xs) - x_padding, max(xs) + x_padding, CHART_WIDTH)
    if log:
        x_axis = x_axis._replace(kind="log")
    elif all(x.is_integer() for x in xs):
        x_axis = x_axis._replace(kind="integer")
    y_axis = Axis(up, min(ys) - y_padding, max(ys) + y_padding, CHART_HEIGHT)
    frame = Frame(x_axis, y_axis, title, subtitle)

    for index, (name, curve) in enumerate(curves.items()):
        pixels = [frame.convert_to_pixel((transform_x(x), y)) for x, y in sorted(curve.items())]
        frame.elements.append(render_polyline(pixels, stroke=get_color(index), stroke_width="1.5"))
        if len(pixels) <= MAX_MARKERS:
            frame.elements += [render_marker(pixel, index, 3.8) for pixel in pixels]
        frame.add_legend_entry(partial(render_marker, series_index=index), name)
    for name, (x, y) in rings.items():
        pixel_x, pixel_y = frame.convert_to_pixel((transform_x(x), y))
        frame.elements.append(render_ring((pixel_x, pixel_y)))
        if len(rings) == 1:
            frame.add_legend_entry(render_ring, name)
        else:  # all rings look the same, so label each, on the side that has more room
            is_in_right_half = transform_x(x) > (min(xs) + max(xs)) / 2
            offset, anchor = (-8, "end") if is_in_right_half else (8, "start")
            label = render_text((pixel_x + offset, pixel_y - 9), name, text_anchor=anchor)
            frame.elements.append(label)
    return frame.to_picture()


def validate_points(points: list[tuple[float, float]], log: bool) -> None:
    if not points:
        raise KNNError("curves must contain at least one point")
    for x, y in points:
        if not (isfinite(x) and isfinite(y)):
            raise KNNError(f"curves and rings must contain finite numbers, got {quote((x, y))}")
        if log and x <= 0:
            raise KNNError(Option("log", True), f" needs every x to be positive, got {quote(x)}")


def accuracy(result: Comparison) -> Picture:
    """Plot the score of a `sweep` against k, with a curve for each rule and the best circled."""
    if not isinstance(result, Comparison):
        raise KNNError(
            "result must be the Comparison that sweep() or paper_protocol() returns, got"
            f" {type(result).__name__}. Use plot.accuracy(sweep(model, rows, labels))"
        )
    baseline = format_score(result.score, result.baseline)
    factor, unit = (100, ", %") if baseline.endswith("%") else (1, "")
    curves: dict[str, dict[float, float]] = {}
    for rule, scores_by_k in result.scores.items():
        name = f"{rule}, weighted" if result.best_by_rule[rule].class_weights else rule
        curves[name] = {k: factor * score for k, score in scores_by_k.items()}

    per_class_rules = [rule for rule, best in result.best_by_rule.items() if best.per_class]
    x_title = "k"
    if result.classes_per_k > 1:
        x_title = "k per class"
    elif per_class_rules:
        x_title = f"k (per class for {' and '.join(per_class_rules)})"
    return lines(
        curves,
        f"{result.score_title[0].upper()}{result.score_title[1:]} against k",
        x_title,
        result.score_title + unit,
        subtitle=f"{result.rows} rows, {result.folds}; baseline {baseline}",
        rings={"best": (result.best.k, factor * result.best.score)},
        log=max(map(max, curves.values())) > MAX_LINEAR_K,
    )
