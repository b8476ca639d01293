"""The time and memory of whole jobs."""

import csv
import sys
import tracemalloc
from functools import partial
from random import Random

from pureknn import KNNClassifier, datasets
from pureknn.evaluate import make_folds
from pureknn.model.registry import RULE_NAMES

from .commands import generate_small_classes, make_command, time_long_actions
from .tools import (
    ROOT,
    SEED,
    blobs,
    generated,
    list_checkouts,
    list_modules,
    list_packages,
    make_baseline_column,
    run_python,
    time_interleaved,
    write_csv,
)

# An expression for the peak resident memory of a Linux process, in kilobytes.
PEAK_MEMORY = "int(next(s.split()[1] for s in open('/proc/self/status') if 'VmHWM' in s))"
FLOAT_BYTES = sys.getsizeof(0.0)

FIT_PROGRAM = f"""
import sys
from random import random
from time import process_time
from pureknn import KNNClassifier
row_count, feature_count = map(int, sys.argv[1:])
rows = [[random() for _ in range(feature_count)] for _ in range(row_count)]
peak, start = {PEAK_MEMORY}, process_time()
model = KNNClassifier().fit(rows, [0] * len(rows))
print(process_time() - start, {PEAK_MEMORY} - peak)
"""


def bind_versions(job, rows, labels):
    """Return `job(evaluate, classifier, rows, labels)` as an action, for each checkout."""
    versions = zip(list_modules("evaluate"), list_packages(), strict=True)
    return [
        partial(job, module, package.KNNClassifier, rows, labels) for module, package in versions
    ]


def run_sweep(evaluate, classifier, rows, labels):
    evaluate.sweep(classifier(), rows, labels, range(1, 31))


def run_paper_protocol(evaluate, classifier, rows, labels):
    evaluate.paper_protocol(rows, labels)


def run_compare(evaluate, classifier, rows, labels):
    evaluate.sweep(classifier(), rows, labels, rules=RULE_NAMES, score="auto", nested=2)


def run_cross_validation(evaluate, classifier, rows, labels, folds=None):
    evaluate.cross_validate(classifier(), rows, labels, folds)


def run_tune(evaluate, classifier, rows, labels):
    return evaluate.tune(classifier(), rows, labels, estimate=False).importance


def benchmark_grid_search():
    """k = 1..30 on five folds, against `GridSearchCV` with a `StandardScaler`"""
    import numpy
    from sklearn.datasets import load_digits
    from sklearn.model_selection import GridSearchCV
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    cases = {}
    for name in ("iris", "wine", "breast_cancer"):
        table = getattr(datasets, f"load_{name}")()
        cases[name] = table.rows, table.labels
    cases["digits"] = [array.tolist() for array in load_digits(return_X_y=True)]
    cases["5,000 x 10"] = blobs(5000, 10)[:2]
    for name, (rows, labels) in cases.items():
        pipeline = make_pipeline(StandardScaler(), KNeighborsClassifier())
        grid = {"kneighborsclassifier__n_neighbors": range(1, 31)}
        search = GridSearchCV(pipeline, grid, cv=make_folds(labels), refit=False)
        _, encoded_labels = numpy.unique(labels, return_inverse=True)
        run_peer = partial(search.fit, numpy.array(rows), encoded_labels)
        jobs = {name: (run_sweep, 1)}  # with the number of the peer's runs to compare it to
        if name == "iris":
            jobs["iris: the paper's protocol, against six runs"] = run_paper_protocol, 6
        for title, (job, peer_run_count) in jobs.items():
            *times, peer_time = time_long_actions(*bind_versions(job, rows, labels), run_peer)
            yield {
                "Data": title,
                "Seconds": times[0],
                "Speedup over `GridSearchCV`": peer_run_count * peer_time / times[0],
            } | make_baseline_column(times)


def generate_overlapping_classes(row_count, feature_count, class_count, separation):
    """Return Gaussian rows and labels. `separation` is the standard deviation of the centroids."""
    random = Random(SEED)
    centroids = [
        [random.gauss(0, separation) for _ in range(feature_count)] for _ in range(class_count)
    ]
    labels = [random.randrange(class_count) for _ in range(row_count)]
    return [[random.gauss(mean, 1) for mean in centroids[label]] for label in labels], labels


def generate_rare_categories(row_count):
    """Return rows of two categorical features with row_count / 4 values each, and random labels."""
    random = Random(SEED)
    rows = [[f"v{random.randrange(row_count // 4)}" for _ in range(2)] for _ in range(row_count)]
    return rows, random.choices("abc", k=row_count)


def generate_duplicate_rows(row_count):
    """Return rows of which 40% are zeros, which are among the neighbors of most of the others."""
    rows, labels = generate_overlapping_classes(row_count, 30, 3, separation=0.2)
    random = Random(SEED + 1)
    return [[0.0] * len(row) if random.random() < 0.4 else row for row in rows], labels


def benchmark_evaluation():
    """evaluation on tables of unusual shapes, through the functions that the commands call"""
    wide = partial(generate_overlapping_classes, 100, class_count=2, separation=0.2)
    nearly_random = partial(generate_overlapping_classes, 500, 40, 8, separation=0.08)
    cases = [
        ("`tune --no-estimate`", run_tune, "100 x 250", partial(wide, 250)),
        ("`tune --no-estimate`", run_tune, "100 x 1,000", partial(wide, 1000)),
        ("`compare`", run_compare, "500 x 40, nearly random classes", nearly_random),
        ("`compare`", run_compare, "400 x 8 in 80 classes", partial(generate_small_classes, 400)),
        (
            "`evaluate`",
            run_cross_validation,
            "10,000 x 2, with 2,500 categories each",
            partial(generate_rare_categories, 10_000),
        ),
        (
            "`evaluate`",
            run_cross_validation,
            "5,000 x 30, 40% duplicates",
            partial(generate_duplicate_rows, 5000),
        ),
        (
            "`evaluate --folds loo`",
            partial(run_cross_validation, folds="loo"),
            "3,000 x 6",
            partial(blobs, 3000, 6),
        ),
        ("`evaluate`", run_cross_validation, "100,000 x 8", partial(blobs, 100_000, 8)),
    ]
    for job_title, job, data_title, generate in cases:
        rows, labels = generate()[:2]
        times = time_long_actions(*bind_versions(job, rows, labels))
        yield {"Job": job_title, "Data": data_title, "Seconds": times[0]} | make_baseline_column(
            times
        )


