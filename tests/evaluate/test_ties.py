"""Counting tied rows by class gives the predictions of listing every one."""

from dataclasses import replace
from random import Random

import pytest
from pytest import approx

from pureknn import KNNClassifier, KNNRegressor
from pureknn.evaluate.execution import EvaluationJob, predict_test_rows
from pureknn.evaluate.folds import Split
from pureknn.model.registry import resolve_rule
from pureknn.vote import VOTES

ROW_COUNT = 260
TEST_ROW_COUNT = 10
KS = [1, 3, 8]


def generate_rare_categories(random):
    return [f"a{random.randrange(200)}", f"b{random.randrange(200)}"]


def generate_duplicates(random):
    return [0.0] * 8 if random.random() < 0.6 else [random.gauss(0, 1) for _ in range(8)]


def generate_mixed(random):
    """0.1 and 0.3 are equally far from 0.2, though not in floating point."""
    return [
        f"a{random.randrange(400)}",
        random.choices([0.1, 0.2, 0.3], [30, 1, 30])[0],
        random.choice("xxxy"),
    ]


GENERATORS = [generate_rare_categories, generate_duplicates, generate_mixed]


def predict_votes(model, rows, labels):
    """Return the results for each vote, k and test row; and the largest neighborhood's size."""
    plan, dataset = model.validate_inputs(rows, labels)
    sizes = []

    def predict_from_neighborhood(plan, neighborhood):
        sizes.append(len(neighborhood.labels))
        return model.predict_from_neighborhood(plan, neighborhood)

    grid = [(replace(plan, rule=resolve_rule(rule)), KS) for rule in VOTES]
    split = Split(list(range(TEST_ROW_COUNT, ROW_COUNT)), list(range(TEST_ROW_COUNT)))
    job = EvaluationJob(predict_from_neighborhood, dataset, grid)
    columns = predict_test_rows(job, split, with_probabilities=True)
    return [result for column in columns for result in column], max(sizes)


@pytest.mark.parametrize("generate_row", GENERATORS)
@pytest.mark.parametrize(
    "estimator, parameters",
    [
        (KNNClassifier, {}),
        (KNNClassifier, {"class_weights": "balanced", "metric": "manhattan"}),
        (KNNClassifier, {"radius": 1.2, "min_share": 0.4}),
        (KNNClassifier, {"ties": "first"}),
        (KNNRegressor, {"normalize": None}),
    ],
)
def test_counted_ties_equal_the_reference(generate_row, estimator, parameters):
    random = Random(0)
    rows = [generate_row(random) for _ in range(ROW_COUNT)]
    labels = random.choices([0.5, 2.0, 70.0], [3, 2, 1], k=ROW_COUNT)
    actual, _ = predict_votes(estimator(**parameters), rows, labels)
    expected, _ = predict_votes(estimator(**parameters, search="heap"), rows, labels)
    assert [label for label, _ in actual] == approx([label for label, _ in expected])
    assert [fractions for _, fractions in actual] == [approx(each) for _, each in expected]


@pytest.mark.parametrize("generate_row", GENERATORS)
def test_tied_rows_are_not_listed_individually(generate_row):
    random = Random(0)
    rows = [generate_row(random) for _ in range(ROW_COUNT)]
    labels = random.choices("abc", k=ROW_COUNT)
    _, counted_size = predict_votes(KNNClassifier(), rows, labels)
    _, listed_size = predict_votes(KNNClassifier(search="heap"), rows, labels)
    assert counted_size < listed_size / 2
