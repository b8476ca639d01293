"""What a model adds to a scatter plot: neighbors, neighborhoods, centroids and arrows."""

from collections.abc import Iterable
from itertools import pairwise
from math import atan2, cos, dist, hypot, inf, sin, sqrt, tau
from typing import Any, NamedTuple

from ..centers import compute_centroid
from ..explain.decision import Decision
from ..formatting import format_value
from ..ldknn import LDKNN
from ..model.fitting import FittedModel
from ..search.heap import filter_by_radius, group_by_label
from .frame import DataPoint
from .geometry import RAY_ANGLES, find_boundary_fraction, locate_row, locate_training_rows
from .scatter_plot import ScatterPlot
from .svg import BACKGROUND, FOREGROUND, GRAY, Pixel, get_color, render_marker, render_polyline

DASHED = {"stroke_dasharray": "5 3"}
DOTTED = {"stroke_dasharray": "1.5 2.5", "stroke_width": "1.5"}
OUTLINED = {"stroke": FOREGROUND, "stroke_width": "1.2"}
HOLLOW = {"fill": BACKGROUND, "stroke_width": "2.5"}

# A ball's boundary is subdivided until its segments are this short, or its rays this close.
MAX_SEGMENT_PIXELS, MIN_RAY_ANGLE = 24, 1e-3


class LocalCluster(NamedTuple):
    """The neighbors of one class."""

    label: Any
    centroid: DataPoint
    standard_deviation: float


def render_line_icon(center: Pixel, **style: Any) -> str:
    x, y = center
    return render_polyline([(x - 8, y), (x + 8, y)], stroke=FOREGROUND, **style)


def draw_ball(
    plot: ScatterPlot, fitted: FittedModel, center: DataPoint, radius: float, **style: Any
) -> None:
    """Draw the points at the distance `radius` from `center`, by casting rays from it."""
    x, y = plot.convert_to_pixel(center)
    ray_length = 2 * (plot.x_axis.pixels + plot.y_axis.pixels) + hypot(x, y)  # past the plot area

    def cast_ray(angle: float) -> Pixel:
        dx, dy = ray_length * cos(angle), ray_length * sin(angle)
        end_x, end_y = plot.convert_to_data((x + dx, y + dy))
        ray = end_x - center[0], end_y - center[1]
        fraction = find_boundary_fraction(fitted, center, ray, radius)
        return x + fraction * dx, y + fraction * dy

    def subdivide_arc(start: tuple[float, Pixel], end: tuple[float, Pixel]) -> list[Pixel]:
        """Return the vertices from `start` up to `end`. A thin ball needs more rays."""
        (start_angle, start_pixel), (end_angle, end_pixel) = start, end
        if (
            dist(start_pixel, end_pixel) < MAX_SEGMENT_PIXELS
            or end_angle - start_angle < MIN_RAY_ANGLE
            or not (plot.is_visible(start_pixel) or plot.is_visible(end_pixel))
        ):
            return [start_pixel]
        middle_angle = (start_angle + end_angle) / 2
        middle = middle_angle, cast_ray(middle_angle)
        return subdivide_arc(start, middle) + subdivide_arc(middle, end)

    vertices = []
    for start, end in pairwise((angle, cast_ray(angle)) for angle in (*RAY_ANGLES, tau)):
        vertices += subdivide_arc(start, end)
    plot.elements.append(render_polyline(vertices, "polygon", **style))


def locate_neighbors(decision: Decision) -> list[DataPoint]:
    fitted = decision.fitted
    return [locate_row(fitted, fitted.dataset[index]) for index in decision.neighborhood.indices]


def draw_neighborhood(plot: ScatterPlot, decision: Decision) -> None:
    """Draw the ball of the k nearest (of each class, under a per-class rule), and the radius."""
    neighborhood, fitted = decision.neighborhood, decision.fitted
    query = locate_row(fitted, decision.row)
    if fitted.plan.k and neighborhood.labels:
        if fitted.plan.rule.per_class:
            distances_by_label = group_by_label(neighborhood.labels, neighborhood.distances)
            for label, distances in distances_by_label.items():
                color = get_color(plot.class_indices[label])
                draw_ball(plot, fitted, query, distances[-1], stroke=color, **DASHED)
        else:
            draw_ball(plot, fitted, query, neighborhood.distances[-1], stroke=FOREGROUND, **DASHED)
        plot.add_legend_entry(lambda center: render_line_icon(center, **DASHED), "neighborhood")
    if fitted.radius < inf:
        draw_ball(plot, fitted, query, fitted.radius, stroke=FOREGROUND, **DOTTED)
        radius_label = f"radius {format_value(fitted.radius)}"
        plot.add_legend_entry(lambda center: render_line_icon(center, **DOTTED), radius_label)


