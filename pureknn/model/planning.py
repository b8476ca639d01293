"""Validates parameters and training data together, and returns a `Plan` and a `Dataset`.

No combination of parameters is ignored. One that has no meaning raises an error that names it.
"""

from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

from ..errors import KNNError, Option, quote, quote_list
from ..local_linear import LocalLinear
from ..metrics import Metric
from ..neighbors import Plan
from ..one_hot import MAX_CATEGORIES
from ..records import Dataset
from ..records.columns import find_column
from ..records.schema import Schema, get_named_values
from ..records.training import UNLABELED, validate_training_data
from ..records.values import MAX_MAGNITUDE
from ..rule import Scores
from ..search.backends import has_optimized_search
from ..vote import Vote
from .parameters import PARAMETERS
from .registry import REGRESSION_RULE_NAMES, RULE_NAMES, is_built_in
from .validation import validate_non_negative

# Within these limits, no score overflows or underflows.
MIN_CLASS_WEIGHT = 1e-6
MAX_CLASS_WEIGHT = 1e6

MAX_PLANE_FEATURES = 200


def validate_fit_inputs(
    arguments: Mapping[str, Any], rows: Any, labels: Any, regress: bool
) -> tuple[Plan, Dataset]:
    """Validate an estimator's constructor arguments and its training data, and copy the data."""
    parameters = {
        name: parameter.validate(name, arguments.get(name, parameter.default))
        for name, parameter in PARAMETERS.items()
    }
    metric = parameters["metric"]
    if parameters["normalize"] == "auto":
        is_scaled = is_built_in(metric) and not (metric.is_angular or metric.takes_coordinates)
        parameters["normalize"] = "zscore" if is_scaled else None
    if parameters["normalize"] and metric.takes_coordinates:
        raise KNNError(
            Option("normalize", parameters["normalize"]),
            f" would change the units that {metric.name} needs. Omit it",
        )
    is_opaque = not needs_feature_vectors(parameters)
    dataset = validate_training_data(parameters, rows, labels, regress, is_opaque)

    feature_weights = parameters["feature_weights"]
    validate_metric(metric, feature_weights is not None, parameters["search"], dataset.schema)
    if not (isinstance(feature_weights, str) and feature_weights == "learn"):
        feature_weights = resolve_feature_weights(feature_weights, dataset.schema.names)
    elif labels is UNLABELED:
        raise KNNError(Option("feature_weights", "learn"), " needs labels. Give the weights")

    plan = Plan(
        normalize=parameters["normalize"],
        metric=metric,
        feature_weights=feature_weights,
        k=parameters["k"],
        radius=parameters["radius"],
        ties=parameters["ties"],
        rule=parameters["rule"],
        class_weights=resolve_class_weights(parameters["class_weights"], dataset, regress),
        min_share=parameters["min_share"],
        search=parameters["search"],
        regress=regress,
    )
    validate_rule(plan, dataset)
    validate_k(plan.k, len(dataset))
    if plan.k is None and plan.radius is None:
        raise KNNError("k must be an integer, or none with a ", Option("radius"))
    return plan, dataset


def needs_feature_vectors(parameters: Mapping[str, Any]) -> bool:
    """Return False if the rows can be any objects, which go to a custom metric unchanged."""
    return bool(
        is_built_in(parameters["metric"])
        or parameters["normalize"]
        or parameters["rule"].uses_centroids
        or parameters["missing"] == "fill"
        or parameters["categorical"] is not None
        or parameters["ordered"] is not None
    )


def can_cache_predictions(plan: Plan) -> bool:
    """Return True if duplicate queries may share one prediction.

    A custom function might not be deterministic, and the reference search uses no cache.
    """
    return plan.search != "heap" and is_built_in(plan.metric) and is_built_in(plan.rule)


def validate_k(k: int | None, row_count: int, description: str = "training rows") -> None:
    """Raise KNNError if `k` exceeds `row_count`. `description` names those rows."""
    if k and k > row_count:
        raise KNNError(
            f"k is {quote(k)}, but there are only {row_count} {description}. Lower ", Option("k")
        )


