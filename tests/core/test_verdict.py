"""Step 5: the highest score wins, then the nearest neighbor, then the first class."""

from random import Random

import pytest
from pytest import approx

from pureknn.verdict import (
    find_top_classes,
    is_confident,
    normalize_scores,
    select_winner,
    sort_labels,
)

# Worked values


def test_highest_score_wins_regardless_of_distance():
    scores = {"a": 1.0, "b": 2.0}
    assert select_winner(scores, ["a", "b", "b"], [1.0, 8.0, 9.0], classes=["a", "b"]) == "b"


def test_normalized_scores_follow_class_order():
    assert normalize_scores({"c": 1.0, "a": 3.0}, classes=["a", "b", "c"]) == [0.75, 0, 0.25]


@pytest.mark.parametrize("min_share, expected", [(0.5, True), (0.6, True), (0.61, False)])
def test_confidence_requires_min_share_of_total_score(min_share, expected):
    assert is_confident({"a": 3.0, "b": 2.0}, min_share) == expected


# Ties


def test_scores_tie_only_within_rounding_error():
    assert find_top_classes({"a": 0.1 + 0.2, "b": 0.3, "c": 0.2999999}) == ["a", "b"]


def test_tied_scores_go_to_tied_class_with_nearest_neighbor():
    scores = {"c": 1.0, "b": 2.0, "a": 2.0}  # c has the nearest neighbor, but is not tied
    labels, distances = ["c", "b", "a", "a", "b"], [1.0, 2.0, 3.0, 4.0, 5.0]
    assert select_winner(scores, labels, distances, classes=["a", "b", "c"]) == "b"


def test_tied_scores_and_distances_go_to_first_class():
    assert select_winner({"b": 1.0, "a": 1.0}, ["b", "a"], [2.0, 2.0], classes=["a", "b"]) == "a"


def test_tied_top_classes_get_identical_fractions():
    assert normalize_scores({"a": 0.1 + 0.2, "c": 0.3}, ["a", "b", "c"]) == [0.5, 0, 0.5]


def test_min_share_is_met_despite_rounding_error():
    assert 0.28 * 25 > 7
    assert is_confident({"a": 7.0, "b": 6.0, "c": 6.0, "d": 6.0}, min_share=0.28)


# Edge cases


def test_no_scores_give_zero_fractions():
    assert normalize_scores({}, classes=["a", "b"]) == [0, 0]


def test_labels_of_mixed_types_have_an_order():
    assert sort_labels(["x", 2, 1]) == sort_labels([1, "x", 2]) == [1, 2, "x"]


# Properties


@pytest.mark.parametrize("seed", range(5))
def test_normalized_scores_sum_to_one(seed):
    random = Random(seed)
    scores = {label: random.uniform(0, 100) for label in "abc"}
    assert sum(normalize_scores(scores, "abc")) == approx(1)
