"""Write tests: the metric axioms (lesson 2)

Read lessons 19 to 21 first.

Here you write the tests, and the checker supplies the code. A test is a function whose name starts
with `test_`, and it fails if one of its `assert` statements is false. Give it a parameter named
`distance`, and pytest passes in the function to test. Such a parameter is called a fixture.

The checker runs your tests on several correct functions, and they must all pass. It then runs them
on mutants, which are functions with a deliberate bug. At least one test must fail on each mutant.

Test that `distance(a, b)` is a metric. A point is a pair (x, y). A metric obeys four rules, its
axioms, for all points a, b and c:

1. Non-negativity: distance(a, b) is never negative.
2. Identity: distance(a, b) is 0 if a and b are the same point, and only then.
3. Symmetry: distance(a, b) equals distance(b, a).
4. The triangle inequality: distance(a, c) is at most distance(a, b) + distance(b, c).

There are many metrics, so do not assert values such as 5.0. Assert the rules themselves, on many
inputs. This is called property-based testing. Among your points, include two with the same x, two
with the same y, and three on one line.

Floats have rounding error, so a correct function can miss rules 3 and 4 in its last digit. In both,
allow a tolerance of 1e-9, and no more. For example, in place of `p == q`, write
`p == pytest.approx(q, abs=1e-9)`.
"""

from itertools import product  # product(points, repeat=3) gives every triple

import pytest

POINTS = [(0, 0), (1, 0), (2, 0), (0, 1), (0.1, 0.3), (-3, 5)]


def test_distance_is_never_negative(distance):
    for a, b in product(POINTS, repeat=2):
        assert distance(a, b) >= 0


def test_distance_is_zero_only_for_equal_points(distance):
    for a, b in product(POINTS, repeat=2):
        assert (distance(a, b) == 0) == (a == b)


def test_distance_is_symmetric(distance):
    for a, b in product(POINTS, repeat=2):
        assert distance(a, b) == pytest.approx(distance(b, a), abs=1e-9)


def test_distance_satisfies_triangle_inequality(distance):
    for a, b, c in product(POINTS, repeat=3):
        assert distance(a, c) <= distance(a, b) + distance(b, c) + 1e-9


# ---- for the checker ----
# mypy: allow-untyped-defs
FIXTURE_NAME = "distance"


def distance(a, b):
    if len(a) != 2 or len(b) != 2:
        raise ValueError("a and b must each be a pair (x, y)")
    dx, dy = a[0] - b[0], a[1] - b[1]
    return float((dx * dx + dy * dy) ** 0.5)


HINTS = [
    "Write one test for each axiom. Each loops over pairs or triples from one list of points.",
    "Choose the points with care: two that differ only in x, two only in y, and three on a line.",
    "for a, b, c in product(POINTS, repeat=3): "
    "assert distance(a, c) <= distance(a, b) + distance(b, c) + 1e-9",
]
EUCLIDEAN = "(dx * dx + dy * dy) ** 0.5"
MANHATTAN = "(abs(dx) + abs(dy))"
CORRECT_VARIANTS = {
    "the Manhattan distance": (EUCLIDEAN, MANHATTAN),
    "the Chebyshev distance, in other units": (EUCLIDEAN, "2 * max(abs(dx), abs(dy))"),
    "the discrete metric, which is 1 between any two different points": (
        EUCLIDEAN,
        "1 if dx or dy else 0",
    ),
    "a metric in which every route passes through (0, 0)": (
        EUCLIDEAN,
        "sum(map(abs, a)) + sum(map(abs, b)) if dx or dy else 0",
    ),
    "rounding error breaks its symmetry in the last digit, so allow a tolerance of 1e-9": (
        EUCLIDEAN,
        f"{EUCLIDEAN} * (1 + 2e-16 if (dx, dy) < (0, 0) and {MANHATTAN} < 1e6 else 1)",
    ),
    "rounding error breaks its triangle inequality slightly, so allow a tolerance of 1e-9": (
        EUCLIDEAN,
        f"{MANHATTAN} + 1e-14 * min({MANHATTAN}, 100) ** 2",
    ),
}
MUTANTS = {
    "it returns the negative of the distance": (EUCLIDEAN, f"-({EUCLIDEAN})"),
    "it adds 1 to every distance, even from a point to itself": (EUCLIDEAN, f"{EUCLIDEAN} + 1"),
    "it ignores x, so different points can be at distance 0": ("dx * dx", "0"),
    "it ignores y, so different points can be at distance 0": ("dy * dy", "0"),
    "going right is longer than going left": (EUCLIDEAN, f"{EUCLIDEAN} + max(0, -dx)"),
    "going up is 0.01% longer than going down, which is more than rounding error": (
        EUCLIDEAN,
        f"{EUCLIDEAN} + 1e-4 * max(0, -dy)",
    ),
    "it returns the squared distance, which violates the triangle inequality": (" ** 0.5", ""),
    "it violates the triangle inequality by about 0.01%, which is more than rounding error": (
        EUCLIDEAN,
        f"{MANHATTAN} ** 1.0001",
    ),
}
