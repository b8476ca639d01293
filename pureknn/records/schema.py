"""`Schema`: the names and formats of the columns, and the validation of rows against them."""

from array import array
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from functools import cached_property
from math import hypot
from typing import TYPE_CHECKING, Any

from ..errors import KNNError, Option, RowNumber, quote, quote_list
from ..metrics import encode_ranks
from .dataframes import get_column_names, to_python_values, type_has
from .dates import date_to_days, days_to_date, get_utc_offset, is_time, time_to_days, to_date
from .formats import CATEGORICAL_TYPES, DATE_TYPES, ColumnFormat, ColumnType
from .values import (
    MAX_EXACT_INTEGER,
    MIN_RANGE,
    boolean_to_number,
    is_missing,
    to_code,
    to_number,
    to_text,
)

if TYPE_CHECKING:
    from .file_values import FileValueParser

NUMERIC_TYPES = (ColumnType.NUMBER, ColumnType.BOOLEAN, ColumnType.TIME)


def get_named_values(row: Any) -> Mapping[Any, Any] | None:
    """Return the values of a dict, a data frame's row or a one-row frame by name; else None."""
    if isinstance(row, Mapping):
        return row
    names = get_column_names(row)
    if names is None:
        return row.to_dict() if type_has(row, "to_dict") else None
    if getattr(row, "shape", None) == ():  # a NumPy record
        return {name: row[name] for name in names}
    if len(row) != 1:
        raise KNNError(f"expected one row, got a table of {len(row)}. For a table, use predict")
    return {name: to_python_values(row[name])[0] for name in names}


def get_field_names(row: Any) -> Sequence[str]:
    """Return the field names of a named tuple or an `sqlite3.Row`; otherwise ()."""
    if type(row).__module__ == "sqlite3" and type_has(row, "keys"):
        return list(row.keys())
    return getattr(type(row), "_fields", ())


def can_match_by_name(query_names: Sequence[Any], names: Sequence[Any]) -> bool:
    """Return True to match a query's columns by name, or False to match them by position.

    The names 0, 1, 2... count as no names. Raise KNNError if a named query lacks a column.
    """
    present_names = set(query_names)
    has_all_names = all(name in present_names for name in names)
    if list(names) == list(range(len(names))):
        return has_all_names and len(query_names) == len(names)
    if not has_all_names and list(query_names) != list(range(len(query_names))):
        raise build_absent_column_error(query_names, names)
    return has_all_names


def build_absent_column_error(query_names: Iterable[Any], names: Sequence[Any]) -> KNNError:
    present_names = set(query_names)
    absent_names = quote_list(name for name in names if name not in present_names)
    return KNNError(
        f"the keys do not match the columns: {absent_names} is absent. Use {quote_list(names)}"
    )


def align_row(row: Any, names: Sequence[Any] | None, allow_extra: bool = True) -> Sequence[Any]:
    """Return a row's values in the order of `names`, or in their own order if that is None."""
    if type(row).__name__ == "ndarray" and row.ndim == 1 and row.dtype.kind in "fiub":
        return validate_row_length(row.tolist(), names)  # a fast path for a common case
    named_values = row if type(row) is dict else get_named_values(row)
    if named_values is None:
        return align_sequence(row, names)
    if names is None or not (named_values is row or can_match_by_name(list(named_values), names)):
        return validate_row_length(list(named_values.values()), names)
    if not all(name in named_values for name in names):
        raise build_absent_column_error(named_values, names)
    if len(named_values) > len(names) and not allow_extra:
        extra_names = quote_list(name for name in named_values if name not in names)
        raise KNNError(f"the first row lacks the key {extra_names}. Give every row the same keys")
    return [named_values[name] for name in names]


