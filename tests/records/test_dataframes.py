"""Data frames and arrays give the same predictions as lists."""

from datetime import date, datetime

import pytest
from pytest import importorskip

from pureknn import KNNClassifier, KNNError, KNNRegressor
from pureknn.evaluate import cross_validate
from pureknn.storage import load, save

TRAINING, LABELS = {"a": [0, 1, 8, 9], "b": [0, 1, 8, 9]}, ["lo", "lo", "hi", "hi"]
SIZES = ["S", "M", "L", "XL"]


@pytest.fixture
def pandas():
    return importorskip("pandas")


@pytest.fixture
def numpy():
    return importorskip("numpy")


@pytest.fixture(params=["pandas", "polars", "arrow", "arrow batch", "numpy records"])
def table(request):
    """Make a library's table from a dict of columns."""
    return {
        "pandas": lambda columns: importorskip("pandas").DataFrame(columns),
        "polars": lambda columns: importorskip("polars").DataFrame(columns),
        "arrow": lambda columns: importorskip("pyarrow").table(columns),
        "arrow batch": lambda columns: importorskip("pyarrow").record_batch(columns),
        "numpy records": lambda columns: (
            importorskip("pandas").DataFrame(columns).to_records(index=False)
        ),
    }[request.param]


def get_distances(model, query):
    return [n.distance for n in sorted(model.neighbors(query))]


def test_square_data_frame_is_not_transposed(table):
    queries = table({"a": [0, 9], "b": [0, 9]})
    for rows in (table(TRAINING), list(zip(*TRAINING.values()))):
        assert KNNClassifier(1).fit(rows, LABELS).predict(queries) == ["lo", "hi"]


def test_labels_are_a_column_or_a_table_of_one(table):
    labels = table({"y": [5, 5, 7, 7]})
    for label_column in (labels["y"], labels):
        assert repr(KNNClassifier(1).fit(table(TRAINING), label_column).classes_) == "[5, 7]"
        assert (
            KNNRegressor(1).fit(table(TRAINING), label_column).score(table(TRAINING), label_column)
            == 1
        )
    with pytest.raises(KNNError, match="one label per row"):
        KNNClassifier(1).fit(table(TRAINING), table(TRAINING))


@pytest.mark.parametrize("metric", ["euclidean", lambda a, b: abs(a[0] - b[0])])
def test_columns_match_by_name_and_extras_are_ignored(table, metric):
    model = KNNClassifier(1, metric=metric).fit(table({"h": [0, 9], "w": [9, 0]}), "ab")
    queries = table({"name": ["Ann", "Bo"], "w": [9, 0], "h": [0, 9]})
    assert model.predict(queries) == ["a", "b"]
    assert model.predict_proba(queries) == [[1, 0], [0, 1]]
    assert model.predict_one(queries[1:]) == "b"
    with pytest.raises(KNNError, match="a table of 2"):
        model.predict_one(queries)
    with pytest.raises(KNNError, match="'h' is absent"):
        model.predict(table({"w": [9], "H": [0]}))


def test_data_frame_may_mix_text_dates_and_missing_values(table):
    days = [datetime(2024, 1, 1), datetime(2024, 1, 9), None]
    rows = table({"day": days, "x": [None, 2.0, 4.0], "color": ["red", None, "red"]})
    model = KNNClassifier(3, metric="manhattan", normalize=None, missing="fill").fit(rows, "abc")
    assert get_distances(model, [date(2024, 1, 2), 0, "blue"]) == [1 + 3 + 1, 7 + 2 + 1, 3 + 4 + 1]


def test_column_names_may_equal_method_names(table):
    names = ["tolist", "toarray", "column_names", "index", "dtype", "item"]
    rows = table({name: [0, 9] for name in names})
    assert KNNClassifier(1).fit(rows, "ab").predict(rows) == ["a", "b"]


