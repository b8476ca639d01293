"""Steps 4 and 5 of the bit-sliced scan: select the rows to measure, from their estimates."""

from collections.abc import Sequence
from copy import copy
from enum import Enum, auto
from functools import cached_property
from math import inf
from typing import Self

from ...metrics import Point
from ..heap import MIN_DISTANCE, Candidates
from ..index import BatchResults, Index, IndexBuilder, sample_points
from ..kernels import MinkowskiKernel
from .arithmetic import list_rows, select_at_most, select_smallest
from .batch import BUILD_COST_IN_QUERIES, MIN_CELL_ROWS, Partitioner
from .tables import MAX_TERM, ROUNDING_STEPS, Estimates, TermTables

COARSENING_FACTOR = 3  # from one scan to the next
INITIAL_COUNT_RATIO = 4  # step 4 accepts up to this multiple of the rows that it needs

# Another search is faster than measuring more rows than these add up to.
MAX_CANDIDATES_BASE = 40
MAX_CANDIDATES_PER_NEIGHBOR = 8
MAX_CANDIDATES_FRACTION = 1 / 20

# A coarser scan helps if the k-th distance is between these multiples of the typical one.
MIN_COARSENING_RATIO = 1.3
MAX_COARSENING_RATIO = 5

MIN_BATCH_SIZE = 4 * BUILD_COST_IN_QUERIES  # a smaller batch is not partitioned
HALO_PROBE_COUNT = 100
HALO_PERCENTILE = 85  # of the k-th distances


class Alternative(Enum):
    """Where to send a query for which the tables exclude too few rows."""

    COARSER = auto()
    FALLBACK = auto()


