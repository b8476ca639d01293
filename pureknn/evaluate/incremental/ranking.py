"""Sorted candidates, of which each k takes a prefix; and the test for a clear winner."""

from bisect import bisect, bisect_right
from collections.abc import Iterable, Sequence
from math import inf
from operator import sub
from typing import Any

from ...search.heap import Candidates, compute_tie_limit, merge_tied_distances
from ...search.index import compute_search_limit

# A winner is clear if the runner-up has less than this fraction of its score, and the total
# score is far from underflow and overflow.
MAX_RUNNER_UP_RATIO = 1 - 1e-5
MIN_TOTAL_SCORE = 1e-280
MAX_TOTAL_SCORE = 1e280


class ChainedTiesError(Exception):
    """Near ties form a chain, so which distances count as equal depends on k."""


def truncate_candidates(candidates: Candidates, k: int, tolerance: float) -> Candidates:
    """Return the first k of some sorted candidates, and any that may tie with the k-th.

    >>> truncate_candidates([(1.0, 7), (2.0, 3), (2.0, 4), (3.0, 0)], k=2, tolerance=0.0)
    [(1.0, 7), (2.0, 3), (2.0, 4)]
    """
    if len(candidates) <= k:
        return candidates
    limit = compute_search_limit(candidates[k - 1][0], tolerance)
    return candidates[: bisect(candidates, (limit, inf), k)]


def compute_steps(distances: Sequence[float]) -> list[float]:
    """Return each sorted distance less the one before. The first is from 0, with which it may tie.

    >>> compute_steps([1.0, 4.0, 4.0])
    [1.0, 3.0, 0.0]
    """
    return list(map(sub, distances, (0.0, *distances)))


def compute_tie_margin(distance: float, tolerance: float) -> float:
    """Return a difference beyond which two distances of at most `distance` cannot be tied."""
    return 2 * (compute_tie_limit(distance, tolerance) - distance)


class Ranking:
    """A nonempty list of candidates, sorted so that the neighbors for any k are a prefix.

    The constructor raises `ChainedTiesError` if there is no such order.
    """

    def __init__(self, candidates: Candidates, ties: str, tolerance: float) -> None:
        self.distances, self.indices = zip(*sorted(candidates))
        steps = compute_steps(self.distances)
        margin = compute_tie_margin(self.distances[-1], tolerance)
        self.has_ties = min(steps) <= margin
        self.keeps_ties = self.has_ties and ties == "keep"
        if not self.has_ties:
            return
        near_ties = [
            rank
            for rank, step in enumerate(steps)
            if 0 < step <= margin and step <= compute_tie_margin(self.distances[rank], tolerance)
        ]
        if near_ties:
            self.distances, self.indices = zip(*merge_tied_distances(candidates, tolerance))
            previous = (0.0, *self.distances)
            if any(self.distances[rank] != previous[rank] for rank in near_ties):
                raise ChainedTiesError

    def count_neighbors(self, ks: list[int]) -> list[int]:
        """Return the number of neighbors, ties included, for each of the ascending `ks`."""
        distances = self.distances
        total = len(distances)
        counts = ks if ks[-1] <= total else [k if k < total else total for k in ks]
        if self.keeps_ties:
            return [bisect_right(distances, distances[count - 1]) for count in counts]
        return counts


def select_clear_winners(
    classes: Sequence[Any], score_rows: Iterable[Sequence[float]]
) -> list[Any]:
    """Return the winner of each row of two or more scores; or None if it is close, or has a NaN.

    >>> select_clear_winners("ab", [(1, 2), (3, 2), (2, 2.000001), (float("nan"), 1)])
    ['b', 'a', None, None]
    """
    winners = []
    for scores in score_rows:
        ascending = sorted(scores)
        highest = ascending[-1]
        is_clear = ascending[-2] < highest * MAX_RUNNER_UP_RATIO
        if is_clear and MIN_TOTAL_SCORE < sum(scores) < MAX_TOTAL_SCORE:
            winners.append(classes[scores.index(highest)])
        else:
            winners.append(None)
    return winners
