"""The title, axes and legend around a plot area."""

from collections.abc import Callable, Sequence
from typing import NamedTuple
from zlib import crc32

from ..formatting import format_value
from .axis import Axis, compute_ticks
from .svg import (
    GRAY,
    GRID_COLOR,
    TITLE_CHARACTER_WIDTH,
    Picture,
    Pixel,
    build_picture,
    estimate_text_width,
    render_element,
    render_polyline,
    render_text,
    render_title,
)

type DataPoint = Sequence[float]  # x and y in the data's own units

# In pixels.
MIN_LEFT_MARGIN, TOP_MARGIN, BOTTOM_MARGIN = 74, 58, 50
Y_TITLE_WIDTH = 25
LEGEND_ROW_HEIGHT = 20

MAX_LEGEND_LABEL_LENGTH = 28


class LegendEntry(NamedTuple):
    render_icon: Callable[[Pixel], str]  # takes the icon's center
    label: str


def measure_tick_labels(axis: Axis, is_horizontal: bool) -> int:
    """Return the width in pixels of the widest tick label."""
    ticks = compute_ticks(axis, is_horizontal)
    return max((estimate_text_width(label) for _, label in ticks), default=0)


class Frame:
    """A plot under construction. Append markup to `elements`, and entries to `legend`.

    `origin` is the top left corner of the plot area. By default it leaves room for the titles.
    """

    def __init__(
        self,
        x_axis: Axis,
        y_axis: Axis,
        title: str = "",
        subtitle: str = "",
        origin: tuple[int, int] | None = None,
    ) -> None:
        self.x_axis, self.y_axis = x_axis, y_axis
        self.title, self.subtitle = title, subtitle
        if origin is None:
            labels_width = Y_TITLE_WIDTH + measure_tick_labels(y_axis, is_horizontal=False)
            origin = max(MIN_LEFT_MARGIN, labels_width), TOP_MARGIN
        self.left, self.top = origin
        self.right, self.bottom = self.left + x_axis.pixels, self.top + y_axis.pixels
        self.elements: list[str] = []
        self.legend: list[LegendEntry] = []

    def convert_to_pixel(self, point: DataPoint) -> Pixel:
        x_axis, y_axis = self.x_axis, self.y_axis
        return (
            self.left + (point[0] - x_axis.low) / (x_axis.high - x_axis.low) * x_axis.pixels,
            self.top + (y_axis.high - point[1]) / (y_axis.high - y_axis.low) * y_axis.pixels,
        )

    def convert_to_data(self, pixel: Pixel) -> tuple[float, float]:
        x_axis, y_axis = self.x_axis, self.y_axis
        return (
            x_axis.low + (pixel[0] - self.left) / x_axis.pixels * (x_axis.high - x_axis.low),
            y_axis.high - (pixel[1] - self.top) / y_axis.pixels * (y_axis.high - y_axis.low),
        )

    def is_visible(self, pixel: Pixel) -> bool:
        return self.left <= pixel[0] <= self.right and self.top <= pixel[1] <= self.bottom

    def add_legend_entry(self, render_icon: Callable[[Pixel], str], label: str) -> None:
        self.legend.append(LegendEntry(render_icon, label))

    def render_grid(self) -> list[str]:
        """Return a grid line and a label for each tick."""
        grid = []
        for value, label in compute_ticks(self.x_axis):
            x, _ = self.convert_to_pixel((value, self.y_axis.low))
            grid.append(render_polyline([(x, self.top), (x, self.bottom)], stroke=GRID_COLOR))
            grid.append(render_text((x, self.bottom + 17), label, text_anchor="middle"))
        for value, label in compute_ticks(self.y_axis, is_horizontal=False):
            _, y = self.convert_to_pixel((self.x_axis.low, value))
            grid.append(render_polyline([(self.left, y), (self.right, y)], stroke=GRID_COLOR))
            grid.append(render_text((self.left - 6, y + 4), label, text_anchor="end"))
        return grid

    def render_axis_titles(self) -> list[str]:
        center_x, center_y = (self.left + self.right) / 2, (self.top + self.bottom) / 2
        rotation = f"rotate(-90 16 {center_y})"
        return [
            render_text((center_x, self.bottom + 38), self.x_axis.name, text_anchor="middle"),
            render_text((16, center_y), self.y_axis.name, text_anchor="middle", transform=rotation),
        ]

    def render_plot_area(self) -> list[str]:
        """Return `elements`, clipped to the plot area, and the area's border."""
        width, height = self.x_axis.pixels, self.y_axis.pixels
        area = {"x": self.left, "y": self.top, "width": width, "height": height}
        # Several plots may share a page, so different areas need different ids.
        clip_id = f"area{crc32(repr(area).encode()):x}"
        return [
            render_element("clipPath", render_element("rect", "", **area), id=clip_id),
            render_element("g", "\n".join(self.elements), clip_path=f"url(#{clip_id})"),
            render_element("rect", "", **area, fill="none", stroke=GRAY),
        ]

    def to_picture(self) -> Picture:
        """Return the whole plot, with the legend at its right."""
        elements = [
            render_title((self.left, 24), self.title),
            render_text((self.left, 43), self.subtitle),
            *self.render_grid(),
            *self.render_axis_titles(),
            *self.render_plot_area(),
        ]
        legend_x = self.right + 24
        legend_width = 0
        for index, entry in enumerate(self.legend):
            label = format_value(entry.label, MAX_LEGEND_LABEL_LENGTH)
            legend_width = max(legend_width, estimate_text_width(label))
            y = self.top + 10.0 + index * LEGEND_ROW_HEIGHT
            elements.append(entry.render_icon((legend_x, y)))
            elements.append(render_text((legend_x + 16, y + 4), label))
        width = max(
            legend_x + 26 + legend_width,
            self.left + estimate_text_width(self.title, TITLE_CHARACTER_WIDTH),
            self.left + estimate_text_width(self.subtitle),
        )
        legend_bottom = self.top + LEGEND_ROW_HEIGHT * (len(self.legend) + 1)
        height = max(self.bottom + BOTTOM_MARGIN, legend_bottom)
        return build_picture(self.title, width, height, elements)
