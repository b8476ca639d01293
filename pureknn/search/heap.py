"""Step 3: select the k points nearest to the query, by brute-force search.

Without ties, the whole step is equivalent to

    sorted((distance(query, point), index) for index, point in enumerate(points))[:k]

Real data has ties, and floating point hides them: 6.1 - 6.0 != 6.2 - 6.1. So two distances
are tied if they agree to nine digits, plus an absolute `tolerance` for the rounding error of
large values. The `ties` parameter says what to do when several rows tie for k-th nearest:

    ties="keep"    keep them all, so that the order of the rows cannot affect the result
    ties="first"   keep the earliest rows, so that there are exactly k

The step has two parts. A search returns *candidates*, which include every neighbor and
possibly more. `select_k_nearest` then resolves the ties. The indexes in the other modules of
search/ replace only the first part.
"""

from collections.abc import Callable, Iterable, Sequence
from heapq import nsmallest
from itertools import repeat
from typing import Any, Protocol

from ..metrics import Distance

type Candidates = list[tuple[float, int]]  # (distance, row index) pairs

TOLERANCE = 1e-9  # relative
MIN_DISTANCE = 1e-150  # a smaller distance counts as 0, since 1 / distance^2 would overflow


def compute_tie_limit(distance: float, tolerance: float = 0.0) -> float:
    """Return the largest distance that is tied with `distance`.

    >>> 6.2 - 6.1 <= 6.1 - 6.0
    False
    >>> 6.2 - 6.1 <= compute_tie_limit(6.1 - 6.0)
    True
    """
    return distance * (1 + TOLERANCE) + MIN_DISTANCE + tolerance


def merge_tied_distances(candidates: Candidates, tolerance: float = 0.0) -> Candidates:
    """Sort the candidates, and give tied distances one value, so that later steps can use ==.

    >>> merge_tied_distances([(0.1000000000001, 3), (0.1, 8), (0.5, 1)])
    [(0.1, 3), (0.1, 8), (0.5, 1)]
    """
    merged = []
    tied_distance = 0.0
    limit = compute_tie_limit(tied_distance, tolerance)
    for distance, index in sorted(candidates):
        if distance > limit:
            tied_distance = distance
            limit = compute_tie_limit(distance, tolerance)
        merged.append((tied_distance, index))
    merged.sort()
    return merged


def select_k_nearest(
    candidates: Candidates, k: int | None, ties: str, tolerance: float = 0.0
) -> Candidates:
    """Return the k nearest candidates, or all if k is None, by distance and then row index.

    >>> candidates = [(3.0, 0), (2.0, 1), (1.0, 2), (2.0, 3)]
    >>> select_k_nearest(candidates, 2, ties="keep")
    [(1.0, 2), (2.0, 1), (2.0, 3)]
    >>> select_k_nearest(candidates, 2, ties="first")
    [(1.0, 2), (2.0, 1)]
    """
    if not candidates:
        return []
    candidates = sorted(candidates)
    kth_distance, _ = candidates[:k][-1]
    # Distances between these limits are tied with the k-th.
    lower_limit = kth_distance * (1 - TOLERANCE) - tolerance
    upper_limit = compute_tie_limit(kth_distance, tolerance)

    nearest = []
    for distance, index in candidates:
        if distance < lower_limit:
            nearest.append((distance, index))
        elif distance <= upper_limit:
            nearest.append((kth_distance, index))
    nearest = merge_tied_distances(nearest, tolerance)
    return nearest if ties == "keep" else nearest[:k]


def select_neighbors(
    candidate_lists: Sequence[Candidates], k: int | None, ties: str, tolerance: float = 0.0
) -> Candidates:
    """Select the k nearest from each list, and merge them. Only per-class rules have several.

    >>> select_neighbors([[(1.0, 0), (4.0, 1)], [(3.0, 2), (2.0, 3)]], 1, ties="keep")
    [(1.0, 0), (2.0, 3)]
    """
    if len(candidate_lists) == 1:
        return select_k_nearest(candidate_lists[0], k, ties, tolerance)
    nearest = []
    for candidates in candidate_lists:
        nearest += select_k_nearest(candidates, k, ties, tolerance)
    return merge_tied_distances(nearest, tolerance)


