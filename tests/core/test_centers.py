"""Step 4, by centroids: each class scores 1 / D^2."""

import pytest
from pytest import approx

from pureknn.centers import (
    CAP,
    LPC,
    LocalCenter,
    compute_centroid,
    compute_label_agreement,
    weighted_mean,
)
from pureknn.classifier import classify
from pureknn.metrics import METRICS
from pureknn.neighbors import Plan, fit
from tests.core.training_sets import fit_number_line, generate_points

# Worked values


def test_centroid_is_the_mean_of_each_feature():
    assert compute_centroid([(0.0, 1.0), (3.0, 1.0), (6.0, 7.0)]) == [3, 3]


def test_centroid_of_categories_holds_their_proportions():
    centroid = compute_centroid([(0.0, "red"), (3.0, "red"), (6.0, "blue")])
    assert centroid == [3, approx({"red": 2 / 3, "blue": 1 / 3})]


def test_local_center_scores_by_centroid_not_by_nearest_row():
    fitted = fit_number_line([1, 7, -2], "aab", k=3, rule=LocalCenter())
    assert classify(fitted, [0]).scores == {"a": 1 / 4**2, "b": 1 / 2**2}


@pytest.mark.parametrize("color, distance", [("red", 1 / 3), ("blue", 2 / 3), ("green", 1)])
def test_category_differs_from_centroid_by_one_minus_its_proportion(color, distance):
    fitted = fit(Plan(k=3, rule=CAP()), [["red"], ["red"], ["blue"]], "aaa")
    assert classify(fitted, [color]).scores == approx({"a": 1 / distance**2})


def test_label_agreement_is_the_fraction_with_the_same_label():
    assert compute_label_agreement("a", ["a", "b", "a", "c", "a"]) == 3 / 5


@pytest.mark.parametrize(
    "rule, centroid_of_b",
    [
        (CAP(), (8.5 + 20) / 2),
        (LPC(), 0.1 * 8.5 + 0.9 * 20),  # the two rows' label agreements are 0.1 and 0.9
        (LPC(neighbors=1), (8.5 + 20) / 2),  # every row agrees with itself, so this is CAP
    ],
)
def test_lpc_gives_less_weight_to_a_mislabeled_row(rule, centroid_of_b):
    values = [*range(10), 8.5, *range(20, 29)]  # the b at 8.5 is among the a's
    fitted = fit_number_line(values, "a" * 10 + "b" * 10, k=2, rule=rule)
    expected = {"a": 1 / (13 - 8.5) ** 2, "b": 1 / (13 - centroid_of_b) ** 2}
    assert classify(fitted, [13]).scores == approx(expected)


# Ties


def test_mean_of_equal_values_is_exactly_that_value():
    assert (0.1 + 0.1 + 0.1) / 3 != 0.1
    assert weighted_mean([0.1, 0.1, 0.1], [1, 1, 1]) == 0.1


def test_centroid_at_the_query_ties_with_an_exact_match():
    fitted = fit(Plan(k=4, rule=LocalCenter()), [[0.8], [0.7], [0.8], [0.9], [0.1]], "abbbc")
    assert classify(fitted, [0.8]).scores == {"a": 1, "b": 1}


# Edge cases


def test_only_centroids_at_the_query_score():
    fitted = fit(Plan(k=4, rule=LocalCenter()), [[0.1], [0.5], [0.3], [0.9]], "aabc")
    assert classify(fitted, [0.3]).scores == {"a": 1, "b": 1, "c": 0}


def test_zero_centroid_has_cosine_distance_one():
    plan = Plan(k=2, rule=CAP(), metric=METRICS["cosine"], normalize=None)
    fitted = fit(plan, [(1, 0), (-1, 0), (0, -1)], "aab")
    assert classify(fitted, (0, 1)).scores == {"a": 1 / 1**2, "b": 1 / 2**2}


# Properties


@pytest.mark.parametrize("seed", range(5))
def test_centroid_moves_with_its_points(seed):
    points = generate_points(seed, count=6)
    x, y = compute_centroid(points)
    assert compute_centroid([(a + 100, b - 7) for a, b in points]) == approx([x + 100, y - 7])