def test_one_row_of_a_frame_matches_by_name(pandas):
    frame = pandas.DataFrame({"h": pandas.array([0, 9, None], "Int64"), "c": ["x", "y", "z"]})
    model = KNNClassifier(1, missing="fill").fit(frame, pandas.Series(list("abc")))
    queries = frame[["c", "h"]].assign(extra=1)
    assert model.predict(queries) == model.predict(queries.itertuples()) == ["a", "b", "c"]
    assert model.predict_one(queries.iloc[1]) == "b"
    assert model.predict_one(queries.to_records()[1]) == "b"


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_ordered_categories_are_ranks(pandas, library, tmp_path):
    rows = pandas.DataFrame({"size": pandas.Categorical(["XL", "S", "L"], SIZES, ordered=True)})
    if library == "polars":
        polars = importorskip(library)
        rows = polars.DataFrame({"size": ["XL", "S", "L"]}, {"size": polars.Enum(SIZES)})
    elif library == "pyarrow":
        rows = importorskip(library).table(rows)
    save(KNNClassifier(3, normalize=None).fit(rows, "abc"), tmp_path / "model.json")
    assert get_distances(load(tmp_path / "model.json"), ["M"]) == [2, 1, 1]
    assert get_distances(KNNClassifier(3, categorical=["size"]).fit(rows, "abc"), ["M"]) == [
        1,
        1,
        1,
    ]


@pytest.mark.parametrize("codes", [[100, 101, 900], ["100", "101", "900"]])
def test_unordered_categories_are_codes(pandas, codes):
    frame = pandas.DataFrame({"zip": pandas.Categorical(codes)})
    for rows in (frame, importorskip("pyarrow").table(frame)):
        assert get_distances(KNNClassifier(3).fit(rows, "abc"), [100]) == [0, 1, 1]


def test_polars_categoricals_are_codes(pandas):
    polars = importorskip("polars")
    rows = polars.DataFrame({"zip": ["100", "101", "900"]}, {"zip": polars.Categorical})
    assert get_distances(KNNClassifier(3).fit(rows, "abc"), ["100"]) == [0, 1, 1]


def test_pandas_intervals_are_ranks(pandas):
    rows = pandas.DataFrame({"age": pandas.cut([5, 25, 15], [0, 10, 20, 30])})
    assert get_distances(KNNClassifier(3, normalize=None).fit(rows, "abc"), rows.iloc[0]) == [
        0,
        2,
        1,
    ]


def test_misaligned_pandas_index_is_rejected(pandas):
    rows, labels = pandas.DataFrame(TRAINING), pandas.Series([1, 1, 2, 2])
    for model in (KNNClassifier(1), KNNRegressor(1)):
        model.fit(rows, labels)
        for action in (model.fit, model.score, lambda *data, m=model: cross_validate(m, *data, 2)):
            with pytest.raises(KNNError, match="different orders"):
                action(rows[::-1], labels)
        assert model.score(rows[::-1], labels.loc[rows[::-1].index]) == 1
        assert model.score(rows, labels.set_axis([7, 5, 3, 1])) == 1  # another index: by position


def test_uint8_differences_do_not_overflow(numpy):
    rows = numpy.array([[16]], dtype=numpy.uint8)
    model = KNNClassifier(numpy.int64(1), normalize=None).fit(rows, numpy.array(["a"]))
    assert model.neighbors(rows[0] * 0) == [(0, 16, "a")]


def test_label_array_must_have_one_column(numpy):
    assert KNNClassifier(1).fit([[0], [9]], numpy.array([[5], [7]])).predict([[8]]) == [7]
    with pytest.raises(KNNError, match="one label per row"):
        KNNClassifier(1).fit([[0], [9]], numpy.eye(2))


@pytest.mark.parametrize("unit", ["D", "s", "ns"])
def test_datetime64_is_measured_in_days_in_any_unit(numpy, unit):
    days = numpy.array([["2024-01-01"], ["2024-01-09"]], f"datetime64[{unit}]")
    for rows in (days, [list(row) for row in days]):
        model = KNNClassifier(2, normalize=None).fit(rows, "ab")
        assert get_distances(model, days[0]) == get_distances(model, [days[0, 0]]) == [0, 8]


def test_masked_value_is_missing(numpy):
    with pytest.raises(KNNError, match="row 1, column 0.*missing"):
        KNNClassifier(1).fit(numpy.ma.masked_equal([[1], [-999]], -999), "ab")


def test_custom_metric_receives_array_rows(numpy):
    model = KNNClassifier(1, metric=lambda a, b: abs(a - b).sum()).fit(numpy.eye(2), "ab")
    assert model.predict(numpy.eye(2)) == ["a", "b"]