def validate_rule(plan: Plan, dataset: Dataset) -> None:
    """Reject a rule that conflicts with the task, the other parameters or the features."""
    rule = plan.rule
    name = f"the rule {quote(rule.name)}"
    if plan.regress and not isinstance(rule, Vote | LocalLinear):
        raise KNNError(f"{name} only classifies. Use {quote_list(REGRESSION_RULE_NAMES)}")
    if not plan.regress and isinstance(rule, LocalLinear):
        raise KNNError(f"{name} is only for regression. For classes, use {quote_list(RULE_NAMES)}")
    if rule.uses_centroids and plan.metric.takes_coordinates:
        raise KNNError(
            f"{name} averages points, which {plan.metric.name} does not allow. Use a vote"
        )
    if isinstance(rule, LocalLinear):
        validate_plane_size(dataset)
    if plan.regress and plan.min_share is not None:
        raise KNNError(
            Option("min_share"),
            " needs classes. For a regressor to abstain, use ",
            Option("radius"),
        )
    if plan.class_weights is not None and not rule.supports_class_weights:
        raise KNNError(
            Option("class_weights"),
            f" does not apply to {name}, which does not count neighbors. Use a vote, or 'ldknn'",
        )
    if rule.uses_centroids and not is_built_in(plan.metric):
        require_numeric_features(dataset.schema, name, "use a vote")


def validate_plane_size(dataset: Dataset) -> None:
    """Reject too many features for local linear regression, whose cost per query is their cube."""
    feature_count = 0
    for column, is_categorical in zip(dataset.columns, dataset.schema.is_categorical):
        feature_count += min(len(set(column)), MAX_CATEGORIES) if is_categorical else 1
    if feature_count > MAX_PLANE_FEATURES:
        raise KNNError(
            f"the rule 'local_linear' takes at most {MAX_PLANE_FEATURES} features after one-hot"
            f" encoding, got {feature_count}. Use fewer features, or the rule 'gaussian'"
        )


def validate_metric(metric: Metric, has_weights: bool, search: str, schema: Schema) -> None:
    """Reject a metric that conflicts with the feature weights, the search or the features."""
    name = metric.name if is_built_in(metric) else "a custom metric"
    if has_weights and not metric.supports_weights:
        raise KNNError(
            Option("feature_weights"),
            f" does not apply to {name}. Omit it, or use euclidean or manhattan",
        )
    if search not in ("auto", "heap") and not has_optimized_search(metric):
        raise KNNError(
            Option("search", search), f" does not support {name}. Use ", Option("search", "auto")
        )
    if not metric.supports_categorical:
        require_numeric_features(schema, name, "use another metric")


def require_numeric_features(schema: Schema, subject: str, remedy: str) -> None:
    """Raise KNNError if any feature is categorical. `subject` names what needs numbers."""
    if schema.categorical_indices:
        names = quote_list(schema.names[index] for index in sorted(schema.categorical_indices))
        raise KNNError(
            f"{subject} needs numeric features, but column {names} is categorical. Drop it, give"
            " its order in ",
            Option("ordered"),
            f", or {remedy}",
        )


def resolve_class_weights(weights: Any, dataset: Dataset, regress: bool) -> Scores | str | None:
    """Return None, "balanced", or weights by label. A key may be a label's `str`."""
    option = Option("class_weights")
    if weights is not None and regress:
        raise KNNError(option, " does not apply to regression. Omit it")
    if weights is None or (isinstance(weights, str) and weights == "balanced"):
        return weights
    if not isinstance(weights, Mapping):
        raise KNNError(option, f" must be 'balanced' or weights by class, got {quote(weights)}")

    labels_by_key = {str(label): label for label in dataset.classes}
    labels_by_key |= {label: label for label in dataset.classes}
    resolved = {}
    for key, value in weights.items():
        if key not in labels_by_key:
            classes = quote_list(dataset.classes)
            raise KNNError(option, f" names no class: {quote(key)}. Use {classes}")
        name = option, f": the weight of {quote(key)}"
        weight = validate_non_negative(value, *name, maximum=MAX_CLASS_WEIGHT)
        if weight < MIN_CLASS_WEIGHT:
            raise KNNError(*name, f" must be at least {MIN_CLASS_WEIGHT:g}, got {weight:g}")
        resolved[labels_by_key[key]] = weight
    return resolved


def resolve_feature_weights(weights: Any, names: Sequence[Any]) -> list[float]:
    """Return one weight for each feature, from a list or a mapping; or [] for None."""
    if weights is None:
        return []
    option = Option("feature_weights")
    weights_by_key = get_named_values(weights)
    if weights_by_key is not None:
        values = [1.0] * len(names)
        for key, weight in weights_by_key.items():
            values[find_column(names, key, "feature_weights")] = weight
    elif isinstance(weights, Iterable) and not isinstance(weights, Set):
        values = list(weights)
    else:
        values = []
    if len(values) != len(names):
        raise KNNError(
            option, f" needs {len(names)} weights, one for each feature; a dict by name; or 'learn'"
        )
    resolved = [
        validate_non_negative(
            value, option, f": the weight of column {quote(name)}", maximum=MAX_MAGNITUDE
        )
        for name, value in zip(names, values)
    ]
    if not any(resolved):
        raise KNNError(option, " are all 0, so every distance would be 0. Make one positive")
    return resolved
