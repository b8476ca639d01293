"""The tolerance preserves exact ties among large values, and also real differences."""

from datetime import datetime, timedelta
from random import Random

import pytest
from support import SEARCHES, fit_line_model

from pureknn import KNNClassifier, Neighbors
from pureknn.evaluate import cross_validate, sweep

parametrize_search = pytest.mark.parametrize("search", SEARCHES)
parametrize_normalize = pytest.mark.parametrize("normalize", [None, "zscore", "minmax"])
UNIX_TIME = 1_700_000_000


def get_indices(neighbors):
    return sorted(n.index for n in neighbors)


@parametrize_search
@pytest.mark.parametrize("normalize", ["auto", "minmax"])
def test_tie_is_detected_despite_an_outlier(normalize, search):
    assert fit_line_model("2:a 4:b 4:b 999999999:c", normalize=normalize, search=search).predict(
        [[3]]
    ) == ["b"]
    for x in range(1, 59):
        model = fit_line_model(
            f"{x - 1}:a {x + 1}:b {x + 1}:b 999999999:c", normalize=normalize, search=search
        )
        assert get_indices(model.neighbors([x])) == [0, 1, 2]


@parametrize_search
@parametrize_normalize
def test_ties_are_detected_among_large_fractional_timestamps(normalize, search):
    rows = [[UNIX_TIME + n / 10] for n in range(0, 120, 2)]
    model = Neighbors(normalize=normalize, search=search).fit(rows)
    for n in range(59):
        assert get_indices(model.nearest([UNIX_TIME + (2 * n + 1) / 10], k=1)) == [n, n + 1]
        assert get_indices(model.nearest([UNIX_TIME + (2 * n + 1) / 10 + 0.0001], k=1)) == [n + 1]


@parametrize_normalize
def test_ties_are_detected_among_datetimes(normalize):
    times = [[datetime(2024, 5, 1) + timedelta(seconds=n)] for n in range(60)]
    graph = Neighbors(normalize=normalize).fit(times).graph(k=1)
    assert [get_indices(graph[n]) for n in range(1, 59)] == [[n - 1, n + 1] for n in range(1, 59)]


@parametrize_search
def test_row_exactly_at_radius_is_included(search):
    model = Neighbors(normalize=None, search=search).fit([[UNIX_TIME + n / 10] for n in range(60)])
    for n in range(1, 59):
        assert get_indices(model.within([UNIX_TIME + n / 10], 0.1)) == [n - 1, n, n + 1]


def test_large_integers_have_no_tolerance():
    model = fit_line_model(f"{2**52}:a {2**52 + 3}:b")
    assert get_indices(model.neighbors([2**52 + 2])) == [1]


def test_add_updates_the_tolerance():
    model = fit_line_model("1:a 2:a").add([[UNIX_TIME + n / 10] for n in range(0, 40, 2)], "b" * 20)
    for n in range(19):
        assert get_indices(model.neighbors([UNIX_TIME + (2 * n + 1) / 10])) == [n + 2, n + 3]


@parametrize_normalize
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "mahalanobis"])
def test_evaluation_is_invariant_to_a_large_offset(normalize, metric):
    random = Random(0)
    tenths = [(random.randrange(12), random.randrange(12)) for _ in range(40)]
    labels = random.choices("abc", k=40)

    def evaluate_at_offset(start):
        rows = [(start + x / 10, y / 10) for x, y in tenths]
        model = KNNClassifier(2, normalize=normalize, metric=metric)
        return (
            cross_validate(model, rows, labels, "loo").predictions,
            sweep(model, rows, labels, [1, 2, 3, 5], ["majority", "inverse"]).accuracies,
        )

    assert evaluate_at_offset(UNIX_TIME) == evaluate_at_offset(0)
