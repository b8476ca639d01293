"""The programs in examples/."""

import ast
import re
import sys
from random import Random
from runpy import run_path

import pytest
from support import ROOT, run_python

from pureknn import KNNClassifier
from pureknn.datasets import load_iris, load_wine

EXAMPLE_DIRECTORY = ROOT / "examples"
EXPECTED_OUTPUTS = {
    "customer_response.py": "generated",
    "fraud.py": "generated",
    "medicine.py": "malignant",
    "minimal_knn.py": "150 g and 7 cm: apple",
    "neighbors_are_not_symmetric.py": "A\nA's nearest: X\nB is among A's 7 nearest: False",
    "own_metric.py": "recieve -> receive",
    "own_rule.py": "nearest_mean",
    "sensor_to_board.py": "On the board: walking",
}
# This one needs an exported module beside it, so tests/export/test_learner.py runs it.
BOARD_EXAMPLE_PATH = EXAMPLE_DIRECTORY / "gestures_on_board.py"
EXAMPLE_PATHS = sorted(set(EXAMPLE_DIRECTORY.glob("*.py")) - {BOARD_EXAMPLE_PATH})


@pytest.mark.parametrize("path", EXAMPLE_PATHS, ids=lambda path: path.name)
def test_example_prints_its_expected_output(path, tmp_path):
    result = run_python(path, cwd=tmp_path)
    assert result.stderr == ""
    assert EXPECTED_OUTPUTS[path.name] in result.stdout


def test_fraud_example_trades_recall_for_precision_and_ranks_fraud_first(capsys):
    run_path(str(EXAMPLE_DIRECTORY / "fraud.py"))
    output = capsys.readouterr().out
    recalls = [int(recall) for recall in re.findall(r"recall (\d+)%", output)]
    precisions = [int(precision) for precision in re.findall(r"precision (\d+)%", output)]
    assert recalls[0] >= 80 > recalls[-1]
    assert precisions[0] < precisions[-1]
    assert output.count("truly fraud") > output.count("truly honest")


def test_customer_example_ranks_responders_first_with_calibrated_probabilities(capsys):
    run_path(str(EXAMPLE_DIRECTORY / "customer_response.py"))
    rows = re.findall(r"(\d+) +(\d+) +(\d+) +(\d+)%", capsys.readouterr().out)
    assert len(rows) == 5
    for contact_count, expected, actual, recall in (map(int, row) for row in rows):
        assert expected == pytest.approx(actual, rel=0.25)
        assert recall >= 100 * contact_count / 1000


@pytest.fixture(scope="module")
def minimal_knn():
    return run_path(str(EXAMPLE_DIRECTORY / "minimal_knn.py"))["MinimalKNN"]


def test_minimal_knn_imports_only_the_standard_library():
    modules = set()
    for node in ast.walk(ast.parse((EXAMPLE_DIRECTORY / "minimal_knn.py").read_text())):
        if isinstance(node, ast.ImportFrom):
            modules.add(node.module)
        elif isinstance(node, ast.Import):
            modules.update(alias.name for alias in node.names)
    assert modules <= sys.stdlib_module_names


@pytest.mark.parametrize("k", [1, 2, 5, 20])
@pytest.mark.parametrize("load_dataset", [load_iris, load_wine])
def test_minimal_knn_equals_the_library_on_real_data(minimal_knn, load_dataset, k):
    dataset = load_dataset()
    rows, labels, queries = dataset.rows[0::2], dataset.labels[0::2], dataset.rows[1::2]
    model = minimal_knn(rows, labels, k)
    expected = KNNClassifier(k).fit(rows, labels).predict(queries)
    assert [model.predict_one(query) for query in queries] == expected


def test_minimal_knn_equals_the_library_with_ties_and_a_constant_feature(minimal_knn):
    random = Random(0)

    def generate_row(last_value):
        # Tenths on a small grid tie often, and rounding error hides the ties from ==.
        return (random.randint(58, 62) / 10, random.randint(1, 3) / 10, last_value)

    for _ in range(100):
        rows = [generate_row(0.1) for _ in range(random.randint(6, 15))]
        labels = random.choices("abc", k=len(rows))
        queries = [generate_row(random.random()) for _ in range(10)]
        k = random.randint(1, 6)
        model = minimal_knn(rows, labels, k)
        expected = KNNClassifier(k).fit(rows, labels).predict(queries)
        assert [model.predict_one(query) for query in queries] == expected
