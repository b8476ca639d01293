"""k-nearest-neighbors regression: predict the weighted mean of the neighbors' target values.

>>> from pureknn.neighbors import fit
>>> fitted = fit(Plan(k=2), rows=[[1], [2], [9]], labels=[10, 20, 90])
>>> predict_target(fitted, [1.2]).label
15.0

local_linear.py has a rule that fits a plane in place of the mean.
"""

from collections.abc import Sequence
from typing import Any

from .centers import weighted_mean
from .local_linear import LocalLinear
from .neighbors import Fitted, Plan
from .rule import Neighborhood, ScoreDetails
from .verdict import Prediction
from .vote import Vote


def predict_target(fitted: Fitted, row: Sequence[Any]) -> Prediction:
    """Predict a row's target value from its nearest training rows."""
    query = fitted.scale(row)  # 1. scale the features
    candidates = fitted.measure(query)  # 2. measure the distances
    neighborhood = fitted.keep_nearest(query, candidates)  # 3. select the k nearest
    return regress_neighborhood(fitted.plan, neighborhood)


def regress_neighborhood(plan: Plan, neighborhood: Neighborhood) -> Prediction:
    """Predict the target value of a query whose neighbors are known."""
    if not neighborhood.indices:  # no row is within the radius
        return Prediction(None, {}, neighborhood)
    if isinstance(plan.rule, LocalLinear):
        value, details = plan.rule.estimate_target(neighborhood)
        return Prediction(value, details, neighborhood)
    assert isinstance(plan.rule, Vote)  # the centroid rules only classify
    weights = plan.rule.compute_weights(neighborhood.distances)  # 4. weight the neighbors
    value = weighted_mean(neighborhood.labels, weights)  # 5. average their targets
    return Prediction(value, ScoreDetails({}, weights), neighborhood)
