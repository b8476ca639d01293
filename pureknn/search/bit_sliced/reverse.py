"""Reverse radius search: each row has a radius, and a query finds the rows whose radius covers it.

Each radius becomes a cutoff on the row's estimate, and one bit-sliced comparison tests them all.
"""

from collections.abc import Sequence

from ...metrics import Point
from ..kernels import MinkowskiKernel
from .arithmetic import Planes, list_rows, select_greater, to_planes
from .tables import MAX_TERM, ROUNDING_STEPS, TermTables


class ReverseScan:
    """`k` is the number of points that a typical radius contains.

    >>> scan = ReverseScan([(0.0,), (10.0,), (30.0,)], MinkowskiKernel(2, (), [False]), k=1)
    >>> scan.set_radii([1.0, 4.0, 25.0])
    >>> scan.find_covering_rows((7.0,))
    [1, 2]
    """

    def __init__(self, points: Sequence[Point], kernel: MinkowskiKernel, k: int) -> None:
        self.tables = TermTables(points, kernel, k, coarseness=1)
        self.max_estimate = MAX_TERM * len(kernel.factors)
        self.all_rows = (1 << len(points)) - 1
        self.cutoffs: Planes = []

    def set_radii(self, radii: Sequence[float]) -> None:
        """Set the radius of every row. It must precede the first query."""
        tables = self.tables
        margin = tables.max_query_error + ROUNDING_STEPS
        cutoffs = [
            min(tables.convert_to_estimate(radius / tables.step + margin), self.max_estimate)
            for radius in radii
        ]
        bit_count = self.max_estimate.bit_length()
        planes: list[int] = []
        for shift in range(0, bit_count, 8):
            planes += to_planes(bytes([cutoff >> shift & 0xFF for cutoff in cutoffs]), 8)
        self.cutoffs = planes[:bit_count]

    def find_covering_rows(self, query: Point) -> list[int]:
        """Return every row that has the query within its radius, and possibly more."""
        estimates = self.tables.estimate_distances(query)
        excluded_rows = select_greater(estimates.sums, self.cutoffs) if estimates else 0
        return list_rows(self.all_rows ^ excluded_rows)
