"""Rows above and below a table's data, which must not be taken for data."""

import io

import pytest

from pureknn import KNNClassifier
from pureknn.tables import read_csv, read_queries

ROWS = [(1.5, 9.0, 4.0), (7.0, 2.5, 3.0), (6.0, 8.0, 1.0), (2.0, 3.0, 9.5)] * 3
BODY = "".join(f"{a},{b},{c},{'high' if a > 5 else 'low'}\n" for a, b, c in ROWS)


def read_table(text, *args, **options):
    return read_csv(io.StringIO(text), *args, **options)


@pytest.mark.parametrize("names", ["2022,2021,2020", "2020,2015,2000", "400.5,401.0,401.5"])
def test_monotonic_numbers_are_column_names(names):
    table = read_table(f"{names},group\n{BODY}")
    assert (table.columns, table.rows) == (names.split(","), ROWS)


def test_first_row_with_singleton_class_is_data():
    assert read_table(f"9,4,2,odd\n{BODY}").rows == [(9, 4, 2), *ROWS]


def test_query_columns_named_by_years_match_by_name():
    table = read_table(f"2022,2021,2020,group\n{BODY}")
    model = KNNClassifier().fit(table.rows, table.labels)
    assert read_queries(io.StringIO("2020,2021,2022\n1,2,3\n"), model).rows == [(3, 2, 1)]


def test_unit_row_with_one_unit_is_skipped():
    assert read_table(f"a,b,c,group\n,kg,,\n{BODY}").rows == ROWS


@pytest.mark.parametrize(
    "below",
    [",Total,18,", ",Total,18,\n,Average,6,", "Total,,18,\nSource: head office,,,"],
)
def test_total_rows_and_following_notes_are_skipped(below):
    table = read_table(f"who,where,x,y\nAl,north,5,a\nBo,south,6,b\nAl,north,7,a\n{below}\n", "y")
    assert [row[-1] for row in table.rows] == [5, 6, 7] and list(table.lines) == [2, 3, 4]


def test_row_with_category_average_is_kept():
    assert (
        len(read_table("size,x,y\nbig,5,1\nsmall,6,0\nbig,7,1\nAverage,4,0\nbig,2,1\n", "y").rows)
        == 5
    )


def test_row_with_new_category_and_increasing_numbers_is_not_a_unit_row():
    table = read_table(f"a,b,c,group\n10,20,30,odd\n{BODY}")
    assert table.rows == [(10, 20, 30), *ROWS]


def test_second_header_row_of_years_is_skipped():
    assert read_table(f"a,b,c,group\n2020,2021,2022,kind\n{BODY * 2}").rows == ROWS * 2


def test_query_is_not_mistaken_for_total_header_or_unit_row():
    table = read_table("state,a,b,c,y\n" + "Average,1,2,3,p\nGood,4,6,5,q\n" * 3)
    model = KNNClassifier(missing="fill").fit(table.rows, table.labels)

    def rows(text, **options):
        return read_queries(io.StringIO(text), model, **options).rows

    assert len(rows("state,a,b,c\n" + "Good,3,2,2\n" * 3 + "Average,1,1,1\n")) == 4
    assert rows("New,10,20,30\n") == [("New", 10, 20, 30)]
    assert len(rows("state,a,b,c\nNew,-,,\n" + "Good,3,2,2\n" * 3, missing_values=["-"])) == 4


@pytest.mark.parametrize(
    "header_rows",
    ["c,c,c,d\n,,,class", "continuous,continuous,time,discrete\n,meta,,class"]
    + ["(1),(2),(3),(4)"],
)
def test_annotation_rows_below_the_header_are_skipped(header_rows):
    table = read_table(f"len,wid,age,kind\n{header_rows}\n{BODY}")
    assert (table.columns, table.rows) == (["len", "wid", "age"], ROWS)


def test_header_with_years_is_detected_above_few_rows():
    body = "".join(f"{region},{n},{n + 3},{'ab'[n % 2]}\n" for n, region in enumerate("NSEWNSEW"))
    table = read_table(f"region,2020,2021,kind\n{body}")
    assert (table.columns, table.label) == (["region", "2020", "2021"], "kind")


@pytest.mark.parametrize(
    "last_row, is_total",
    [
        ("5,2,7,average", False),
        ("4.1,9,9,total", False),
        ("4.13,5.63,4.38,average", True),
        ("49.5,67.5,52.5,Total", True),
    ],
)
def test_last_row_is_a_total_only_if_it_holds_aggregates(last_row, is_total):
    table = read_table(f"a,b,c,group\n{BODY}{last_row}\n")
    assert len(table.rows) == (len(ROWS) if is_total else len(ROWS) + 1)


def test_first_data_row_with_new_category_and_year_is_kept():
    body = "".join(f"{sex},{n},{'ab'[n % 2]}\n" for n, sex in enumerate(["male", "female"] * 3))
    assert len(read_table(f"sex,year,y\nM,1971,c\n{body}").rows) == 7
