"""Euclidean distance (lesson 1)"""


def euclidean(a: list[float], b: list[float]) -> float:
    """Return the Euclidean (straight-line) distance between the points `a` and `b`.

    A point is a list of numbers, one for each feature. A feature is one measured property, such
    as a petal's length. The two lists have the same length, which can be anything. For each
    feature, square the difference between the two values. Add up the squares, and take the square
    root of the total.

    Do not round the result, and do not modify `a` or `b`.

    >>> euclidean([0, 0], [3, 4])  # the square root of 3*3 + 4*4
    5.0
    """
    total = sum((x - y) ** 2 for x, y in zip(a, b))
    return float(total**0.5)


# ---- for the checker ----
from . import Arguments, Random, generate_numbers  # noqa: E402

HINTS = [
    "It is the Pythagorean theorem, with one term for each feature.",
    "`zip(a, b)` pairs up the values. Square each pair's difference, and add the squares.",
    "total = sum((x - y) ** 2 for x, y in zip(a, b)), and then take its square root.",
]
CASES = {
    "euclidean([1, 1], [4, 5])": 5.0,
    "euclidean([1, 2, 3], [2, 0, 5])": 3.0,
    "euclidean([7], [7])": 0.0,
}
MISTAKES = {
    "no square root. That is the squared distance.": ("total**0.5", "total"),
    "differences added up without squaring. That is the Manhattan distance.": (
        "(x - y) ** 2 for x, y in zip(a, b))",
        "abs(x - y) for x, y in zip(a, b)) ** 2",
    ),
    "only the first two features are used.": ("zip(a, b)", "zip(a[:2], b)"),
}
SYMPTOMS = {
    "a rounded result. Return every digit.": lambda actual, a, b: any(
        actual == round(euclidean(a, b), digit_count) for digit_count in range(20)
    )
}


def generate_arguments(random: Random, size: int) -> Arguments:
    values = generate_numbers(random, 2 * size)
    return {"euclidean": (values[:size], values[size:])}
