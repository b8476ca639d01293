"""The benchmark's data sets, timers, and access to a baseline commit."""

import compileall
import csv
import importlib.util
import io
import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
import zipfile
from functools import cache, partial
from pathlib import Path
from random import Random

import pureknn
from pureknn.tables import read_csv

ROOT = Path(__file__).parents[2]
BASELINE = os.environ.get("PUREKNN_BASELINE")  # the commit of --baseline, if any
SEED = int(os.environ.get("PUREKNN_SEED", 0))
QUERY_COUNT = 50
MAX_ROUNDS = 100
SCRATCH = tempfile.TemporaryDirectory()


def blobs(row_count, feature_count, query_count=QUERY_COUNT):
    """Return the rows and labels of three overlapping Gaussian classes, and queries from them."""
    random = Random(SEED)
    centroids = [[random.gauss(0, 1) for _ in range(feature_count)] for _ in range(3)]
    labels = [random.randrange(3) for _ in range(row_count + query_count)]
    rows = [tuple([random.gauss(mean, 1) for mean in centroids[label]]) for label in labels]
    return rows[:row_count], labels[:row_count], rows[row_count:]


def data_file(name):
    """Return the path of a file in PUREKNN_DATA, or None if it is absent."""
    path = Path(os.environ.get("PUREKNN_DATA", "."), name)
    return path.resolve() if path.is_file() else None


def real_files(*names):
    """Yield `name, (rows, labels, queries)` for each file that is present."""
    for name in filter(data_file, names):
        table = read_csv(data_file(name), 0 if name.startswith("letter") else -1)
        yield name, (table.rows[QUERY_COUNT:], table.labels[QUERY_COUNT:], table.rows[:QUERY_COUNT])


def generated(*shapes):
    """Yield `title, (rows, labels, queries)` for each (row count, feature count)."""
    for row_count, feature_count in shapes:
        yield f"{row_count:,} x {feature_count}", blobs(row_count, feature_count)


def write_csv(name, rows, labels):
    """Write numeric rows and their labels to a temporary file, and return its path."""
    path = Path(SCRATCH.name, name)
    with open(path, "w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([f"x{index}" for index in range(len(rows[0]))] + ["class"])
        for row, label in zip(rows, labels):
            writer.writerow([round(value, 4) for value in row] + [f"c{label}"])
    return path


@cache
def list_checkouts():
    """Return this checkout's directory, and then the baseline's, if there is one."""
    directories = [ROOT]
    if BASELINE:
        directories.append(Path(SCRATCH.name, "baseline"))
        archive = subprocess.check_output(["git", "archive", "--format=zip", BASELINE], cwd=ROOT)
        zipfile.ZipFile(io.BytesIO(archive)).extractall(directories[-1])
    for directory in directories:
        compileall.compile_dir(directory / "pureknn", quiet=1)
    return directories


@cache
def list_packages():
    """Return the package `pureknn`, and then the baseline's, if there is one."""
    if not BASELINE:
        return [pureknn]
    path = list_checkouts()[-1] / "pureknn/__init__.py"
    spec = importlib.util.spec_from_file_location("baseline", path)
    package = sys.modules["baseline"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)
    return [pureknn, package]


def list_modules(name):
    """Return a submodule, such as "evaluate", of each of `list_packages()`."""
    return [importlib.import_module(f"{package.__name__}.{name}") for package in list_packages()]


def make_baseline_column(times):
    """Return the speedup column for one time from each checkout. It is empty without a baseline."""
    return {f"Speedup over {BASELINE}": times[1] / times[0]} if BASELINE else {}


def run_python(*arguments, checkout=ROOT, cpu_limit=None):
    """Run Python on a checkout and return its output. It is killed after `cpu_limit` seconds."""
    set_limit = None
    if cpu_limit:
        set_limit = partial(resource.setrlimit, resource.RLIMIT_CPU, (cpu_limit, cpu_limit))
    result = subprocess.run(
        [sys.executable, *map(str, arguments)],
        capture_output=True,
        text=True,
        cwd=checkout,
        env=os.environ | {"PYTHONPATH": str(checkout)},
        preexec_fn=set_limit,
    )
    if result.returncode and not (cpu_limit and result.returncode == -signal.SIGKILL):
        sys.exit(result.stderr)
    return result.stdout


def get_cpu_time():
    """Return the CPU time of this process and its children."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def time_interleaved(*actions, budget=0.3, min_rounds=2):
    """Return each action's minimum CPU time, over as many rounds as `budget` seconds allow."""
    rounds = []
    deadline = get_cpu_time() + budget
    while len(rounds) < min_rounds or (get_cpu_time() < deadline and len(rounds) < MAX_ROUNDS):
        times = []
        for action in actions:
            start = get_cpu_time()
            action()
            times.append(get_cpu_time() - start)
        rounds.append(times)
    return list(map(min, zip(*rounds)))
