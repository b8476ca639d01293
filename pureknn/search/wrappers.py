"""Wrappers that index a simpler set of points, and map the results back to the training set."""

from array import array
from collections.abc import Callable, Sequence
from itertools import pairwise, repeat
from math import inf, sqrt
from typing import NamedTuple

from ..metrics import MIN_COSINE_DISTANCE, Point, cosine, unit_vector
from .heap import Candidates, HeapSearch, group_by_label
from .index import Index, IndexBuilder, sample_points
from .kernels import MinkowskiKernel, minkowski_norm

# A category is rare if it has at most this many rows, or this fraction of them.
MAX_RARE_COUNT = 4
MAX_RARE_FRACTION = 1 / 256

CLUSTER_SAMPLE_SIZE = 200
CLUSTER_CENTER_COUNT = 16  # the sample points that are tried as centers
MIN_SAMPLE_INSIDE = 10
MIN_SAMPLE_OUTSIDE = 20
MIN_CLUSTER_SEPARATION = 2  # the nearest outside distance over the farthest inside one


class CosineIndex(HeapSearch):
    """Indexes unit vectors, since cosine distance is half their squared Euclidean distance."""

    def __init__(self, points: Sequence[Point], build_index: IndexBuilder) -> None:
        super().__init__(points, cosine)
        unit_vectors = [tuple(unit_vector(point)) for point in points]
        kernel = MinkowskiKernel(2, (), [False] * len(points[0]))
        self.index = build_index(unit_vectors, kernel, 2 * sqrt(MIN_COSINE_DISTANCE))

    def find_candidates(self, query: Point, k: int) -> Candidates:
        return convert_to_cosine(self.index.find_candidates(tuple(unit_vector(query)), k))

    def find_within(self, query: Point, radius: float) -> Candidates:
        candidates = self.index.find_within(tuple(unit_vector(query)), sqrt(2 * radius))
        return convert_to_cosine(candidates)


def convert_to_cosine(candidates: Candidates) -> Candidates:
    """Convert Euclidean distances between unit vectors to cosine distances."""
    converted = []
    for euclidean_distance, row in candidates:
        distance = euclidean_distance * euclidean_distance / 2
        converted.append((distance if distance > MIN_COSINE_DISTANCE else 0.0, row))
    return converted


class DeduplicatedIndex(Index):
    """For many duplicate rows: it indexes the distinct points, and expands each to its rows."""

    def __init__(
        self,
        points: Sequence[Point],
        kernel: MinkowskiKernel,
        max_tolerance: float,
        build_index: IndexBuilder,
    ) -> None:
        super().__init__(points, kernel, max_tolerance)
        rows_by_point = group_by_label(points, range(len(points)))
        self.duplicate_rows = [array("I", rows) for rows in rows_by_point.values()]
        self.index = build_index(list(rows_by_point), kernel, max_tolerance)

    def find_candidates(self, query: Point, k: int) -> Candidates:
        return self._expand_points(query, k, max_duplicates=None)

    def find_first_candidates(self, query: Point, k: int) -> Candidates:
        return self._expand_points(query, k, max_duplicates=k)

    def _expand_points(self, query: Point, k: int, max_duplicates: int | None) -> Candidates:
        """Return the rows of the nearest distinct points, at most `max_duplicates` for each."""
        candidates: Candidates = []
        limit = inf
        for distance, point_index in sorted(self.index.find_candidates(query, k)):
            if distance > limit:
                break
            candidates += zip(repeat(distance), self.duplicate_rows[point_index][:max_duplicates])
            if limit == inf and len(candidates) >= k:
                limit = self.compute_limit(distance)
        return candidates


