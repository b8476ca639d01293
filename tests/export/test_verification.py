"""The exporter's verification reports what a board computes, and its arguments are validated."""

from random import Random

import pytest
from support import fit_line_model

from pureknn import KNNClassifier, KNNError, KNNRegressor
from pureknn.export import export_model
from pureknn.export.float_emulation import EmulatedModule, compile_for_emulation
from pureknn.reduce import condense
from pureknn.storage import load, save
from pureknn.vote import inverse_square_weights
from tests.export.runtimes import ARM, FLOAT30, FLOAT32, build_batch_script, run_script

ARITHMETIC = """
from math import sqrt
def compute(a, b):
    x = sqrt(a * a + b / 3) - 7 / 9
    x /= 11
    return int(x * 2.0 ** 24), round(a / 0.125 - b)
"""


@pytest.mark.parametrize("runtime, bits", [(FLOAT32, 32), (ARM, 32), (FLOAT30, 30)])
def test_emulated_floats_equal_micropython_floats(program, tmp_path, runtime, bits):
    random = Random(0)
    pairs = [(random.randrange(1, 9999) / 8, random.randrange(9999)) for _ in range(200)]
    module = EmulatedModule(compile_for_emulation(ARITHMETIC), bits)
    emulated = [module.namespace["compute"](*module.convert_floats(pair)) for pair in pairs]
    code = f"{ARITHMETIC}\nfor pair in {pairs}: print(compute(*pair))"
    assert run_script(program(runtime), tmp_path, code) == emulated


def generate_readings(random, count):
    """Return temperatures, 2% of which are the error code -9999, each with an irrelevant flag."""
    rows = [[round(random.gauss(20, 3), 1), random.randrange(2)] for _ in range(count)]
    labels = ["warm" if temperature > 20 else "cold" for temperature, _ in rows]
    for row in rows:
        if random.random() < 0.02:
            row[0] = -9999
    return rows, labels


@pytest.mark.parametrize("is_saved", [False, True])
def test_reduced_model_is_verified_on_removed_rows(is_saved, path, run_everywhere, more_probes):
    """Both kept rows have flag 1. From a query with flag 0, 32 bits cannot tell them apart."""
    rows, labels = generate_readings(Random(0), 300)
    reduction = condense(KNNClassifier(), [[19.9, 1], [20.1, 1], *rows], ["cold", "warm", *labels])
    model = reduction.model
    model.set_fitted(reduction._fit_reduced(reduction._full, [0, 1]))
    if is_saved:
        save(model, path)
        model = load(path)
    report = export_model(model, path)
    queries = [row for row in generate_readings(Random(1), 100)[0] if row[0] != -9999]
    for predictions in run_everywhere(build_batch_script(queries), report.needs_doubles):
        assert predictions == model.predict(queries)


def test_disagreeing_file_is_not_written(iris, path, monkeypatch, more_probes):
    monkeypatch.setattr("pureknn.export.switches.VOTES", {"gaussian": inverse_square_weights})
    model = KNNClassifier(10, rule="gaussian").fit(iris.rows[:100:10], "aaaaaaaabb")
    with pytest.raises(KNNError, match=r"only [\d.]+%"):
        export_model(model, path, rows_file=True)
    assert list(path.parent.iterdir()) == []


@pytest.mark.parametrize(
    "model, options, message",
    [
        (fit_line_model("1:a", rule=lambda distances: distances), {}, "rule.*lambda"),
        (fit_line_model("1:a"), {"extras": ["proba"]}, 'extras="proba"'),
        (KNNRegressor(1).fit([[1]], [1]), {"extras": "shares"}, 'extras="shares"'),
        (KNNClassifier(1, metric="haversine").fit([[1, 2]], "a"), {}, 'metric="haversine"'),
    ],
)
def test_unsupported_model_or_option_raises(model, options, message, path):
    with pytest.raises(KNNError, match=message):
        export_model(model, path, **options)
    assert not path.exists()


def test_row_of_only_missing_values_is_not_a_probe(path, more_probes):
    """The library rejects such a query too, so it must not lower the agreement."""
    rows = [[n, n % 3] for n in range(20)] + [[None, None]]
    model = KNNClassifier(1, missing="fill").fit(rows, "a" * 10 + "b" * 11)
    assert export_model(model, path).agreement == 1