def align_sequence(row: Any, names: Sequence[Any] | None) -> Sequence[Any]:
    """Align a row that is not a mapping: by its field names if it has all, or else by position."""
    field_names = get_field_names(row)
    if names and field_names and list(field_names) != list(names):
        values_by_name = dict(zip(field_names, row, strict=True))
        if all(name in values_by_name for name in names):
            return [values_by_name[name] for name in names]
        if any(field != name and field in names for field, name in zip(field_names, names)):
            raise build_absent_column_error(field_names, names)
    values = to_python_values(row)
    if getattr(row, "ndim", 1) == 2 and len(values) == 1:  # a row of a matrix is a matrix
        values = values[0]
    is_iterable = isinstance(values, Iterable) or field_names
    if isinstance(values, (str, bytes, Set)) or not is_iterable:
        raise KNNError(
            f"{quote(row)} is not a row. A row is a list of values, and rows come in a list:"
            " [[1, 2], [3, 4]]. To predict for a single row, use predict_one"
        )
    return validate_row_length(list(values), names)


def validate_row_length(values: list[Any], names: Sequence[Any] | None) -> list[Any]:
    if names is not None and len(values) != len(names):
        raise KNNError(
            f"expected {len(names)} values, one for each column, got {len(values)}."
            " Give every row the same columns"
        )
    return values


def to_float_array(values: Sequence[Any]) -> array[float] | None:
    """Convert ordinary numbers all at once. Return None if they need validating one by one."""
    try:
        numbers = array("d", values)
    except TypeError, ValueError, OverflowError:
        return None
    return numbers if hypot(*numbers) < MAX_EXACT_INTEGER else None  # NaN fails this too


