"""Steps 1 to 3, joined: from a row to its neighborhood."""

import pytest
from pytest import approx

from pureknn.centers import CAP
from pureknn.errors import KNNError
from pureknn.metrics import METRICS
from pureknn.neighbors import Plan, fit
from tests.core.training_sets import fit_number_line, generate_points


def find_neighborhood(fitted, row):
    query = fitted.scale(row)
    return fitted.keep_nearest(query, fitted.measure(query))


# Worked values


def test_neighborhood_lists_neighbors_nearest_first():
    neighborhood = find_neighborhood(fit_number_line([0, 10, 4, 7], "abcd", k=2), [6])
    assert neighborhood.indices == [3, 2]
    assert neighborhood.distances == [1, 2]
    assert neighborhood.labels == ["d", "c"]
    assert neighborhood.points == [(7,), (4,)]


def test_query_is_scaled_by_training_set_statistics():
    fitted = fit(Plan(k=1, normalize="minmax"), [[10], [30]], "ab")
    assert find_neighborhood(fitted, [15]).distances == [0.25]


@pytest.mark.parametrize("normalize, expected", [("zscore", "young"), (None, "old")])
def test_unscaled_salary_outweighs_age(normalize, expected):
    rows, labels = [(20, 50_000), (60, 50_100), (22, 90_000)], ["young", "old", "young"]
    fitted = fit(Plan(k=1, normalize=normalize), rows, labels)
    assert find_neighborhood(fitted, (21, 50_090)).labels == [expected]


def test_metric_and_feature_weights_set_the_distance():
    plan = Plan(k=1, normalize=None, metric=METRICS["manhattan"], feature_weights=(1, 10))
    assert find_neighborhood(fit(plan, [(0, 0)], "a"), (3, 4)).distances == [3 + 10 * 4]


@pytest.mark.parametrize("k, expected", [(4, [0, 1, 2]), (1, [0]), (None, [0, 1, 2])])
def test_radius_limits_the_neighbors(k, expected):
    fitted = fit_number_line([1, 2, 3, 9], "abba", k=k, radius=3)
    assert find_neighborhood(fitted, [0]).indices == expected


# Ties


@pytest.mark.parametrize("ties, expected", [("keep", [0, 1]), ("first", [0])])
def test_ties_parameter_decides_between_equidistant_rows(ties, expected):
    fitted = fit_number_line([0.5, 0.1], "ab", k=1, ties=ties)
    assert find_neighborhood(fitted, [0.3]).indices == expected


# Edge cases


def test_per_class_rule_takes_all_of_a_class_smaller_than_k():
    fitted = fit_number_line([1, 2, 3, 4, 9], "aaaab", k=3, rule=CAP())
    assert find_neighborhood(fitted, [0]).indices == [0, 1, 2, 4]


def test_unseen_category_differs_from_every_training_row():
    fitted = fit(Plan(k=1, normalize=None), [(1, "red"), (2, "blue")], "ab")
    assert find_neighborhood(fitted, (1.1, "green")).distances == approx([1.01**0.5])  # 0.1^2 + 1


def test_core_fit_rejects_learned_feature_weights():
    with pytest.raises(KNNError, match="feature_weights"):
        fit(Plan(feature_weights="learn"), [[1]], "a")


# Properties


@pytest.mark.parametrize("seed", range(5))
def test_neighbors_are_independent_of_row_order(seed):
    query, *points = generate_points(seed, count=31)
    rows = [(round(x / 4), round(y / 4)) for x, y in points]  # rounding creates many ties
    labels = list(range(len(rows)))
    forward = find_neighborhood(fit(Plan(), rows, labels), query)
    backward = find_neighborhood(fit(Plan(), rows[::-1], labels[::-1]), query)
    assert sorted(forward.labels) == sorted(backward.labels)


def test_nearest_neighbor_relation_is_not_symmetric():
    assert find_neighborhood(fit_number_line([0, 1], "ax", k=1), [-4]).labels == ["a"]  # from b
    assert find_neighborhood(fit_number_line([-4, 1], "bx", k=1), [0]).labels == ["x"]  # from a
