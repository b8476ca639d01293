"""`read_queries` returns one entry for each input row, and an invalid row affects only itself."""

import csv
import io
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from pureknn import KNNClassifier, KNNError, KNNRegressor
from pureknn.tables import read_csv, read_queries

TRAINING = "id,x,z,y\n#A1,0,9,a\n#A2,9,1,b\n#A3,1,8,a\n#A4,8,0,b\n"


def read_for_model(query_text, training_text=TRAINING):
    table = read_csv(io.StringIO(training_text))
    model = KNNClassifier(1, missing="fill").fit(table.rows, table.labels)
    return read_queries(io.StringIO(query_text), model)


@pytest.mark.parametrize("row", [",,", "#B2,,", "#B2,blue", "#B2", "#B2,1,2,3", "#B2,1.l,2"])
@pytest.mark.parametrize("row_index", range(3))
def test_invalid_query_row_keeps_its_index(row, row_index):
    lines, expected = ["#B1,0,9", "#B3,9,1"], [(0, 9), (9, 1)]
    lines.insert(row_index, row)
    expected.insert(row_index, (None, None))
    queries = read_for_model("id,x,z\n" + "\n".join(lines) + "\n")
    assert (queries.rows, list(queries.errors)) == (expected, [row_index])
    assert list(queries.raw_table.lines) == [2, 3, 4]
    assert queries.raw_table.columns[0][row_index] == row.split(",")[0]


@pytest.mark.parametrize("text", ["0,9\n,\n9,1\n", ",\n0,9\n9,1\n", "B0,,\nB1,0,9\nB2,9,1\n"])
def test_empty_row_is_kept_without_a_header(text):
    queries = read_for_model(text)
    assert (len(queries.rows), len(queries.errors)) == (3, 1)


def test_blank_line_is_a_row_only_inside_a_one_column_file():
    assert read_for_model("x,z\n0,9\n\n9,1\n\n").rows == [(0, 9), (9, 1)]
    assert read_for_model("x\n1\n\n2\n\n", "x,y\n1,a\n2,b\n").rows == [(1,), (None,), (2,)]


def test_file_without_a_valid_row_is_rejected():
    with pytest.raises(KNNError, match="line 2, column 'x': 'red'"):
        read_for_model("x,z\nred,1\nblue,2\n")


def test_invalid_true_label_does_not_cost_the_prediction():
    queries = read_for_model("x,z,y\n0,9,a\n9,1,B\n")
    assert (queries.rows, queries.labels, queries.errors) == ([(0, 9), (9, 1)], ["a", None], {})
    table = read_csv(io.StringIO("x,y\n1,1.5\n2,2.5\n"), regress=True)
    model = KNNRegressor(1).fit(table.rows, table.labels)
    queries = read_queries(io.StringIO("x,y\n1,soon\n2,3\n"), model)
    assert (queries.rows, queries.labels) == ([(1,), (2,)], [None, 3])


def test_short_training_row_that_starts_with_hash_is_rejected():
    with pytest.raises(KNNError, match="line 3"):
        read_csv(io.StringIO(TRAINING.replace("#A2,9,1,b", "#A2,blue")))


@pytest.mark.parametrize("query_text", ["x,z,x,y\n1,2,3,a\n", "z,x,x\n2,1,3\n", "X,X,Z\n1,3,2\n"])
def test_columns_with_one_name_match_in_order(query_text):
    assert read_for_model(query_text, "x,z,x,y\n1,2,3,a\n4,5,6,b\n").rows == [(1, 2, 3)]


@pytest.mark.parametrize("drop", [["mass, kg"], ["mass", "kg"], ["mass", " kg"]])
def test_column_name_may_contain_a_comma(drop):
    table = read_csv(io.StringIO('"mass, kg",x,y\n1,2,a\n3,4,b\n'), drop=drop)
    assert table.columns == ["x"]


def test_overlapping_reads_restore_the_csv_field_size_limit():
    class BlockingFile(io.StringIO):
        def __init__(self):
            super().__init__(TRAINING)
            self.started, self.released = Event(), Event()

        def read(self, size):
            self.started.set()
            self.released.wait(timeout=30)
            return super().read(size)

    original_limit = csv.field_size_limit()
    files, futures = [BlockingFile(), BlockingFile()], []
    with ThreadPoolExecutor(len(files)) as executor:
        for file in files:
            futures.append(executor.submit(read_csv, file))
            file.started.wait(timeout=30)
        for file, future in zip(files, futures, strict=True):  # the first to start ends first
            file.released.set()
            assert len(future.result().rows) == 4
    assert csv.field_size_limit() == original_limit
