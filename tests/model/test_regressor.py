"""`KNNRegressor`: R^2, agreement with scikit-learn, and its parameters."""

import json

import pytest
from pytest import approx
from support import ROOT

from pureknn import KNNClassifier, KNNError, KNNRegressor
from pureknn.datasets import load_wine
from pureknn.storage import load, save

ROWS, TARGETS = [[0], [1], [2], [3]], [0, 10, 20, 30]


def test_score_is_r_squared():
    model = KNNRegressor(1).fit([[0], [9]], [2, 4])
    # The errors are 1 and 1, and the true values are 2 from their mean.
    assert model.score([[0], [9]], [1, 5]) == 1 - (1 + 1) / (4 + 4)


def test_score_of_constant_target_is_one_if_exact_and_otherwise_zero():
    model = KNNRegressor(1).fit([[0], [9]], [0.1, 4])
    assert model.score([[0], [1], [2]], [0.1] * 3) == 1
    assert model.score([[0], [1], [9]], [0.1] * 3) == 0


def test_abstention_scores_as_the_mean_target():
    model = KNNRegressor(1, radius=1, normalize=None).fit([[0]], [10])
    # The predictions are 10 and None, and the mean is 15: R^2 = 1 - (0 + 25) / (25 + 25).
    assert model.score([[0], [9]], [10, 20]) == 0.5


@pytest.mark.parametrize("rule", ["majority", "inverse"])
def test_predictions_equal_scikit_learn(rule):
    frozen = json.loads((ROOT / "tests/fixtures/sklearn.json").read_text())
    wine = load_wine()
    train, test = wine.rows[::2], wine.rows[1::6]
    model = KNNRegressor(7, rule=rule).fit([row[1:] for row in train], [row[0] for row in train])
    assert model.predict([row[1:] for row in test]) == approx(frozen[rule]["alcohol"])


@pytest.mark.parametrize("rule, ridge", [("local_linear", 0.1), ("local_linear(0.3)", 0.3)])
def test_local_linear_ridge_is_set_by_name_and_saved(rule, ridge, tmp_path):
    save(KNNRegressor(3, rule=rule, normalize=None).fit(ROWS, TARGETS), tmp_path / "model.json")
    expected = 25.0982 + (3.5 - 2.50982) * 10 / (1 + ridge)
    assert load(tmp_path / "model.json").predict_one([3.5]) == approx(expected, abs=1e-3)


def test_text_target_is_rejected():
    with pytest.raises(KNNError, match="row 1.*'2'"):
        KNNRegressor(1).fit(ROWS, [1, "2", 3, 4])


@pytest.mark.parametrize(
    "parameters, message",
    [
        ({"rule": "cap"}, "'cap'"),
        ({"rule": "local_linear(0)"}, "ridge.*got 0"),
        ({"rule": "local_linear(nan)"}, "ridge.*got nan"),
        ({"min_share": 0.5}, "min_share"),
        ({"class_weights": "balanced"}, "class_weights"),
    ],
)
def test_invalid_regressor_parameter_is_rejected(parameters, message):
    with pytest.raises(KNNError, match=message):
        KNNRegressor(1, **parameters).fit(ROWS, TARGETS)


def test_classifier_rejects_local_linear():
    with pytest.raises(KNNError, match="'local_linear'.*regression"):
        KNNClassifier(1, rule="local_linear").fit(ROWS, "aabb")


def test_local_linear_rejects_more_than_200_features():
    with pytest.raises(KNNError, match="local_linear.*200.*got 201"):
        KNNRegressor(1, rule="local_linear").fit([[0] * 201, [1] * 201], [0, 1])
