"""The hyperparameters as options, generated from model/parameters.py."""

from argparse import ArgumentParser, Namespace
from contextlib import suppress
from typing import Any

from ..errors import KNNError, Option, quote
from ..model.base import Estimator, Model
from ..model.estimators import KNNClassifier, KNNRegressor
from ..records.columns import find_column, find_columns
from ..tables import Table
from .arguments import format_flag, normalize_choice, parse_pairs, split_list

HYPERPARAMETERS = tuple(Model.parameter_table)
# These refer to columns, so they are parsed after the table is read.
COLUMN_HYPERPARAMETERS = ("feature_weights", "categorical", "ordered")
COMMAND_LINE_DEFAULTS = {"missing": "fill"}  # where they differ from Python's
FEATURE_WEIGHTS_EXAMPLE = Option("feature_weights", "age=2,height=0.5")


def parse_value(text: str) -> Any:
    """Parse a hyperparameter's value: a number, a name, or NAME=VALUE pairs.

    >>> parse_value("7"), parse_value("0.5"), parse_value("Minkowski:3"), parse_value("Yes=5,No=1")
    (7, 0.5, 'minkowski(3)', {'Yes': 5, 'No': 1})
    """
    for number_type in (int, float):
        with suppress(ValueError):
            return number_type(text)
    if "=" not in text:
        return normalize_choice(text)
    values = {}
    for item in split_list(text):
        name, _, value = item.rpartition("=")  # a class name may contain "=", as "<=50K" does
        values[name.strip()] = parse_value(value)
    return values


def add_hyperparameter_options(parser: ArgumentParser, estimator_class: type[Estimator]) -> None:
    group = parser.add_argument_group("hyperparameters")
    for name, parameter in estimator_class.parameter_table.items():
        if name in COLUMN_HYPERPARAMETERS:
            continue
        help_text = parameter.help.replace("%", "%%").replace("(p)", ":P")
        if default := COMMAND_LINE_DEFAULTS.get(name, parameter.default):
            help_text += f" (default: {default})"
        flags = ["-k", "--k"] if name == "k" else [format_flag(name)]
        choices = [choice or "none" for choice in parameter.choices]
        group.add_argument(*flags, type=parse_value, choices=choices or None, help=help_text)


def get_hyperparameters(
    args: Namespace, estimator_class: type[Estimator] = Model
) -> dict[str, Any]:
    """Return the constructor arguments that do not refer to columns."""
    arguments: dict[str, Any] = dict(COMMAND_LINE_DEFAULTS)
    for name in estimator_class.parameter_table:
        value = getattr(args, name)
        if value is not None and name not in COLUMN_HYPERPARAMETERS:
            arguments[name] = None if value == "none" else value
    return arguments


def get_column_hyperparameters(args: Namespace, table: Table) -> dict[str, Any]:
    """Return the COLUMN_HYPERPARAMETERS, with each column identified by its exact name."""
    ordered = {}
    for key, categories in parse_category_orders(args).items():
        name = resolve_column_name(table, key, "ordered")
        if name in table.columns:
            ordered[name] = categories
    return {
        "categorical": resolve_feature_names(table, args.categorical, "categorical") or None,
        "ordered": ordered or None,
        "feature_weights": parse_feature_weights(args.feature_weights, table),
    }


def build_model(args: Namespace, table: Table) -> Model:
    """Return the unfitted classifier or regressor that the options describe."""
    model_class = KNNRegressor if args.regress else KNNClassifier
    return model_class(**get_hyperparameters(args), **get_column_hyperparameters(args, table))


def resolve_feature_names(table: Table, values: list[str] | None, parameter_name: str) -> list[str]:
    """Return the exact names of the columns that an option lists, if they are features."""
    assert table.rows.origin is not None
    layout = table.rows.origin.layout
    names = [layout[index] for index in find_columns(layout, split_list(values), parameter_name)]
    return [name for name in names if name in table.columns]


def resolve_column_name(table: Table, key: str, parameter_name: str) -> str:
    """Return the name of the file's column that a typed name or number refers to."""
    assert table.rows.origin is not None
    names = table.rows.origin.layout
    return names[find_column(names, key, parameter_name)]


def parse_category_orders(args: Namespace) -> dict[str, list[str]]:
    pairs = parse_pairs(args.ordered or [], Option("ordered", "size=low,mid,high"))
    return {key: split_list(categories) for key, categories in pairs.items()}


def parse_feature_weights(
    text: str | None, table: Table
) -> dict[str, float] | list[float] | str | None:
    """Parse --feature-weights: NAME=WEIGHT pairs, a weight for each feature, or "learn"."""
    if text is None or text == "learn":
        return text
    if "=" not in text:
        return list(map(parse_weight, split_list(text)))
    items = split_list(text)
    weights = {}
    while items:
        # The list was also split at any comma within a name, as in "mass, kg=2".
        name_parts = []
        while len(items) > 1 and "=" not in items[0]:
            name_parts.append(items.pop(0))
        [(last_part, weight)] = parse_pairs([items.pop(0)], FEATURE_WEIGHTS_EXAMPLE).items()
        key = ", ".join([*name_parts, last_part])
        weights[resolve_column_name(table, key, "feature_weights")] = parse_weight(weight)
    return weights


def parse_weight(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise KNNError(
            "expected a number, as in ", FEATURE_WEIGHTS_EXAMPLE, f", got {quote(text)}"
        ) from None
