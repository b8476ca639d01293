"""Distance with categorical features (lesson 2)"""

from typing import Any


def mixed_distance(a: list[Any], b: list[Any]) -> float:
    """Return the Euclidean distance between two rows with numeric and categorical features.

    A numeric feature is an int or a float in both rows, and its difference is found by subtracting,
    as in exercise 1. A categorical feature names a category, such as a color, and is a string (str)
    in both rows. Its difference is 0 if the two strings are exactly equal, and otherwise 1. A
    string of digits, such as the zip code "10115", is still a category. Square the differences, add
    them up, and take the square root.

    Do not round the result, and do not modify `a` or `b`.

    >>> mixed_distance([2, "red"], [2, "blue"])  # the differences are 0 and 1
    1.0
    """
    total = 0.0
    for x, y in zip(a, b):
        if not isinstance(x, str):
            total += (x - y) ** 2
        elif x != y:
            total += 1
    return float(total**0.5)


# ---- for the checker ----
from . import Arguments, Random, generate_numbers  # noqa: E402

HINTS = [
    "Find each feature's difference first. Only then square, add and take the root.",
    "`isinstance(x, str)` tells you that a value is categorical.",
    "For two strings, add 1 to the total if x != y. For two numbers, add (x - y) ** 2.",
]
CASES = {
    "mixed_distance([1, 5, 'red'], [3, 7, 'blue'])": 3.0,
    "mixed_distance([0.5], [3.0])": 2.5,
    "mixed_distance(['7'], ['12'])": 1.0,
    "mixed_distance([0, 'red'], [4, 'red'])": 4.0,
    "mixed_distance(['a', 'b', 'c', 'd'], ['w', 'x', 'y', 'z'])": 2.0,
    "mixed_distance(['red'], ['red '])": 1.0,
    "mixed_distance(['red'], [' red'])": 1.0,
    "mixed_distance(['red'], ['Red'])": 1.0,
    "mixed_distance(['red', ''], ['', 'red'])": 2**0.5,
}
MISTAKES = {
    "the comparison is inverted: equal strings have a difference of 0.": ("x != y", "x == y"),
    "no square root.": ("total**0.5", "total"),
    "a float is treated as a category. A number can be an int or a float.": (
        "not isinstance(x, str)",
        "type(x) is int",
    ),
    "a string of digits is treated as a number.": (
        "not isinstance(x, str):\n            total += (x - y)",
        "not isinstance(x, str) or x[-1:].isdigit():\n            total += (float(x) - float(y))",
    ),
    "strings are subtracted as if they were numbers.": ("not isinstance(x, str)", "True"),
    "spaces are stripped. Only exactly equal strings match.": ("x != y", "x.strip() != y.strip()"),
    "case is ignored. Only exactly equal strings match.": ("x != y", "x.lower() != y.lower()"),
}
# The values of one categorical feature. Most pairs would be equal after some normalization.
CATEGORY_GROUPS = [
    ["red", "red", "rose", "Red", "der"],
    ["7", "12", "12.0", "007", "-7"],
    ["dark red", "dark red", "darkred", "dark  red", "dark-red", "dark red\n", "red"],
    ["caf\xe9", "cafe", "cafe\u0301", "", "None"],
]


def generate_arguments(random: Random, size: int) -> Arguments:
    a: list[object] = []
    b: list[object] = []
    for _ in range(size):
        if random.random() < 0.5:
            pair: list[Any] = generate_numbers(random, 2)
        else:
            pair = random.choices(random.choice(CATEGORY_GROUPS), k=2)
        a.append(pair[0])
        b.append(pair[1])
    return {"mixed_distance": (a, b)}