def measure_peak_memory(program):
    return int(run_python("-c", f"{program}; print({PEAK_MEMORY})").split()[-1])


def benchmark_start_up():
    """a new process that loads iris and predicts one row, against scikit-learn's"""
    peer_program = (
        "from sklearn import datasets, neighbors; data = datasets.load_iris(return_X_y=True)"
        "; neighbors.KNeighborsClassifier().fit(*data).predict([[6, 3, 5, 1]])"
    )
    programs = {
        "API": "from pureknn import KNNClassifier, datasets; iris = datasets.load_iris()"
        "; KNNClassifier().fit(iris.rows, iris.labels).predict_one([6, 3, 5, 1])",
        "command line": "from pureknn.cli import main; main(['predict', 'iris', '-q', '6,3,5,1'])",
    }
    (peer_time,) = time_interleaved(partial(run_python, "-c", peer_program))
    peer_memory = measure_peak_memory(peer_program)
    for name, program in programs.items():
        runs = [partial(run_python, "-c", program, checkout=each) for each in list_checkouts()]
        times = time_interleaved(*runs, budget=2)
        yield {
            "Interface": name,
            "Seconds": times[0],
            "Speedup over scikit-learn": peer_time / times[0],
            "Fraction of its peak memory": measure_peak_memory(program) / peer_memory,
        } | make_baseline_column(times)


def measure_fit(row_count, feature_count, checkout=ROOT):
    """Return the CPU time of a fit in a new process, and the rise in its peak memory."""
    output = run_python("-c", FIT_PROGRAM, row_count, feature_count, checkout=checkout)
    seconds, memory = map(float, output.split())
    return seconds, memory


def measure_model_size(feature_count):
    """Return a model's size after fitting and after 1,000 queries, over its rows' size."""
    rows, labels, queries = blobs(20_000, feature_count, 1000)
    row_size = sys.getsizeof(rows[0]) + FLOAT_BYTES * feature_count
    table_size = sys.getsizeof(rows) + len(rows) * row_size
    tracemalloc.start()
    model = KNNClassifier().fit(rows, labels)
    fitted_size, _ = tracemalloc.get_traced_memory()
    model.predict(queries)
    queried_size, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return fitted_size / table_size, queried_size / table_size


def benchmark_fitting():
    """from 100,000 to 1,000,000 rows"""
    for feature_count in (3, 16):
        results = [
            min(measure_fit(100_000, feature_count, checkout) for _ in range(2))
            for checkout in list_checkouts()
        ]
        seconds, memory = results[0]
        large_seconds, large_memory = measure_fit(1_000_000, feature_count)
        fitted_ratio, queried_ratio = measure_model_size(feature_count)
        yield {
            "Features": str(feature_count),
            "Seconds for 100,000": seconds,
            "Growth in time": large_seconds / seconds,
            "In peak memory": large_memory / memory,
            "Model over its rows as tuples": fitted_ratio,
            "After 1,000 queries": queried_ratio,
        } | make_baseline_column([seconds for seconds, _ in results])


def read_with_csv_module(path):
    with open(path, newline="") as file:
        reader = csv.reader(file)
        next(reader)
        return [[float(value) for value in row[:-1]] for row in reader]


def benchmark_reading():
    """`read_csv`, against a `csv.reader` loop that calls `float` on each number"""
    shapes = (1000, 8), (20_000, 16), (200_000, 16), (200_000, 2), (2000, 500)
    readers = [module.read_csv for module in list_modules("tables")] + [read_with_csv_module]
    for name, (rows, labels, _) in generated(*shapes):
        path = write_csv("table.csv", rows, labels)
        *times, loop_time = time_interleaved(*[partial(read, path) for read in readers])
        value_count = len(rows) * (len(rows[0]) + 1)
        yield {
            "Data": name,
            "ns per value": times[0] / value_count * 1e9,
            "Time over the loop's": times[0] / loop_time,
        } | make_baseline_column(times)


def benchmark_predict_command():
    """`predict --input` with 2,000 of the rows as queries"""

    def predict_in_memory(rows, labels):
        KNNClassifier().fit(rows[2000:], labels[2000:]).predict(rows[:2000])

    for name, (rows, labels, _) in generated((4000, 6), (50_000, 12)):
        training_path = write_csv("training.csv", rows[2000:], labels[2000:])
        query_path = write_csv("queries.csv", rows[:2000], labels[:2000])
        arguments = "predict", training_path, "--input", query_path
        runs = [make_command(*arguments, checkout=each) for each in list_checkouts()]
        run_api = partial(predict_in_memory, rows, labels)
        *times, api_time = time_interleaved(*runs, run_api, budget=2)
        yield {
            "Data": name,
            "Seconds": times[0],
            "Time over the API's": times[0] / api_time,
        } | make_baseline_column(times)


SECTIONS = {
    "choosing_k": benchmark_grid_search,
    "evaluation": benchmark_evaluation,
    "start_up": benchmark_start_up,
    "fitting": benchmark_fitting,
    "reading": benchmark_reading,
    "command_line": benchmark_predict_command,
}
