"""`check_axioms` accepts true metrics, and names the axioms that others violate."""

from functools import partial
from random import Random

import pytest
from support import generate_table

from pureknn.axioms import check_axioms
from pureknn.metrics import euclidean, manhattan, minkowski


def test_collinear_points_pass_despite_rounding_error():
    assert check_axioms("euclidean", [(0.1 * n, 0.3 * n) for n in range(20)]) == []


@pytest.mark.parametrize("formula", [euclidean, manhattan, minkowski(1.5), minkowski(40)])
@pytest.mark.parametrize("kind", ["smooth", "tied", "wild"])
@pytest.mark.parametrize("categorical_count", [0, 2])
def test_built_in_metrics_pass_with_ties_outliers_and_weights(formula, kind, categorical_count):
    points, _ = generate_table(Random(3), 25, 2, kind, categorical_count)
    weights = [3, 0.2, 1, 5][: 2 + categorical_count]
    assert check_axioms(formula, points) == []
    assert check_axioms(partial(formula, weights=weights), points) == []
    assert check_axioms("chebyshev", points) == []


@pytest.mark.parametrize(
    "metric, expected",
    [
        (lambda a, b: euclidean(a, b) ** 2, {"triangle"}),
        ("cosine", {"identity", "triangle"}),
        (partial(euclidean, weights=(1, 0)), {"identity"}),
        (lambda a, b: manhattan(a, b) + max(0, b[0] - a[0]), {"symmetry"}),
        (lambda a, b: -manhattan(a, b), {"non-negativity", "triangle"}),
    ],
)
def test_violated_axioms_are_named(metric, expected):
    points = [(1, 0), (1, 1), (2, 0), (3, 0), (1, 5)]
    assert {example.axiom for example in check_axioms(metric, points)} == expected
