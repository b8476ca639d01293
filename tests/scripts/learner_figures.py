"""Print the tables of docs/learner.md. It needs `mpy32-A`, `mpy32-C` and `mpy-cross`."""

import json
import subprocess
import tempfile
from pathlib import Path
from random import Random

from pureknn import KNNClassifier
from pureknn.export import export_learner
from tests.benchmarks.plain_loop import PLAIN_LOOP
from tests.export.runtimes import FLOAT30, FLOAT32, find_min_heap, run_process, run_script

ROW_COUNT = 200  # of training rows, and of queries
SENSORS = {
    "GPS": lambda random, label: [
        round(37.7749 + random.gauss(label * 2e-4, 1e-4), 6),
        round(-122.4194 + random.gauss(label * 3e-4, 1e-4), 6),
    ],
    "Unix seconds": lambda random, label: [1799400000 + round(random.gauss(label * 3600, 1500))],
    "Pressure, in pascals": lambda random, label: [round(101325 + random.gauss(label * 2, 1), 1)],
}

# The plain loop is given its scale factors, and subtracts before it scales, for precision.
SETUP = f"""import gc, json, time
from model import KNN
with open("data.json") as file:
    rows, labels, queries, factors = json.load(file)
model = KNN().fit(rows, labels)
{PLAIN_LOOP}
def scale(row):
    return [(x - first) * factor for x, first, factor in zip(row, rows[0], factors)]
POINTS = [(scale(row), label) for row, label in zip(rows, labels)]
"""
PREDICTIONS = """print([model.predict(query) for query in queries])
print([predict_plain(scale(query)) for query in queries])
"""
TIMES = """def measure(function, arguments):
    gc.collect()
    start, repeats = time.clock(), 0
    while time.clock() - start < 0.1:
        repeats += 1
        for argument in arguments:
            function(argument)
    return (time.clock() - start) / repeats
queries = queries[:30]
scaled = [scale(query) for query in queries]
model.max_rows = len(rows)
pairs = list(zip(rows, labels))[:30]
def add(index):
    model.add(*pairs[index])
def add_and_predict(index):
    add(index)
    model.predict(queries[index])
for _ in range(5):
    print((
        measure(predict_plain, scaled),
        measure(model.predict, queries),
        measure(add, range(30)),
        measure(add_and_predict, range(30)),
    ))
"""
ADDS = """from model import KNN
model = KNN(max_rows={max_rows})
for i in range({count}):
    model.add([i * 0.37 % 11, i * 1.3 % 7, i % 5], "ab"[i % 2])
model.predict([1, 2, 3])
model.save("saved")
"""


def write_data(directory, generate_row, row_count):
    """Write three classes of rows for SETUP, and return the library's predictions."""
    random = Random(0)
    labels = [index % 3 for index in range(row_count + ROW_COUNT)]
    rows = [generate_row(random, label) for label in labels]
    model = KNNClassifier().fit(rows[:row_count], labels[:row_count])
    factors = [1 / scale.divisor for scale in model.fitted.scales]
    data = [rows[:row_count], labels[:row_count], rows[row_count:], factors]
    (directory / "data.json").write_text(json.dumps(data))
    return model.predict(rows[row_count:])


def print_agreement(directory):
    print("| Readings | Learner, A | Plain loop, A | Learner, C | Plain loop, C |")
    print("|---|---|---|---|---|")
    for name, generate_row in SENSORS.items():
        expected = write_data(directory, generate_row, ROW_COUNT)
        counts = [
            str(sum(a == b for a, b in zip(predictions, expected)))
            for runtime in (FLOAT32, FLOAT30)
            for predictions in run_script(runtime, directory, SETUP + PREDICTIONS)
        ]
        print(f"| {name} | {' | '.join(counts)} |")


def print_speed(directory):
    print("\n| Rows x features | Faster than a plain loop, A | C | First after `add`, A | C |")
    print("|---|---|---|---|---|")
    for row_count, feature_count in (50, 3), (200, 3), (200, 12), (1000, 12):

        def generate_row(random, label, feature_count=feature_count):
            return [random.gauss(1.5 * label, 1) for _ in range(feature_count)]

        write_data(directory, generate_row, row_count)
        speedups, delays = [], []
        for runtime in (FLOAT32, FLOAT30):
            plain, predict, add, both = map(
                min, zip(*run_script(runtime, directory, SETUP + TIMES))
            )
            speedups.append(f"{plain / predict:.1f}")
            delays.append(f"{(both - add) / predict:.1f}")
        print(f"| {row_count:,} x {feature_count} | {' | '.join(speedups + delays)} |")


def print_heap(directory):
    small = ADDS.format(max_rows=None, count=50)
    bounded = ADDS.format(max_rows=200, count=1000)
    print("\n| File | 50 x 3 | 100,000 adds, `max_rows=200` |\n|---|---|---|")
    for name in ("knn.py", "knn.mpy"):
        if name.endswith(".mpy"):
            subprocess.run(["mpy-cross", "model.py"], cwd=directory, check=True)
            (directory / "model.py").unlink()
        heap_kb = find_min_heap(FLOAT32, directory, bounded)
        while run_process(
            FLOAT32, directory, ADDS.format(max_rows=200, count=100_000), heap_kb
        ).returncode:
            heap_kb += 1  # fragmentation can need a little more than a short run
        print(f"| `{name}` | {find_min_heap(FLOAT32, directory, small)} | {heap_kb} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        export_learner(Path(temporary) / "model.py")
        for print_table in (print_agreement, print_speed, print_heap):
            print_table(Path(temporary))
