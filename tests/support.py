"""Shared test data generators, and a runner for subprocesses."""

import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from pureknn import KNNClassifier

ROOT = Path(__file__).parent.parent
SEARCHES = ["auto", "heap", "kdtree", "packed"]
VOTES = ["majority", "inverse", "inverse_square", "dudani", "gaussian"]
RULES = [*VOTES, "local_center", "cap", "lpc", "ldknn"]
COUNTING_RULES = [*VOTES, "ldknn"]  # those that take class weights
METRICS = [
    "euclidean",
    "manhattan",
    "minkowski(1.5)",
    "minkowski(3)",
    "minkowski(9)",
    "chebyshev",
    "cosine",
]


def fit_line_model(text, k=1, **parameters):
    """Fit a classifier on one unscaled feature, from value:label pairs such as "1:a 3:b"."""
    pairs = [item.split(":") for item in text.split()]
    model = KNNClassifier(k, **{"normalize": None, **parameters})
    return model.fit([[float(x)] for x, _ in pairs], [label for _, label in pairs])


def predict_probability(model, query, label):
    return model.predict_proba([query])[0][model.classes_.index(label)]


def generate_table(
    random, row_count, numeric_count, kind="smooth", categorical_count=0, has_missing=False
):
    """Return rows and labels. "tied" has few distinct values; "wild" has outliers."""
    labels = [random.choice("abc") for _ in range(row_count)]

    def generate_number(label, index):
        x = random.gauss("abc".index(label) * (index % 2 + 0.5), 1)
        if kind == "tied":
            return (round(x) + 7) / 10
        if kind == "wild":
            return x * 10.0 ** (index % 3 * 2) * (1e7 if random.random() < 0.01 else 1)
        return x

    def generate_category():
        return random.choice(["red", "red", "blue", f"rare{random.randrange(30)}"])

    table = [
        [
            *(generate_number(y, p) for p in range(numeric_count)),
            *(generate_category() for _ in range(categorical_count)),
        ]
        for y in labels
    ]
    for row in table[2::5] if has_missing and numeric_count + categorical_count > 1 else ():
        row[random.randrange(len(row))] = None
    return table, labels


def generate_basic_parameters(random, categorical_count=0):
    """Return a valid random combination of the parameters of the five steps."""
    metric = random.choice(["euclidean"] * 3 + (METRICS[:-1] if categorical_count else METRICS))
    return {
        "k": random.choice([1, 2, 3, 5, 8]),
        "rule": random.choice(VOTES if categorical_count else RULES),
        "metric": metric,
        "normalize": random.choice([None] if metric == "cosine" else [None, "zscore", "minmax"]),
        "feature_weights": (
            {0: random.choice([0.3, 2, 4])}
            if metric not in ("chebyshev", "cosine") and random.random() < 0.4
            else None
        ),
        "ties": random.choice(["keep", "first"]),
        "missing": "fill",
    }


def generate_basic_case(random, row_count, kinds=("smooth", "tied")):
    """Return random parameters, rows, labels and queries."""
    categorical_count = random.choice([0, 0, 1, 2])
    shape = random.randint(2, 5), random.choice(kinds), categorical_count, random.random() < 0.3
    return (
        generate_basic_parameters(random, categorical_count),
        *generate_table(random, row_count, *shape),
        generate_table(random, 12, *shape)[0],
    )


def generate_parameters(random, categorical_count=0, regress=False):
    """Like `generate_basic_parameters`, with Mahalanobis, abstention and class weights too."""
    parameters = generate_basic_parameters(random, categorical_count)
    parameters["rule"] = random.choice(VOTES if regress else RULES)
    if random.random() < 0.2:
        parameters |= {"metric": "mahalanobis", "feature_weights": None}
    if random.random() < 0.6:
        # On a "tied" table, many rows are exactly 0.1, 0.2 or 1 apart.
        parameters["radius"] = random.choice([0.1, 0.2, 1, 2.5, "50%", "90%", "100%"])
        parameters["k"] = random.choice([parameters["k"], parameters["k"], None])
    if not regress and random.random() < 0.4:
        parameters["min_share"] = random.choice([0.5, 0.6, 2 / 3, 1])
    if not regress and parameters["rule"] in COUNTING_RULES and random.random() < 0.5:
        parameters["class_weights"] = random.choice(["balanced", {"a": 2, "c": 0.5}])
    return parameters


def generate_case(random, row_count, regress=False, kinds=("smooth", "tied")):
    """Like `generate_basic_case`, with `generate_parameters`, and optionally numeric labels."""
    categorical_count = random.choice([0, 0, 1, 2])
    shape = random.randint(2, 4), random.choice(kinds), categorical_count, random.random() < 0.3
    table, labels = generate_table(random, row_count, *shape)
    return (
        generate_parameters(random, categorical_count, regress),
        table,
        [ord(label) + random.random() for label in labels] if regress else labels,
        generate_table(random, 8, *shape)[0],
    )


def run_python(*arguments, env=(), **options):
    """Run this Python, with the checkout importable."""
    environment = {**os.environ, "PYTHONPATH": str(ROOT), **dict(env)}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=environment, **options)


def import_file(path):
    return type(
        "Module",
        (),
        {k: staticmethod(v) for k, v in runpy.run_path(str(path)).items() if k[0] != "_"},
    )


def for_each_seed(count):
    """Run a test on this many seeds, times PUREKNN_SEEDS, which CI raises."""
    return pytest.mark.parametrize("seed", range(count * int(os.environ.get("PUREKNN_SEEDS", 1))))
