"""`KNNClassifier`, against an independent kNN, scikit-learn and published results."""

import json
import pickle
from random import Random

import oracle
import pytest
from pytest import approx
from support import (
    ROOT,
    RULES,
    SEARCHES,
    fit_line_model,
    for_each_seed,
    generate_basic_case,
    run_python,
)

from pureknn import KNNClassifier
from pureknn.datasets import load_wine
from pureknn.evaluate import cross_validate
from pureknn.model.fitting import FittedModel
from pureknn.tables import read_csv

DIAGONAL = 0.02**0.5  # of a square of 0.1 by 0.1


@pytest.mark.parametrize(
    "query, weights, ties, distances, scores",
    [
        # As in the article. A neighbor at 0.1 weighs 100, and one at DIAGONAL weighs 50.
        ((5.3, 1.6), None, "first", [0.1, *[DIAGONAL] * 2], {"setosa": 200}),
        ((6.1, 4.8), (1, 2), "first", [0.1, 0.1, DIAGONAL], {"virginica": 200, "versicolor": 50}),
        # With every row that ties for third nearest.
        ((5.3, 1.6), None, "keep", [0.1, *[DIAGONAL] * 6], {"setosa": 400}),
        (
            (6.1, 4.8),
            (1, 2),
            "keep",
            [0.1, 0.1, *[DIAGONAL] * 3],
            {"virginica": 250, "versicolor": 100},
        ),
    ],
)
def test_article_worked_examples(iris, query, weights, ties, distances, scores):
    table = iris.select("sepal_length", "petal_length")
    model = KNNClassifier(
        3, rule="inverse_square", normalize=None, feature_weights=weights, ties=ties
    )
    decision = model.fit(table.rows, table.labels).explain(query)
    assert [neighbor.distance for neighbor in decision.neighbors] == approx(distances)
    assert decision.scores == approx(scores)
    assert decision.label == max(scores, key=scores.get)


def test_score_is_accuracy():
    assert fit_line_model("0:a 9:b").score([[1], [2], [7], [8]], "aaab") == 3 / 4


def test_empty_batch_gives_no_predictions():
    model = fit_line_model("0:a 9:b")
    assert model.predict([]) == model.predict_proba([]) == []


def test_class_weights_do_not_change_predict_proba():
    model = fit_line_model("0:a 1:a 2:a 3:b", 3, class_weights="balanced")
    assert (model.predict([[1.9]]), model.predict_proba([[1.9]])) == (["b"], [[2 / 3, 1 / 3]])


@pytest.mark.parametrize("min_share, expected", [("60%", "a"), ("70%", None), (0.7, None)])
def test_min_share_changes_prediction_but_not_probabilities(min_share, expected):
    model = fit_line_model("1:a 2:a 3:b", 3, min_share=min_share)
    assert (model.predict_one([0]), model.predict_proba([[0]])) == (expected, [[2 / 3, 1 / 3]])


def test_default_scaling_improves_accuracy_on_wine():
    wine = load_wine()
    assert cross_validate(KNNClassifier(), wine.rows, wine.labels).accuracy > 0.95
    assert cross_validate(KNNClassifier(normalize=None), wine.rows, wine.labels).accuracy < 0.75


def test_query_batch_does_not_affect_scaling():
    model = KNNClassifier(1, normalize="minmax").fit([(0, 0), (1, 10)], "ab")
    # If the 100 widened the first feature's range, the 2 would decide for "a".
    assert model.predict([(0.9, 2), (100, 5)])[0] == "b"


def test_tied_vote_is_independent_of_hash_seed():
    code = "from pureknn import *; print(KNNClassifier(2).fit([[1], [3]], 'zm').predict_one([0]))"
    assert {run_python("-c", code, env={"PYTHONHASHSEED": seed}).stdout for seed in "123"} == {
        "z\n"
    }


@pytest.mark.parametrize("rule", RULES)
def test_fitted_model_can_be_pickled(iris, rule):
    model = KNNClassifier(rule=rule, feature_weights={"petal_width": 2}).fit(iris.rows, iris.labels)
    restored = pickle.loads(pickle.dumps(model))
    assert restored.predict_proba(iris.rows) == model.predict_proba(iris.rows)


