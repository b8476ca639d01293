"""The forms that rows can take, and how a query is matched to the columns."""

from collections import namedtuple
from contextlib import closing

import pytest

from pureknn import KNNClassifier, KNNError
from pureknn.records import Rows


def test_dict_rows_match_by_name():
    model = KNNClassifier(1).fit([{"h": 0, "w": 9}, {"w": 0, "h": 9}], "ab")
    assert model.predict([{"w": 9, "h": 0}, {"w": 0, "h": 9}]) == ["a", "b"]
    for query in ({"w": 9}, {"w": 9, "H": 0}):
        with pytest.raises(KNNError, match="'h' is absent"):
            model.predict_one(query)


@pytest.mark.parametrize("metric", ["euclidean", lambda a, b: abs(a[0] - b[0])])
def test_named_query_values_are_reordered_and_extras_ignored(metric):
    model = KNNClassifier(1, metric=metric).fit(Rows([(0, 9), (9, 0)], "hw"), "ab")
    assert model.predict(Rows([("Ann", 9, 0), ("Bo", 0, 9)], ["name", "w", "h"])) == ["a", "b"]
    assert model.predict_one({"name": "Ann", "w": 9, "h": 0}) == "a"
    assert model.predict_one(namedtuple("Person", "w h")(9, 0)) == "a"
    assert model.predict_one(namedtuple("Point", "x y")(9, 0)) == "b"  # other names: by position
    with pytest.raises(KNNError, match="'h' is absent"):
        model.predict(Rows([(9, 0)], "wH"))


@pytest.mark.parametrize(
    "training_names, query_names, expected",
    [
        ("hw", [0, 1], "a"),  # one side has no names: by position
        ([0, 1], "wh", "a"),
        ([1, 2], [0, 1], "a"),
        ([0, 1], [1, 0], "b"),  # the same numbers in another order are names
        ([1, 0], [0, 1], "b"),
    ],
)
def test_integer_column_names_match_by_name_or_position(training_names, query_names, expected):
    model = KNNClassifier(1).fit(Rows([(0, 9), (9, 0)], training_names), "ab")
    assert model.predict(Rows([(0, 9)], query_names)) == [expected]


def test_extra_column_is_rejected_without_names():
    with pytest.raises(KNNError, match="expected 2 values"):
        KNNClassifier(1).fit([(0, 9), (9, 0)], "ab").predict(Rows([(7, 0, 9)], [0, 1, 2]))


def test_fit_copies_its_inputs():
    rows, labels, weights = [[0], [9]], ["a", "b"], [1]
    model = KNNClassifier(1, feature_weights=weights).fit(rows, labels)
    rows[0][0], labels[0], weights[0] = 99, "z", 0
    assert model.predict([[1], [8]]) == ["a", "b"]


@pytest.mark.parametrize(
    "rows, labels, message",
    [
        ([[1, 2], [3]], "ab", "row 1: expected 2 values"),
        ([{"a": 1}, {"b": 1}], "ab", "row 1: the keys"),
        ([{"a": 1}, {"a": 2, "b": 1}], "ab", "row 1: the first row lacks the key 'b'"),
        (Rows([[1, 2]], "aa"), "a", "the same name"),
        ([1, 2], "ab", "row 0: 1 is not a row"),
        ([[], []], "ab", "no columns"),
        ([], [], "no rows"),
        ("iris.csv", "ab", "read_csv"),
    ],
)
def test_invalid_training_rows_are_rejected(rows, labels, message):
    with pytest.raises(KNNError, match=message):
        KNNClassifier(1).fit(rows, labels)


@pytest.mark.parametrize(
    "batch, message",
    [
        ([[1, 2], [1]], "row 1: expected 2 values"),
        ([1, 2], "predict_one"),
        ({"a": 1}, "predict_one"),
        (["ab"], "not a row"),
    ],
)
def test_invalid_query_batch_is_rejected(batch, message):
    with pytest.raises(KNNError, match=message):
        KNNClassifier(1, missing="fill").fit([[1, 2], [3, 5], [4, 1]], "abc").predict(batch)


def test_named_tuples_match_by_field_name():
    Training, Query = namedtuple("Training", "h w"), namedtuple("Query", "w h")
    model = KNNClassifier(1).fit([Training(0, 9), Training(9, 0)], "ab")
    assert model.predict([Query(w=9, h=0), {"w": 0, "h": 9}, (0, 9)]) == ["a", "b", "a"]
    with pytest.raises(KNNError, match="'h' is absent"):
        model.predict_one(namedtuple("Misspelled", "w H")(9, 0))


def test_sqlite_rows_match_by_column_name():
    sqlite3 = pytest.importorskip("sqlite3")
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.row_factory = sqlite3.Row
        rows = connection.execute("select 0 as h, 9 as w union select 9, 0").fetchall()
        queries = connection.execute("select 9 as w, 0 as h").fetchall()
    assert KNNClassifier(1).fit(rows, "ab").predict(queries) == ["a"]
