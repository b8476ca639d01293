"""`local_center` and `ldknn` at every k. Both split one list of neighbors by class.

The nearest neighbor's class, the leader, has a score at every k. A class that is clearly behind
it throughout is dropped, and then the winner can change only at a neighbor of another class.
"""

from collections.abc import Iterator
from itertools import accumulate, compress
from typing import Any

from ...rule import Scores
from ...search.heap import group_by_label
from .centroids import Query, build_running_centroid
from .ranking import MAX_RUNNER_UP_RATIO, Ranking, select_clear_winners

# By label: an entry for the class's first 1, 2, 3... neighbors.
type Tables = dict[Any, list[float]]


def interleave(tables: Tables, labels: list[Any], counts: list[int]) -> Iterator[list[float]]:
    """For each neighbor count, yield the current entry of each class that has a neighbor.

    Each neighbor advances its own class by one entry, and no other.

    >>> list(interleave({"a": [1.0, 2.0], "b": [7.0]}, ["a", "b", "a"], counts=[2, 3]))
    [[1.0, 7.0], [2.0, 7.0]]
    """
    remaining = {label: iter(table) for label, table in tables.items()}
    current = {}
    start = 0
    for count in counts:
        for label in labels[start:count]:
            current[label] = next(remaining[label])
        start = count
        yield list(current.values())


def drop_trailing_classes(tables: Tables, exempt: Tables) -> Tables:
    """Drop each class, unless it is `exempt`, whose every entry is below all of the first's."""
    leader_table = next(iter(tables.values()))
    if not sum(leader_table) > 0:  # it has a NaN
        return tables
    limit = min(leader_table) * MAX_RUNNER_UP_RATIO
    return {
        label: table
        for label, table in tables.items()
        if label in exempt or not (max(table) < limit and sum(table) > 0)
    }


def multiply_by_variances(factors: list[float], variances: list[float]) -> list[float]:
    """Return LD-kNN's scores from each class's N / D^2, as `replace_zero_variances` has them."""
    smallest = min(filter(None, variances), default=1.0)
    return [factor * (variance or smallest) for factor, variance in zip(factors, variances)]


class LocalCentroids:
    """One query's classes at every k. `labels` are those of the ranking's rows."""

    def __init__(self, query: Query, ranking: Ranking, labels: list[Any]) -> None:
        self.labels = labels
        farthest_distances = dict(zip(labels, ranking.distances))
        self.centroids = {
            label: build_running_centroid(query, indices, farthest_distances[label])
            for label, indices in group_by_label(labels, ranking.indices).items()
        }

    def predict_local_center(self, counts: list[int]) -> list[Any]:
        """Return the winner for each neighbor count, or None where it is not clear."""
        scores = {
            label: [1 / (d * d) for d in centroid.distances]
            for label, centroid in self.centroids.items()
        }
        return self.select_winners(drop_trailing_classes(scores, exempt={}), {}, counts)

    def predict_ldknn(self, class_weights: Scores, counts: list[int]) -> list[Any]:
        """Return the winner for each neighbor count, or None where it is not clear."""
        factors, variances = {}, {}
        for label, centroid in self.centroids.items():
            weight = class_weights.get(label, 1.0)
            factors[label] = [weight * n / (d * d) for n, d in enumerate(centroid.distances, 1)]
            if len(centroid.indices) > 1:
                variances[label] = centroid.compute_variances()
        # A class with one neighbor gets the smallest variance, so it can win only by its factor.
        factors = drop_trailing_classes(factors, exempt=variances)
        variances = {label: variances.get(label, [0.0]) for label in factors}
        return self.select_winners(factors, variances, counts)

    def select_winners(self, scores: Tables, variances: Tables, counts: list[int]) -> list[Any]:
        """Return the winner among the classes of `scores`, which any `variances` multiply."""
        classes = list(scores)
        if len(classes) == 1:
            return classes * len(counts)
        is_kept = [label in scores for label in self.labels]
        labels = list(compress(self.labels, is_kept))
        cumulative_counts = list(accumulate(is_kept, initial=0))
        kept_counts = [cumulative_counts[count] for count in counts]

        uncontested_count = labels.index(classes[1])
        contested = [count for count in dict.fromkeys(kept_counts) if count > uncontested_count]
        score_rows = interleave(scores, labels, contested)
        if variances:
            variance_rows = interleave(variances, labels, contested)
            score_rows = map(multiply_by_variances, score_rows, variance_rows)
        winners = dict(zip(contested, select_clear_winners(classes, score_rows)))
        return [winners.get(count, classes[0]) for count in kept_counts]
