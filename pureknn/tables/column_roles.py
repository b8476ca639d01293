"""Decides which columns of a training file are not features: by name first, then by values.

An id or a copy of the label leaks the label, which biases every score. But excluding a real
feature is as harmful, so each rule needs strong evidence, and an ambiguity raises KNNError.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import StrEnum
from itertools import pairwise
from math import comb, sqrt
from operator import ne
from typing import Any

from ..errors import KNNError, Option, quote
from ..records.columns import normalize_name
from ..records.formats import CATEGORICAL_TYPES, ColumnType
from ..records.inference import take_sample
from ..records.number_syntax import is_missing_marker, parse_number
from .raw_table import RawTable


class Exclusion(StrEnum):
    """The reason that a column is not a feature, unless the user asks for it."""

    EMPTY = "empty"
    ROW_NUMBERS = "row numbers"
    ID = "ids"
    GROUP_ID = "ids that repeat"
    NAMES = "names or free text"
    LABEL_COPY = "a copy of the label"


type ColumnRole = ColumnType | Exclusion  # a feature's type, or why the column is not a feature

ID_ROLES = (Exclusion.ROW_NUMBERS, Exclusion.ID, Exclusion.GROUP_ID)
TEXT_TYPES = (ColumnType.TEXT, ColumnType.CODE)

MIN_UNIQUE_FRACTION = 0.85
MIN_PATTERN_ROWS = 20  # in fewer rows, a pattern may be chance
MIN_SUBJECT_COUNT = 6
MIN_COPY_ARRANGEMENTS = 100_000  # a match that is one of this many is not chance
MIN_LONG_ID_DIGITS = 6
MAX_NAME_LENGTH = 200
MAX_RANKED_DIGITS = 199  # `int` rejects a string of thousands of digits
MIN_SORTED_FRACTION = 0.85  # of the steps between consecutive rows
MAX_COMPARED_GROUP_COLUMNS = 8
MAX_AGE = 120
YEAR_RANGE = range(1500, 2101)
QUANTILE_COUNT = 4
SIGNIFICANT_DEVIATIONS = 4  # of the chi-squared statistic: about p = 0.005

ID_WORDS = {"id", "uuid", "guid"}
NUMBERING_WORDS = {"no", "nr", "num", "number", "#", "№", "key", "code", "serial"}
INDEX_NAME = r"index|idx|row|rowid|rownames|level 0|unnamed 0(?: \d+)?"
SUBJECT_NAME = (
    r"(?:patient|subj|subject|participant|person|speaker|customer|client|user|student|employee)"
    r" ?(?:(id|no|nr|number|#)(?: \(.*)?|num|code|name)?"
)
QUANTITY_NAME = (
    r"(?i:\b(age|year|month|week|day|hour|minute|second|time|rank|count|size|width|height|length"
    r"|depth|weight|distance|dose|price|cost|paid|amount|temp|temperature|speed|angle|mass"
    r"|volume|pressure|score)s?\b)|^[a-z]\d*$"
)
# Names that ids often have, but that a measurement may have too: "orderid" is like "acid".
WEAK_ID_NAME = r"(?:id|nummer|nr|\b(?:phone|telephone|mobile|fax|ssn|mrn|account|acct))$"
WORD_BOUNDARY = r"(?<=[a-z])(?=[A-Z#])|(?<=ID)(?=[A-Z][a-z]|#|\d$)|[-._:*]"


def split_name(name: str) -> list[str]:
    """Split a column name into words, in lower case.

    >>> [split_name(name) for name in ("PassengerId", "IDNumber*", "ID#", "paid")]
    [['passenger', 'id'], ['id', 'number'], ['id', '#'], ['paid']]
    """
    return normalize_name(re.sub(WORD_BOUNDARY, " ", name)).split()


def infer_role_from_name(table: RawTable, index: int, column_type: ColumnType | None) -> ColumnRole:
    """Exclude a column with a name such as PassengerId or No, if its values agree."""
    if column_type is None:
        return Exclusion.EMPTY
    if column_type not in (ColumnType.NUMBER, *TEXT_TYPES):
        return column_type
    words = split_name(table.typed_names[index])
    subject = re.fullmatch(SUBJECT_NAME, " ".join(words))
    is_id = bool(subject and subject[1]) or not ID_WORDS.isdisjoint(words[:1] + words[-1:])
    is_unnamed_first = table.has_header and not words and index == 0  # as R and pandas write it
    is_index = is_unnamed_first or re.fullmatch(INDEX_NAME, " ".join(words)) is not None
    is_numbering = not NUMBERING_WORDS.isdisjoint(words[-1:]) and words[-2:-1] != ["of"]
    is_name = column_type is ColumnType.TEXT and words[-1:] in (["name"], ["title"]) and not subject
    if not (is_id or subject or is_index or is_numbering or is_name):
        return column_type

    if find_integer_run(table, index) or (is_index and is_restarting_index(table, index)):
        return Exclusion.ROW_NUMBERS
    counts = table.count_values(index)
    if column_type is ColumnType.NUMBER and re.search(r"[.,]0*[1-9]", " ".join(counts)):
        return column_type  # it has fractions
    is_varied = len(counts) > MIN_PATTERN_ROWS
    if is_name:
        is_unique = len(counts) == counts.total() > 3
        is_half_unique = is_varied and is_mostly_unique(table, len(counts), counts.total(), 0.5)
        return Exclusion.NAMES if is_unique or is_half_unique else column_type
    is_unique = is_mostly_unique(table, len(counts), counts.total())
    if (is_id and is_varied) or (subject and are_subjects(table, index, column_type, is_id)):
        return Exclusion.ID if is_unique else Exclusion.GROUP_ID
    if is_id:  # a few ids that repeat, such as those of five regions, are categories
        return Exclusion.ID if len(counts) * 2 > counts.total() else column_type
    if is_unique and (is_index or len(counts) >= MIN_PATTERN_ROWS):
        return Exclusion.ID
    return column_type


def are_subjects(table: RawTable, index: int, column_type: ColumnType, is_id: bool) -> bool:
    """Return True for ids of people. `user` may be a count, and `Subject` a school subject."""
    values, cells = table.count_values(index), table.columns[index]
    is_text = column_type in TEXT_TYPES
    if is_id or (is_text and all(value[-1].isdigit() for value in values)):
        return len(values) >= MIN_SUBJECT_COUNT
    are_contiguous = sum(map(ne, cells, cells[1:])) < len(cells) / 2
    return len(values) > MIN_PATTERN_ROWS and (is_text or are_contiguous)


def infer_roles_from_values(
    table: RawTable, roles: Mapping[int, ColumnRole], labels: Sequence[Any]
) -> dict[int, ColumnRole]:
    """Revise the `roles` that names gave. Values alone never exclude the last feature."""
    revised = {i: infer_role_from_values(table, i, role, labels) for i, role in roles.items()}
    has_feature = any(isinstance(role, ColumnType) for role in revised.values())
    return revised if has_feature else dict(roles)


def infer_role_from_values(
    table: RawTable, index: int, role: ColumnRole, labels: Sequence[Any]
) -> ColumnRole:
    """Exclude a copy of the label, free text or row numbers, whatever the column's name."""
    if role is Exclusion.ID and is_dimensionless_number(table, index):
        role = ColumnType.NUMBER
    if isinstance(role, Exclusion):
        return role
    markers = table.missing_markers[index]
    if role is ColumnType.INDICATOR:
        markers = markers - {""}
    if is_label_copy(table.columns[index], markers, labels):
        return Exclusion.LABEL_COPY
    if role in CATEGORICAL_TYPES:
        counts = table.count_values(index)
        is_varied = len(counts) * 2 >= MIN_PATTERN_ROWS
        if is_varied and is_mostly_unique(table, len(counts), counts.total()):
            return Exclusion.ID if role is ColumnType.CODE else Exclusion.NAMES
    if role is ColumnType.NUMBER and len(table) >= MIN_PATTERN_ROWS:
        if are_row_numbers(table, index):
            return Exclusion.ROW_NUMBERS
        if are_long_ids(table, index):
            return Exclusion.ID
    return role


