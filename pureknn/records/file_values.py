"""Parses a value of a Python query in the format of the file that the model was trained on.

The reader changes a file's values: it strips spaces, merges spellings, removes units and applies
missing-value markers. A data frame of the same file has the values as typed, so it needs the same.
"""

import re
from collections.abc import Collection
from typing import Any

from .formats import DATE_TYPES, POSIX_FIRST_YEAR, ColumnFormat, ColumnType
from .number_syntax import (
    OTHER_MARK,
    is_missing_marker,
    parse_number,
    parse_numeric_markers,
    validate_unit,
)
from .spelling import fold_spelling, normalize_whitespace, strip_single_quotes


class FileValueParser:
    """The parser for one column. A value that it cannot parse is returned unchanged."""

    def __init__(self, column_format: ColumnFormat, categories: Collection[str]) -> None:
        self.format = column_format
        self.categories = categories
        self.numeric_markers = parse_numeric_markers(column_format.missing_values)
        self.spellings: dict[str, list[str]] = {}
        for category in categories:
            self.spellings.setdefault(self._get_spelling_key(category), []).append(category)

    def parse(self, value: Any) -> Any:
        """Return the value as the reader would have read it, or None if it is missing."""
        if not isinstance(value, str):
            return self._parse_non_text(value)
        text = strip_single_quotes(value).strip()
        if value in self.categories:
            return value
        if text in self.categories:
            return text
        if is_missing_marker(text) or text in self.format.missing_values:
            return None
        if self.categories:
            matches = self.spellings.get(self._get_spelling_key(text), [])
            return matches[0] if len(matches) == 1 else value
        if self.format.type is ColumnType.NUMBER:
            return self._parse_number(text)
        if self.format.type in DATE_TYPES:
            return self._parse_date(text)
        if self.format.type is ColumnType.TIME:
            return self._parse_time(text)
        return value

    def _parse_non_text(self, value: Any) -> Any:
        if not hasattr(value, "__float__") or hasattr(value, "__len__"):
            return value
        if value in self.numeric_markers and self.format.type is not ColumnType.BOOLEAN:
            return None
        if self.format.type in DATE_TYPES and isinstance(value, (int, float)):
            return self._parse_date(str(value).removesuffix(".0"))  # 20240131
        return value

    def _get_spelling_key(self, text: str) -> str:
        text = normalize_whitespace(text)
        is_case_kept = self.format.case == "keep" or (len(text) == 1 and not self.format.case)
        return text if is_case_kept else fold_spelling(text)

    def _parse_number(self, text: str) -> Any:
        decimal = self.format.decimal or "."
        number, alternative = parse_number(text, decimal), parse_number(text, OTHER_MARK[decimal])
        is_ambiguous = number and alternative and number != alternative and not self.format.decimal
        number = number or alternative
        if number is None or is_ambiguous or self.format.unit is None:
            return text
        if not number.unit and number.value in self.numeric_markers:
            return None
        validate_unit(text, number, self.format.unit, is_query=True)
        return number.value

    def _parse_date(self, text: str) -> Any:
        from datetime import datetime

        from .date_syntax import (
            DATETIME_PATTERN,
            NUMERIC_DATE_PATTERN,
            parse_clock_time,
            parse_date,
        )

        match = re.fullmatch(DATETIME_PATTERN, text)
        order = self.format.date_order
        if match is None or (order is None and re.match(NUMERIC_DATE_PATTERN, text)):
            return text
        date_text, time_text, zone = match.groups()
        day = parse_date(date_text, order or "ymd", self.format.first_year or POSIX_FIRST_YEAR)
        if day is None:
            return text
        try:
            return datetime.combine(day, parse_clock_time(time_text, zone)) if time_text else day
        except ValueError:
            return text

    def _parse_time(self, text: str) -> Any:
        from .date_syntax import parse_time

        time = parse_time(text)
        return time.to_days(self.format.short_time) if time else text
