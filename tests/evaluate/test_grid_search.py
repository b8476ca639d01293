"""When a sweep extends k, and the scores and rules that it supports."""

from random import Random

import pytest
from pytest import approx
from support import generate_table

from pureknn import KNNClassifier, KNNRegressor
from pureknn.evaluate import cross_validate, grid_search, sweep
from pureknn.evaluate.predictions import FoldPredictions


def predict_with_errors(error_positions):
    """Return 100 predictions of "a", which are wrong at these positions."""
    return FoldPredictions("a" * 100, ["b" if i in error_positions else "a" for i in range(100)])


@pytest.mark.parametrize(
    "errors_before, errors_after, expected",
    [
        ({0, 1, 2, 3, 4}, set(), True),  # a gain of 0.05, with a standard error of 0.017
        ({0, 1, 2, 3, 4}, {5, 6, 7, 8}, False),  # 0.01, with 0.031
        (set(), {0, 1, 2, 3, 4}, False),
        (set(), set(), False),
    ],
)
def test_a_gain_is_significant_beyond_one_standard_error(errors_before, errors_after, expected):
    before, after = predict_with_errors(errors_before), predict_with_errors(errors_after)
    assert grid_search.is_significant_gain(before, after, "accuracy") is expected


@pytest.mark.parametrize("is_significant", [True, False])
def test_sweep_extends_k_only_after_a_significant_gain(monkeypatch, is_significant):
    monkeypatch.setattr(grid_search, "NEAR_LARGEST_RATIO", 0)  # any best k is near the largest
    monkeypatch.setattr(grid_search, "is_significant_gain", lambda *_: is_significant)
    random = Random(0)
    rows, targets = [[random.random()] for _ in range(60)], [random.random() for _ in range(60)]
    result = sweep(KNNRegressor(), rows, targets)
    assert max(result.scores["majority"]) == (40 if is_significant else 30)  # 48 training rows


def test_sweep_minimizes_the_brier_score_of_separate_fits():
    rows, labels = generate_table(Random(0), 60, 2)
    result = sweep(KNNClassifier(class_weights="balanced"), rows, labels, [1, 5, 9], score="brier")
    expected = {k: cross_validate(KNNClassifier(k), rows, labels).brier for k in (1, 5, 9)}
    assert result.scores["majority"] == approx(expected)
    assert result.best.k == min(expected, key=expected.get)


def test_sweep_of_local_linear_equals_separate_fits():
    rows, _ = generate_table(Random(0), 50, 2)
    targets = [3 * x - y for x, y in rows]
    rules = ["majority", "local_linear", "local_linear(0.01)"]
    result = sweep(KNNRegressor(), rows, targets, [5, 20], rules, nested=True)
    for rule in rules:
        for k, rmse in result.rmse[rule].items():
            model = KNNRegressor(k, rule=rule, search="heap")
            assert rmse == approx(cross_validate(model, rows, targets).rmse)
    assert result.best.rule == "local_linear(0.01)"