def are_long_ids(table: RawTable, index: int) -> bool:
    """Return True for distinct long integers of one width, under a name such as "phone"."""
    name = " ".join(split_name(table.typed_names[index]))
    if not re.search(WEAK_ID_NAME, name) or re.search(QUANTITY_NAME, name):
        return False
    counts = table.count_values(index)
    widths = set(map(len, counts))
    is_uniform = len(widths) == 1 and min(widths) >= MIN_LONG_ID_DIGITS
    are_integers = all(text.removeprefix("+").isdecimal() for text in counts)
    return is_uniform and are_integers and is_mostly_unique(table, len(counts), counts.total())


def has_ambiguous_name(table: RawTable, index: int) -> bool:
    """Return True for a name such as "Reynolds number", which "invoice number" resembles."""
    words = split_name(table.typed_names[index])
    if len(words) < 2 or words[-1] != "number":
        return False
    has_id_word = not (ID_WORDS | NUMBERING_WORDS).isdisjoint(words[:-1])
    return not has_id_word and not re.fullmatch(SUBJECT_NAME, " ".join(words))


def is_dimensionless_number(table: RawTable, index: int) -> bool:
    """Return True under an ambiguous name if the values span magnitudes, as ids seldom do."""
    if not has_ambiguous_name(table, index):
        return False
    values = table.count_values(index)
    width_counts = Counter(map(len, values))
    is_uniform = max(width_counts.values()) > MIN_UNIQUE_FRACTION * len(values)
    return not is_uniform and all(map(str.isdecimal, values))


