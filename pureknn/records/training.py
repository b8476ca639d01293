"""Validates a training set. A column's type comes from the first of these that gives one:

1. the parameters `categorical` and `ordered`;
2. the table: a data frame's categorical dtypes, or the formats of a file or a saved model;
3. the values, by majority, so that an error points at the exception.
"""

from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

from ..errors import KNNError, Option, quote
from .columns import find_column
from .dataframes import get_categories, get_column_names, get_epsilon, reject_label_feature
from .dataset import Dataset, OpaqueDataset, copy_opaque_rows
from .dates import get_utc_offset, is_date, is_time
from .formats import ColumnFormat, ColumnType, infer_code_width
from .labels import list_labels, validate_labels, validate_targets
from .rows import Rows, list_rows, to_columns
from .schema import Schema
from .values import is_missing, to_code

UNLABELED = object()
MIN_INDICATOR_ROWS = 10  # in fewer rows, one repeated value may be chance


def validate_training_data(
    parameters: Mapping[str, Any], rows: Any, labels: Any, regress: bool, is_opaque: bool
) -> Dataset:
    """Validate and copy rows and labels. `is_opaque` rows go to a custom metric unchanged."""
    row_list, names = list_rows(rows, is_opaque)
    reject_label_feature(rows, labels)
    if labels is UNLABELED:
        labels = list_labels([None] * len(row_list), len(row_list))
    elif regress:
        labels = validate_targets(labels, len(row_list), rows)
    else:
        labels = validate_labels(labels, len(row_list), rows)
    metadata = rows if isinstance(rows, Rows) else Rows()
    groups = None
    if metadata.groups is not None and len(metadata.groups) == len(row_list):
        groups = list(metadata.groups)
    if is_opaque:
        return OpaqueDataset(copy_opaque_rows(row_list), labels, names or (), groups)

    columns, names = to_columns(row_list, names)
    fills_missing = parameters["missing"] == "fill"
    declared_orders = get_dtype_orders(rows)
    declared_orders |= resolve_orders(names, parameters["categorical"], parameters["ordered"])
    epsilons = find_epsilons(rows, row_list[0], columns)
    formats = []
    for index, (name, values) in enumerate(zip(names, columns, strict=True)):
        column_format = metadata.formats[index] if metadata.formats else None
        if index in declared_orders:
            column_format = declare_categorical(column_format, values, declared_orders[index])
        elif column_format is None:
            column_format = infer_format(name, values, fills_missing, epsilons[index])
        formats.append(column_format)

    orders = {index: order for index, order in declared_orders.items() if order}
    schema = Schema(names, formats, orders, fills_missing)
    for index in range(len(columns)):
        columns[index] = schema.validate_column(index, columns[index])
    if metadata.origin:
        schema.file_categories = [
            set(column) - {None} if index in schema.categorical_indices else orders.get(index, ())
            for index, column in enumerate(columns)
        ]
    return Dataset(schema, columns, labels, metadata.origin, groups)


def declare_categorical(
    column_format: ColumnFormat | None, values: Sequence[Any], order: Sequence[str]
) -> ColumnFormat:
    """Return the format of a column that is declared ordinal or, with no `order`, categorical."""
    column_type = ColumnType.RANK if order else ColumnType.CODE
    if column_format is None:
        return ColumnFormat(column_type, code_width=infer_code_width(values))
    if column_format.type is ColumnType.INDICATOR and not order:
        return column_format
    return column_format._replace(type=column_type)


def infer_format(
    name: Any, values: Sequence[Any], fills_missing: bool, epsilon: float | None
) -> ColumnFormat:
    """Infer a column's format from Python values. `epsilon` is that of a narrow float dtype."""
    column_type = infer_column_type(values)
    if column_type is ColumnType.TEXT:
        column_type = validate_text_column(name, values)
    if fills_missing and is_indicator(values):
        return ColumnFormat(ColumnType.INDICATOR)
    return ColumnFormat(column_type, epsilon=epsilon) if epsilon else ColumnFormat(column_type)


