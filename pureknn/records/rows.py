"""Batches of rows: lists, arrays and data frames."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ..errors import KNNError, RowNumber, quote
from .dataframes import get_column_names, to_python_values, type_has, validate_distinct
from .formats import ColumnFormat, ColumnType
from .schema import Schema, align_row, can_match_by_name, get_field_names, get_named_values


class Origin(NamedTuple):
    """The layout of the training file, to which a query file is matched."""

    label: str  # the label column's name, or ""
    layout: list[str]  # the names of all its columns, used or not
    label_format: ColumnFormat = ColumnFormat(ColumnType.NUMBER)


class Rows(list[Any]):
    """A list of rows with column names, like a data frame. A slice keeps all the attributes.

    Rows from a file also have its `origin`, the `formats` of the columns, and any `groups`:
    one value for each row, such as a patient id, that cross-validation keeps in one fold.
    """

    def __init__(
        self,
        rows: Iterable[Any] = (),
        columns: Iterable[Any] = (),
        origin: Origin | None = None,
        formats: Sequence[ColumnFormat] = (),
        groups: list[Any] | None = None,
    ) -> None:
        super().__init__(rows)
        self.columns = list(columns)
        self.origin = origin
        self.formats = formats
        self.groups = groups

    def __getitem__(self, key: Any) -> Any:
        selected = super().__getitem__(key)
        if not isinstance(key, slice):
            return selected
        groups = None if self.groups is None else self.groups[key]
        return Rows(selected, self.columns, self.origin, self.formats, groups)


def list_rows(rows: Any, is_opaque: bool = False) -> tuple[list[Any], list[Any] | None]:
    """Return a batch's rows and any column names. If `is_opaque`, an array's rows stay arrays."""
    names = get_column_names(rows)
    if names is not None:
        columns = [to_python_values(rows[name]) for name in names]
        return list(zip(*columns)) or [()] * len(rows), names
    iterable = rows if is_opaque else to_python_values(rows)
    if isinstance(iterable, (str, bytes, Mapping)) or not type_has(iterable, "__iter__"):
        raise KNNError(
            f"expected a list of rows, got {quote(rows)}. To predict for a single row, use"
            " predict_one; to read a file, use pureknn.tables.read_csv"
        )
    return list(iterable), validate_distinct(getattr(rows, "columns", ())) or None


def map_rows[T](function: Callable[[Any], T], rows: Iterable[Any]) -> list[T]:
    """Apply `function` to each row, and add the row's index to any KNNError."""
    results: list[T] = []
    try:
        for row in rows:
            results.append(function(row))
    except KNNError as error:
        raise KNNError(RowNumber(len(results)), ": ", error) from None
    return results


def map_queries[T](function: Callable[[Any], T], rows: Any, schema: Schema) -> list[T]:
    """Apply `function` to each query. If both sides have column names, they match by name."""
    queries, names = list_rows(rows, is_opaque=not schema.names)
    expected_names = schema.input_names
    if not names or not expected_names or names == expected_names:
        return map_rows(function, queries)
    if can_match_by_name(names, expected_names):
        indices_by_name = {name: index for index, name in enumerate(names)}
        indices = [indices_by_name[name] for name in expected_names]
        queries = map_rows(lambda row: align_row(row, names), queries)
        queries = [tuple([row[index] for index in indices]) for row in queries]
    return map_rows(function, queries)


def to_columns(rows: list[Any], names: list[Any] | None) -> tuple[list[Any], list[Any]]:
    """Transpose training rows. Return the columns and their names, by default the first row's."""
    if names is None:
        [first_values] = map_rows(lambda row: align_row(row, None), rows[:1])
        keys = get_named_values(rows[0]) or get_field_names(rows[0])
        # A database query can repeat a name. Such columns are matched by position.
        names = list(keys if len(set(keys)) == len(first_values) else range(len(first_values)))
    if not names:
        raise KNNError("the rows have no columns. Give each row at least one value")
    if not set(map(type, rows)) <= {tuple, list} or set(map(len, rows)) != {len(names)}:
        rows = map_rows(lambda row: align_row(row, names, allow_extra=False), rows)
    return [[row[index] for row in rows] for index in range(len(names))], names
