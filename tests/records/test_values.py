"""Valid values, and how a column's type follows from its values and the parameters."""

from decimal import Decimal
from fractions import Fraction

import pytest
from support import fit_line_model

from pureknn import KNNClassifier, KNNError

NAN, INF = float("nan"), float("inf")


def test_fit_accepts_any_numeric_type_and_iterable():
    rows = iter([(Decimal("0.5"), True), iter([Fraction(7, 2), False])])
    model = KNNClassifier(1, normalize=None).fit(rows, iter("ab"))
    assert model.neighbors(range(2)) == [(0, 0.5, "a")]


def test_distance_between_codes_is_zero_or_one():
    model = KNNClassifier(3, categorical=[0]).fit([[1], ["x"], [100.0]], "abc")
    assert [(n.label, n.distance) for n in model.neighbors([100])] == [("c", 0), ("a", 1), ("b", 1)]


def test_ordered_text_is_measured_by_rank():
    rows = [{"size": "low"}, {"size": "high"}, {"size": "mid"}]
    model = KNNClassifier(3, ordered={"size": ["low", "mid", "high"]}, normalize="minmax")
    assert [n.distance for n in model.fit(rows, "abc").neighbors(["low"])] == [0, 0.5, 1]


@pytest.mark.parametrize(
    "rows, message",
    [
        ([[1, 2], [3, NAN]], 'row 1, column 1.*missing="fill"'),
        ([[None, 2], [3, 4]], 'row 0, column 0.*missing="fill"'),
        ([[1], [INF]], "row 1, column 0.*infinite"),
        ([[3e200], [1e200]], "row 0, column 0.*1e100"),
        ([[10**5000], [1]], "row 0, column 0.*1e100"),
        ([[3e-200], [1e-200]], "column 0 varies by less than 1e-100"),
        ([[2**53], [2**53 + 1]], "row 1, column 0.*too long"),
        ([[1], ["2"], [3]], "row 1, column 0.*text.*categorical"),
        ([["x"], [2], ["y"]], "row 1, column 0.*not text"),
        ([[1], [b"2"]], "row 1, column 0.*neither"),
    ],
)
def test_invalid_training_value_error_names_row_and_column(rows, message):
    with pytest.raises(KNNError, match=message):
        KNNClassifier(1).fit(rows, "abc"[: len(rows)])


@pytest.mark.parametrize(
    "query, message",
    [
        ([1, "x"], "row 0: column 1.*text"),
        ([1, INF], "column 1.*infinite"),
        ([None, NAN], "every value"),
    ],
)
def test_invalid_query_value_is_rejected(query, message):
    with pytest.raises(KNNError, match=message):
        KNNClassifier(1, missing="fill").fit([[1, 2], [3, 5], [4, 1]], "abc").predict([query])


def test_query_that_would_overflow_is_rejected():
    with pytest.raises(KNNError, match="1e\\+150"):
        fit_line_model("1e-90:a 3e-90:b", normalize="zscore").predict_one([1e90])
