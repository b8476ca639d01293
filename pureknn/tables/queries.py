"""`read_queries`: reads a file of new rows in the formats of a fitted model's columns."""

import re
from collections.abc import Sequence
from io import StringIO
from typing import Any, NamedTuple

from ..errors import KNNError, quote, quote_list
from ..formatting import format_count
from ..model.base import Estimator
from ..records import Dataset, Origin, Rows
from ..records.columns import normalize_name
from .categories import match_classes, parse_categories
from .numbers import parse_numbers
from .options import Dialect, ReadOptions
from .parsing import parse_query_column
from .raw_table import RawTable
from .source import enter_source


class Queries(NamedTuple):
    """The rows of a query file: one for each row of the input, in order."""

    rows: Rows  # in the model's columns
    labels: list[Any] | None  # the true labels, if the file has them
    raw_table: RawTable  # the whole file, unparsed

    @property
    def errors(self) -> dict[int, KNNError]:
        """Why a row cannot be predicted, by row index. Such a row's values are all None."""
        return self.raw_table.row_errors

    @property
    def changes(self) -> list[str]:
        """What was done to the data."""
        return self.raw_table.changes

    @property
    def notes(self) -> list[str]:
        """The `changes`, and then anything else that was skipped or assumed."""
        return self.raw_table.changes + self.raw_table.notes

    @property
    def dialect(self) -> Dialect:
        return self.raw_table.dialect


def read_queries(path: Any, model: Estimator, **options: Any) -> Queries:
    """Read rows to predict. Columns match by name, or by position if either side has no names."""
    dataset = model.fitted.dataset
    names = dataset.schema.names
    categories = list_categories(dataset)
    known_values = {category.casefold() for column in categories for category in column}
    if not model.fitted.plan.regress:
        known_values |= {label.casefold() for label in dataset.classes if isinstance(label, str)}
    expected_names = set(map(normalize_name, names))
    with enter_source(path):
        table = RawTable(
            path,
            ReadOptions(**options),
            expected_names,
            known_values - expected_names,
            is_query_file=True,
        )
        indices, label_index = match_columns(table, dataset)
        rows = Rows(zip(*parse_features(table, indices, dataset, categories)), names)
        blank_invalid_rows(table, rows)
        used_indices = {*indices, label_index}
        if unused_names := [name for i, name in enumerate(table.names) if i not in used_indices]:
            table.notes.append(f"did not use {quote_list(unused_names)}")
        labels = None
        if label_index is not None and dataset.origin:
            labels = parse_true_labels(table, label_index, dataset.origin, model)
        table.restore_malformed_rows()
        return Queries(rows, labels, table)


def read_query(text: str, model: Estimator, **options: Any) -> Sequence[Any]:
    """Read one row that is typed on a line: 5.3,1.6 or, with decimal commas, 5,3;1,6."""
    dataset = model.fitted.dataset
    names = dataset.schema.names
    if ";" in text or len(names) == 1:
        delimiter = ";"
    elif "," in text:
        delimiter = ","
    else:
        delimiter = " "
    options = {"delimiter": delimiter, **options, "header": False, "skip": 0}
    has_only_commas = options["delimiter"] == ";" and "," in text and "." not in text
    has_training_mark = any(column.groups_thousands for column in dataset.schema.formats)
    if has_only_commas and len(names) > 1 and not has_training_mark:
        options.setdefault("decimal", ",")
    source = StringIO(text)
    source.name = "the query"
    with enter_source(source):
        table = RawTable(
            source, ReadOptions(**options), is_query_file=True, keep_blank_columns=True
        )
        if len(table) != 1 or len(table.names) != len(names):
            message = (
                f"it has {len(table.names)} values, but the model has {len(names)} columns:"
                f" {quote_list(names)}. Give only those, in that order"
            )
            if table.delimiter == "," and len(table.names) > len(names):
                message += ". With decimal commas, put semicolons between the values"
            raise KNNError(message)
        table.names, table.reports_lines = names, False
        columns = parse_features(table, range(len(names)), dataset, list_categories(dataset))
        if table.row_errors:
            raise table.row_errors[0]
        return [value for [value] in columns]


def list_categories(dataset: Dataset) -> list[Sequence[str]]:
    """Return each column's categories in the training set. A numeric column has none."""
    schema = dataset.schema
    categories: list[Sequence[str]] = []
    for index, column in enumerate(dataset.columns):
        if index in schema.categorical_indices:
            categories.append(sorted(set(column) - {None}))
        else:
            categories.append(schema.orders.get(index, ()))
    return categories


def resolve_query_markers(table: RawTable, dataset: Dataset) -> dict[str, tuple[str, ...]]:
    """Return the markers in the query file's options, by the name of a training column."""
    names = list(map(str, dataset.origin.layout if dataset.origin else dataset.schema.names))
    return dict(zip(names, table.options.resolve_markers(names), strict=True))


def parse_features(
    table: RawTable, indices: Sequence[int], dataset: Dataset, categories: Sequence[Sequence[str]]
) -> list[list[Any]]:
    """Parse the file's columns at `indices` in the formats of the model's columns."""
    schema, markers = dataset.schema, resolve_query_markers(table, dataset)
    columns = []
    for index, name, column_format, known in zip(indices, schema.names, schema.formats, categories):
        table.missing_markers[index].update(column_format.missing_values, markers[str(name)])
        columns.append(parse_query_column(table, index, column_format, known))
    return columns


