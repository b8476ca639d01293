import json
import multiprocessing
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from random import Random

import pytest
from pytest import approx
from support import RULES, VOTES, for_each_seed, generate_basic_case, generate_table

from pureknn import KNNClassifier, KNNError, KNNRegressor
from pureknn.evaluate import cross_validate, make_folds, sweep, tune
from pureknn.evaluate.results import evaluate_predictions
from pureknn.records.rounding_error import RoundingBound
from pureknn.tables import read_csv
from tests.evaluate.synthetic import make_imbalanced_table, make_noise, predict_by_refitting


def make_leave_one_out_folds(row_count):
    return [([j for j in range(row_count) if j != i], [i]) for i in range(row_count)]


def evaluate_three_targets(targets):
    return cross_validate(KNNRegressor(1), [[0], [1], [5]], targets, "loo")


def test_three_fold_accuracy_on_iris(iris):
    result = cross_validate(KNNClassifier(), iris.rows, iris.labels, 3)
    assert result.accuracy == approx(0.95, abs=0.02)


def test_classification_scores_match_worked_values():
    rows, labels = [[0], [1], [2.5], [10], [11], [12.5], [30]], "aaabbac"
    result = cross_validate(KNNClassifier(1, normalize=None), rows, labels, "loo")
    assert result.predictions == list("aaabbba")
    assert (result.accuracy, result.baseline) == (5 / 7, 4 / 7)
    assert result.confusion["a"] == {"a": 3, "b": 1, "c": 0}
    assert result.precision == {"a": 3 / 4, "b": 2 / 3, "c": 0}
    assert result.recall == {"a": 3 / 4, "b": 1, "c": 0}
    assert result.brier == approx(2 * 2 / 7)  # each of the two errors is wrong on two classes
    assert "accuracy  71.4%" in str(result)
    assert "<table>" in result._repr_html_()


def test_regression_scores_match_worked_values():
    result = evaluate_three_targets([1, 2, 6])
    assert (result.mae, result.rmse, result.r2) == approx((2, 6**0.5, 1 - 18 / 14))


def test_regression_baseline_is_the_standard_deviation():
    assert evaluate_three_targets([100, 103, 109]).baseline == approx(((16 + 1 + 25) / 3) ** 0.5)


def test_r2_uses_the_variance_of_the_true_targets():
    result = evaluate_three_targets([0, 3, 9])
    assert result.predictions == [3, 0, 3]
    assert result.r2 == approx(1 - (9 + 9 + 36) / (16 + 1 + 25))


def test_r2_is_one_for_constant_targets_predicted_exactly():
    assert evaluate_three_targets([0.1] * 3).r2 == 1


def test_baselines_are_the_scores_of_the_best_constant_prediction():
    result = evaluate_predictions("", "aaaab", "aaabb")
    expected = {"accuracy": 0.8, "balanced_accuracy": 0.5, "f1": 1 / 3, "auc": 0.5, "brier": 0.16}
    assert result.baselines == approx(expected)
    assert (result.balanced_accuracy, result.f1) == (0.875, approx(2 / 3))
    assert (result.auc, result.brier, result.thresholds) == (None, None, [])


def test_multiclass_brier_baseline_is_that_of_the_class_proportions():
    result = evaluate_predictions("", "aabc", "aaaa", [{"a": 0.5, "b": 0.25, "c": 0.25}] * 4)
    assert result.brier == result.baselines["brier"] == approx(0.625)


def test_abstention_counts_as_a_classification_error():
    rows = [[0], [1], [2], [9]]
    result = cross_validate(KNNClassifier(None, radius=1, normalize=None), rows, "aabb", "loo")
    assert result.predictions == ["a", "a", "a", None]
    assert (result.accuracy, result.coverage, result.answered_accuracy) == (0.5, 0.75, 2 / 3)
    assert "75.0%" in str(result) and "66.7%" in str(result)