class RareCategoryIndex(Index):
    """For high-cardinality features, such as names and ids.

    An inverted index lists the few rows of each rare category. The wrapped index has None in
    place of every rare category. No query matches that, so it is exact for all the other rows.
    """

    def __init__(
        self,
        points: Sequence[Point],
        kernel: MinkowskiKernel,
        max_tolerance: float,
        build_index: IndexBuilder,
    ) -> None:
        super().__init__(points, kernel, max_tolerance)
        max_count = max(MAX_RARE_COUNT, MAX_RARE_FRACTION * len(points))
        columns = list(zip(*points))
        self.rare_rows = {}  # by axis, and then by category
        for axis in kernel.categorical_indices:
            rare_rows = {}
            for category, rows in group_by_label(columns[axis], range(len(points))).items():
                if len(rows) <= max_count:
                    rare_rows[category] = tuple(rows)
            self.rare_rows[axis] = rare_rows
            columns[axis] = tuple([None if x in rare_rows else x for x in columns[axis]])
        self.index = build_index(list(zip(*columns)), kernel, max_tolerance)

    def find_candidates(self, query: Point, k: int) -> Candidates:
        return self._search(query, k, self.index.find_candidates)

    def find_first_candidates(self, query: Point, k: int) -> Candidates:
        return self._search(query, k, self.index.find_first_candidates)

    def _search(
        self, query: Point, k: int, search_others: Callable[[Point, int], Candidates]
    ) -> Candidates:
        """Measure the rows that share a rare category, then the others if any could be nearer."""
        matching_rows: set[int] = set()
        mismatches = [0.0]  # the differences that every other row has
        for axis, rare_rows in self.rare_rows.items():
            if query[axis] in rare_rows:
                matching_rows.update(rare_rows[query[axis]])
                mismatches.append(self.kernel.factors[axis])
        candidates = self.trim_candidates(self.measure_rows(query, matching_rows), k)
        if len(candidates) >= k:
            limit = self.compute_limit(candidates[k - 1][0])
            if limit < minkowski_norm(self.kernel.p, mismatches):
                return candidates
        candidates += [pair for pair in search_others(query, k) if pair[1] not in matching_rows]
        return self.trim_candidates(candidates, k)


class Ball(NamedTuple):
    center: Point
    radius: float


def find_dense_cluster(points: Sequence[Point], kernel: MinkowskiKernel) -> Ball | None:
    """Return a ball that holds many of the points and has an empty margin, if a sample has one."""
    sample = sample_points(points, CLUSTER_SAMPLE_SIZE)
    for center in sample[:CLUSTER_CENTER_COUNT]:
        distances = sorted(map(kernel.distance, repeat(center), sample))
        for inside, outside in pairwise(distances[MIN_SAMPLE_INSIDE:-MIN_SAMPLE_OUTSIDE]):
            if outside > MIN_CLUSTER_SEPARATION * inside:
                return Ball(center, (inside + outside) / 2)
    return None


class DenseClusterIndex(Index):
    """For a cluster too dense for a scan's quantization: it indexes the cluster separately."""

    def __init__(
        self,
        points: Sequence[Point],
        kernel: MinkowskiKernel,
        max_tolerance: float,
        build_index: IndexBuilder,
        cluster: Ball,
    ) -> None:
        super().__init__(points, kernel, max_tolerance)
        self.center = cluster.center
        distances = self.compute_distances(cluster.center)
        # No point's distance from the center is between these two radii.
        self.inner_radius = max(d for d in distances if d <= cluster.radius)
        self.outer_radius = cluster.radius
        self.partitions = {}  # the rows and their index, by whether they are inside
        row_is_inside = [distance <= cluster.radius for distance in distances]
        for is_inside, rows in group_by_label(row_is_inside, range(len(points))).items():
            index = build_index([points[row] for row in rows], kernel, max_tolerance)
            self.partitions[is_inside] = array("I", rows), index

    def find_candidates(self, query: Point, k: int) -> Candidates:
        center_distance = self.distance(query, self.center)
        is_inside = center_distance <= self.inner_radius
        candidates = self.trim_candidates(self._search_partition(is_inside, query, k), k)
        if len(candidates) >= k:
            # By the triangle inequality, the other partition is at least `far - near` away.
            if is_inside:
                near, far = center_distance, self.outer_radius
            else:
                near, far = self.inner_radius, center_distance
            if self.compute_limit(near + candidates[k - 1][0]) < far:
                return candidates
        return self.trim_candidates(candidates + self._search_partition(not is_inside, query, k), k)

    def _search_partition(self, is_inside: bool, query: Point, k: int) -> Candidates:
        rows, index = self.partitions[is_inside]
        return [(distance, rows[i]) for distance, i in index.find_candidates(query, k)]
