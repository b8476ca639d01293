"""The k nearest neighbors (lesson 1)"""


def nearest(distances: list[float], k: int) -> list[int]:
    """Return the indices of the k smallest distances, nearest first.

    The training set is the rows whose labels we know, and the query is the row that we want to
    classify. `distances[i]` is the distance from the query to training row i. An index is a
    position in that list, counted from 0. Of two exactly equal distances, the one with the lower
    index comes first. k is at least 1, and at most the length of the list.

    Do not modify `distances`: `distances.sort()` would, and `sorted(distances)` would not.

    >>> nearest([0.9, 0.2, 0.5], 2)  # 0.2 is at index 1, and 0.5 at index 2
    [1, 2]
    """
    order = sorted(range(len(distances)), key=lambda i: distances[i])
    return order[:k]


# ---- for the checker ----
from . import SMALL_SENTINEL, Arguments, Random, generate_distances  # noqa: E402

HINTS = [
    "Sort the indices, not the distances, so that you know which row each came from.",
    "`sorted` takes a `key`. It is a stable sort: equal items keep their original order.",
    "sorted(range(len(distances)), key=lambda i: distances[i]), and then slice.",
]
CASES = {
    "nearest([0.7, 0.9, 0.2, 0.5], 2)": [2, 3],
    "nearest([0.5, 0.1, 0.5, 0.5], 3)": [1, 0, 2],
    "nearest([4.0], 1)": [0],
    "nearest([3000000000000, 2000000000000], 2)": [1, 0],
    "nearest([1.000000000001, 1.0, 1.000000000002], 2)": [1, 0],
}
MISTAKES = {
    "the farthest rows, not the nearest.": ("distances[i])", "-distances[i])"),
    "the distances themselves, not their indices.": ("order[:k]", "sorted(distances)[:k]"),
    "the right rows, but in the order of their indices.": ("order[:k]", "sorted(order[:k])"),
    "of equal distances, the higher index comes first.": ("distances[i])", "(distances[i], -i))"),
    "`list.index`, which finds the first of equal distances every time.": (
        "order[:k]",
        "[distances.index(d) for d in sorted(distances)[:k]]",
    ),
}
SYMPTOMS = {SMALL_SENTINEL: lambda actual, distances, k: max(distances) > 99}


def generate_arguments(random: Random, size: int) -> Arguments:
    return {"nearest": (generate_distances(random, size), random.randint(1, size))}
