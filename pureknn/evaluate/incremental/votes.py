"""The votes at every k.

None of these votes gives a farther neighbor more weight. So a class cannot win unless, at some
k, it has more neighbors than the nearest neighbor's class. Most queries have no such rival, and
need no sums at all.
"""

from collections.abc import Sequence
from itertools import accumulate
from math import nan, sumprod
from operator import mul, sub
from typing import Any

from ...neighbors import Fitted
from ...vote import Vote
from .ranking import Ranking, select_clear_winners

FIXED_WEIGHT_VOTES = ("majority", "inverse", "inverse_square")  # weights do not depend on k
SUPPORTED_VOTES = (*FIXED_WEIGHT_VOTES, "dudani", "gaussian")
MIN_DUDANI_RANGE = 1e-4  # of (d_k - d_1) / d_k, for each neighbor; below it the sums are inexact

type Columns = list[Sequence[float]]  # each has a value for every neighbor, nearest first


def sum_weighted_columns(
    vote: Vote, distances: Sequence[float], columns: Columns, counts: list[int]
) -> list[Sequence[float]]:
    """For each neighbor count, return each column's sum of weight * value, up to a common factor.

    >>> from pureknn.vote import inverse_weights
    >>> sum_weighted_columns(Vote("inverse", inverse_weights), [1, 2], [[1, 0], [0, 1]], [1, 2])
    [(1.0, 0.0), (1.0, 0.5)]
    """
    if vote.name in FIXED_WEIGHT_VOTES:
        weights = vote.compute_weights(distances)
        largest = weights[0]
        weights = [weight / largest for weight in weights]
        sums = list(zip(*[accumulate(map(mul, weights, column)) for column in columns]))
        return [sums[count - 1] for count in counts]
    rows: list[Sequence[float]] = []
    for count in counts:
        weights = vote.compute_weights(distances[:count])
        rows.append([sumprod(weights, column[:count]) for column in columns])
    return rows


def sum_dudani_columns(
    distances: Sequence[float], columns: Columns, counts: list[int]
) -> list[Sequence[float]]:
    """`sum_weighted_columns` for Dudani's weights, in one pass. An inexact sum is NaN.

    A class of n neighbors scores (n d_k - sum d) / (d_k - d_1). The divisor is a common factor.
    """
    kth_distances = [
        distance if distance * (1 - MIN_DUDANI_RANGE * count) > distances[0] else nan
        for count, distance in enumerate(distances, 1)
    ]
    scores = []
    for column in columns:
        distance_sums = accumulate(map(mul, column, distances))
        scores.append(map(sub, map(mul, accumulate(column), kth_distances), distance_sums))
    sums = list(zip(*scores))
    return [sums[count - 1] for count in counts]


def predict_means(
    vote: Vote, distances: Sequence[float], targets: Sequence[float], counts: list[int]
) -> list[float]:
    """Return the weighted mean of the neighbors' targets, for each neighbor count."""
    # Averaging the offsets from the first target keeps the mean of equal targets exact.
    first = targets[0]
    columns: Columns = [[target - first for target in targets], [1.0] * len(targets)]
    sums = sum_weighted_columns(vote, distances, columns, counts)
    return [first + offset_sum / weight_sum for offset_sum, weight_sum in sums]


class CumulativeVotes:
    """One query's vote at every k. `labels` are those of the ranking's rows.

    Attributes:
        classes: Those that can win, in the order that breaks a tie.
        uncontested_count: With up to this many neighbors, the first class wins under any vote.
        columns: For each class, its class weight at its own neighbors, and 0 at the others.
    """

    def __init__(self, ranking: Ranking, labels: list[Any], fitted: Fitted) -> None:
        self.distances = ranking.distances
        self.has_class_weights = bool(fitted.class_weights)

        def get_tie_break_key(label: Any) -> tuple[float, int]:
            rank = labels.index(label)
            return self.distances[rank], fitted.classes.index(label) if ranking.has_ties else rank

        counts = dict.fromkeys(labels, 0)
        leader = min(counts, key=get_tie_break_key) if ranking.has_ties else labels[0]
        weights = fitted.class_weights or dict.fromkeys(counts, 1.0)
        overtaking_ranks: dict[Any, int] = {}  # where each rival first outnumbers the leader
        for rank, label in enumerate(labels):
            counts[label] += 1
            if counts[label] * weights[label] > counts[leader] * weights[leader]:
                overtaking_ranks.setdefault(label, rank)

        self.uncontested_count = min(overtaking_ranks.values(), default=len(labels))
        self.classes = [leader, *sorted(overtaking_ranks, key=get_tie_break_key)]
        self.columns: Columns = []
        if overtaking_ranks:
            for contender in self.classes:
                weight = weights[contender]
                self.columns.append([weight if label == contender else 0.0 for label in labels])

    def predict(self, vote: Vote, counts: list[int]) -> list[Any]:
        """Return the winner for each neighbor count, or None where it is not clear."""
        leader = self.classes[0]
        if counts[-1] <= self.uncontested_count:
            return [leader] * len(counts)
        contested = [count for count in counts if count > self.uncontested_count]
        if vote.name == "dudani":
            score_rows = sum_dudani_columns(self.distances, self.columns, contested)
        else:
            distinct = list(dict.fromkeys(contested))  # ties can repeat a count many times
            sums = sum_weighted_columns(vote, self.distances, self.columns, distinct)
            score_rows = list(map(dict(zip(distinct, sums)).__getitem__, contested))
        if vote.name == "majority" and not self.has_class_weights:
            # These scores are exact, so a tie goes to the first of `classes`.
            winners = [self.classes[scores.index(max(scores))] for scores in score_rows]
        else:
            winners = select_clear_winners(self.classes, score_rows)
        return [leader] * (len(counts) - len(contested)) + winners
