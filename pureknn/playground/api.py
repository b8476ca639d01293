"""`handle_request` is all that the page calls, through the local server or under Pyodide."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ..errors import KNNError
from ..evaluate import cross_validate, sweep
from ..plot.axis import Axis
from ..plot.decision_regions import draw_regions
from ..plot.frame import Frame
from ..plot.svg import get_color, render_polyline
from .controls import describe_error
from .prediction import Reply, describe_legend, describe_prediction
from .scene import Scene, parse_scene
from .view import Size, create_scene_plot, fit_axes, fit_view, render_layer

MAX_REQUEST_BYTES = 250_000
TOO_LARGE_MESSAGE = f"A scene holds at most {MAX_REQUEST_BYTES:,} bytes. Use fewer points."
MIN_SIDE, MAX_SIDE = 60, 1600  # of a plot, in pixels
CURVE_K_COUNT = 50  # the accuracy curve has about this many values of k


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    operation: Callable[[Request], Reply]
    scene: Scene
    plot_size: Size
    chart_size: Size
    with_points: bool


def handle_request(body: str | bytes) -> str:
    """Run one of OPERATIONS. The request and the reply are JSON objects.

    A request has "operation" and "scene", and may have "plot_size", "chart_size" and
    "with_points". If it fails, the reply has "error", a message for the page.
    """
    try:
        request = parse_request(body)
        reply = request.operation(request)
    except KNNError as error:
        reply = {"error": describe_error(error)}
    return json.dumps(reply)


def parse_request(body: str | bytes) -> Request:
    if len(body) > MAX_REQUEST_BYTES:
        raise KNNError(TOO_LARGE_MESSAGE)
    try:
        fields = json.loads(body)
        operation, scene = OPERATIONS[fields["operation"]], fields["scene"]
        plot_size = clamp_size(*fields.get("plot_size", (560, 420)))
        chart_size = clamp_size(*fields.get("chart_size", (280, 100)))
    except ValueError, KeyError, TypeError, OverflowError, RecursionError:
        raise KNNError("A request must be a JSON object with an operation and a scene.") from None
    return Request(
        operation=operation,
        scene=parse_scene(scene),
        plot_size=plot_size,
        chart_size=chart_size,
        with_points=bool(fields.get("with_points", True)),
    )


def clamp_size(width: float, height: float) -> Size:
    return min(max(int(width), MIN_SIDE), MAX_SIDE), min(max(int(height), MIN_SIDE), MAX_SIDE)


def describe_regions(request: Request, cell_size: int, stride: int) -> Reply:
    scene = request.scene
    plot = create_scene_plot(scene, request.plot_size)
    draw_regions(plot, scene.model.fit(*scene.get_training_set()), cell_size, stride)
    return {"regions": render_layer(plot, request.plot_size), "legend": describe_legend(plot)}


def require_two_classes(scene: Scene) -> None:
    if len(set(scene.labels)) < 2:
        raise KNNError("Accuracy needs points of at least two classes.")


def describe_accuracy(request: Request) -> Reply:
    """Return the leave-one-out accuracy at the scene's k, and each class's recall."""
    scene = request.scene
    rows, labels = scene.get_training_set()
    require_two_classes(scene)
    if len(rows) <= (scene.model.k or 1):
        raise KNNError(f"Leave-one-out needs more points than k, and there are {len(rows)}.")
    result = cross_validate(scene.model, rows, labels, folds="loo")
    pairs = zip(result.predictions, labels, strict=True)
    correct_count = sum(prediction == label for prediction, label in pairs)
    summary = f"{result.accuracy:.1%}, {correct_count} of {len(rows)} correct"
    if scene.model.k:
        summary = f"k = {scene.model.k}: {summary}"
    if None in result.predictions:
        summary += f", {result.predictions.count(None)} abstained"
    recalls = [
        {"label": label, "percentage": f"{recall:.0%}"} for label, recall in result.recall.items()
    ]
    return {"accuracy": summary, "recalls": recalls}


def list_curve_ks(k: object, row_count: int) -> list[int]:
    """Return 1 to CURVE_K_COUNT, or as many evenly spaced values if the scene's `k` is larger."""
    max_k = min(max(k if type(k) is int else 1, CURVE_K_COUNT), row_count - 1)
    steps = range(CURVE_K_COUNT)
    return sorted({1 + step * (max_k - 1) // (CURVE_K_COUNT - 1) for step in steps})


def describe_accuracy_curve(request: Request) -> Reply:
    """Return the chart of leave-one-out accuracy against k, and each point's position in it."""
    scene = request.scene
    require_two_classes(scene)
    rows = list(map(scene.convert_point, scene.rows))
    ks = list_curve_ks(scene.model.k, len(rows))
    (accuracies,) = sweep(scene.model, rows, scene.labels, ks, folds="loo").scores.values()
    low, high = min(accuracies.values()), max(accuracies.values())
    y_padding = max(0.12 * (high - low), 0.02)

    def build_axes(width: int, height: int) -> tuple[Axis, Axis]:
        return (
            Axis("k", 0, ks[-1] + 1, width, "integer", min_tick_spacing=24),
            Axis("", low - y_padding, high + y_padding, height, "percent", min_tick_spacing=14),
        )

    x_axis, y_axis, origin = fit_axes(request.chart_size, build_axes)
    frame = Frame(x_axis, y_axis, origin=origin)
    pixels = {k: frame.convert_to_pixel((k, accuracy)) for k, accuracy in accuracies.items()}
    frame.elements.append(render_polyline(pixels.values(), stroke=get_color(0), stroke_width="2"))
    width, height = request.chart_size
    return {
        "curve": render_layer(frame, request.chart_size, with_grid=True),
        "points": [
            {"k": k, "accuracy": accuracies[k], "position": [x / width, y / height]}
            for k, (x, y) in pixels.items()
        ],
    }


def describe_fitted_view(request: Request) -> Reply:
    scene = request.scene
    return {"view": fit_view(scene.rows, scene.query, scene.model.normalize)}


OPERATIONS: dict[str, Callable[[Request], Reply]] = {
    "prediction": lambda request: describe_prediction(
        request.scene, request.plot_size, request.with_points
    ),
    "coarse_regions": partial(describe_regions, cell_size=12, stride=3),
    "regions": partial(describe_regions, cell_size=3, stride=5),
    "accuracy": describe_accuracy,
    "accuracy_curve": describe_accuracy_curve,
    "view": describe_fitted_view,
    "program": lambda request: {"program": request.scene.generate_program()},
}
