"""Models of formats 1 and 2 load whole, parse query files as they did, and predict the same.

Some have columns that a new fit would exclude, reject or give another type: an id, a copy of the
label, free text, dates as text, booleans as text. Never regenerate these fixtures.
"""

import csv
import io
import json

import pytest
from pytest import approx
from support import ROOT

from pureknn.storage import load, save
from pureknn.tables import read_queries

FIXTURES = ROOT / "tests/fixtures"
VERSION_1_RESULTS = json.loads((FIXTURES / "version_1/answers.json").read_text())
QUERY_FILE_RESULTS = json.loads((FIXTURES / "version_2/query_results.json").read_text())


@pytest.fixture(params=["original", "saved again"])
def load_fixture(request, tmp_path):
    def load_model(name):
        model = load(FIXTURES / name)
        if request.param == "original":
            return model
        save(model, tmp_path / "model.json")
        return load(tmp_path / "model.json")

    return load_model


def list_neighbors(model, query):
    return [approx([neighbor.index, neighbor.distance]) for neighbor in model.neighbors(query)]


@pytest.mark.parametrize("name", VERSION_1_RESULTS)
def test_version_1_model_gives_recorded_predictions(name, load_fixture):
    model = load_fixture(f"version_1/{name}.json")
    columns = json.loads((FIXTURES / f"version_1/{name}.json").read_text())["columns"]
    for expected in VERSION_1_RESULTS[name]:
        for query in (expected["query"], dict(zip(columns, expected["query"], strict=True))):
            assert model.predict_one(query) == approx(expected["answer"])
            assert model.explain(query).scores == approx(dict(expected["scores"]))
            assert list_neighbors(model, query) == expected["neighbors"]


@pytest.mark.parametrize("name", QUERY_FILE_RESULTS)
def test_older_model_parses_query_file_as_recorded(name, load_fixture):
    model, expected = load_fixture(name), QUERY_FILE_RESULTS[name]
    queries = read_queries(io.StringIO(expected["query_file"]), model)
    assert json.loads(json.dumps(queries.rows, default=str)) == expected["rows"]
    assert queries.labels == expected["labels"]
    assert model.predict(queries.rows) == approx(expected["predictions"])
    assert [list_neighbors(model, row) for row in queries.rows] == expected["neighbors"]


@pytest.mark.parametrize("name", ["version_1/id_column.json", "version_2/dates_and_times.json"])
def test_predict_command_accepts_older_model(name, cli, tmp_path):
    (tmp_path / "queries.csv").write_text(QUERY_FILE_RESULTS[name]["query_file"], newline="")
    output, _ = cli("predict", FIXTURES / name, "--input", "queries.csv")
    predictions = [row["prediction"] for row in csv.DictReader(output.splitlines())]
    assert predictions == QUERY_FILE_RESULTS[name]["predictions"]
