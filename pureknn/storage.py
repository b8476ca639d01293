"""Saves a fitted model as JSON, and loads it. docs/files.md describes the format.

A file holds the parameters, the scaling and the training set, and loading fits the model again.
So it holds no code and no search index, and its data is validated like any other input.
"""

import json
import os
from dataclasses import fields, replace
from math import inf, isfinite
from typing import Any

from .errors import KNNError, quote
from .model.base import Model, validate_model
from .model.estimators import KNNClassifier, KNNRegressor
from .model.fitting import FittedModel, fit_dataset
from .model.learned import LearnedState
from .model.planning import resolve_feature_weights
from .model.registry import is_built_in
from .model.validation import validate_non_negative
from .neighbors import Plan
from .normalize import Scale
from .one_hot import count_encoded_features
from .records import ColumnFormat, ColumnType, Dataset, Origin, Rows
from .records.files import MAX_BYTES, get_source_name, read_limited, validate_size, write_atomically
from .records.formats import DATE_ORDERS, DATE_TYPES, POSIX_FIRST_YEAR
from .records.schema import Schema
from .records.values import to_number, to_text
from .whitening import Whitening

FORMAT = "pureknn-model"
VERSION = 3
MODEL_CLASSES = {"classifier": KNNClassifier, "regressor": KNNRegressor}
MAX_TUPLE_DEPTH = 20
MIN_DIVISOR, MAX_DIVISOR = 1e-110, 1e101
# The valid values of the `ColumnFormat` fields in "formats". A unit may be any text.
FORMAT_CHOICES: dict[str, Any] = {
    "decimal": (".", ","),
    "groups_thousands": (True,),
    "date_order": DATE_ORDERS,
    "first_year": range(1, 10_000),
    "short_time": ("h:m", "m:s"),
    "case": ("keep", "fold"),
    "code_width": range(1000),
    "epsilon": (2.0**-23, 2.0**-10),
}


def to_serializable(value: Any, description: str, depth: int = 0) -> Any:
    """Return a label or name as text, a number, a boolean or a tuple of those, or raise."""
    if hasattr(value, "dtype") and hasattr(value, "item"):  # an array library's scalar
        value = value.item()
    if type(value) is tuple and depth < MAX_TUPLE_DEPTH:
        return tuple(to_serializable(item, description, depth + 1) for item in value)
    if type(value) in (str, bool, int) or (type(value) is float and isfinite(value)):
        return value
    raise KNNError(
        f"the {description} {quote(value)} cannot be written to a file. Use text, numbers,"
        " booleans or tuples of them"
    )


def require_built_in_functions(fitted: FittedModel, action: str) -> None:
    """Raise KNNError if the metric or rule is custom. `action` is "save" or "export"."""
    for parameter, function in ("metric", fitted.plan.metric), ("rule", fitted.plan.rule):
        if not is_built_in(function):
            raise KNNError(
                f"cannot {action} a model with your own {parameter}, {quote(function.name)}."
                " Use a built-in one"
            )


def save(model: Model, path: str | os.PathLike[str]) -> None:
    """Write a fitted model. If that fails, a file already at `path` is unchanged."""
    write_atomically(path, serialize_model(model))


def serialize_model(model: Model) -> str:
    """Return a fitted model as JSON, with one top-level key on each line."""
    validate_model(model)
    fitted = model.fitted
    require_built_in_functions(fitted, "save")
    dataset, schema = fitted.dataset, fitted.dataset.schema
    if schema.fills_missing and any(set(column) == {None} for column in dataset.columns):
        raise KNNError("a column has no values left in this reduced model. Drop the column")
    validate_size(len(schema.names), (len(schema.names) + 2) * len(dataset))
    labels = {label: to_serializable(label, "label") for label in set(dataset.labels)}
    rows = map(schema.decode_row, dataset) if schema.orders or schema.date_indices else dataset
    document = {
        "format": FORMAT,
        "version": VERSION,
        "kind": "regressor" if fitted.plan.regress else "classifier",
        "settings": serialize_parameters(fitted.plan, schema),
        "columns": [to_serializable(name, "column name") for name in schema.names],
        "kinds": schema.types,
        "formats": list(map(serialize_format, schema.formats)),
        "origin": serialize_origin(dataset),
        # A reduced model keeps the scaling of rows that it no longer has.
        "scaling": [
            [scale.offset, scale.divisor if scale.divisor < inf else None, scale.fill]
            for scale in fitted.scales
        ],
        "learned": serialize_learned_state(fitted),
        "labels": [labels[label] for label in dataset.labels],
        "rows": list(rows),
    }
    lines = [f'"{key}": {json.dumps(value, default=str)}' for key, value in document.items()]
    text = "{" + ",\n".join(lines) + "}\n"
    if len(text) > MAX_BYTES:
        raise KNNError("the model exceeds the limit of 1 GiB for a file. Fit it on fewer rows")
    return text


