import io

import pytest

from pureknn import KNNClassifier, KNNError
from pureknn.storage import load, save
from pureknn.tables import read_csv, read_queries

PIMA = "births,glucose,sick\n0,0.0,1\n2,90,0\n0,-999,0\n1,140,1\n"


def read_table(text, *args, **options):
    return read_csv(io.StringIO(text), *args, **options)


def fit_table(table):
    return KNNClassifier(1, missing="fill").fit(table.rows, table.labels)


def test_markers_of_numeric_columns_apply_to_text_columns():
    text = "x,region,y\nNA,NA,a\n2,EU,NA\n3,null,b\n"
    table = read_table(text)
    assert table.rows == [(None, None), (2, "EU"), (3, "null")]
    assert table.labels == ["a", None, "b"]
    assert "in 'region', read 'NA' as missing" in table.notes
    assert read_table(text, missing_values=["region="]).rows[0] == (None, "NA")


def test_na_is_a_category_unless_column_is_numeric():
    assert read_table("x,y\n1,1\n2,NA\n3,0\n").labels == [1, None, 0]
    table = read_table("x,region,y\n1,NA,1\n2,EU,1\n3,EU,0\n")
    assert table.rows[0] == (1, "NA")
    assert table.notes == ["in 'region', kept 'NA' as a value"]


@pytest.mark.parametrize("training_value, expected", [("NA", "NA"), ("US", None)])
def test_query_na_is_a_category_only_if_it_was_in_training(training_value, expected):
    model = fit_table(read_table(f"x,region,y\n1,{training_value},a\n2,EU,b\n3,EU,b\n"))
    assert read_queries(io.StringIO("x,region\n1,NA\n"), model).rows == [(1, expected)]


@pytest.mark.parametrize("markers", [["glucose=0", -999], {"Glucose": [0, -999]}])
def test_missing_values_can_name_one_column(markers):
    table = read_table(PIMA, missing_values=markers)
    assert table.rows == [(0, None), (2, 90), (0, None), (1, 140)]
    assert table.labels == [1, 0, 0, 1]


@pytest.mark.parametrize(
    "labels, marker", [("0 1 0 1", "0"), ("0.0 1 2 1", "0"), ("-1 1 1 1", "-1"), ("no a a a", "no")]
)
def test_marker_that_is_also_a_class_is_rejected(labels, marker):
    text = "x,y\n" + "".join(f"{n + 5},{label}\n" for n, label in enumerate(labels.split()))
    with pytest.raises(KNNError, match=f"also a label in 'y'.*missing_values=\"x={marker}\""):
        read_table(text, missing_values=[marker])
    assert None not in read_table(text, missing_values=[f"x={marker}"]).labels
    assert None not in read_table(text, missing_values=[marker, "y="]).labels
    assert read_table(text, missing_values=[marker, f"y={marker}"]).labels[0] is None


def test_marker_far_from_classes_is_a_missing_label():
    assert read_table("x,y\n1,0\n2,-999\n3,1\n", missing_values=["-999"]).labels == [0, None, 1]


def test_saved_model_keeps_missing_value_markers(tmp_path):
    save(fit_table(read_table(PIMA, missing_values=["glucose=0"])), tmp_path / "m.json")
    queries = read_queries(io.StringIO("glucose,births,sick\n0,0,0\n"), load(tmp_path / "m.json"))
    assert (queries.rows, queries.labels) == ([(0, None)], [0])


@pytest.mark.parametrize("labels", [[0.5, 1.5, 0.5], [n * n for n in range(30)]])
def test_continuous_label_requires_regress_option(labels):
    text = "y,x\n" + "".join(f"{label},{n % 7}\n" for n, label in enumerate(labels))
    with pytest.raises(KNNError, match="'y', a quantity.*regress=True.*regress=False"):
        read_table(text, "y")
    assert read_table(text, "y", regress=True).labels == labels
    assert list(map(str, read_table(text, "y", regress=False).labels)) == list(map(str, labels))


