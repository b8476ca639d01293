"""The incremental predictions equal the reference implementation's, and rarely need the rule."""

from dataclasses import replace
from random import Random

import pytest
from pytest import approx
from support import generate_table

from pureknn import KNNClassifier, KNNRegressor
from pureknn.evaluate.execution import EvaluationJob, predict_test_rows
from pureknn.evaluate.folds import Split
from pureknn.evaluate.incremental import grid, per_class
from pureknn.model.registry import RULE_NAMES, resolve_rule
from pureknn.vote import VOTES

KS = [1, 2, 3, 5, 6, 12]
TEST_ROW_COUNT = 12
LINEAR_RULES = ["local_linear(0.001)", "local_linear", "local_linear(3)"]


def predict_grid(model, rows, labels, rules=RULE_NAMES, leave_one_out=False, ks=KS, **options):
    """Return the first rows' predictions for each rule and k."""
    plan, dataset = model.validate_inputs(rows, labels)
    plans = []
    for rule in map(resolve_rule, rules):
        class_weights = plan.class_weights if rule.supports_class_weights else None
        plans.append((replace(plan, rule=rule, class_weights=class_weights), ks))
    train = None if leave_one_out else list(range(TEST_ROW_COUNT, len(rows)))
    job = EvaluationJob(model.predict_from_neighborhood, dataset, plans)
    return predict_test_rows(job, Split(train, list(range(TEST_ROW_COUNT))), **options)


def generate_case(seed):
    random = Random(seed)
    categorical_count, kind = random.choice([0, 0, 1, 2]), random.choice(["smooth", "tied", "wild"])
    rows, labels = generate_table(random, 60, random.choice([1, 2, 6]), kind, categorical_count)
    if seed % 3 == 0:  # many small classes
        labels = [f"{label}{random.randrange(5)}" for label in labels]
    if seed % 4 == 0:  # duplicate rows
        rows = [random.choice(rows[:20]) for _ in rows]
    parameters = {
        "metric": random.choice(["euclidean"] * 3 + ["manhattan", "minkowski(3)"]),
        "feature_weights": random.choice([None, {0: 5}]),
        "normalize": random.choice(["zscore", None]),
        "ties": random.choice(["keep", "keep", "first"]),
        "radius": random.choice([None] * 4 + [1.5]),
    }
    return rows, labels, parameters


def predict_both_ways(estimator, parameters, *arguments, **options):
    """Return the optimized predictions and the reference implementation's."""
    models = [estimator(**parameters, search=search) for search in ("auto", "heap")]
    return [predict_grid(model, *arguments, **options) for model in models]


def list_rule_calls(model, *arguments, **options):
    """Return the rule's name for each prediction that the running sums did not make."""
    rule_names = []

    def predict_from_neighborhood(plan, neighborhood):
        rule_names.append(plan.rule.name)
        return type(model).predict_from_neighborhood(plan, neighborhood)

    model.predict_from_neighborhood = predict_from_neighborhood
    predict_grid(model, *arguments, **options)
    return rule_names


@pytest.mark.parametrize("seed", range(20))
def test_every_rule_equals_the_reference_at_every_k(seed):
    rows, labels, parameters = generate_case(seed)
    class_weights = [None, "balanced", None, {labels[20]: 2}, {labels[20]: 0.5}]
    parameters["class_weights"] = class_weights[seed % 5]
    actual, expected = predict_both_ways(KNNClassifier, parameters, rows, labels)
    assert actual == expected


@pytest.mark.parametrize("kind", ["smooth", "tied", "wild"])
@pytest.mark.parametrize("row_count", [50, 110], ids=["pairwise", "differences"])
def test_centroid_rules_equal_the_reference_on_random_labels(kind, row_count):
    rows, _ = generate_table(Random(1), row_count, 5, kind)
    labels = Random(2).choices("abc", k=row_count)
    rules = ["local_center", "cap", "lpc", "ldknn"]
    actual, expected = predict_both_ways(KNNClassifier, {}, rows, labels, rules)
    assert actual == expected


@pytest.mark.parametrize("seed", range(4))
def test_leave_one_out_grid_equals_the_reference(seed):
    rows, labels, parameters = generate_case(seed)
    rules = ["majority", "cap", "ldknn"]
    actual, expected = predict_both_ways(
        KNNClassifier, parameters, rows, labels, rules, leave_one_out=True
    )
    assert actual == expected


