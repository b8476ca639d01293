"""Builds, fits or loads the model of a command."""

from argparse import Namespace
from dataclasses import replace
from math import inf
from typing import Any

from ..errors import KNNError, Option
from ..formatting import format_count
from ..model.base import Model
from ..model.fitting import fit_dataset
from ..model.learned import LearnedState
from ..model.planning import resolve_class_weights, validate_rule
from ..tables import Table
from .arguments import reject_options
from .data import COLUMN_OPTIONS, is_saved_model, read_table, resolve_source
from .hyperparameters import HYPERPARAMETERS, build_model, get_hyperparameters
from .output import print_to_stderr
from .progress import show_elapsed_time
from .summary import format_names, print_table_summary

DECISION_PARAMETERS = ("radius", "min_share", "class_weights")  # a saved model accepts new values


def read_table_and_model(args: Namespace) -> tuple[Table, Model]:
    """Read and summarize DATA, and return it with an unfitted model."""
    table = read_table(args)
    print_table_summary(args, table)
    return table, build_model(args, table)


def fit_or_load_model(args: Namespace, query_count: float = inf) -> Model:
    """Fit a model on DATA, or load DATA if it is a saved model."""
    if is_saved_model(args.data):
        return load_model(args, query_count)
    table, model = read_table_and_model(args)
    with show_elapsed_time("fitting"):
        return model.fit(table.rows, table.labels, queries=query_count)


def load_model(args: Namespace, query_count: float) -> Model:
    """Load DATA, and apply any new --radius, --min-share or --class-weights."""
    from ..storage import load

    fixed = [name for name in HYPERPARAMETERS + COLUMN_OPTIONS if name not in DECISION_PARAMETERS]
    reason = "a saved model accepts only a new --radius, --min-share or --class-weights"
    reject_options(args, fixed, reason)
    arguments = get_hyperparameters(args)
    overrides = {name: arguments[name] for name in DECISION_PARAMETERS if name in arguments}
    with show_elapsed_time("loading", args.data):
        model: Model = load(resolve_source(args.data), queries=query_count)
        if overrides:
            set_decision_parameters(model, overrides, query_count)
    dataset = model.fitted.dataset
    print_to_stderr(
        f"{args.data}: a model of {format_count(len(dataset), 'row')},"
        f" with the features {format_names(dataset.schema.names)}"
    )
    return model


def set_decision_parameters(model: Model, overrides: dict[str, Any], query_count: float) -> None:
    """Change any of the DECISION_PARAMETERS, and keep the scaling and metric that were learned."""
    fitted = model.fitted
    validated = {
        name: model.parameter_table[name].validate(name, value) for name, value in overrides.items()
    }
    if "class_weights" in validated:
        weights = validated["class_weights"]
        validated["class_weights"] = resolve_class_weights(weights, fitted.dataset, model.regress)
    plan = replace(fitted.plan, **validated)
    if plan.k is None and plan.radius is None:
        raise KNNError(Option("radius", None), " is invalid, because the model has no k")
    validate_rule(plan, fitted.dataset)
    learned = LearnedState(
        scales=fitted.scales,
        feature_weights=fitted.feature_weights,
        whitening=fitted.whitening,
        radius=None if "radius" in overrides else fitted.radius,
    )
    vars(model).update(overrides)
    model.set_fitted(fit_dataset(plan, fitted.dataset, query_count, learned))
