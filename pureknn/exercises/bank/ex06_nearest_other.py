"""Whose neighbor? (lesson 3)"""


def nearest_other(points: list[float]) -> list[int]:
    """For each point, return the index of its nearest neighbor: the nearest other point.

    The points have one feature, so each is just a number, and the distance between two of them is
    `abs(p - q)`. There are at least two points, in any order. Do not modify the list.

    A point is not its own neighbor, but a duplicate, which is another point with the same value,
    is one. If several points are equally near, take the one with the lowest index.

    >>> nearest_other([0, 4, 5])  # 0 is nearest to 4 (index 1), 4 to 5, and 5 to 4
    [1, 2, 1]
    """
    neighbors = []
    for i, point in enumerate(points):
        others = [j for j in range(len(points)) if j != i]
        neighbors.append(min(others, key=lambda j: abs(points[j] - point)))
    return neighbors


# ---- for the checker ----
from . import SMALL_SENTINEL, Arguments, Random, generate_numbers  # noqa: E402

HINTS = [
    "Every point is at distance 0 from itself, so it must be left out of its own search.",
    "Leave it out by its index. Leaving it out by its value would lose its duplicates too.",
    "For each i, list every j != i. Take min(others, key=lambda j: abs(points[j] - points[i])).",
]
CASES = {
    "nearest_other([0, 4, 5, 9])": [1, 2, 1, 2],
    "nearest_other([3, 3, 8])": [1, 0, 0],
    "nearest_other([2, 1, 0])": [1, 0, 1],
    "nearest_other([0, 2000000000000])": [1, 0],
}
MISTAKES = {
    "each point finds itself.": (" if j != i", ""),
    "a point is left out by value, and its duplicates with it.": ("j != i", "points[j] != point"),
    "of equally near points, the last is taken.": ("min(others,", "min(reversed(others),"),
    "a signed difference: a distance needs `abs`.": ("abs(points", "(points"),
}
SYMPTOMS = {SMALL_SENTINEL: lambda actual, points: max(points) - min(points) > 99}
MAX_POINT_COUNT = 60  # so that a slow but correct answer finishes


def generate_arguments(random: Random, size: int) -> Arguments:
    return {"nearest_other": (generate_numbers(random, min(size + 1, MAX_POINT_COUNT)),)}
