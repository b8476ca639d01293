"""Detects a table's delimiter, width, title lines and header from the first rows of a file."""

import csv
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, compress, islice, pairwise
from typing import NamedTuple

from ..errors import KNNError, Option, quote_list
from ..records.columns import normalize_name
from ..records.files import MAX_COLUMNS
from ..records.inference import count_present, is_mostly_numeric
from ..records.number_syntax import is_number, is_quantity, is_word, parse_isolated_number
from ..records.spelling import strip_single_quotes
from .source import CHUNK_LENGTH, iterate_lines

type Row = list[str]

DELIMITERS = "\t;,| "  # in order of preference
MIN_SAMPLE_ROWS = 20
MAX_SAMPLE_ROWS = 120
MAX_SAMPLE_CELLS = 3000
DELIMITER_SAMPLE_ROWS = 30
DELIMITER_SAMPLE_COLUMNS = 12
MIN_ROWS_BELOW_NUMBERED_HEADER = 10
MIN_UNMISTAKABLE_SEQUENCE = 8  # this many evenly increasing integers are a header
ORANGE_FLAGS = {"", "class", "meta", "ignore", "weight", "c", "m", "i", "w"}


class HeaderEvidence(NamedTuple):
    """How many cells of a row look like column names, and how many like data."""

    name_count: int
    data_count: int


def iterate_rows(text: str, delimiter: str, skip: int) -> Iterator[tuple[int, int, Row]]:
    """Yield each row with its first and last line numbers. The delimiter " " is any whitespace."""
    lines: Iterable[str] = islice(iterate_lines(text), skip, None)
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    is_exhausted = False

    def detect_end() -> Iterator[str]:
        nonlocal is_exhausted
        is_exhausted = True
        yield from ()

    reader = csv.reader(chain(lines, detect_end()), delimiter=delimiter, skipinitialspace=True)
    last_line = skip
    try:
        for row in reader:
            first_line, last_line = last_line + 1, reader.line_num + skip
            if is_exhausted:  # only an unclosed quote makes the reader read past the last line
                raise build_quote_error(first_line)
            yield first_line, last_line, row
    except csv.Error:  # a field exceeds the maximum line length
        raise build_quote_error(last_line + 1) from None


def build_quote_error(line_number: int) -> KNNError:
    return KNNError(f"line {line_number}: a quote is opened but not closed on its row. Close it")


def sample_rows(text: str, delimiter: str, skip: int) -> list[Row]:
    """Return the first rows that are not blank, with their cells stripped."""
    rows = []
    cell_count = 0
    for _, _, row in iterate_rows(text, delimiter, skip):
        if not "".join(row).strip():
            continue
        # One cell beyond MAX_COLUMNS is enough to detect that the limit is exceeded.
        cells = [cell.strip() for cell in row[: MAX_COLUMNS + 1]]
        rows.append(list(map(strip_single_quotes, cells)) if "'" in "".join(cells) else cells)
        cell_count += len(row)
        has_enough_cells = cell_count > MAX_SAMPLE_CELLS and len(rows) >= MIN_SAMPLE_ROWS
        if has_enough_cells or len(rows) == MAX_SAMPLE_ROWS:
            break
    return rows


def find_modal_width(rows: Sequence[Row]) -> int:
    """Return the recurring row length that accounts for most cells, or else the greatest."""
    row_counts = Counter(map(len, reversed(rows)))
    recurring_widths = [width for width, count in row_counts.items() if count > 1]
    if not recurring_widths:
        return max(row_counts, default=0)
    return max(recurring_widths, key=lambda width: row_counts[width] * width)