def are_row_numbers(table: RawTable, index: int) -> bool:
    """Return True for a run of integers that is in order or counts from 0 or 1."""
    run = find_integer_run(table, index)
    if run is None:
        return False
    spaced_name = re.sub(WORD_BOUNDARY, " ", table.typed_names[index])
    if re.search(QUANTITY_NAME, spaced_name):
        return False
    low, high = run
    are_ages = 1 < low < high <= MAX_AGE
    are_years = low in YEAR_RANGE and high in YEAR_RANGE
    return not are_ages and not are_years and (low in (0, 1) or is_sorted(table, index))


def reject_predictive_id(
    table: RawTable, index: int, role: ColumnRole, labels: Sequence[Any]
) -> None:
    """Raise KNNError if a column that is excluded on weak evidence predicts the label.

    It is then either a leak or an important feature, and only the user knows which.
    """
    if role not in (Exclusion.ID, Exclusion.ROW_NUMBERS):
        return
    is_named_as_id = isinstance(infer_role_from_name(table, index, ColumnType.NUMBER), Exclusion)
    if role is Exclusion.ID:
        is_weak = not is_named_as_id and are_long_ids(table, index)
        is_doubtful = is_weak or has_ambiguous_name(table, index)
    else:
        is_weak = not is_named_as_id or has_ambiguous_name(table, index)
        is_doubtful = is_weak and not is_sorted(table, index)
    if is_doubtful and predicts_label(table.columns[index], labels):
        name = table.names[index]
        raise KNNError(
            f"column {quote(name)} looks like {role}, but it predicts the label. If it is a"
            " measurement, use ",
            Option("keep", name),
            "; if it is an id, use ",
            Option("drop", name),
        )


