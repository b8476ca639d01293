"""The options that override what the reader detects."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..errors import KNNError, Option, quote, quote_list
from ..records.columns import find_column
from ..records.formats import DATE_ORDERS

CHOICES = {"decimal": (".", ","), "dates": DATE_ORDERS, "case": ("keep", "fold")}
MAX_SKIP = 2**31


class Dialect(NamedTuple):
    """How a file was saved. Output in the same dialect opens in the same spreadsheet program."""

    delimiter: str = ","
    decimal: str = "."
    byte_order_mark: bool = False


class ReadOptions(NamedTuple):
    """How to read a file. An option that is None is detected."""

    delimiter: str | None = None
    decimal: str | None = None
    dates: str | None = None
    header: bool | None = None
    skip: int | None = None  # the number of lines above the table
    encoding: str = "utf-8"
    case: str | None = None
    missing_values: Any = ()  # ["-999", "glucose=0"], or {"glucose": [0]}

    def validate(self) -> None:
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\r\n'):
            raise KNNError(
                Option("delimiter"), f" must be one character, got {quote(self.delimiter)}"
            )
        for name, choices in CHOICES.items():
            value = getattr(self, name)
            if value not in (None, *choices):
                raise KNNError(
                    Option(name), f" must be one of {quote_list(choices)}, got {quote(value)}"
                )
        if self.skip is not None and (type(self.skip) is not int or not 0 <= self.skip < MAX_SKIP):
            raise KNNError(Option("skip"), f" must be a number of lines, got {quote(self.skip)}")

    def group_markers(self, names: Sequence[str]) -> dict[int | None, list[str]]:
        """Group `missing_values` by column index. Those for every column are under None."""
        pairs = []
        if isinstance(self.missing_values, Mapping):
            for key, markers in self.missing_values.items():
                pairs += [(key, marker) for marker in to_list(markers) or [""]]
        else:
            for item in to_list(self.missing_values):
                key, _, marker = str(item).rpartition("=")
                pairs.append((key or None, marker))
        groups: dict[int | None, list[str]] = {}
        for key, marker in pairs:
            index = None if key is None else find_column(names, key, "missing_values")
            groups.setdefault(index, []).append(str(marker))
        return groups

    def resolve_markers(self, names: Sequence[str]) -> list[tuple[str, ...]]:
        """Return each column's markers. "glucose=" exempts a column from those for every column."""
        groups = self.group_markers(names)
        markers_by_column = []
        for index in range(len(names)):
            markers = groups.get(index, [])
            if "" not in markers:
                markers = groups.get(None, []) + markers
            markers_by_column.append(tuple(markers))
        return markers_by_column


def to_list(value: Any) -> list[Any]:
    """Convert None, a single value or an iterable to a list."""
    if value is None:
        return []
    return [value] if isinstance(value, (str, int, float)) else list(value)
