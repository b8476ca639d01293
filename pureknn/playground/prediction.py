"""The reply that shows a prediction: the plot's layers, the bars, the vote and the neighbors."""

from collections.abc import Callable
from math import isclose
from typing import Any

from ..errors import KNNError
from ..explain.decision import Decision
from ..explain.formulas import format_centroid_scores, format_vote_weights
from ..formatting import format_value
from ..model.fitting import FittedModel
from ..plot.frame import Frame
from ..plot.geometry import compute_unit_lengths
from ..plot.layers import (
    draw_arrows,
    draw_centroids,
    draw_neighborhood,
    draw_neighbors,
    find_graph_edges,
)
from ..plot.scatter_plot import ScatterPlot
from ..plot.svg import (
    FOREGROUND,
    STAR,
    Pixel,
    escape_text,
    get_color,
    render_crosshair,
    render_element,
    render_marker,
    render_shape,
    render_svg,
)
from ..rule import ScoreDetails
from ..search.heap import group_by_label
from .controls import describe_error
from .scene import Scene
from .view import Size, create_scene_plot, render_layer

type Reply = dict[str, Any]

MAX_READABLE_ARROWS = 600
CROWDED_POINT_COUNT = 80
MIN_BARS = 5  # classes with no score fill up to this count, so that the page keeps its layout
STAR_ENLARGEMENT, NEIGHBOR_ENLARGEMENT = 3.0, 1.2  # added to the size of a marker


def describe_prediction(scene: Scene, size: Size, with_points: bool) -> Reply:
    """Return the reply. The points are drawn even if the model fails, so that they can be fixed.

    with_points=False omits the training set's layer, which the page keeps while a query moves.
    """
    plot = create_scene_plot(scene, size)
    marker_size = choose_marker_size(scene, plot)
    reply: Reply = {}
    if with_points:
        reply["training_set"] = describe_points(scene, size, marker_size)
    try:
        model = scene.model.fit(*scene.get_training_set(), queries=1)
        decision = model.explain(scene.convert_point(scene.query))
    except KNNError as error:
        reply["error"] = describe_error(error)
        plot.draw_query(scene.query, marker_size + STAR_ENLARGEMENT)
    else:
        draw_decision(scene, plot, decision, marker_size)
        reply |= {
            "prediction": decision.label,
            "bars": list_bars(scene, decision),
            "votes": list_votes(decision),
            "notes": decision.notes,
            "explanation": decision.report(scene.get_row_name)._repr_html_(),
            **tabulate_neighbors(scene, decision),
        }
        if decision.label is None:
            reply["notes"].append(explain_abstention(decision))
    return reply | {"overlay": render_layer(plot, size), "legend": describe_legend(plot)}


def choose_marker_size(scene: Scene, plot: ScatterPlot) -> float:
    """Return a size that grows with the plot, and is smaller if many points are visible."""
    visible_count = sum(map(plot.is_visible, map(plot.convert_to_pixel, scene.rows)))
    return (3.0 if visible_count < CROWDED_POINT_COUNT else 1.6) + plot.x_axis.pixels / 240


def describe_points(scene: Scene, size: Size, marker_size: float) -> Reply:
    """Draw the training set, and return it with all that the page needs to edit it."""
    plot = create_scene_plot(scene, size)
    plot.draw_points(scene.rows, scene.labels, marker_size)
    plot.draw_names(scene.rows, scene.names)
    for name, point in scene.pins.items():
        if plot.is_visible(plot.convert_to_pixel(point)):
            pin = plot.render_pin(point, name, render_crosshair)
            plot.elements.append(render_element("g", pin, data_pin=escape_text(name)))
    width, height = size
    return {
        "points": render_layer(plot, size, with_grid=True),
        "point_legend": describe_legend(plot),
        "limits": [[axis.low, axis.high] for axis in (plot.x_axis, plot.y_axis)],
        "area": [
            [plot.left / width, plot.right / width],
            [plot.bottom / height, plot.top / height],
        ],
        "classes": [describe_class(label, index) for label, index in plot.class_indices.items()],
        "row_names": list(map(scene.get_row_name, range(len(scene.rows)))),
    }


def render_icon(render: Callable[[Pixel], str], half_size: int = 9) -> str:
    view_box = -half_size, -half_size, 2 * half_size, 2 * half_size
    return render_svg([render((0, 0))], view_box, aria_hidden="true")


def describe_class(label: str, index: int) -> Reply:
    icon = render_icon(lambda center: render_marker(center, index), half_size=7)
    return {"label": label, "icon": icon, "color": get_color(index)}


def describe_legend(frame: Frame) -> list[Reply]:
    return [{"icon": render_icon(render), "label": label} for render, label in frame.legend]


