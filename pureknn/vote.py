"""Step 4, by vote: each neighbor votes for its own class.

The majority vote (the paper's V-kNN) gives every neighbor the same weight. It ties easily, and
a far neighbor counts as much as a near one. A distance-weighted vote avoids both. With d a
neighbor's distance, d_1 the smallest and d_k the largest, the weights are:

    majority         1
    inverse          1 / d
    inverse_square   1 / d^2                     the article's weighted vote
    dudani           (d_k - d) / (d_k - d_1)     the paper's DW-kNN
    gaussian         exp(-2 (d / d_k)^2)

Each is a function from the neighbors' distances to their weights. Any function with that
signature is a rule too: `KNNClassifier(rule=my_weights)`.
"""

from collections.abc import Callable, Mapping, Sequence
from math import exp
from typing import Any

from .rule import Neighborhood, Rule, ScoreDetails, Scores

type WeightFunction = Callable[[Sequence[float]], Sequence[float]]


def equal_weights(distances: Sequence[float]) -> list[float]:
    """Give every neighbor the weight 1.

    >>> equal_weights([1.0, 2.0, 5.0])
    [1.0, 1.0, 1.0]
    """
    return [1.0] * len(distances)


def inverse_weights(distances: Sequence[float]) -> list[float]:
    """Weight each neighbor by 1 / distance.

    >>> inverse_weights([1.0, 2.0, 5.0])
    [1.0, 0.5, 0.2]

    An exact match would have infinite weight. So if there are any, only they vote:

    >>> inverse_weights([0.0, 0.0, 5.0])
    [1.0, 1.0, 0.0]
    """
    if 0 in distances:
        return [1.0 if distance == 0 else 0.0 for distance in distances]
    return [1 / distance for distance in distances]


def inverse_square_weights(distances: Sequence[float]) -> list[float]:
    """Weight each neighbor by 1 / distance^2.

    >>> inverse_square_weights([0.5, 1.0, 2.0])
    [4.0, 1.0, 0.25]
    """
    return inverse_weights([distance * distance for distance in distances])


def dudani_weights(distances: Sequence[float]) -> list[float]:
    """Decrease the weight linearly, from 1 at the nearest neighbor to 0 at the farthest.

    >>> dudani_weights([2.0, 3.0, 6.0])
    [1.0, 0.75, 0.0]

    If all the distances are equal the formula gives 0 / 0, so the majority vote is used:

    >>> dudani_weights([3.0, 3.0])
    [1.0, 1.0]
    """
    nearest, farthest = min(distances), max(distances)
    if nearest == farthest:
        return equal_weights(distances)
    return [(farthest - distance) / (farthest - nearest) for distance in distances]


def gaussian_weights(distances: Sequence[float]) -> list[float]:
    """Weight the neighbors by a Gaussian kernel, under which even the farthest counts.

    >>> [round(weight, 4) for weight in gaussian_weights([1.0, 2.0, 4.0])]
    [0.8825, 0.6065, 0.1353]
    >>> gaussian_weights([0.0, 0.0])
    [1.0, 1.0]
    """
    farthest = max(distances) or 1.0
    return [exp(-2 * (distance / farthest) ** 2) for distance in distances]


def tally(labels: Sequence[Any], weights: Sequence[float]) -> Scores:
    """Sum the weights for each label.

    >>> tally(["a", "b", "a"], [1.0, 0.5, 0.25])
    {'a': 1.25, 'b': 0.5}
    """
    scores: Scores = {}
    for label, weight in zip(labels, weights):
        scores[label] = scores.get(label, 0.0) + weight
    return scores


def compute_class_weights(class_weights: Scores | str | None, counts: Mapping[Any, int]) -> Scores:
    """Return a weight for every class, or {} for none. `counts` has each class's row count.

    "balanced" corrects for imbalanced classes, by giving each the same total weight:

        weight = rows / (classes * rows in that class)

    >>> compute_class_weights("balanced", {"honest": 8, "fraud": 2})
    {'honest': 0.625, 'fraud': 2.5}
    >>> compute_class_weights({"fraud": 3.0}, {"honest": 8, "fraud": 2})
    {'honest': 1.0, 'fraud': 3.0}
    """
    if not class_weights:
        return {}
    if isinstance(class_weights, str):
        row_count = sum(counts.values())
        return {label: row_count / (len(counts) * count) for label, count in counts.items()}
    return dict.fromkeys(counts, 1.0) | class_weights


class Vote(Rule):
    """A rule that scores each class by the total weight of its neighbors."""

    def __init__(self, name: str, compute_weights: WeightFunction) -> None:
        self.name = name
        self.compute_weights = compute_weights

    def scores(self, neighborhood: Neighborhood) -> ScoreDetails:
        weights = self.compute_weights(neighborhood.distances)
        return ScoreDetails(tally(neighborhood.labels, weights), weights)


VOTES = {
    "majority": equal_weights,
    "inverse": inverse_weights,
    "inverse_square": inverse_square_weights,
    "dudani": dudani_weights,
    "gaussian": gaussian_weights,
}