def blank_invalid_rows(table: RawTable, rows: Rows) -> None:
    """Record an error for each empty row, and set all values of rows with errors to None."""
    for row_index, row in enumerate(rows):
        if None in row and row.count(None) + row.count("") == len(row):
            table.row_errors.setdefault(row_index, KNNError("every feature value is missing"))
    if len(table.row_errors) == len(rows):
        raise KNNError(f"line {table.lines[0]}, ", table.row_errors[0])
    for row_index in table.row_errors:
        rows[row_index] = (None,) * len(rows.columns)


def parse_true_labels(table: RawTable, index: int, origin: Origin, model: Estimator) -> list[Any]:
    """Parse the label column. An invalid label is None, and its row is still predicted."""
    dataset, label_format = model.fitted.dataset, origin.label_format
    markers = table.missing_markers[index]
    markers.update(label_format.missing_values, resolve_query_markers(table, dataset)[origin.label])
    feature_errors, table.row_errors = table.row_errors, {}
    table.fatal_errors = ()
    if model.fitted.plan.regress:
        labels = parse_numbers(table, index, label_format)
    else:
        class_texts = list(map(str, dataset.classes))
        markers.difference_update(class_texts)
        case = table.options.case or label_format.case
        texts = parse_categories(table, index, case, class_texts, is_closed=True)
        labels = match_classes(texts, dataset.classes)
    if table.row_errors:
        example = quote(table.columns[index][min(table.row_errors)])
        label_count = format_count(len(table.row_errors), "invalid label")
        table.report_change(index, f"ignored {label_count}, such as {example}")
    table.row_errors = feature_errors
    return labels


def match_columns(table: RawTable, dataset: Dataset) -> tuple[list[int], int | None]:
    """Return the file's column index for each feature, and for the label if it is present."""
    names, origin = dataset.schema.names, dataset.origin
    label = origin.label if origin and origin.label else None
    layout = origin.layout if origin else names
    # The file may be laid out as the training file was, with or without its label.
    layouts = [layout, [name for name in layout if name != label]]
    has_names = not all(type(name) is int or re.fullmatch(r"#\d+", str(name)) for name in names)
    if table.has_header and has_names:
        indices = match_by_name(table, [*names, label] if label else names, layouts)
    else:
        indices = match_by_position(table, [names, *layouts, [*names, label]], has_names)
    if absent_names := [name for name in names if name not in indices]:
        raise KNNError(
            f"the file lacks the {'columns' if len(absent_names) > 1 else 'column'}"
            f" {quote_list(absent_names)}. Its header has {quote_list(table.names)}; add or rename"
            " what is missing"
        )
    return [indices[name] for name in names], indices.get(label) if label else None


def match_by_position(
    table: RawTable, layouts: Sequence[Sequence[Any]], has_names: bool
) -> dict[Any, int]:
    """Index the names of the first layout that has the file's width. The first is the features."""
    for layout in layouts:
        if len(layout) == len(table.names):
            if table.has_header:
                table.notes.append("matched columns by position, as the model's have no names")
            return {name: index for index, name in enumerate(layout)}
    names = layouts[0]
    remedy = ", or add a header that names them" if has_names else ""
    raise KNNError(
        f"the file has {len(table.names)} columns, but the model has {len(names)}:"
        f" {quote_list(names)}. Give only those, in that order{remedy}"
    )


def match_by_name(
    table: RawTable, names: Sequence[Any], layouts: Sequence[Sequence[Any]]
) -> dict[Any, int]:
    """Index the `names` that the header has. Columns that share a name match in order."""
    header_keys = list(map(normalize_name, table.typed_names))
    for layout in layouts:
        if header_keys == list(map(get_header_key, layout)) and set(layout) != set(table.names):
            return {name: index for index, name in enumerate(layout)}

    header_indices: dict[str, list[int]] = {}
    for index, key in enumerate(header_keys):
        header_indices.setdefault(key or table.names[index], []).append(index)
    names_by_key: dict[str, list[Any]] = {}
    for name in layouts[0]:
        names_by_key.setdefault(get_header_key(name), []).append(name)

    indices: dict[Any, int] = {}
    used_indices: set[int] = set()
    for name in names:
        candidates = header_indices.get(normalize_name(name), [])
        candidates = [i for i in candidates if table.typed_names[i] == str(name)] or candidates
        key = get_header_key(name)
        if len(candidates) != 1 and key:
            key_indices = header_indices.get(key, [])
            if len(key_indices) == len(names_by_key[key]):
                candidates = [key_indices[names_by_key[key].index(name)]]
        if len(candidates) > 1 or not used_indices.isdisjoint(candidates):
            raise KNNError(f"cannot tell which column is {quote(name)}. Give each its own name")
        if candidates:
            indices[name] = candidates[0]
            used_indices.add(candidates[0])
    return indices


def get_header_key(name: Any) -> str:
    """Normalize a training column's name, without the "#3" that made it unique."""
    return normalize_name(re.sub(r"#\d+$", "", str(name)))
