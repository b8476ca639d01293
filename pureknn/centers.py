"""Step 4, by centroids: average each class's neighbors, and prefer the nearest average.

The mean of some points is their *centroid*. One outlier moves it only a little, where it
might decide a vote. All three rules score a class 1 / D^2, where D is the distance from the
query to the class's centroid. They differ in the points that they average:

    local_center   the class's members among the k neighbors (the paper's LC-kNN)
    cap            the k nearest members of each class (categorical average patterns)
    lpc            the same, with less weight on rows that look mislabeled
                   (local probabilistic centers)
"""

from collections.abc import Callable, Sequence
from typing import Any

from .metrics import Distance, Point
from .rule import Cluster, Neighborhood, Rule, ScoreDetails, Scores
from .search.heap import MIN_DISTANCE, TOLERANCE, group_by_label, merge_tied_distances
from .vote import inverse_square_weights, tally


def weighted_mean(values: Sequence[float], weights: Sequence[float]) -> float:
    """Return sum(weight * value) / sum(weight).

    >>> weighted_mean([0.0, 8.0], [3.0, 1.0])
    2.0
    """
    # Averaging the offsets from the first value keeps the mean of three 0.1s exactly 0.1.
    first, total = values[0], sum(weights)
    return first + sum([w / total * (x - first) for x, w in zip(values, weights)])


def compute_proportions(categories: Sequence[Any], weights: Sequence[float]) -> dict[Any, float]:
    """Return each category's proportion of the total weight."""
    totals = tally(categories, weights)
    total = sum(totals.values())
    return {category: weight / total for category, weight in totals.items()}


def compute_centroid(points: Sequence[Point], weights: Sequence[float] = ()) -> Point:
    """Return the weighted mean of the points, feature by feature.

    >>> compute_centroid([(1.0, 0.0), (3.0, 4.0)])
    [2.0, 2.0]

    Categories have no mean, so the centroid holds their proportions:

    >>> compute_centroid([("red",), ("red",), ("blue",), ("red",)])
    [{'red': 0.75, 'blue': 0.25}]
    """
    weights = weights or [1.0] * len(points)
    centroid: list[Any] = []
    for values in zip(*points):
        if isinstance(values[0], str):
            centroid.append(compute_proportions(values, weights))
        else:
            centroid.append(weighted_mean(values, weights))
    return centroid


def compute_centroid_distance(
    query: Point, centroid: Point, farthest_member: Point, distance: Distance
) -> float:
    """Return D, the distance from the query to a centroid.

    A centroid that coincides with the query is usually a rounding error away from it. So D
    counts as 0 if it is negligible beside the distance to the class's farthest member.
    """
    d = distance(query, centroid)
    return d if d > distance(query, farthest_member) * TOLERANCE + MIN_DISTANCE else 0.0


def find_clusters(
    query: Point,
    labels: Sequence[Any],
    points: Sequence[Point],
    weights: Sequence[float],
    distance: Distance,
) -> dict[Any, Cluster]:
    """Return each class's neighbors, their centroid and its D. `points` are nearest first.

    >>> from math import dist
    >>> find_clusters((0,), "aba", [(1,), (-2,), (7,)], [1, 1, 1], dist)
    {'a': ([(1,), (7,)], [4.0], 4.0), 'b': ([(-2,)], [-2.0], 2.0)}
    """
    clusters = {}
    weights_by_label = group_by_label(labels, weights)
    for label, members in group_by_label(labels, points).items():
        centroid = compute_centroid(members, weights_by_label[label])
        d = compute_centroid_distance(query, centroid, members[-1], distance)
        clusters[label] = members, centroid, d
    return clusters


def score_centroids(clusters: dict[Any, Cluster]) -> Scores:
    """Score each class 1 / D^2. If any class has D = 0, only those classes score.

    >>> score_centroids({"a": ([(1,), (7,)], [4.0], 4.0), "b": ([(-2,)], [-2.0], 2.0)})
    {'a': 0.0625, 'b': 0.25}
    """
    distances = [distance for _, _, distance in clusters.values()]
    return dict(zip(clusters, inverse_square_weights(distances)))


def compute_label_agreement(label: Any, nearby_labels: Sequence[Any]) -> float:
    """Return the fraction of nearby rows that have a row's label.

    It estimates the probability that the label is correct.

    >>> compute_label_agreement("b", ["b", "a", "a", "a"])
    0.25
    """
    return nearby_labels.count(label) / len(nearby_labels)


def cluster_neighborhood(neighborhood: Neighborhood) -> dict[Any, Cluster]:
    """Apply `find_clusters` to a neighborhood, and give tied centroids the same distance."""
    clusters = find_clusters(
        neighborhood.query,
        neighborhood.labels,
        neighborhood.points,
        neighborhood.row_weights,
        neighborhood.metric,
    )
    labels = list(clusters)
    distances = [(distance, index) for index, (_, _, distance) in enumerate(clusters.values())]
    for distance, index in merge_tied_distances(distances, neighborhood.tolerance):
        members, centroid, _ = clusters[labels[index]]
        clusters[labels[index]] = members, centroid, distance
    return clusters


class LocalCenter(Rule):
    """Prefer the class whose members among the k neighbors have the nearest centroid."""

    name = "local_center"
    uses_centroids = True
    supports_class_weights = False

    def scores(self, neighborhood: Neighborhood) -> ScoreDetails:
        clusters = cluster_neighborhood(neighborhood)
        return ScoreDetails(score_centroids(clusters), clusters=clusters)


class CAP(LocalCenter):
    """`LocalCenter` with k neighbors from each class, so that the centroids are comparable."""

    name = "cap"
    per_class = True


class LPC(CAP):
    """`CAP` with each row weighted by its label agreement among its `neighbors` nearest rows."""

    def __init__(self, neighbors: int = 10) -> None:
        self.neighbors = neighbors
        self.name = "lpc" if neighbors == 10 else f"lpc({neighbors})"

    def weigh_row(self, label: Any, find_nearby_labels: Callable[[int], Sequence[Any]]) -> float:
        return compute_label_agreement(label, find_nearby_labels(self.neighbors))
