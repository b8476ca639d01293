import io
import json
import os
from datetime import date
from random import Random

import pytest
from pytest import approx
from support import ROOT, VOTES, fit_line_model, generate_basic_case, generate_table

from pureknn import KNNClassifier, KNNError, KNNRegressor
from pureknn.reduce import condense, edit
from pureknn.storage import load, save

VERSION_1 = ROOT / "tests/fixtures/model_v1.json"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.json"


def test_version_1_model_gives_hand_computed_distances():
    """Never rewrite this fixture. The distances are by hand: minmax, Manhattan, height x 2."""
    model = load(VERSION_1)
    query = {"height": 15, "size": "mid", "zip": 7, "color": None}
    assert model.neighbors(query) == [
        (1, approx(0.5), "1"),
        (0, approx(1), 1),
        (2, approx(3), (1, 2)),
    ]
    assert model.explain(query).scores == approx({"1": 2, 1: 1, (1, 2): 1 / 3})


@pytest.mark.parametrize("seed", range(60))
def test_loaded_model_gives_identical_predictions(seed, path):
    parameters, rows, labels, queries = generate_basic_case(
        Random(seed), 25, ["smooth", "tied", "wild"]
    )
    model = KNNClassifier(**parameters).fit(rows, labels)
    for original in (model, condense(model).model):
        save(original, path)
        assert load(path).predict_proba(queries) == original.predict_proba(queries)
        assert load(path).neighbors(queries[0]) == original.neighbors(queries[0])
    if parameters["rule"] in VOTES:
        model = KNNRegressor(**parameters).fit(rows, range(25))
        save(model, path)
        assert load(path).predict(queries) == model.predict(queries)


def test_label_types_and_column_names_round_trip(path):
    labels = [1, "1", 0.5, (1, ("x", True)), False, "\ud800\n"]
    rows = [{"é": n, (0, 1): 1, 5: "x"} for n in range(6)]
    save(KNNClassifier(1, categorical=[5], rule="inverse").fit(rows, labels), path)
    assert repr(load(path).predict(rows)) == repr(labels)


def test_save_ignores_parameters_changed_after_fit(path):
    model = fit_line_model("1:a 2:b 3:b", 3, rule="lpc(2)")
    model.k = 1
    save(model, path)
    assert (load(path).k, load(path).rule) == (3, "lpc(2)")


@pytest.mark.parametrize(
    "model, message",
    [
        (fit_line_model("1:a", metric=lambda a, b: 1), "your own metric"),
        (fit_line_model("1:a", rule=lambda ds: ds), "your own rule"),
        (KNNClassifier(1).fit([[1]], [date(2020, 1, 1)]), "label .* cannot be written"),
        (KNNClassifier(), "not fitted"),
    ],
)
def test_unserializable_model_leaves_existing_file_unchanged(model, message, path):
    path.write_text("old")
    with pytest.raises(KNNError, match=message):
        save(model, path)
    assert path.read_text() == "old"


def test_failed_write_leaves_existing_file_and_no_temporary_file(path, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    path.write_text("old")
    monkeypatch.setattr(os, "replace", fail)
    with pytest.raises(KNNError, match="No space"):
        save(fit_line_model("1:a"), path)
    assert [(file.name, file.read_text()) for file in path.parent.iterdir()] == [(path.name, "old")]


@pytest.mark.parametrize(
    "text, message",
    [
        (VERSION_1.read_text()[:-30], "damaged"),
        (VERSION_1.read_text().replace('"version": 1', '"version": 99'), "newer.*Upgrade"),
        (VERSION_1.read_text().replace('"rows"', '"rose"'), "damaged .it has no 'rows'"),
        ('{"name": "x"}', "not a pureknn model"),
        ("a,b\n1,2\n", "not a saved model"),
        ("[" * 500_000, "not a saved model"),
    ],
    ids=range(6),
)
def test_invalid_model_file_is_rejected(text, message):
    with pytest.raises(KNNError, match=message):
        load(io.StringIO(text))


def test_mutated_model_loads_or_raises_knn_error(path):
    save(load(VERSION_1), path)
    texts = [VERSION_1.read_text(), path.read_text()]
    random, outcomes = Random(0), set()
    invalid_values = [
        None,
        True,
        -1,
        0,
        99,
        10**400,
        1e-320,
        1e308,
        float("nan"),
        "",
        "x",
        "cosine",
        "cap",
        [],
        [[]],
        [0, 0],
        {},
        {"a": 1},
    ]
    for _ in range(2500):
        document = json.loads(random.choice(texts))
        container = document
        while True:
            key = random.choice(
                list(container) if isinstance(container, dict) else range(len(container))
            )
            if (
                not (isinstance(container[key], (list, dict)) and container[key])
                or random.random() < 0.25
            ):
                break
            container = container[key]
        if random.random() < 0.2:
            del container[key]
        else:
            container[key] = random.choice(invalid_values)
        try:
            outcomes.add(
                "Prediction"
                in str(load(io.StringIO(json.dumps(document))).explain([15, "mid", 7, None]))
            )
        except KNNError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}


@pytest.mark.parametrize(
    "metric_parameters", [{"feature_weights": "learn"}, {"metric": "mahalanobis"}]
)
def test_reduced_model_keeps_the_learned_metric(metric_parameters, path):
    rows, labels = generate_table(Random(0), 40, 3)
    full = KNNClassifier(40, **metric_parameters).fit(rows, labels)
    distances = {n.index: n.distance for n in full.neighbors([0, 1, 2])}
    reduction = edit(full)
    assert len(reduction.indices) < 40
    save(reduction.model, path)
    for model in (reduction.model, load(path)):
        neighbors = {reduction.indices[n.index]: n.distance for n in model.neighbors([0, 1, 2])}
        assert neighbors == approx({row: distances[row] for row in reduction.indices})


@pytest.mark.parametrize("factor", [[[0.0]], [[1.0, 2.0]], []])
def test_invalid_whitening_is_rejected(factor, path):
    save(fit_line_model("1:a 2:a 5:b", metric="mahalanobis"), path)
    document = json.loads(path.read_text())
    document["learned"]["whitening"]["factor"] = factor
    with pytest.raises(KNNError, match="whitening does not match"):
        load(io.StringIO(json.dumps(document)))
