"""k-nearest neighbors in pure Python.

    >>> model = KNNClassifier(k=3).fit([[1], [2], [3], [8], [9]], list("aaabb"))
    >>> model.predict([[2.5], [7]])
    ['a', 'b']

The core imports only itself and the standard library. To follow one prediction, read it in
this order:

    classifier.py    the five steps, in order
    neighbors.py     `fit`, and steps 1 to 3 joined
    normalize.py     step 1: scale the features
    metrics.py       step 2: measure distances
    search/heap.py   step 3: select the k nearest, and resolve ties
    rule.py          step 4: score the classes,
    vote.py                  by a vote,
    centers.py               by their centroids,
    ldknn.py                 or by their centroids and variances
    verdict.py       step 5: select the winner, or abstain
    regressor.py     steps 4 and 5 for a numeric target: a weighted mean,
    local_linear.py          or a fitted plane, with cholesky.py and one_hot.py

The default model, a majority vote, needs none of centers.py, ldknn.py, or the files after
verdict.py. errors.py has the one exception class. The estimator classes in model/ validate their
input, and then call the core.

"The article" and "the paper" are the two publications that docs/methods.md cites: an
introduction to kNN, and the source of LD-kNN.
"""

from .errors import KNNError
from .model.estimators import KNNClassifier, KNNRegressor, Neighbors

__all__ = ["KNNClassifier", "KNNError", "KNNRegressor", "Neighbors"]
__version__ = "0.3.0"
