"""The exported files: their layout and header, their heap, the rows file, and the command."""

import errno
import shutil
import subprocess
from datetime import date
from random import Random

import pytest
from support import fit_line_model, generate_table, import_file

from pureknn import KNNClassifier, KNNError, __version__, datasets
from pureknn.export import export_model
from pureknn.export.model_writer import CLASSIFIER_RULES
from tests.export.runtimes import ARM, FLOAT32, FLOAT64, build_query_script, run_process, run_script

VERSICOLOR_SCRIPT = build_query_script([6.1, 2.9, 4.4, 1.3])


@pytest.fixture
def iris_model(iris):
    return KNNClassifier().fit(iris.rows, iris.labels)


def read_header(path):
    """Return the file's opening comment as one line."""
    return " ".join(path.read_text().partition("\n\n")[0].replace("#", "").split())


def test_file_is_wrapped_and_commented_and_omits_unused_code(path):
    table = datasets.load_penguins()
    model = KNNClassifier(rule="dudani", metric="manhattan", missing="fill")
    report = export_model(model.fit(table.rows, table.labels), path)
    text = path.read_text()
    lines = text.splitlines()
    assert report.size == path.stat().st_size
    assert max(map(len, lines)) < 80
    assert text.index("def predict") < text.index("def find_candidates") < text.index("\nROWS = ")
    for previous, current in zip(lines, lines[1:]):
        if current[:1].isupper():  # a constant
            assert previous.startswith("#")
    for word in ("centroid =", "viper", "shares", "ROWS_FILE", "IS_COMPACT", "HAS_", "import pure"):
        assert word not in text


def test_header_gives_version_features_hyperparameters_and_missing_values(path):
    rows = [
        {"mass": 1.5, "color": "red", "size": "low", "day": date(2024, 1, 1)},
        {"mass": 2.5, "color": "blue", "size": "high", "day": date(2024, 2, 1)},
    ]
    parameters = {"rule": "inverse", "radius": 2.5, "min_share": 0.6, "missing": "fill"}
    model = KNNClassifier(1, ordered={"size": ["low", "high"]}, **parameters)
    export_model(model.fit(rows, "ab"), path)
    header = read_header(path)
    assert f"pureknn {__version__}" in header
    assert (
        "0 'mass': a number 1 'color': a category, as a string 2 'size': one of 'low', 'high'"
        " 3 'day': a date, as days since 1970-01-01"
    ) in header
    assert "k=1, rule='inverse', metric='euclidean', normalize='zscore'" in header
    assert "radius=2.5, min_share=0.6" in header
    assert "(None or NaN) is replaced" in header

    export_model(fit_line_model("1:a 2:b"), path)
    assert "(None or NaN) raises ValueError" in read_header(path)


@pytest.mark.parametrize("rule", CLASSIFIER_RULES)
def test_iris_fits_small_heap(rule, program, cli, path):
    runtimes = program(FLOAT32), program(FLOAT64)
    heap_sizes = (10, 17) if rule == "majority" else (18, 28)
    cli("export", "iris", "--rule", rule, "--output", path)
    for runtime, heap_kb in zip(runtimes, heap_sizes):
        assert run_script(runtime, path.parent, VERSICOLOR_SCRIPT, heap_kb) == ["versicolor"]


def generate_mostly_duplicate_rows():
    random = Random(0)
    rows = [[random.randint(-2000, 2000) for _ in range(3)] for _ in range(400)]
    return [[0, 0, 0]] * 600 + rows, ["idle"] * 600 + ["moving"] * 400


@pytest.mark.parametrize(
    "runtime, generate_table, options, heap_kb",
    [
        (FLOAT32, generate_mostly_duplicate_rows, {}, 24),
        (FLOAT32, lambda: generate_table(Random(0), 2000, 64), {"rows_file": True}, 16),
        (FLOAT64, lambda: generate_table(Random(0), 1000, 8), {}, 56),
    ],
)
def test_large_table_fits_heap_limit(runtime, generate_table, options, heap_kb, program, path):
    runtime = program(runtime)
    rows, labels = generate_table()
    model = KNNClassifier().fit(rows, labels)
    export_model(model, path, **options)
    query = [round(value, 2) for value in rows[0]]
    assert run_script(runtime, path.parent, build_query_script(query), heap_kb) == model.predict(
        [query]
    )


def test_prediction_allocates_under_3000_bytes(iris_model, program, path):
    export_model(iris_model, path)
    code = "import gc, model\ngc.disable()\nbefore = gc.mem_alloc()\n"
    code += "model.predict([6.1, 2.9, 4.4, 1.3])\nprint(gc.mem_alloc() - before)"
    assert run_script(program(FLOAT32), path.parent, code)[0] < 3000


