"""Updating one term of each distance gives the predictions of a new query."""

from random import Random

import pytest
from pytest import approx
from support import generate_table

from pureknn import KNNClassifier, KNNRegressor
from pureknn.evaluate.folds import CrossValidator
from pureknn.evaluate.importance import build_permuted_predictor, compute_permutation_importance
from pureknn.evaluate.incremental.permutation import DistanceUpdater, supports_distance_updates
from pureknn.model.registry import REGRESSION_RULE_NAMES, RULE_NAMES

CASES = [(KNNClassifier, rule) for rule in RULE_NAMES]
CASES += [(KNNRegressor, rule) for rule in REGRESSION_RULE_NAMES]


@pytest.mark.parametrize("estimator, rule", CASES)
@pytest.mark.parametrize("kind", ["smooth", "tied", "wild"])
def test_updated_distances_give_the_reference_prediction(estimator, rule, kind):
    random = Random(f"{rule} {kind}")
    rows, labels = generate_table(
        random, 40, 4, kind, categorical_count=random.choice([0, 0, 2]), has_missing=True
    )
    if estimator is KNNRegressor:
        labels = [random.random() for _ in rows]
    parameters = {
        "k": random.choice([1, 4, 15]),
        "rule": rule,
        "metric": random.choice(["euclidean", "euclidean", "manhattan"]),
        "feature_weights": random.choice([None, {0: 9, 1: 0}]),
        "normalize": random.choice(["zscore", None]),
        "ties": random.choice(["keep", "first"]),
        "radius": random.choice([None, None, None, 2.5]),
        "missing": "fill",
    }
    model = estimator(**parameters).fit(rows[3:], labels[3:])
    reference = estimator(**parameters, search="heap").fit(rows[3:], labels[3:])
    assert supports_distance_updates(model.fitted)
    updater = DistanceUpdater(model.fitted, model.predict_from_neighborhood)
    for row in rows[:4]:  # the last of these is also a training row
        predict = updater.prepare(row)
        predict_reference = build_permuted_predictor(reference, reference.fitted, row)
        for feature in range(len(row)):
            for source_index in (0, random.randrange(37)):
                actual = predict(feature, source_index)
                expected = predict_reference(feature, source_index)
                assert actual.neighborhood.indices == expected.neighborhood.indices
                assert actual.label == approx(expected.label)
                assert actual.probabilities == approx(expected.probabilities)


@pytest.mark.parametrize("rule", ["dudani", "cap"])
def test_importance_of_a_wide_table_equals_the_reference(rule):
    random = Random(0)
    rows = [[random.gauss(0, 1) for _ in range(5)] for _ in range(40)]
    labels = [row[2] > 0 for row in rows]
    validator = CrossValidator(labels, False, None, 1, 0, None)
    actual, expected = (
        compute_permutation_importance(
            KNNClassifier(3, rule=rule, search=search).fit(rows, labels), validator, per_class=False
        )
        for search in ("auto", "heap")
    )
    assert actual == approx(expected)
    assert max(actual) == actual[2] > 0


@pytest.mark.parametrize(
    "parameters",
    [
        {"metric": "mahalanobis"},
        {"metric": "chebyshev"},
        {"metric": "cosine"},
        {"search": "heap"},
        {"k": None, "radius": 1},
    ],
)
def test_distance_updates_reject_unsupported_models(parameters):
    model = KNNClassifier(**parameters).fit(*generate_table(Random(0), 20, 4))
    assert not supports_distance_updates(model.fitted)
