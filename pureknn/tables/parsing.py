"""Infers the format of a training column, and parses a query column in that format."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from ..records.formats import DATE_TYPES, ColumnFormat, ColumnType, infer_code_width
from ..records.inference import MAX_CATEGORY_COUNT, infer_text_type, take_sample
from ..records.number_syntax import is_missing_marker, is_number, is_zero_padded
from .categories import (
    infer_case,
    match_codes,
    normalize_indicator,
    parse_booleans,
    parse_categories,
)
from .column_roles import split_name
from .numbers import infer_number_format, parse_numbers
from .raw_table import RawTable

QUICK_SAMPLE_SIZE = 8
POSTAL_CODE_NAME = r"(?<!by )(?<!per )\b(?:(?:zip|postal|fips)(?: ?code)?|post ?code|plz|cep)$"
CODE_WORDS = {"code", "id", "sku", "account", "phone", "isbn", "upc", "ean"}
DATE_WORDS = {"date", "dt", "dob", "day", "datum", "fecha", "yyyymmdd"}
TIME_WORDS = {"time", "clock", "hour", "ora", "hora", "heure", "zeit", "uhrzeit"}


def infer_file_column_type(table: RawTable, index: int) -> ColumnType | None:
    """Return a training column's type, or None if it is empty.

    To `infer_text_type`, this adds what only a file shows: blank cells and the column's name.
    """
    cells, markers = table.columns[index], table.missing_markers[index]
    if all(is_missing_marker(cell.strip()) or cell.strip() in markers for cell in cells):
        return None
    sample = [cell.strip() for cell in take_sample(cells, QUICK_SAMPLE_SIZE)]
    distinct_sample = set(sample) - {""}
    is_numeric = len(distinct_sample) > 1 and all(map(is_number, sample))
    may_have_bins = "".join(sample).isdecimal() and not "".join(cells).isdecimal()  # such as 3+
    if is_numeric and markers.isdisjoint(sample) and not may_have_bins:
        column_type = ColumnType.NUMBER  # a fast path, which does not count the cells
    else:
        counts = table.count_values(index)
        if is_single_valued(counts) and "" in table.count_cells(index):
            return ColumnType.INDICATOR
        column_type = infer_text_type(counts)

    words = split_name(table.typed_names[index])
    if column_type is ColumnType.NUMBER and holds_codes(table, index, words):
        return ColumnType.CODE
    if column_type is ColumnType.NUMBER and holds_compact_dates(table, index, words):
        return ColumnType.DATE
    if column_type is ColumnType.DATE and not TIME_WORDS.isdisjoint(words):
        dotted_time = re.compile(r"(?:[01]\d|2[0-3])(?:\.[0-5]\d){2}")
        if "date" not in words and all(map(dotted_time.fullmatch, table.count_values(index))):
            return ColumnType.TIME
    return column_type


def is_single_valued(texts: Iterable[str]) -> bool:
    """Return True if all `texts`, of which there must be one or more, spell the same value."""
    spellings = (normalize_indicator(text).lower() for text in texts)
    first_spelling = next(spellings)
    return all(spelling == first_spelling for spelling in spellings)


def holds_codes(table: RawTable, index: int, name_words: Sequence[str]) -> bool:
    """Return True for postal codes, and for zero-padded digits under a name such as "area code"."""
    is_postal = re.search(POSTAL_CODE_NAME, " ".join(name_words)) is not None
    if not is_postal and CODE_WORDS.isdisjoint(name_words[-2:]):
        return False
    values = table.count_values(index)
    if is_postal:
        return all(re.fullmatch(r"\d+(?:[- ]\d+)?", value) for value in values)  # or 94110-1234
    return all(map(str.isdecimal, values)) and any(map(is_zero_padded, values))


def holds_compact_dates(table: RawTable, index: int, name_words: Sequence[str]) -> bool:
    """Return True for dates such as 20240131, if there are many or the name says so."""
    sample = map(str.strip, take_sample(table.columns[index]))
    if not any(len(cell) == len("20240131") and cell.isdecimal() for cell in sample):
        return False
    from ..records.date_syntax import COMPACT_DATE_PATTERN

    values = table.count_values(index)
    dates = list(filter(re.compile(COMPACT_DATE_PATTERN).fullmatch, values))
    if DATE_WORDS.isdisjoint(name_words):
        return len(dates) == len(values) > MAX_CATEGORY_COUNT
    return len(dates) * 2 > len(values)  # the parser reports the others


def parse_training_column(
    table: RawTable, index: int, column_format: ColumnFormat, order: Sequence[str] = ()
) -> tuple[list[Any], ColumnFormat]:
    """Parse a column of a known type. Return its values, and its format with the rest inferred."""
    match column_format.type:
        case ColumnType.NUMBER:
            column_format = infer_number_format(table, index, column_format)
            return parse_numbers(table, index, column_format), column_format
        case ColumnType.BOOLEAN:
            return parse_booleans(table, index), column_format
        case ColumnType.DATE | ColumnType.TIME:
            return parse_temporal_column(table, index, column_format)
    case = table.options.case if order else infer_case(table, index)
    if column_format.type is ColumnType.INDICATOR:
        values = parse_categories(table, index, case, known_categories=[""])
        spellings = {value: value and normalize_indicator(value) for value in set(values)}
        return list(map(spellings.get, values)), column_format._replace(case=case)
    values = parse_categories(table, index, case, order)
    code_width = infer_code_width(set(values)) if column_format.type is ColumnType.CODE else 0
    return values, column_format._replace(case=case, code_width=code_width)


def parse_query_column(
    table: RawTable, index: int, column_format: ColumnFormat, categories: Sequence[str]
) -> list[Any]:
    """Parse a column in its training format. `categories` are its training values, if any."""
    if column_format.type is ColumnType.INDICATOR:
        categories = [*categories, ""]  # the training rows with a blank may have been removed
    if categories:
        case = table.options.case or column_format.case
        values = parse_categories(table, index, case, categories, is_closed=True)
        return match_codes(values, categories, column_format)
    if column_format.type is ColumnType.BOOLEAN:
        return parse_booleans(table, index)
    if column_format.type is ColumnType.NUMBER and column_format.unit is None:
        # Saved models of formats 1 and 2 hold times as plain numbers.
        text = table.join_column(index)
        if ":" in text and re.search(r"(?m)^ *\d\d?:\d\d", text):
            column_format = column_format._replace(type=ColumnType.TIME, short_time="h:m")
    if column_format.type in (*DATE_TYPES, ColumnType.TIME):
        return parse_temporal_column(table, index, column_format)[0]
    return parse_numbers(table, index, column_format)


def parse_temporal_column(
    table: RawTable, index: int, column_format: ColumnFormat
) -> tuple[list[Any], ColumnFormat]:
    from .dates import parse_dates, parse_times  # most files have none, and are read sooner

    parse = parse_times if column_format.type is ColumnType.TIME else parse_dates
    return parse(table, index, column_format)
