"""The scikit-learn adapters, inside scikit-learn's own tools."""

import pickle

import pytest
from pytest import approx

from pureknn import KNNClassifier, KNNError
from pureknn.datasets import load_breast_cancer
from pureknn.evaluate import cross_validate, make_folds, sweep
from pureknn.interop import SklearnClassifier, SklearnRegressor


@pytest.fixture
def model_selection():
    return pytest.importorskip("sklearn.model_selection")


@pytest.fixture
def cancer(model_selection):
    import numpy

    table = load_breast_cancer()
    return numpy.array(table.rows), numpy.array([int(y == "benign") for y in table.labels])


def build_scaled_pipeline(estimator):
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    return make_pipeline(StandardScaler(), estimator)


def test_clone_keeps_parameters(model_selection):
    from sklearn.base import clone, is_classifier, is_regressor

    model = SklearnClassifier(3, rule="cap", feature_weights=[1, 2])
    assert clone(model).get_params() == model.get_parameters()
    assert is_classifier(model) and is_regressor(SklearnRegressor())


@pytest.mark.parametrize("scoring", [None, "roc_auc", "f1"])
def test_scores_equal_scikit_learn(model_selection, cancer, scoring):
    from sklearn.neighbors import KNeighborsClassifier

    actual, expected = (
        model_selection.cross_val_score(
            build_scaled_pipeline(model), *cancer, scoring=scoring, error_score="raise"
        )
        for model in (SklearnClassifier(normalize=None), KNeighborsClassifier())
    )
    assert actual == approx(expected)


def test_regression_scores_equal_scikit_learn(model_selection, cancer):
    from sklearn.neighbors import KNeighborsRegressor

    data = cancer[0][:, 1:], cancer[0][:, 0]
    expected = model_selection.cross_val_score(
        build_scaled_pipeline(KNeighborsRegressor(weights="distance")), *data
    )
    assert model_selection.cross_val_score(SklearnRegressor(rule="inverse"), *data) == approx(
        expected
    )


def test_grid_search_agrees_with_sweep(model_selection, iris):
    import numpy

    search = model_selection.GridSearchCV(
        SklearnClassifier(), {"k": numpy.arange(1, 6)}, cv=make_folds(iris.labels)
    )
    search.fit(iris.rows, iris.labels)
    expected = sweep(KNNClassifier(), iris.rows, iris.labels, range(1, 6)).accuracies["majority"]
    assert search.cv_results_["mean_test_score"] == approx(list(expected.values()))
    assert search.predict(iris.rows[:1]).tolist() == ["setosa"]


# docs/scikit-learn.md gives the reasons.
EXPECTED_FAILURES = {
    SklearnClassifier: {"check_fit2d_1sample", "check_classifiers_train"},
    SklearnRegressor: {"check_fit2d_1sample"},
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator_class", EXPECTED_FAILURES)
def test_estimator_passes_scikit_learn_checks(model_selection, estimator_class):
    from sklearn.utils.estimator_checks import check_classifiers_train, check_estimator

    results = check_estimator(estimator_class(), on_fail=None, on_skip=None)
    assert len(results) > 45
    assert {r["check_name"] for r in results if r["status"] == "failed"} == EXPECTED_FAILURES[
        estimator_class
    ]
    check_classifiers_train("SklearnClassifier", SklearnClassifier(rule="inverse"))  # no tied votes


def test_pipeline_with_sparse_output_step(model_selection):
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder

    pipeline = make_pipeline(OneHotEncoder(), SklearnClassifier(1))
    pipeline.fit([["red", "S"], ["blue", "L"]], ["a", "b"])
    assert pipeline.predict([["blue", "L"], ["red", "S"]]).tolist() == ["b", "a"]


def test_argument_and_feature_names_follow_scikit_learn(model_selection):
    rows = pytest.importorskip("pandas").DataFrame({"h": [0, 9], "w": [9, 0]})
    model = SklearnClassifier(1).fit(X=rows, y=["a", "b"])
    assert (model.n_features_in_, model.feature_names_in_.tolist()) == (2, ["h", "w"])
    assert model.predict(X=rows).tolist() == ["a", "b"]
    assert model.predict_proba(X=rows).tolist() == [[1, 0], [0, 1]]
    assert model.score(X=rows, y=["a", "a"]) == 0.5
    assert not hasattr(model.fit(rows.to_numpy(), ["a", "b"]), "feature_names_in_")


def test_unfitted_error_is_both_knn_error_and_not_fitted_error(model_selection):
    from sklearn.exceptions import NotFittedError

    with pytest.raises(KNNError) as error:
        SklearnRegressor().predict([[1]])
    assert isinstance(error.value, NotFittedError)
    assert isinstance(pickle.loads(pickle.dumps(error.value)), NotFittedError)  # under n_jobs
    assert not hasattr(SklearnClassifier(), "classes_")


def test_metadata_routing_gives_the_same_score(model_selection, cancer):
    import sklearn

    groups, folds = [n % 7 for n in range(len(cancer[1]))], model_selection.GroupKFold(2)
    search = model_selection.GridSearchCV(
        build_scaled_pipeline(SklearnClassifier()),
        {"sklearnclassifier__k": [1, 5]},
        cv=folds,
        error_score="raise",
    )
    expected = search.fit(*cancer, groups=groups).score(*cancer)
    with sklearn.config_context(enable_metadata_routing=True):
        assert search.fit(*cancer, groups=groups).score(*cancer) == expected


def test_abstention_is_none_in_the_array(model_selection):
    parameters = {"k": 1, "radius": 2, "normalize": None}
    for model, labels in [
        (SklearnClassifier(**parameters), ["a", "b"]),
        (SklearnClassifier(**parameters), [5, 7]),
        (SklearnRegressor(**parameters), [0.5, 7.5]),
    ]:
        assert model.fit([[0], [9]], labels).predict([[1], [5]]).tolist() == [labels[0], None]
        assert model.predict([[1]]).dtype != object


def test_grid_search_over_radius_class_weights_and_metric_learning(model_selection, iris):
    grid = [
        {"k": [None], "radius": ["95%"], "min_share": [0.6]},
        {"rule": ["gaussian"], "class_weights": ["balanced"], "metric": ["mahalanobis"]},
        {"feature_weights": ["learn"]},
    ]
    folds = make_folds(iris.labels, 2)
    search = model_selection.GridSearchCV(SklearnClassifier(), grid, cv=folds, error_score="raise")
    cv_results = search.fit(iris.rows, iris.labels).cv_results_
    for parameters, score in zip(cv_results["params"], cv_results["mean_test_score"]):
        result = cross_validate(KNNClassifier(**parameters), iris.rows, iris.labels, folds)
        assert score == approx(result.accuracy)