def detect_delimiter(text: str, skip: int) -> str:
    """Return the delimiter that splits most rows evenly, and leaves the most digits in numbers.

    "5,1;3,5" splits evenly at commas too, but only semicolons leave its numbers whole.
    """
    scores: dict[str, tuple[int, int]] = {}
    for delimiter in DELIMITERS:
        if delimiter not in text or (delimiter == " " and scores):
            continue
        try:
            rows = sample_rows(text, delimiter, skip)
        except KNNError:  # an unclosed quote, which is reported when the rows are read
            rows = sample_rows(text[:CHUNK_LENGTH].replace('"', ""), delimiter, skip)
        rows = rows[-DELIMITER_SAMPLE_ROWS:]
        width = find_modal_width(rows)
        even_rows = [row for row in rows if abs(len(row) - width) <= 1 < len(row)]
        cells = [cell for row in even_rows for cell in row[:DELIMITER_SAMPLE_COLUMNS]]
        digit_count = sum(len(cell) for cell in cells if starts_with_number(cell))
        is_mostly_even = delimiter != " " and len(even_rows) * 2 > len(rows)
        if width > 1 and (digit_count or is_mostly_even):
            scores[delimiter] = (digit_count, len(even_rows))
    return max(scores, key=scores.__getitem__, default=",")


def starts_with_number(cell: str) -> bool:
    """Return True for a number, or a number with a decimal comma and a unit, as in "4,5 kg"."""
    return is_number(cell) or ("," in cell and parse_isolated_number(cell) is not None)


def count_filled(row: Row) -> int:
    return len(row) - row.count("")


def is_arithmetic_sequence(row: Row) -> bool:
    """Return True for integers that increase by a constant step."""
    if not all(cell.isdecimal() and len(cell) < 9 for cell in row):
        return False
    steps = {int(after) - int(before) for before, after in pairwise(row)}
    return len(steps) == 1 and min(steps) > 0


def is_year(cell: str) -> bool:
    return len(cell) == 4 and cell.isdecimal() and cell.startswith(("19", "20"))


def are_numeric_names(cells: Row, rows_below_count: int) -> bool:
    """Return True for monotonic numbers that may name columns, such as years or wavelengths.

    >>> [are_numeric_names(row.split(), 5) for row in ("2022 2021", "0.5 1 1.5", "7 2", "1 2 4")]
    [True, True, False, False]
    """
    values = [number.value for number in map(parse_isolated_number, cells) if number]
    steps = {round(after - before, 6) for before, after in pairwise(values)}
    if not steps or not rows_below_count or min(steps) <= 0 <= max(steps):
        return False
    if all(map(is_year, cells)):
        return True
    are_increasing_integers = all(map(str.isdecimal, cells)) and min(steps) > 0
    if are_increasing_integers and rows_below_count >= MIN_ROWS_BELOW_NUMBERED_HEADER:
        return True
    return len(values) > (2 if len(steps) == 1 else 5)


