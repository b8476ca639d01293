"""Confidence intervals, against textbook formulas and in simulations with a known true score."""

from math import sqrt
from random import Random

import pytest
from pytest import approx

from pureknn import KNNClassifier, KNNRegressor
from pureknn.evaluate import confidence, cross_validate
from pureknn.evaluate.confidence import compute_confidence_interval
from pureknn.evaluate.predictions import FoldPredictions
from pureknn.evaluate.results import evaluate_predictions
from tests.evaluate.synthetic import make_noise

TRIAL_COUNT = 150


@pytest.fixture
def fewer_resamples(monkeypatch):
    monkeypatch.setattr(confidence, "RESAMPLE_COUNT", 50)


def assert_coverage(intervals, true_score):
    covered_count = sum(low <= true_score <= high for low, high in intervals)
    assert 0.90 <= covered_count / len(intervals) <= 0.99


def compute_width(interval):
    return interval[1] - interval[0]


@pytest.mark.parametrize("group_size", [1, 3])
def test_cross_validation_interval_covers_chance_accuracy(fewer_resamples, group_size):
    """The labels are independent of the features, so any model's true accuracy is 1/2."""
    intervals = []
    for seed in range(TRIAL_COUNT):
        random = Random(seed)
        subjects = [(random.random(), random.choice("ab")) for _ in range(40)] * group_size
        rows, labels = [[x] for x, _ in subjects], [label for _, label in subjects]
        groups = list(range(40)) * group_size if group_size > 1 else None
        result = cross_validate(KNNClassifier(3 * group_size), rows, labels, groups=groups)
        intervals.append(result.confidence_interval)
    assert_coverage(intervals, 0.5)


def test_cross_validation_interval_covers_the_true_rmse(fewer_resamples):
    """A mean of k independent standard normal targets misses another by sqrt(1 + 1/k)."""
    intervals = []
    for seed in range(TRIAL_COUNT):
        table = make_noise(40, 2, seed)
        result = cross_validate(KNNRegressor(5), [[x] for x, _ in table], [y for _, y in table])
        intervals.append(result.confidence_interval)
    assert_coverage(intervals, sqrt(1 + 1 / 5))


@pytest.mark.parametrize(
    "score_name, true_score",
    [("balanced_accuracy", 0.8), ("f1", 0.32 / 0.52), ("auc", 0.8), ("brier", 0.32 * 0.25 + 0.04)],
)
def test_interval_covers_each_score_of_a_fixed_classifier(fewer_resamples, score_name, true_score):
    """A fifth of the rows are positive, and the recall of both classes is 0.8."""
    intervals = []
    for seed in range(TRIAL_COUNT):
        random = Random(seed)
        y_true = [random.random() < 0.2 for _ in range(80)]
        y_pred = [label if random.random() < 0.8 else not label for label in y_true]
        probabilities = [{True: 0.5 if label else 0.0} for label in y_pred]
        predictions = FoldPredictions(y_true, y_pred, probabilities)
        intervals.append(compute_confidence_interval(predictions, score_name, range(80), seed))
    assert_coverage(intervals, true_score)


@pytest.mark.parametrize("row_count", [500, 50_000])
def test_accuracy_interval_matches_the_binomial_standard_error(row_count):
    result = evaluate_predictions("", "a" * row_count, "aaaab" * (row_count // 5))
    standard_error = sqrt(0.8 * 0.2 / row_count)
    expected = 2 * 1.96 * confidence.CORRELATION_FACTOR * standard_error
    assert compute_width(result.confidence_interval) == approx(expected, rel=0.15)


def test_perfect_accuracy_has_an_interval_of_positive_width():
    low, high = evaluate_predictions("", "ab" * 50, "ab" * 50).confidence_interval
    assert 0.94 < low < 0.97 and high == 1


def test_repeats_do_not_narrow_the_interval():
    arguments = KNNClassifier(1), make_noise(100, 1), "ab" * 50
    once = cross_validate(*arguments).confidence_interval
    repeated = cross_validate(*arguments, repeats=10).confidence_interval
    assert compute_width(repeated) > 0.7 * compute_width(once)


def test_interval_is_seeded_and_reported(iris):
    result = cross_validate(KNNClassifier(), iris.rows, iris.labels)
    low, high = result.confidence_interval
    repeated = cross_validate(KNNClassifier(), iris.rows, iris.labels)
    assert repeated.as_dict()["confidence_interval"] == [low, high]
    assert f"{low:.1%} to {high:.1%}" in str(result)


def test_single_test_row_has_no_interval():
    result = evaluate_predictions("", [1.0], [2.0], regress=True)
    assert result.confidence_interval is result.as_dict()["confidence_interval"] is None
    assert "RMSE      1\n" in str(result)
