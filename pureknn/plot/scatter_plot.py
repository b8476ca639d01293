"""A frame for labeled points, in which each class has its own marker. It needs no model."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from random import Random
from typing import Any

from ..errors import KNNError
from ..formatting import format_value
from ..search.heap import group_by_label
from .axis import Axis
from .frame import DataPoint, Frame
from .svg import (
    FOREGROUND,
    Pixel,
    estimate_text_width,
    render_marker,
    render_polyline,
    render_star,
    render_text,
)

MAX_CLASSES = 40
MAX_POINTS = 2000  # beyond this, a random sample is drawn
MAX_DUPLICATE_COUNTS = 100  # more count labels would hide the markers
DENSE_POINT_COUNT, DENSE_MARKER_SIZE = 600, 2.8


class ScatterPlot(Frame):
    """A frame whose legend starts with `classes`. A `draw_` method appends to its elements."""

    def __init__(
        self,
        x_axis: Axis,
        y_axis: Axis,
        classes: Sequence[Any],
        title: str = "",
        subtitle: str = "",
        origin: tuple[int, int] | None = None,
    ) -> None:
        if len(classes) > MAX_CLASSES:
            raise KNNError(f"a plot can show at most {MAX_CLASSES} classes, got {len(classes)}")
        super().__init__(x_axis, y_axis, title, subtitle, origin)
        self.class_indices = {label: index for index, label in enumerate(classes)}
        for label, index in self.class_indices.items():
            self.add_legend_entry(partial(render_marker, series_index=index), format_value(label))

    def draw_markers(
        self, labels_by_pixel: Mapping[Pixel, list[Any]], size: float, **style: object
    ) -> None:
        """Draw a marker for each class at each pixel, nested so that none hides another."""
        for pixel, labels in labels_by_pixel.items():
            for depth, label in enumerate(dict.fromkeys(labels)):
                nested_size = size / (1 + depth * 0.7)
                marker = render_marker(pixel, self.class_indices[label], nested_size, **style)
                self.elements.append(marker)

    def draw_points(
        self,
        points: Iterable[DataPoint],
        labels: Iterable[Any],
        size: float = 4.0,
        is_faint: bool = False,
    ) -> None:
        """Draw the visible points, with a count beside each set of duplicates."""
        labels_by_pixel = group_by_label(map(self.convert_to_pixel, points), labels)
        pixels = list(filter(self.is_visible, labels_by_pixel))
        if len(pixels) > MAX_POINTS:
            row_count = sum(len(labels_by_pixel[pixel]) for pixel in pixels)
            pixels = Random(0).sample(pixels, MAX_POINTS)
            sample_count = sum(len(labels_by_pixel[pixel]) for pixel in pixels)
            self.subtitle += f"; {sample_count} of {row_count} rows shown"
        if len(pixels) >= DENSE_POINT_COUNT:
            size = DENSE_MARKER_SIZE
        labels_by_pixel = {pixel: labels_by_pixel[pixel] for pixel in pixels}
        self.draw_markers(labels_by_pixel, size, fill_opacity="0.45" if is_faint else "0.9")

        counts = {pixel: len(group) for pixel, group in labels_by_pixel.items() if len(group) > 1}
        if len(counts) > MAX_DUPLICATE_COUNTS:
            self.subtitle += f"; {len(counts)} markers are duplicate rows"
        elif counts:
            for (x, y), count in counts.items():
                self.elements.append(render_text((x + size, y - size), count, font_size=2.2 * size))
            self.add_legend_entry(render_count_icon, "rows at one point")

    def draw_names(self, points: Iterable[DataPoint], names: Iterable[str]) -> None:
        """Write each name above its point. There may be fewer names than points."""
        for point, name in zip(points, names, strict=False):
            if name:
                x, y = self.convert_to_pixel(point)
                label = render_text((x - 4, y - 11), format_value(name), font_weight="bold")
                self.elements.append(label)

    def render_pin(self, point: DataPoint, name: str, render_head: Callable[[Pixel], str]) -> str:
        """Return an annotation: `render_head` at the point, and a leader line to its name."""
        x, y = self.convert_to_pixel(point)
        name = format_value(name)
        # The name goes below and to the right, unless it would leave the plot area.
        x_sign = 1 if x + 56 + estimate_text_width(name) <= self.right else -1
        y_sign = 1 if self.is_visible((x, y + 34)) else -1
        leader = [(x + 7 * x_sign, y + 3.4 * y_sign), (x + 46 * x_sign, y + 22 * y_sign)]
        style = {"font_weight": "bold", "text_anchor": "start" if x_sign > 0 else "end"}
        elements = [
            render_polyline(leader, stroke=FOREGROUND),
            render_text((x + 50 * x_sign, y + 4 + 24 * y_sign), name, **style),
            render_head((x, y)),
        ]
        return "\n".join(elements)

    def draw_query(self, point: DataPoint, size: float = 5.5) -> None:
        self.elements.append(render_star(self.convert_to_pixel(point), size))
        self.add_legend_entry(render_star, "query")


def render_count_icon(center: Pixel) -> str:
    """Return the legend's symbol for the count that marks coinciding rows."""
    return render_text((center[0] - 3, center[1] + 4), 2)
