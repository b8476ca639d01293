"""Step 5: select the winning class, or abstain.

The highest score wins. If classes tie, the one with the nearest neighbor wins. If they tie
on that too, the first in sorted order wins. Neither chance nor row order affects the result.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from .rule import Neighborhood, ScoreDetails, Scores
from .search.heap import TOLERANCE


def sort_labels(labels: Iterable[Any]) -> list[Any]:
    """Return the distinct labels, sorted. Labels of mixed types sort by type name and repr.

    >>> sort_labels([10, 2, 10]), sort_labels(["1", 1, 0.5])
    ([2, 10], [0.5, 1, '1'])
    """
    distinct = sorted(set(labels), key=lambda label: (type(label).__name__, repr(label)))
    try:
        return sorted(distinct)
    except TypeError:
        return distinct


def find_top_classes(scores: Scores) -> list[Any]:
    """Return the classes whose score equals the highest, up to rounding error.

    >>> find_top_classes({"a": 0.1 + 0.2, "b": 0.3, "c": 0.2})
    ['a', 'b']
    """
    threshold = max(scores.values()) * (1 - TOLERANCE)
    return [label for label in scores if scores[label] >= threshold]


def select_winner(
    scores: Scores, labels: Sequence[Any], distances: Sequence[float], classes: Sequence[Any]
) -> Any:
    """Return the class with the highest score. The neighbors' labels and distances break a tie.

    >>> select_winner({"a": 1.0, "b": 1.0}, ["b", "a"], [1.0, 2.0], classes=["a", "b"])
    'b'
    >>> select_winner({"a": 1.0, "b": 1.0}, ["b", "a"], [1.0, 1.0], classes=["a", "b"])
    'a'
    """
    tied = find_top_classes(scores)
    if len(tied) == 1:
        return tied[0]
    # Tuples compare by distance first, and then by the class's index.
    ranking = []
    for label, distance in zip(labels, distances):
        if label in tied:
            ranking.append((distance, classes.index(label)))
    return classes[min(ranking)[1]]


def is_confident(scores: Scores, min_share: float) -> bool:
    """Return True if the highest score is at least the fraction `min_share` of the total.

    >>> is_confident({"a": 3.0, "b": 2.0}, 0.6), is_confident({"a": 3.0, "b": 2.0}, 0.7)
    (True, False)
    """
    return max(scores.values()) >= min_share * sum(scores.values()) * (1 - TOLERANCE)


def verdict(scores: Scores, neighborhood: Neighborhood, min_share: float | None) -> Any:
    """Return the winning class, or None to abstain."""
    if not scores:  # no row is within the radius
        return None
    if min_share and not is_confident(scores, min_share):
        return None
    return select_winner(scores, neighborhood.labels, neighborhood.distances, neighborhood.classes)


def normalize_scores(scores: Scores, classes: Sequence[Any]) -> list[float]:
    """Return each class's fraction of the total score. Tied top classes get identical values.

    >>> normalize_scores({"c": 1.0, "a": 3.0}, classes=["a", "b", "c"])
    [0.75, 0.0, 0.25]
    """
    if not scores:
        return [0.0] * len(classes)
    merged = scores | dict.fromkeys(find_top_classes(scores), max(scores.values()))
    total = sum(merged.values())
    return [merged.get(label, 0.0) / total for label in classes]


class Prediction(NamedTuple):
    """A predicted label, with the scores and neighbors that it came from."""

    label: Any  # a class, a number under regression, or None if the model abstains
    scores: Scores
    neighborhood: Neighborhood

    @property
    def probabilities(self) -> dict[Any, float]:
        """Each nearby class's fraction of the vote, which estimates P(class | query).

        Class weights are left out: they move the decision, and would bias the estimate.
        """
        scores = self.scores.unweighted if isinstance(self.scores, ScoreDetails) else self.scores
        return dict(zip(scores, normalize_scores(scores, list(scores))))