def test_named_label_may_have_many_integer_classes():
    text = "x,person\n" + "".join(f"{n / 7},{n % 40}\n" for n in range(200))
    assert len(set(read_table(text, "person").labels)) == 40


def test_last_column_of_counts_requires_label_option():
    text = "wet,x,hours\n" + "".join(f"{n % 2},{n / 7},{max(0, n - 88)}\n" for n in range(100))
    with pytest.raises(KNNError, match="12 different numbers.*few values are in 'wet'"):
        read_table(text)


def test_single_quotes_around_cells_are_removed():
    table = read_table("'x',who,'y'\n'1.5','a b','-1'\n2,'t Hooft,'1'\n3,O'Hara','1'\n")
    assert (table.columns, table.label, table.labels) == (["x", "who"], "y", [-1, 1, 1])
    assert table.rows == [(1.5, "a b"), (2, "'t Hooft"), (3, "O'Hara'")]


def test_query_matches_training_category_with_single_quotes():
    model = KNNClassifier(1).fit([{"c": "'r'"}, {"c": "'g'"}], ["a", "b"])
    assert read_queries(io.StringIO("c\n'g'\n"), model).rows == [("'g'",)]


def test_spreadsheet_error_value_is_a_missing_label():
    assert read_table("x,y\n1,a\n2,#N/A\n3,b\n").labels == ["a", None, "b"]


def test_indicator_label_is_rejected_when_blanks_are_skipped():
    with pytest.raises(KNNError, match="only 'x' and blanks.*write a word"):
        read_table("a,left\n1,x\n2,\n3,x\n4,\n", "left", skip_unlabeled=True)


def test_true_labels_match_zero_padded_classes():
    model = fit_table(read_table("x,y\n1.5,01\n2.5,02\n"))
    assert read_queries(io.StringIO("x,y\n1,1\n2,2\n3,3\n"), model).labels == ["01", "02", "3"]


def test_comma_in_dollar_amount_is_thousands_separator():
    assert read_table('price,y\n"$452,610",a\n$950,b\n').rows == [(452610,), (950,)]


def read_labels(labels, **options):
    text = "x,y\n" + "".join(f"{n / 7},{label}\n" for n, label in enumerate(labels))
    return read_table(text, **options).labels


@pytest.mark.parametrize("labels", ["1.1 1.10 2", "1E2 10E1", "5% 10%", "$5 5", "True False"])
def test_labels_that_resemble_numbers_stay_as_typed(labels):
    assert read_labels(labels.split() * 2, regress=False) == labels.split() * 2


@pytest.mark.parametrize("labels", ["AA Aa aa", "hid hId hod hOd", "AaBb AABB aabb", "Maße Masse"])
def test_distinct_spellings_stay_distinct_classes(labels):
    assert read_labels(labels.split() * 3) == labels.split() * 3


@pytest.mark.parametrize("labels", ["AA Aa aa", "hid hid hId", "CO CO Co Co Fe"])
def test_unclear_case_difference_requires_case_option(labels):
    with pytest.raises(KNNError, match="column 'y'.*case="):
        read_labels(labels.split())
    assert read_labels(labels.split(), case="keep") == labels.split()


@pytest.mark.parametrize(
    "labels, classes",
    [
        ("Yes Yes Yes yes yes YES No No No no no", {"Yes", "No"}),
        ("McDonald McDonald MCDONALD NY NY ny", {"McDonald", "NY"}),
        ("1 1.0 +1 0", {0, 1}),
    ],
)
def test_spelling_variants_are_one_class(labels, classes):
    assert set(read_labels(labels.split())) == classes


def test_case_sensitive_column_does_not_fold_queries():
    model = fit_table(read_table("g,y\n" + "hid,a\nhId,b\nhod,a\n" * 2))
    assert read_queries(io.StringIO("g\nhOd\nhId\n"), model).rows == [("hOd",), ("hId",)]
