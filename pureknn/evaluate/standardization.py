"""Rows as z-scores, for checks that must not depend on a model's scaling."""

from collections.abc import Sequence
from typing import Any

from ..metrics import Point
from ..normalize import fit_scale
from ..one_hot import encode_one_hot, find_common_categories

type Column = Sequence[Any]


def standardize_column(column: Column) -> Column:
    """Return the column with missing values imputed, and numbers as z-scores."""
    offset, divisor, fill = fit_scale(column, "zscore")
    if isinstance(fill, str):
        return [fill if value is None else value for value in column]
    return [fill if value is None else (value - offset) / divisor for value in column]


def standardize_rows(columns: Sequence[Column]) -> list[Point]:
    """Return z-scored and imputed rows, independent of any model's scaling."""
    return list(zip(*map(standardize_column, columns), strict=True))


def encode_rows(columns: Sequence[Column]) -> list[Point]:
    """Return standardized rows as numeric vectors, with categories one-hot encoded."""
    points = standardize_rows(columns)
    if not points or not any(isinstance(value, str) for value in points[0]):
        return points
    categories = find_common_categories(points)
    return [tuple(encode_one_hot(point, categories)) for point in points]
