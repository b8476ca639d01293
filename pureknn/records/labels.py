"""Validates class labels and regression targets."""

from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

from ..errors import KNNError, quote, quote_list
from .dataframes import get_column_names, to_python_values, validate_index_alignment
from .rows import list_rows, map_rows
from .values import is_missing, to_number

MISSING_LABEL_MESSAGE = "the label is missing. Supply it, or drop the row"


def list_labels(labels: Any, row_count: int, rows: Any = None) -> list[Any]:
    """Return one label for each row, from a list, a column, or a table of one column."""
    validate_index_alignment(rows, labels)
    if get_column_names(labels) is None:
        values = to_python_values(labels)
    else:
        values = map(list, list_rows(labels)[0])
    if isinstance(values, (Mapping, Set)) or not isinstance(values, Iterable):
        raise KNNError(f"expected a list of labels, one for each row, got {quote(labels)}")
    values = list(values)
    if set(map(type, values)) == {list}:
        if set(map(len, values)) != {1}:
            raise KNNError("labels has several columns. Give one label per row")
        values = [label for [label] in values]
    if len(values) != row_count:
        raise KNNError(
            f"there are {row_count} rows but {len(values)} labels. Give one label per row"
        )
    if not values:
        raise KNNError("there are no rows. Give at least one")
    return list(values)


def validate_labels(labels: Any, row_count: int, rows: Any = None) -> list[Any]:
    """Return a copy of the class labels, which are any hashable values."""
    classes: dict[Any, Any] = {}

    def validate_label(label: Any) -> Any:
        try:
            first_equal = classes[label]
        except KeyError:
            first_equal = classes[label] = label
            if is_missing(label):
                raise KNNError(MISSING_LABEL_MESSAGE) from None
        except TypeError:
            raise KNNError(f"the label {quote(label)} is not hashable. Use text") from None
        if type(first_equal) is not type(label):
            raise KNNError(
                f"the label {quote(label)} equals the label {quote(first_equal)}, but has another"
                " type. Give them one type"
            )
        return first_equal

    return map_rows(validate_label, list_labels(labels, row_count, rows))


def validate_targets(labels: Any, row_count: int, rows: Any = None) -> list[Any]:
    """Return a copy of the regression targets, as floats."""

    def validate_target(label: Any) -> float:
        if is_missing(label):
            raise KNNError(MISSING_LABEL_MESSAGE)
        if isinstance(label, str):
            raise KNNError(f"the label {quote(label)} is text. Classify, or give numbers")
        return to_number(label)

    return map_rows(validate_target, list_labels(labels, row_count, rows))


def validate_true_labels(labels: Iterable[Any], classes: Sequence[Any]) -> None:
    """Raise KNNError if true labels are encoded differently from the model's classes.

    A class that the training set lacks is valid: its rows count as misclassified. None is ignored.

    >>> validate_true_labels([0, 1], ["no", "yes"])  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    pureknn.errors.KNNError: the true labels 0, 1 are not among the model's classes 'no', 'yes'...
    """
    distinct_labels = [label for label in dict.fromkeys(labels) if label is not None]
    class_set = set(classes)
    unknown_labels = [label for label in distinct_labels if label not in class_set]
    if not unknown_labels:
        return
    class_encodings = set(map(get_encoding, classes))
    class_texts = set(map(str, classes))
    is_retyped = any(str(label) in class_texts for label in unknown_labels)
    is_disjoint = len(unknown_labels) == len(distinct_labels)
    is_recoded = len(unknown_labels) > 1 or get_encoding(unknown_labels[0]) not in class_encodings
    if is_retyped or (is_disjoint and is_recoded):
        raise KNNError(
            f"the true labels {quote_list(unknown_labels, 5)} are not among the model's classes"
            f" {quote_list(classes, 5)}. Encode them as the training labels were"
        )


def get_encoding(label: Any) -> str:
    """Return "number", "digits" or "text", according to how a label is represented."""
    if hasattr(label, "__float__") and not isinstance(label, str):
        return "number"
    return "digits" if str(label).lstrip("+-").replace(".", "", 1).isdecimal() else "text"
