"""The search space of `tune`: the metrics, rules, class weights and values of k that it tries."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any, NamedTuple

from ..errors import KNNError, Option, quote_list
from ..local_linear import LocalLinear
from ..model.base import Model
from ..model.planning import validate_rule
from ..model.registry import resolve_rule
from ..neighbors import Plan
from ..one_hot import count_encoded_features, find_common_categories
from ..records import Dataset
from ..whitening import MAX_ENCODED_FEATURES
from .predictions import is_imbalanced
from .standardization import standardize_rows

type Parameters = dict[str, Any]  # arguments of a model's constructor

TUNED_PARAMETERS = ("k", "rule", "metric", "feature_weights", "class_weights")
# The simplest metric comes first, since it wins a tie.
CLASSIFICATION_METRICS: list[Parameters] = [
    {"metric": "euclidean"},
    {"metric": "mahalanobis"},
    {"metric": "manhattan", "feature_weights": "learn"},
]
REGRESSION_METRICS: list[Parameters] = [
    {"metric": "euclidean"},
    {"metric": "mahalanobis"},
    {"metric": "euclidean", "feature_weights": "learn"},
]
K_VALUES = [1, 2, 3, 4, 6, 8, 11, 15, 21, 30]
LOCAL_LINEAR_K_VALUES = [15, 30, 60, 120]  # a plane needs more neighbors than a mean does
# The penalty is relative to the mean variance, which irrelevant features inflate. So the
# best ridge can be small.
RIDGES = [0.001, 0.03, 1]
CLASS_WEIGHTED_SCORES = ("balanced_accuracy", "f1")  # class weights can improve these
MAX_CAP_CLASSES = 10  # CAP searches once for each class


class Candidate(NamedTuple):
    """One combination of hyperparameters, apart from k."""

    parameters: Parameters  # the tuned ones
    plan: Plan
    k_values: list[int]


def find_fixed_parameters(model: Model, keep: Collection[str]) -> Parameters:
    """Return the hyperparameters not to tune: `keep`, and any but k that is not at its default."""
    names = {keep} if isinstance(keep, str) else set(keep)
    unknown = names.difference(TUNED_PARAMETERS)
    if unknown:
        raise KNNError(
            Option("keep"), f" takes {quote_list(TUNED_PARAMETERS)}, got {quote_list(unknown)}"
        )
    for name in TUNED_PARAMETERS:
        # Compare the reprs, because an array has no single truth value.
        if name != "k" and repr(getattr(model, name)) != repr(model.parameter_table[name].default):
            names.add(name)
    if model.radius is not None and not isinstance(model.radius, str):
        names |= {"metric", "feature_weights"}  # they define the units of the radius
    if "k" in names and model.k is None:
        raise KNNError("tune needs a number of neighbors, got ", Option("k", None), ". Omit it")
    return {name: getattr(model, name) for name in names}


def build_search_space(
    model: Model, rows: Any, labels: Any, dataset: Dataset, score_name: str, fixed: Parameters
) -> list[list[Candidate]]:
    """Return the candidates, in one list for each metric and its feature weights."""
    search_space = []
    for metric_choice in list_metric_choices(dataset, model.regress, fixed):
        try:
            plan, _ = model.validate_inputs(rows, labels, k=1, **metric_choice)
        except KNNError:  # it conflicts with a fixed parameter, as weights do with haversine
            continue
        candidates = []
        for rule_choice in list_rule_choices(plan, dataset, score_name, fixed):
            candidate_plan = replace(
                plan,
                rule=resolve_rule(rule_choice["rule"]) if "rule" in rule_choice else plan.rule,
                class_weights=rule_choice.get("class_weights", plan.class_weights),
            )
            try:
                validate_rule(candidate_plan, dataset)
            except KNNError:  # such as class weights under CAP, or too many features for a plane
                continue
            is_local_linear = isinstance(candidate_plan.rule, LocalLinear)
            k_values = LOCAL_LINEAR_K_VALUES if is_local_linear else K_VALUES
            candidates.append(Candidate(metric_choice | rule_choice, candidate_plan, k_values))
        search_space.append(candidates)
    return search_space


def list_metric_choices(dataset: Dataset, regress: bool, fixed: Parameters) -> list[Parameters]:
    """Return the distinct metrics and feature weights that remain without the fixed parameters."""
    categories = find_common_categories(standardize_rows(dataset.columns))
    can_whiten = count_encoded_features(categories) <= MAX_ENCODED_FEATURES
    choices = []
    for choice in REGRESSION_METRICS if regress else CLASSIFICATION_METRICS:
        free = {name: value for name, value in choice.items() if name not in fixed}
        if free not in choices and (can_whiten or choice["metric"] != "mahalanobis"):
            choices.append(free)
    return choices


def list_rule_choices(
    plan: Plan, dataset: Dataset, score_name: str, fixed: Parameters
) -> list[Parameters]:
    """Return the rules and class weights to try under the plan's metric."""
    choices: list[Parameters] = [{}]
    if "rule" not in fixed:
        if plan.regress:
            names = list_regression_rules(plan, fixed)
        else:
            names = list_classification_rules(plan, dataset, score_name)
        choices = [{"rule": name} for name in names]
    if score_name in CLASS_WEIGHTED_SCORES and "class_weights" not in fixed:
        choices += [choice | {"class_weights": "balanced"} for choice in choices]
    return choices


def list_regression_rules(plan: Plan, fixed: Parameters) -> list[str]:
    """Return the names of the regression rules to try under the plan's metric."""
    names = ["dudani", "inverse_square", "majority"]
    # A plane is slow to evaluate, so where weights can be learned it is tried only with them.
    can_learn_weights = "feature_weights" not in fixed and (
        "metric" not in fixed or plan.metric.supports_weights
    )
    if plan.metric.power and (plan.feature_weights == "learn" or not can_learn_weights):
        names += [f"local_linear({ridge})" for ridge in RIDGES]
    return names


def list_classification_rules(plan: Plan, dataset: Dataset, score_name: str) -> list[str]:
    """Return the names of the classification rules to try under the plan's metric."""
    names = ["dudani", "inverse_square"]
    # A centroid rule's scores ignore how frequent a class is. As probabilities they would
    # overstate a minority class, and a score that weights the classes equally would not show it.
    if score_name != "accuracy" and is_imbalanced(dataset.labels):
        return names
    # Under other metrics the centroid rules are slow to evaluate, and gain little.
    is_euclidean = plan.metric.power == 2 and not dataset.schema.categorical_indices
    if is_euclidean or plan.metric.needs_whitening:
        names.append("local_center")
        if len(dataset.classes) <= MAX_CAP_CLASSES:
            names.append("cap")
    return names
