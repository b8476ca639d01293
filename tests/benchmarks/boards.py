"""Exported files on MicroPython with 32-bit floats. It needs `mpy32-A` on the PATH."""

import json
import shutil
import tempfile
from pathlib import Path

from pureknn import KNNClassifier, datasets
from pureknn.export import export_model
from tests.export.runtimes import FLOAT32, run_script

from .plain_loop import PLAIN_LOOP
from .tools import generated, real_files

MAX_ROWS, MAX_QUERIES = 2000, 20

# The baseline is a plain loop, which gets its rows and queries already scaled.
TIMING_SCRIPT = f"""
import gc, json, time, model, viper_model
POINTS, SCALED, QUERIES = [], [], []
for line in open("rows.json"):
    name, values, label = json.loads(line)
    globals()[name].append((tuple(values), label) if name == "POINTS" else values)
{PLAIN_LOOP}
def measure_time(predict, queries):
    gc.collect()
    start, round_count = time.clock(), 0  # CPU time, in whole milliseconds
    while time.clock() - start < 0.05:
        round_count += 1
        for query in queries:
            predict(query)
    return (time.clock() - start) / round_count
cases = [(predict_plain, SCALED), (model.predict, QUERIES), (viper_model.predict, QUERIES)]
repeats = [[measure_time(*case) for case in cases] for _ in range(5)]
print([min(times) for times in zip(*repeats)])
"""


def measure_boards():
    """exported files on 32-bit MicroPython, times faster than a plain loop"""
    if not shutil.which(FLOAT32):
        return
    iris = datasets.load_iris()
    cases = [
        ("iris", (iris.rows, iris.labels, iris.rows[::3])),
        *generated((500, 3), (500, 6), (1000, 6), (2000, 16)),
        *real_files("Vehicle.csv", "letter-recognition.data", "optdigits.tra"),
    ]
    for name, (rows, labels, queries) in cases:
        model = KNNClassifier().fit(rows[:MAX_ROWS], labels[:MAX_ROWS])
        fitted, queries = model.fitted, queries[:MAX_QUERIES]
        data = [("POINTS", *pair) for pair in zip(fitted.points, fitted.labels)]
        data += [("SCALED", fitted.scale(row), None) for row in queries]
        data += [("QUERIES", row, None) for row in queries]
        with tempfile.TemporaryDirectory() as directory:
            export_model(model, Path(directory, "model.py"))
            export_model(model, Path(directory, "viper_model.py"), viper=True)
            Path(directory, "rows.json").write_text("\n".join(map(json.dumps, data)))
            [(baseline_time, default_time, viper_time)] = run_script(
                FLOAT32, Path(directory), TIMING_SCRIPT, heap_kb=8192
            )
        yield {
            "Data": name,
            "Rows": f"{len(fitted.points):,}",
            "Default": baseline_time / default_time,
            "`--viper`": baseline_time / viper_time,
        }


SECTIONS = {"boards": measure_boards}
