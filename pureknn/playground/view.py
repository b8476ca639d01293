"""Which part of the feature space a scene shows, and how that fills the page's plot.

A *view* is [[x low, x high], [y low, y high]], as it would fill a plot area of 4:3. An area of
another shape shows more along one axis, so that circles stay round on every screen.
"""

from collections.abc import Callable, Sequence
from statistics import pstdev

from ..plot.axis import Axis
from ..plot.frame import DataPoint, Frame, measure_tick_labels
from ..plot.geometry import VIEW_PADDING
from ..plot.scatter_plot import ScatterPlot
from ..plot.svg import render_svg
from .scene import Scene

type Size = tuple[int, int]  # width and height in pixels

ASPECT_RATIO = (4, 3)
MAX_ELONGATION = 6  # of the plotted data; beyond it, readable data matters more than round circles
TOP_PADDING, BOTTOM_PADDING, TICK_LABEL_PADDING = 8, 22, 12  # in pixels
MIN_AREA_PIXELS = 20


def compute_range(values: Sequence[float]) -> float:
    return max(values) - min(values)


def choose_unit_lengths(rows: Sequence[DataPoint], normalize: object) -> list[float]:
    """Return the amounts of x and y to draw equally long: if possible, equal as distances."""
    columns = list(zip(*rows, strict=True))
    ranges = [compute_range(column) for column in columns]
    if not rows or 0 in ranges:
        return [1.0, 1.0]
    statistics: list[Callable[[Sequence[float]], float]] = []
    if normalize is None:
        statistics.append(lambda _: 1.0)
    if normalize != "minmax":
        statistics.append(pstdev)
    for compute_statistic in statistics:
        x_unit, y_unit = map(compute_statistic, columns)
        width, height = ranges[0] * y_unit, ranges[1] * x_unit
        if 0 < max(width, height) <= MAX_ELONGATION * min(width, height):
            return [x_unit, y_unit]
    return ranges


def fit_view(rows: Sequence[DataPoint], query: DataPoint, normalize: object) -> list[list[float]]:
    """Return a view of all the rows and the query, in which a Euclidean ball is a circle."""
    columns = list(zip(*rows, query, strict=True))
    unit_lengths = choose_unit_lengths(rows, normalize)
    shape = [side * length for side, length in zip(ASPECT_RATIO, unit_lengths, strict=True)]
    scale = max(compute_range(column) / side for column, side in zip(columns, shape, strict=True))
    view = []
    for column, side in zip(columns, shape, strict=True):
        middle = (min(column) + max(column)) / 2
        # The second term keeps the ends distinct after they are rounded to 13 digits.
        half_span = max(VIEW_PADDING * (scale or 1) * side / 2, 1e-10 * abs(middle))
        view.append([float(f"{end:.13g}") for end in (middle - half_span, middle + half_span)])
    return view


def fit_axes(
    size: Size, build_axes: Callable[[int, int], tuple[Axis, Axis]]
) -> tuple[Axis, Axis, tuple[int, int]]:
    """Return the axes and origin of the largest plot area that leaves room for its tick labels.

    `build_axes` takes the area's width and height.
    """
    width, height = size
    area_height = max(height - TOP_PADDING - BOTTOM_PADDING, MIN_AREA_PIXELS)
    left = right = 0
    while True:  # the ticks depend on the margins, which only grow
        x_axis, y_axis = build_axes(max(width - left - right, MIN_AREA_PIXELS), area_height)
        needed_right = measure_tick_labels(x_axis, is_horizontal=True) // 2 + 4
        y_label_width = measure_tick_labels(y_axis, is_horizontal=False)
        needed_left = max(needed_right, y_label_width * 11 // 10 + TICK_LABEL_PADDING)
        if needed_left <= left and needed_right <= right:
            return x_axis, y_axis, (left, TOP_PADDING)
        left, right = max(left, needed_left), max(right, needed_right)


def create_scene_plot(scene: Scene, size: Size) -> ScatterPlot:
    """Return an empty plot of the scene's view. The page draws the titles and the legend."""

    def build_axes(width: int, height: int) -> tuple[Axis, Axis]:
        scale = min(width / ASPECT_RATIO[0], height / ASPECT_RATIO[1])
        axes = []
        for index, pixels in enumerate((width, height)):
            low, high = scene.view[index]
            padding = (high - low) * (pixels / (scale * ASPECT_RATIO[index]) - 1) / 2
            axis = Axis("", low - padding, high + padding, pixels, min_tick_spacing=32)
            axes.append(axis if scene.types[index] == "number" else axis._replace(kind="date"))
        return axes[0], axes[1]

    x_axis, y_axis, origin = fit_axes(size, build_axes)
    plot = ScatterPlot(x_axis, y_axis, scene.classes, origin=origin)
    plot.legend.clear()  # the page lists the classes separately
    return plot


def render_layer(frame: Frame, size: Size, with_grid: bool = False) -> str:
    """Return the frame's elements as an SVG that stretches over the page's element of `size`."""
    grid = frame.render_grid() if with_grid else []
    return render_svg([*grid, *frame.render_plot_area()], (0, 0, *size), preserveAspectRatio="none")