def add_legend_note(plot: ScatterPlot, note: str) -> None:
    plot.add_legend_entry(lambda _: render_element("text", "*", x=-3, y=6), note)


def draw_decision(scene: Scene, plot: ScatterPlot, decision: Decision, marker_size: float) -> None:
    fitted = decision.fitted
    edges: list[tuple[int, int]] | None = []  # None if there are too many
    if scene.arrows:
        edges = find_graph_edges(fitted, range(len(scene.rows)), MAX_READABLE_ARROWS)
    if edges:
        draw_arrows(plot, fitted, edges)
    draw_neighborhood(plot, decision)
    details = get_score_details(decision)
    if details.clusters:
        draw_centroids(plot, decision, with_deviations=bool(details.variances))
    # The star goes under the neighbors and its outline over them, so that neither is hidden.
    star_size = marker_size + STAR_ENLARGEMENT
    plot.draw_query(scene.query, star_size)
    draw_neighbors(plot, decision, marker_size + NEIGHBOR_ENLARGEMENT)
    query_pixel = plot.convert_to_pixel(scene.query)
    plot.elements.append(
        render_shape(query_pixel, STAR, star_size, stroke=FOREGROUND, stroke_width="1.4")
    )
    if edges is None:
        add_legend_note(plot, f"Over {MAX_READABLE_ARROWS} arrows are too many to draw. Lower k.")
    if fitted.plan.metric.name == "euclidean" and not has_equal_scales(plot, fitted):
        add_legend_note(plot, "The circle looks stretched: x and y count unequally per pixel.")


def has_equal_scales(plot: ScatterPlot, fitted: FittedModel) -> bool:
    """Return True if a pixel is about the same distance horizontally and vertically."""
    x_unit, y_unit = compute_unit_lengths(fitted)
    x_distance = plot.x_axis.span / plot.x_axis.pixels / x_unit
    y_distance = plot.y_axis.span / plot.y_axis.pixels / y_unit
    return isclose(x_distance, y_distance, rel_tol=0.1)


def get_score_details(decision: Decision) -> ScoreDetails:
    scores = decision.prediction.scores
    return scores if isinstance(scores, ScoreDetails) else ScoreDetails(scores)


def rank_classes(decision: Decision) -> list[str]:
    """Return the classes that have a score: the prediction first, then by decreasing score."""
    scores = decision.scores
    return sorted(scores, key=lambda label: (label != decision.label, -scores[label]))


def list_bars(scene: Scene, decision: Decision) -> list[Reply]:
    fractions = decision.shares
    labels = rank_classes(decision)
    unscored_labels = [label for label in scene.classes if label not in fractions]
    labels += unscored_labels[: max(0, MIN_BARS - len(labels))]
    bars = []
    for label in labels:
        fraction = fractions.get(label, 0.0)
        bars.append({"label": label, "fraction": fraction, "percentage": f"{fraction:.1%}"})
    return bars


def list_votes(decision: Decision) -> list[Reply]:
    """Return each class's score as arithmetic. Unlike the library's report, it omits no term."""
    neighborhood, details = decision.neighborhood, get_score_details(decision)
    formulas = {label: "; ".join(lines) for label, lines in format_centroid_scores(details).items()}
    if details.weights:
        terms = format_vote_weights(
            decision.fitted.plan.rule, neighborhood.distances, details.weights
        )
        for label, class_terms in group_by_label(neighborhood.labels, terms).items():
            formulas[label] = " + ".join(class_terms) + " = "
    votes = []
    for label in rank_classes(decision):
        formula, score = formulas.get(label, ""), decision.scores[label]
        if neighborhood.class_weights:
            unweighted_score = format_value(details.unweighted[label])
            weight = format_value(neighborhood.class_weights[label])
            formula += f"{unweighted_score}, × class weight {weight} = "
        votes.append({"label": label, "sum": formula + format_value(score)})
    return votes


def tabulate_neighbors(scene: Scene, decision: Decision) -> Reply:
    """Return the table of all the neighbors, nearest first."""
    weights = get_score_details(decision).weights
    neighbors = []
    for rank, (index, distance, label) in enumerate(decision.neighbors):
        values = list(map(format_coordinate, scene.convert_point(scene.rows[index]).values()))
        values.append(format_value(distance))
        if weights:
            values.append(format_value(weights[rank]))
        name = scene.get_row_name(index)
        neighbors.append({"index": index, "name": name, "label": label, "values": values})
    columns = ["neighbor", "class", "x", "y", "distance"] + (["vote"] if weights else [])
    return {"neighbor_columns": columns, "neighbors": neighbors}


def format_coordinate(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def explain_abstention(decision: Decision) -> str:
    if not decision.scores:
        return f"No point is within the radius, {format_value(decision.fitted.radius)}."
    return f"No class has the minimum vote fraction, {decision.fitted.plan.min_share:.1%}."
