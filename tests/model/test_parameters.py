"""The constructors match the parameter table, and `fit` rejects invalid parameters by name."""

import ast
import inspect
import re

import pytest
from support import ROOT, fit_line_model

from pureknn import KNNClassifier, KNNError, KNNRegressor, Neighbors
from pureknn.metrics import minkowski

NAN, INF = float("nan"), float("inf")
ROWS, TEXT = [[1, 2], [3, 5], [4, 1]], [[1, "x"], [2, "y"], [3, "x"]]


@pytest.mark.parametrize(
    "parameters, rows, message",
    [
        *[({"k": k}, ROWS, "k must be an integer") for k in (0, 2.5, True, "3", None)],
        ({"k": 4}, ROWS, "only 3 training rows"),
        ({"rule": "vote"}, ROWS, "unknown rule.*'majority'.*'ldknn'"),
        ({"rule": "lpc(0)"}, ROWS, "LPC's neighbors"),
        ({"metric": "l2"}, ROWS, "unknown metric.*'euclidean'.*'cosine'"),
        ({"metric": minkowski(0.5)}, ROWS, "at least 1"),
        ({"metric": minkowski}, ROWS, "unknown metric"),
        *[
            ({name: "x"}, ROWS, f"{name}=.*got 'x'")
            for name in ("normalize", "ties", "missing", "search")
        ],
        *[
            ({"feature_weights": [1, z]}, ROWS, "feature_weights.*column 1")
            for z in (-1, NAN, INF, "2")
        ],
        ({"feature_weights": [1]}, ROWS, "needs 2 weights"),
        ({"feature_weights": [0, 0]}, ROWS, "all 0"),
        ({"feature_weights": {"age": 2}}, ROWS, "feature_weights.*'age'"),
        *[
            ({"feature_weights": [1, 2], "metric": m}, ROWS, "feature_weights")
            for m in ("chebyshev", "cosine", max)
        ],
        *[
            ({"rule": rule, "metric": max}, TEXT, "column 1 is categorical")
            for rule in ("local_center", "cap", "lpc", "ldknn")
        ],
        ({"metric": "cosine"}, TEXT, "column 1 is categorical"),
        ({"metric": "cosine"}, [[1, 1], [0, 0], [1, 2]], "row 1: all zeros"),
        *[
            ({"metric": max, "search": search}, ROWS, f'search="{search}"')
            for search in ("kdtree", "packed")
        ],
        *[({"radius": r}, ROWS, "radius") for r in (-1, NAN, "0%", "101%", "wide", [1])],
        *[({"min_share": s}, ROWS, "min_share") for s in (-0.1, 1.1, NAN, "half")],
        *[
            ({"class_weights": w}, ROWS, "class_weights")
            for w in ("even", [1], {"a": -1}, {"a": 0})
        ],
        ({"class_weights": {"z": 2}}, ROWS, "names no class"),
        *[
            ({"class_weights": "balanced", "rule": rule}, ROWS, f"class_weights.*'{rule}'")
            for rule in ("local_center", "cap", "lpc")
        ],
        ({"categorical": [5]}, ROWS, "categorical.*5"),
        ({"categorical": [True, False]}, ROWS, "categorical.*True"),
        ({"ordered": {1: ["x"]}}, TEXT, "row 1, column 1: 'y'"),
        ({"ordered": {1: {"x", "y"}}}, TEXT, "ordered"),
        ({"ordered": {1: ["x", "y"]}, "categorical": [1]}, TEXT, "categorical.*ordered"),
        ({"missing": "fill"}, [[1, None]] * 3, "column 1.*missing"),
    ],
)
def test_invalid_parameter_is_rejected(parameters, rows, message):
    with pytest.raises(KNNError, match=message):
        KNNClassifier(**{"k": 1, **parameters}).fit(rows, "abc")


def test_predict_before_fit_raises():
    assert issubclass(KNNError, ValueError)
    with pytest.raises(KNNError, match="not fitted"):
        KNNClassifier().predict([])


def test_failed_fit_leaves_model_unchanged():
    model = fit_line_model("1:a 5:b")
    with pytest.raises(KNNError):
        model.fit([[1], [NAN]], "xy")
    assert model.predict([[0], [6]]) == ["a", "b"]


@pytest.mark.parametrize("estimator", [KNNClassifier, KNNRegressor, Neighbors])
def test_constructor_matches_parameter_table(estimator):
    signature = inspect.signature(estimator).parameters
    expected = [(name, parameter.default) for name, parameter in estimator.parameter_table.items()]
    assert [(name, parameter.default) for name, parameter in signature.items()] == expected
    arguments = {name: object() for name in signature}
    assert estimator(**arguments).get_parameters() == arguments
    documentation = estimator.__doc__.partition("Parameters:")[2]
    assert [name for name in signature if not re.search(rf"\b{name}[:,]", documentation)] == []


def test_api_page_lists_each_parameter_with_its_default():
    page = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    documented = re.findall(r"(?m)^\| `(\w+)` \| [^|]+ \| `([^`]+)` \|", page)
    table = KNNClassifier.parameter_table
    expected = [(name, parameter.default) for name, parameter in table.items()]
    assert [(name, ast.literal_eval(default)) for name, default in documented] == expected
