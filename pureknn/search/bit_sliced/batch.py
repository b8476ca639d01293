"""Batch queries: nearby queries share a scan of only the rows that are near them.

The queries are split at the medians of their widest features, like the points of a k-d tree. Each
*cell* gets the rows whose distance from its box is at most a *halo*, which covers most k-th
neighbors. Every other row is farther from a query than the halo plus the query's depth in the
box. So if the k-th neighbor in the cell is nearer than that, it is the true one. The few queries
that fail this test use the full scan.
"""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import NamedTuple

from ...metrics import Point
from ..index import sample_points
from ..kernels import MinkowskiKernel

MIN_CELL_ROWS = 12_000  # a query of fewer rows is dominated by its fixed cost
BUILD_COST_IN_QUERIES = 400  # building a cell's tables costs as much as so many queries of it
MAX_SPLIT_COST_RATIO = 0.93  # a split must lower the predicted cost to this fraction
QUERY_SAMPLE_SIZE = 200
ROW_SAMPLE_SIZE = 1000


class Split(NamedTuple):
    axis: int
    value: float


@dataclass(slots=True)
class Cell:
    query_indices: Sequence[int]
    rows: Sequence[int]
    outside_powers: Sequence[float]  # for each row, (its distance from the box / halo)^p
    splits: Sequence[Split]  # the faces of the box, at most one on each axis

    def predict_cost(self) -> int:
        return len(self.rows) * (len(self.query_indices) + BUILD_COST_IN_QUERIES)


class Partitioner:
    """Partitions `queries` into cells, with the `points` that are within `halo` of each."""

    def __init__(
        self,
        points: Sequence[Point],
        kernel: MinkowskiKernel,
        queries: Sequence[Point],
        halo: float,
    ) -> None:
        self.points = points
        self.kernel = kernel
        self.queries = queries
        self.halo = halo
        self.columns: dict[int, Sequence[float]] = {}  # of the points, by axis, filled on first use

    def iterate_cells(self) -> Iterator[Cell]:
        """Yield the cells depth first, so that few are in memory at once."""
        row_count = len(self.points)
        stack = [Cell(range(len(self.queries)), range(row_count), [0.0] * row_count, splits=[])]
        while stack:
            cell = stack.pop()
            split = self._find_split(cell) if len(cell.rows) > MIN_CELL_ROWS else None
            if split and self._is_worth_splitting(cell, split):
                stack += [self._make_half(cell, split, is_upper) for is_upper in (True, False)]
            else:
                yield cell

    def compute_coverage(self, cell: Cell, query: Point) -> float:
        """Return the distance from a query of the cell within which the cell has every row."""
        factors = self.kernel.factors
        depths = [abs(query[axis] - value) * factors[axis] for axis, value in cell.splits]
        return self.halo + min(depths, default=inf)

    def _find_split(self, cell: Cell) -> Split | None:
        """Return the median on the unused axis where the queries' interquartile range is widest."""
        sample = [self.queries[i] for i in sample_points(cell.query_indices, QUERY_SAMPLE_SIZE)]
        used_axes = {split.axis for split in cell.splits}
        best_split, max_width = None, 0.0
        for axis in self.kernel.numeric_indices:
            if axis not in used_axes:
                values = sorted([query[axis] for query in sample])
                lower, median, upper = [values[len(values) * i // 4] for i in (1, 2, 3)]
                width = (upper - lower) * self.kernel.factors[axis]
                if width > max_width and median > values[0]:  # so that neither half is empty
                    best_split, max_width = Split(axis, median), width
        return best_split

    def _is_worth_splitting(self, cell: Cell, split: Split) -> bool:
        """Return True if the split lowers the predicted cost, on a sample of the cell's rows."""
        every_nth = slice(None, None, len(cell.rows) // ROW_SAMPLE_SIZE + 1)
        sample = replace(
            cell, rows=cell.rows[every_nth], outside_powers=cell.outside_powers[every_nth]
        )
        halves = [self._make_half(sample, split, is_upper) for is_upper in (True, False)]
        return sum(map(Cell.predict_cost, halves)) < MAX_SPLIT_COST_RATIO * sample.predict_cost()

    def _make_half(self, cell: Cell, split: Split, is_upper: bool) -> Cell:
        axis, value = split
        queries = self.queries
        query_indices = [i for i in cell.query_indices if (queries[i][axis] >= value) == is_upper]
        if axis not in self.columns:
            self.columns[axis] = array("d", [point[axis] for point in self.points])
        column, p = self.columns[axis], self.kernel.p
        scale = self.kernel.factors[axis] / self.halo
        if is_upper:
            scale = -scale

        rows, outside_powers = [], []
        for row, power in zip(cell.rows, cell.outside_powers):
            excess = (column[row] - value) * scale  # positive outside this half
            if excess > 0.0:
                if excess >= 1.0:
                    continue
                power += excess**p
                if power > 1.0:
                    continue
            rows.append(row)
            outside_powers.append(power)
        return Cell(query_indices, rows, outside_powers, [*cell.splits, split])
