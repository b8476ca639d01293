"""SVG elements, and the markers that distinguish classes. A `render_` function returns markup."""

import os
from collections.abc import Iterable
from html import escape
from math import cos, radians, sin, tau
from typing import NamedTuple

from ..formatting import escape_unprintable, measure_text_width
from ..records.files import write_atomically

type Pixel = tuple[float, float]  # x grows to the right, and y downward
type ViewBox = tuple[int, int, int, int]  # left, top, width, height

FOREGROUND, BACKGROUND, GRAY, GRID_COLOR = "#222222", "#ffffff", "#888888", "#e6e6e6"
# Okabe and Ito's palette for color-blind readers, with gray and indigo for yellow and black.
# Green comes fourth, because as a pale region it looks like the blue.
COLORS = ("#0072b2", "#e69f00", "#cc79a7", "#009e73", "#d55e00", "#56b4e9", "#777777", "#332288")
CHARACTER_WIDTH, TITLE_CHARACTER_WIDTH = 7, 9  # estimates, in pixels


class Shape(NamedTuple):
    """A polygon whose vertices alternate between two radii. With no vertices, a circle."""

    vertex_count: int
    rotation_degrees: int
    outer_radius: float
    inner_radius: float


# Eight shapes and eight colors make 64 distinct markers.
SHAPES = (
    Shape(0, 0, 1.0, 1.0),  # circle
    Shape(4, 45, 1.25, 1.25),  # square
    Shape(3, 0, 1.4, 1.4),  # triangle
    Shape(4, 0, 1.3, 1.3),  # diamond
    Shape(3, 180, 1.4, 1.4),  # triangle, pointing down
    Shape(8, 45, 1.6, 0.55),  # cross
    Shape(8, 0, 1.6, 0.55),  # plus
    Shape(3, 90, 1.4, 1.4),  # triangle, pointing right
)
STAR = Shape(10, 0, 1.6, 0.68)


class Picture:
    """A plot. `svg` is its markup, which a notebook displays."""

    def __init__(self, svg: str) -> None:
        self.svg = svg

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the plot to an SVG file."""
        write_atomically(path, self.svg)

    def __str__(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return "<Picture: display it in a notebook, or call save('name.svg')>"

    def _repr_svg_(self) -> str:
        return self.svg


def get_color(series_index: int) -> str:
    return COLORS[series_index % len(COLORS)]


def estimate_text_width(text: str, character_width: int = CHARACTER_WIDTH) -> int:
    """Return the approximate width of `text` in pixels."""
    return character_width * measure_text_width(text)


def render_element(tag: str, content: str = "", **attributes: object) -> str:
    """Return an element, with a hyphen for each underscore in the attributes' names.

    Nothing is escaped: pass a user's text through `escape_text` first.
    """
    start_tag = tag
    for name, value in attributes.items():
        formatted_value = f"{value:.1f}" if isinstance(value, float) else value
        start_tag += f' {name.replace("_", "-")}="{formatted_value}"'
    return f"<{start_tag}>{content}</{tag}>" if content else f"<{start_tag}/>"


def escape_text(text: object) -> str:
    """Escape text as ASCII markup, so that no file or terminal encoding can corrupt it."""
    return escape(escape_unprintable(text)).encode("ascii", "xmlcharrefreplace").decode()


def render_text(pixel: Pixel, text: object, **attributes: object) -> str:
    return render_element("text", escape_text(text), x=pixel[0], y=pixel[1], **attributes)


def render_title(pixel: Pixel, title: str) -> str:
    return render_text(pixel, title, font_size=15, font_weight="bold")


def render_polyline(pixels: Iterable[Pixel], tag: str = "polyline", **attributes: object) -> str:
    """Return a line through `pixels`, unfilled by default. tag="polygon" closes it."""
    points = " ".join([f"{x:.1f},{y:.1f}" for x, y in pixels])
    return render_element(tag, "", **{"points": points, "fill": "none", **attributes})


def render_shape(center: Pixel, shape: Shape, size: float, **style: object) -> str:
    x, y = center
    if shape.vertex_count == 0:
        return render_element("circle", "", cx=x, cy=y, r=size, **style)
    vertices = []
    for index in range(shape.vertex_count):
        angle = tau * index / shape.vertex_count + radians(shape.rotation_degrees)
        radius = size * (shape.inner_radius if index % 2 else shape.outer_radius)
        vertices.append((x + radius * sin(angle), y - radius * cos(angle)))
    return render_polyline(vertices, "polygon", **style)


def render_marker(center: Pixel, series_index: int, size: float = 4.0, **style: object) -> str:
    """Return the marker of a class or a curve. Each `series_index` below 64 has its own."""
    # Shift the shapes each time that the colors repeat.
    shape = SHAPES[(series_index + series_index // len(COLORS)) % len(SHAPES)]
    style = {"fill": get_color(series_index), "stroke": BACKGROUND, "stroke_width": "0.6", **style}
    return render_shape(center, shape, size, **style)


def render_star(center: Pixel, size: float = 5.5) -> str:
    return render_shape(center, STAR, size, fill=FOREGROUND, stroke=BACKGROUND, stroke_width="0.8")


def render_ring(center: Pixel) -> str:
    return render_element("circle", cx=center[0], cy=center[1], r=8, fill="none", stroke=FOREGROUND)


def render_crosshair(center: Pixel) -> str:
    x, y = center
    pixels = [(x - 5, y), (x + 5, y), center, (x, y - 5), (x, y + 5)]
    return render_polyline(pixels, stroke=FOREGROUND)


def render_svg(elements: Iterable[str], view_box: ViewBox, **attributes: object) -> str:
    """Return the root element, with the default font and color."""
    _, _, width, height = view_box
    return render_element(
        "svg",
        "\n" + "\n".join(elements) + "\n",
        xmlns="http://www.w3.org/2000/svg",
        viewBox=" ".join(map(str, view_box)),
        width=width,
        height=height,
        **attributes,
        font_family="sans-serif",
        font_size=12,
        fill=FOREGROUND,
    )


def build_picture(title: str, width: int, height: int, elements: Iterable[str]) -> Picture:
    """Put `elements` on an opaque background, which keeps them readable on a dark page."""
    background = render_element("rect", width=width, height=height, rx=6, fill=BACKGROUND)
    children = [render_element("title", escape_text(title)), background, *elements]
    return Picture(render_svg(children, (0, 0, width, height), role="img") + "\n")
