"""The comment at the top of an exported model, which says how to call it."""

from collections.abc import Sequence

from .. import __version__
from .constants import list_feature_names
from .encoding import Encoding
from .switches import is_read_only

FUNCTION_DESCRIPTIONS = {
    "predict": "predict(row)      returns the prediction for one row",
    "add": "add(row, label)   adds a training row, until restart",
    "shares": "shares(row)       returns each class's probability",
    "neighbors": "neighbors(row)    returns (index, distance, label) for each neighbor",
}
INDENT = "    "


def describe_feature_type(encoding: Encoding, index: int) -> str:
    schema = encoding.fitted.dataset.schema
    if index in encoding.origins:
        return "an int; a board's float would lose digits"
    if index in schema.date_indices:
        return "a date, as days since 1970-01-01 UTC"
    if index in schema.ranks:
        return f"one of {', '.join(map(ascii, schema.ranks[index]))}"
    if index in schema.code_indices:
        return "a category, as a string or a number"
    return "a category, as a string" if index in schema.categorical_indices else "a number"


def describe_features(encoding: Encoding) -> list[str]:
    """Return lines that list the features in order. `ascii` keeps a name on its comment line."""
    names = list_feature_names(encoding)
    types = [describe_feature_type(encoding, i) for i in range(len(encoding.input_features))]
    if not names and set(types) == {"a number"}:
        return [f"A row is a list of {len(types)} numbers, in the order of the training columns."]
    container = "a dict of these features, or a list of them" if names else "a list of features"
    lines = [f"A row is {container} in this order:", ""]
    for index, description in enumerate(types):
        name = f" {names[index]!a}" if names else ""
        lines.append(f"{INDENT}{index}{name}: {description}")
    return [*lines, ""]


def describe_missing_values(encoding: Encoding) -> str:
    if not encoding.fitted.dataset.schema.fills_missing:
        return "A missing value (None or NaN) raises ValueError."
    return (
        "A missing value (None or NaN) is replaced by the feature's training mean, or its most"
        " frequent category. If all are missing, ValueError is raised."
    )


def describe_hyperparameters(encoding: Encoding) -> str:
    fitted, plan = encoding.fitted, encoding.fitted.plan
    hyperparameters: dict[str, object] = {
        "k": plan.k,
        "rule": plan.rule.name,
        "metric": plan.metric.name,
        "normalize": plan.normalize,
        "ties": plan.ties,
    }
    optional = {
        "radius": None if plan.radius is None else encoding.form.round_float(fitted.radius),
        "min_share": plan.min_share,
        "class_weights": plan.class_weights or None,
        "feature_weights": [float(f"{weight:.4g}") for weight in fitted.feature_weights] or None,
    }
    hyperparameters |= {name: value for name, value in optional.items() if value is not None}
    return ", ".join(f"{name}={value!a}" for name, value in hyperparameters.items())


def format_header(encoding: Encoding, function_names: Sequence[str]) -> str:
    fitted = encoding.fitted
    if is_read_only(encoding):
        function_names = [name for name in function_names if name != "add"]
    task = "regressor" if fitted.plan.regress else "classifier"
    lines = [
        f"A k-nearest-neighbors {task} for MicroPython or Python.",
        f"Exported by pureknn {__version__}, with {len(fitted.points):,} training rows.",
        "",
        *[INDENT + FUNCTION_DESCRIPTIONS[name] for name in function_names],
        "",
        *describe_features(encoding),
        describe_missing_values(encoding),
        f"Hyperparameters: {describe_hyperparameters(encoding)}.",
    ]
    return "\n".join(f"# {line}" for line in lines)
