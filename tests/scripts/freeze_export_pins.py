"""Print tests/fixtures/export_pins.json. It needs `mpy32-A` on the PATH."""

import json
import runpy
import tempfile
from pathlib import Path

from pureknn.export import export_model
from tests.export.pinned_cases import CASES, build_case
from tests.export.runtimes import FLOAT32, build_query_script, find_min_heap


def measure_case(name, directory):
    model, options, queries = build_case(name)
    export_model(model, directory / "model.py", **options)
    predict = runpy.run_path(str(directory / "model.py"))["predict"]
    heap_kb = find_min_heap(FLOAT32, directory, build_query_script(queries[0]))
    return {"heap_kb": heap_kb, "predictions": list(map(predict, queries))}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        pins = {name: measure_case(name, Path(directory)) for name in CASES}
    lines = [f"{json.dumps(name)}: {json.dumps(pin)}" for name, pin in pins.items()]
    print("{" + ",\n".join(lines) + "}")
