"""k-nearest-neighbors classification: the five steps, in order.

A `Plan` holds the hyperparameters, and `fit` combines it with a training set into a `Fitted`.
neighbors.py defines all three.

>>> from pureknn.neighbors import Plan, fit
>>> fitted = fit(Plan(k=3), rows=[[1], [2], [6], [7]], labels=["low", "low", "high", "high"])
>>> prediction = classify(fitted, [3])
>>> prediction.label, prediction.scores
('low', {'low': 2.0, 'high': 1.0})
"""

from collections.abc import Sequence
from typing import Any

from .neighbors import Fitted, Plan
from .rule import Neighborhood, score_classes
from .verdict import Prediction, verdict


def classify(fitted: Fitted, row: Sequence[Any]) -> Prediction:
    """Predict a row's class from its nearest training rows."""
    query = fitted.scale(row)  # 1. scale the features
    candidates = fitted.measure(query)  # 2. measure the distances
    neighborhood = fitted.keep_nearest(query, candidates)  # 3. select the k nearest
    return classify_neighborhood(fitted.plan, neighborhood)


def classify_neighborhood(plan: Plan, neighborhood: Neighborhood) -> Prediction:
    """Predict the class of a query whose neighbors are known."""
    scores = score_classes(plan.rule, neighborhood)  # 4. score the classes
    label = verdict(scores, neighborhood, plan.min_share)  # 5. select the winner
    return Prediction(label, scores, neighborhood)
