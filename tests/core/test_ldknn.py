"""Step 4, by local distribution: membership = N s^2 / D^2."""

from math import isfinite
from random import Random

import pytest
from pytest import approx

from pureknn.centers import CAP, LocalCenter
from pureknn.classifier import classify
from pureknn.ldknn import LDKNN, compute_memberships, replace_zero_variances
from pureknn.neighbors import MAJORITY_VOTE, Plan, fit
from tests.core.training_sets import fit_number_line


def classify_zero(values, labels, **parameters):
    """Classify the query 0 by LD-kNN, with every training row as a neighbor."""
    return classify(fit_number_line(values, labels, k=len(values), rule=LDKNN(), **parameters), [0])


# Worked values


def test_membership_is_count_times_variance_over_squared_distance():
    assert compute_memberships(counts=[3], variances=[6.0], distances=[3.0]) == [3 * 6 / 3**2]


def test_dispersed_class_beats_compact_class_with_nearer_centroid():
    # a: centroid 2, variance (1^2 + 1^2) / 2 = 1.  b: centroid -4, variance (3^2 + 3^2) / 2 = 9.
    prediction = classify_zero([1, 3, -1, -7], "aabb")
    assert prediction.scores == approx({"a": 2 * 1 / 2**2, "b": 2 * 9 / 4**2})
    assert prediction.label == "b"


@pytest.mark.parametrize(
    "rule, k, expected",
    [
        # Four of a's five rows are near. Their centroid is (1.5, 0.5), so D^2 = 5/2 and s^2 = 1/2.
        # b's centroid is (-8/3, 0), so D^2 = 64/9 and s^2 = 32/9.
        (MAJORITY_VOTE, 7, {"a": 4, "b": 3}),
        (LocalCenter(), 7, {"a": 2 / 5, "b": 9 / 64}),
        (CAP(), 3, {"a": 9 / 17, "b": 9 / 64}),  # a's nearest three have the centroid (4/3, 1/3)
        (LDKNN(), 7, {"a": 0.8, "b": 1.5}),  # 4 * (1/2) / (5/2), and 3 * (32/9) / (64/9)
    ],
)
def test_ldknn_can_disagree_with_the_other_rules(rule, k, expected):
    compact, dispersed = [(1, 0), (1, 1), (2, 0), (2, 1), (9, 9)], [(-2, 2), (-2, -2), (-4, 0)]
    fitted = fit(Plan(k=k, rule=rule, normalize=None), compact + dispersed, "aaaaabbb")
    assert classify(fitted, (0, 0)).scores == approx(expected)


def test_categories_have_a_variance():
    fitted = fit(Plan(rule=LDKNN()), [["red"], ["red"], ["blue"], ["blue"], ["green"]], "aaabb")
    # a's centroid is 1/3 from red and 2/3 from blue, so s^2 = (1/9 + 1/9 + 4/9) / 3 = 2/9.
    # b's is 1/2 from each member, so s^2 = 1/4, and it is 1 from red.
    expected = {"a": 3 * (2 / 9) / (1 / 3) ** 2, "b": 2 * (1 / 4) / 1**2}
    assert classify(fitted, ["red"]).scores == approx(expected)


def test_class_weight_multiplies_membership():
    prediction = classify_zero([1, 3, -1, -7], "aabb", class_weights={"a": 3})
    assert prediction.scores == approx({"a": 3 * 0.5, "b": 1.125})


# Ties


def test_equal_memberships_go_to_class_with_nearest_row():
    prediction = classify_zero([1, 3, -2, -6], "zzaa")  # 2 * 1 / 2^2 = 2 * 4 / 4^2
    assert prediction.scores == approx({"z": 0.5, "a": 0.5})
    assert prediction.label == "z"


# Edge cases


def test_zero_variance_is_replaced_by_smallest_nonzero_variance():
    assert replace_zero_variances([9.0, 0.0, 4.0]) == [9, 4, 4]


def test_all_zero_variances_are_replaced_by_one():
    assert replace_zero_variances([0.0, 0.0]) == [1, 1]


def test_identical_rows_beside_the_query_win():
    prediction = classify_zero([0.1, 0.1, 0.1, 5, 6], "aaabb")  # a takes b's variance, 0.25
    assert prediction.scores == approx({"a": 3 * 0.25 / 0.1**2, "b": 2 * 0.25 / 5.5**2})


def test_classes_centered_on_the_query_score_by_their_counts():
    # D = 0 for a and b, although scaling leaves a's centroid a rounding error away.
    fitted = fit(Plan(k=4, rule=LDKNN()), [[0.1], [0.5], [0.3], [0.9]], "aabc")
    assert classify(fitted, [0.3]).scores == {"a": 2, "b": 1, "c": 0}


def test_distant_class_with_large_variance_wins():
    """This documents a weakness of the formula: it rewards variance without limit."""
    prediction = classify_zero([1, 1.1, 50, 150], "aabb")
    assert prediction.scores == approx({"a": 2 * 0.05**2 / 1.05**2, "b": 2 * 50**2 / 100**2})
    assert prediction.label == "b"


def test_membership_that_overflows_stays_finite():
    # 2 * 1e200 / (1e-100)^2 = 2e400. Infinite scores would give probabilities of inf / inf.
    assert isfinite(sum(compute_memberships([2, 2], [1e200, 1e200], [1e-100, 1e-100])))


# Properties


@pytest.mark.parametrize("seed", range(5))
def test_membership_increases_with_count_variance_and_nearness(seed):
    random = Random(seed)
    count, variance, distance = random.randint(1, 9), random.uniform(1, 9), random.uniform(1, 9)
    baseline = compute_memberships([count], [variance], [distance])
    assert compute_memberships([count + 1], [variance], [distance]) > baseline
    assert compute_memberships([count], [variance * 2], [distance]) > baseline
    assert compute_memberships([count], [variance], [distance / 2]) > baseline


def test_membership_is_independent_of_units():
    expected = classify_zero([1, 3, -1, -7], "aabb").scores
    assert classify_zero([100, 300, -100, -700], "aabb").scores == approx(expected)
