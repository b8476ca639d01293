"""Random combinations of the parameters, through every interface, against the oracle."""

from functools import partial
from random import Random

import pytest
from oracle import Oracle
from pytest import approx
from support import COUNTING_RULES, RULES, SEARCHES, for_each_seed, generate_case

from pureknn import KNNClassifier, KNNError, KNNRegressor, Neighbors
from pureknn.evaluate import cross_validate, make_folds, sweep
from pureknn.storage import load, save


class Case:
    """A random training set and parameters. Every fourth is a regression."""

    def __init__(self, seed, count, **changes):
        self.random, self.regress = Random(seed), seed % 4 == 3
        parameters, self.rows, self.labels, self.queries = generate_case(
            self.random, count, self.regress
        )
        self.parameters = parameters | {"search": self.random.choice(SEARCHES)} | changes
        if seed % 8 == 7:
            self.parameters["rule"] = self.random.choice(["local_linear", "local_linear(3)"])
        print(self.parameters)  # pytest shows this on a failure

    def drop_incomplete_rows_unless_imputed(self):
        if self.parameters["missing"] == "error":
            complete = [pair for pair in zip(self.rows, self.labels) if None not in pair[0]]
            self.rows, self.labels = zip(*complete)
            self.queries = [query for query in self.queries if None not in query]

    def build_model(self):
        return (KNNRegressor if self.regress else KNNClassifier)(**self.parameters)

    def build_oracle(self, indices=None, **changes):
        indices = indices or range(len(self.rows))
        rows, labels = [self.rows[i] for i in indices], [self.labels[i] for i in indices]
        parameters = self.parameters | changes
        if parameters["feature_weights"] == "learn":  # the learning has its own tests
            learned = self.build_model().fit(rows, labels).fitted.feature_weights
            parameters["feature_weights"] = dict(enumerate(learned))
        return Oracle(rows, labels, self.regress, **parameters)

    def predict_held_out(self, folds, **changes):
        predictions = {}
        for train, test in folds:
            oracle = self.build_oracle(train, **changes)
            predictions |= {i: oracle.predict(self.rows[i]) for i in test}
        return [predictions[i] for i in sorted(predictions)]

    def assert_evaluation_matches(self, folds, explicit_folds):
        expected = self.predict_held_out(explicit_folds)
        evaluate = partial(cross_validate, self.build_model(), self.rows, self.labels, folds)
        if self.regress and set(expected) == {None}:
            with pytest.raises(KNNError, match="radius"):
                evaluate()
        else:
            assert evaluate().predictions == approx(expected)

    def assert_model_matches(self, model, oracle):
        assert model.predict(self.queries) == approx([oracle.predict(x) for x in self.queries])
        for query in self.queries:
            expected_neighbors = oracle.find_neighbors(query)
            assert index_distances(model.neighbors(query)) == approx(expected_neighbors)
            if not self.regress:
                expected = oracle.predict_probabilities(query)
                assert model.predict_proba([query]) == [approx(expected, abs=1e-7)]


def index_distances(neighbors):
    assert neighbors == sorted(neighbors, key=lambda n: (n.distance, n.index))
    return {n.index: n.distance for n in neighbors}


def list_leave_one_out_folds(count):
    return [([j for j in range(count) if j != i], [i]) for i in range(count)]


def test_cases_cover_every_parameter_and_abstention():
    cases = [Case(seed, 20) for seed in range(60)]
    seen = {str(value) for case in cases for value in case.parameters.values()}
    assert seen >= {*RULES, "local_linear", "mahalanobis", "balanced", "90%"}
    assert any(case.parameters["k"] is None for case in cases)
    abstentions = [case.build_oracle().predict(case.queries[0]) is None for case in cases]
    assert 10 < sum(abstentions) < 40


@for_each_seed(60)
def test_predict_and_explain_match_oracle(seed):
    case = Case(seed, 25)
    model = case.build_model().fit(case.rows, case.labels)
    case.assert_model_matches(model, case.build_oracle())
    for query in case.queries[:3]:
        decision, prediction = model.explain(query), model.predict_one(query)
        assert (decision.label, decision.neighbors) == (prediction, model.neighbors(query))
        text = f"{prediction:.6g}" if isinstance(prediction, float) else prediction or ""
        assert f"Prediction: {text}" in str(decision)


@for_each_seed(24)
def test_loaded_model_predicts_identically(seed, tmp_path):
    case = Case(1000 + seed, 20)
    model = case.build_model().fit(case.rows, case.labels)
    save(model, tmp_path / "model.json")
    loaded = load(tmp_path / "model.json")
    for query in case.queries:
        assert str(loaded.explain(query)) == str(model.explain(query))
        assert loaded.neighbors(query) == model.neighbors(query)