def serialize_parameters(plan: Plan, schema: Schema) -> dict[str, Any]:
    """Return the file's "settings". Columns are given by index, and mappings as pairs."""
    parameters = {field.name: getattr(plan, field.name) for field in fields(plan)}
    if isinstance(plan.class_weights, dict):
        parameters["class_weights"] = [
            [to_serializable(label, "label"), weight]
            for label, weight in plan.class_weights.items()
        ]
    parameters |= {
        "rule": plan.rule.name,
        "metric": plan.metric.name,
        "feature_weights": plan.feature_weights or None,
        "categorical": sorted(schema.find_indices(ColumnType.CODE)),
        "ordered": sorted(schema.orders.items()),
        "missing": "fill" if schema.fills_missing else "error",
    }
    return {name: parameters[name] for name in Model.parameter_table}


def serialize_format(column_format: ColumnFormat) -> dict[str, Any]:
    """Return the fields that are not default. The type is in "kinds", the markers in "origin"."""
    return {
        name: getattr(column_format, name)
        for name, default in ColumnFormat._field_defaults.items()
        if name != "missing_values" and getattr(column_format, name) != default
    }


def serialize_origin(dataset: Dataset) -> dict[str, Any] | None:
    """Return the layout of the file that the rows were read from, or None if there was none."""
    origin, schema = dataset.origin, dataset.schema
    if origin is None:
        return None
    formats = dict(zip(schema.names, schema.formats, strict=True))
    formats[origin.label] = origin.label_format
    return {
        "label": origin.label,
        "layout": origin.layout,
        "missing": {name: f.missing_values for name, f in formats.items() if f.missing_values},
        "label_format": serialize_format(origin.label_format),
    }


def serialize_learned_state(fitted: FittedModel) -> dict[str, Any]:
    state: dict[str, Any] = {}
    if isinstance(fitted.plan.feature_weights, str):
        state["weights"] = fitted.feature_weights
    if fitted.whitening:
        state["whitening"] = fitted.whitening._asdict()
    if isinstance(fitted.plan.radius, str):
        state["radius"] = fitted.radius
    return state


def load(path: Any, *, queries: float = inf) -> Any:
    """Read a path or an open file into a fitted model. `queries` is as for `fit`."""
    try:
        document = parse_document(read_limited(path))
        try:
            return deserialize_model(document, queries)
        except (KeyError, TypeError, ValueError, IndexError, RecursionError) as error:
            detail = f"it has no {error}" if isinstance(error, KeyError) else error
            raise KNNError("the model is damaged (", detail, "). Fit and save it again") from None
    except KNNError as error:
        raise KNNError(f"{get_source_name(path)}: ", error) from None


def parse_document(content: str | bytes) -> dict[str, Any]:
    """Parse JSON, and check that it is a model of a supported version."""
    try:
        text = content if isinstance(content, str) else content.decode("utf-8-sig")
        validate_size(0, text.count(","))
        document = json.loads(text)
    except KNNError:
        raise
    except (ValueError, RecursionError) as error:
        detail = "nested too deeply" if isinstance(error, RecursionError) else error
        raise KNNError(
            f"not a saved model, or a damaged one ({detail}). Fit and save it again"
        ) from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise KNNError("not a pureknn model. Give a file written by save or `pureknn fit`")
    version = document.get("version")
    if type(version) is not int or version < 1:
        raise KNNError(f"the model is damaged (version {quote(version)}). Fit and save it again")
    if version > VERSION:
        raise KNNError(
            f"the model has format version {quote(version)}, newer than this pureknn's"
            f" {VERSION}. Upgrade pureknn"
        )
    return document


def get_field(document: Any, key: str, expected_type: type, default: Any = None) -> Any:
    """Return `document[key]` if it has the expected type. With no `default`, it is required."""
    value = document[key] if default is None else document.get(key, default)
    if not isinstance(value, expected_type):
        raise KNNError(f"{key} is not a {expected_type.__name__}")
    return value


def restore_tuples(value: Any, description: str) -> Any:
    """Convert the lists in a label or a name back to tuples, which JSON lacks."""
    if type(value) is str:
        return value
    if isinstance(value, list):
        value = tuple(restore_tuples(item, description) for item in value)
    return to_serializable(value, description)


def deserialize_model(document: dict[str, Any], query_count: float) -> Model:
    names = [restore_tuples(name, "column name") for name in get_field(document, "columns", list)]
    validate_size(len(names), 0)
    if not names:
        raise KNNError("it has no columns")
    if document["kind"] not in MODEL_CLASSES:
        raise KNNError(f"unknown kind {quote(document['kind'])}")
    parameters = deserialize_parameters(get_field(document, "settings", dict), names)
    model = MODEL_CLASSES[document["kind"]](**parameters)

    origin, formats = None, deserialize_formats(document)
    if document["origin"] is not None:
        saved_origin = get_field(document, "origin", dict)
        origin = deserialize_origin(saved_origin, names)
        formats = [add_markers(f, name, saved_origin) for f, name in zip(formats, names)]
    rows = Rows(get_field(document, "rows", list), names, origin, formats)
    labels = [restore_tuples(label, "label") for label in get_field(document, "labels", list)]
    plan, dataset = model.validate_inputs(rows, labels)

    state = deserialize_learned_state(
        get_field(document, "learned", dict, {}), plan, dataset.schema
    )
    scales = deserialize_scales(get_field(document, "scaling", list), dataset.schema)
    return model.set_fitted(fit_dataset(plan, dataset, query_count, replace(state, scales=scales)))


