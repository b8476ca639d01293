"""Exports give the pinned predictions, and need no more than the pinned heap.

`python -m tests.scripts.freeze_export_pins` writes the fixture. Never raise a heap size in it.
"""

import json

import pytest
from support import ROOT, import_file

from pureknn.export import export_model
from pureknn.export.options import Form
from tests.export.pinned_cases import CASES, build_case
from tests.export.runtimes import FLOAT32, FLOAT64, build_query_script, run_script

PINS = json.loads((ROOT / "tests/fixtures/export_pins.json").read_text(encoding="utf-8"))

# The heap in KB, on 32-bit and 64-bit MicroPython, that commit 1a16497 needed for 150 x 4
# Gaussian floats. It had no gaussian rule, which gets dudani's.
GAUSSIAN_HEAP_LIMITS = {
    "majority": (16, 24),
    "inverse": (16, 25),
    "inverse_square": (17, 25),
    "dudani": (17, 25),
    "gaussian": (17, 25),
    "local_center": (20, 31),
    "cap": (21, 32),
    "lpc": (21, 32),
    "ldknn": (22, 33),
}


@pytest.mark.parametrize("name", CASES)
def test_export_gives_pinned_predictions(name, path, more_probes):
    model, options, queries = build_case(name)
    export_model(model, path, **options)
    predictions = list(map(import_file(path).predict, queries))
    assert predictions == pytest.approx(PINS[name]["predictions"])


@pytest.mark.parametrize("name", CASES)
def test_export_runs_in_pinned_heap(name, path, program, more_probes):
    runtime = program(FLOAT32)
    model, options, queries = build_case(name)
    export_model(model, path, **options)
    (prediction,) = run_script(
        runtime, path.parent, build_query_script(queries[0]), PINS[name]["heap_kb"]
    )
    expected = PINS[name]["predictions"][0]
    assert prediction == (pytest.approx(expected, rel=1e-4) if name == "regression" else expected)


@pytest.mark.parametrize("form", [Form.COMPACT, Form.INTEGER])
@pytest.mark.parametrize("rule", GAUSSIAN_HEAP_LIMITS)
def test_gaussian_floats_fit_heap_limit_in_either_form(rule, form, path, program, monkeypatch):
    """The exporter falls back to the integer form if the compact one fails one probe."""
    runtimes = program(FLOAT32), program(FLOAT64)
    monkeypatch.setattr("pureknn.export.model_writer.list_forms", lambda *_: [form])
    model, _, queries = build_case(f"gaussian {rule}")
    assert export_model(model, path).in_integers
    for runtime, heap_kb in zip(runtimes, GAUSSIAN_HEAP_LIMITS[rule]):
        predictions = run_script(runtime, path.parent, build_query_script(queries[0]), heap_kb)
        assert predictions == model.predict(queries[:1])
