from random import Random

import pytest
from pytest import approx

from pureknn import scores

Y_TRUE = "aaaaaabbbc"
Y_PRED = [*"aaaabb", *"bba", None]


def test_three_class_scores_match_worked_values():
    assert scores.accuracy(Y_TRUE, Y_PRED) == 0.6
    assert scores.coverage(Y_PRED) == 0.9
    assert scores.recalls(Y_TRUE, Y_PRED) == {"a": 4 / 6, "b": 2 / 3, "c": 0}
    assert scores.balanced_accuracy(Y_TRUE, Y_PRED) == approx(4 / 9)
    assert scores.f1(Y_TRUE, Y_PRED) == approx((8 / 11 + 4 / 7 + 0) / 3)


@pytest.mark.parametrize("minority, majority", ["ab", "ba"])
def test_binary_f1_uses_the_minority_class(minority, majority):
    assert scores.f1([majority] * 4 + [minority], [majority] * 2 + [minority] * 3) == 0.5


def test_auc_depends_only_on_the_ranking():
    probabilities = [{"b": p, "a": 1 - p} for p in (0.0, 0.1, 0.2, 0.3)]  # a is always predicted
    assert scores.auc("aaab", probabilities) == 1
    assert scores.auc("baaa", probabilities) == 0
    assert scores.auc("aaab", [{}] * 4) == scores.auc("aaaa", probabilities) == 0.5


def test_brier_score_treats_an_omitted_class_as_probability_zero():
    assert scores.brier("aaab", [{"a": 1.0}] * 4) == 1 / 4
    assert scores.brier("abc", [{"a": 1.0}, {"a": 1.0}, {}]) == approx((0 + 2 + 1) / 3)


@pytest.mark.parametrize("population", ["aaab", "abbcd"])
def test_classification_scores_equal_scikit_learn(population):
    metrics = pytest.importorskip("sklearn.metrics")
    random, classes = Random(0), sorted(set(population))
    y_true, y_pred = random.choices(population, k=80), random.choices(population, k=80)
    neighbor_labels = [random.choices(population, k=4) for _ in y_true]
    probabilities = [{label: row.count(label) / 4 for label in row} for row in neighbor_labels]
    matrix = [[row.get(label, 0) for label in classes] for row in probabilities]
    if len(classes) == 2:
        positive_probabilities = [b for _, b in matrix]
        expected_f1 = metrics.f1_score(y_true, y_pred, pos_label="b")
        expected_auc = metrics.roc_auc_score(y_true, positive_probabilities)
        expected_brier = metrics.brier_score_loss(y_true, positive_probabilities, pos_label="b")
    else:
        expected_f1 = metrics.f1_score(y_true, y_pred, average="macro")
        expected_auc = metrics.roc_auc_score(y_true, matrix, multi_class="ovr")
        expected_brier = metrics.brier_score_loss(y_true, matrix)
    assert scores.f1(y_true, y_pred) == approx(expected_f1)
    assert scores.auc(y_true, probabilities) == approx(expected_auc)
    assert scores.brier(y_true, probabilities) == approx(expected_brier)
    expected = metrics.balanced_accuracy_score(y_true, y_pred)
    assert scores.balanced_accuracy(y_true, y_pred) == approx(expected)
