"""Custom metrics and rules: their arguments, and the validation of their results."""

import pytest
from pytest import approx
from support import fit_line_model

from pureknn import KNNClassifier, KNNError
from pureknn.centers import CAP
from pureknn.rule import Rule

NAN, INF = float("nan"), float("inf")


def test_custom_metric_uses_brute_force_search():
    rows = "0:a " * 50 + " ".join(f"{x}:b" for x in range(10, 60))
    assert fit_line_model(rows, metric=lambda a, b: (a[0] - b[0]) ** 2).neighbors([6]) == [
        (50, 16, "b")
    ]


def test_custom_metric_receives_copies_of_the_rows():
    rows = [{1, 2}, {7, 8}]
    model = KNNClassifier(1, metric=lambda a, b: len(a ^ b)).fit(rows, "ab")
    rows[1].clear()
    assert model.neighbors({7, 8, 9}) == [(1, 1, "b")]


def test_custom_metric_receives_scaled_points_if_normalize_is_set():
    model = fit_line_model("10:a 30:b", metric=lambda a, b: abs(a[0] - b[0]), normalize="minmax")
    assert model.neighbors([15]) == [(0, 0.25, "a")]


def test_rule_subclass_and_weight_function_are_used():
    class Farthest(Rule):
        def scores(self, neighborhood):
            return {neighborhood.labels[-1]: 1}

    assert fit_line_model("1:a 2:a 3:b", 3, rule=Farthest()).predict_one([0]) == "b"
    assert fit_line_model("1:a 2:a 4:b", 3, rule=lambda distances: distances).explain(
        [0]
    ).scores == {
        "a": 3,
        "b": 4,
    }


def test_custom_row_weights_move_the_centroids():
    class AgreementWeighted(CAP):
        def weigh_row(self, label, find_nearby_labels):
            return 3 if find_nearby_labels(2) == [label, label] else 1

    # The row at 2 is nearest to a b, and the one at 6 to an a: (1 * 2 + 3 * 6) / 4 = 5.
    model = fit_line_model("1:b 2:a 6:a", 2, rule=AgreementWeighted())
    assert model.explain([0]).scores == approx({"a": 1 / 5**2, "b": 1})


@pytest.mark.parametrize("scores", [{"b": 1}, {"a": 1, "z": 2}, [1]])
def test_score_for_a_label_outside_the_neighborhood_is_rejected(scores):
    class ConstantScores(Rule):
        def scores(self, neighborhood):
            return scores

    with pytest.raises(KNNError, match="neighbors' labels"):
        fit_line_model("1:a 5:b", rule=ConstantScores()).predict_one([0])


def test_negative_row_weight_is_rejected():
    class Negative(CAP):
        def weigh_row(self, label, find_nearby_labels):
            return -1

    with pytest.raises(KNNError, match="must be a number"):
        fit_line_model("1:a 5:b", rule=Negative()).predict_one([0])


@pytest.mark.parametrize("invalid", [NAN, -1, INF, None, "1"])
def test_invalid_distance_weight_or_score_is_rejected(invalid):
    class InvalidScores(Rule):
        def scores(self, neighborhood):
            return {"a": invalid}

    for parameters in (
        {"metric": lambda a, b: invalid},
        {"rule": lambda distances: [invalid]},
        {"rule": InvalidScores()},
    ):
        with pytest.raises(KNNError, match="must be a number"):
            fit_line_model("1:a 5:b", **parameters).predict_one([0])


@pytest.mark.parametrize(
    "rule, message",
    [
        (lambda d: 1 / d, "list of distances"),
        (lambda distances: 1, "per distance"),
        (lambda distances: [0], "above 0"),
    ],
)
def test_weight_function_with_wrong_signature_is_rejected(rule, message):
    with pytest.raises(KNNError, match=message):
        fit_line_model("1:a 5:b", rule=rule).predict_one([0])
