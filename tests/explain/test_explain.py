from random import Random

import pytest
from support import METRICS, RULES, fit_line_model, generate_basic_case, generate_table

from pureknn import KNNClassifier, KNNRegressor


def test_demo_reproduces_the_articles_arithmetic(cli):
    text, _ = cli("demo")
    assert "sqrt((6.1 - 6.1)^2 + 2*(4.8 - 4.7)^2) = 0.1414" in text
    assert "virginica: 1/0.1^2 + 1/0.1^2 = 200" in text
    assert "Prediction: setosa" in text and "Prediction: virginica" in text
    assert "tie at the distance of neighbor 3" in text


def test_explanation_shows_scaling():
    assert "(15 - 10) / 20    0.25" in str(
        fit_line_model("10:a 30:b", normalize="minmax").explain([15])
    )


def test_ldknn_explanation_shows_count_centroid_and_variance():
    text = str(fit_line_model("1:a 3:a -1:b -7:b", 4, rule="ldknn").explain([0]))
    assert "b: count N = 2, centroid (-4), variance s^2 = 9, D = 4" in text
    assert "2 * 9 / 4^2 = 1.125" in text


def test_regression_explanation_shows_weighted_mean():
    model = KNNRegressor(2, rule="inverse", normalize=None).fit([[1], [4]], [10, 60])
    assert "(1/1 * 10 + 1/4 * 60)\n  / (1/1 + 1/4) = 20" in str(model.explain([0]))


def test_nearly_equal_numbers_are_shown_with_distinguishing_digits():
    assert "(1700000009.5 - 1700000009.25)" in str(
        fit_line_model("1700000009.25:a 0:b").explain([1700000009.5])
    )


@pytest.mark.parametrize("rule", RULES)
def test_explanation_is_short_with_60_features_and_500_ties(rule):
    rows, _ = generate_table(Random(0), 2, 60)
    model = KNNClassifier(rule=rule).fit([rows[0]] * 500 + [rows[1]], [n % 40 for n in range(501)])
    lines = str(model.explain(rows[0])).splitlines()
    assert len(lines) < 80
    assert max(map(len, lines)) <= 120


@pytest.mark.parametrize("seed", range(3 * len(METRICS) * len(RULES)))
def test_explanation_states_the_prediction_under_random_hyperparameters(seed):
    hyperparameters, rows, labels, queries = generate_basic_case(Random(seed), 15)
    model = KNNClassifier(**hyperparameters).fit(rows, labels)
    assert f"Prediction: {model.predict_one(queries[2])}," in str(model.explain(queries[2]))


def test_explanation_escapes_html_and_control_characters():
    model = KNNClassifier(1).fit([{"<b>": "<i>\x1b[2J"}], ["<script>"])
    decision = model.explain({"<b>": "<u>"})
    html = decision._repr_html_()
    assert "<table>" in html and "&lt;script&gt;" in html
    assert not any(tag in html for tag in ("<script>", "<i>", "<u>"))
    assert "\x1b" not in str(decision)


def test_custom_metric_on_arbitrary_objects_is_shown_as_a_call():
    def length_difference(a, b):
        return abs(len(a) - len(b))

    model = KNNClassifier(1, metric=length_difference).fit(["ox", "giraffe"], "sl")
    assert "length_difference('cat', 'ox') = 1" in str(model.explain("cat"))
