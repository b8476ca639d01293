"""The exports whose predictions and heap sizes are pinned in tests/fixtures/export_pins.json."""

from random import Random

from pureknn import KNNClassifier, KNNRegressor, datasets
from pureknn.export.model_writer import CLASSIFIER_RULES

METRICS = ["manhattan", "chebyshev", "minkowski(3)", "cosine", "mahalanobis"]

# name: (data set, model parameters, export options)
CASES = {
    **{f"iris {rule}": ("iris", {"rule": rule}, {}) for rule in CLASSIFIER_RULES},
    **{f"gaussian {rule}": ("gaussian", {"rule": rule}, {}) for rule in CLASSIFIER_RULES},
    **{f"iris {metric}": ("iris", {"metric": metric}, {}) for metric in METRICS},
    "iris rows_file": ("iris", {}, {"rows_file": True}),
    "iris viper": ("iris", {}, {"viper": True}),
    "iris extras": ("iris", {"ties": "first"}, {"extras": ["shares", "neighbors"]}),
    "iris abstaining": ("iris", {"radius": 0.5, "min_share": 0.7}, {}),
    "penguins majority": ("penguins", {"missing": "fill"}, {}),
    "penguins ldknn": ("penguins", {"missing": "fill", "rule": "ldknn"}, {}),
    "regression": ("regression", {"rule": "inverse"}, {}),
}


def load_data_set(name):
    """Return the rows and labels of a bundled data set, or of 150 x 4 Gaussian floats."""
    if name in ("iris", "penguins"):
        table = getattr(datasets, f"load_{name}")()
        return table.rows, table.labels
    random = Random(0)
    rows = [[random.gauss(index % 3, 1) for _ in range(4)] for index in range(150)]
    if name == "regression":
        return rows, [sum(row) for row in rows]
    return rows, ["abc"[index % 3] for index in range(150)]


def build_case(name):
    """Return a case's fitted model, export options and queries."""
    data_set, parameters, options = CASES[name]
    rows, labels = load_data_set(data_set)
    estimator = KNNRegressor if data_set == "regression" else KNNClassifier
    queries = [
        [round(value + 0.2, 2) if isinstance(value, float) else value for value in row]
        for row in rows[1::6]
    ]
    return estimator(**parameters).fit(rows, labels), options, queries
