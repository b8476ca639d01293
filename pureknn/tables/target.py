"""Selects the label column, and parses it as classes or as a regression target."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import KNNError, Option, quote, quote_list
from ..records.formats import ColumnFormat, ColumnType
from ..records.inference import MAX_CATEGORY_COUNT, infer_text_type
from ..records.number_syntax import (
    MISSING_MARKERS,
    MISSING_NUMBER_MARKERS,
    is_missing_marker,
    is_word,
    is_zero_padded,
    parse_numeric_markers,
)
from .categories import infer_case, parse_categories, to_plain_number
from .column_roles import ID_ROLES, MIN_PATTERN_ROWS, MIN_UNIQUE_FRACTION, ColumnRole
from .numbers import MAX_EXACT_DIGITS
from .parsing import parse_training_column
from .raw_table import ParseError, RawTable

INTEGER_CLASS = r"([-+]?(?:0|[1-9]\d{0,14}))(?:[.,](?:00?|0{4,})(?:e\+00)?)?"  # 7, +7 or 7.0
MIN_SCATTERED_COUNT = 10
MAX_SUGGESTED_NUMBER_COUNT = 10
MAX_SUGGESTED_TEXT_COUNT = 50
MAX_INSPECTED_COLUMNS = 100
MAX_MARKER_DISTANCE = 2  # a marker this close to the numeric classes may be one


def guess_label_column(
    table: RawTable,
    roles: Mapping[int, ColumnRole],
    types: Sequence[ColumnType | None],
    regress: bool | None,
) -> int:
    """Return the last column that is not a row id. Raise KNNError if it is unlike a label."""
    candidates = [
        index
        for index, role in roles.items()
        if role not in ID_ROLES or len(set(table.columns[index])) < MIN_UNIQUE_FRACTION * len(table)
    ]
    if not candidates:
        raise KNNError(
            "no column is left for the label. Drop fewer, or name it with ", Option("label")
        )
    last = candidates[-1]
    doubt = None if regress else describe_label_doubt(table, candidates, types, regress)
    if doubt is None:
        return last

    suggestions = []
    for index in candidates[:-1][:MAX_INSPECTED_COLUMNS]:
        is_text = types[index] is ColumnType.TEXT
        max_count = MAX_SUGGESTED_TEXT_COUNT if is_text else MAX_SUGGESTED_NUMBER_COUNT
        if 1 < len(table.count_cells(index)) <= max_count:
            suggestions.append(table.names[index])
    hint = f"1 to {len(table.names)}"
    if suggestions:
        hint = f"few values are in {quote_list(suggestions, 5)}"
    parts = [
        f"is the last column, {quote(table.names[last])}, the label? {doubt}. Name the label with ",
        Option("label"),
        f" ({hint})",
    ]
    if types[last] is ColumnType.NUMBER:
        parts += [", or predict a number with ", Option("regress", True)]
    raise KNNError(*parts)


def describe_label_doubt(
    table: RawTable,
    candidates: Sequence[int],
    types: Sequence[ColumnType | None],
    regress: bool | None,
) -> str | None:
    """Return the reason that the last of the `candidates` may not be the label, or None."""
    first, last = candidates[0], candidates[-1]
    counts = [n for cell, n in table.count_cells(last).items() if cell not in MISSING_MARKERS]
    if len(table) * 2 >= MIN_PATTERN_ROWS and (len(counts) == 1 or sum(counts) * 2 < len(table)):
        return "It is mostly empty, or all one value"
    if types[last] is not ColumnType.NUMBER:
        if len(counts) == len(table) > MIN_PATTERN_ROWS:
            return "All its values are distinct"
        is_temporal = types[last] in (ColumnType.DATE, ColumnType.TIME)
        return "It holds dates or times" if is_temporal else None
    text_indices = [index for index in candidates if types[index] is ColumnType.TEXT]
    max_class_count = MIN_UNIQUE_FRACTION * len(table)
    if text_indices == [first] and len(table.count_values(first)) < max_class_count:
        return f"It is numeric, and the first, {quote(table.names[first])}, looks like classes"
    return describe_quantity(table, last, is_guessed=True) if regress is None else None


def describe_quantity(table: RawTable, index: int, is_guessed: bool) -> str | None:
    """Return the reason that a numeric column looks like a quantity and not classes, or None.

    Classes are few, or else they recur. A column that `is_guessed` must pass both tests.
    """
    if has_named_classes(table, index):
        return None
    texts = table.count_values(index)
    if len(texts) <= MIN_SCATTERED_COUNT and all(re.fullmatch(INTEGER_CLASS, x) for x in texts):
        return None  # the usual case, without parsing every row
    numbers, _ = parse_training_column(table, index, ColumnFormat(ColumnType.NUMBER))
    counts = Counter(numbers)
    del counts[None]
    if any(number % 1 for number in counts):
        return "It has fractions"
    are_many = len(counts) > MAX_CATEGORY_COUNT
    singleton_count = list(counts.values()).count(1)
    are_scattered = len(counts) > MIN_SCATTERED_COUNT and singleton_count > len(counts) / 10
    if (are_many and are_scattered) or (is_guessed and (are_many or are_scattered)):
        return f"It has {len(counts)} different numbers"
    return None


def has_named_classes(table: RawTable, index: int) -> bool:
    """Return True if a mostly numeric column has "007", a long code, or a word that recurs."""
    for text, count in table.count_values(index).items():
        is_code = is_zero_padded(text) or (text.isdecimal() and len(text) > MAX_EXACT_DIGITS)
        if is_code or (count > 1 and is_word(text) and not any(map(str.isdecimal, text))):
            return True
    return False


def parse_labels(
    table: RawTable,
    index: int,
    column_type: ColumnType | None,
    regress: bool | None,
    order: Sequence[str],
) -> tuple[list[Any], ColumnFormat]:
    """Return the labels and their format. Classes are integers if all are, or else as typed."""
    name = quote(table.names[index])
    is_indicator = column_type is ColumnType.INDICATOR
    if is_indicator or column_type is ColumnType.CODE:
        column_type = infer_text_type(table.count_values(index))
    if regress:
        if column_type not in (ColumnType.NUMBER, None):
            raise KNNError(
                Option("regress", True),
                f" needs numbers, but {name} is text. Use ",
                Option("label"),
            )
        return parse_training_column(table, index, ColumnFormat(ColumnType.NUMBER))
    if column_type is not ColumnType.NUMBER or has_named_classes(table, index):
        case = table.options.case if order else infer_case(table, index)
        return parse_categories(table, index, case, order), ColumnFormat(ColumnType.TEXT, case=case)
    if regress is None and (reason := describe_quantity(table, index, is_guessed=False)):
        raise KNNError(
            f"is the label, {name}, a quantity? {reason}. Predict a number with ",
            Option("regress", True),
            ", or treat each number as a class with ",
            Option("regress", False),
        )
    return parse_numeric_classes(table, index), ColumnFormat(ColumnType.TEXT)


def parse_numeric_classes(table: RawTable, index: int) -> list[Any]:
    """Parse classes that look like numbers. 1.1 and 1.10 differ, so only integers are converted."""
    markers = table.missing_markers[index]
    numeric_markers = parse_numeric_markers(markers - MISSING_MARKERS)

    def parse_cell(cell: str) -> str | None:
        if cell in markers or is_missing_marker(cell):
            return None
        if is_word(cell) and not any(map(str.isdecimal, cell)):  # a typo: it occurs only once
            raise ParseError(cell, "a number")
        return None if numeric_markers and to_plain_number(cell) in numeric_markers else cell

    texts = table.convert(index, parse_cell)
    integers: dict[str | None, int] = {}
    for text in set(filter(None, texts)):
        match = re.fullmatch(INTEGER_CLASS, text)
        if match is None:
            return texts
        integers[text] = int(match[1])
    return list(map(integers.get, texts))


def validate_label_presence(name: str, labels: Sequence[Any], skips_unlabeled: bool) -> None:
    """Raise KNNError if no label is present, or if skipping blanks would leave one class."""
    classes = set(labels) - {None}
    if not classes:
        raise KNNError(f"the label column {quote(name)} is empty. Use ", Option("label"))
    if skips_unlabeled and len(classes) == 1 and None in labels:
        raise KNNError(
            f"the label column {quote(name)} has only {quote_list(classes)} and blanks, so that"
            " would be every prediction. If a blank means no, write a word such as 'no' there"
        )


def reject_marker_class(table: RawTable, index: int, labels: Sequence[Any]) -> None:
    """Raise KNNError if a marker for every column, such as 0, may be a class. -999 is not one."""
    explicit_markers = table.options.group_markers(table.names).get(index, ())
    markers = table.missing_markers[index].difference(MISSING_NUMBER_MARKERS, explicit_markers)
    if not markers:
        return
    classes = set(labels) - {None}
    numbers = parse_numeric_markers(map(str, classes))
    cells = table.count_cells(index)
    for marker in sorted(markers):
        values = parse_numeric_markers([marker])
        is_among_classes = numbers and any(
            min(numbers) - MAX_MARKER_DISTANCE <= value <= max(numbers) + MAX_MARKER_DISTANCE
            for value in values
        )
        occurs = marker in cells or values & parse_numeric_markers(cells)
        if occurs and (is_among_classes or len(classes) < 2):
            other_name = table.names[0 if index else -1]
            raise KNNError(
                f"{quote(marker)} is a missing-value marker, but it is also a label in"
                f" {quote(table.names[index])}. Name the columns that it applies to, as in ",
                Option("missing_values", f"{other_name}={marker}"),
                ", including the label if that is intended",
            )
