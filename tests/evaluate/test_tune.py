import json
import shlex
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from random import Random

import pytest
from pytest import approx

from pureknn import KNNClassifier, KNNError, KNNRegressor
from pureknn.evaluate import early_stopping, make_folds, tune, tuning
from pureknn.evaluate.importance import is_significant
from pureknn.storage import load
from tests.evaluate.synthetic import make_imbalanced_table, make_noise, write_table

FIXED_METRIC = ["metric", "feature_weights"]


def test_learned_weights_are_selected_when_most_features_are_noise():
    rows = [dict(zip("abcdefgh", row, strict=True)) for row in make_noise(250, 8)]
    labels = [row["b"] * row["f"] > 0 for row in rows]
    model = KNNClassifier()
    result = tune(model, rows[:150], labels[:150], estimate=False)
    assert result.settings["feature_weights"] == "learn"
    assert result.estimate is result.confidence_interval is None
    assert set(list(result.importance)[:2]) == {"b", "f"}
    assert sum(result.importance.values()) == approx(1)
    assert result.model.score(rows[150:], labels[150:]) > 0.8
    assert repr(model) == "KNNClassifier(k=5)"


@pytest.mark.parametrize("folds", [4, "ordered"])
def test_nested_predictions_are_in_row_order(folds):
    rows = make_noise(40, 2)
    labels = [x > y for x, y in rows]
    model = KNNClassifier(k=3)
    result = tune(model, rows, labels, folds=folds, keep=["k", "rule", *FIXED_METRIC])
    expected = [None] * len(rows)
    for train, test in make_folds(labels, folds):
        model.fit([rows[index] for index in train], [labels[index] for index in train])
        for index in test:
            expected[index] = model.predict_one(rows[index])
    assert result.evaluation.predictions == expected


def test_mahalanobis_is_selected_for_correlated_features():
    rows = [[9 * x, 9 * x + y / 9 + index % 2] for index, (x, y) in enumerate(make_noise(40, 2))]
    assert tune(KNNClassifier(), rows, "ab" * 20, estimate=False).model.metric == "mahalanobis"


def test_local_linear_is_selected_for_a_linear_target():
    rows = make_noise(200, 3)
    targets = [3 * x - 2 * y + z for x, y, z in rows]
    model = tune(KNNRegressor(), rows[:100], targets[:100], estimate=False).model
    assert model.rule.startswith("local_linear")
    assert model.score(rows[100:], targets[100:]) > 0.99
    refitted = KNNRegressor(**model.get_parameters()).fit(rows[:100], targets[:100])
    assert refitted.predict(rows[100:]) == model.predict(rows[100:])


def test_weighted_mean_is_selected_for_a_rapidly_varying_target():
    rows = [[x, x] for (x,) in make_noise(200, 1)]
    targets = [round(8 * x) % 2 for x, _ in rows]
    model = tune(KNNRegressor(), rows, targets, estimate=False).model
    assert not model.rule.startswith("local_linear")


def test_fixed_local_linear_rule_gets_its_own_values_of_k():
    rows = make_noise(100, 3)
    model = tune(KNNRegressor(rule="local_linear(1)"), rows, list(map(sum, rows)), folds=2).model
    assert model.rule == "local_linear(1)" and model.k >= 15


@pytest.mark.parametrize("model_class", [KNNClassifier, KNNRegressor])
def test_haversine_is_kept_without_scaling_weights_or_centroids(model_class):
    random = Random(0)
    rows = [[random.uniform(-60, 60), random.uniform(-180, 180)] for _ in range(80)]
    labels = [int(abs(longitude) > 90) for _, longitude in rows]
    result = tune(model_class(metric="haversine"), rows, labels, folds=2)
    assert (result.model.metric, result.model.feature_weights) == ("haversine", None)
    assert result.model.rule in ("dudani", "inverse_square", "majority")
    assert result.model.neighbors([0, 179.9])[0].distance > 100  # in kilometers
    assert result.model.score(rows, labels) > 0.8
    assert next(iter(result.importance)) == 1