def predicts_label(cells: Sequence[str], labels: Sequence[Any]) -> bool:
    """Run a chi-squared test of the labels against the quartiles of a column of integers."""
    pairs = dict.fromkeys(  # duplicate rows count once
        (int(cell), label)
        for cell, label in zip(map(str.strip, cells), labels)
        if cell.isdecimal() and len(cell) <= MAX_RANKED_DIGITS and label is not None
    )
    ranked_labels = [label for _, label in sorted(pairs, key=lambda pair: pair[0])]
    row_count = len(ranked_labels)
    if row_count and isinstance(ranked_labels[0], float):  # split a target at its median
        median = sorted(ranked_labels)[row_count // 2]
        ranked_labels = [target >= median for target in ranked_labels]
    quantiles = [rank * QUANTILE_COUNT // row_count for rank in range(row_count)]
    observed = Counter(zip(quantiles, ranked_labels, strict=True))
    class_counts = Counter(ranked_labels)
    statistic = 0.0
    for quantile, quantile_size in Counter(quantiles).items():
        for label, class_size in class_counts.items():
            expected = quantile_size * class_size / row_count
            statistic += (observed[quantile, label] - expected) ** 2 / expected
    degrees = (QUANTILE_COUNT - 1) * max(len(class_counts) - 1, 1)
    return statistic > degrees + SIGNIFICANT_DEVIATIONS * sqrt(2 * degrees)


def is_mostly_unique(
    table: RawTable, distinct_count: int, value_count: int, fraction: float = MIN_UNIQUE_FRACTION
) -> bool:
    """Return True if `fraction` of the values are distinct, counting duplicate rows once."""
    required_count = fraction * value_count
    if not required_count / 3 < distinct_count < required_count:  # avoids hashing every row
        return distinct_count >= required_count
    return distinct_count >= required_count * table.distinct_row_fraction


def parse_floats(cells: Iterable[str]) -> list[float]:
    """Return the values that are not missing as floats, or [] if any is not a plain number."""
    try:
        return [float(cell) for cell in cells if not is_missing_marker(cell.strip())]
    except ValueError:
        return []


def find_integer_run(table: RawTable, index: int) -> tuple[int, int] | None:
    """Return the ends of a run of integers, in any order, with a few omitted or repeated."""
    cells = table.columns[index]
    sample = parse_floats(take_sample(cells, 8))
    sample_range = max(sample) - min(sample) if sample else 0
    if not len(cells) / 3 <= sample_range <= len(cells) / MIN_UNIQUE_FRACTION:
        return None  # the sample rules out most columns
    values = set(parse_floats(cells))
    if not values or not all(map(float.is_integer, values)):
        return None
    low, high = int(min(values)), int(max(values))
    is_dense = len(values) >= MIN_UNIQUE_FRACTION * (high - low + 1)
    return (low, high) if is_dense and is_mostly_unique(table, len(values), len(cells)) else None


def is_sorted(table: RawTable, index: int) -> bool:
    """Return True if nearly all steps down a numeric column are in one direction."""
    steps = [after - before for before, after in pairwise(parse_floats(table.columns[index]))]
    increase_count, decrease_count = sum(x > 0 for x in steps), sum(x < 0 for x in steps)
    return max(increase_count, decrease_count) >= MIN_SORTED_FRACTION * len(steps)


def is_restarting_index(table: RawTable, index: int) -> bool:
    """Return True for the index of concatenated data frames, which counts from 0 in each."""
    values = parse_floats(table.columns[index])
    if len(values) < len(table) or not all(map(float.is_integer, values)) or min(values) < 0:
        return False
    steps = [after - before for before, after in pairwise(values)]
    is_counting = steps.count(1) * 2 > len(steps) and len(set(values)) > 2
    is_varied = len(set(values)) * 2 > MIN_PATTERN_ROWS
    is_shuffled_range = len(set(values)) >= MIN_UNIQUE_FRACTION * max(values) and min(values) <= 1
    return is_counting or (is_varied and (is_shuffled_range or is_sorted(table, index)))


def is_label_copy(cells: Sequence[str], markers: Collection[str], labels: Sequence[Any]) -> bool:
    """Return True if values and labels correspond one to one, too often for it to be chance."""
    labels_by_value: dict[str, Any] = {}
    values_by_label: dict[Any, str] = {}
    class_counts: dict[Any, int] = {}
    for cell, label in zip(map(str.strip, cells), labels):
        if label is None or cell in markers or (cell and is_missing_marker(cell)):
            continue
        value = cell.casefold()
        if labels_by_value.setdefault(value, label) != label:
            return False
        if values_by_label.setdefault(label, value) != value:
            return False
        class_counts[label] = class_counts.get(label, 0) + 1
    row_count = sum(class_counts.values())
    minority_count = row_count - max(class_counts.values(), default=0)
    is_rare = minority_count * 2 < MIN_PATTERN_ROWS
    if is_rare and comb(row_count, minority_count) < MIN_COPY_ARRANGEMENTS:
        return False
    # A regression target also corresponds to its cause, so only equal numbers are a copy.
    is_regression = any(isinstance(label, float) for label in class_counts)
    if is_regression or row_count < 2 * len(class_counts):
        return all(equals_number(value, label) for value, label in labels_by_value.items())
    return True


def equals_number(text: str, expected: Any) -> bool:
    """Return True if `text` parses to `expected` under either decimal mark."""
    numbers = [parse_number(text, decimal) for decimal in ".,"]
    return any(number and number.value == expected for number in numbers)


def select_group_column(table: RawTable, indices: Sequence[int]) -> int | None:
    """Select the column of repeated ids whose groups contain the others', or else the finest."""

    def compute_rank(index: int) -> tuple[int, int]:
        groups = table.columns[index]
        others = [table.columns[other] for other in indices[:MAX_COMPARED_GROUP_COLUMNS]]
        nested_count = sum(len(set(zip(groups, ids))) == len(set(ids)) for ids in others)
        return nested_count, len(set(groups))

    return max(indices, key=compute_rank, default=None)


def find_id_column(table: RawTable, unused_roles: Mapping[int, ColumnRole]) -> int | None:
    """Return the first unused column of ids or short names, which identifies rows in reports."""
    for index, initial_role in sorted(unused_roles.items()):
        role = infer_role_from_values(table, index, initial_role, ())
        if role in ID_ROLES:
            return index
        if role is Exclusion.NAMES and max(map(len, table.columns[index])) <= MAX_NAME_LENGTH:
            return index
    return None
