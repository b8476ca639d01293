"""The curse of dimensionality (lesson 13)"""

import math


def compute_cube_side(fraction: float, dimension_count: int) -> float:
    """Return the side of a cube that holds `fraction` of the rows.

    Each feature is one dimension. Suppose that every feature runs from 0 to 1, and that the rows
    are spread uniformly. A cube then holds a fraction of them equal to its volume, which is its
    side to the power `dimension_count`. `fraction` is from 0 to 1. Do not round the result.

    When this passes, try a fraction of 0.01 in 100 dimensions. Is that neighborhood local?

    >>> compute_cube_side(0.25, 2)  # 0.5 * 0.5 is 0.25
    0.5
    """
    return math.pow(fraction, 1 / dimension_count)


def compute_distance_ratio(rows: list[list[float]], query: list[float]) -> float:
    """Return the distance from the query to its farthest row, divided by that to its nearest.

    Use the Euclidean distance: `math.dist`, or your exercise 1. No row equals the query. For random
    rows in many dimensions this ratio approaches 1, so the nearest neighbor is hardly nearer than
    any other row. That is called distance concentration.

    Do not round the result, and do not modify the lists.

    >>> compute_distance_ratio([[3, 4], [0, 2], [6, 8]], [0, 0])  # 10 / 2
    5.0
    """
    distances = [math.dist(row, query) for row in rows]
    return max(distances) / min(distances)


# ---- for the checker ----
from . import Arguments, Random, generate_numbers  # noqa: E402

HINTS = [
    "The side is a root of the fraction. For the ratio, first make a list of all the distances.",
    "The n-th root of x is x ** (1 / n). The parentheses matter.",
    "distances = [math.dist(row, query) for row in rows], and max(distances) / min(distances).",
]
CASES = {
    "compute_cube_side(0.125, 3)": 0.5,
    "compute_cube_side(0, 2)": 0.0,
    "compute_cube_side(1, 1000)": 1.0,
    "compute_distance_ratio([[2], [7], [-2]], [1])": 6.0,
    "compute_distance_ratio([[2000000000000], [6000000000000]], [0])": 3.0,
}
MISTAKES = {
    "a power instead of a root.": ("1 / dimension_count", "dimension_count"),
    "a square root, whatever the number of dimensions.": ("1 / dimension_count", "0.5"),
    "`fraction ** 1 / n`, which divides last. Write `fraction ** (1 / n)`.": (
        "math.pow(fraction, 1 / dimension_count)",
        "fraction / dimension_count",
    ),
    "the ratio is inverted.": (
        "max(distances) / min(distances)",
        "min(distances) / max(distances)",
    ),
    "squared distances: the square root is missing.": ("(row, query) for", "(row, query) ** 2 for"),
}


def generate_arguments(random: Random, size: int) -> Arguments:
    feature_count = random.randint(1, size)
    row_count = random.randint(1, min(size, 30))
    rows: list[list[float]] = []
    while not rows:
        values = generate_numbers(random, feature_count * (row_count + 1))
        starts = range(0, len(values), feature_count)
        query, *rows = (values[start : start + feature_count] for start in starts)
        rows = [row for row in rows if row != query]
    return {
        "compute_cube_side": (random.randint(1, 99) / 100, size),
        "compute_distance_ratio": (rows, query),
    }