@pytest.mark.parametrize("form", ["csr_matrix", "csr_array", "coo_matrix", "dok_array"])
def test_sparse_matrix_is_densified(form):
    sparse = getattr(importorskip("scipy.sparse"), form)
    model = KNNClassifier(1).fit(sparse([[0, 0], [9, 0]]), "ab")
    assert model.predict(sparse([[0, 0], [8, 0]])) == ["a", "b"]
    assert model.predict_one(sparse([[8, 0]]).tocsr()) == "b"


@pytest.mark.parametrize("shape", [(10**7, 10**4), (5574, 8745)])
def test_oversized_sparse_matrix_is_rejected_before_densifying(shape):
    sparse = importorskip("scipy.sparse")
    with pytest.raises(KNNError, match="16,000,000"):
        KNNClassifier().fit(sparse.coo_matrix(shape), [])


def test_pandas_index_in_arrow_table_is_not_a_feature(pandas):
    table = importorskip("pyarrow").table(pandas.DataFrame(TRAINING, index=[0, 5, 6, 99]))
    assert len(table.column_names) == 3
    assert KNNClassifier(1).fit(table, LABELS).predict([[0, 0], [9, 9]]) == ["lo", "hi"]


def test_lazy_frame_is_rejected():
    with pytest.raises(KNNError, match="expected a list of rows"):
        KNNClassifier(1).fit(importorskip("polars").LazyFrame(TRAINING), LABELS)


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_label_column_among_features_is_rejected(library):
    frame = importorskip(library).DataFrame(TRAINING | {"y": LABELS})
    for labels in frame["y"], frame[["y"]]:
        with pytest.raises(KNNError, match="the label 'y' is also a column"):
            KNNClassifier(1).fit(frame, labels)
    # A label worked out from a column keeps that column's name.
    assert KNNClassifier(1).fit(frame, frame["a"] > 5).predict_one([9, 9, "hi"])


@pytest.mark.parametrize("normalize", [None, "zscore", "minmax"])
def test_tolerance_follows_float32_dtype(numpy, pandas, normalize, tmp_path):
    values = numpy.array([[0.1], [0.3], [0.3], [5]], numpy.float32)
    frame = pandas.DataFrame(values, columns=["x"])
    others = importorskip("pyarrow").table(frame), importorskip("polars").from_pandas(frame)
    for rows in (values, list(values), frame, frame.astype("float32[pyarrow]"), *others):
        model = KNNClassifier(1, normalize=normalize).fit(rows, "abbc")
        assert model.predict([[0.2], [0.1999]]) == ["b", "a"]
        assert model.predict(numpy.float32([[0.2]])) == ["b"]
    save(model, tmp_path / "model.json")
    assert load(tmp_path / "model.json").predict([[0.2]]) == ["b"]


def test_float32_column_does_not_widen_the_tolerance_of_a_float64_column(numpy, pandas):
    frame = pandas.DataFrame({"x": numpy.float32([0.1, 0.1]), "t": [1e9 + 0.25, 1e9 + 1.25]})
    model = KNNClassifier(1, normalize=None).fit(frame, "ab")
    assert [neighbor.index for neighbor in model.neighbors([0.1, 1e9 + 1])] == [1]


def test_arrow_backed_pandas_categories_keep_their_order(pandas):
    frame = pandas.DataFrame({"size": pandas.Categorical(["XL", "S", "L"], SIZES, ordered=True)})
    rows = importorskip("pyarrow").table(frame).to_pandas(types_mapper=pandas.ArrowDtype)
    assert get_distances(KNNClassifier(3, normalize=None).fit(rows, "abc"), ["M"]) == [2, 1, 1]


def test_named_pandas_index_in_arrow_table_is_not_a_feature(pandas):
    frame = pandas.DataFrame(TRAINING, index=pandas.Index([0, 5, 6, 99], name="key"))
    model = KNNClassifier(1).fit(importorskip("pyarrow").table(frame), LABELS)
    assert model.fitted.dataset.schema.names == ["a", "b"]


def test_timedelta_column_is_measured_in_days(pandas):
    rows = pandas.DataFrame({"wait": pandas.to_timedelta(["6h", "2D"])})
    assert get_distances(KNNClassifier(2, normalize=None).fit(rows, "ab"), [0]) == [0.25, 2]
