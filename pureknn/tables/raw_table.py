"""`RawTable`: a file's table as named columns of unparsed text."""

import re
from array import array
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from typing import Any

from ..errors import KNNError, Option, quote
from ..formatting import format_count
from ..records.columns import normalize_name
from ..records.inference import count_present, is_mostly_numeric
from ..records.number_syntax import MISSING_MARKERS, is_missing_marker, is_word
from ..records.spelling import strip_single_quotes
from .detection import (
    FileSample,
    Row,
    build_quote_error,
    count_filled,
    detect_delimiter,
    iterate_rows,
    sample_rows,
)
from .options import Dialect, ReadOptions
from .regular_text import is_regular, iterate_regular_batches
from .source import read_text, validate_text_size
from .totals import find_footer

BATCH_CELLS = 40_000
MAX_CACHED_DISTINCT_CELLS = 1000
# Numbers with a comma that can be read under only one decimal mark.
DECIMAL_MARK_PROOFS = {
    ",": r"(?:\d*,(?:\d\d?|\d{4,})|(?:0|\d{4,}),\d+|\d{1,3}(?:\.\d{3})+,\d+)(?:e[-+]?\d+)?",
    ".": r"(?:\d{1,3}(?:(?:,\d{3})+\.\d+|(?:,\d{2,3}){2,})|(?<=[$£])[1-9]\d{0,2},\d{3})",
}


class AmbiguityError(KNNError):
    """A value has two readings. This concerns its whole column, so it stops a batch of queries."""


class ParseError(ValueError):
    """A cell is not of its column's type. `RawTable.convert` adds its location and the remedies."""

    def __init__(self, text: str, expected: str) -> None:
        super().__init__(f"{quote(text)} is not {expected}")


