"""Distances and ties through the estimators, under every search."""

from functools import partial
from random import Random

import pytest
from pytest import approx
from support import METRICS, SEARCHES, fit_line_model, generate_table, predict_probability

from pureknn import KNNClassifier, KNNError, Neighbors, metrics
from pureknn.storage import load, save

for_each_search = pytest.mark.parametrize("search", SEARCHES)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("categorical_count", [0, 2])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_optimized_distance_equals_reference_formula(metric, categorical_count, is_weighted):
    if metric == "cosine":
        categorical_count = 0
    formula = metrics.minkowski(float(metric[10:-1])) if "(" in metric else getattr(metrics, metric)
    weights = None
    if is_weighted and metric not in ("chebyshev", "cosine"):
        weights = [0.5, 3, 0, 2, 7][: 3 + categorical_count]
        formula = partial(formula, weights=weights)
    rows, labels = generate_table(Random(2), 12, 3, "wild", categorical_count)
    model = KNNClassifier(12, metric=metric, normalize=None, feature_weights=weights)
    for neighbor in model.fit(rows, labels).neighbors(rows[0]):
        assert neighbor.distance == approx(formula(rows[0], rows[neighbor.index]), rel=1e-9)


def test_mahalanobis_distance_is_short_along_the_classes():
    rows = [(0, 0), (2, 2), (4, 4), (3, 0), (5, 2), (7, 4)]  # two classes along the diagonal
    model = KNNClassifier(6, metric="mahalanobis", normalize=None).fit(rows, "aaabbb")
    # S = [[8/3, 2.4], [2.4, 8/3]], so d^2 = (8/3 (x^2 + y^2) - 4.8 x y) / 1.3511.
    distances = [neighbor.distance for neighbor in sorted(model.neighbors((6, 5.5)))]
    assert distances == approx([3.6769, 2.4535, 1.2952, 4.3415, 3.7037, 3.4269], abs=1e-4)


def test_haversine_is_unscaled_by_default_and_can_be_saved(tmp_path):
    model = KNNClassifier(1, metric="haversine").fit([(0, -179.5), (5, 170)], ["east", "west"])
    save(model, tmp_path / "model.json")
    expected = [(0, approx(111.195, abs=1e-3), "east")]
    assert load(tmp_path / "model.json").neighbors((0, 179.5)) == expected


@pytest.mark.parametrize(
    "parameters, rows, message",
    [
        ({}, [(0, 0), (91, 0)], "row 1.*latitude.*91"),
        ({}, [(0, 0, 0), (1, 1, 1)], "2 features.*got 3"),
        ({"normalize": "zscore"}, [(0, 0), (1, 1)], 'normalize="zscore".*haversine'),
        ({"rule": "cap"}, [(0, 0), (1, 1)], "'cap'.*haversine"),
    ],
)
def test_haversine_rejects_invalid_input(parameters, rows, message):
    with pytest.raises(KNNError, match=message):
        KNNClassifier(1, metric="haversine", **parameters).fit(rows, "ab")


def test_haversine_rejects_added_row_with_invalid_latitude():
    model = KNNClassifier(1, metric="haversine").fit([(0, 0)], "a")
    with pytest.raises(KNNError, match="latitude.*120"):
        model.add([(120, 30)], "b")
    assert model.predict_one((60, 30)) == "a"


def test_haversine_neighbors_equal_scikit_learn():
    pairwise = pytest.importorskip("sklearn.metrics.pairwise")
    numpy, random = pytest.importorskip("numpy"), Random(0)
    rows = [(random.uniform(-90, 90), random.uniform(-180, 180)) for _ in range(30)]
    expected = pairwise.haversine_distances(numpy.radians(rows))[0] * 6371.0088
    matches = sorted(Neighbors(metric="haversine").fit(rows).nearest(rows[0], k=30))
    assert [match.distance for match in matches] == approx(list(expected))


