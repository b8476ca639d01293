"""Strings that hold numbers, dates or times are rejected; other strings are categories."""

import csv
import io

import pytest

from pureknn import KNNClassifier, KNNError
from pureknn.reduce import condense
from pureknn.storage import load, save
from pureknn.tables import read_csv


def fit_column(cells, **parameters):
    return KNNClassifier(1, **parameters).fit([[cell] for cell in cells], range(len(cells)))


def test_numeric_strings_from_csv_reader_are_rejected():
    rows = list(csv.reader(["1", "9"]))
    with pytest.raises(KNNError, match="column 0 holds numbers as text, such as '1'.*categorical="):
        KNNClassifier(1).fit(rows, "ab")
    assert KNNClassifier(1, categorical=[0]).fit(rows, "ab").predict_one(["9"]) == "b"
    assert KNNClassifier(1, ordered={0: ["1", "9"]}).fit(rows, "ab").predict_one(["9"]) == "b"


@pytest.mark.parametrize(
    "cells, what",
    [
        (["height", " 1.5", "-2e3", ".5"], "numbers"),
        (["", "?", "NA", "7"], "numbers"),
        (["5,3", "1.234,5", "1 234"], "numbers"),
        (["$5", "12%"], "numbers"),
        (["¥100", "¥250"], "numbers"),
        (["R$ 450", "(R$ 20)"], "numbers"),
        (["450kg", "12kg", "7kg"], "numbers"),
        (["3 Jan 2024", "Mar-22"], "dates"),
        (["09:30", "42:45"], "times"),
        (["2024-01-31", "2024-02-01T10:00:00Z"], "dates"),
        (["31.01.2024", "1/2/2024 9:30"], "dates"),
    ],
)
def test_strings_of_numbers_dates_or_times_are_rejected(cells, what):
    with pytest.raises(KNNError, match=f"holds {what} as text"):
        fit_column(cells)


@pytest.mark.parametrize(
    "cells",
    [["10-19", "20-29"], ["A1", "2B"], ["nan", "inf"], ["none", "few", "3"], ["1.2.3"], ["", "?"]],
)
def test_ordinary_strings_are_categories(cells):
    assert fit_column(cells).predict([[cell] for cell in cells]) == list(range(len(cells)))


def test_custom_metric_receives_numeric_strings():
    assert fit_column(["1", "9"], metric=lambda a, b: abs(int(a[0]) - int(b[0]))).predict(
        [["8"]]
    ) == [1]


def test_column_read_as_categorical_is_accepted_by_fit():
    table = read_csv(io.StringIO("zip,kind\n101,a\n900,b\n101,a\n900,b\n"), categorical=["zip"])
    assert KNNClassifier(1).fit(table.rows, table.labels).predict_one(["900"]) == "b"


def test_reduced_model_keeps_column_type_when_saved(tmp_path):
    rows = [[0, "x"]] * 3 + [[1, "7"], [2, "8"]]
    save(condense(KNNClassifier(), rows, "aaabc").model, tmp_path / "model.json")
    assert load(tmp_path / "model.json").predict(rows) == list("aaabc")