def add_marker_legend(plot: ScatterPlot, label: str, size: float, **style: object) -> None:
    """Add a legend entry for a style of marker that any class may have."""
    plot.add_legend_entry(lambda center: render_marker(center, 0, size, **style), label)


def draw_neighbors(plot: ScatterPlot, decision: Decision, size: float = 5.5) -> None:
    pixels = map(plot.convert_to_pixel, locate_neighbors(decision))
    labels_by_pixel = group_by_label(pixels, decision.neighborhood.labels)
    plot.draw_markers(labels_by_pixel, size, **OUTLINED)
    if labels_by_pixel:
        add_marker_legend(plot, "neighbor", 5.5, fill=BACKGROUND, **OUTLINED)


def compute_local_clusters(decision: Decision) -> list[LocalCluster]:
    neighborhood = decision.neighborhood
    if not neighborhood.labels:
        return []
    variances = LDKNN().scores(neighborhood).variances  # the model's own rule may not compute them
    points = group_by_label(neighborhood.labels, locate_neighbors(decision))
    weights = group_by_label(neighborhood.labels, neighborhood.row_weights)
    return [
        LocalCluster(label, compute_centroid(points[label], weights[label]), sqrt(variance))
        for label, variance in zip(points, variances, strict=True)
    ]


def draw_centroids(plot: ScatterPlot, decision: Decision, with_deviations: bool = True) -> None:
    """Draw each class's local centroid, a line to it from the query, and its standard deviation."""
    query_pixel = plot.convert_to_pixel(locate_row(decision.fitted, decision.row))
    for label, centroid, standard_deviation in compute_local_clusters(decision):
        class_index = plot.class_indices[label]
        color = get_color(class_index)
        if with_deviations:
            style = {"stroke": color, "fill": color, "fill_opacity": "0.12"}
            draw_ball(plot, decision.fitted, centroid, standard_deviation, **style)
        pixel = plot.convert_to_pixel(centroid)
        plot.elements.append(render_polyline([query_pixel, pixel], stroke=FOREGROUND))
        plot.elements.append(render_marker(pixel, class_index, 7.0, stroke=color, **HOLLOW))
    add_marker_legend(plot, "centroid", 6.0, stroke=GRAY, **HOLLOW)
    if with_deviations:
        add_marker_legend(
            plot, "standard deviation s", 8.0, fill=GRAY, fill_opacity="0.15", stroke=GRAY
        )
    plot.add_legend_entry(render_line_icon, "distance D")


def render_arrow(start: Pixel, end: Pixel) -> str:
    """Return an arrow between two markers, offset so that it does not cover the reverse arrow."""
    angle, length = atan2(end[1] - start[1], end[0] - start[0]), dist(start, end)

    def compute_pixel(forward: float, sideways: float) -> Pixel:
        return (
            start[0] + forward * cos(angle) - sideways * sin(angle),
            start[1] + forward * sin(angle) + sideways * cos(angle),
        )

    tip = length - min(7, length / 4)
    head_base = tip - min(7, length / 3)
    head = [compute_pixel(tip, 3), compute_pixel(head_base, 0.2), compute_pixel(head_base, 5.8)]
    shaft = [compute_pixel(length - tip, 3), compute_pixel(head_base, 3)]
    shaft_markup = render_polyline(shaft, stroke=FOREGROUND)
    return shaft_markup + render_polyline(head, "polygon", fill=FOREGROUND)


def render_arrow_icon(center: Pixel) -> str:
    x, y = center
    return render_arrow((x - 14, y - 3), (x + 16, y - 3))


def find_graph_edges(
    fitted: FittedModel, source_indices: Iterable[int], max_count: int
) -> list[tuple[int, int]] | None:
    """Return (row index, neighbor index) pairs, or None if there are over `max_count`."""
    k, radius = fitted.plan.k, fitted.radius
    edges = []
    for source in source_indices:
        point = fitted.points[source]
        if k:
            candidates = fitted.find_row_neighbors(source, k)
        else:
            candidates = fitted.search.find_within(point, radius)
        neighbors = filter_by_radius(candidates, radius, fitted.compute_tolerance(point))
        edges += [(source, target) for _, target in neighbors]
        if len(edges) > max_count:
            return None
    return edges


def draw_arrows(plot: ScatterPlot, fitted: FittedModel, edges: Iterable[tuple[int, int]]) -> None:
    """Draw an arrow for each edge. Duplicate rows share their arrows."""
    pixels = list(map(plot.convert_to_pixel, locate_training_rows(fitted)))
    segments = dict.fromkeys((pixels[source], pixels[target]) for source, target in edges)
    plot.elements += [render_arrow(start, end) for start, end in segments if start != end]
    plot.add_legend_entry(render_arrow_icon, "points to a neighbor")