def deserialize_parameters(settings: dict[str, Any], names: list[Any]) -> dict[str, Any]:
    if not settings.keys() <= Model.parameter_table.keys():
        raise KNNError("it has unknown settings")
    categorical = [names[index] for index in get_field(settings, "categorical", list)]
    ordered = {names[index]: order for index, order in get_field(settings, "ordered", list)}
    parameters = settings | {"categorical": categorical or None, "ordered": ordered or None}
    if isinstance(settings.get("class_weights"), list):
        parameters["class_weights"] = {
            restore_tuples(label, "label"): weight for label, weight in settings["class_weights"]
        }
    return parameters


def deserialize_formats(document: dict[str, Any]) -> list[ColumnFormat]:
    """Return the columns' formats. Before version 3, each query file determined its own."""
    if document["version"] == 1:  # only a column's fill value shows that it is text
        kinds = ["text" if isinstance(fill, str) else "number" for *_, fill in document["scaling"]]
    else:
        kinds = get_field(document, "kinds", list)
    if len(kinds) != len(document["columns"]) or not set(kinds) <= set(ColumnType):
        raise KNNError("its kinds do not match its columns")
    if document["version"] < 3:
        entries = [{"first_year": POSIX_FIRST_YEAR} if kind in DATE_TYPES else {} for kind in kinds]
    else:
        entries = get_field(document, "formats", list)
    return [deserialize_format(kind, entry) for kind, entry in zip(kinds, entries, strict=True)]


def deserialize_format(kind: str, entry: Any) -> ColumnFormat:
    for name, value in dict(entry).items():
        if name == "unit":
            to_text(value)
        elif value not in FORMAT_CHOICES[name] or type(value) is not type(FORMAT_CHOICES[name][0]):
            raise KNNError(f"a column's {name} is {quote(value)}")
    return ColumnFormat(ColumnType(kind), **entry)


def add_markers(column_format: ColumnFormat, name: Any, origin: dict[str, Any]) -> ColumnFormat:
    """Return the format with the missing-value markers that `origin` lists for column `name`."""
    markers = get_field(get_field(origin, "missing", dict, {}), name, list, [])
    return column_format._replace(missing_values=tuple(map(str, markers)))


def deserialize_origin(origin: dict[str, Any], names: list[Any]) -> Origin:
    label = get_field(origin, "label", str)
    layout = list(map(str, get_field(origin, "layout", list)))
    if not {label, *names} - {""} <= set(layout):
        raise KNNError("its origin lacks some of its columns")
    label_format = deserialize_format("number", get_field(origin, "label_format", dict, {}))
    return Origin(label, layout, add_markers(label_format, label, origin))


def deserialize_learned_state(saved: dict[str, Any], plan: Plan, schema: Schema) -> LearnedState:
    state = LearnedState()
    if isinstance(plan.feature_weights, str):
        weights = resolve_feature_weights(get_field(saved, "weights", list), schema.names)
        state = replace(state, feature_weights=weights)
    if isinstance(plan.radius, str):
        state = replace(state, radius=validate_non_negative(saved["radius"], "its radius"))
    if plan.metric.needs_whitening:
        whitening = deserialize_whitening(get_field(saved, "whitening", dict), schema)
        state = replace(state, whitening=whitening)
    return state


def deserialize_whitening(saved: dict[str, Any], schema: Schema) -> Whitening:
    categories = [list(map(to_text, column)) for column in saved["values"]]
    origin = list(map(to_number, saved["origin"]))
    factor = [list(map(to_number, row)) for row in saved["factor"]]
    axis_count = count_encoded_features(categories)
    is_lower_triangular = list(map(len, factor)) == list(range(1, axis_count + 1))
    if (
        list(map(bool, categories)) != schema.is_categorical
        or len(origin) != axis_count
        or not is_lower_triangular
        or not all(row[-1] > 0 for row in factor)
    ):
        raise KNNError("its whitening does not match its columns")
    return Whitening(categories, origin, factor)


def deserialize_scales(entries: list[Any], schema: Schema) -> list[Scale]:
    if len(entries) != len(schema.names):
        raise KNNError("its scaling does not match its columns")
    scales = []
    for is_categorical, (offset, divisor, fill) in zip(schema.is_categorical, entries):
        if divisor is not None and not MIN_DIVISOR <= divisor <= MAX_DIVISOR:
            raise KNNError(f"a column's divisor is {quote(divisor)}")
        fill = to_text(fill) if is_categorical else to_number(fill)
        scales.append(Scale(to_number(offset), float(divisor or inf), fill))
    return scales
