"""Reads pandas, polars, Arrow, NumPy and SciPy objects by their methods, importing none of them."""

from collections.abc import Iterable
from typing import Any

from ..errors import KNNError, quote, quote_list

# By the name of a dtype, in lower case. Arrow calls these "float" and "halffloat".
EPSILONS = {"float32": 2.0**-23, "float": 2.0**-23, "float16": 2.0**-10, "halffloat": 2.0**-10}


def type_has(value: Any, attribute: str) -> bool:
    """Like `hasattr`, but on the type, because pandas exposes each column as an attribute."""
    return hasattr(type(value), attribute)


def get_column_names(table: Any) -> list[Any] | None:
    """Return the column names of a data frame or a NumPy record array; otherwise None."""
    for attribute in ("column_names", "columns"):  # Arrow's `columns` are the values
        if type_has(table, attribute) and type_has(table, "__len__"):
            index_names = get_pandas_index_names(table)
            return [
                name
                for name in validate_distinct(getattr(table, attribute))
                if name not in index_names and not str(name).startswith("__index_level_")
            ]
    return list(getattr(getattr(table, "dtype", None), "names", None) or ()) or None


def get_pandas_index_names(table: Any) -> list[Any]:
    """Return the columns in which an Arrow table stores a pandas index."""
    if not type_has(table, "column_names") or not type_has(table, "schema"):
        return []
    metadata = getattr(table.schema, "pandas_metadata", None) or {}
    return list(metadata.get("index_columns", ()))


def validate_distinct(names: Iterable[Any]) -> list[Any]:
    """Return the column names as a list. Raise KNNError if two are equal."""
    names = list(names)
    if len(set(names)) < len(names):
        raise KNNError(f"two columns have the same name, among {quote_list(names)}. Rename one")
    return names


def to_python_values(array: Any) -> Any:
    """Convert a column or an array to lists of built-in values. Return other input unchanged."""
    if type_has(array, "toarray"):  # sparse
        from math import prod

        from .files import MAX_TABLE_CELLS, validate_size

        validate_size(array.shape[-1], prod(array.shape), MAX_TABLE_CELLS)
        array = array.toarray()
    dtype: Any = getattr(array, "dtype", None)
    if getattr(dtype, "kind", None) in ("M", "m") and str(dtype).endswith("64[ns]"):
        array = array.astype(str(dtype).replace("ns", "us"))  # NumPy lists nanoseconds as integers
    for method in ("tolist", "to_list", "to_pylist"):
        if type_has(array, method):
            return getattr(array, method)()
    return array.__array__().tolist() if type_has(array, "__array__") else array


def get_dtype(column: Any) -> Any:
    return column.dtype if type_has(column, "dtype") else getattr(column, "type", None)


def get_epsilon(array: Any) -> float | None:
    """Return the machine epsilon of an array or scalar with a narrow float dtype, or None."""
    if not type_has(array, "dtype") and not type_has(array, "to_pylist"):
        is_sparse = type_has(array, "toarray")  # its dtype is an instance attribute
        return EPSILONS.get(str(array.dtype)) if is_sparse else None
    return EPSILONS.get(str(get_dtype(array)).lower().removesuffix("[pyarrow]"))


def get_categories(column: Any) -> list[Any] | None:
    """Return a categorical column's order, or [] if it is unordered. Return None for others."""
    dtype = get_dtype(column)
    if hasattr(dtype, "pyarrow_dtype"):  # a pandas column that is backed by Arrow
        return get_categories(column.array.__arrow_array__())
    dtype_name = type(dtype).__name__  # polars has no `ordered`, but two types
    if not type_has(dtype, "ordered") and dtype_name not in ("Enum", "Categorical"):
        return None
    if not getattr(dtype, "ordered", dtype_name == "Enum"):
        return []
    if hasattr(dtype, "categories"):
        return list(dtype.categories)
    if type_has(column, "combine_chunks"):
        column = column.combine_chunks()
    return list(to_python_values(column.dictionary))


def validate_index_alignment(rows: Any, labels: Any) -> None:
    """Raise KNNError if pairing rows and labels by pandas index and by position would differ."""
    row_index: Any = getattr(rows, "index", None)
    label_index: Any = getattr(labels, "index", None)
    if not type_has(row_index, "equals") or not type_has(label_index, "equals"):
        return
    if not row_index.equals(label_index) and set(row_index) == set(label_index):
        raise KNNError(
            "the rows and the labels have the same index in different orders. Pair them by index"
            " with labels.loc[rows.index], or by position with labels.tolist()"
        )


def reject_label_feature(rows: Any, labels: Any) -> None:
    """Raise KNNError for `fit(frame, frame["y"])`, which leaks the label into the features."""
    label_names = get_column_names(labels) or []
    if len(label_names) == 1:
        name = label_names[0]
        labels = labels[name]
    else:
        name = getattr(labels, "name", None)
    if not isinstance(name, str) or name not in (get_column_names(rows) or ()):
        return
    if list(map(str, to_python_values(rows[name]))) == list(map(str, to_python_values(labels))):
        raise KNNError(f"the label {quote(name)} is also a column of the rows. Drop it from them")
