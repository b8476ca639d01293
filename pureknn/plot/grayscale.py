"""Rows as small grayscale images."""

from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest
from math import ceil, isfinite, isqrt

from ..errors import KNNError, Option
from ..formatting import format_value
from ..model.validation import validate_integer
from ..search.heap import group_by_label
from .svg import (
    GRAY,
    TITLE_CHARACTER_WIDTH,
    Picture,
    build_picture,
    estimate_text_width,
    render_element,
    render_text,
    render_title,
)

MIN_IMAGE_WIDTH, SPACING, LINE_HEIGHT, TITLE_HEIGHT = 72, 16, 15, 24  # in pixels
MAX_VALUES = 200_000
WHITE = 255


def images(
    rows: Iterable[Iterable[float]],
    captions: Iterable[object] = (),
    title: str = "",
    *,
    width: int | None = None,
    per_line: int = 8,
) -> Picture:
    """Plot each row as an image. Larger values are darker, on one scale for all the images.

    captions   one for each row; a caption may have several lines
    width      the number of values in each line of an image; by default the images are square
    per_line   the number of images side by side
    """
    image_rows = validate_image_rows(rows)
    width = validate_image_width(width, len(image_rows[0]))
    caption_lines = [list(map(format_value, str(caption).splitlines())) for caption in captions]
    if len(caption_lines) > len(image_rows):
        raise KNNError(
            f"captions has {len(caption_lines)} items, but rows has only {len(image_rows)}"
        )
    per_line = min(validate_integer(per_line, "per_line"), len(image_rows))
    low, high = min(map(min, image_rows)), max(map(max, image_rows))

    cell_size = ceil(MIN_IMAGE_WIDTH / width)
    image_width, image_height = cell_size * width, cell_size * len(image_rows[0]) // width
    tile_width = max([image_width, *map(estimate_text_width, chain(*caption_lines))])
    tile_height = image_height + LINE_HEIGHT * max(map(len, caption_lines), default=0)
    top = SPACING + TITLE_HEIGHT if title else SPACING

    elements = [render_title((SPACING, 26), title)]
    for index, (row, lines) in enumerate(zip_longest(image_rows, caption_lines)):
        tile_row, tile_column = divmod(index, per_line)
        x = SPACING + tile_column * (tile_width + SPACING) + (tile_width - image_width) // 2
        y = top + tile_row * (tile_height + SPACING)
        levels = [WHITE] * len(row)
        if high > low:
            levels = [round(WHITE * (high - value) / (high - low)) for value in row]
        elements += render_cells(levels, x, y, width, cell_size)
        area = {"x": x, "y": y, "width": image_width, "height": image_height}
        elements.append(render_element("rect", "", **area, fill="none", stroke=GRAY))
        for line_number, line in enumerate(lines or (), 1):
            pixel = x + image_width / 2, y + image_height + LINE_HEIGHT * line_number
            elements.append(render_text(pixel, line, text_anchor="middle"))

    total_width = max(
        SPACING + per_line * (tile_width + SPACING),
        2 * SPACING + estimate_text_width(title, TITLE_CHARACTER_WIDTH),
    )
    total_height = top + ceil(len(image_rows) / per_line) * (tile_height + SPACING)
    return build_picture(title, total_width, total_height, elements)


def render_cells(levels: Sequence[int], left: int, top: int, width: int, size: int) -> list[str]:
    """Return one path for each gray level, of squares of `size` pixels in lines of `width`."""
    paths = []
    for level, indices in group_by_label(levels, range(len(levels))).items():
        squares = "".join(
            f"M{left + index % width * size} {top + index // width * size}h{size}v{size}h-{size}z"
            for index in indices
        )
        fill = "#" + f"{level:02x}" * 3
        paths.append(render_element("path", d=squares, fill=fill, shape_rendering="crispEdges"))
    return paths


def validate_image_rows(rows: Iterable[Iterable[float]]) -> list[list[float]]:
    try:
        image_rows = [list(row) for row in rows]
        is_numeric = all(map(isfinite, chain(*image_rows)))
    except TypeError:
        is_numeric = False
    if not is_numeric or len(set(map(len, image_rows))) != 1 or not image_rows[0]:
        raise KNNError("rows must be nonempty lists of finite numbers, all of one length")
    value_count = len(image_rows) * len(image_rows[0])
    if value_count > MAX_VALUES:
        raise KNNError(f"rows must have at most {MAX_VALUES:,} values in all, got {value_count:,}")
    return image_rows


def validate_image_width(width: int | None, row_length: int) -> int:
    """Return `width`, or by default the side of a square image."""
    if width is None:
        if isqrt(row_length) ** 2 != row_length:
            raise KNNError(f"rows of {row_length} values are not square. Set ", Option("width"))
        return isqrt(row_length)
    width = validate_integer(width, "width")
    if row_length % width:
        raise KNNError(Option("width", width), f" does not divide the row length, {row_length}")
    return width
