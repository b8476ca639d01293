"""Write tests: ties (lesson 5)

Write pytest tests for `neighbors(distances, k)`, a search that keeps ties. Each
test takes the function as a fixture, here a parameter named `neighbors`. All of your tests must
pass on a correct function. At least one must fail on each mutant, a function with a deliberate bug.

A correct function finds the k-th smallest of the distances, counting repeats, and returns a list
with the index of every distance that is no larger. If the k-th distance is tied, that is more than
k indices: `neighbors([2, 1, 2, 3], 2)` gives 0, 1 and 2. The indices may come in any order. k is
from 1 to the length of the list.

Distances that differ by less than one part in a billion count as equal. So 6.1 - 6.0 and 6.2 - 6.1
are tied, although rounding error makes the two floats differ. 1.0 and 1.0001 are not tied.

Write example-based tests: call the function on small lists whose results you know. Bugs hide in
edge cases, the unusual inputs at the limits of a rule. Try an unsorted list, a tie that comes
before the k-th distance, a tie that adds two or more indices, and the largest k.
`@pytest.mark.parametrize` runs one test on a list of cases.
"""

import pytest


@pytest.mark.parametrize("k, expected", [(1, [1]), (2, [1, 2]), (3, [0, 1, 2])])
def test_distinct_distances_give_exactly_k_indices(neighbors, k, expected):
    assert sorted(neighbors([3, 1, 2], k)) == expected


def test_every_tie_with_kth_distance_is_kept(neighbors):
    assert sorted(neighbors([2, 1, 2, 2, 3], 2)) == [0, 1, 2, 3]


def test_repeated_distances_count_toward_k(neighbors):
    assert sorted(neighbors([1, 1, 2], 2)) == [0, 1]


def test_rounding_error_does_not_hide_a_tie(neighbors):
    assert sorted(neighbors([6.1 - 6.0, 6.2 - 6.1, 1], 1)) == [0, 1]


def test_close_distances_are_not_tied(neighbors):
    assert sorted(neighbors([1.0, 1.0001], 1)) == [0]


# ---- for the checker ----
# mypy: allow-untyped-defs
FIXTURE_NAME = "neighbors"


def neighbors(distances, k):
    if not 1 <= k <= len(distances) or min(distances) < 0:
        raise ValueError("k must be from 1 to len(distances), and no distance may be negative")
    kth_distance = sorted(distances)[k - 1]
    indices = [i for i, d in enumerate(distances) if d <= kth_distance * (1 + 1e-9)]
    return indices


HINTS = [
    "A list without ties cannot tell whether ties are kept. Repeat the k-th smallest distance.",
    "Try a tie that rounding error hides, close distances that are not tied, and the largest k.",
    "`assert sorted(neighbors([6.1 - 6.0, 6.2 - 6.1, 1], 1)) == [0, 1]` is one of about six cases.",
]
NEAREST_FIRST = "sorted(indices, key=distances.__getitem__)"
CORRECT_VARIANTS = {
    "it lists the indices in descending order": ("return indices", "return indices[::-1]"),
    "it lists the indices nearest first": ("return indices", f"return {NEAREST_FIRST}"),
}
MUTANTS = {
    "it always returns exactly k indices": ("return indices", f"return {NEAREST_FIRST}[:k]"),
    "it keeps at most one extra tied index": ("return indices", f"return {NEAREST_FIRST}[: k + 1]"),
    "it counts the indices from 1": ("[i for i, d", "[i + 1 for i, d"),
    "it returns indices into the sorted list": (
        "enumerate(distances)",
        "enumerate(sorted(distances))",
    ),
    "it compares floats exactly, so rounding error hides a tie": (" * (1 + 1e-9)", ""),
    "it treats distances within 1% as equal": ("1e-9", "0.01"),
    "it counts equal distances only once toward k": (
        "sorted(distances)[k - 1]",
        "sorted(set(distances))[:k][-1]",
    ),
    "it leaves out the distances that are smaller than the k-th": (
        "if d <=",
        "if kth_distance * (1 - 1e-9) <= d <=",
    ),
    "it leaves out an index when k is the length of the list": (
        "return indices",
        f"return {NEAREST_FIRST}[:-1] if k == len(distances) else indices",
    ),
}
