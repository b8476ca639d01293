"""All five steps together. These are integration tests: each runs several modules."""

from collections import Counter
from math import dist

import pytest
from pytest import approx

from pureknn.centers import CAP, LPC, LocalCenter
from pureknn.classifier import classify
from pureknn.ldknn import LDKNN
from pureknn.neighbors import Plan, fit
from pureknn.vote import VOTES, Vote
from tests.core.training_sets import fit_number_line, generate_points

INVERSE_VOTE = Vote("inverse", VOTES["inverse"])

# Worked values


def test_majority_class_wins():
    prediction = classify(fit_number_line([1, 2, 4], "abb", k=3), [0])
    assert (prediction.label, prediction.scores) == ("b", {"a": 1, "b": 2})


def test_weighted_vote_lets_one_near_neighbor_outweigh_two_far_ones():
    prediction = classify(fit_number_line([1, 2, 4], "abb", k=3, rule=INVERSE_VOTE), [0])
    assert (prediction.label, prediction.scores) == ("a", {"a": 1 / 1, "b": 1 / 2 + 1 / 4})


def test_class_weights_change_the_label_but_not_the_probabilities():
    fitted = fit_number_line([0, 1, 2, 3], "aaab", k=3, class_weights="balanced")
    prediction = classify(fitted, [1.9])
    assert prediction.scores == approx({"a": 2 * (2 / 3), "b": 1 * 2})
    assert prediction.label == "b"
    assert prediction.probabilities == {"a": 2 / 3, "b": 1 / 3}


@pytest.mark.parametrize("min_share, expected", [(0.6, "a"), (0.61, None)])
def test_classifier_abstains_below_min_share(min_share, expected):
    fitted = fit_number_line([1, 2, 3, 4, 5], "aaabb", k=5, min_share=min_share)
    assert classify(fitted, [0]).label == expected


# Ties


def test_tied_vote_goes_to_the_nearer_class():
    assert classify(fit_number_line([1, 3], "zm", k=2), [0]).label == "z"


@pytest.mark.parametrize("labels", ["abb", "bab", "bba"])
def test_all_rows_tied_with_the_kth_vote(labels):
    assert classify(fit_number_line([-1, 1, 1], labels, k=1), [0]).scores == {"a": 1, "b": 2}


# Edge cases


def test_classifier_abstains_when_no_row_is_within_the_radius():
    prediction = classify(fit_number_line([1, 2], "ab", k=1, radius=3), [9])
    assert (prediction.label, prediction.probabilities) == (None, {})


# Properties


@pytest.fixture
def training_set():
    rows = generate_points(seed=0, count=60)
    return rows, ["a" if x + y > 0 else "b" for x, y in rows]


@pytest.mark.parametrize("rule", [INVERSE_VOTE, LocalCenter(), CAP(), LPC(), LDKNN()], ids=repr)
def test_every_rule_predicts_the_nearest_label_at_k_1(rule, training_set):
    rows, labels = training_set
    fitted = fit(Plan(k=1, rule=rule, normalize=None), rows, labels)
    for query in generate_points(seed=1, count=30):
        _, expected = min((dist(query, row), label) for row, label in zip(rows, labels))
        assert classify(fitted, query).label == expected


def test_classifier_equals_a_three_line_reference(training_set):
    rows, labels = training_set
    fitted = fit(Plan(k=5, normalize=None), rows, labels)
    for query in generate_points(seed=1, count=30):
        nearest = sorted((dist(query, row), label) for row, label in zip(rows, labels))[:5]
        counts = Counter(label for _, label in nearest)
        assert classify(fitted, query).label == max(counts, key=counts.get)
