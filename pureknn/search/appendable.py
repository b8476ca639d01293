"""A search that accepts more points: a static index, followed by an unindexed tail."""

from collections.abc import Callable, Sequence
from itertools import repeat
from math import dist, inf
from typing import Any, NamedTuple

from ..metrics import Distance, cosine
from .heap import Candidates, HeapSearch, filter_by_radius, group_by_label

# Costs are in units of one `math.dist` call.
REBUILD_COST = 30  # of an index, for each point
COSINE_COST = 20
DEFAULT_DISTANCE_COST = 3


def get_distance_cost(distance: Distance) -> int:
    if distance is dist:
        return 1
    return COSINE_COST if distance is cosine else DEFAULT_DISTANCE_COST


class Snapshot(NamedTuple):
    """An index of the first `point_count` points. One assignment replaces both, for all threads."""

    search: Any  # a Search, or a ClassSearch
    point_count: int


class AppendableIndex(HeapSearch):
    """A search of `points`, a list that the caller may append to between queries.

    `index` is a search of the points that the list holds now. A query measures the later ones by
    brute force. Once that has cost as much as a new index, `rebuild(points)` builds one.
    """

    def __init__(
        self,
        index: Any,
        points: Sequence[Any],
        rebuild: Callable[[Sequence[Any]], Any],
        distance: Distance,
        max_tolerance: float,
    ) -> None:
        super().__init__(points, distance, max_tolerance)
        self.snapshot = Snapshot(index, len(points))
        self.rebuild = rebuild
        self.distance_cost = get_distance_cost(distance)
        self.tail_cost = 0  # of the queries since the last build

    def update_snapshot(self) -> Snapshot:
        """Return the snapshot for one query, after rebuilding the index if that is due."""
        point_count = len(self.points)
        # A race on this counter only shifts the rebuild.
        self.tail_cost += (point_count - self.snapshot.point_count) * self.distance_cost
        if self.tail_cost > REBUILD_COST * point_count:
            self.tail_cost = 0  # first, so that other threads keep using the old snapshot
            self.snapshot = Snapshot(self.rebuild(self.points[:point_count]), point_count)
        return self.snapshot

    def measure_tail(self, query: Any, start: int, limit: float = inf) -> Candidates:
        """Return the points from index `start` on whose distance is at most `limit`."""
        distances = list(map(self.distance, repeat(query), self.points[start:]))
        if min(distances, default=inf) > limit:
            return []
        return [(d, index) for index, d in enumerate(distances, start) if d <= limit]

    def find_candidates(self, query: Any, k: int) -> Candidates:
        search, tail_start = self.update_snapshot()
        candidates = sorted(search.find_candidates(query, k))
        tail = self.measure_tail(query, tail_start, self._compute_kth_limit(candidates, k))
        if not tail:
            return candidates
        candidates = sorted(candidates + tail)
        limit = self._compute_kth_limit(candidates, k)
        return [pair for pair in candidates if pair[0] <= limit]

    def _compute_kth_limit(self, sorted_candidates: Candidates, k: int) -> float:
        if len(sorted_candidates) < k:
            return inf
        return self.compute_limit(sorted_candidates[k - 1][0])

    def find_within(self, query: Any, radius: float) -> Candidates:
        search, tail_start = self.update_snapshot()
        tail = self.measure_tail(query, tail_start, self.compute_limit(radius))
        return (
            filter_by_radius(search.find_within(query, radius), radius, self.max_tolerance) + tail
        )


class AppendableClassIndex(AppendableIndex):
    """An `AppendableIndex` around a per-class search. The caller appends to `labels` too."""

    labels: Sequence[Any]

    def find_class_candidates(self, query: Any, k: int) -> list[Candidates]:
        search, tail_start = self.update_snapshot()
        candidates = self.measure_tail(query, tail_start)
        for class_candidates in search.find_class_candidates(query, k):
            candidates += class_candidates
        labels = [self.labels[index] for _, index in candidates]
        return list(group_by_label(labels, candidates).values())
