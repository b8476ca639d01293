"""Write tests: a fast search equals brute force (lesson 17)

Write pytest tests for `search(points, query, k)`, a fast search. As in exercise 5, each test takes
the function as a fixture, here a parameter named `search`.

`points` is a list of integers sorted in ascending order, which may repeat. `query` is an integer,
and k is from 1 to the number of points. A correct search returns the k smallest distances,
`abs(point - query)`, as a list in ascending order: `search([1, 4, 4, 9], 5, 3)` is [1, 1, 4].

Optimized code fails in cases that nobody thinks of, so do not pick the cases by hand. Write a
reference implementation that uses brute force: it computes every distance, and sorts them. Then
compare the two on a few hundred random inputs of up to ten points. This is differential testing.
Let points repeat, and let k take every legal value. Let the query fall on either side of the
points, between them, and exactly on one.

How do you know that your tests are good enough? The checker measures them by mutation testing. It
runs them on mutants, which are copies of the search with one deliberate bug each. A mutant is
killed if a test fails on it, and otherwise it survives. Your tests must kill every mutant, and must
all pass on a correct search.
"""

from random import Random  # Random(0) gives the same "random" numbers on every run


def search_by_brute_force(points, query, k):
    return sorted(abs(point - query) for point in points)[:k]


def test_search_equals_brute_force(search):
    random = Random(0)
    for _ in range(300):
        points = sorted(random.randint(0, 9) for _ in range(random.randint(1, 10)))
        query = random.randint(-5, 15)
        k = random.randint(1, len(points))
        assert search(points, query, k) == search_by_brute_force(points, query, k)


# ---- for the checker ----
# mypy: allow-untyped-defs, allow-untyped-calls
FIXTURE_NAME = "search"


def search(points, query, k):
    from bisect import bisect

    if list(points) != sorted(points):
        raise ValueError("points must be sorted in ascending order")
    if not 1 <= k <= len(points):
        raise ValueError("k must be from 1 to len(points)")
    index = bisect(points, query)
    window = points[max(0, index - k) : index + k]
    distances = sorted(abs(point - query) for point in window)
    return distances[:k]


HINTS = [
    "The brute-force search is one line: sort all the distances, and slice.",
    "Draw the points from a small range, so that they repeat. Let the query fall outside it too.",
    "In a loop of 300: draw sorted points, a query and k, and assert that the two searches agree.",
]
CORRECT_VARIANTS = {"a brute-force search": ("in window", "in points")}
MUTANTS = {
    "it never looks to the right of the query": (": index + k]", ": max(index, k)]"),
    "its window wraps around near the left end": ("max(0, index - k)", "index - k"),
    "it looks only half of k to each side": (
        "index - k) : index + k",
        "index - k // 2 - 1) : index + k // 2 + 1",
    ),
    "it counts duplicate points once": ("in window", "in set(window)"),
    "it skips a point that equals the query": ("in window", "in window if point != query"),
    "it misses the first point when the query is below all the points": (
        "max(0, index - k)",
        "max(0, index - k) if query >= points[0] else 1",
    ),
    "it misses the last point when the query is above all the points": (
        ": index + k]",
        ": index + k if query <= points[-1] else -1]",
    ),
    "it returns one distance too few when k is the number of points": (
        "distances[:k]",
        "distances[: min(k, len(points) - 1)]",
    ),
    "it returns the distances in descending order": ("distances[:k]", "distances[:k][::-1]"),
}