def test_regression_scores_exclude_abstentions():
    rows, targets = [[0], [1], [2], [9]], [1, 2, 3, 9]
    result = cross_validate(KNNRegressor(1, radius=1, normalize=None), rows, targets, "loo")
    assert (result.mae, result.coverage) == (approx(2 / 3), 0.75)
    with pytest.raises(KNNError, match="radius="):
        cross_validate(KNNRegressor(1, radius=0.5, normalize=None), rows, targets, "loo")


@pytest.mark.parametrize("function", [cross_validate, sweep, tune])
def test_single_class_is_rejected(function):
    with pytest.raises(KNNError, match="label 'a'"):
        function(KNNClassifier(), make_noise(20), "a" * 20)


def test_each_repeat_reshuffles_the_rows():
    rows, labels = generate_table(Random(0), 60, 2)
    result = cross_validate(KNNClassifier(), rows, labels, repeats=4)
    assert result.accuracy == approx(sum(result.accuracies) / 4)
    assert result.spread > 0
    assert result.accuracies[0] == cross_validate(KNNClassifier(), rows, labels).accuracy


def test_leave_one_out_keeps_a_duplicate_of_the_test_row():
    result = cross_validate(KNNClassifier(1, normalize=None), [[0], [0], [5]], "abb", "loo")
    assert result.predictions[:2] == ["b", "a"]


@for_each_seed(34)
def test_leave_one_out_equals_refitting(seed):
    random = Random(seed)
    parameters, rows, labels, _ = generate_basic_case(random, 28, ["smooth", "tied", "wild"])
    if seed % 4 == 0:  # add a feature that is constant without row 0
        for index, row in enumerate(rows):
            row.append(5.0 if index else 6.0)
    folds = make_leave_one_out_folds(28)
    model = KNNClassifier(**parameters)
    expected = predict_by_refitting(model, rows, labels, folds)
    assert cross_validate(model, rows, labels, "loo").predictions == expected
    if parameters["rule"] in VOTES:  # a mean reveals a wrong neighbor that a vote would hide
        model = KNNRegressor(**parameters)
        targets = [random.random() for _ in rows]
        expected = predict_by_refitting(model, rows, targets, folds)
        assert cross_validate(model, rows, targets, "loo").predictions == approx(expected)


def test_leave_one_out_fits_once(iris, monkeypatch):
    calls = []
    initialize = RoundingBound.__init__

    def count_call(*arguments, **keywords):
        calls.append(arguments)
        initialize(*arguments, **keywords)

    monkeypatch.setattr(RoundingBound, "__init__", count_call)
    cross_validate(KNNClassifier(rule="lpc"), iris.rows, iris.labels, "loo")
    assert len(calls) == 1


def test_class_weights_change_the_predictions_but_not_the_probability_scores():
    rows, labels = make_imbalanced_table(200)
    unweighted = cross_validate(KNNClassifier(15), rows, labels)
    weighted = cross_validate(KNNClassifier(15, class_weights="balanced"), rows, labels)
    assert weighted.recall["yes"] > unweighted.recall["yes"]
    assert (weighted.brier, weighted.auc) == approx((unweighted.brier, unweighted.auc))
    assert weighted.thresholds == unweighted.thresholds


@pytest.mark.parametrize("parameters", [{"k": 5}, {"k": 10}, {"k": 20, "rule": "dudani"}])
def test_each_threshold_is_reproduced_by_its_class_weight(parameters):
    rows, labels = make_imbalanced_table(200)
    result = cross_validate(KNNClassifier(**parameters), rows, labels)
    assert result.positive_class == "yes"
    assert len(result.thresholds) > 1
    for threshold, class_weight, precision, recall in result.thresholds:
        assert class_weight == approx((1 - threshold) / threshold)
        assert f"class_weights={{'yes': {class_weight}}}" in str(result)
        model = KNNClassifier(**parameters, class_weights={"yes": class_weight})
        weighted = cross_validate(model, rows, labels)
        assert (weighted.precision["yes"], weighted.recall["yes"]) == (precision, recall)