def test_estimate_equals_tuning_on_each_training_set():
    rows, labels = make_noise(30, 3), "ab" * 15
    correct_count = 0
    for train, test in make_folds(labels, 2):
        training_set = [rows[i] for i in train], [labels[i] for i in train]
        model = tune(KNNClassifier(), *training_set, folds=2, estimate=False).model
        correct_count += sum(model.predict_one(rows[i]) == labels[i] for i in test)
    result = tune(KNNClassifier(), iter(rows), iter(labels), folds=2)
    assert (result.score, result.estimate, result.baseline) == ("accuracy", correct_count / 30, 0.5)


def test_imbalanced_classes_get_balanced_class_weights():
    rows, random = make_noise(200, 1), Random(1)
    labels = [x > 0.7 and random.random() < 0.3 for (x,) in rows]
    result = tune(KNNClassifier(rule="inverse"), rows, labels, folds=2, keep=FIXED_METRIC)
    assert (result.score, result.model.class_weights) == ("balanced_accuracy", "balanced")
    low, high = result.confidence_interval
    assert 0.5 < low < result.estimate < high < 1


@pytest.mark.parametrize("score", ["auto", "auc", "brier"])
def test_minority_probabilities_sum_to_about_the_true_count(score):
    rows, labels = make_imbalanced_table(1800)
    options = {"score": score, "estimate": False, "keep": FIXED_METRIC}
    model = tune(KNNClassifier(), rows[:600], labels[:600], **options).model
    total = sum(yes for _, yes in model.predict_proba(rows[600:]))
    assert total == approx(labels[600:].count("yes"), rel=0.25)


def test_large_table_is_sampled_for_the_search_but_not_for_the_model(monkeypatch):
    monkeypatch.setattr(tuning, "MAX_TRAINING_ROWS", 30)
    monkeypatch.setattr(tuning, "MAX_TEST_ROWS", 10)
    for module in early_stopping, tuning:
        monkeypatch.setattr(module, "MAX_VALIDATION_ROWS", 20)
    rows = make_noise(100, 2)
    result = tune(KNNRegressor(), rows, [x + y for x, y in rows], folds=2)
    assert (result.evaluation.rows, len(result.model.fitted.points)) == (20, 100)
    assert result.estimate < result.baseline
    assert result.is_sampled and "samples" in str(result)


@pytest.mark.parametrize(
    "parameters",
    [
        {"metric": "cosine", "rule": "ldknn"},
        {"metric": lambda a, b: abs(a[0] - b[0])},
        {"feature_weights": [1, 0], "class_weights": {"a": 2}},
        {"rule": "cap", "k": 7},
        {"radius": 2.0, "min_share": 0.6, "metric": "euclidean"},
    ],
)
def test_given_parameters_are_not_tuned(parameters):
    rows, labels = make_noise(24, 2), "aaaaab" * 4
    keep = ["k"] if "k" in parameters else []
    model = tune(KNNClassifier(**parameters), rows, labels, keep=keep, folds=2).model
    assert {name: getattr(model, name) for name in parameters} == parameters
    refitted = KNNClassifier(**model.get_parameters()).fit(rows, labels)
    assert model.predict(rows) == refitted.predict(rows)


@pytest.mark.parametrize("model_class", [KNNClassifier, KNNRegressor])
def test_mahalanobis_and_local_linear_are_skipped_above_their_feature_limit(model_class):
    model = tune(model_class(), make_noise(8, 201), [0, 1] * 4, folds=2, estimate=False).model
    assert model.metric != "mahalanobis"
    assert not model.rule.startswith("local_linear")


def test_process_pool_gives_the_same_tuning_result():
    arguments = KNNClassifier(), make_noise(12, 2), "abc" * 4
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        result = tune(*arguments, folds=2, executor=pool)
    assert result.as_dict() == tune(*arguments, folds=2).as_dict()


@pytest.mark.parametrize(
    "options, message",
    [
        ({"score": "rmse"}, "score=.*'rmse'"),
        ({"folds": "loo"}, "folds=3"),
        ({"keep": ["ties"]}, "keep=.*'ties'"),
    ],
)
def test_invalid_tuning_options_are_rejected(options, message):
    with pytest.raises(KNNError, match=message):
        tune(KNNClassifier(), make_noise(10, 2), "ab" * 5, **options)


