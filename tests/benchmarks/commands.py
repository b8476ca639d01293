"""Whole commands, timed from the start of the process to its end."""

from functools import partial
from pathlib import Path
from random import Random

from pureknn import KNNClassifier, Neighbors, evaluate
from pureknn.tables import read_csv

from .tools import (
    SCRATCH,
    SEED,
    blobs,
    data_file,
    list_checkouts,
    make_baseline_column,
    run_python,
    time_interleaved,
    write_csv,
)

EXPORT_PATH = Path(SCRATCH.name, "model.py")


def make_command(*arguments, **options):
    """Return a function that runs `pureknn` with these arguments."""
    return partial(run_python, "-m", "pureknn", *arguments, **options)


def time_long_actions(*actions):
    """Return each action's CPU time. They are repeated only if they are short."""
    return time_interleaved(*actions, budget=3, min_rounds=1)


def generate_survey(row_count):
    """Return rows of three small integers, of which twelve are distinct, and their labels."""
    random = Random(SEED)
    rows = [[random.randrange(limit) for limit in (2, 2, 3)] for _ in range(row_count)]
    return rows, [sum(row) + random.gauss(0, 1) > 2 for row in rows]


def generate_small_classes(row_count):
    """Return the rows and labels of overlapping classes with five rows each."""
    random, class_count = Random(SEED), row_count // 5
    centroids = [[random.gauss(0, 1) for _ in range(8)] for _ in range(class_count)]
    labels = list(range(class_count)) * 5
    return [[random.gauss(mean, 0.5) for mean in centroids[label]] for label in labels], labels


def generate_noisy_labels(row_count):
    """Return `blobs`, with a quarter of the labels replaced at random."""
    random = Random(SEED)
    rows, labels, _ = blobs(row_count, 6)
    return rows, [random.randrange(3) if random.random() < 0.25 else label for label in labels]


def write_generated_files(generate, row_count):
    """Return the paths of a generated table, and of one with a tenth of the rows."""
    sizes = row_count, row_count // 10
    return [write_csv(f"{size}.csv", *generate(size)[:2]) for size in sizes]


def write_sampled_file(name):
    """Return the paths of a real table, and of a copy with every tenth row."""
    header, *lines = data_file(name).read_text().splitlines()
    sample_path = Path(SCRATCH.name, name)
    sample_path.write_text("\n".join([header, *lines[::10]]))
    return data_file(name), sample_path


def benchmark_commands():
    """whole commands"""
    condense = ["export", "--condense", "--output", EXPORT_PATH]
    cases = [  # a title or file name, the generator and its row count, and the command
        ("2,000 survey rows, 12 distinct", (generate_survey, 2000), ["compare"]),
        ("1,000 rows in 200 classes", (generate_small_classes, 1000), ["compare"]),
        ("optdigits.tes", None, ["compare"]),
        ("Default.csv", None, ["compare", "--label", "default"]),
        ("mammography.csv", None, ["evaluate"]),
        ("10,000 noisy rows", (generate_noisy_labels, 10_000), condense),
    ]
    for title, generator, (command, *options) in cases:
        if not generator and not data_file(title):
            continue
        path, tenth_path = (
            write_generated_files(*generator) if generator else write_sampled_file(title)
        )
        runs = [make_command(command, path, *options, checkout=each) for each in list_checkouts()]
        *times, tenth_time = time_long_actions(*runs, make_command(command, tenth_path, *options))
        yield {
            "Command": "`export --condense`" if command == "export" else f"`{command}`",
            "Data": title,
            "Seconds": times[0],
            "Growth from a tenth of the rows": times[0] / tenth_time,
        } | make_baseline_column(times)


def benchmark_features():
    """reading a file of 8 features and running a job, in Python and as a command"""
    _, _, queries = blobs(0, 8, 1000)
    input_option = ["--input", write_csv("new.csv", queries, [0, 1] * 500)]

    def predict(table, **parameters):
        KNNClassifier(**parameters).fit(table.rows, table.labels).predict(queries)

    def search_within_radius(table):
        neighbors = Neighbors().fit(table.rows)
        return [neighbors.within(row, 1.0) for row in queries]

    def read_and_run(job, path):
        job(read_csv(path))

    jobs = {  # the function, and the equivalent command
        "`predict`, 1,000 queries": (predict, ["predict", *input_option]),
        "with `mahalanobis`": (
            partial(predict, metric="mahalanobis"),
            ["predict", *input_option, "--metric", "mahalanobis"],
        ),
        "with learned weights": (
            partial(predict, feature_weights="learn"),
            ["predict", *input_option, "--feature-weights", "learn"],
        ),
        "with a radius of 1 and no k": (
            partial(predict, k=None, radius=1),
            ["predict", *input_option, "-k", "none", "--radius", "1"],
        ),
        "with a radius of 95%": (
            partial(predict, radius="95%"),
            ["predict", *input_option, "--radius", "95%"],
        ),
        "`similar`, 1,000 queries within 1": (
            search_within_radius,
            ["similar", *input_option, "--radius", "1"],
        ),
        "`similar`, every row's five nearest": (
            lambda table: Neighbors().fit(table.rows).graph(),
            ["similar"],
        ),
        "`tune`": (
            lambda table: evaluate.tune(KNNClassifier(), table.rows, table.labels),
            ["tune"],
        ),
    }
    path, tenth_path = write_generated_files(partial(blobs, feature_count=8), 10_000)
    for title, (job, (command, *options)) in jobs.items():
        python_time, tenth_time, command_time = time_long_actions(
            partial(read_and_run, job, path),
            partial(read_and_run, job, tenth_path),
            make_command(command, path, *options),
        )
        yield {
            "Job, on 10,000 rows": title,
            "Seconds in Python": python_time,
            "As a command": command_time,
            "Growth from a tenth of the rows": python_time / tenth_time,
        }


SECTIONS = {"waiting": benchmark_commands, "features": benchmark_features}
