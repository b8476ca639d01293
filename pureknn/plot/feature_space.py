"""Plots of a classifier's two-dimensional feature space."""

from collections.abc import Mapping, Sequence
from math import inf
from typing import Any

from ..errors import KNNError, Option
from ..evaluate.results import describe_rule
from ..explain.decision import Decision
from ..formatting import format_value
from ..model.base import Model
from ..model.fitting import FittedModel
from .decision_regions import draw_regions
from .frame import DataPoint
from .geometry import (
    choose_axes,
    locate_row,
    locate_training_rows,
    sample_ball_boundary,
    validate_plottable,
)
from .layers import (
    compute_local_clusters,
    draw_arrows,
    draw_centroids,
    draw_neighborhood,
    draw_neighbors,
    find_graph_edges,
    locate_neighbors,
)
from .scatter_plot import ScatterPlot
from .svg import Picture, render_ring, render_star

MAX_ARROWS = 1500


def scatter(
    model: Model, query: Any = None, *, zoom: bool = False, pins: Mapping[str, Any] | None = None
) -> Picture:
    """Plot the training set, and a query with its neighbors.

    zoom   show only the query's neighborhood
    pins   {name: row}, more rows to annotate
    """
    title = "Training set" if query is None else "Prediction"
    return plot_training_set(model, title, query, zoom, pins or {}, with_regions=False)


def regions(
    model: Model, query: Any = None, *, zoom: bool = False, pins: Mapping[str, Any] | None = None
) -> Picture:
    """Plot the same as `scatter`, over the decision regions."""
    return plot_training_set(model, "Decision regions", query, zoom, pins or {}, with_regions=True)


def centers(model: Model, query: Any) -> Picture:
    """Plot the centroid of each class's neighbors, in a ball of one standard deviation."""
    validate_plottable(model)
    fitted, decision = model.fitted, model.explain(query)
    query_point, points = locate_row(fitted, decision.row), locate_training_rows(fitted)
    visible_points = [query_point, *(locate_neighbors(decision) or points)]
    for cluster in compute_local_clusters(decision):
        visible_points += sample_ball_boundary(fitted, cluster.centroid, cluster.standard_deviation)
    plot = create_plot(fitted, format_title("Local centroids", decision), visible_points)
    plot.draw_points(points, fitted.labels, is_faint=True)
    draw_centroids(plot, decision)
    draw_neighbors(plot, decision)
    plot.draw_query(query_point)
    return plot.to_picture()


def arrows(
    model: Model, names: Sequence[str] = (), *, sources: Sequence[int] | None = None
) -> Picture:
    """Plot the k-nearest-neighbor graph: an arrow from each row to each of its neighbors.

    names     labels for the first rows
    sources   the indices of the rows whose arrows are drawn; by default all
    """
    validate_plottable(model)
    fitted = model.fitted
    points = locate_training_rows(fitted)
    edges = find_graph_edges(fitted, range(len(points)) if sources is None else sources, MAX_ARROWS)
    if edges is None:
        raise KNNError(
            Option("k", fitted.plan.k),
            f" gives over {MAX_ARROWS} arrows. Lower it, or plot fewer rows",
        )
    plot = create_plot(fitted, "Nearest-neighbor graph", points)
    draw_arrows(plot, fitted, edges)
    plot.draw_points(points, fitted.labels, 5.0 if len(points) < 50 else 4.0)
    plot.draw_names(points, names)
    return plot.to_picture()


def plot_training_set(
    model: Model, title: str, query: Any, zoom: bool, pins: Mapping[str, Any], with_regions: bool
) -> Picture:
    validate_plottable(model)
    fitted = model.fitted
    points = locate_training_rows(fitted)
    pin_points = {name: locate_row(fitted, model.explain(row).row) for name, row in pins.items()}
    decision = None if query is None else model.explain(query)
    visible_points = points
    if decision:
        title, visible_points = format_title(title, decision), list_visible_points(decision, zoom)
    elif zoom:
        raise KNNError(Option("zoom", True), " needs a query to zoom in on")
    plot = create_plot(fitted, title, [*visible_points, *pin_points.values()])

    if with_regions:
        draw_regions(plot, model)
    plot.draw_points(points, fitted.labels, 5.0 if zoom else 4.0, zoom and not with_regions)
    for name, point in pin_points.items():
        render_head = render_ring if point in points else render_star  # a star would hide a row
        plot.elements.append(plot.render_pin(point, name, render_head))
    if decision:
        draw_neighborhood(plot, decision)
        draw_neighbors(plot, decision)
        plot.draw_query(locate_row(fitted, decision.row))
    return plot.to_picture()


def list_visible_points(decision: Decision, zoom: bool) -> list[DataPoint]:
    """Return the points that the axes must include, to show the query and its neighborhood."""
    fitted = decision.fitted
    query = locate_row(fitted, decision.row)
    radius = max([*decision.neighborhood.distances, fitted.radius if fitted.radius < inf else 0])
    if zoom:
        boundary = sample_ball_boundary(fitted, query, 2 * radius)
        return [query, *boundary, *locate_neighbors(decision)]
    return [query, *sample_ball_boundary(fitted, query, radius), *locate_training_rows(fitted)]


def create_plot(fitted: FittedModel, title: str, points: Sequence[DataPoint]) -> ScatterPlot:
    """Return an empty plot whose axes include `points`."""
    x_axis, y_axis = choose_axes(fitted, points)
    return ScatterPlot(x_axis, y_axis, fitted.classes, title, describe_hyperparameters(fitted))


def format_title(title: str, decision: Decision) -> str:
    prediction = "model abstains" if decision.label is None else format_value(decision.label)
    return f"{title}: {prediction}"


def describe_hyperparameters(fitted: FittedModel) -> str:
    plan = fitted.plan
    parts = [describe_rule(plan.rule, plan.k), plan.metric.name]
    parts.append(f"scaled by {plan.normalize}" if plan.normalize else "not scaled")
    if fitted.feature_weights:
        weights = [format_value(float(weight)) for weight in fitted.feature_weights]
        parts.append(f"feature weights {', '.join(weights)}")
    if plan.class_weights:
        parts.append("classes balanced" if plan.class_weights == "balanced" else "classes weighted")
    if plan.radius is not None:
        parts.append(f"radius {format_value(plan.radius)}")
    if plan.min_share:
        parts.append(f"min_share {format_value(plan.min_share)}")
    return "; ".join(parts)
