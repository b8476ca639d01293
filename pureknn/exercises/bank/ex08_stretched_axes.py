"""Feature weighting (lesson 4)"""


def stretched(a: list[float], b: list[float], weights: list[float]) -> float:
    """Return the weighted Euclidean distance between `a` and `b`.

    Feature weighting, also called stretching the axes, makes some features count for more than
    others. `weights` has a number for each feature, which is 0 or more. For each feature, square
    the difference, and then multiply that square by the feature's weight. Add these up, and take
    the square root. So a weight of 0 ignores a feature, and weights that are all 1 give the
    distance of exercise 1.

    Do not round the result, and do not modify the lists.

    >>> stretched([0, 0], [1, 1], [3, 1])  # the square root of 3 * 1 + 1 * 1
    2.0
    """
    total = sum(weight * (x - y) ** 2 for x, y, weight in zip(a, b, weights))
    return float(total**0.5)


# ---- for the checker ----
from . import Arguments, Random, generate_numbers  # noqa: E402

HINTS = [
    "Start from the unweighted Euclidean distance, and change one thing.",
    "The weight multiplies the square. It is not squared itself.",
    "sum(weight * (x - y) ** 2 for x, y, weight in zip(a, b, weights)), and then the root.",
]
CASES = {
    "stretched([0, 0], [2, 1], [2, 1])": 3.0,
    "stretched([1, 9], [4, 0], [1, 0])": 3.0,
    "stretched([5], [3], [4])": 4.0,
    "stretched([5, 1], [3, 2], [0, 0])": 0.0,
}
MISTAKES = {
    "the weight is squared too. Square the difference first, and then multiply.": (
        "weight * (x - y)",
        "(weight * (x - y))",
    ),
    "the weights are not used.": ("weight * (x - y)", "(x - y)"),
    "no square root.": ("total**0.5", "total"),
}


def generate_arguments(random: Random, size: int) -> Arguments:
    values = generate_numbers(random, 2 * size)
    weights = random.choices([0, 0, 0.25, 0.5, 1, 2, 3, 500, 1e-12], k=size)
    return {"stretched": (values[:size], values[size:], weights)}
