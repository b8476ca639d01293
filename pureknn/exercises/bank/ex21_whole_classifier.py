"""A whole classifier, on real wines (lesson 15)"""

import math
import statistics

Rows = list[list[float]]


def classify(training: Rows, labels: list[str], queries: Rows) -> list[str]:
    """Return a list with a predicted label for each query, from a kNN classifier of your own.

    `training` is the training set, and `labels[i]` is the label of `training[i]`. `queries` are
    more rows, whose labels you are not told. A row is a list of numbers, one for each feature.
    There may be any number of features and of classes. No feature is constant in the training set.

    You have written every step before:

    1. Scale each feature by its z-score (exercise 7) or by min-max scaling. Fit the scaling to the
       training set alone: the prediction for one query must not depend on the other queries.
    2. Compute the distance from the query to each training row: Euclidean (exercise 1) or
       Manhattan. Training rows may be duplicates, and a query may equal one of them.
    3. Find the k nearest neighbors (exercise 2). You choose k, from 1 to 25.
    4. Predict by their majority vote (exercise 3) or distance-weighted vote (exercise 9). Break a
       tied vote in favor of the nearer neighbor.

    The checker runs 5-fold cross-validation on 178 real wines of three classes, with 13 chemical
    features. Your accuracy must be at least 90%. It shuffles the rows, renames the classes and
    changes the units, so rely only on your arguments. One call has an extra query with values a
    thousand times too large. Any label will do for that one, but your code must not crash.

    It also tries small synthetic data sets, on which all of the choices above give the same
    predictions, but a bug in one step does not.

    Do not modify the lists, and do not use the classifier of pureknn or any other library. You may
    add functions to this file, or import your earlier ones, as in
    `from ex03_majority import majority`.

    >>> training = [[1, 900], [2, 950], [3, 920], [7, 910], [8, 940], [9, 930]]
    >>> classify(training, ["a", "a", "a", "b", "b", "b"], [[2, 930], [8, 920]])
    ['a', 'b']
    """
    k = 5
    features = list(zip(*training))
    means = [statistics.fmean(values) for values in features]
    sds = [statistics.pstdev(values) for values in features]

    def standardize(row: list[float]) -> list[float]:
        return [(x - mean) / sd for x, mean, sd in zip(row, means, sds)]

    points = [standardize(row) for row in training]
    predictions = []
    for query in map(standardize, queries):
        distances = [math.dist(point, query) for point in points]
        order = sorted(range(len(points)), key=lambda i: distances[i])
        votes = [labels[i] for i in order[:k]]
        predictions.append(max(votes, key=votes.count))
    return predictions


# ---- for the checker ----
from ..classifier_checks import check_classifier as check_behavior  # noqa: E402, F401

HINTS = [
    "Make it work for one query first. Without scaling, its accuracy is only about 75%.",
    "`list(zip(*training))` gives each feature's values. Find their means and sds before the loop.",
    "Scale the training set and the queries with those same means and sds. k = 5 is good enough.",
]
TIMEOUT = 30