def test_thresholds_name_no_option_for_a_rule_without_class_weights():
    result = cross_validate(KNNClassifier(rule="cap"), *make_imbalanced_table(200))
    assert "threshold" in str(result)
    assert "class_weights" not in str(result)


def test_thresholds_need_two_classes(iris):
    result = cross_validate(KNNClassifier(), iris.rows, iris.labels)
    assert (result.positive_class, result.thresholds) == (None, [])


def test_confusion_matrix_of_many_classes_is_sparse():
    y_true = list(range(1000)) * 2
    y_pred = [*range(1000), *range(1, 1000), 0]
    tracemalloc.start()
    result = evaluate_predictions("", y_true, y_pred)
    fields = result.as_dict()
    json.dumps(fields)
    confusion = result.confusion
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak_bytes < 4 * 1000**2  # a dense matrix has an 8-byte pointer for each pair
    assert (confusion[5][5], confusion[5][6], confusion[5][7]) == (1, 1, 0)
    assert fields["confusion"] is None
    assert len(fields["confusion_counts"]) == 2000
    assert [5, 6, 1] in fields["confusion_counts"]


def assert_executor_changes_no_result(executor, iris):
    arguments = KNNClassifier(rule="lpc"), iris.rows, iris.labels
    for folds in (4, "loo"):
        expected = cross_validate(*arguments, folds).as_dict()
        assert cross_validate(*arguments, folds, executor=executor).as_dict() == expected
    options = {"ks": range(1, 6), "rules": RULES, "nested": True}
    expected = sweep(*arguments, **options).as_dict()
    assert sweep(*arguments, executor=executor, **options).as_dict() == expected


def test_process_pool_gives_identical_results(iris):
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert_executor_changes_no_result(pool, iris)


def test_local_dask_cluster_gives_identical_results(iris):
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        assert_executor_changes_no_result(client.get_executor(), iris)


@pytest.mark.parametrize(
    "options, message",
    [
        ({"folds": 1}, "folds.*2"),
        ({"folds": 11}, "11 folds.*10 rows.*folds="),
        ({"folds": "ten"}, "folds=.*'ten'"),
        ({"folds": 2}, "k.*6.*5 training rows"),
        ({"folds": []}, "folds=.*empty"),
        ({"folds": [([0, 1], [1])]}, "fold 0.*row 1"),
        ({"folds": [([0, 1], [10])]}, "fold 0.*0 to 9"),
        ({"folds": [3]}, "fold 0"),
        ({"folds": "loo", "repeats": 2}, "repeats=2"),
        ({"folds": "ordered", "repeats": 2}, "repeats=2"),
        ({"groups": "aabb"}, "groups=.*(10.*4|4.*10)"),
        ({"groups": "aaabbbcccc"}, "5 folds.*3 groups"),
        ({"groups": "a" * 10, "folds": "ordered"}, "groups, got 1"),
        ({"groups": "a" * 10, "folds": "loo"}, "groups, got 1"),
        ({"groups": range(10), "folds": [([0], [1])]}, "groups="),
        ({"repeats": 0}, "repeats.*0"),
    ],
)
def test_invalid_fold_options_are_rejected(options, message):
    with pytest.raises(KNNError, match=message):
        cross_validate(KNNClassifier(6), *generate_table(Random(0), 10, 2), **options)


def test_classes_smaller_than_the_fold_count_are_tested(data):
    table = read_csv(data / "ecoli.csv")
    result = cross_validate(KNNClassifier(rule="cap"), table.rows, table.labels, folds=10)
    assert result.support["imL"] == 2
    assert result.accuracy > 0.8


def test_predictions_follow_the_row_order():
    rows, labels = generate_table(Random(0), 40, 2)
    expected = predict_by_refitting(KNNClassifier(), rows, labels, make_folds(labels))
    assert cross_validate(KNNClassifier(), rows, labels, repeats=2).predictions == expected