def test_printed_options_reproduce_the_saved_model(cli, iris):
    output = cli("tune", "iris", "--folds", 2, "--output", "tuned.json")[0]
    assert len(output.splitlines()) < 24 and "baseline 33.3%" in output
    [line] = [line for line in output.splitlines() if " -k " in line]
    cli("fit", "iris", *shlex.split(line[line.index(" -") :]), "--output", "refitted.json")
    expected = load("tuned.json").predict_proba(iris.rows)
    assert load("refitted.json").predict_proba(iris.rows) == expected


def test_tune_command_prints_json_with_groups_and_a_fixed_metric(cli):
    rows = [[f"p{index // 3}", x, y] for index, (x, y) in enumerate(make_noise(30, 2))]
    labels = ["yes" if x > 0 else "no" for _, x, _ in rows]
    path = write_table("visits.csv", rows, labels, ["who", "u", "v"])
    options = ["--group", "who", "--folds", 2, "--metric", "euclidean", "--score", "auc", "--json"]
    result = json.loads(cli("tune", path, *options)[0])
    assert (result["score"], result["baseline"]) == ("auc", 0.5)
    assert list(result["importance"]) == ["u", "v"]
    assert result["settings"]["metric"] == "euclidean"
    low, high = result["confidence_interval"]
    assert low < result["estimate"] <= high and result["estimate"] > 0.8
    assert "2 grouped folds" in result["evaluation"]["title"]


def test_feature_that_only_identifies_subjects_has_low_importance():
    """Age is noise, but it is constant within a subject, as the label is."""
    subjects, visits = make_noise(40, 2), iter(make_noise(200, 1, seed=1))
    rows = [[age, x + next(visits)[0] / 3] for age, x in subjects for _ in range(5)]
    labels = [x > 0 for _, x in subjects for _ in range(5)]
    groups = [index // 5 for index in range(200)]
    options = {"keep": FIXED_METRIC, "estimate": False, "folds": 2}
    assert tune(KNNClassifier(), rows, labels, groups=groups, **options).importance[1] > 0.7


def test_noise_feature_has_low_importance_under_label_noise():
    rows, label_noise = make_noise(300, 3), make_noise(300, 1, seed=1)
    labels = [x + y + error > 0 for (x, y, _), (error,) in zip(rows, label_noise, strict=True)]
    importance = tune(
        KNNClassifier(15), rows, labels, keep=["k", "metric"], estimate=False
    ).importance
    assert importance[2] < 0.05
    assert min(importance[0], importance[1]) > 0.25


@pytest.mark.parametrize(
    "loss_increases, expected",
    [
        # Over 16 rows, 1 +- 1 is 4 standard errors, and 0.5 +- 1 is 2. Two features need 2.18.
        ([[2, 1], [0, -1]] * 8, True),
        ([[1.5, 1], [-0.5, -1]] * 8, False),
        ([[1.5], [-0.5]] * 8, True),  # a single feature needs 1
    ],
)
def test_significance_threshold_grows_with_the_feature_count(loss_increases, expected):
    assert is_significant(loss_increases) is expected


def test_importance_is_unaffected_by_refitting_the_tuned_model():
    rows = make_noise(60, 2)
    labels = [x > 0 for x, _ in rows]
    result = tune(KNNClassifier(), rows, labels, keep=["k", "metric"], estimate=False)
    result.model.fit(rows[:10], labels[:10])
    assert result.importance[0] > 0.8
    with pytest.raises(KNNError, match=r"Tuned.*\.model"):
        tune(result, rows, labels)


def test_fold_of_abstentions_has_zero_accuracy():
    rows = make_noise(30, 2)
    result = tune(KNNClassifier(radius=1e-6), rows, [x > 0 for x, _ in rows], folds=3)
    assert (result.estimate, result.by_fold) == (0, [0, 0, 0])
    assert "coverage 0.0%" in str(result)
