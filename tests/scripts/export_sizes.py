"""Print the heap and agreement tables of docs/embedding.md.

It needs `micropython`, `mpy32-A`, `mpy32-C` and `mpy-cross` on the PATH.
"""

import subprocess
import tempfile
from pathlib import Path

from pureknn import KNNClassifier, KNNRegressor, datasets
from pureknn.export import export_model
from pureknn.tables import read_csv
from tests.benchmarks.tools import blobs, data_file
from tests.export.pinned_cases import load_data_set
from tests.export.runtimes import (
    FLOAT30,
    FLOAT32,
    FLOAT64,
    build_batch_script,
    build_query_script,
    find_min_heap,
    run_script,
)

UCI_FILES = "haberman glass ecoli wheat-seeds sonar ionosphere Vehicle german winequality-red"
BUNDLED_DATA_SETS = "iris wine penguins breast_cancer digits"
MAX_TEST_ROWS = 300
OPTIONS = {"none": {}, "`--viper`": {"viper": True}, "`--rows-file`": {"rows_file": True}}


def fit_classifier(rows, labels, **parameters):
    return KNNClassifier(missing="fill", **parameters).fit(rows, labels)


def measure_export(model, options):
    """Return the cells of the heap table: the file sizes and the three heap sizes, in KB."""
    row = [round(x, 2) if type(x) is float else x for x in model.fitted.dataset[0]]
    code = build_query_script(row)
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        export_model(model, directory / "model.py", **options)
        sizes = [f"{path.stat().st_size / 1024:.1f}" for path in sorted(directory.iterdir())]
        heap_32_bit = find_min_heap(FLOAT32, directory, code)
        heap_64_bit = find_min_heap(FLOAT64, directory, code)
        subprocess.run(["mpy-cross", "model.py"], cwd=directory, check=True)
        (directory / "model.py").unlink()
        return " + ".join(sizes), heap_32_bit, find_min_heap(FLOAT32, directory, code), heap_64_bit


def print_heap_table():
    iris, penguins = load_data_set("iris"), load_data_set("penguins")
    plane_model = KNNRegressor(15, rule="local_linear").fit(*load_data_set("regression"))
    medium_model = fit_classifier(*blobs(1000, 8)[:2])
    cases = [
        ("iris", fit_classifier(*iris), {}),
        ("iris, `cap` (the largest classifier)", fit_classifier(*iris, rule="cap"), {}),
        ("150 x 4 Gaussian floats", KNNClassifier().fit(*load_data_set("gaussian")), {}),
        ("150 x 4, `local_linear`, k = 15", plane_model, {}),
        ("penguins, with categories", fit_classifier(*penguins), {}),
        ("1,000 x 8", medium_model, {}),
        ("1,000 x 8, `--viper`", medium_model, {"viper": True}),
        ("1,000 x 8, `--rows-file`", medium_model, {"rows_file": True}),
        ("1,000 x 8, both", medium_model, {"rows_file": True, "viper": True}),
        ("2,000 x 64, `--rows-file`", fit_classifier(*blobs(2000, 64)[:2]), {"rows_file": True}),
    ]
    print("| Model | Files | Heap | As .mpy | Heap, 64-bit |\n|---|---|---|---|---|")
    for name, model, options in cases:
        print(f"| {name} | {' | '.join(map(str, measure_export(model, options)))} |")


def load_tables():
    paths = [data_file(f"{name}.csv") for name in UCI_FILES.split()]
    tables = [read_csv(path) for path in paths if path]
    return tables + [getattr(datasets, f"load_{name}")() for name in BUNDLED_DATA_SETS.split()]


def count_disagreements(table, options):
    """Hold out every third row. Return their number, and how many differ at 32 and 30 bits."""
    indices = [index for index in range(len(table.rows)) if index % 3]
    model = fit_classifier([table.rows[i] for i in indices], [table.labels[i] for i in indices])
    queries = table.rows[::3][:MAX_TEST_ROWS]
    expected = model.predict(queries)
    counts = [len(queries)]
    with tempfile.TemporaryDirectory() as name:
        export_model(model, Path(name, "model.py"), **options)
        for runtime in FLOAT32, FLOAT30:
            predictions = run_script(runtime, Path(name), build_batch_script(queries))
            counts.append(sum(a != b for a, b in zip(predictions, expected, strict=True)))
    return counts


def print_agreement_table():
    tables = load_tables()
    print("| Option | Test rows | Differ, 32-bit | Differ, 30-bit |\n|---|---|---|---|")
    for name, options in OPTIONS.items():
        counts = [count_disagreements(table, options) for table in tables]
        print(f"| {name} | {' | '.join(f'{sum(column):,}' for column in zip(*counts))} |")


if __name__ == "__main__":
    print_heap_table()
    print()
    print_agreement_table()
