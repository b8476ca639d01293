"""Writes tests/fixtures/version_1: models as release 0.1.0 saved them, and its predictions.

Run it only with that release (commit 1a16497) on PYTHONPATH, and only to add a model.
"""

import io
import json
from pathlib import Path

from pureknn import KNNClassifier, KNNRegressor
from pureknn.datasets import load_iris
from pureknn.reduce import condense
from pureknn.storage import VERSION, save
from pureknn.tables import read_csv

DIRECTORY = Path(__file__).parent.parent / "fixtures/version_1"
PATIENTS = """patient_id,age,note,sick,diagnosis
1,30,slept badly,0,no
2,52,a cough,0,no
3,41,sore knee,0,no
4,35,headache,1,yes
5,60,a rash,1,yes
6,47,dizzy,1,yes
"""
SALES = """day,price,sold
2024-01-05,3.5,few
2024-01-05,2.0,many
2024-02-11,3.1,few
2024-02-11,,many
2024-07-30,2.4,many
2024-07-30,3.9,few
"""


def fit_csv(model, text):
    table = read_csv(io.StringIO(text))
    return model.fit(table.rows, table.labels)


def build_cases():
    yield (
        "id_column",
        fit_csv(KNNClassifier(3), PATIENTS),
        [
            [3.5, 44, "a cough", 0],
            [9, 31, "new words", 1],
            [1, 60, "dizzy", 1],
        ],
    )
    yield (
        "dates_as_text",
        fit_csv(KNNClassifier(2, rule="dudani", missing="fill"), SALES),
        [
            ["2024-02-11", 2.5],
            ["2024-02-12", 3.0],
            [None, 3.8],
        ],
    )
    rows = [["1", 0.5], ["9", 0.7], ["9", 2.0], ["2.5", 1.1]]
    model = KNNClassifier(2, rule="inverse_square", metric="chebyshev").fit(rows, [0, 1, 1, 0])
    yield "numbers_as_text", model, [["8.5", 0.6], ["9", 0.4], ["9.0", 1.8], ["1", 1.9]]
    iris = load_iris()
    model = condense(KNNClassifier(metric="minkowski(3)"), iris.rows, iris.labels).model
    yield "condensed", model, [[5.0, 3.1, 1.9, 0.4], [6.1, 2.7, 4.9, 1.6], [6.0, 2.9, 4.4, 1.5]]
    model = KNNClassifier(3, rule="lpc(4)", metric="cosine").fit(iris.rows[::10], iris.labels[::10])
    yield "centers", model, [[5.0, 3.1, 1.9, 0.4], [6.1, 2.7, 4.9, 1.6]]
    rows = [[40, "S", 7], [55, "M", 7], [None, "L", 12], [90, "L", 12], [70, "M", 3]]
    model = KNNRegressor(
        3,
        rule="inverse",
        metric="manhattan",
        normalize="minmax",
        feature_weights={0: 2},
        ordered={1: ["S", "M", "L"]},
        categorical=[2],
        ties="first",
        missing="fill",
    ).fit(rows, [100, 150, 210, 300, 180])
    yield "regressor", model, [[60, "M", 12], [None, "S", 5], [95, "L", "7"]]


assert VERSION == 1
results = {}
for name, model, queries in build_cases():
    save(model, DIRECTORY / f"{name}.json")
    results[name] = [
        {
            "query": query,
            "answer": model.predict_one(query),
            "neighbors": [[n.index, n.distance] for n in model.neighbors(query)],
            "scores": list(model.explain(query).scores.items()),
        }
        for query in queries
    ]
lines = [f"{json.dumps(name)}: {json.dumps(cases)}" for name, cases in results.items()]
(DIRECTORY / "answers.json").write_text("{" + ",\n".join(lines) + "}\n")
