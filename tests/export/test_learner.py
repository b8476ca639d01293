"""The learner predicts as the library does, on every runtime, in a small heap."""

import runpy
import shutil
import subprocess
import sys
from random import Random

import pytest
from pytest import approx
from support import ROOT, generate_table

from pureknn import KNNClassifier
from pureknn.export import export_learner
from tests.export.runtimes import FLOAT30, FLOAT32, run_script


@pytest.fixture(autouse=True)
def KNN(path):
    export_learner(path)
    return runpy.run_path(str(path))["KNN"]


def drop_oldest_of_largest_class(rows, labels, new_label):
    """The policy of `max_rows`, on plain lists."""
    largest = max((labels.count(label), label == new_label, label) for label in labels)[2]
    index = labels.index(largest)
    del rows[index], labels[index]


@pytest.mark.parametrize("seed", range(16))
def test_predictions_equal_library_as_rows_are_added_and_dropped(seed, run_everywhere):
    random = Random(seed)
    k, radius = random.choice([1, 2, 5]), random.choice([None, None, 0.8])
    max_rows = random.choice([None, 12])
    shape = random.randint(1, 3), random.choice(["smooth", "tied"]), random.randrange(2)
    rows, labels = generate_table(random, 60, *shape)
    kept_rows, kept_labels, expected = rows[:5], labels[:5], []
    for row, label in zip(rows[5:], labels[5:]):
        expected.append(
            KNNClassifier(k, radius=radius).fit(kept_rows, kept_labels).predict_one(row)
        )
        if len(kept_rows) == max_rows:
            drop_oldest_of_largest_class(kept_rows, kept_labels, label)
        kept_rows.append(row)
        kept_labels.append(label)
    code = f"""from model import KNN
rows, labels = {rows}, {labels}
model = KNN({k}, {radius}, {max_rows}).fit(rows[:5], labels[:5])
for n in range(5, 60):
    print(repr(model.predict(rows[n])))
    model.add(rows[n], labels[n])
    if n % 9 == 0:
        model.save("saved")
        model = KNN.load("saved")
"""
    for predictions in run_everywhere(code):
        assert predictions == expected


def test_neighbors_and_probabilities_equal_library(iris, KNN):
    library = KNNClassifier().fit(iris.rows, iris.labels)
    model = KNN().fit(iris.rows, iris.labels)
    for row in iris.rows[::7]:
        expected = sorted(
            (neighbor.distance, neighbor.label) for neighbor in library.neighbors(row)
        )
        assert model.neighbors(row) == [(approx(d), label) for d, label in expected]
        expected = dict(zip(library.classes_, library.predict_proba([row])[0]))
        assert model.predict_proba(row) == approx(expected)


@pytest.mark.parametrize(
    "rows",
    [
        [[37.7749, -122.4191], [37.7749, -122.4194]],  # GPS
        [[1799400000], [1799403600], [1799403601]],  # Unix seconds
        [[101325.4], [101324.6]],  # pascals
        [[20.01], [20.03], [20.05], [-9999]],  # with a sentinel
        [[-9999], [20.01], [20.03], [20.05]],
        [[1e-9], [2e-9], [3e-9]],
    ],
)
def test_close_values_far_from_zero_are_distinguished(rows, run_everywhere):
    labels = list(range(len(rows)))
    code = f"from model import KNN\nprint(list(map(KNN(1).fit({rows}, {labels}).predict, {rows})))"
    for output in run_everywhere(code):
        assert output == [labels]


@pytest.mark.parametrize(
    "first_values, start, step",
    [
        ([-9999], 0.001, 1e-4),
        ([1e9] * 3, 0.5, 0.25),
        ([0], 1799400000, 1),  # a clock that was not set
        ([1799400000 + day * 86400 for day in range(0, 365, 30)], 1831000000, 1),
        ([1799400000000, 1799400000020], 1831000000000, 20),  # milliseconds, a year apart
    ],
)
def test_readings_far_from_the_first_row_are_distinguished(
    first_values, start, step, run_everywhere
):
    values = [start + index * step for index in range(24)]
    code = f"""from model import KNN
model = KNN(1, max_rows=8)
for i, value in enumerate({first_values + values}):
    model.add([value], i % 2)
print([[label for _, label in model.neighbors([value])] for value in {values[-8:]}])
"""
    for output in run_everywhere(code):
        assert output == [[[(len(first_values) + index) % 2] for index in range(8)]]


def test_forgotten_sentinel_leaves_the_readings_precise(run_everywhere):
    code = """from model import KNN
rows = [[0.0011], [0.0012], [0.0013]]
model = KNN(1).fit([[-9999]] + rows + [[-9999]] * 9, "xabc" + "x" * 9)
model.forget("x")
print([model.predict(row) for row in rows])
"""
    for output in run_everywhere(code):
        assert output == [["a", "b", "c"]]


def test_empty_model_abstains_and_evenly_spaced_readings_tie(run_everywhere):
    code = """from model import KNN
model = KNN(1)
print(model.predict([True, 1013.1]))
for x, label in (1013.0, "a"), (1013.2, "b"), (1013.2, "b"), (1020.0, "c"):
    model.add([False, x], label)
    print(repr(model.predict([True, 1013.1])))
model.add([True, 1013.1], "pressed")
print(repr(model.predict([True, 1013.1])))
"""
    for predictions in run_everywhere(code):
        assert predictions == [None, "a", "a", "b", "b", "pressed"]


