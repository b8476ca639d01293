"""The learner's saved files: exact, compatible, and safe from errors and power cuts."""

import runpy
import sys
from contextlib import suppress
from itertools import count
from random import Random

import pytest
from support import ROOT, generate_table

from pureknn import KNNClassifier
from pureknn.export import export_learner
from tests.export.runtimes import FLOAT30, FLOAT32, run_script

# The learner of version 0.2.0 wrote this file.
VERSION_1_FILE = ROOT / "tests/fixtures/learner_version_1.txt"


@pytest.fixture(autouse=True)
def KNN(path):
    export_learner(path)
    return runpy.run_path(str(path))["KNN"]


def test_loaded_model_has_identical_neighbors(run_everywhere):
    random = Random(0)
    rows = [[37.77 + random.random() / 100, random.gauss(0, 1), 'é\n"x'] for _ in range(40)]
    code = f"""from model import KNN
rows = {rows}
model = KNN(3, 1 / 3, 30).fit(rows, [True, False, 2.5, -7] * 10)
model.save("saved")
loaded = KNN.load("saved")
print([loaded.neighbors(row) == model.neighbors(row) for row in rows])
print((loaded.radius == 1 / 3, loaded.max_rows, [repr(x) for x in sorted(loaded.state[1])]))
"""
    for output in run_everywhere(code):
        assert output == [[True] * 40, (True, 30, ["-7", "False", "True", "2.5"])]


def test_version_1_file_loads(run_everywhere, tmp_path):
    VERSION_1_FILE.copy(tmp_path / "saved")  # the ARM board sees only this directory
    rows, labels = generate_table(Random(0), 30, 2, "tied", 1)  # the first 20 are in the file
    expected = KNNClassifier(3, radius=2.5).fit(rows[:20], labels[:20]).predict(rows)
    code = f"""from model import KNN
model = KNN.load("saved")
print((len(model), model.k, model.radius, [model.predict(row) for row in {rows}]))
"""
    for output in run_everywhere(code):
        assert output == [(20, 3, 2.5, expected)]


def test_file_saved_on_a_computer_loads_on_a_board(KNN, run_everywhere, tmp_path):
    KNN(1).fit([[1013.2, 1799400000], [1013.9, 1799400007]], "ab").save(tmp_path / "saved")
    code = "from model import KNN\nprint(repr(KNN.load('saved').predict([1013.8, 1799400006])))"
    for output in run_everywhere(code):
        assert output == ["b"]


def run_until_failure(operation, line_count, on_failure):
    """Raise MemoryError at the learner's n-th executed line. Return True if that was reached."""
    counter = count()

    def trace(frame, event, argument):
        if not frame.f_code.co_filename.endswith("model.py"):
            return None
        if event == "line" and next(counter) == line_count:
            on_failure()
            raise MemoryError
        return trace

    previous = sys.gettrace()
    sys.settrace(trace)
    try:
        with suppress(MemoryError):
            operation()
    finally:
        sys.settrace(previous)
    return next(counter) > line_count


@pytest.mark.filterwarnings("ignore::ResourceWarning")  # a failure may skip closing the file
@pytest.mark.parametrize("method, arguments", [("add", ([5, "new"], "c")), ("forget", ("a",))])
def test_failure_at_any_line_leaves_the_old_or_new_model(method, arguments, KNN, tmp_path):
    saved, snapshot = tmp_path / "saved", tmp_path / "snapshot"

    def build_model():
        return KNN(1, max_rows=3).fit([[900, "x"], [2, "y"], [9, "x"]], "aab")

    def describe(model):
        return len(model), model.neighbors([5, "new"]), model.predict_proba([5, "new"])

    def change_and_save():
        getattr(model, method)(*arguments)
        model.save(saved)

    def cut_power():
        snapshot.write_bytes(saved.read_bytes())  # what is on the disk, with no buffer flushed

    changed = build_model()
    getattr(changed, method)(*arguments)
    valid_states = [describe(build_model()), describe(changed)]
    assert valid_states[0] != valid_states[1]
    for line_count in count():
        model = build_model()
        model.save(saved)
        if not run_until_failure(change_and_save, line_count, cut_power):
            break
        for result in (model, KNN.load(saved), KNN.load(snapshot)):
            assert describe(result) in valid_states
        model.save(saved)
        assert describe(KNN.load(saved)) == describe(model)
    assert line_count > 100


def test_failure_while_the_origin_moves_changes_nothing(KNN):
    model = KNN(1).fit([[-9999], [-9999]], "ab")
    state = repr(model.state)
    for line_count in count():
        if not run_until_failure(lambda: model.add([0.5], "a"), line_count, lambda: None):
            break
        assert repr(model.state) == state
    assert model.state[0] == [0.5]


def test_load_recovers_only_a_complete_temporary_file(KNN, tmp_path):
    # A FAT drive deletes the old file just before it renames the new one.
    saved, temporary = tmp_path / "saved", tmp_path / "saved.new"
    KNN(1).fit([[1], [9]], "ab").save(saved)
    content = saved.read_bytes()
    saved.unlink()
    for length in range(len(content)):
        temporary.write_bytes(content[:length])
        with pytest.raises(OSError):
            KNN.load(saved)
    temporary.write_bytes(content)
    assert KNN.load(saved).predict([9]) == "b" and saved.exists()


FILL_THE_HEAP = """import gc, random
from model import KNN
model, count = KNN(1), 0
reserve = bytearray(2000)
try:
    while True:
        model.add([random.random() for _ in range(12)], count % 3)
        count += 1
except MemoryError:
    reserve = None
model.save("saved")
print(count)
print(len(model))
"""


@pytest.mark.parametrize("runtime", [FLOAT32, FLOAT30])
def test_model_saved_after_a_real_memory_error_loads(runtime, program, path, KNN):
    added_count, row_count = run_script(program(runtime), path.parent, FILL_THE_HEAP, 48)
    assert added_count == row_count == len(KNN.load(path.parent / "saved")) > 300