class BitSlicedScan(Index):
    """`k` is the number of neighbors to expect.

    A query for which the tables exclude too few rows goes to a coarser scan, or to the index that
    `build_fallback` builds. The default fallback is brute force. Both are built on first use.

    >>> points = [(x, y) for x in range(10) for y in range(10)]
    >>> scan = BitSlicedScan(points, MinkowskiKernel(1, (), [False, False]))
    >>> scan.find_candidates((4, 7.25), k=2)
    [(0.25, 47), (0.75, 48)]
    """

    def __init__(
        self,
        points: Sequence[Point],
        kernel: MinkowskiKernel,
        max_tolerance: float = 0.0,
        k: int = 5,
        build_fallback: IndexBuilder | None = None,
        finer_scan: BitSlicedScan | None = None,
    ) -> None:
        super().__init__(points, kernel, max_tolerance)
        self.k = k
        self.build_fallback = build_fallback
        self.finer_scan = finer_scan
        self.level: int = finer_scan.level + 1 if finer_scan else 0
        self.tables = TermTables(points, kernel, k, COARSENING_FACTOR**self.level)
        self.all_rows = (1 << len(points)) - 1

    @cached_property
    def coarser_search(self) -> Index:
        """The search for a query so far from its neighbors that most of their terms are clipped."""
        max_level = 1 if self.build_fallback else 2
        if self.level == max_level:
            return self.fallback
        return BitSlicedScan(
            self.points, self.kernel, self.max_tolerance, self.k, self.build_fallback, self
        )

    @cached_property
    def fallback(self) -> Index:
        if self.finer_scan:
            return self.finer_scan.fallback
        build_index = self.build_fallback or Index
        return build_index(self.points, self.kernel, self.max_tolerance)

    def find_candidates(self, query: Point, k: int) -> Candidates:
        result = self._scan(query, k)
        if not isinstance(result, Alternative):
            return result
        search = self.coarser_search if result is Alternative.COARSER else self.fallback
        return search.find_candidates(query, k)

    def search_partitioned(self, queries: Sequence[Point], k: int) -> BatchResults | None:
        if len(queries) < MIN_BATCH_SIZE or len(self.points) <= MIN_CELL_ROWS:
            return None
        halo = self._estimate_halo(queries, k)
        return self._search_cells(queries, k, halo) if halo > MIN_DISTANCE else None

    def _search_cells(self, queries: Sequence[Point], k: int, halo: float) -> BatchResults:
        partitioner = Partitioner(self.points, self.kernel, queries, halo)
        for cell in partitioner.iterate_cells():
            if not cell.splits or len(cell.rows) < k:
                for index in cell.query_indices:
                    yield index, self.find_candidates(queries[index], k)
                continue
            scan = self._take(cell.rows)
            for index in cell.query_indices:
                query = queries[index]
                result = scan._scan(query, k)
                coverage = partitioner.compute_coverage(cell, query)
                if isinstance(result, list) and self.compute_limit(result[k - 1][0]) < coverage:
                    yield index, [(distance, cell.rows[i]) for distance, i in result]
                else:
                    yield index, self.find_candidates(query, k)

    def _estimate_halo(self, queries: Sequence[Point], k: int) -> float:
        """Return a distance that covers the k nearest rows of most queries."""
        probes = sample_points(queries, HALO_PROBE_COUNT)
        distances = sorted([max(self.find_candidates(probe, k))[0] for probe in probes])
        return distances[len(distances) * HALO_PERCENTILE // 100]

    def _take(self, rows: Sequence[int]) -> Self:
        """Return a copy whose `_scan` searches only these rows, which it numbers from 0."""
        subset = copy(self)
        subset.points = [self.points[row] for row in rows]
        subset.tables = self.tables.take(rows)
        subset.all_rows = (1 << len(rows)) - 1
        return subset

    def _scan(self, query: Point, k: int) -> Candidates | Alternative:
        """Return the sorted candidates, unless another search would be faster."""
        estimates = self.tables.estimate_distances(query)
        if estimates is None:
            return Alternative.COARSER
        max_candidates = (
            MAX_CANDIDATES_BASE
            + MAX_CANDIDATES_PER_NEIGHBOR * k
            + MAX_CANDIDATES_FRACTION * len(self.points)
        )

        # Step 4. A few extra rows tighten the k-th distance.
        min_count = k + k // 4 + 2
        max_count = INITIAL_COUNT_RATIO * min_count
        threshold, initial_mask = select_smallest(
            estimates.sums, min_count, max_count, self.all_rows
        )
        if threshold >= MAX_TERM and initial_mask.bit_count() > max_candidates:
            return Alternative.COARSER
        initial_rows = list_rows(initial_mask)
        candidates = self.measure_rows(query, initial_rows[:max_count])
        remaining_rows = initial_rows[max_count:]  # their estimates are tied
        candidates.sort()
        limit = self.compute_limit(candidates[:k][-1][0])

        # Step 5.
        steps = self._convert_to_steps(limit, estimates)
        cutoff = self.tables.convert_to_estimate(steps + estimates.query_error)
        mask = initial_mask
        if cutoff > threshold:
            mask = select_at_most(estimates.sums, cutoff, self.all_rows)
        if mask.bit_count() > max_candidates:
            alternative = self._select_alternative(steps * self.tables.step)
            if alternative:
                return alternative
        remaining_rows += list_rows(mask ^ initial_mask)
        return self.trim_candidates(candidates + self.measure_rows(query, remaining_rows), k)

    def _convert_to_steps(self, distance: float, estimates: Estimates) -> float:
        """Convert a distance to steps, and remove the part that all rows share."""
        steps = distance / self.tables.step + ROUNDING_STEPS
        if estimates.shared_steps:
            p = self.kernel.p
            steps *= (1 - min(estimates.shared_steps / steps, 1) ** p) ** (1 / p)
        return steps

    def _select_alternative(self, kth_distance: float) -> Alternative | None:
        """Return a search that should exclude more rows at this distance, if there is one."""
        typical_distance = self.tables.typical_distance
        ratio = kth_distance / (typical_distance or inf)
        if self.build_fallback and not MIN_COARSENING_RATIO < ratio < MAX_COARSENING_RATIO:
            return Alternative.FALLBACK
        if kth_distance > MIN_COARSENING_RATIO * typical_distance:
            return Alternative.COARSER
        return None
