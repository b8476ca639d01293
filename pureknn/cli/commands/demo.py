"""Classify two iris flowers, and show the arithmetic."""

from argparse import ArgumentParser, Namespace

from ...datasets import load_iris
from ...model.estimators import KNNClassifier

EXAMPLES = ["demo"]


def add_options(parser: ArgumentParser) -> None:
    """This command has no options."""


def run(args: Namespace) -> None:
    iris = load_iris().select("sepal_length", "petal_length")
    cases = [
        ("Flower 1: majority vote", (5.3, 1.6), "majority", None),
        ("Flower 2: 1/d^2 vote, and petal_length weighted 2", (6.1, 4.8), "inverse_square", (1, 2)),
    ]
    print("Two new flowers, each classified by its 3 nearest neighbors among 150 labeled irises.")
    for title, query, rule, weights in cases:
        model = KNNClassifier(3, rule=rule, feature_weights=weights, normalize=None, ties="first")
        print(f"\n{title}\n{'=' * len(title)}\n")
        print(model.fit(iris.rows, iris.labels).explain(query))
    print("\nTry one near a class boundary: pureknn predict iris --query 6.2,2.8,4.9,1.6 --explain")
