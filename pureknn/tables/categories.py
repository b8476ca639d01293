"""Parses a column of categories, in which "Yes", "yes" and " yes" are one value; or booleans."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..errors import KNNError, Option, quote, quote_list
from ..records.formats import BOOLEAN_WORDS, ColumnFormat
from ..records.number_syntax import is_missing_marker, is_number, parse_isolated_number
from ..records.spelling import fold_spelling, normalize_whitespace, strip_single_quotes
from ..records.values import format_code
from .raw_table import AmbiguityError, ParseError, RawTable

MAX_SYMBOL_LENGTH = 4  # in text this short, irregular case (hId) is deliberate
TWO_LETTER_WORDS = {"no", "ok", "ja", "si", "sí", "on", "up"}


def has_regular_case(text: str) -> bool:
    return text in (text.lower(), text.upper(), text.title(), text.capitalize())


def is_genotype(text: str) -> bool:
    """Return True for pairs of letters, such as Aa or AaBb."""
    return re.fullmatch(r"(?:([a-z])\1)+", text.lower()) is not None


def infer_case(table: RawTable, index: int) -> str | None:
    """Return "keep" if letter case distinguishes a training column's categories.

    Return None if spellings that differ in case can be merged. Raise KNNError if that is unclear.
    """
    if table.options.case:
        return table.options.case
    variants: dict[str, Counter[str]] = {}
    for text, count in table.count_values(index).items():
        spelling = " ".join(text.split()).removesuffix(".")
        variants.setdefault(spelling.lower(), Counter())[spelling] += count
    unclear_pair = None
    for key, counts in variants.items():
        if len(counts) == 1:
            continue
        pair = [spelling for spelling, _ in counts.most_common(2)]
        is_recurring = counts[pair[1]] > 1
        irregular_count = sum(not has_regular_case(spelling) for spelling in counts)
        is_symbolic = (
            is_genotype(key)
            or irregular_count > 1
            or (irregular_count == 1 and len(key) <= MAX_SYMBOL_LENGTH)
        )
        if is_symbolic and is_recurring:
            table.notes.append(f"in {quote(table.names[index])}, kept {quote_list(pair)} distinct")
            return "keep"
        is_abbreviation = len(key) == 2 and key not in TWO_LETTER_WORDS and is_recurring
        if is_symbolic or is_abbreviation or len(key) == 1:
            unclear_pair = unclear_pair or pair
    if unclear_pair:
        raise KNNError(f"column {quote(table.names[index])}: ", build_case_error(*unclear_pair))
    return None


def build_case_error(first: str, second: str) -> AmbiguityError:
    return AmbiguityError(
        f"{quote(first)} and {quote(second)} differ only in case, which may be deliberate. Use ",
        Option("case", "keep"),
        " to distinguish them, or ",
        Option("case", "fold"),
        " to merge them",
    )


def find_missing_words(
    table: RawTable, index: int, words: Iterable[str], is_closed: bool
) -> list[str]:
    """Return the `words`, such as NA, that mean a missing value here. NA may also be Namibia.

    They do if the file's numeric columns use them too, or if the set of categories `is_closed`.
    """
    markers = list(filter(is_missing_marker, words))
    if is_closed or not markers:
        return markers
    if "" in table.options.group_markers(table.names).get(index, ()):
        return []  # the user has exempted this column
    return [word for word in markers if word == "#N/A" or word in table.numeric_missing_markers]


def parse_categories(
    table: RawTable,
    index: int,
    case: str | None,
    known_categories: Iterable[str] = (),
    is_closed: bool = False,
) -> list[str | None]:
    """Spell each value as in `known_categories`, or else as the column most often does.

    `is_closed` means that `known_categories` are those of a fitted model.
    """
    known = {normalize_whitespace(category): category for category in known_categories}
    markers = table.missing_markers[index] - (known.keys() & {""})
    counts: Counter[str] = Counter()
    for cell, count in table.count_cells(index).items():
        if cell not in markers:
            counts[normalize_whitespace(cell)] += count
    new_words = [word for word in counts if word not in known]
    missing_words = find_missing_words(table, index, new_words, is_closed)
    markers = markers.union(missing_words)

    get_key = strip_single_quotes if case == "keep" else fold_spelling
    spellings: dict[str, list[str]] = {}
    for word in known:
        spellings.setdefault(get_key(word), []).append(word)
    for word, _ in counts.most_common():
        spellings.setdefault(get_key(word), [word])
    merges = []

    def parse_cell(cell: str) -> str | None:
        if cell in markers:
            return None
        word = normalize_whitespace(cell)
        if word in known:
            return known[word]
        candidates = spellings[get_key(word)]
        if len(candidates) > 1:
            raise KNNError(f"{quote(word)} could be {quote_list(candidates)}. Match its case")
        [spelling] = candidates
        if spelling != word:
            if len(word) == len(spelling) == 1 and case is None:
                raise build_case_error(word, spelling)
            merges.append(f"{quote(word)} as {quote(spelling)}")
        return known.get(spelling, spelling)

    categories = table.convert(index, parse_cell)
    if merges:
        others = f" and {len(merges) - 1} more like it" if len(merges) > 1 else ""
        table.report_change(index, f"read {merges[0]}{others}")
    if missing_words:
        table.report_change(index, f"read {quote_list(missing_words)} as missing")
    kept_words = [word for word in counts if is_missing_marker(word) and word not in missing_words]
    if kept_words:
        description = quote_list(kept_words) if any(kept_words) else "blanks"
        table.notes.append(f"in {quote(table.names[index])}, kept {description} as a value")
    return categories


def normalize_indicator(text: str) -> str:
    """Spell an indicator's value as `to_code` spells it in a data frame: 1.0 and True are "1"."""
    if text.lower() in BOOLEAN_WORDS:
        return str(int(BOOLEAN_WORDS[text.lower()]))
    is_decimal = re.fullmatch(r"-?\d{1,15}[.,](?!\d{3}$)\d+", text)
    return format_code(float(text.replace(",", "."))) if is_decimal else text