def filter_by_radius(candidates: Candidates, radius: float, tolerance: float = 0.0) -> Candidates:
    """Return the candidates whose distance is at most `radius`, or tied with it.

    >>> filter_by_radius([(0.5, 0), (0.1 + 0.2, 1), (0.2, 2)], radius=0.3)
    [(0.30000000000000004, 1), (0.2, 2)]
    """
    limit = compute_tie_limit(radius, tolerance)
    return [(distance, index) for distance, index in candidates if distance <= limit]


def group_by_label[T](labels: Iterable[Any], values: Iterable[T]) -> dict[Any, list[T]]:
    """Group the values by their labels, keeping their order.

    >>> group_by_label("aba", [0, 1, 2])
    {'a': [0, 2], 'b': [1]}
    """
    groups: dict[Any, list[T]] = {}
    for label, value in zip(labels, values):
        groups.setdefault(label, []).append(value)
    return groups


class Search(Protocol):
    """What `Fitted` needs of a search. `HeapSearch`, below, is the reference implementation."""

    def find_candidates(self, query: Any, k: int) -> Candidates: ...

    def find_within(self, query: Any, radius: float) -> Candidates: ...


class ClassSearch(Protocol):
    """A search of each class separately. `PerClassSearch` is the reference implementation."""

    def find_class_candidates(self, query: Any, k: int) -> list[Candidates]: ...


class HeapSearch:
    """Brute-force search: measure the distance to every point.

    A query costs O(n d) for n points of d features. `max_tolerance` is the largest absolute
    tolerance that any query will use.

    >>> HeapSearch([0, 10, 4, 7], lambda a, b: abs(a - b)).find_candidates(6, k=2)
    [(2, 2), (1, 3)]
    """

    def __init__(
        self, points: Sequence[Any], distance: Distance, max_tolerance: float = 0.0
    ) -> None:
        self.points = points
        self.distance = distance
        self.max_tolerance = max_tolerance

    def compute_distances(self, query: Any) -> list[float]:
        """Return the distance from the query to each point, in the order of the points."""
        return list(map(self.distance, repeat(query), self.points))

    def compute_limit(self, kth_distance: float) -> float:
        """Return the largest distance that a candidate can have."""
        return compute_tie_limit(kth_distance, self.max_tolerance)

    def find_candidates(self, query: Any, k: int) -> Candidates:
        """Return the k nearest points, and any that may tie with the k-th, in any order."""
        distances = self.compute_distances(query)
        kth_distance = nsmallest(k, distances)[-1]  # a heap finds it without a full sort
        limit = self.compute_limit(kth_distance)
        return [(distance, index) for index, distance in enumerate(distances) if distance <= limit]

    def find_within(self, query: Any, radius: float) -> Candidates:
        """Return the points within `radius` of the query, in any order."""
        distances = self.compute_distances(query)
        candidates = [(distance, index) for index, distance in enumerate(distances)]
        return filter_by_radius(candidates, radius, self.max_tolerance)


class PerClassSearch:
    """One search for each class. `build_search` makes it from that class's points."""

    def __init__(
        self,
        points: Sequence[Any],
        labels: Sequence[Any],
        build_search: Callable[[Sequence[Any]], Search],
    ) -> None:
        self.searches = []
        for row_indices in group_by_label(labels, range(len(points))).values():
            search = build_search([points[index] for index in row_indices])
            self.searches.append((search, row_indices))

    def find_class_candidates(self, query: Any, k: int) -> list[Candidates]:
        """Return each class's candidates. A class with fewer than k points gives them all."""
        candidate_lists = []
        for search, row_indices in self.searches:
            # A class's search numbers its points from 0. Map those back to the training set.
            candidates = search.find_candidates(query, k)
            candidate_lists.append([(distance, row_indices[i]) for distance, i in candidates])
        return candidate_lists