class Schema:
    """The columns of a training set. Unnamed columns are named by their index.

    `orders` lists the categories of each ordinal column, by column index. With no `formats`,
    a row is any object for a custom metric, and `input_names` only orders a data frame's values.

    `file_categories` has each column's categories if the training set was read from a file.
    Queries are then parsed in that file's formats.
    """

    def __init__(
        self,
        names: list[Any],
        formats: Sequence[ColumnFormat],
        orders: dict[int, list[str]],
        fills_missing: bool,
    ) -> None:
        self.input_names = names
        self.names = names if formats else []
        self.formats = list(formats)
        self.types = [column_format.type for column_format in formats]
        self.orders = orders
        self.fills_missing = fills_missing
        self.ranks = {index: encode_ranks(order) for index, order in orders.items()}
        self.categorical_indices = self.find_indices(*CATEGORICAL_TYPES)
        self.code_indices = self.find_indices(ColumnType.CODE, ColumnType.INDICATOR)
        self.date_indices = self.find_indices(*DATE_TYPES)
        self._number_indices = self.find_indices(ColumnType.NUMBER)
        self._text_indices = self.find_indices(ColumnType.TEXT)
        self._is_all_numeric = len(self.find_indices(*NUMERIC_TYPES)) == len(formats)
        self._has_markers = any(column_format.missing_values for column_format in formats)
        self.file_categories: list[Collection[str]] = []

    def find_indices(self, *column_types: ColumnType) -> set[int]:
        """Return the indices of the columns that have one of these types."""
        return {index for index, actual in enumerate(self.types) if actual in column_types}

    @property
    def is_categorical(self) -> list[bool]:
        return [index in self.categorical_indices for index in range(len(self.names))]

    def validate_row(self, row: Any) -> Sequence[Any]:
        """Validate a query, and return its values in column order, with None for a missing one."""
        if not self.names:
            is_named = self.input_names and (get_field_names(row) or get_named_values(row))
            return tuple(align_row(row, self.input_names)) if is_named else row
        if type(row) not in (tuple, list) or len(row) != len(self.names):
            row = align_row(row, self.names)
        numbers = to_float_array(row) if self._is_all_numeric and not self._has_markers else None
        if numbers is not None:
            return numbers
        if self.file_categories:
            row = [self._parse_file_value(index, value) for index, value in enumerate(row)]
        values = [self.validate_value(index, value) for index, value in enumerate(row)]
        if values.count(None) == len(values):
            raise KNNError("every value of the query is missing. Give at least one")
        return values

    @cached_property
    def _file_parsers(self) -> list[FileValueParser]:
        from .file_values import FileValueParser  # it imports `re`, which most queries do not need

        return list(map(FileValueParser, self.formats, self.file_categories))

    def _parse_file_value(self, index: int, value: Any) -> Any:
        if isinstance(value, str):
            is_parsed = value in self.file_categories[index]
        else:
            is_parsed = not self._has_markers and index not in self.date_indices
        if is_parsed:
            return value
        try:
            return self._file_parsers[index].parse(value)
        except KNNError as error:
            raise KNNError(f"column {quote(self.names[index])}: ", error) from None

    def validate_column(self, index: int, values: Sequence[Any]) -> Sequence[Any]:
        """Validate a training column, and return a copy of it."""
        name = quote(self.names[index])
        column: Sequence[Any] | None = None
        if self.types[index] in NUMERIC_TYPES:
            column = to_float_array(values)
        if column is None:
            column = self._validate_values(index, values)
            if all(value is None for value in column):
                raise KNNError(f"column {name}: every value is missing. Drop the column")
        if index not in self.categorical_indices:
            numbers = column if isinstance(column, array) else set(column) - {None}
            if 0 < max(numbers) - min(numbers) < MIN_RANGE:
                raise KNNError(f"column {name} varies by less than 1e-100. Change its units")
        return column

    def _validate_values(self, index: int, values: Sequence[Any]) -> Sequence[Any]:
        is_categorical = index in self.categorical_indices
        column: list[Any] = []
        try:
            for value in values:
                is_valid = is_categorical and type(value) is str
                column.append(value if is_valid else self.validate_value(index, value))
        except KNNError as error:
            raise KNNError(RowNumber(len(column)), ", ", error) from None
        return column if is_categorical or None in column else array("d", column)

    def validate_value(self, index: int, value: Any) -> Any:
        """Convert a value of one column to a float, a string, or None if it is missing."""
        try:
            if type(value) is not str and is_missing(value):
                return self._validate_missing(index, value)
            if index in self._number_indices:
                return to_number(value)
            if index in self._text_indices:
                return to_text(value)
            match self.types[index]:
                case ColumnType.CODE | ColumnType.INDICATOR:
                    return self.formats[index].pad_code(to_code(value))
                case ColumnType.BOOLEAN:
                    return boolean_to_number(value)
                case ColumnType.TIME:
                    return time_to_days(value) if is_time(value) else to_number(value)
                case ColumnType.RANK:
                    return self._get_rank(index, to_code(value))
                case _:
                    return self._encode_date(index, to_date(value))
        except KNNError as error:
            raise KNNError(f"column {quote(self.names[index])}: ", error) from None

    def _validate_missing(self, index: int, value: Any) -> str | None:
        """Return "" for an indicator, or None if the value will be imputed. Otherwise raise."""
        if self.types[index] is ColumnType.INDICATOR:
            return ""
        if self.fills_missing:
            return None
        raise KNNError(
            f"{quote(value)} is a missing value. Supply it or use ", Option("missing", "fill")
        )

    def _get_rank(self, index: int, category: str) -> float:
        if category not in self.ranks[index]:
            order = quote_list(self.orders[index])
            raise KNNError(
                f"{quote(category)} is not in the order {order}. Add it to ", Option("ordered")
            )
        return self.ranks[index][category]

    def _encode_date(self, index: int, date: Any) -> float:
        is_zoned = get_utc_offset(date) is not None
        if hasattr(date, "hour") and is_zoned != (self.types[index] is ColumnType.ZONED_DATE):
            raise KNNError(
                f"{date} has {'a' if is_zoned else 'no'} time zone, unlike the column's first"
                " time. Give all of them a zone, or none"
            )
        return date_to_days(date)

    def decode_row(self, values: Sequence[Any]) -> list[Any]:
        """Invert `validate_row`: convert ranks back to categories, and days to dates."""
        row = list(values)
        for index, order in self.orders.items():
            if row[index] is not None:
                row[index] = order[int(row[index])]
        for index in self.date_indices:
            if row[index] is not None:
                row[index] = days_to_date(row[index], self.types[index] is ColumnType.ZONED_DATE)
        return row