@pytest.mark.parametrize("seed", range(6))
def test_weighted_means_equal_the_reference(seed):
    rows, _, parameters = generate_case(seed)
    targets = Random(seed).choices([0.1, 2.5, 70.0], k=len(rows))
    actual, expected = predict_both_ways(KNNRegressor, parameters, rows, targets, VOTES)
    assert actual == [approx(predictions, abs=1e-9) for predictions in expected]


@pytest.mark.parametrize("seed", range(12))
def test_local_linear_equals_the_reference_at_every_k_and_ridge(seed):
    rows, _, parameters = generate_case(seed)
    targets = [1e6 + target for target in Random(seed).choices([0.1, 2.5, 70.0], k=len(rows))]
    options = {"leave_one_out": seed % 5 == 1, "ks": [1, 2, 6, 40]}
    actual, expected = predict_both_ways(
        KNNRegressor, parameters, rows, targets, LINEAR_RULES, **options
    )
    for actual_values, expected_values in zip(actual, expected, strict=True):
        assert [value is None for value in actual_values] == [x is None for x in expected_values]
        assert list(filter(None, actual_values)) == approx(
            list(filter(None, expected_values)), 1e-10
        )


def test_local_linear_equals_the_reference_with_more_categories_than_indicators():
    random = Random(0)
    rows = [[random.random(), f"category{random.randrange(40)}"] for _ in range(80)]
    targets = [random.random() for _ in rows]
    actual, expected = predict_both_ways(KNNRegressor, {}, rows, targets, LINEAR_RULES, ks=[9, 60])
    assert actual == [approx(predictions, abs=1e-9) for predictions in expected]


def test_local_linear_needs_no_call_of_the_rule():
    rows, _ = generate_table(Random(0), 60, 3, categorical_count=1)
    assert not list_rule_calls(KNNRegressor(), rows, range(60), LINEAR_RULES, ks=[5, 20])


def test_probabilities_are_vote_fractions_without_class_weights():
    # The query 1.9 has the neighbors a, a and b. Balancing multiplies a by 2/3 and b by 2.
    rows, labels = [[1.9]] * TEST_ROW_COUNT + [[0], [1], [2], [3]], "a" * TEST_ROW_COUNT + "aaab"
    model = KNNClassifier(class_weights="balanced")
    (results,) = predict_grid(model, rows, labels, ["majority"], ks=[3], with_probabilities=True)
    assert results[0] == ("b", approx({"a": 2 / 3, "b": 1 / 3}))


@pytest.mark.parametrize(
    "parameters", [{}, {"class_weights": "balanced"}, {"feature_weights": {0: 3}}]
)
@pytest.mark.parametrize("categorical_count", [0, 1])
def test_running_sums_make_nearly_every_prediction(parameters, categorical_count):
    rows, labels = generate_table(Random(0), 80, 3, categorical_count=categorical_count)
    assert len(list_rule_calls(KNNClassifier(**parameters), rows, labels)) < 5


def test_unsupported_plans_fall_back_to_the_rule():
    rows, labels = generate_table(Random(0), 40, 3)
    calls = list_rule_calls(KNNClassifier(min_share=0.5), rows, labels)
    assert len(calls) == TEST_ROW_COUNT * len(RULE_NAMES) * len(KS)
    assert set(list_rule_calls(KNNClassifier(metric="manhattan"), rows, labels)) == {"ldknn"}


def test_duplicate_rows_and_tied_ks_are_predicted_once():
    rows, labels = [[0.0], [1.0]] * 100, Random(0).choices("ab", k=200)
    assert 0 < len(list_rule_calls(KNNClassifier(), rows, labels)) <= 2 * len(RULE_NAMES)


def test_cap_computes_no_centroid_for_distant_classes(monkeypatch):
    random, calls, build = Random(0), [], per_class.build_running_centroid

    def build_and_record(*arguments):
        calls.append(arguments)
        return build(*arguments)

    monkeypatch.setattr(per_class, "build_running_centroid", build_and_record)
    labels = [index % 40 for index in range(200)]
    rows = [[random.gauss(label % 8, 0.4), random.gauss(label // 8, 0.4)] for label in labels]
    predict_grid(KNNClassifier(), rows, labels, ["cap"])
    assert 0 < len(calls) < 6 * TEST_ROW_COUNT


def test_batch_results_in_any_order_are_matched_to_their_rows(monkeypatch):
    search_batch = grid.search_batch
    monkeypatch.setattr(grid, "search_batch", lambda *arguments: [*search_batch(*arguments)][::-1])
    rows, labels = generate_table(Random(0), 60, 2)
    actual, expected = predict_both_ways(KNNClassifier, {"radius": 0.8}, rows, labels, VOTES)
    assert actual == expected
