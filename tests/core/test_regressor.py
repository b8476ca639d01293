"""Regression by the weighted mean of the neighbors' targets."""

import pytest
from pytest import approx

from pureknn.neighbors import Plan, fit
from pureknn.regressor import predict_target
from pureknn.vote import VOTES, Vote
from tests.core.training_sets import fit_number_line, generate_points

# Worked values


@pytest.mark.parametrize(
    "name, expected",
    [
        ("majority", (10 + 20 + 40) / 3),
        ("inverse", (10 + 20 / 2 + 40 / 4) / (1 + 1 / 2 + 1 / 4)),
        ("inverse_square", (10 + 20 / 4 + 40 / 16) / (1 + 1 / 4 + 1 / 16)),
        ("dudani", (10 + 20 * 2 / 3) / (1 + 2 / 3)),
    ],
)
def test_prediction_is_the_weighted_mean(name, expected):
    fitted = fit_number_line([1, 2, 4, 9], [10, 20, 40, 90], k=3, rule=Vote(name, VOTES[name]))
    assert predict_target(fitted, [0]).label == approx(expected)


# Ties


def test_rows_tied_with_the_kth_are_averaged():
    assert predict_target(fit_number_line([-1, 1], [10, 30], k=1), [0]).label == 20


# Edge cases


def test_regressor_abstains_when_no_row_is_within_the_radius():
    assert predict_target(fit_number_line([1], [10], k=1, radius=3), [9]).label is None


# Properties


@pytest.mark.parametrize("name", VOTES)
def test_weighted_mean_lies_between_the_neighbors_targets(name):
    rows = generate_points(seed=0, count=30)
    fitted = fit(Plan(rule=Vote(name, VOTES[name])), rows, [x * y for x, y in rows])
    for query in generate_points(seed=1, count=10):
        prediction = predict_target(fitted, query)
        targets = prediction.neighborhood.labels
        assert min(targets) <= prediction.label <= max(targets)