class FileSample:
    """The first rows of a file, and which of its columns are numeric below any title lines.

    `known_values` are categories, in lower case, which therefore are not column names.
    """

    def __init__(self, rows: list[Row], known_values: Collection[str]) -> None:
        self.rows = rows
        self.known_values = known_values
        self.width = find_modal_width(rows)
        if self.width > MAX_COLUMNS:
            raise KNNError(f"the file exceeds the limit of {MAX_COLUMNS:,} columns. Use fewer")
        self.full_rows = [row for row in rows if len(row) == self.width]
        lower_half = self.full_rows[len(self.full_rows) // 2 :]
        self.is_numeric: list[bool] = []
        self.has_units: list[bool] = []
        for cells in zip(*lower_half):
            are_all_numbers = all(map(is_number, set(cells)))
            is_numeric = are_all_numbers or is_mostly_numeric(count_present(cells))
            words = filter(is_word, cells) if is_numeric and not are_all_numbers else ()
            self.is_numeric.append(is_numeric)
            self.has_units.append(any(map(is_quantity, words)))
        self.max_filled_count = max(map(count_filled, self.full_rows))

    def list_numbers(self, row: Row) -> dict[int, str]:
        """Return a row's numbers in numeric columns, by column index."""
        return {
            index: cell
            for index, cell in enumerate(row[: self.width])
            if self.is_numeric[index]
            and (is_quantity(cell) if self.has_units[index] else is_number(cell))
        }

    def count_evidence(self, row: Row, is_below_header: bool = False) -> HeaderEvidence:
        """Count the cells of `row` that look like column names, and those that look like data."""
        if len(row) == self.width - 1:  # a header may lack one name
            if row[0].startswith("#"):
                return HeaderEvidence(0, 0)
            return HeaderEvidence(sum(map(is_word, row)), sum(map(is_number, row)))
        other_rows = [other for other in self.full_rows if other != row]
        if len(row) == self.width and self.is_column_numbering(row, other_rows):
            return HeaderEvidence(len(row), 0)
        name_count = data_count = 0
        numbers = self.list_numbers(row)
        has_new_category = False
        for index, (cell, is_numeric) in enumerate(zip(row, self.is_numeric)):
            if is_numeric and index not in numbers and is_word(cell):
                name_count += 1
            elif cell and not is_numeric:
                column = [other[index].casefold() for other in other_rows]
                if cell.casefold() in column or cell.casefold() in self.known_values:
                    data_count += 1
                    continue
                # A new value is a name only if the column's other values repeat.
                distinct_count = len(set(column))
                has_new_category |= distinct_count < len(column)
                max_distinct_count = len(column) // 5 if any(self.is_numeric) else len(column) - 1
                if distinct_count <= max_distinct_count:
                    name_count += 1
        may_be_header = has_new_category and not data_count and not is_below_header
        if may_be_header and len(row) > 2 and are_year_names(numbers, other_rows):
            return HeaderEvidence(name_count + len(numbers), 0)
        if name_count and are_numeric_names(list(numbers.values()), len(other_rows)):
            return HeaderEvidence(name_count, data_count)
        return HeaderEvidence(name_count, data_count + len(numbers))

    def is_column_numbering(self, row: Row, other_rows: Sequence[Row]) -> bool:
        """Return True for a header such as 1, 2, 3 or 400, 405, 410, if no row below is like it."""
        if len(row) < 3 or not is_arithmetic_sequence(row):
            return False
        if any(map(is_arithmetic_sequence, other_rows)):
            return False
        if len(row) >= MIN_UNMISTAKABLE_SEQUENCE:
            return True
        # A short one could be data, unless it counts from 0 or 1 and its last cell is not a class.
        classes = {other[-1] for other in other_rows}
        if row[-1] in classes or len(other_rows) < MIN_ROWS_BELOW_NUMBERED_HEADER:
            return False
        has_few_classes = len(classes) * 2 < len(other_rows)
        return row[:2] == ["0", "1"] or (row[:2] == ["1", "2"] and has_few_classes)

    def contains_rows(self, cell: str, delimiter: str) -> bool:
        """Return True if a multiline cell holds rows of the table, because of a stray quote."""
        for line in cell.splitlines()[1:]:
            cells = line.split(delimiter.strip(" ") or None)
            numeric_cells = list(map(str.strip, compress(cells, self.is_numeric)))
            has_numbers = not numeric_cells or any(map(is_number, numeric_cells))
            if len(cells) >= self.width and has_numbers:
                return True
        return False

    def is_sparse(self, row: Row) -> bool:
        """Return True if a row is too short, too long or too empty to belong to the table."""
        if len(row) < self.width - 1 or any(row[self.width :]):
            return True
        return count_filled(row) * 2 <= self.max_filled_count

    def is_title(self, row: Row) -> bool:
        """Return True if `row` looks like a line of text above the table."""
        has_data = self.count_evidence(row).data_count > 0
        if count_filled(row) == len(row) < self.width and not any(map(is_number, row)):
            return self.is_sparse(row) or not has_data
        return self.is_sparse(row) and not has_data and any(map(is_word, row))

    def is_unit_row(self, row: Row, evidence: HeaderEvidence) -> bool:
        """Return True if a row below the header has words in numeric columns."""
        has_unit = any(is_word(cell.strip("-–—.")) for cell in compress(row, self.is_numeric))
        is_descriptive = evidence.name_count > 1 or (has_unit and not evidence.data_count)
        return len(row) == self.width and is_descriptive

    def has_orange_header(self) -> bool:
        """Return True for the three header rows of Orange: names, types, and flags."""
        if len(self.rows) <= 3:
            return False
        types, flags = self.rows[1:3]
        has_flags = "class" in flags and set(flags) <= ORANGE_FLAGS
        is_class_a_value = any("class" in row for row in self.rows[3:])
        return has_flags and not is_class_a_value and not any(map(is_number, types))

    def find_header(
        self, header: bool | None, expected_names: Collection[str]
    ) -> tuple[int | None, int]:
        """Return the index in `rows` of the header, or None; and that of the first data row."""
        if header is not False:
            if self.has_orange_header():
                return 0, 3
            if header_range := self.search_for_header(header, expected_names):
                return header_range
        start = next((i for i, row in enumerate(self.rows) if not self.is_title(row)), 0)
        above = self.rows[start - 1] if start else [""]
        is_partial_header = (
            len(above) <= self.width
            and any(above[1:])
            and not any(map(is_number, above))
            and not above[0].startswith("#")
        )
        if is_partial_header and header is None:
            raise KNNError(
                f"the first row, {quote_list(filter(None, above), 3)}, names only"
                f" {count_filled(above)} of the {self.width} columns. If it is a header, use ",
                Option("header", True),
                "; if it is a title, ",
                Option("header", False),
            )
        if not header:
            return None, start
        return (start - 1, start) if is_partial_header else (start, start + 1)

    def search_for_header(
        self, header: bool | None, expected_names: Collection[str]
    ) -> tuple[int, int] | None:
        """Find the rows that look like names. The best is the header, the rest titles or units."""
        scores: dict[int, tuple[int, int]] = {}
        data_start = 0
        for index, row in enumerate(self.rows):
            if scores and row == [f"({number})" for number in range(1, self.width + 1)]:
                data_start = index + 1  # column numbers, not negative amounts
                continue
            numbers = self.list_numbers(row).values()
            if scores and numbers and (expected_names or not all(map(is_year, numbers))):
                break  # years may be a second header row, but not in a query file
            words = [cell for cell in row if len(cell) > 3 or is_word(cell)]
            match_count = sum(normalize_name(word) in expected_names for word in words)
            is_expected = match_count * 2 > len(expected_names)
            evidence = self.count_evidence(row, is_below_header=bool(scores))
            is_unit_row = bool(scores) and self.is_unit_row(row, evidence)
            if self.is_sparse(row) and not is_expected and not is_unit_row:
                continue
            if scores and (evidence.data_count or not any(self.is_numeric)):
                break
            if is_expected or evidence.name_count > evidence.data_count:
                scores[index] = (match_count, len(set(row) - {""}))
                data_start = index + 1
            elif len(row) >= self.width:
                if not scores and header is None and not evidence.data_count:
                    raise self.build_header_error()
                break
        if not scores:
            return None
        return max(reversed(scores), key=scores.__getitem__), data_start

    def build_header_error(self) -> KNNError:
        if len(self.rows) == 1:
            return KNNError(
                "the file has only a header. Add rows, or use ", Option("header", False)
            )
        return KNNError(
            "cannot tell whether the first row is a header or data. Use ",
            Option("header", True),
            " or ",
            Option("header", False),
        )


def are_year_names(cells: dict[int, str], other_rows: Sequence[Row]) -> bool:
    """Return True if the cells, by column index, are years above columns that hold none."""
    if not cells or not all(map(is_year, cells.values())):
        return False
    return not any(is_year(row[index]) for row in other_rows for index in cells)