class RawTable:
    """The columns of a CSV file, as text, without its title lines, comments and totals.

    expected_names   normalized names that the header may have
    known_values     categories, in lower case, which are therefore not names or totals
    is_query_file    keep empty rows, and record a row's error in `row_errors` without raising it

    `changes` describes what was done to the data, and `notes` anything else worth reporting.
    """

    def __init__(
        self,
        source: Any,
        options: ReadOptions,
        expected_names: Collection[str] = (),
        known_values: Collection[str] = (),
        is_query_file: bool = False,
        keep_blank_columns: bool = False,
    ) -> None:
        options.validate()
        self.options = options
        self.is_query_file = is_query_file
        self.reports_lines = True
        # `convert` raises these errors, and records any other in `row_errors`.
        self.fatal_errors: tuple[type, ...] = (AmbiguityError if is_query_file else KNNError,)
        self.changes: list[str] = []
        self.notes: list[str] = []
        self.row_errors: dict[int, KNNError] = {}
        self.lines = array("q")  # each row's line number
        self._malformed_rows: dict[int, Row] = {}
        self._joined_column = -1, ""
        self._cell_counts: dict[int, Counter[str]] = {}

        text, self.has_byte_order_mark = read_text(source, options.encoding)
        self.has_quotes = '"' in text
        self.delimiter, skip = self._find_delimiter(text, expected_names)
        validate_text_size(text, self.delimiter)
        rows = sample_rows(text, self.delimiter, skip)
        if not rows:
            raise KNNError("the file is empty. Give a file with rows of data")
        self._sample = FileSample(rows, known_values)
        header, data_start = self._find_header(expected_names)
        self.has_header = header is not None
        header_width = max((i + 1 for i, name in enumerate(header or []) if name), default=0)
        self.width = max(self._sample.width if data_start < len(rows) else 0, header_width)

        self.columns = self._read_columns(text, skip, data_start, header)
        if "'" in text:
            self._strip_single_quotes()
        self._name_columns(header, keep_blank_columns)
        self._drop_totals(known_values)
        self.missing_markers = [set(MISSING_MARKERS) for _ in self.names]

    def __len__(self) -> int:
        return len(self.lines)

    def _find_delimiter(self, text: str, expected_names: Collection[str]) -> tuple[str, int]:
        """Return the delimiter, and the number of lines to skip, including a `sep=` line."""
        skip = self.options.skip or 0
        declaration = None if skip else re.match(r'"?sep=([^\w"\r\n])"?[\r\n]', text)
        if declaration:
            return self.options.delimiter or declaration[1], 1
        if self.options.delimiter:
            return self.options.delimiter, skip
        if len(expected_names) == 1 and not skip:
            first_line = re.split(r"[\r\n]", text, maxsplit=1)[0]
            if normalize_name(first_line) in expected_names:  # one column, so do not split rows
                return (";" if "," in text and not self.has_quotes else ","), skip
        return detect_delimiter(text, skip), skip

    def _find_header(self, expected_names: Collection[str]) -> tuple[Row | None, int]:
        """Return the header, or None, and the number of nonblank rows that precede the data."""
        options, rows = self.options, self._sample.rows
        if options.skip is not None and options.header is not None:
            return (rows[0], 1) if options.header else (None, 0)
        header_index, data_start = self._sample.find_header(options.header, expected_names)
        if header_index is None and self.is_query_file:
            # A query that has only an id resembles a title, but it is one word.
            while (
                data_start and len(rows[data_start - 1]) > 1 and " " not in rows[data_start - 1][0]
            ):
                data_start -= 1
        title_count = data_start if header_index is None else data_start - 1
        if title_count:
            self.notes.append(f"skipped {format_count(title_count, 'title line')}")
        return None if header_index is None else rows[header_index], data_start

    def _read_columns(
        self, text: str, skip: int, data_start: int, header: Row | None
    ) -> list[list[str]]:
        """Return the data's columns, after `skip` lines and then `data_start` nonblank rows."""
        width = self.width
        cells: list[str] = []
        batches: list[list[str]] = []
        if not skip and is_regular(text, self.delimiter, width, header[0] if header else None):
            self.lines.extend(range(data_start + 1, text.count("\n") + 1))
            cell_batches = iterate_regular_batches(text, self.delimiter, data_start * width)
        else:
            cell_batches = self._iterate_batches(text, skip, data_start, header)
        for next_cells in cell_batches:
            if cells:
                # Joining now and splitting later keeps a column's strings contiguous in memory.
                batches.append(["\0".join(cells[index::width]) for index in range(width)])
            cells = next_cells
        if not self.lines:
            raise KNNError(
                "the file has no rows of data below the header. Add some, or use ",
                Option("header", False),
            )
        columns = [cells[index::width] for index in range(width)]
        for column, parts in zip(columns, zip(*batches)):
            column[:0] = "\0".join(parts).split("\0")
        return columns

    def _iterate_batches(
        self, text: str, skip: int, data_start: int, header: Row | None
    ) -> Iterator[Row]:
        """Yield the cells of many data rows at a time, and append the rows' lines to `lines`."""
        width, append_line = self.width, self.lines.append
        first_name = header[0] if header else None
        cells: list[str] = []
        pending: list[tuple[int, Row]] = []  # footnotes, unless more data follows
        for line, last_line, row in iterate_rows(text, self.delimiter, skip):
            if last_line > line and any(self._sample.contains_rows(c, self.delimiter) for c in row):
                raise build_quote_error(line)
            if data_start:
                if "".join(row).strip():
                    data_start -= 1
                continue
            if len(cells) > BATCH_CELLS:
                yield cells
                cells = []
            first_cell = row[0].strip() if row else ""
            is_complete = len(row) == width and first_cell and row[-1]
            if is_complete and first_cell != first_name and not pending:
                cells += row
                append_line(line)
                continue

            stripped = [cell.strip() for cell in row]
            if stripped == header or self._is_comment(stripped):
                continue
            if not any(stripped):
                if not self.is_query_file:
                    continue
                if width == 1 and not row:  # an empty value, unless it is at the end of the file
                    pending.append((line, [""]))
                if len(row) < width or pending:
                    continue
            elif self._is_footnote(stripped):
                pending.append((line, row))
                continue
            for row_line, row_cells in [*pending, (line, row)]:
                cells += self._validate_width(row_line, row_cells)
                append_line(row_line)
            pending = []
        yield cells
        if footnote_count := sum(any(row) for _, row in pending):
            self.notes.append(
                f"skipped {format_count(footnote_count, 'line')} of text below the table"
            )

    def _is_comment(self, row: Row) -> bool:
        """Return True for a line that starts with "#", unless that begins an id such as #A2."""
        if not row or not row[0].startswith("#"):
            return False
        is_spaced = row[0].startswith(("# ", "##")) or row[0] == "#"
        if len(row) >= self.width:
            return is_spaced and self.width > 1 and count_filled(row) == 1
        has_hash_ids = self._sample.full_rows[-1][0].startswith("#")
        return is_spaced or (len(row) == 1 and not has_hash_ids)

    def _is_footnote(self, row: Row) -> bool:
        """Return True for a lone piece of text where a data row could not have it."""
        if self.width == 1 or count_filled(row) != 1 or not is_word(row[0]):
            return False
        is_prose = " " in row[0] or not (row[0][0].isalnum() or row[0][0] == "#")
        is_in_numeric_column = self._sample.is_numeric[0]
        if len(row) == 1:
            return is_prose or (is_in_numeric_column and not self.is_query_file)
        return is_in_numeric_column and row[0][0].isalpha() and (is_prose or not self.is_query_file)

    def _validate_width(self, line: int, row: Row) -> Row:
        """Return a row at the table's width. A malformed query is blanked until it is restored."""
        if len(row) >= self.width and not "".join(row[self.width :]).strip():
            return row[: self.width]
        problem = f"has {format_count(len(row), 'cell')}, but the table has {self.width} columns"
        if self.is_query_file:
            self.row_errors[len(self)] = KNNError(f"the row {problem}")
            self._malformed_rows[len(self)] = row
            return [""] * self.width
        cause = "a missing cell" if len(row) < self.width else "a stray delimiter"
        raise KNNError(
            f"line {line} {problem}. Look for {cause} or an unclosed quote; if the delimiter is not"
            f" {quote(self.delimiter)}, give it with ",
            Option("delimiter"),
        )

    def restore_malformed_rows(self) -> None:
        """Put the cells of malformed queries back, for output, once the columns are parsed."""
        for row_index, row in self._malformed_rows.items():
            for column, source_index in zip(self.columns, self._source_indices, strict=True):
                if source_index < len(row):
                    column[row_index] = row[source_index]

    def _strip_single_quotes(self) -> None:
        for cells in self.columns:
            if "'" in "".join(cells):
                unquoted = {cell: strip_single_quotes(cell) for cell in set(cells)}
                cells[:] = map(unquoted.__getitem__, cells)

    def _name_columns(self, header: Row | None, keep_blank_columns: bool) -> None:
        """Drop the unnamed blank columns, and give each other column a unique name."""
        typed_names = list(header or [])[: self.width]
        if len(typed_names) == self.width - 1 and not self._is_blank(-1):
            # R omits the name of its first column, the row names. Others omit that of the label.
            is_first_unnamed = self._starts_with_row_names()
            typed_names.insert(0 if is_first_unnamed else len(typed_names), "")
        typed_names += [""] * (self.width - len(typed_names))
        self._source_indices = [
            index
            for index in range(self.width)
            if keep_blank_columns or typed_names[index] or not self._is_blank(index)
        ]
        self.columns = [self.columns[index] for index in self._source_indices]
        self.typed_names = [typed_names[index] for index in self._source_indices]
        names: dict[str, None] = {}
        for number, typed_name in enumerate(self.typed_names, 1):
            name = " ".join(typed_name.split())
            while not name or name in names:
                name = f"{name}#{number}"
            names[name] = None
        self.names = list(names)

    def _is_blank(self, index: int) -> bool:
        return not any(map(str.strip, self.columns[index]))

    def _starts_with_row_names(self) -> bool:
        """Return True if the first column counts from 0 or 1, or is mostly not numeric."""
        cells = [cell.strip() for cell in self.columns[0]]
        first_number = 0 if cells[0] == "0" else 1
        are_row_numbers = all(cell == str(n) for n, cell in enumerate(cells, first_number))
        return are_row_numbers or not is_mostly_numeric(count_present(cells))

    def _drop_totals(self, known_values: Collection[str]) -> None:
        footer_start = find_footer(self.columns, known_values)
        if footer_start is None:
            return
        row_count = format_count(len(self) - footer_start, "closing row")
        self.changes.append(f"skipped {row_count} of totals, from line {self.lines[footer_start]}")
        del self.lines[footer_start:]
        for column in self.columns:
            del column[footer_start:]

    @cached_property
    def numeric_missing_markers(self) -> set[str]:
        """The words, such as NA, that stand for a missing value in this file's numeric columns."""
        markers: set[str] = set()
        for index in range(len(self.columns)):
            words = set(filter(is_missing_marker, self.count_cells(index)))
            if words - markers - MISSING_MARKERS and is_mostly_numeric(self.count_values(index)):
                markers |= words
        return markers

    @cached_property
    def proven_decimal_marks(self) -> set[str]:
        """The decimal marks that are proven by any number with a comma, in any column."""
        if self.delimiter == "," and not self.has_quotes:
            return set()
        texts = [text for text in map("\n".join, self.columns) if "," in text]
        return {
            mark
            for mark, proof in DECIMAL_MARK_PROOFS.items()
            if any(re.search(rf"(?im)^[^\w\n.,]*{proof}[^\w\n.,]*$", text) for text in texts)
        }

    @property
    def decimal_mark(self) -> str | None:
        """The decimal mark of the whole file, if it is given or proven."""
        if self.options.decimal or len(self.proven_decimal_marks) != 1:
            return self.options.decimal
        return min(self.proven_decimal_marks)

    @property
    def dialect(self) -> Dialect:
        delimiter = "," if self.delimiter == " " else self.delimiter
        return Dialect(delimiter, self.decimal_mark or ".", self.has_byte_order_mark)

    @cached_property
    def distinct_row_fraction(self) -> float:
        return len(set(map(hash, zip(*self.columns)))) / len(self)

    def join_column(self, index: int) -> str:
        """Return a column's cells as lines of one text. The latest result is cached."""
        if self._joined_column[0] != index:
            self._joined_column = index, "\n".join(self.columns[index])
        return self._joined_column[1]

    def count_cells(self, index: int) -> Counter[str]:
        """Count a column's stripped cells. A small result is cached, as most steps need it."""
        if index in self._cell_counts:
            return self._cell_counts[index]
        counts: Counter[str] = Counter()
        for cell, count in Counter(self.columns[index]).items():
            counts[cell.strip()] = counts.get(cell.strip(), 0) + count
        if len(counts) <= MAX_CACHED_DISTINCT_CELLS:
            self._cell_counts[index] = counts
        return counts

    def count_values(self, index: int) -> Counter[str]:
        """Count a column's stripped cells, without any that may be missing-value markers."""
        return count_present(self.count_cells(index), self.missing_markers[index])

    def report_change(self, index: int, description: str) -> None:
        self.changes.append(f"in {quote(self.names[index])}, {description}")

    def convert[T](self, index: int, parse: Callable[[str], T]) -> list[T | None]:
        """Parse each distinct stripped cell of a column once. An error gets its line and column."""
        cells = self.columns[index]
        values: dict[str, T | None] = {}
        errors: dict[str, KNNError] = {}
        for cell in dict.fromkeys(cells):
            try:
                values[cell] = parse(cell.strip())
            except (KNNError, ParseError) as cause:
                error = self._add_remedies(cause, index, cell.strip())
                values[cell] = None
                errors[cell] = KNNError(f"column {quote(self.names[index])}: ", error)
                if not isinstance(error, self.fatal_errors):
                    continue
                line = f"line {self.lines[cells.index(cell)]}, " if self.reports_lines else ""
                raise KNNError(line, errors[cell]) from None
        if errors:
            for row_index, cell in enumerate(cells):
                if cell in errors:
                    self.row_errors.setdefault(row_index, errors[cell])
        return list(map(values.__getitem__, cells))

    def _add_remedies(self, error: KNNError | ParseError, index: int, text: str) -> KNNError:
        """Name the options that resolve a ParseError. A query's column cannot change its type."""
        if isinstance(error, KNNError):
            return error
        if self.is_query_file:
            return KNNError(
                f"{error}. Correct it; or if it means missing, name it in ",
                Option("missing_values"),
            )
        name = self.names[index]
        return KNNError(
            f"{error}. Correct it; or use ",
            Option("missing_values", f"{name}={text}"),
            " if it means missing, ",
            Option("categorical", name),
            " if the column holds categories, or ",
            Option("drop", name),
        )
