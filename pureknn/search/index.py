"""The base class of the indexes, and the sampling that they use to inspect a training set."""

from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import gcd, inf
from typing import Any

from ..metrics import Point
from .heap import Candidates, HeapSearch, compute_tie_limit, filter_by_radius
from .kernels import MinkowskiKernel

type IndexBuilder = Callable[[Sequence[Point], MinkowskiKernel, float], Index]
type BatchResults = Iterator[tuple[int, Candidates]]  # with each query's index, in any order

# Sorting is faster than a heap for up to SORT_BASE + SORT_PER_NEIGHBOR * k distances.
SORT_BASE = 100
SORT_PER_NEIGHBOR = 10
INITIAL_RADIUS_K = 16  # the first k that a radius search tries
RADIUS_K_GROWTH = 4
MAX_RADIUS_FRACTION = 1 / 8  # of the rows; brute force is faster for a larger k
INVERSE_GOLDEN_RATIO = 0.618


def compute_search_limit(kth_distance: float, max_tolerance: float) -> float:
    """Return the tie limit, widened once more for the rounding error in an index's bounds."""
    return compute_tie_limit(compute_tie_limit(kth_distance), max_tolerance)


class Index(HeapSearch):
    """A search that measures with a kernel. This base class measures every point."""

    def __init__(
        self, points: Sequence[Point], kernel: MinkowskiKernel, max_tolerance: float = 0.0
    ) -> None:
        super().__init__(points, kernel.distance, max_tolerance)
        self.kernel = kernel
        # The search limit is linear in the distance, and every query needs it several times.
        self.limit_slope = compute_search_limit(1.0, max_tolerance=0.0)
        self.limit_offset = compute_search_limit(0.0, max_tolerance)

    def compute_limit(self, kth_distance: float) -> float:
        return kth_distance * self.limit_slope + self.limit_offset

    def find_candidates(self, query: Point, k: int) -> Candidates:
        if len(self.points) > SORT_BASE + SORT_PER_NEIGHBOR * k:
            return super().find_candidates(query, k)
        distances = self.compute_distances(query)
        limit = self.compute_limit(sorted(distances)[:k][-1])
        return [(distance, row) for row, distance in enumerate(distances) if distance <= limit]

    def find_first_candidates(self, query: Point, k: int) -> Candidates:
        """Like `find_candidates`, but it may omit rows that `ties="first"` cannot select."""
        return self.find_candidates(query, k)

    def search_partitioned(self, queries: Sequence[Point], k: int) -> BatchResults | None:
        """Search for many queries at once. Return None if one at a time is as fast."""
        return None

    def find_within(self, query: Point, radius: float) -> Candidates:
        """Increase k until the k-th neighbor is outside `radius`, or brute force is faster."""
        k = INITIAL_RADIUS_K
        while k < MAX_RADIUS_FRACTION * len(self.points):
            candidates = self.find_candidates(query, k)
            kth_distance, _ = sorted(candidates)[k - 1]
            if kth_distance > radius:
                return filter_by_radius(candidates, radius, self.max_tolerance)
            k *= RADIUS_K_GROWTH
        return super().find_within(query, radius)

    def measure_rows(self, query: Point, rows: Iterable[int]) -> Candidates:
        """Return a (distance, row index) pair for each of the rows."""
        points, distance = self.points, self.distance
        return [(distance(query, points[row]), row) for row in rows]

    def trim_candidates(self, candidates: Candidates, k: int) -> Candidates:
        """Sort the candidates in place, and remove those beyond the k-th and its possible ties."""
        candidates.sort()
        if len(candidates) > k:
            limit = self.compute_limit(candidates[k - 1][0])
            del candidates[bisect(candidates, (limit, inf), k) :]
        return candidates


def sample_points(points: Sequence[Any], size: int) -> list[Any]:
    """Return a deterministic sample of up to `size` points, without replacement.

    A stride near the row count divided by the golden ratio does not alias with periodic data.

    >>> sample_points(range(10), 4)
    [0, 7, 4, 1]
    """
    row_count = len(points)
    stride = int(INVERSE_GOLDEN_RATIO * row_count)
    while gcd(stride, row_count) != 1:
        stride += 1
    return [points[i * stride % row_count] for i in range(min(size, row_count))]
