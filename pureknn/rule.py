"""Step 4: a decision rule gives each class a score, from the query's neighborhood.

A rule does not search or select the winner. To write one, subclass `Rule`:

    >>> class Farthest(Rule):
    ...     name = "farthest"
    ...     def scores(self, neighborhood):
    ...         return {neighborhood.labels[-1]: 1.0}
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from .metrics import Distance, Point

type Scores = dict[Any, float]  # by label
# `ScoreDetails` holds these two, for centers.py and for local_linear.py.
type Cluster = tuple[list[Point], Point, float]  # a class's neighbors, centroid, centroid distance
type Plane = tuple[Point, float, list[float]]  # a centroid, the height there, and the slopes


class Neighbor(NamedTuple):
    index: int  # type: ignore[assignment]  # in the training set; this hides tuple.index
    distance: float
    label: Any


@dataclass(kw_only=True)
class Neighborhood:
    """The input of a rule. Each list has one entry for each neighbor, nearest first."""

    query: Point
    distances: list[float]
    indices: list[int]  # in the training set
    labels: list[Any]
    points: list[Point]
    row_weights: list[float]  # from `Rule.weigh_row`
    metric: Distance
    tolerance: float  # distances that differ by this much or less are tied
    classes: Sequence[Any]  # all of the training set's, sorted
    class_weights: Scores  # empty if all are 1

    def list_neighbors(self) -> list[Neighbor]:
        return list(map(Neighbor, self.indices, self.distances, self.labels))


class ScoreDetails(dict[Any, float]):
    """A dict of scores, with the intermediate results that explanations and plots show.

    Of the attributes, the core reads only `unweighted`, for the class probabilities.
    """

    def __init__(
        self,
        scores: Scores,
        weights: Sequence[float] = (),  # of each neighbor's vote
        clusters: Mapping[Any, Cluster] = {},
        variances: Sequence[float] = (),  # of each cluster
        plane: Plane | None = None,  # of local linear regression
    ) -> None:
        self.update(scores)
        self.weights = weights
        self.clusters = clusters
        self.variances = variances
        self.plane = plane
        self.unweighted = scores  # class weights change the scores, but not these


class Rule:
    """The base class of the decision rules."""

    name = "rule"
    per_class = False  # take k neighbors from each class, not k in all
    uses_centroids = False  # it averages points, so the rows must be feature vectors
    supports_class_weights = True  # a class's score grows with its number of neighbors

    def scores(self, neighborhood: Neighborhood) -> Scores:
        """Return each class's score. The highest wins, and an omitted class scores 0."""
        raise NotImplementedError

    def weigh_row(self, label: Any, find_nearby_labels: Callable[[int], Sequence[Any]]) -> float:
        """Return a training row's weight. It is called at fit, if a subclass overrides it.

        `find_nearby_labels(n)` returns the labels of the n nearest rows, with ties. The row
        itself is one of them.
        """
        return 1.0

    @property
    def weighs_rows(self) -> bool:
        """Whether the rule overrides `weigh_row`."""
        return type(self).weigh_row is not Rule.weigh_row

    def __repr__(self) -> str:
        return self.name


def score_classes(rule: Rule, neighborhood: Neighborhood) -> Scores:
    """Return the rule's scores, each multiplied by its class weight."""
    if not neighborhood.indices:  # no row is within the radius
        return {}
    scores = rule.scores(neighborhood)
    if not neighborhood.class_weights:
        return scores
    weighted = scores if isinstance(scores, ScoreDetails) else ScoreDetails(scores)
    for label in weighted:
        weighted[label] *= neighborhood.class_weights[label]
    return weighted
