"""Selects the points to measure, from the grid's estimates.

1. Compute every point's squared distance on the grid, one in each lane.
2. A lane's high byte is its *bucket*. Measure the points of bucket 0, 1, 2 and so on, until
   there are k. `bytes.find` locates them in C. That gives a k-th distance.
3. The quantization error is bounded, so the k-th distance gives a cutoff that no neighbor's
   lane can exceed. Measure the remaining buckets up to the cutoff.

The lanes of a class are contiguous, so one estimate serves a search of every class.
"""

from collections.abc import Sequence
from itertools import chain
from math import inf
from typing import NamedTuple

from ...metrics import Point
from ..heap import Candidates
from ..index import Index
from ..kernels import MinkowskiKernel
from .grid import LANE_BYTES, Cutoff, Grid

OVERFLOW_BUCKET = 255  # its lanes have no upper bound
BUCKETS = range(OVERFLOW_BUCKET)
BUCKET_WIDTH = 256 ** (LANE_BYTES - 1)
FINE_BUCKET_WIDTH = BUCKET_WIDTH // 256
SATURATE_NONZERO = b"\0" + b"\xff" * 255  # a table for `bytes.translate`

# Subdividing bucket 0 costs about as much as measuring this many rows, plus one row for every
# so many lanes. A weighted distance is slower to measure.
SUBDIVISION_BASE_COST = 12
LANES_PER_UNWEIGHTED_DISTANCE = 64
LANES_PER_WEIGHTED_DISTANCE = 512


def subdivide_first_bucket(high_bytes: bytes, middle_bytes: bytes) -> bytes:
    """Split bucket 0 into fine buckets by the middle byte. All other lanes overflow.

    >>> list(subdivide_first_bucket(bytes([0, 0, 3]), bytes([7, 90, 1])))
    [7, 90, 255]
    """
    overflow = int.from_bytes(high_bytes.translate(SATURATE_NONZERO), "little")
    buckets = overflow | int.from_bytes(middle_bytes, "little")
    return buckets.to_bytes(len(high_bytes), "little")


class Partition(NamedTuple):
    """The rows of one class, or all the rows."""

    lanes: slice
    lane_rows: Sequence[int]
    outlier_rows: Sequence[int]  # they have no lane, so every query measures them


class PackedEuclideanScan(Index):
    """`class_rows` lists each class's row indices, if the classes are to be searched separately.

    >>> points = [(x, y) for x in range(10) for y in range(10)]
    >>> scan = PackedEuclideanScan(points, MinkowskiKernel(2, (), [False, False]))
    >>> scan.find_candidates((4, 7.25), k=2)
    [(0.25, 47), (0.75, 48)]
    """

    def __init__(
        self,
        points: Sequence[Point],
        kernel: MinkowskiKernel,
        max_tolerance: float = 0.0,
        class_rows: Sequence[Sequence[int]] = (),
    ) -> None:
        super().__init__(points, kernel, max_tolerance)
        class_rows = class_rows or [range(len(points))]
        self.grid = Grid(points, kernel, list(chain.from_iterable(class_rows)))
        inlier_rows = set(self.grid.lane_rows)
        self.partitions = []
        start = 0
        for rows in class_rows:
            outlier_rows = [row for row in rows if row not in inlier_rows]
            lanes = slice(start, start + len(rows) - len(outlier_rows))
            self.partitions.append(Partition(lanes, self.grid.lane_rows[lanes], outlier_rows))
            start = lanes.stop
        self.lanes_per_distance = LANES_PER_WEIGHTED_DISTANCE
        if kernel.is_unweighted_numeric:
            self.lanes_per_distance = LANES_PER_UNWEIGHTED_DISTANCE

    @staticmethod
    def supports(kernel: MinkowskiKernel) -> bool:
        return kernel.p == 2 and not kernel.categorical_indices

    def find_candidates(self, query: Point, k: int) -> Candidates:
        return self.find_class_candidates(query, k)[0]

    def find_class_candidates(self, query: Point, k: int) -> list[Candidates]:
        estimates, cutoff = self.grid.estimate_distances(query)
        high_bytes = estimates[LANE_BYTES - 1 :: LANE_BYTES]
        candidate_lists = []
        for partition in self.partitions:
            lanes, lane_rows, outlier_rows = partition
            buckets = high_bytes[lanes]
            candidates = None
            subdivision_cost = SUBDIVISION_BASE_COST + len(buckets) // self.lanes_per_distance
            if buckets.count(0) > subdivision_cost + 2 * k:
                start, stop = LANE_BYTES * lanes.start, LANE_BYTES * lanes.stop
                middle_bytes = estimates[start + LANE_BYTES - 2 : stop : LANE_BYTES]
                fine = subdivide_first_bucket(buckets, middle_bytes)
                candidates = self._scan_buckets(
                    query, k, partition, fine, FINE_BUCKET_WIDTH, cutoff
                )
            if candidates is None:
                candidates = self._scan_buckets(query, k, partition, buckets, BUCKET_WIDTH, cutoff)
            if candidates is None:
                candidates = self.measure_rows(query, [*lane_rows, *outlier_rows])
            candidate_lists.append(self.trim_candidates(candidates, k))
        return candidate_lists

    def _scan_buckets(
        self,
        query: Point,
        k: int,
        partition: Partition,
        buckets: bytes,
        bucket_width: int,
        cutoff: Cutoff,
    ) -> Candidates | None:
        """Run steps 2 and 3. Return None if a neighbor could be in the overflow bucket."""
        points, distance, find_lane = self.points, self.distance, buckets.find
        _, lane_rows, outlier_rows = partition
        candidates = self.measure_rows(query, outlier_rows) if outlier_rows else []
        min_count = k + len(candidates)
        last_bucket = inf
        for bucket in filter(buckets.__contains__, BUCKETS):
            if bucket > last_bucket:
                break
            lane = find_lane(bucket)
            while lane >= 0:
                row = lane_rows[lane]
                candidates.append((distance(query, points[row]), row))
                lane = find_lane(bucket, lane + 1)
            if last_bucket == inf and len(candidates) >= min_count:
                candidates.sort()
                last_bucket = cutoff(self.compute_limit(candidates[k - 1][0])) / bucket_width
                if last_bucket >= OVERFLOW_BUCKET:
                    return None
        return None if last_bucket == inf else candidates
