"""The formulas that `explain` prints evaluate to the results printed beside them."""

import re
from math import asin, cos, exp, radians, sin, sqrt

import pytest
from pytest import approx
from support import VOTES, fit_line_model

from pureknn import KNNClassifier, KNNRegressor

SYMBOLS = {
    "sqrt": sqrt,
    "exp": exp,
    "asin": asin,
    "cos": lambda degrees: cos(radians(degrees)),
    "hav": lambda degrees: sin(radians(degrees) / 2) ** 2,
    "R": 6371.0088,
}


def evaluate_formula(formula):
    expression = re.sub(r"\|([^|]+)\|", r"abs(\1)", formula).replace("^", "**")
    return eval(expression.replace("-2(", "-2*("), dict(SYMBOLS))


def test_dudani_formula_subtracts_each_distance_from_the_largest():
    text = str(fit_line_model("1:a 2:a 5:b", 3, rule="dudani").explain([0]))
    assert "a: (5 - 1)/4 + (5 - 2)/4 = 1.75" in text


def test_gaussian_formula_divides_each_distance_by_the_largest():
    assert "a: exp(-2(1/4)^2) = 0.8825" in str(
        fit_line_model("1:a 4:b", 2, rule="gaussian").explain([0])
    )


@pytest.mark.parametrize("rule", VOTES)
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "minkowski(3)"])
def test_distance_and_score_formulas_evaluate_to_their_results(rule, metric):
    model = KNNClassifier(4, rule=rule, metric=metric, normalize=None, feature_weights=[1, 2])
    model.fit([(1, -2), (2, 3), (-4, 1), (6, 5)], "abab")
    equations = re.findall(r"(?m)^ *(?:row \d|[ab]): (.+) = (\S+)$", str(model.explain((0.5, 0))))
    assert len(equations) == 4 + 2  # the distances, and the classes
    for formula, result in equations:
        assert evaluate_formula(formula) == approx(float(result), rel=5e-3)


def test_haversine_formula_evaluates_to_its_result():
    rows = [(51.5074, -0.1278), (51.5081, -0.0759), (-33.8688, 151.2093)]
    model = KNNClassifier(3, metric="haversine").fit(rows, "aab")
    equations = re.findall(r"row \d: (.+) = (\S+)", str(model.explain((51.5007, -0.1246))))
    assert len(equations) == 3
    for formula, result in equations:
        assert evaluate_formula(formula) == approx(float(result), rel=5e-4)


def test_class_weights_multiply_scores_but_not_probabilities():
    decision = fit_line_model("0:a 1:a 2:a 3:b", 3, class_weights="balanced").explain([1.9])
    assert decision.shares == approx({"a": 0.4, "b": 0.6})
    assert decision.probabilities == approx({"a": 2 / 3, "b": 1 / 3})
    text = str(decision)
    assert "b: 1 = 1, x class weight 2 = 2" in text
    assert "a: 1 + 1 = 2, x class weight 0.6667 = 1.333" in text
    assert "b: 1 / 3 = 0.3333\n  a: 2 / 3 = 0.6667" in text


def test_local_linear_shows_mean_centroid_and_slope():
    model = KNNRegressor(3, rule="local_linear", normalize=None)
    text = str(model.fit([[0], [1], [2], [3]], [0, 10, 20, 30]).explain([3.5]))
    assert re.search(r"centroid.*\(2\.51\)\n +slopes.*0\.1: \(9\.091\)", text)
    assert "= 25.0982 + (3.5 - 2.51) * 9.091 = 34.0998" in text
    assert text.endswith("Prediction: 34.0998")


def test_local_linear_formula_with_a_categorical_feature_evaluates_to_its_result():
    rows = [[1, "red"], [2, "blue"], [4, "red"], [5, "blue"]]
    model = KNNRegressor(4, rule="local_linear(0.3)").fit(rows, [10, 35, 40, 65])
    [(formula, result)] = re.findall(r"(?m)^ += (.+) = (\S+)$", str(model.explain([3, "blue"])))
    assert evaluate_formula(formula) == approx(float(result), rel=1e-3)


def test_categorical_centroid_shows_its_most_frequent_categories():
    rows = [[color] for color in ["red"] * 5 + ["blue"] * 3 + ["green"] * 2]
    model = KNNClassifier(10, rule="local_center").fit(rows, "a" * 10)
    assert "centroid (50% red + 30% blue + ...), D = 0.7" in str(model.explain(["blue"]))
