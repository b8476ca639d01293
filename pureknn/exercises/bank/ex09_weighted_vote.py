"""The distance-weighted vote (lesson 5)"""


def weighted_votes(labels: list[str], distances: list[float]) -> dict[str, float]:
    """Return a dict from each label to the total weight of its neighbors' votes.

    Neighbor i has the label `labels[i]`, and is at the distance `distances[i]`. They come in any
    order. A neighbor at distance d has the weight 1 / (d * d), so that near ones count for more.
    This is called inverse-square weighting.

    A distance of 0 is an exact match, and you cannot divide by it. If there are any exact matches,
    each of them has the weight 1, and every other neighbor has the weight 0. Every label must be
    in the dict, even if its total is 0. Do not round, and do not modify the lists.

    >>> weighted_votes(["a", "b", "a"], [0.5, 1, 2])  # a has 4 + 0.25
    {'a': 4.25, 'b': 1.0}
    >>> weighted_votes(["a", "b"], [0.5, 0])
    {'a': 0.0, 'b': 1.0}
    """
    has_exact_match = 0 in distances
    totals = dict.fromkeys(labels, 0.0)
    for label, distance in zip(labels, distances):
        if not has_exact_match:
            totals[label] += 1 / distance**2
        elif distance == 0:
            totals[label] += 1
    return totals


# ---- for the checker ----
from . import Arguments, Random, generate_distances, generate_labels  # noqa: E402

HINTS = [
    "Keep a dict from label to total, and add each neighbor's weight to its label's total.",
    "Before dividing, ask whether 0 is among the distances. Do not add a tiny number to avoid it.",
    "If `0 in distances`, add 1 for each distance that is 0. Otherwise add 1 / distance**2.",
]
CASES = {
    "weighted_votes(['a', 'b', 'a'], [0.1, 0.5, 0.2])": {"a": 125.0, "b": 4.0},
    "weighted_votes(['a', 'b', 'b', 'c'], [0, 0, 0, 1])": {"a": 1.0, "b": 2.0, "c": 0.0},
    "weighted_votes(['a', 'b'], [1e-30, 0.5])": {"a": 1e60, "b": 4.0},
    "weighted_votes(['a', 'b'], [1e-30, 0.0])": {"a": 0.0, "b": 1.0},
}
MISTAKES = {
    "a weight of 1 / d. It should be 1 / (d * d).": ("1 / distance**2", "1 / distance"),
    "a weight of d * d, so that far neighbors count most.": ("1 / distance**2", "distance**2"),
    "each weight replaces its label's total, where it should add to it.": ("+=", "="),
    "despite an exact match, the other neighbors still vote.": (
        "not has_exact_match",
        "distance != 0",
    ),
    "a label whose total is 0 is left out.": (
        "return totals",
        "return {label: total for label, total in totals.items() if total}",
    ),
    "an exact match divides by zero.": ("0 in distances", "False"),
}


def generate_arguments(random: Random, size: int) -> Arguments:
    distances = generate_distances(random, size)
    if random.random() < 0.5:  # otherwise nearly every long list would have an exact match
        distances = [distance or 1 for distance in distances]
    return {"weighted_votes": (generate_labels(random, size), distances)}
