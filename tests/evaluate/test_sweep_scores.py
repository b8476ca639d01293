"""A sweep's scores equal those of separate fits, and its nested estimate uses no test row."""

import json
from random import Random

import pytest
from pytest import approx
from support import RULES, VOTES, for_each_seed, generate_basic_case, generate_table

from pureknn import KNNClassifier, KNNRegressor
from pureknn.evaluate import PAPER_RULES, cross_validate, make_folds, paper_protocol, sweep
from tests.evaluate.synthetic import (
    make_imbalanced_table,
    make_noise,
    predict_by_refitting,
    write_table,
)


@for_each_seed(17)
def test_sweep_equals_separate_fits(seed):
    """Those fits never see a test row, so neither do the sweep's scaling and imputation."""
    random = Random(seed)
    parameters, rows, labels, _ = generate_basic_case(
        random, 45, ["smooth", "tied", "tied", "wild"]
    )
    if seed % 2:
        parameters |= {"metric": "euclidean", "feature_weights": None}
    rules = VOTES if any(isinstance(value, str) for value in rows[0]) else RULES
    folds, k_values = make_folds(labels, 3, seed), [1, 2, 3, 4, 7, 20]
    result = sweep(KNNClassifier(**parameters), rows, labels, k_values, rules, 3, seed=seed)
    for rule in rules:
        for k in k_values:
            model = KNNClassifier(**parameters | {"k": k, "rule": rule})
            predictions = predict_by_refitting(model, rows, labels, folds)
            correct_count = sum(a == b for a, b in zip(predictions, labels, strict=True))
            assert result.accuracies[rule][k] == correct_count / 45, (rule, k)


def test_sweep_equals_separate_fits_on_a_chain_of_near_ties():
    rows, labels = [[1 + n * 7e-10] for n in range(6)] + [[0]], "abbaaab"
    folds = [(list(range(6)), [6])]
    result = sweep(KNNClassifier(normalize=None), rows, labels, range(1, 6), folds=folds)
    for k, accuracy in result.accuracies["majority"].items():
        predictions = predict_by_refitting(KNNClassifier(k, normalize=None), rows, labels, folds)
        assert accuracy == (1 if predictions[6] == "b" else 0)


def test_regression_sweep_equals_separate_fits():
    rows, _ = generate_table(Random(0), 50, 2, "tied")
    targets = [x + y * y + index % 3 for index, (x, y) in enumerate(rows)]
    result = sweep(KNNRegressor(), rows, targets, range(1, 8), VOTES)
    for rule in VOTES:
        for k, rmse in result.rmse[rule].items():
            assert rmse == approx(cross_validate(KNNRegressor(k, rule=rule), rows, targets).rmse)
    assert result.best.score == approx(min(min(by_k.values()) for by_k in result.rmse.values()))


@pytest.mark.parametrize(
    "score, find_best", [("balanced_accuracy", max), ("f1", max), ("auc", max), ("brier", min)]
)
def test_sweep_equals_cross_validation_under_each_score(score, find_best):
    rows, labels = make_imbalanced_table(80)
    result = sweep(KNNClassifier(), rows, labels, [1, 3, 9], ["dudani", "cap"], score=score)
    for rule, k in [("dudani", 9), ("cap", 3)]:
        expected = cross_validate(KNNClassifier(k, rule=rule), rows, labels)
        assert result.scores[rule][k] == approx(getattr(expected, score))
        assert result.accuracies[rule][k] == expected.accuracy
    assert result.best.score == find_best(find_best(x.values()) for x in result.scores.values())


def test_per_class_multiplies_k_by_the_class_count_for_overall_rules(iris):
    result = sweep(
        KNNClassifier(), iris.rows, iris.labels, [2, 9, 41], ["ldknn", "cap"], per_class=True
    )
    assert list(result.accuracies["ldknn"]) == [2, 9]  # 3 x 41 exceeds the 120 training rows
    for rule, k, size in (("ldknn", 9, 27), ("cap", 9, 9), ("cap", 41, 41)):
        expected = cross_validate(KNNClassifier(size, rule=rule), iris.rows, iris.labels)
        assert result.accuracies[rule][k] == expected.accuracy


