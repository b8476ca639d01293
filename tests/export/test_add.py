"""An exported model's input validation, and its `add`."""

from random import Random

import pytest
from support import fit_line_model, generate_table, import_file

from pureknn import KNNClassifier, KNNRegressor
from pureknn.export import export_model

# The script is preceded by VALID and INVALID, which are values for the second feature.
INVALID_INPUT_SCRIPT = """
import model
def is_rejected(function, *arguments):
    try:
        function(*arguments)
    except (ValueError, KeyError):
        return True
    return False
rows = [[1], [1, VALID, 3], [1, INVALID], {"a": 1, "b": VALID}]
for value in "1", b"1", [1], None, float("nan"), 1e300, 10 ** 400:
    rows.append([value, VALID])
print([row for row in rows if not is_rejected(model.predict, row)])
print([row for row in rows if not is_rejected(model.add, row, "c")])
print(is_rejected(model.add, [1, VALID], None))
try:
    model.add([1, VALID], [])
except TypeError:
    print(model.CLASSES)
"""


@pytest.mark.parametrize("values, invalid", [("xy", 2), ((0, 1), "x")])
def test_invalid_row_or_label_raises_and_adds_no_class(values, invalid, path, run_everywhere):
    export_model(KNNClassifier(1).fit([[1, values[0]], [9, values[1]]], "ab"), path)
    for output in run_everywhere(
        f"VALID, INVALID = {values[0]!r}, {invalid!r}{INVALID_INPUT_SCRIPT}"
    ):
        assert output == [[], [], True, ["a", "b"]]


@pytest.mark.parametrize("options", [{}, {"rows_file": True}, {"viper": True}])
@pytest.mark.parametrize("dtype", ["uint8", "int16", "int64", "float32", "float64"])
def test_predict_and_add_accept_numpy_scalars(dtype, options, path):
    numpy = pytest.importorskip("numpy")
    export_model(KNNClassifier(1).fit([[1.5, 0], [20.1, 1]], "ab"), path, **options)
    module = import_file(path)
    module.add(numpy.array([250, 1], dtype), "c")
    queries = numpy.array([[2, 0], [30, 1], [200, 1]], dtype)
    assert list(map(module.predict, queries)) == ["a", "b", "c"]
    assert module.predict([2, numpy.False_]) == "a"


def test_numpy_scalars_work_as_codes_timestamps_and_targets(path, more_probes):
    numpy = pytest.importorskip("numpy")
    start = 1_799_400_000
    rows = [[7, start], [7, start + 3], [9, start + 10]]
    export_model(KNNRegressor(1, categorical=[0]).fit(rows, [1, 2, 3]), path)
    module = import_file(path)
    module.add(numpy.array([9, start + 20], "uint32"), numpy.float32(4.5))
    queries = numpy.array([[7, start - 1], [7, start + 2], [9, start + 19]], "uint32")
    assert list(map(module.predict, queries)) == [1, 2, 4.5]


def build_add_script(rows, labels, queries):
    return (
        f"import model\nfor pair in {list(zip(rows, labels))}: model.add(*pair)\n"
        f"print(list(map(model.predict, {queries})))"
    )


@pytest.mark.parametrize(
    "rule, options, digits",
    [(rule, {}, 1) for rule in ("majority", "dudani", "cap", "ldknn")]
    + [(rule, {}, 12) for rule in ("inverse", "cap")]
    + [(rule, {"rows_file": True}, 1) for rule in ("inverse", "cap")]
    + [(rule, {"viper": True}, 1) for rule in ("majority", "local_center")],
)
def test_adding_rows_equals_fitting_on_them(rule, options, digits, path, run_everywhere):
    rows, labels = generate_table(Random(0), 70, 2)
    # With one digit, the exported rows lie on a grid and the added rows do not.
    rows[:20] = [[round(value, digits) for value in row] for row in rows[:20]]
    labels[30:36] = ["new"] * 6
    model = KNNClassifier(3, rule=rule, normalize=None)
    export_model(model.fit(rows[:20], labels[:20]), path, **options)
    expected = model.fit(rows[:40], labels[:40]).predict(rows[30:])
    for output in run_everywhere(build_add_script(rows[20:40], labels[20:40], rows[30:])):
        assert output == [expected]


def test_add_handles_mix_of_one_byte_and_two_byte_features(path, run_everywhere):
    model = KNNClassifier(1).fit([[0, 1, 0], [999, 2, 1], [500, 3, 998]], "abc")
    export_model(model, path, rows_file=True)
    for output in run_everywhere(
        build_add_script([[700, 1, 600]], "d", [[690, 1, 610], [990, 2, 5]])
    ):
        assert output == [["d", "b"]]


def test_regressor_adds_new_category_and_target(path, run_everywhere):
    export_model(KNNRegressor(1).fit([[1, "x"], [9, "y"]], [10, 20]), path)
    queries = [[1, "z"], [1, "x"], [1, "other"]]
    for output in run_everywhere(build_add_script([[1, "z"]], [30.5], queries)):
        assert output == [[30.5, 10, 20.25]]


def test_added_duplicate_ties_with_its_original(path, run_everywhere):
    export_model(fit_line_model("0.3:b 0.9:b 2.5:b"), path)
    for output in run_everywhere(build_add_script([[0.3], [0.3]], "aa", [[0.3], [0.5], [0.6]])):
        assert output == [["a", "a", "b"]]


@pytest.mark.parametrize(
    "parameters, options",
    [({}, {}), ({"normalize": "minmax"}, {"rows_file": True}), ({"metric": "minkowski(3)"}, {})],
)
def test_constant_feature_counts_once_added_row_differs(parameters, options, path, run_everywhere):
    model = KNNClassifier(1, **parameters).fit([[0, 0, 1000], [0, 1000, 0]], ["flat", "up"])
    export_model(model, path, **options)
    queries = [[1000, 0, 1000], [600, 0, 900], [400, 0, 900], [0, 900, 0]]
    for output in run_everywhere(build_add_script(queries[:1], ["left"], queries)):
        assert output == [["left", "left", "flat", "up"]]


def test_add_raises_under_lpc(path):
    export_model(fit_line_model("1:a 5:b", rule="lpc"), path)
    with pytest.raises(ValueError, match="add is unsupported"):
        import_file(path).add([3], "a")


def test_constant_feature_stays_ignored_while_added_rows_share_its_value(path, run_everywhere):
    export_model(KNNClassifier(1).fit([[5, 0], [5, 9]], "ab"), path)
    rows, queries = [[5, 1], [6, 4]], [[6, 1], [5, 4]]
    for output in run_everywhere(build_add_script(rows, "ac", queries)):
        assert output == [["c", "a"]]