@for_each_seed(24)
def test_adding_rows_equals_a_fresh_fit(seed, tmp_path):
    # Half of the cases have nothing to refit, unless another parameter asks for it.
    case = Case(2000 + seed, 30, **{"normalize": None, "missing": "error"} if seed % 8 < 4 else {})
    case.drop_incomplete_rows_unless_imputed()
    model = case.build_model().fit(case.rows[:18], case.labels[:18])
    model.add(case.rows[18:19], case.labels[18:19])
    case.assert_model_matches(model, case.build_oracle(range(19)))
    model.add(case.rows[19:21], case.labels[19:21])
    model.add(case.rows[21:], case.labels[21:])
    if seed % 3 == 0:
        save(model, tmp_path / "model.json")
        model = load(tmp_path / "model.json")
    case.assert_model_matches(model, case.build_oracle())


@for_each_seed(4)
def test_appended_index_equals_reference_search(seed):
    case = Case(8000 + seed, 330, **{"normalize": None, "missing": "error"} if seed % 2 else {})
    if case.parameters["rule"] == "lpc" or isinstance(case.parameters.get("radius"), str):
        case.parameters |= {
            "rule": "inverse",
            "radius": 1,
        }  # or the reference search takes n^2 steps
    case.drop_incomplete_rows_unless_imputed()
    model = case.build_model().fit(case.rows[:100], case.labels[:100])
    for start in range(100, 330, 23):
        model.add(case.rows[start : start + 23], case.labels[start : start + 23])
        model.predict(case.queries[:1])
    case.parameters["search"] = "heap"
    reference = case.build_model().fit(case.rows, case.labels)
    assert model.predict(case.queries) == approx(reference.predict(case.queries))
    for query in case.queries:
        assert index_distances(model.neighbors(query)) == approx(
            index_distances(reference.neighbors(query))
        )


@for_each_seed(24)
def test_leave_one_out_matches_oracle(seed):
    case = Case(3000 + seed, 18)
    case.assert_evaluation_matches("loo", list_leave_one_out_folds(18))


@for_each_seed(12)
def test_cross_validation_matches_oracle(seed):
    case = Case(4000 + seed, 30)
    folds = make_folds(["any"] * 30, 3, seed)
    case.assert_evaluation_matches(folds, folds)


@for_each_seed(12)
def test_sweep_matches_oracle(seed):
    case, ks = Case(5000 + 4 * seed, 24), [1, 2, 4, 9]
    folds = make_folds(case.labels, 2, seed)
    choices = COUNTING_RULES if "class_weights" in case.parameters else RULES
    rules = case.random.sample(choices, 3)
    result = sweep(case.build_model(), case.rows, case.labels, ks, rules, folds)
    for rule in rules:
        for k in ks:
            predictions = case.predict_held_out(folds, rule=rule, k=k)
            correct_count = sum(
                prediction == label for prediction, label in zip(predictions, case.labels)
            )
            assert result.accuracies[rule][k] == correct_count / 24, (rule, k)


@for_each_seed(4)
def test_learned_weights_are_used_saved_and_learned_again_in_each_fold(seed, tmp_path):
    metric = ["euclidean", "manhattan", "minkowski(3)"][seed % 3]
    case = Case(6000 + seed, 20, metric=metric, feature_weights="learn")
    model = case.build_model().fit(case.rows[:18], case.labels[:18])
    save(model, tmp_path / "model.json")
    case.assert_model_matches(load(tmp_path / "model.json"), case.build_oracle(range(18)))
    for growing_model in (model, load(tmp_path / "model.json")):
        growing_model.add(case.rows[18:], case.labels[18:])
        case.assert_model_matches(growing_model, case.build_oracle())
    folds = make_folds(["any"] * 20, 2, seed)
    case.assert_evaluation_matches(folds, folds)


@for_each_seed(16)
def test_neighbors_match_oracle(seed):
    case = Case(7000 + seed, 20)
    names = ["metric", "normalize", "feature_weights", "ties", "missing", "search"]
    parameters = {name: case.parameters[name] for name in names}
    k, radius = case.parameters["k"] or 4, case.random.choice([0, 0.1, 0.2, 1, 2.5])
    search = Neighbors(**parameters).fit(case.rows)
    by_count, by_radius = (
        Oracle(case.rows, **parameters, **x) for x in ({"k": k}, {"radius": radius})
    )
    for query in [*case.queries, case.rows[0]]:
        assert index_distances(search.nearest(query, k)) == approx(by_count.find_neighbors(query))
        assert index_distances(search.within(query, radius)) == approx(
            by_radius.find_neighbors(query)
        )
    expected = [
        approx(by_count.find_neighbors(row, excluded_index=i)) for i, row in enumerate(case.rows)
    ]
    assert list(map(index_distances, search.graph(k))) == expected