@pytest.mark.parametrize("runtime", [FLOAT32, ARM])
def test_viper_is_used_if_it_compiles_and_skipped_otherwise(runtime, iris_model, program, path):
    export_model(iris_model, path, viper=True)
    code = VERSICOLOR_SCRIPT + "\nprint(model.rank_chunk is not None)"
    assert run_script(program(runtime), path.parent, code) == ["versicolor", True]
    path.write_text(path.read_text().replace("micropython.viper", "micropython.absent"))
    assert run_script(program(runtime), path.parent, code) == ["versicolor", False]


def test_precompiled_module_finds_its_rows_file(iris_model, program, path):
    export_model(iris_model, path, rows_file=True)
    subprocess.run([program("mpy-cross"), path.name], cwd=path.parent, check=True)
    (path.parent / "lib").mkdir()
    for suffix in (".mpy", ".rows"):
        shutil.move(path.with_suffix(suffix), path.parent / "lib")
    path.unlink()
    code = "import sys\nsys.path.append('lib')\n" + VERSICOLOR_SCRIPT
    assert run_script(program(FLOAT32), path.parent, code, 10) == ["versicolor"]


CORRUPTIONS = {
    "deleted": None,
    "truncated": lambda data: data[:-1],
    "wrong checksum": lambda data: b"00000000" + data[8:],
    "copied as text": lambda data: data.replace(b"\n", b"\r\n"),
}


@pytest.mark.parametrize("corrupt", CORRUPTIONS.values(), ids=CORRUPTIONS)
def test_import_raises_os_error_for_invalid_rows_file(corrupt, iris_model, path):
    export_model(iris_model, path, rows_file=True)
    rows_path = path.with_suffix(".rows")
    if corrupt:
        rows_path.write_bytes(corrupt(rows_path.read_bytes()))
    else:
        rows_path.unlink()
    with pytest.raises(OSError, match="damaged.*model.rows"):
        import_file(path)
    if shutil.which(FLOAT32):
        result = run_process(FLOAT32, path.parent, "import model")
        assert "damaged" in result.stdout + result.stderr


@pytest.mark.parametrize("successful_write_count", [0, 1])
def test_full_disk_leaves_earlier_export_working(
    successful_write_count, iris_model, path, monkeypatch
):
    export_model(fit_line_model("1:a 5:b"), path, rows_file=True)
    written_paths = []

    def open_until_disk_is_full(file_path, mode):
        if mode == "xb":
            if len(written_paths) == successful_write_count:
                raise OSError(errno.ENOSPC, "No space left on device")
            written_paths.append(file_path)
        return open(file_path, mode)  # noqa: SIM115

    monkeypatch.setattr("pureknn.records.files.open", open_until_disk_is_full, raising=False)
    with pytest.raises(KNNError, match="model.*No space"):
        export_model(iris_model, path, rows_file=True)
    assert sorted(each.name for each in path.parent.iterdir()) == ["model.py", "model.rows"]
    assert import_file(path).predict([4]) == "b"


def test_export_command_writes_reduced_model(cli, path):
    output, _ = cli("export", "iris", "--condense", "--edit", "--output", path)
    assert "accuracy" in output and "agrees with the model on 100.0%" in output
    assert import_file(path).predict([5, 3.5, 1.4, 0.2]) == "setosa"


def test_export_command_writes_extras_and_rows_file(cli, path):
    output, _ = cli("export", "iris", "--extras", "shares,neighbors", "--rows-file", "-o", path)
    assert "model.rows" in output
    assert import_file(path).shares([5, 3.5, 1.4, 0.2])["setosa"] == 1


def test_export_command_writes_learner(cli, path):
    output, _ = cli("export", "--learner", "--output", path)
    assert "class KNN" in output and "class KNN" in path.read_text()


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("-o m.py", "DATA"),
        ("iris --learner -o m.py", "--learner"),
        ("--learner -k 3 -o m.py", "-k"),
        ("iris --rows-file -o m.rows", "--rows-file"),
        ("data.rows --rows-file -o data.py", "data.rows"),
    ],
)
def test_export_command_rejects_invalid_arguments(arguments, message, cli, tmp_path):
    (tmp_path / "data.rows").write_text("1,a\n2,b\n")
    _, error = cli("export", *arguments.split(), status=2)
    assert message in error
    assert [path.name for path in tmp_path.iterdir()] == ["data.rows"]