@for_each_seed(50)
def test_probabilities_equal_independent_implementation(seed):
    random = Random(seed)
    parameters, rows, labels, queries = generate_basic_case(random, 30)
    model = KNNClassifier(**parameters, search=random.choice(SEARCHES)).fit(rows, labels)
    reference = oracle.Oracle(rows, labels, **parameters)
    for query in queries:
        expected_neighbors = reference.find_neighbors(query)
        assert sorted(n.index for n in model.neighbors(query)) == sorted(expected_neighbors)
        (probabilities,) = model.predict_proba([query])
        assert probabilities == approx(reference.predict_probabilities(query), abs=1e-7)
        assert min(probabilities) >= 0 and sum(probabilities) == approx(1)
        assert probabilities[model.classes_.index(model.predict_one(query))] == max(probabilities)


@for_each_seed(60)
def test_predictions_are_independent_of_row_and_column_order(seed):
    random = Random(seed)
    parameters, rows, labels, queries = generate_basic_case(random, 40, ["tied"])
    parameters |= {"ties": "keep"}
    named_rows = [dict(enumerate(row)) for row in rows]
    order = random.sample(range(40), 40)
    shuffled_rows = [dict(reversed(named_rows[index].items())) for index in order]
    queries = [dict(enumerate(query)) for query in queries]
    original = KNNClassifier(**parameters).fit(named_rows, labels)
    shuffled = KNNClassifier(**parameters).fit(shuffled_rows, [labels[index] for index in order])
    assert shuffled.predict(queries) == original.predict(queries)
    expected = [approx(row, abs=1e-7) for row in original.predict_proba(queries)]
    assert shuffled.predict_proba(queries) == expected


@pytest.mark.parametrize("rule", ["majority", "inverse"])
def test_probabilities_equal_scikit_learn(rule):
    frozen = json.loads((ROOT / "tests/fixtures/sklearn.json").read_text())
    wine = load_wine()
    model = KNNClassifier(7, rule=rule).fit(wine.rows[::2], wine.labels[::2])
    assert model.predict_proba(wine.rows[1::6]) == [approx(row) for row in frozen[rule]["shares"]]


def test_optdigits_matches_published_accuracy(data):
    train, test = read_csv(data / "optdigits.tra"), read_csv(data / "optdigits.tes")
    published = [98.00, 97.38, 97.83, 97.61, 97.89, 97.77, 97.66, 97.66, 97.72, 97.55, 97.89]
    for k, expected_percent in enumerate(published, 1):
        model = KNNClassifier(k, normalize=None, ties="first").fit(train.rows, train.labels)
        # The published table gives a tied vote to the smallest label.
        y_pred = [model.classes_[row.index(max(row))] for row in model.predict_proba(test.rows)]
        correct_count = sum(a == b for a, b in zip(y_pred, test.labels, strict=True))
        assert round(100 * correct_count / 1797, 2) == expected_percent


def test_ionosphere_matches_published_accuracy(data):
    table = read_csv(data / "ionosphere.csv")
    model = KNNClassifier(1, normalize=None).fit(table.rows[:200], table.labels[:200])
    assert model.score(table.rows[200:], table.labels[200:]) == 139 / 151


def test_sonar_matches_published_accuracy(data):
    table = read_csv(data / "sonar.csv")
    result = cross_validate(KNNClassifier(1, normalize=None), table.rows, table.labels, "loo")
    assert result.accuracy == 172 / 208


def test_duplicate_queries_are_searched_once_and_get_separate_lists(monkeypatch):
    queries, measure = [], FittedModel.measure

    def record_query(fitted, query):
        queries.append(query)
        return measure(fitted, query)

    monkeypatch.setattr(FittedModel, "measure", record_query)
    first, other, duplicate = fit_line_model("0:a 9:b").predict_proba([[1], [8], [1]])
    assert (first, other, duplicate, len(queries)) == ([1, 0], [0, 1], [1, 0], 2)
    assert first is not duplicate


def test_lpc_weights_duplicate_rows_once():
    calls = []

    def record_call(a, b):
        calls.append((a, b))
        return abs(a[0] - b[0])

    KNNClassifier(rule="lpc", metric=record_call).fit([(1,)] * 500, "ab" * 250)
    assert len(calls) == 2 * 500  # one search for each distinct pair of a row and a label
