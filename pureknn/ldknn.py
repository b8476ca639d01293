"""Step 4, by local distribution (LD-kNN): score each class by how well it covers the query.

A centroid says where a class's neighbors are, but not how widely they are dispersed. LD-kNN
uses both. The paper has its own five steps, which are not those of classifier.py.
`LDKNN.scores` is the middle three:

    1. Find the query's k nearest neighbors.
    2. Split them by class.
    3. For each class, find the count N, the centroid's distance D and the variance s^2.
    4. Compute the query's *membership* in each class: N s^2 / D^2.
    5. Predict the class with the highest membership.

So a dispersed class can beat a compact one whose centroid is nearer: the query would be a
typical member of the first, and an outlier in the second. The formula rewards variance without
limit, so a class that is far away but very dispersed can win too.

The paper states how membership varies with N, s^2 and D. The formula itself is a
reconstruction, which docs/methods.md explains.
"""

from collections.abc import Sequence
from typing import Any

from .centers import cluster_neighborhood
from .metrics import Distance, Point
from .rule import Cluster, Neighborhood, Rule, ScoreDetails, Scores

MAX_SCORE = 1e300  # keeps the sum of the scores finite


def compute_variance(points: Sequence[Point], centroid: Point, distance: Distance) -> float:
    """Return s^2, the mean squared distance from the points to their centroid.

    >>> from math import dist
    >>> compute_variance([(1,), (5,)], (3,), dist)
    4.0
    """
    return sum([distance(point, centroid) ** 2 for point in points]) / len(points)


def replace_zero_variances(variances: Sequence[float]) -> list[float]:
    """Replace each zero with the smallest nonzero variance, or with 1 if there is none.

    >>> replace_zero_variances([0.0, 4.0, 0.25])
    [0.25, 4.0, 0.25]

    Otherwise four identical rows beside the query would score 0, and lose to any two others.
    """
    nonzero = set(variances) - {0}
    replacement = min(nonzero) if nonzero else 1.0
    return [variance or replacement for variance in variances]


def compute_memberships(
    counts: Sequence[float], variances: Sequence[float], distances: Sequence[float]
) -> list[float]:
    """Return N s^2 / D^2 for each class.

    >>> compute_memberships([4, 3], [0.5, 8.0], [1.0, 2.0])
    [2.0, 6.0]

    If any class has D = 0, only those classes score, by their counts:

    >>> compute_memberships([4, 3], [0.5, 8.0], [0.0, 2.0])
    [4.0, 0.0]
    """
    if 0 in distances:
        return [float(n) if d == 0 else 0.0 for n, d in zip(counts, distances)]
    return [min(n * s2 / (d * d), MAX_SCORE) for n, s2, d in zip(counts, variances, distances)]


def score_memberships(clusters: dict[Any, Cluster], variances: Sequence[float]) -> Scores:
    """Return the query's membership in each class, by label.

    >>> score_memberships({"a": ([(1,), (3,)], [2], 2), "b": ([(-1,), (-7,)], [-4], 4)}, [1.0, 9.0])
    {'a': 0.5, 'b': 1.125}
    """
    counts = [len(members) for members, _, _ in clusters.values()]
    distances = [distance for _, _, distance in clusters.values()]
    memberships = compute_memberships(counts, replace_zero_variances(variances), distances)
    return dict(zip(clusters, memberships))


class LDKNN(Rule):
    """Prefer the class in which the query has the highest membership."""

    name = "ldknn"
    uses_centroids = True

    def scores(self, neighborhood: Neighborhood) -> ScoreDetails:
        clusters = cluster_neighborhood(neighborhood)  # the paper's step 2, and N and D of step 3
        variances = [  # s^2 of step 3
            compute_variance(members, centroid, neighborhood.metric)
            for members, centroid, _ in clusters.values()
        ]
        scores = score_memberships(clusters, variances)  # the paper's step 4
        return ScoreDetails(scores, clusters=clusters, variances=variances)
