"""Decision regions: a grid of square cells, each colored by the class that is predicted there."""

from functools import cache
from itertools import groupby, product
from math import ceil
from typing import Any

from ..errors import KNNError
from ..model.base import Model
from .geometry import locate_training_rows
from .scatter_plot import ScatterPlot
from .svg import GRAY, Pixel, get_color, render_element

type LabelGrid = list[list[Any]]  # grid[row][column], from the top left


def predict_grid(plot: ScatterPlot, model: Model, cell_size: int, stride: int = 1) -> LabelGrid:
    """Return the prediction for each cell of `cell_size` pixels.

    With stride > 1, only the middle cell of each stride x stride block is predicted at first,
    and the others copy it. A flood fill then corrects the cells on class boundaries and around
    training rows. That is several times faster, but can miss a narrow region that has no row.
    """
    fitted = model.fitted
    # Slightly off each cell's center, so that no point is the origin, which has no cosine distance.
    xs = [
        plot.convert_to_data((x + cell_size / 2.01, plot.top))[0]
        for x in range(plot.left, plot.right, cell_size)
    ]
    ys = [
        plot.convert_to_data((plot.left, y + cell_size / 2))[1]
        for y in range(plot.top, plot.bottom, cell_size)
    ]

    @cache
    def predict_cell(row: int, column: int) -> Any:
        try:
            return model.predict_row(fitted, (xs[column], ys[row])).label
        except KNNError:
            if fitted.plan.metric.takes_coordinates:  # the cell is off the globe
                return None
            raise

    sampled_columns = list_block_middles(len(xs), stride)
    grid = []
    for row in list_block_middles(len(ys), stride):
        grid.append([predict_cell(row, column) for column in sampled_columns])
    if stride == 1:
        return grid

    pending_cells = []
    for x, y in filter(plot.is_visible, map(plot.convert_to_pixel, locate_training_rows(fitted))):
        row, column = ceil((y - plot.top) / cell_size) - 1, ceil((x - plot.left) / cell_size) - 1
        pending_cells.append((row, column))
    pending_cells += find_boundary_cells(grid)
    while pending_cells:
        row, column = pending_cells.pop()
        is_in_grid = 0 <= row < len(ys) and 0 <= column < len(xs)
        if is_in_grid and predict_cell(row, column) != grid[row][column]:
            grid[row][column] = predict_cell(row, column)
            pending_cells += product((row - 1, row, row + 1), (column - 1, column, column + 1))
    return grid


def list_block_middles(count: int, stride: int) -> list[int]:
    """Return, for each index below `count`, the middle index of its block of `stride`.

    >>> list_block_middles(7, 3)
    [1, 1, 1, 4, 4, 4, 6]
    """
    return [min(index - index % stride + stride // 2, count - 1) for index in range(count)]


def find_boundary_cells(grid: LabelGrid) -> list[tuple[int, int]]:
    """Return the (row, column) of each cell whose label differs from an adjacent cell's."""
    cells = []
    for row, labels in enumerate(grid):
        for column, label in enumerate(labels):
            if row > 0 and grid[row - 1][column] != label:
                cells += [(row, column), (row - 1, column)]
            if column > 0 and labels[column - 1] != label:
                cells += [(row, column), (row, column - 1)]
    return cells


def render_blank_icon(center: Pixel) -> str:
    x, y = center
    return render_element("rect", x=x - 6, y=y - 6, width=12, height=12, fill="none", stroke=GRAY)


def draw_regions(plot: ScatterPlot, model: Model, cell_size: int = 4, stride: int = 1) -> None:
    """Color the plot area by predicted class, and leave it blank where the model abstains."""
    rectangles_by_label: dict[Any, list[str]] = {}
    for row, labels in enumerate(predict_grid(plot, model, cell_size, stride)):
        x, y = plot.left, plot.top + row * cell_size
        for label, run in groupby(labels):
            width = cell_size * len(list(run))
            rectangle = f"M{x} {y}h{width}v{cell_size}h-{width}z"
            rectangles_by_label.setdefault(label, []).append(rectangle)
            x += width
    if rectangles_by_label.pop(None, None):
        plot.add_legend_entry(render_blank_icon, "model abstains")
    for label, rectangles in rectangles_by_label.items():
        fill = get_color(plot.class_indices[label])
        path = render_element("path", d="".join(rectangles), fill=fill, fill_opacity="0.25")
        plot.elements.append(path)