def test_nested_estimate_selects_inside_each_fold():
    rows, labels = generate_table(Random(4), 60, 2)
    grid = range(1, 9), ["majority", "cap"]
    correct_count = 0
    for train, test in make_folds(labels):
        training_set = [rows[i] for i in train], [labels[i] for i in train]
        best = sweep(KNNClassifier(), *training_set, *grid).best
        model = KNNClassifier(best.k, rule=best.rule).fit(*training_set)
        correct_count += sum(model.predict_one(rows[i]) == labels[i] for i in test)
    expected = correct_count / 60
    assert sweep(KNNClassifier(), rows, labels, *grid, nested=True).nested == expected
    assert sweep(KNNClassifier(), rows, labels, *grid, repeats=2, nested=1).nested == expected


def test_nested_estimate_keeps_groups_together_in_inner_folds():
    """A subject's other visits would give k = 1 a perfect inner score."""
    subjects, random = make_noise(40, 1), Random(2)
    rows = [[x + random.gauss(0, 1e-4)] for (x,) in subjects for _ in range(4)]
    subject_labels = [x + random.gauss(0, 1) > 0 for (x,) in subjects]
    groups = [index // 4 for index in range(160)]
    labels = [subject_labels[group] for group in groups]
    for options in ({"groups": groups}, {"folds": make_folds(labels, groups=groups)}):
        result = sweep(KNNClassifier(), rows, labels, [1, 45], nested=True, **options)
        accuracies = result.accuracies["majority"]
        assert abs(result.nested - accuracies[45]) < abs(result.nested - accuracies[1])


def test_sampled_nested_estimate_tests_every_row():
    result = sweep(KNNClassifier(), make_noise(1000, 2), "ab" * 500, [3], nested=True)
    assert result.nested_sample == 300
    assert "300" in str(result)
    assert result.nested == result.best.score


def test_paper_protocol_uses_six_rules_thirty_k_and_ten_repeats(iris):
    result = paper_protocol(iris.rows, iris.labels)
    assert tuple(result.accuracies) == tuple(result.nested_by_rule) == PAPER_RULES
    assert all(list(by_k) == list(range(1, 31)) for by_k in result.accuracies.values())
    expected = cross_validate(KNNClassifier(12, rule="ldknn"), iris.rows, iris.labels, repeats=10)
    assert result.accuracies["ldknn"][4] == expected.accuracy


def test_compare_uses_balanced_accuracy_on_imbalanced_classes(cli):
    rows, labels = make_imbalanced_table(250)
    options = [write_table("past.csv", rows, labels), "--ks", "1,5,25", "--rules", "majority"]
    result = json.loads(cli("compare", *options, "--json")[0])
    assert (result["score"], result["baseline"]) == ("balanced_accuracy", 0.5)
    model = KNNClassifier(result["best"]["k"], class_weights=result["best"]["class_weights"])
    assert cross_validate(model, rows, labels).recall["yes"] > 0.7


def test_sweep_uses_accuracy_by_default():
    rows, labels = make_imbalanced_table(250)
    result = sweep(KNNClassifier(), rows, labels, [1, 5, 25])
    assert (result.score, result.baseline) == ("accuracy", labels.count("no") / 250)


def test_sweep_extends_k_while_the_largest_is_best():
    rows = make_noise(150, 1)
    targets = [x for (x,) in make_noise(150, 1, seed=3)]  # on noise, a larger k is better
    result = sweep(KNNRegressor(), rows, targets, nested=True)
    assert result.best.k > 30
    expected = cross_validate(KNNRegressor(result.best.k), rows, targets)
    assert result.best.score == approx(expected.rmse)
    limited = sweep(KNNRegressor(), rows, targets, [1, 2, 9])
    assert limited.best.k == 9 and limited.stopped_short
    assert not sweep(KNNRegressor(), rows, targets, [9]).stopped_short