def test_max_rows_keeps_a_minority_class(KNN):
    model = KNN(1, max_rows=5).fit([[-50]] + [[x] for x in range(100)], ["rare"] + ["common"] * 100)
    assert (len(model), model.predict([-50])) == (5, "rare")
    # The rows are -50, 96, 97, 98 and 99, so the midpoint is 23.
    assert (model.predict([22]), model.predict([24])) == ("rare", "common")


def test_feature_that_becomes_constant_is_ignored(run_everywhere):
    code = """from model import KNN
model = KNN(1, max_rows=4)
for x in range(9):
    model.add([x % 2, 0.7 if x > 1 else 1000.3], x % 2)
print(model.neighbors([1, 5.0]))
"""
    for output in run_everywhere(code):
        assert output == [[(0.0, 1), (0.0, 1)]]


def test_forget_drops_one_class_or_all(KNN):
    model = KNN(1).fit([[0], [1000], [4]], ["a", "b", "c"])
    model.forget("b")
    model.forget("absent")
    assert (len(model), model.neighbors([1])) == (2, [(0.5, "a")])  # the deviation is now 2
    assert model.predict_proba([1]) == {"a": 1, "c": 0}
    model.forget()
    assert (len(model), model.predict([1, "any width"])) == (0, None)


@pytest.mark.parametrize(
    "row, label",
    [
        *[(row, "c") for row in ([1], ["1", "x"], [1, 2], [None, "x"], [float("nan"), "x"], "ax")],
        ({"a": 1, "b": "x"}, "c"),
        ([1e200, "new"], "c"),
        ([1, "x"], None),
        ([1, "x"], 7),
    ],
)
def test_invalid_row_or_label_changes_nothing(row, label, KNN):
    model = KNN(1).fit([[1, "x"], [9, "y"]], "ab")
    state = repr(model.state)
    with pytest.raises(ValueError):
        model.add(row, label)
    with pytest.raises(ValueError):
        model.fit([[5, "x"], row], ["c", label])
    assert repr(model.state) == state


@pytest.mark.parametrize(
    "name, value", [("k", 0), ("k", 1.5), ("radius", -1), ("radius", "95%"), ("max_rows", 0)]
)
def test_invalid_parameter_is_rejected(name, value, KNN):
    with pytest.raises(ValueError, match=name):
        KNN(**{name: value})


def test_invalid_value_error_names_the_index_and_the_row(KNN):
    with pytest.raises(ValueError, match=r"index 1 of \(3, None\)"):
        KNN().add((3, None), "a")


def test_numpy_scalars_are_accepted(KNN):
    numpy = pytest.importorskip("numpy")
    model = KNN(1).fit(numpy.array([[0], [9]]), "ab")
    assert model.predict(numpy.array([8], dtype="float32")) == "b"


def test_learner_works_without_json(path, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "json", None)  # which makes importing it fail
    learner = runpy.run_path(str(path))["KNN"]
    learner(1).fit([[0], [9]], "ab").save(tmp_path / "saved")
    assert learner.load(tmp_path / "saved").predict([8]) == "b"


MEMORY_PER_ROW = """import gc, random
from model import KNN
model = KNN()
for count in range(1, 601):
    model.add([random.random() for _ in range(12)], count % 3)
    if count in (100, 600):
        gc.collect()
        print(gc.mem_alloc())
"""


@pytest.mark.parametrize("runtime", [FLOAT32, FLOAT30])
def test_row_of_12_features_takes_at_most_60_bytes(runtime, program, path):
    before, after = run_script(program(runtime), path.parent, MEMORY_PER_ROW, 64)
    assert (after - before) / 500 <= 60


LONG_RUN = """from model import KNN
model = KNN(max_rows=200)
for i in range(3000):
    model.add([i * 0.37 % 11, i * 1.3 % 7, i % 5], "ab"[i % 5 > 2])
model.save("saved")
model = None
print(repr(KNN.load("saved").predict([5, 2, 4])))
"""


@pytest.mark.parametrize("runtime", [FLOAT32, FLOAT30])
@pytest.mark.parametrize("is_precompiled, heap_kb", [(False, 36), (True, 18)])
def test_max_rows_bounds_the_heap(runtime, is_precompiled, heap_kb, program, path):
    if is_precompiled:
        subprocess.run([program("mpy-cross"), path], check=True)
        path.unlink()
    assert run_script(program(runtime), path.parent, LONG_RUN, heap_kb) == ["b"]


@pytest.mark.parametrize(
    "runtime", [sys.executable, FLOAT32, FLOAT30], ids=["python", FLOAT32, FLOAT30]
)
def test_gesture_example_learns_abstains_and_restarts(runtime, program, tmp_path):
    export_learner(tmp_path / "knn.py")
    shutil.copy(ROOT / "examples/gestures_on_board.py", tmp_path / "main.py")
    predictions = "nod -> nod\ntap -> tap\nwave -> wave\ncircle -> unknown\n"
    for first_line in ("Learned 36 examples\n", "Loaded 36 examples\n"):
        output = subprocess.check_output([program(runtime), "main.py"], cwd=tmp_path, text=True)
        assert output == first_line + predictions