def infer_column_type(values: Sequence[Any]) -> ColumnType:
    """Infer a column's type from the Python types of its values.

    >>> print(infer_column_type([1, None, 2.5]), infer_column_type(["a", "b", 3]))
    number text
    """
    value_types = set(map(type, values)) - {type(None)}
    if value_types <= {float, int}:
        return ColumnType.NUMBER
    if value_types == {str}:
        return ColumnType.TEXT
    present = [value for value in values if type(value) is str or not is_missing(value)]
    if sum(isinstance(value, str) for value in present) * 2 > len(present):
        return ColumnType.TEXT
    if all(type(value).__name__.startswith("bool") for value in present):
        return ColumnType.BOOLEAN
    if sum(map(is_time, present)) * 2 > len(present):
        return ColumnType.TIME
    dates = list(filter(is_date, present))
    if len(dates) * 2 <= len(present):
        return ColumnType.NUMBER
    first_datetime = next((date for date in dates if hasattr(date, "hour")), None)
    return ColumnType.DATE if get_utc_offset(first_datetime) is None else ColumnType.ZONED_DATE


def validate_text_column(name: Any, values: Sequence[Any]) -> ColumnType:
    """Return TEXT or BOOLEAN. Raise KNNError if the strings are numbers, dates or times.

    As a category, "8.5" would be no nearer to "9" than to "1". But it may be a code.
    """
    from .inference import count_present, infer_text_type  # these import `re`

    strings = [value for value in values if isinstance(value, str)]
    counts = count_present(strings)
    column_type = infer_text_type(counts)
    if column_type is ColumnType.BOOLEAN and counts.total() == len(strings):
        return column_type
    examples = [text for text in counts if any(map(str.isdecimal, text))]
    if column_type is ColumnType.TEXT or not examples:
        return ColumnType.TEXT
    raise KNNError(
        f"column {quote(name)} holds {column_type}s as text, such as {quote(examples[0])}. Convert"
        " them (pureknn.tables.read_csv does), or if they are codes name the column in ",
        Option("categorical"),
    )


def is_indicator(values: Sequence[Any]) -> bool:
    """Return True for one repeated value among missing ones, which imputing would make constant."""
    present = (value for value in values if not is_missing(value))
    first = next(present, None)
    if len(values) < MIN_INDICATOR_ROWS or not isinstance(first, (str, int, float)):
        return False
    is_constant = all(type(value) is type(first) and value == first for value in present)
    return is_constant and any(map(is_missing, values))


def find_epsilons(rows: Any, first_row: Any, columns: Sequence[Any]) -> list[float | None]:
    """Return the machine epsilon of each column that has a narrow float dtype, such as float32."""
    names = get_column_names(rows)
    if names is not None:
        return [get_epsilon(rows[name]) for name in names]
    epsilon = get_epsilon(rows) or get_epsilon(first_row)
    return [epsilon or get_epsilon(values[0]) for values in columns]


def get_dtype_orders(rows: Any) -> dict[int, list[str]]:
    """Return the order of each categorical column of a data frame, or [] if it is unordered."""
    orders = {}
    for index, name in enumerate(get_column_names(rows) or ()):
        categories = get_categories(rows[name])
        if categories is not None:
            orders[index] = list(map(to_code, categories))
    return orders


def resolve_orders(names: list[Any], categorical: Any, ordered: Any) -> dict[int, list[str]]:
    """Return the order of each column in `ordered`, and [] for each in `categorical`."""
    if categorical is None:
        categorical = []
    elif isinstance(categorical, str) or not isinstance(categorical, Iterable):
        categorical = [categorical]
    orders: dict[int, list[str]] = {}
    for key in categorical:
        if type(key).__name__.startswith("bool"):
            raise KNNError(
                Option("categorical"), " takes columns' names or indices, not True and False"
            )
        orders[find_column(names, key, "categorical")] = []
    if ordered is not None and not isinstance(ordered, Mapping):
        raise KNNError(
            Option("ordered"), ' must be a dict such as {"size": ["low", "mid", "high"]}'
        )
    for key, categories in (ordered or {}).items():
        index = find_column(names, key, "ordered")
        is_sequence = isinstance(categories, Iterable) and not isinstance(categories, (str, Set))
        order = list(map(to_code, categories)) if is_sequence else []
        if not order or len(set(order)) < len(order):
            raise KNNError(
                Option("ordered"), f" must list each value of column {quote(key)} once, in order"
            )
        if orders.get(index) == []:
            raise KNNError(f"column {quote(key)} is both categorical and ordered. Choose one")
        orders[index] = order
    return orders