def match_codes(
    values: Sequence[str | None], known_categories: Sequence[str], column_format: ColumnFormat
) -> list[str | None]:
    """Undo a spreadsheet's changes to codes, which turn 7 into 7.0 and 02134 into 2134."""
    known = set(known_categories)
    codes: dict[str | None, str | None] = {None: None}
    for value in set(filter(None, values)) - known:
        code = normalize_indicator(value) if "" in known else value
        if re.fullmatch(r"-?\d{1,15}[.,]0+", code):
            code = format_code(float(code.replace(",", ".")))
        codes[value] = column_format.pad_code(code)
    return [codes.get(value, value) for value in values]


def match_classes(values: Sequence[str | None], classes: Sequence[Any]) -> list[Any]:
    """Convert true labels to a model's classes: by text, or else by value, as 1 matches "01"."""
    classes_by_text: Mapping[str | None, Any] = {str(label): label for label in classes}
    classes_by_value: dict[float, list[Any]] = {}
    for label in classes:
        value = label if isinstance(label, (int, float)) else to_plain_number(str(label))
        if value is not None:
            classes_by_value.setdefault(value, []).append(label)
    labels = dict(classes_by_text)
    for text in set(filter(None, values)) - classes_by_text.keys():
        value = to_plain_number(text)
        candidates = [] if value is None else classes_by_value.get(value, [])
        labels[text] = candidates[0] if len(candidates) == 1 else text
    return list(map(labels.get, values))


def to_plain_number(text: str) -> float | None:
    """Return the value of text for which `is_number` holds, and otherwise None."""
    number = parse_isolated_number(text) if is_number(text) else None
    return None if number is None else number.value


def parse_booleans(table: RawTable, index: int) -> list[bool | None]:
    markers = table.missing_markers[index]

    def parse_cell(cell: str) -> bool | None:
        if cell in markers or is_missing_marker(cell):
            return None
        if cell.lower() in BOOLEAN_WORDS:
            return BOOLEAN_WORDS[cell.lower()]
        if to_plain_number(cell) in (0, 1):
            return to_plain_number(cell) == 1
        raise ParseError(cell, "true or false")

    return table.convert(index, parse_cell)