@pytest.mark.parametrize("search", ["auto", "heap"])
def test_parallel_rows_tie_under_cosine(search):
    model = KNNClassifier(1, metric="cosine", search=search)
    model.fit([(0.1, 0.2, 0.3), (1, 2, 3), (3, 1, 0)], "abc")
    for n in range(1, 30):  # each product rounds differently
        assert model.neighbors((0.1 * n, 0.2 * n, 0.3 * n)) == [(0, 0, "a"), (1, 0, "b")]


def test_high_minkowski_order_does_not_overflow():
    model = KNNClassifier(1, metric=metrics.minkowski(100), normalize=None)
    assert model.fit([(3000, 0), (2000, 0)], "ab").neighbors((0, 0)) == [(1, 2000, "b")]


@for_each_search
@pytest.mark.parametrize("rows", ["-1:a 1:b 1:b", "1:b -1:a 1:b", "1:b 1:b -1:a"])
def test_rows_tied_with_kth_are_kept_in_any_order(rows, search):
    model = fit_line_model(rows, 1, search=search)
    assert (model.predict_one([0]), predict_probability(model, [0], "b")) == ("b", approx(2 / 3))


def test_ties_in_iris_equal_integer_arithmetic(iris):
    rows = iris.select("sepal_length", "petal_length").rows
    model = KNNClassifier(3, normalize=None).fit(rows, iris.labels)
    millimeters = [(round(x * 10), round(y * 10)) for x, y in rows]
    for row, (x, y) in zip(rows, millimeters):
        squares = sorted((x - a) ** 2 + (y - b) ** 2 for a, b in millimeters)
        assert len(model.neighbors(row)) == sum(square <= squares[2] for square in squares)


@for_each_search
def test_unix_timestamps_keep_exact_distances(search):
    start = 1.7e9
    model = fit_line_model(f"{start}:a {start + 3}:b {start + 10}:c", search=search)
    assert model.neighbors([start + 9]) == [(2, 1, "c")]


@for_each_search
def test_twenty_thousand_identical_rows_all_vote(search):
    model = KNNClassifier(search=search).fit([(1, 2)] * 20_000, "aaab" * 5000)
    assert model.explain((3, 4)).scores == {"a": 15_000, "b": 5000}


@for_each_search
@pytest.mark.parametrize(
    "rows, k, rule, expected",
    [
        ("0:a 0:b 0:b 1:a", 4, "inverse_square", 2 / 3),  # three exact matches, one vote each
        ("1e-200:a 0:b 0:b 1:a", 3, "inverse_square", 2 / 3),  # its square underflows: a match
        ("0:a 1:b 1:b", 3, "majority", 2 / 3),  # an exact match has one vote
        ("1:a -1:b 1:b", 3, "dudani", 2 / 3),  # equal distances
        ("3e90:a 1e90:b", 2, "inverse_square", 0.9),  # 1 / (1 + 1/9), at any magnitude
        ("3e-90:a 1e-90:b", 2, "inverse_square", 0.9),
        # b takes a's variance, since three 0.1s average to exactly 0.1.
        ("0.1:b 0.1:b 0.1:b 5:a 6:a", 5, "ldknn", 300 / (300 + 2 / 5.5**2)),
    ],
)
def test_probability_at_zero_tiny_and_huge_distances(rows, k, rule, expected, search):
    model = fit_line_model(rows, k, rule=rule, search=search)
    assert (model.predict_one([0]), predict_probability(model, [0], "b")) == ("b", approx(expected))


@for_each_search
@pytest.mark.parametrize("rule", ["local_center", "cap", "lpc"])
@pytest.mark.parametrize("offset", [0, 1e7, 1.7e9])
@pytest.mark.parametrize("labels", ["aabb", "bbaa"])
def test_equidistant_centroids_tie_at_any_offset(labels, offset, rule, search):
    # The centroids are 0.05 and 0.55. The first class has the nearest neighbor, so it wins.
    rows = [[offset + x] for x in (0.2, -0.1, 0.5, 0.6)]
    k = 4 if rule == "local_center" else 2
    for normalize in (None, "zscore"):
        model = KNNClassifier(k, rule=rule, normalize=normalize, search=search).fit(rows, labels)
        assert model.predict_one([offset + 0.3]) == labels[0]
